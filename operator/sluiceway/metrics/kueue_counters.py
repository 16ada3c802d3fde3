"""Kueue's counters and histograms. They follow stored changes, so a write that is retried or refunded adds nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from sluiceway.api import conditions, models, records, slices, variants
from sluiceway.core import view
from sluiceway.metrics import custom_labels, families, ledger, lineage

TABLE = families.Table("Kueue's counters and histograms")


class Twins(NamedTuple):
    queue: families.Family
    local: families.Family


def _twins(
    name: str,
    text: str,
    buckets: Sequence[float] = (),
    labels: str = "",
    local_buckets: Sequence[float] = families.WAITS,
) -> Twins:
    kind, labels = "histogram" if buckets else "counter", f"{labels} priority_class"
    of_queue = TABLE.add(f"kueue_{name}", kind, f"cluster_queue {labels}", text, None, buckets)
    text, buckets = f"`kueue_{name}` for each LocalQueue.", buckets and local_buckets
    return Twins(
        of_queue, TABLE.add(f"kueue_local_queue_{name}", kind, f"name namespace {labels}", text, None, buckets)
    )


ATTEMPTS = TABLE.counter(
    "kueue_admission_attempts_total",
    "result",
    "Cycles of one head from each queue of a cohort tree: `success` if any was admitted, else `inadmissible`.",
)
ATTEMPT_TIME = TABLE.histogram(
    "kueue_admission_attempt_duration_seconds", "result", "Length of a scheduling cycle.", families.SHORT
)
RESERVED = _twins("quota_reserved_workloads_total", "Reservations of quota, counted again after an eviction.")
ADMITTED = _twins("admitted_workloads_total", "Admissions, counted again after an eviction.")
FINISHED = _twins(
    "finished_workloads_total", "Workloads that finished. `cluster_queue` is empty if they held no quota."
)
EVICTED = _twins("evicted_workloads_total", "Evictions of workloads that held quota.", (), "reason underlying_cause")
RESERVED_WAIT = _twins("quota_reserved_wait_time_seconds", "Time from being queued to holding quota.", families.WAITS)
ADMITTED_WAIT = _twins("admission_wait_time_seconds", "Time from being queued to admission.", families.LONG_WAITS)
CHECKS_WAIT = _twins(
    "admission_checks_wait_time_seconds", "Time from holding quota to passing the admission checks.", families.WAITS
)
READY_WAIT = _twins("ready_wait_time_seconds", "Time from being queued until all pods are ready.", families.WAITS)
START_WAIT = _twins(
    "admitted_until_ready_wait_time_seconds", "Time from admission until all pods are ready.", families.WAITS
)
RECOVERY_WAIT = _twins(
    "workload_recovery_wait_time_seconds", "Time from a pod's failure until all pods are ready again.", families.WAITS
)
EXECUTION = _twins(
    "execution_time_seconds",
    "How long a finished workload was admitted, over all its runs.",
    families.LONG_WAITS,
    local_buckets=families.LONG_WAITS,
)
EVICTED_ONCE = TABLE.counter(
    "kueue_evicted_workloads_once_total",
    "cluster_queue reason underlying_cause priority_class",
    "A workload's first eviction for each reason and cause.",
)
PREEMPTED = TABLE.counter(
    "kueue_preempted_workloads_total",
    "preempting_cluster_queue reason",
    "Victims of preemption, counted under the queue that displaced them."
    " Besides Kueue's, the reasons are `TakingTurns`, `MakingRoom` and `HeldQuotaNeeded`.",
)
REPLACED_SLICES = TABLE.counter(
    "kueue_replaced_workload_slices_total", "cluster_queue", "Times that an elastic job was given quota to grow."
)
READY_TO_EVICTED = TABLE.histogram(
    "kueue_pods_ready_to_evicted_time_seconds",
    "cluster_queue reason underlying_cause",
    "How long an evicted workload's pods had been ready.",
    families.WAITS,
)
EVICTION_LATENCY = TABLE.histogram(
    "kueue_workload_eviction_latency_seconds",
    "cluster_queue reason",
    "Time from an eviction until the quota is given back. Deactivated workloads are left out.",
    families.WAITS,
)
COHORT_ADMITTED = TABLE.counter(
    "kueue_cohort_subtree_admitted_workloads_total", "cohort priority_class", "Admissions below the cohort."
)


class Counters(view.Observer):
    def __init__(self, world: view.ClusterState, counts: ledger.Ledger, custom: custom_labels.CustomLabels) -> None:
        self._world = world
        self._ledger = counts
        self._custom = custom

    def workload_changed(self, transition: view.Transition) -> None:
        old, new = transition.old, transition.new
        if old is None or new is None or old.status is new.status or not self._world.leading:
            return
        if variants.is_variant(new):  # its job is counted already
            return
        before = {each.type for each in old.status.conditions if each.status == "True"}
        became = {
            each.type: each for each in new.status.conditions if each.status == "True" and each.type not in before
        }
        admission = new.status.admission or old.status.admission
        queue = admission.cluster_queue if admission else ""
        if conditions.FINISHED in became:
            self._count(FINISHED, new, queue)
        if admission is None:
            return
        if finished := became.get(conditions.FINISHED):
            self._finished(new, queue, finished)
        if reserved := became.get(conditions.QUOTA_RESERVED):
            self._count(RESERVED, new, queue)
            self._count(RESERVED_WAIT, new, queue, conditions.since(reserved) - view.queued_at(new))
        if admitted := became.get(conditions.ADMITTED):
            self._admitted(new, queue, conditions.since(admitted), at_once=reserved is not None)
        if (ready := became.get(conditions.PODS_READY)) and ready.reason == "Started":
            self._count(READY_WAIT, new, queue, conditions.since(ready) - view.queued_at(new))
            if admitted := new.is_true(conditions.ADMITTED):
                self._count(START_WAIT, new, queue, conditions.since(ready) - conditions.since(admitted))
        if ready and ready.reason == "Recovered" and (failed := old.condition(conditions.PODS_READY)):
            self._count(RECOVERY_WAIT, new, queue, conditions.since(ready) - conditions.since(failed))
        if evicted := became.get(conditions.EVICTED):
            self._evicted(old, new, queue, evicted)
        if (by := transition.preemption) and by.by_queue in self._world.catalog.cluster_queues:
            self._ledger.add(PREEMPTED, (by.by_queue, by.reason), ("ClusterQueue", by.by_queue))
        evicted = None if reserved or not transition.released else new.is_true(conditions.EVICTED)
        if evicted and new.active and not evicted.reason.startswith(view.DEACTIVATED):
            seconds = self._world.clock() - conditions.since(evicted)
            self._record(EVICTION_LATENCY, (queue, evicted.reason), seconds)

    def catalog_changed(self, change: view.Change) -> None:
        if change.old is None or change.kind not in ("ClusterQueue", "LocalQueue"):
            return
        if change.new is None or change.new.metadata.uid != change.old.metadata.uid:
            self._ledger.forget((change.kind, change.key))

    def cycle_ended(self, admitted: bool, seconds: float) -> None:
        result = ("success" if admitted else "inadmissible",)
        self._ledger.add(ATTEMPTS, result)
        self._ledger.observe(ATTEMPT_TIME, result, seconds)

    def _finished(self, workload: records.Workload, queue: str, finished: models.Condition) -> None:
        if finished.reason == slices.REPLACED:  # the job runs on, and its last slice has the whole time
            self._record(REPLACED_SLICES, (queue,))
        elif admitted := workload.is_true(conditions.ADMITTED):
            earlier = workload.status.accumulated_past_execution_time_seconds or 0
            self._count(EXECUTION, workload, queue, earlier + conditions.since(finished) - conditions.since(admitted))

    def _admitted(self, workload: records.Workload, queue: str, moment: float, *, at_once: bool) -> None:
        self._count(ADMITTED, workload, queue)
        self._count(ADMITTED_WAIT, workload, queue, moment - view.queued_at(workload))
        if not at_once and (reserved := workload.is_true(conditions.QUOTA_RESERVED)):
            self._count(CHECKS_WAIT, workload, queue, moment - conditions.since(reserved))
        if member := self._world.forest.queues.get(queue):
            for cohort in lineage.cohorts_above(member):
                self._ledger.add(COHORT_ADMITTED, (cohort, workload.priority_class_name), ("Cohort", cohort))

    def _evicted(self, old: records.Workload, new: records.Workload, queue: str, evicted: models.Condition) -> None:
        why = _why_evicted(old, new, evicted)
        self._count(EVICTED, new, queue, why=why)
        if why not in _evictions(old):
            self._record(EVICTED_ONCE, (queue, *why, new.priority_class_name))
        if ready := old.is_true(conditions.PODS_READY):
            self._record(READY_TO_EVICTED, (queue, *why), conditions.since(evicted) - conditions.since(ready))

    def _count(
        self,
        twins: Twins,
        workload: records.Workload,
        queue: str,
        seconds: float | None = None,
        why: families.Labels = (),
    ) -> None:
        priority_class, local = workload.priority_class_name, f"{workload.namespace}/{workload.queue_name}"
        self._record(twins.queue, (queue, *why, priority_class), seconds)
        if local in self._world.catalog.local_queues:
            labels = workload.queue_name, workload.namespace, *why, priority_class
            if twins.local.name in custom_labels.SPLIT_COUNTS:
                labels += self._custom.of_workload(workload)
            self._note(twins.local, labels, seconds, ("LocalQueue", local))

    def _record(self, family: families.Family, labels: families.Labels, seconds: float | None = None) -> None:
        """The first label is the ClusterQueue. What happens after its deletion must not bring its series back."""
        if not labels[0] or labels[0] in self._world.catalog.cluster_queues:
            self._note(family, labels, seconds, ("ClusterQueue", labels[0]))

    def _note(
        self, family: families.Family, labels: families.Labels, seconds: float | None, owner: tuple[str, str]
    ) -> None:
        if seconds is None:
            self._ledger.add(family, labels, owner)
        else:
            self._ledger.observe(family, labels, seconds, owner)


def _evictions(workload: records.Workload) -> dict[tuple[str, str], int]:
    stats = workload.status.scheduling_stats
    return {(each.reason, each.underlying_cause): each.count for each in (stats.evictions if stats else ())}


def _why_evicted(old: records.Workload, new: records.Workload, evicted: models.Condition) -> tuple[str, str]:
    """The reason and underlying cause. Only the eviction statistics hold the cause of a PodsReadyTimeout."""
    if evicted.reason.startswith(view.DEACTIVATED_DUE_TO):
        return view.DEACTIVATED, evicted.reason.removeprefix(view.DEACTIVATED_DUE_TO)
    before = _evictions(old)
    risen = (why for why, count in _evictions(new).items() if why[0] == evicted.reason and count > before.get(why, 0))
    return next(risen, (evicted.reason, ""))
