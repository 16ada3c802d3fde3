"""The one interface through which a policy bears on scheduling. The rules themselves are in `core/rules`.

A queue has only the rules that are turned on for it, and a rule overrides only what it needs. Whatever a rule answers
must follow from the stored objects and the time. If time alone can change an answer, the rule says when.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.quota.quota_tree import FlavorResource, Node, Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.state import waiting_set
from sluiceway.core.state.access import Access, Kept, Reach
from sluiceway.core.state.pending_queue import Order, Rank, Turn
from sluiceway.core.state.workload_state import Standing, WorkloadState
from sluiceway.core.topology.hosts import Footprint

Queue = TypeVar("Queue")


class Need(Protocol):
    """Something other than quota, of which there must be enough before another try can help."""

    @property
    def blocks_queue(self) -> bool: ...
    def offered(self, now: float) -> float: ...


class Obstacle(NamedTuple):
    reason: PendingReason
    blocks_queue: bool  # as a lack of quota does. Otherwise it is the workload's own, and the others go past
    need: Need | None = None
    amount: int = 0


class Loss(NamedTuple):
    """What it would cost a workload to be preempted now."""

    near_end: bool
    seconds: float  # of work, to be done again


class Asker(NamedTuple):
    """Any waiting workload of this lane, from this place in the order on."""

    first_of_lane: WorkloadState
    order: Order


@dataclass(frozen=True, slots=True)
class Hold:
    """Quota and nodes that are kept for a waiting workload from some time on, and how things will stand then."""

    workload: WorkloadState
    rank: Rank
    queue: Node
    start: float  # infinite if it needs quota from running work that has no limit
    usage: Usage
    then: TreeUsage
    gone: set[WorkloadState]  # those that hold quota now, and will not then
    lenders: list[Node] = field(default_factory=list)  # the queues that will be below their nominal quota only then
    spare_on_hosts: Footprint = field(default_factory=dict)  # what it will leave free on the nodes that it takes
    binds_own_queue: bool = True
    kept: dict[FlavorResource, Kept] = field(default_factory=dict, kw_only=True)  # where capacity is set aside

    def spare(self, queue: Node, pair: FlavorResource, then: TreeUsage | None = None) -> int:
        """What a queue can take without delaying it. Another queue may always use its own quota."""
        if not self.usage:
            return waiting_set.HIGHEST
        then = self.then if then is None else then
        spare = then.available(queue, pair)
        return spare if queue is self.queue else max(spare, then.unused(queue, pair))

    def outlasted_by(self, end: float) -> bool:
        return end > self.start or self.start == math.inf


class Rule(Generic[Queue]):
    # The order

    def standing(self, workload: WorkloadState, since: float, now: float) -> Standing | None:
        """How it moves the priority with which a workload waits. The first rule that answers decides that."""
        return None

    def lane(self, workload: WorkloadState) -> Hashable:
        """Workloads stand in one lane only if every rule gives them the same."""
        return None

    def turns(self, now: float) -> Callable[[WorkloadState], Turn] | None:
        """What comes before priority and age. It must be the same for all of a lane."""
        return None

    def tells_apart(self, workload: WorkloadState) -> Hashable:
        """All that it reads of a workload, beside the requests, the priority and the lane."""
        return None

    # What may start

    def obstacle(self, queue: Queue, workload: WorkloadState, counts: tuple[int, ...], now: float) -> Obstacle | None:
        return None

    def holds(self, queue: Queue | None, now: float) -> Sequence[Hold]:
        """Those that can bind a queue's workloads, each yielding to those before it. Or those of the whole tree."""
        return ()

    def run_seconds(self, queue: Queue, workload: WorkloadState) -> float:
        """How long a workload counts as running, against the holds."""
        return 0.0

    def least_run_seconds(self, queue: Queue, workload: WorkloadState) -> float:
        """What an index may assume of `run_seconds` for as long as the workload waits."""
        return 0.0

    def is_exceeded(self, workload: WorkloadState, resource: str) -> bool:
        """Whether a workload that has grown since its admission now holds more than it allows."""
        return False

    # What is set aside. A tree has one such rule at most, and no other is asked these.

    sets_aside = False

    def access(self, queue: Queue, workload: WorkloadState, now: float, *, on_own_nodes: bool = False) -> Access:
        raise NotImplementedError

    def covered(self, workload: WorkloadState) -> Usage:
        """The part of its charge that does not count against its queue."""
        raise NotImplementedError

    def overdraws(self, workload: WorkloadState) -> bool:
        """Whether the tree holds more than its total of something that this workload holds."""
        raise NotImplementedError

    def rules_out(self, queue: Queue, workload: WorkloadState, now: float, reach: Reach) -> bool:
        """Quickly, whether it cannot start. It may miss that."""
        raise NotImplementedError

    def until_changed(self) -> dict[Need, int]:
        """A need that is met once something else is set aside than now."""
        raise NotImplementedError

    def goes_ahead(self, queue: Queue, now: float) -> WorkloadState | None:
        """The first of a strict queue for which something is set aside at present."""
        raise NotImplementedError

    def against_longer_run(self, queue: Queue, workload: WorkloadState, end: float, now: float) -> str:
        """Why a workload that holds quota may not raise its limit so as to run until then, if it may not."""
        return ""

    # Who is safe

    def protects(self, victim: WorkloadState, preemptor: WorkloadState) -> float:
        """Until when."""
        return -math.inf

    def ignores_age(self, victim: WorkloadState, preemptor: WorkloadState) -> bool:
        """Whether being newer makes no victim of it under LowerOrNewerEqualPriority."""
        return False

    def loss(self, queue: Queue, victim: WorkloadState, now: float) -> Loss | None:
        """If a rule of the tree answers, victims of one priority go by least loss."""
        return None

    def precedence(self, victim: WorkloadState, now: float) -> float:
        """Where losses are weighed: among victims of one priority, the highest goes first whatever it loses."""
        return 0

    # Who gives way, whatever the queue's preemption policy says. None has a higher priority than the preemptor.

    def gives_way(self, queue: Queue, preemptor: WorkloadState, now: float) -> Mapping[WorkloadState, str]:
        """Workloads of its own queue, each with the reason."""
        return {}

    def most_given_way(self, queue: Queue, pair: FlavorResource, asker: Asker | None, now: float) -> int:
        """No less than all that those hold. With no asker, for any workload of the queue."""
        return 0

    def movable_from(self, queue: Queue, victim: WorkloadState, now: float) -> float:
        """From when it may be sent to other nodes, to make room."""
        return math.inf

    def evicts(self, workload: WorkloadState, now: float) -> tuple[str, str] | None:
        """The reason and the message, if it must give its quota back."""
        return None

    # Its own books

    def changed(self, queue: Queue, workload: WorkloadState, now: float) -> bool:
        """A workload waits, holds quota or is gone. True if that can change what may start."""
        return False

    def touched(self, queue: Queue) -> None:
        """The queue is to be scheduled again."""

    def usage_changed(self, queue: Queue, workload: WorkloadState | None, since: int) -> None:
        """The ledger's figures from this time on have changed: for one workload, or with None for any."""

    def catch_up(self, now: float) -> Iterator[WorkloadState | None]:
        """Before each decision, once touched. Yields where it can pause, and each workload whose standing has moved.

        It asks with `look_again` to be touched at its next deadline.
        """
        yield from ()
