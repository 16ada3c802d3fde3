"""The Pods that this replica's webhook has let through, and that its watch has yet to show.

A Pod has no UID while it is being created, and often no name. So it is given a ticket, as an annotation.
"""

import secrets
import time
from typing import NamedTuple

_EXPECTED_SECONDS = 5.0  # something after the webhook may have refused the Pod


class _Expected(NamedTuple):
    workload_uid: str
    pod_set: str
    until: float


class Arrivals:
    def __init__(self) -> None:
        self._by_ticket: dict[str, _Expected] = {}

    def expect(self, workload_uid: str, pod_set: str) -> str:
        """Returns the Pod's ticket."""
        ticket = secrets.token_hex(4)
        self._by_ticket[ticket] = _Expected(workload_uid, pod_set, time.monotonic() + _EXPECTED_SECONDS)
        return ticket

    def settle(self, ticket: str) -> None:
        self._by_ticket.pop(ticket, None)

    def count(self, workload_uid: str, pod_set: str) -> int:
        now = time.monotonic()
        self._by_ticket = {ticket: pod for ticket, pod in self._by_ticket.items() if now < pod.until}
        return sum(pod.workload_uid == workload_uid and pod.pod_set == pod_set for pod in self._by_ticket.values())
