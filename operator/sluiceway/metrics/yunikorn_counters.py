"""YuniKorn's counters and histograms, which follow each workload from state to state."""

from sluiceway.core import view
from sluiceway.core.view import Phase
from sluiceway.metrics import families, ledger, lineage

TABLE = families.Table("YuniKorn's counters and histograms", has_role=False, leader_only=True)

ENDS = (Phase.COMPLETED, Phase.FAILED, Phase.REJECTED)
_IN_QUEUE = (Phase.ACCEPTED, Phase.RUNNING, Phase.RESUMING)
_BUCKETS = [10.0**power for power in range(-4, 4)]

ENDED = TABLE.counter(
    "yunikorn_queue_app_total",
    "queue state",
    "Workloads that ended `completed`, `failed` or `rejected`. It survives the queue's deletion.",
)
SUBMISSIONS = TABLE.counter(
    "yunikorn_scheduler_application_submission_total",
    "result",
    "Workloads that were seen (`new`), first joined a queue (`accepted`), or were `rejected`.",
)
PODS = TABLE.counter(
    "yunikorn_scheduler_container_allocation_attempt_total",
    "state",
    "Pods `allocated` by an admission, and `released` by an end, an eviction or a reclaim.",
)
LATENCY, CYCLE, PREEMPTION = (
    TABLE.histogram(f"yunikorn_scheduler_{name}_milliseconds", "", f"{text} In seconds, despite the name.", _BUCKETS)
    for name, text in (
        ("scheduling_latency", "Length of a scheduling cycle that admitted a workload."),
        ("scheduling_cycle", "Length of a scheduling cycle."),
        ("trypreemption_latency", "Length of a search for victims."),
    )
)
# Not served itself: `yunikorn_queue_app` reads it. It goes with the ClusterQueue, and stays when that changes its path.
ENDED_IN_QUEUE = families.Family("", "counter", ("cluster_queue", "state"), "", has_role=False)


class Counters(view.Observer):
    def __init__(self, world: view.ClusterState, counts: ledger.Ledger) -> None:
        self._world, self._ledger = world, counts
        self._unaccepted: set[str] = set()  # live workloads that have never been in a queue
        self._counting = False
        for result in ("new", "accepted", "rejected"):
            counts.add(SUBMISSIONS, (result,), amount=0)
        for state in ("allocated", "released"):
            counts.add(PODS, (state,), amount=0)

    def begin_term(self) -> None:
        """A process counts the workloads that are live when it first leads, since it will count their ends."""
        if not self._counting:
            self._counting = True
            standings = (entry.counted for entry in self._world.workloads.values())
            live = sum(1 for one in standings if one and not one.is_variant and one.state not in ENDS)
            self._ledger.add(SUBMISSIONS, ("new",), amount=live)
            self._ledger.add(SUBMISSIONS, ("accepted",), amount=live - len(self._unaccepted))

    def counted_changed(self, uid: str, old: view.Counted | None, new: view.Counted | None) -> None:
        if (old and old.is_variant) or (new and new.is_variant):
            return
        counting = self._counting and self._world.leading
        if counting and (pods := _admitted_pods(new) - _admitted_pods(old)):
            self._ledger.add(PODS, ("allocated" if pods > 0 else "released",), amount=abs(pods))
        if old is None:
            self._unaccepted.add(uid)
            if counting:
                self._ledger.add(SUBMISSIONS, ("new",))
        if new and new.state not in ENDS:
            if uid in self._unaccepted and (new.state in _IN_QUEUE or new.charge):
                self._unaccepted.remove(uid)
                if counting:
                    self._ledger.add(SUBMISSIONS, ("accepted",))
        elif (last := new or old) and not (old and old.state in ENDS):
            # One that had ended when it was first seen may well have run: a relist shows only how it ended.
            rejected = old is not None and uid in self._unaccepted
            self._unaccepted.discard(uid)
            if counting:
                self._end(last, Phase.REJECTED if rejected else new.state if new else Phase.COMPLETED)

    def cycle_ended(self, admitted: bool, seconds: float) -> None:
        self._ledger.observe(CYCLE, (), seconds)
        if admitted:
            self._ledger.observe(LATENCY, (), seconds)

    def preemption_tried(self, seconds: float) -> None:
        self._ledger.observe(PREEMPTION, (), seconds)

    def _end(self, standing: view.Counted, state: Phase) -> None:
        forest, name, path = self._world.forest, "", lineage.UNPLACED
        if standing.placed and (queue := forest.queues.get(standing.queue)) and queue.model:
            above = lineage.cohorts_above(queue)
            name, path = queue.name, lineage.path(lineage.leaf_name(queue, above, forest), above)
        self._ledger.add(ENDED, (path, state.value))
        self._ledger.add(ENDED_IN_QUEUE, (name, state.value), ("ClusterQueue", name))
        if state is Phase.REJECTED:
            self._ledger.add(SUBMISSIONS, ("rejected",))


def _admitted_pods(standing: view.Counted | None) -> int:
    """Only a stored admission counts, since a decision may be taken back."""
    charge = standing.charge if standing else None
    return charge.pods if charge and not charge.assumed and charge.admitted_at is not None else 0
