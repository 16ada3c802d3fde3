"""Showing the API server's time to the operator's clock: before anything is read, and then every few seconds."""

import asyncio
import contextlib
import logging

from sluiceway.api import resources, times
from sluiceway.kube import client, clock, errors

log = logging.getLogger(__name__)

RETRY_PERIODS_PER_LOOK = 5
_SLOWEST_ANSWER_SECONDS = 2.0
_VOTING_LEASES = 500


async def start(api: client.Client) -> None:
    """Raises SetupError."""
    try:
        server = await api.server_time()
        asked_at = clock.since_boot()
        renewals = await _renewals(api) if server and clock.OF_THIS_PROCESS.disputes(server) else []
    except errors.ApiError as error:
        raise errors.SetupError(f"cannot ask the API server for the time ({error}).") from error
    if server:
        clock.OF_THIS_PROCESS.start(server + clock.since_boot() - asked_at, renewals)


async def run(api: client.Client, retry_period: float) -> None:
    warned = False
    while True:
        with contextlib.suppress(errors.ApiError):  # the clock runs on without a witness
            asked_at = clock.since_boot()
            server = await api.server_time()
            if server and clock.since_boot() - asked_at < _SLOWEST_ANSWER_SECONDS:
                clock.OF_THIS_PROCESS.witness(server)
        skew = clock.OF_THIS_PROCESS.skew
        differs = abs(skew) > clock.TOLERANCE_SECONDS
        if differs and not warned:
            fields = {"seconds_ahead": round(skew), "using": times.stamp(clock.now())}
            log.warning("This machine's clock and the API server's differ", extra=fields)
        warned = differs
        await asyncio.sleep(retry_period * RETRY_PERIODS_PER_LOOK)


async def _renewals(api: client.Client) -> list[float]:
    """Each kubelet renews a Lease by its own node's clock."""
    listed = await api.request("GET", resources.LEASES.path(), params={"limit": str(_VOTING_LEASES)})
    return [times.seconds(lease["spec"].get("renewTime")) for lease in listed["items"]]
