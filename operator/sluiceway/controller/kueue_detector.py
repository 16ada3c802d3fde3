"""Admitting nothing while Kueue is in the cluster, since two operators would each give away the same quota."""

import asyncio
import logging

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.kube import errors, kueue

log = logging.getLogger(__name__)

OBSTACLE = "kueue"
RETRY_PERIODS_PER_LOOK = 5


class KueueDetector:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running
        running.obstacles[OBSTACLE] = "it is not known yet whether Kueue is running"

    async def run(self) -> None:
        period = self._runtime.config.leader_election.retry_period
        while True:
            try:
                self._conclude(await self._sign_of_kueue())
            except errors.ApiError as error:
                # The last verdict stands. An API server that is starting refuses even what is allowed.
                remedy = "The operator must be able to list leases and mutatingwebhookconfigurations."
                log.warning("Could not look for Kueue", extra={"error": str(error), "remedy": remedy})
                await asyncio.sleep(period)
            else:
                await asyncio.sleep(period * RETRY_PERIODS_PER_LOOK)

    async def _sign_of_kueue(self) -> str:
        api = self._runtime.client
        for lease in await kueue.held_leases(api):
            if not kueue.held_by_sluiceway(lease):
                return f"Kueue holds the Lease {lease['metadata']['namespace']}/{kueue.LEASE_NAME}"
        # They stay while Kueue restarts, and are there when it runs without a Lease.
        for configuration in await kueue.webhook_configurations(api, resources.MUTATING_WEBHOOKS):
            return f"Kueue's webhooks are registered in {configuration['metadata']['name']}"
        return ""

    def _conclude(self, sign: str) -> None:
        running, before = self._runtime, self._runtime.obstacles.pop(OBSTACLE, "")
        if sign:
            running.obstacles[OBSTACLE] = sign
        if sign and sign != before:
            # Kueue's admissions are not ours to check, or to revoke later.
            running.manager.stand_down()
            remedy = "Run `sluiceway takeover`, or uninstall Sluiceway."
            log.error("Kueue is in this cluster, so nothing is admitted", extra={"sign": sign, "remedy": remedy})
        running.kick()
