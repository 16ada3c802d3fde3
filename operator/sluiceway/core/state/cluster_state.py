"""The manager's data. The other modules of this package are the rules that act on it."""

import weakref
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from sluiceway.api import config, models, records
from sluiceway.core import timers
from sluiceway.core.inputs import catalog, node_devices
from sluiceway.core.requests import workload_requests
from sluiceway.core.state import (
    awaiting,
    bookings,
    cohort_trees,
    families,
    history_outbox,
    live_slices,
    observers,
    sweeps,
    totals,
)
from sluiceway.core.state.queues import ClusterQueueState, CohortTree, LocalQueueState, QueueRule
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.topology import claims
from sluiceway.core.usage import ledger


class Batch(NamedTuple):
    queues: set[str]
    workloads: list[WorkloadState]

    @classmethod
    def of(cls, workloads: list[WorkloadState], queue: str = "") -> "Batch":
        """Marks them as outdated."""
        for workload in workloads:
            workload.outdated = True
        return cls({queue, *(workload.counted.queue for workload in workloads if workload.counted)}, workloads)


class ClusterState:
    def __init__(self, settings: config.Configuration, clock: Callable[[], float]) -> None:
        self.config = settings
        self.clock = clock
        self.leading = False
        self.catalog = catalog.Catalog(settings.metrics.annotation_keys)
        self.request_cache = workload_requests.RequestCache(self.catalog, settings)
        self.ledger = ledger.Ledger(settings.sluiceway.usage, clock) if settings.sluiceway.usage.enable else None
        self.history: history_outbox.Outbox | None = None  # the operator sets it
        self.forest = cohort_trees.Forest(settings, self.ledger)
        self.nodes = self.forest.nodes
        self.nodes.read_from(self.catalog)
        self.claims = claims.Claims(self.nodes)
        self.node_devices = node_devices.NodeDevices(self.catalog, settings, self.request_cache.devices.inventory)
        self.placed_requests = weakref.WeakValueDictionary[Hashable, workload_requests.WorkloadRequests]()
        # A namespace, or "" for all, and which of its workloads must be asked anew what they need of nodes.
        self.outdated_places: set[tuple[str, Callable[[records.Workload], bool]]] = set()
        self.room_waiters: dict[ClusterQueueState, None] = {}  # queues that more room on nodes could help
        self.awaiting_room: dict[str, str] = {}  # workloads whose delayed placement has failed, and why
        self.node_share_queues: dict[str, None] = {}  # those whose quota follows the nodes
        self.node_shares_stale = False
        self.selecting_policies: dict[str, models.QueuePolicy] = {}  # those that have a selector
        self.user_pools: dict[str, QueueRule] = {}  # by policy, the rule that its queues have in common
        self.bookings = bookings.Bookings()
        self.local_queues: dict[str, LocalQueueState] = {}
        self.local_queues_in: dict[str, dict[str, LocalQueueState]] = {}
        self.workloads: dict[str, WorkloadState] = {}
        self.slices = live_slices.LiveSlices()
        self.families = families.Families()
        self.unplaced = totals.Totals()  # workloads whose queues do not exist
        self.unready = 0  # workloads that hold quota and lack PodsReady
        self.timers = timers.Timers()
        self.awaiting = awaiting.Awaiting(self.timers)
        self.sweeps = sweeps.Sweeps()
        self.observers: list[observers.Observer] = []
        # Work to do, each in order of arrival.
        self.backlog: deque[Batch] = deque()  # workloads to update
        self.dirty_trees: OrderedDict[CohortTree, None] = OrderedDict()
        self.tree_on_nodes: CohortTree | None = None  # one whose pass has paused, and that others must not overtake
        self.sweep: list[CohortTree] = []  # see `tree_order`; the next is the last
        self.unreviewed: OrderedDict[CohortTree, Iterator[None]] = OrderedDict()  # what is left of each review
        self.second_passes: OrderedDict[str, None] = OrderedDict()  # workloads whose place needs a look
        self.due_writes: OrderedDict[str, None] = OrderedDict()
        self.unchecked: list[str] = []  # not looked at since this process began to lead
        self.due_reasons: OrderedDict[str, float] = OrderedDict()  # and since when
        self.due_statuses: dict[tuple[str, str], None] = {}  # (kind, key)

    def local_queue(self, namespace: str, name: str) -> LocalQueueState:
        key = f"{namespace}/{name}"
        if key not in self.local_queues:
            self.local_queues[key] = self.local_queues_in.setdefault(namespace, {})[name] = LocalQueueState(
                namespace, name
            )
        return self.local_queues[key]

    def discard_if_unused(self, local: LocalQueueState) -> None:
        if local.model is None and not local.workloads and local.key in self.local_queues:
            del self.local_queues[local.key], self.local_queues_in[local.namespace][local.name]
            if not self.local_queues_in[local.namespace]:
                del self.local_queues_in[local.namespace]

    @property
    def admission_blocked(self) -> bool:
        waiting = self.config.wait_for_pods_ready
        return bool(waiting and waiting.block_admission and self.unready)

    def mark_dirty(self, queue: ClusterQueueState, *, freed: bool = False) -> None:
        """Have the queue's tree scheduled. A tree that is being rebuilt will be anyway."""
        tree = queue.tree
        if tree is None:
            return
        self.schedule_again(tree, freed=freed)
        cycle = tree.cycle
        if queue.rules:
            cycle.version += 1
        if queue.resuming or queue.just_stopped:
            cycle.with_firsts[queue] = None
        cycle.unexplained[queue] = tree.wakeups.stale[queue] = None
        for rule in queue.rules:
            rule.touched(queue)
            cycle.touched_rules[rule] = None

    def schedule_again(self, tree: CohortTree, *, freed: bool) -> None:
        """For a change that concerns no one queue."""
        cycle = tree.cycle
        cycle.due = True
        cycle.freed |= freed
        cycle.inputs += 1
        cycle.version += freed
        self.dirty_trees[tree] = None

    def look_again(self, queue: ClusterQueueState, moment: float) -> None:
        self.timers.set((timers.QUEUE, queue.name), moment)

    def counts_changed(self, queue: ClusterQueueState) -> None:
        """Have the status written of everything that reports this queue's numbers."""
        self.due_statuses["ClusterQueue", queue.name] = None
        if self.config.fair_sharing and queue.tree:
            cohort = queue.parent
            while cohort:
                self.due_statuses["Cohort", cohort.name], cohort = None, cohort.parent
