"""Sluiceway's own series about queues: who waits, why and for how long, what was consumed, and QueuePolicies."""

import collections
import math
from collections.abc import Iterator

from sluiceway.core import view
from sluiceway.metrics import families, kueue_counters, kueue_gauges, snapshots
from sluiceway.metrics.families import Rows
from sluiceway.metrics.snapshots import Snapshot

GAUGES = families.Table("Waiting and policies")
COUNTERS = families.Table("Consumption and throughput", has_role=False)


def _queues(seen: Snapshot) -> list[tuple[families.Labels, snapshots.Counts]]:
    return [*(((queue.name,), queue.counts) for queue in seen.queues), (("",), seen.unplaced)]


def _locals(chosen: list[snapshots.Local]) -> Iterator[tuple[families.Labels, snapshots.Counts]]:
    return (((local.queue.name, local.key), local.counts) for local in chosen if local.queue)


@GAUGES.reads("sluiceway_pending_workloads", "cluster_queue queue status")
def _pending(seen: Snapshot) -> Rows:
    """`kueue_pending_workloads`, split by LocalQueue. It ignores `localQueueMetrics`, so that it always adds up."""
    return (row for labels, counts in _locals(seen.all_locals) for row in kueue_gauges.by_status(labels, counts))


@GAUGES.reads("sluiceway_waiting_workloads", "cluster_queue reason")
def _reasons(seen: Snapshot) -> Rows:
    """Live workloads that are not admitted, by reason. `cluster_queue` is empty if they have none. 0 has no series."""
    return (((*labels, cause.value), n) for labels, counts in _queues(seen) for cause, n in counts.causes.items())


@GAUGES.reads("sluiceway_local_queue_waiting_workloads", "cluster_queue queue reason")
def _local_reasons(seen: Snapshot) -> Rows:
    """`sluiceway_waiting_workloads` for each LocalQueue."""
    return (((*labels, c.value), n) for labels, counts in _locals(seen.local_queues) for c, n in counts.causes.items())


@GAUGES.reads("sluiceway_oldest_waiting_seconds", "cluster_queue")
def _oldest(seen: Snapshot) -> Rows:
    """How long the longest-waiting pending workload has waited; 0 if none does. `cluster_queue` is empty for the
    workloads whose queue does not exist."""
    return ((labels, round(counts.longest_wait, 3)) for labels, counts in _queues(seen))


@GAUGES.reads("sluiceway_local_queue_oldest_waiting_seconds", "cluster_queue queue")
def _local_oldest(seen: Snapshot) -> Rows:
    """`sluiceway_oldest_waiting_seconds` for each LocalQueue."""
    return ((labels, round(counts.longest_wait, 3)) for labels, counts in _locals(seen.local_queues))


@GAUGES.reads("sluiceway_cluster_queue_inactive", "cluster_queue reason")
def _inactive(seen: Snapshot) -> Rows:
    """1 for a queue that admits nothing, with the reason of its Active condition. A cycle is `CohortCycle`."""
    return (((queue.name, queue.inactive_reason), 1) for queue in seen.queues if queue.inactive_reason)


@GAUGES.reads("sluiceway_queue_policy_info", "cluster_queue policy")
def _policy(seen: Snapshot) -> Rows:
    """Always 1. The QueuePolicy that applies to the queue. A user's limits and budgets count all queues of one."""
    return (((queue.name, queue.policy.name), 1) for queue in seen.queues if queue.policy.name)


def _limits(seen: Snapshot) -> Iterator[tuple[families.Labels, view.Limit]]:
    for queue in seen.queues:
        policy = queue.policy
        for scope, limit in (
            ("queue", policy.queue_limit),
            ("perLocalQueue", policy.local_limit),
            ("perUser", policy.user_limit),
        ):
            if limit:
                yield (queue.name, scope), limit


@GAUGES.reads("sluiceway_running_workloads_limit", "cluster_queue scope")
def _running_limit(seen: Snapshot) -> Rows:
    """A QueuePolicy's limit on running workloads. `scope` is `queue`, `perLocalQueue` or `perUser`."""
    return ((labels, limit.running) for labels, limit in _limits(seen) if limit.running != math.inf)


@GAUGES.reads("sluiceway_resource_limit", "cluster_queue scope resource")
def _resource_limit(seen: Snapshot) -> Rows:
    """A QueuePolicy's limit on a resource."""
    for labels, limit in _limits(seen):
        for resource, amount in limit.resources.items():
            yield (*labels, resource), kueue_gauges.natural(resource, amount)


@GAUGES.reads("sluiceway_backfill_start_time_seconds", "cluster_queue")
def _reserved_start(seen: Snapshot) -> Rows:
    """The Unix time for which a blocked workload has a reservation; +Inf if it waits for work that has no run-time
    limit. Only the leader makes reservations."""
    return (((queue,), start) for queue, start, _ in seen.reservations)


@GAUGES.reads("sluiceway_backfill_reserved_resources", "cluster_queue flavor resource")
def _reserved_amounts(seen: Snapshot) -> Rows:
    """What that workload needs."""
    return (row for queue, _, usage in seen.reservations for row in kueue_gauges.amounts((queue,), usage, {}))


@COUNTERS.reads("sluiceway_local_queue_resource_seconds_total", "cluster_queue queue flavor resource", "counter")
def _consumed(seen: Snapshot) -> Rows:
    """Admitted amounts times the seconds for which they were held. Every replica counts all of it: take the `max`."""
    for local in seen.local_queues:
        if local.queue:
            consumed = local.consumption.until(seen.now, local.counts.admitted_usage)
            yield from kueue_gauges.amounts((local.queue.name, local.key), consumed, local.queue.quotas)


@COUNTERS.reads("sluiceway_workload_events_total", "cluster_queue event", "counter")
def _events(seen: Snapshot) -> Rows:
    """Workloads `admitted`, `finished`, `preempted`, or `evicted` for another reason. Unlike Kueue's counters it
    starts at 0, so `increase` sees a queue's first events too."""
    counts: collections.Counter[tuple[str, str]] = collections.Counter()
    for event, twins in (("admitted", kueue_counters.ADMITTED), ("finished", kueue_counters.FINISHED)):
        for labels, count in seen.counted[twins.queue].items():
            counts[labels[0], event] += count
    for (name, reason, *_), count in seen.counted[kueue_counters.EVICTED.queue].items():
        counts[name, "preempted" if reason == "Preempted" else "evicted"] += count
    for queue in seen.queues:
        for event in ("admitted", "finished", "preempted", "evicted"):
            yield (queue.name, event), counts[queue.name, event]
