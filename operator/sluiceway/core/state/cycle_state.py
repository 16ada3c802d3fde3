"""How far scheduling has come in one cohort tree."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sluiceway.core.quota.quota_tree import FlavorResource
from sluiceway.core.state.turnover import Turnover

Queue = TypeVar("Queue")


@dataclass(slots=True)
class FlavorScan:
    """Where a workload that was not admitted goes on at its next turn, for each of its group requests."""

    resume_at: dict[int, int] = field(default_factory=dict)
    lost: bool = False  # an earlier flavor fitted until another head took it
    short: set[FlavorResource] = field(default_factory=set)  # in the flavors that it has passed


@dataclass(slots=True)
class CycleState(Generic[Queue]):
    freed: bool = False  # quota was freed, and nobody has been offered it yet
    pass_due: bool = False  # preemptors have been, and the inadmissible workloads have not
    dirty_queues: dict[Queue, None] = field(default_factory=dict)  # those that may have a head to try
    scans: dict[str, FlavorScan] = field(default_factory=dict)
    tried: set[Hashable] = field(default_factory=set)  # attempts made since anything last changed
    unexplained: dict[Queue, None] = field(default_factory=dict)
    remainder: Iterator[bool] | None = None  # of a long cycle that has paused

    # Where many queues wait, a requeue pass reaches them one by one, through the wakeup index.
    indexed: bool = False
    in_pass: dict[Queue, None] = field(default_factory=dict)  # those that it has reached
    had_turn: set[Queue] = field(default_factory=set)  # they get no other until each queue that can has had one
    turns_taken: int = 0
    patient: bool = False  # more quota is about to be freed, so nothing is evicted in order to borrow
    turnover: Turnover = field(default_factory=Turnover)

    def attempt(self, uid: str) -> Hashable:
        scan = self.scans.get(uid)
        return (uid, *scan.resume_at.items()) if scan else (uid,)
