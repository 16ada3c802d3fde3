"""Leader election by Lease, timed on the monotonic clock alone.

A leader counts as one for `renew_deadline` from the moment it *sent* its last successful write. A standby takes over
`duration` after it *saw* the Lease last change, or at once if the leader released it. As `renew_deadline` is the
shorter, two never lead at once, whatever the wall clocks say.
"""

import asyncio
import contextlib
import datetime as dt
import logging
import math
import time
from collections.abc import Callable

from sluiceway.api import resources
from sluiceway.kube import clock, errors, informer
from sluiceway.kube.client import Client, Object

_RELEASE_SECONDS = 3.0
_PAUSE_IN_RELEASE_SECONDS = 0.2

logger = logging.getLogger(__name__)


class Elector:
    """Competes for one Lease.

    Give it a client of its own, with no fence and no rate limit, and an identity that no other process has.
    Times are in seconds. `on_change` is called with True and False by turns.
    """

    def __init__(
        self,
        client: Client,
        namespace: str,
        name: str,
        identity: str,
        duration: float,
        renew_deadline: float,
        retry_period: float,
        on_change: Callable[[bool], None],
    ) -> None:
        if not 0 < retry_period < renew_deadline < duration:
            raise errors.SetupError(
                f"leaderElection needs retryPeriod ({retry_period:g}s) < renewDeadline ({renew_deadline:g}s) "
                f"< leaseDuration ({duration:g}s): change them in the configuration file."
            )
        self._client = client
        self._namespace = namespace
        self._name = name
        self._identity = identity
        self._duration = duration
        self._renew_deadline = renew_deadline
        self._retry_period = retry_period
        self._on_change = on_change
        self._leads_until = -math.inf
        self._announced = False
        self._released = False
        self._lease: Object | None = None
        self._taken_until = -math.inf

    def leading(self) -> bool:
        """Whether this process may write now. It turns False by itself, also in a process that was frozen."""
        return time.monotonic() < self._leads_until

    async def run(self) -> None:
        """Compete until cancelled or released."""
        try:
            while not self._released:
                try:
                    await (self._renew() if self._announced else self._acquire())
                except (errors.ApiError, TimeoutError) as error:
                    logger.warning("Could not reach the Lease", extra={"error": str(error) or "timed out"})
                    if not self._announced:
                        await asyncio.sleep(self._retry_period)
        finally:
            self._step_down()

    async def release(self) -> None:
        """Stop leading for good, and let a standby take over at once. Call it when no write is in flight any more."""
        self._released = True
        self._step_down()
        try:
            async with asyncio.timeout(_RELEASE_SECONDS):
                while not await self._try_to_release():  # noqa: ASYNC110 (nothing says when a server is back)
                    await asyncio.sleep(_PAUSE_IN_RELEASE_SECONDS)
        except (errors.ApiError, TimeoutError) as error:
            logger.warning("Could not release the Lease; it will expire", extra={"error": str(error) or "timed out"})

    async def _try_to_release(self) -> bool:
        try:
            if await self._read() == self._identity:
                await self._write({"holderIdentity": ""})
        except (errors.Conflict, errors.Unknown):  # the first if our own last renewal was on its way
            return False
        return True

    async def _acquire(self) -> None:
        async with asyncio.timeout(self._renew_deadline):
            await self._read()
        if time.monotonic() < self._taken_until:
            await self._watch_until_free()
        if time.monotonic() >= self._taken_until:
            with contextlib.suppress(errors.Conflict):  # another standby was quicker
                async with asyncio.timeout(self._renew_deadline):
                    await self._claim()

    async def _watch_until_free(self) -> None:
        versions = informer.follow(self._client, resources.LEASES, self._namespace, self._name)
        with contextlib.suppress(TimeoutError):
            async with (
                contextlib.aclosing(versions),
                asyncio.timeout(self._taken_until - time.monotonic()) as timeout,
            ):
                async for lease in versions:
                    self._observe(lease)
                    if (left := self._taken_until - time.monotonic()) <= 0:
                        return
                    timeout.reschedule(asyncio.get_running_loop().time() + left)

    async def _renew(self) -> None:
        await asyncio.sleep(min(self._retry_period, self._leads_until - time.monotonic()))
        if not self.leading():
            self._step_down()
            return
        # Half the deadline at most, so that one hung connection does not cost the lead.
        async with asyncio.timeout(min(self._leads_until - time.monotonic(), self._renew_deadline / 2)):
            try:
                await self._claim()
            except (errors.Conflict, errors.NotFound):
                if await self._read() == self._identity or self._lease is None:
                    await self._claim()
                else:
                    self._step_down()

    async def _claim(self) -> None:
        if self._released:
            return
        now = dt.datetime.fromtimestamp(clock.now(), dt.UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        spec = {"holderIdentity": self._identity, "leaseDurationSeconds": math.ceil(self._duration), "renewTime": now}
        if _holder(self._lease) != self._identity:
            transitions = self._lease["spec"].get("leaseTransitions", 0) + 1 if self._lease else 0
            spec |= {"acquireTime": now, "leaseTransitions": transitions}
        sent_at = time.monotonic()
        await self._write(spec)
        if not self.leading():
            self._step_down()  # a term that lapsed is over, even if nobody else led meanwhile
        if not self._released:
            self._leads_until = sent_at + self._renew_deadline
            self._announce(self.leading())

    async def _read(self) -> str:
        self._observe(await self._client.get(resources.LEASES, self._namespace, self._name))
        return _holder(self._lease)

    async def _write(self, spec: Object) -> None:
        if self._lease is None:
            body = {"metadata": {"name": self._name}, "spec": spec}
            self._observe(await self._client.create(resources.LEASES, self._namespace, body))
        else:
            patch = {"metadata": {"resourceVersion": _version(self._lease)}, "spec": spec}
            self._observe(
                await self._client.patch(resources.LEASES, self._namespace, self._name, patch, metadata_only=False)
            )

    def _observe(self, lease: Object | None) -> None:
        if _version(lease) == _version(self._lease):
            return
        # The holder of a deleted Lease does not know yet, so its time still has to run out.
        last = lease or self._lease
        if last is None or _holder(last) in ("", self._identity):
            self._taken_until = -math.inf
        else:
            self._taken_until = time.monotonic() + (last["spec"].get("leaseDurationSeconds") or self._duration)
        self._lease = lease

    def _step_down(self) -> None:
        self._leads_until = -math.inf
        self._announce(False)

    def _announce(self, leading: bool) -> None:
        if leading != self._announced:
            self._announced = leading
            self._on_change(leading)


def _holder(lease: Object | None) -> str:
    return (lease["spec"].get("holderIdentity") or "") if lease else ""


def _version(lease: Object | None) -> str | None:
    return lease["metadata"]["resourceVersion"] if lease else None
