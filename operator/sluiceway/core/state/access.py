"""What a rule that sets capacity aside lets one workload have. The scheduler asks this beside the quota."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol

from sluiceway.core.pending_reasons import PendingReason
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.node_filter import Mask


class Kept(NamedTuple):
    """Of the room that a blocked workload has beside what is set aside: what it has now, and what it will leave."""

    now: int
    left: int


class Reach(NamedTuple):
    """Upper bounds for one workload, as if nothing were set aside."""

    quota: Callable[[FlavorResource], int]
    evictable: Callable[[FlavorResource, int], int]  # for it to get this much


class Room(Protocol):
    """A trial, on which others can be taken away."""

    def most(self, pair: FlavorResource) -> int: ...
    def remove(self, other: WorkloadState, sign: int = 1) -> None: ...
    def fits(self, whole: Usage) -> bool: ...


class Access(Protocol):
    """It is valid until the tree's usage next changes. `whole` is always all that the workload would hold."""

    @property
    def is_named(self) -> bool:
        """Whether something is set aside for it at present."""

    @property
    def has_own_nodes(self) -> bool: ...

    def granted(self, pair: FlavorResource) -> int:
        """What it can have without any quota of its queue's."""

    def set_aside(self, pair: FlavorResource) -> int:
        """The same, if it preempted all others for whom that is set aside."""

    def charged(self, whole: Usage) -> Usage:
        """The rest."""

    def is_within_grant(self, whole: Usage) -> bool:
        """Whether it needs nothing else of what its Reservations are about."""

    def most(self, pair: FlavorResource) -> int:
        """What it may hold, both now and once the preemptions under way have ended."""

    def allows(self, whole: Usage) -> bool: ...

    def room(self) -> Room:
        """Once they have ended."""

    def leave(self, kept: dict[FlavorResource, Kept], own_quota: Usage) -> None:
        """From now on it must not delay a blocked workload, unless it stays within `own_quota`."""

    def hosts(self, tree: DomainTree) -> list[Mask]:
        """Those that it should try, and at the end all that it may use."""

    def recallable(self, whole: Usage) -> Iterator[WorkloadState]:
        """Those that it may evict to get what is set aside for it, whatever its queue's policy says."""

    def reason(self, whole: Usage, hosts: Iterable[str]) -> PendingReason:
        """Why it cannot have this."""
