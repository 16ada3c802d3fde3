"""Kueue's gauges. Amounts are in cores, bytes and counts."""

import functools
import math
import operator
from collections.abc import Callable, Mapping

from sluiceway.api import quantity
from sluiceway.core import view
from sluiceway.metrics import families, snapshots
from sluiceway.metrics.families import Rows
from sluiceway.metrics.snapshots import Snapshot

TABLE = families.Table("Kueue's gauges")


def natural(resource: str, amount: float) -> float:
    scale = quantity.scale(resource)
    return amount if scale == 1 else amount / scale


def amounts(
    labels: families.Labels,
    usage: Mapping[view.FlavorResource, float],
    always: Mapping[view.FlavorResource, object],
) -> Rows:
    for pair in {**always, **usage}:
        yield labels + pair, natural(pair[1], usage.get(pair, 0))


def by_status(labels: families.Labels, counts: snapshots.Counts) -> Rows:
    return ((*labels, "active"), counts.active), ((*labels, "inadmissible"), counts.inadmissible)


def _twins(name: str, labels: str, text: str, rows: Callable[[families.Labels, snapshots.Counts], Rows]) -> None:
    TABLE.gauge(
        f"kueue_{name}",
        f"cluster_queue {labels}",
        text,
        lambda seen: (row for queue in seen.queues for row in rows((queue.name,), queue.counts)),
    )
    TABLE.gauge(
        f"kueue_local_queue_{name}",
        f"name namespace {labels}",
        f"`kueue_{name}` for each LocalQueue.",
        lambda seen: (row for local in seen.local_queues for row in rows((local.name, local.namespace), local.counts)),
    )


_twins(
    "pending_workloads",
    "status",
    "Workloads in the queue: `active` ones await a turn, and `inadmissible` ones wait for something to change.",
    by_status,
)
_twins(
    "reserving_active_workloads",
    "",
    "Workloads that hold quota, admitted ones included.",
    lambda labels, counts: [(labels, counts.reserving)],
)
_twins("admitted_active_workloads", "", "Admitted workloads.", lambda labels, counts: [(labels, counts.admitted)])
_twins(
    "finished_workloads", "", "Finished Workloads that still exist.", lambda labels, counts: [(labels, counts.finished)]
)


@TABLE.reads("kueue_unadmitted_workloads", "cluster_queue reason underlying_cause")
def _unadmitted(seen: Snapshot) -> Rows:
    """Workloads that are not admitted, by the reasons of `Admitted` and of `QuotaReserved`. No series for 0."""
    for queue in seen.queues:
        for why, count in queue.counts.unadmitted.items():
            yield (queue.name, *why), count


@TABLE.reads("kueue_local_queue_unadmitted_workloads", "name namespace cluster_queue reason underlying_cause")
def _local_unadmitted(seen: Snapshot) -> Rows:
    """`kueue_unadmitted_workloads` for each LocalQueue. `cluster_queue` is empty if that does not exist."""
    for local in seen.local_queues:
        for why, count in local.counts.unadmitted.items():
            yield (local.name, local.namespace, local.queue.name if local.queue else "", *why), count


@TABLE.reads("kueue_pending_scheduling_hashes", "cluster_queue status")
def _shapes(seen: Snapshot) -> Rows:
    """The different requests that take turns in the queue. Workloads that are alike are tried as one."""
    for queue in seen.queues:
        yield (queue.name, "active"), queue.active_shapes
        yield (queue.name, "inadmissible"), queue.inadmissible_shapes


@TABLE.reads("kueue_admission_cycle_preemption_skips", "cluster_queue")
def _skips(seen: Snapshot) -> Rows:
    """Heads that could have preempted in the queue's latest cycle, and yielded to another queue's head."""
    return (((queue.name,), queue.preemption_skips) for queue in seen.queues)


@TABLE.reads("kueue_cluster_queue_status", "cluster_queue status")
def _status(seen: Snapshot) -> Rows:
    """1 for the queue's status, 0 for the other two: `active`, `pending` (inactive) or `terminating`."""
    for queue in seen.queues:
        status = "terminating" if queue.terminating else "active" if queue.active else "pending"
        for each in ("pending", "active", "terminating"):
            yield (queue.name, each), int(each == status)


@TABLE.reads("kueue_cluster_queue_info", "cluster_queue parent_cohort root_cohort")
def _info(seen: Snapshot) -> Rows:
    """Always 1. The cohort labels are empty outside a cohort."""
    return (((queue.name, queue.cohort, queue.above[-1] if queue.above else ""), 1) for queue in seen.queues)


def _quotas(field: str, seen: Snapshot) -> Rows:
    read = operator.attrgetter(field)
    for queue in seen.queues:
        for pair, each in queue.quotas.items():
            amount = read(each)
            yield (queue.cohort, queue.name, *pair), math.inf if amount is None else natural(pair[1], amount)


def _configured(labels: families.Labels, usage: view.Usage, pairs: Mapping[view.FlavorResource, object]) -> Rows:
    """As in the queue's status, a pair that was taken out of the spec has no series, though work may still hold it."""
    return amounts(labels, {pair: usage.get(pair, 0) for pair in pairs}, {})


def _usage(field: str, seen: Snapshot) -> Rows:
    for queue in seen.queues:
        yield from _configured((queue.cohort, queue.name), getattr(queue.counts, field), queue.quotas)


def _local_usage(field: str, seen: Snapshot) -> Rows:
    for local in seen.local_queues:
        configured = local.queue.quotas if local.queue else {}
        yield from _configured((local.name, local.namespace), getattr(local.counts, field), configured)


for _name, _text, _rows, _field in (
    ("nominal_quota", "Nominal quota.", _quotas, "nominal"),
    ("borrowing_limit", "The borrowing limit; +Inf if there is none.", _quotas, "borrowing_limit"),
    ("lending_limit", "The lending limit; +Inf if there is none.", _quotas, "lending_limit"),
    ("resource_reservation", "What the workloads that hold quota have reserved.", _usage, "reserved_usage"),
    ("resource_usage", "What admitted workloads have reserved.", _usage, "admitted_usage"),
):
    TABLE.gauge(
        f"kueue_cluster_queue_{_name}", "cohort cluster_queue flavor resource", _text, functools.partial(_rows, _field)
    )
    if _rows is _usage:
        _read = functools.partial(_local_usage, _field)
        TABLE.gauge(f"kueue_local_queue_{_name}", "name namespace flavor resource", _text, _read)


@TABLE.reads("kueue_cluster_queue_resource_pending", "cluster_queue resource")
def _pending(seen: Snapshot) -> Rows:
    """What pending workloads request in all."""
    for queue in seen.queues:
        requests = {resource: 0 for _, resource in queue.quotas} | queue.counts.pending_requests
        for resource, amount in requests.items():
            yield (queue.name, resource), natural(resource, amount)


@TABLE.reads("kueue_cluster_queue_weighted_share", "cluster_queue cohort")
def _share(seen: Snapshot) -> Rows:
    """With `fairSharing`: the queue's share. NaN while it borrows at weight 0."""
    for queue in seen.queues:
        if queue.share is not None:
            yield (queue.name, queue.cohort), math.nan if queue.share == math.inf else queue.share


@TABLE.reads("kueue_local_queue_status", "name namespace active")
def _local_status(seen: Snapshot) -> Rows:
    """1 for the status of the LocalQueue's Active condition, 0 for the other two: `True`, `False` or `Unknown`."""
    for local in seen.local_queues:
        for each in ("True", "False", "Unknown"):
            yield (local.name, local.namespace, each), int(each == str(local.active))


@TABLE.reads("kueue_local_queue_admission_fair_sharing_usage", "name namespace cluster_queue")
def _recent_usage(seen: Snapshot) -> Rows:
    """With `admissionFairSharing`: the recent usage by which the LocalQueue is ordered."""
    for local in seen.local_queues:
        if local.queue and local.recent_usage is not None:
            yield (local.name, local.namespace, local.queue.name), local.recent_usage


@TABLE.reads("kueue_cohort_info", "cohort parent_cohort root_cohort")
def _cohort_info(seen: Snapshot) -> Rows:
    """Always 1."""
    return (((each.name, each.cohort, (each.name, *each.above)[-1]), 1) for each in seen.cohorts)


@TABLE.reads("kueue_cohort_subtree_quota", "cohort flavor resource")
def _cohort_quota(seen: Snapshot) -> Rows:
    """The cohort's own quota and what its members lend. No series for 0."""
    for cohort in seen.cohorts:
        yield from amounts((cohort.name,), {pair: amount for pair, amount in cohort.subtree.items() if amount}, {})


@TABLE.reads("kueue_cohort_subtree_resource_reservations", "cohort flavor resource")
def _cohort_reservations(seen: Snapshot) -> Rows:
    """What all ClusterQueues below the cohort have reserved. No series for 0."""
    for name, below in seen.queues_below.items():
        total: view.Usage = {}
        for queue in below:
            view.bump_all(total, queue.counts.reserved_usage, 1)
        yield from amounts((name,), total, {})


@TABLE.reads("kueue_cohort_subtree_admitted_active_workloads", "cohort")
def _cohort_admitted(seen: Snapshot) -> Rows:
    """Admitted workloads below the cohort."""
    return (((name,), sum(queue.counts.admitted for queue in below)) for name, below in seen.queues_below.items())


@TABLE.reads("kueue_cohort_weighted_share", "cohort")
def _cohort_share(seen: Snapshot) -> Rows:
    """With `fairSharing`: the share of a cohort that has an object. +Inf while it borrows at weight 0."""
    return (((cohort.name,), cohort.share) for cohort in seen.cohorts if cohort.uid and cohort.share is not None)
