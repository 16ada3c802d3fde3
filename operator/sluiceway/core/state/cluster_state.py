"""The manager's data. The other modules of this package are the rules that act on it."""

from collections import OrderedDict
from collections.abc import Callable

from sluiceway.api import config
from sluiceway.core import timers
from sluiceway.core.inputs import catalog
from sluiceway.core.requests import workload_requests
from sluiceway.core.state import cohort_trees, observers, queues, totals, workload_state


class State:
    def __init__(self, settings: config.Configuration, clock: Callable[[], float]) -> None:
        self.config = settings
        self.clock = clock
        self.leading = False
        self.ignores_uncovered = settings.resources.quota_check_strategy == "IgnoreUndeclared"
        self.catalog = catalog.Catalog()
        self.demands = workload_requests.Demands(self.catalog, settings.resources)
        self.forest = cohort_trees.Forest()
        self.locals: dict[str, queues.Local] = {}
        self.locals_in: dict[str, dict[str, queues.Local]] = {}
        self.workloads: dict[str, workload_state.Entry] = {}
        self.unplaced = totals.Totals()  # workloads whose queues do not exist
        self.unready = 0  # workloads that hold quota and lack PodsReady
        self.timers = timers.Timers()
        self.observers: list[observers.Observer] = []
        # Work to do, each in order of arrival.
        self.due_trees: OrderedDict[cohort_trees.Tree, None] = OrderedDict()
        self.due_writes: OrderedDict[str, None] = OrderedDict()
        self.due_reasons: OrderedDict[str, float] = OrderedDict()  # and since when
        self.due_statuses: dict[tuple[str, str], None] = {}  # (kind, key)

    def local(self, namespace: str, name: str) -> queues.Local:
        key = f"{namespace}/{name}"
        if key not in self.locals:
            self.locals[key] = self.locals_in.setdefault(namespace, {})[name] = queues.Local(namespace, name)
        return self.locals[key]

    def discard_if_unused(self, local: queues.Local) -> None:
        if local.model is None and not local.entries and local.key in self.locals:
            del self.locals[local.key], self.locals_in[local.namespace][local.name]
            if not self.locals_in[local.namespace]:
                del self.locals_in[local.namespace]

    @property
    def admission_blocked(self) -> bool:
        waiting = self.config.wait_for_pods_ready
        return bool(waiting and waiting.block_admission and self.unready)

    def recent_usage(self, local_key: str) -> float:
        """A LocalQueue's usage under admission fair sharing."""
        settings, local = self.config.admission_fair_sharing, self.locals[local_key]
        return local.history.usage(settings, local.totals, local.weight) if settings else 0.0

    def stir(self, queue: queues.Queue, *, freed: bool = False) -> None:
        """Have the queue's tree looked at. A tree that is being rebuilt will be anyway."""
        if tree := queue.tree:
            tree.freed |= freed
            tree.tried.clear()
            tree.lively[queue] = tree.unexplained[queue] = None
            self.due_trees[tree] = None

    def counts_changed(self, queue: queues.Queue) -> None:
        """Have the status written of everything that reports this queue's numbers."""
        self.due_statuses["ClusterQueue", queue.name] = None
        if self.config.fair_sharing and queue.tree:
            self.due_statuses.update({("Cohort", node.name): None for node in queue.lineage() if node is not queue})
