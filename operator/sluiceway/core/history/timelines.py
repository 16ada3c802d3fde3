"""A Workload's waits and runs: those that its status lists, and after them those that its conditions show."""

from collections.abc import Iterable, Mapping

import msgspec

from sluiceway.api import conditions, limits, models, names, placements, quantity, records, times
from sluiceway.core.pending_reasons import Cause
from sluiceway.core.quota.quota_tree import FlavorResource

# Causes for the time in which Kueue, or an operator without a history, had the workload.
UNKNOWN = "Unknown"
NOT_RECORDED = "NotRecorded"  # it also ran in that time

_LARGEST_AMOUNT = 2**63 - 1


def of(record: records.Workload) -> list[models.Span]:
    """The last is open, also if the workload has ended."""
    spans = list(record.status.timeline)
    present = spans.pop() if spans and spans[-1].end is None else None
    admission = record.status.admission
    reserved = record.is_true(conditions.QUOTA_RESERVED) if admission else None
    admitted = record.is_true(conditions.ADMITTED) if reserved else None
    if present and admitted and conditions.since(admitted) <= present.start:
        return [*spans, present]
    if present:  # another controller has ended that run
        changed = record.condition(conditions.ADMITTED)
        spans.append(closed(present, int(conditions.since(changed)) if changed else present.start))

    ran_unseen = not spans and record.status.accumulated_past_execution_time_seconds and record.status.scheduling_stats
    if not (admission and reserved):
        cause = record.pending_cause or Cause.NOT_TRIED.value
        if ran_unseen and (evicted := record.is_true(conditions.EVICTED)):
            _add_wait(spans, record, NOT_RECORDED, int(conditions.since(evicted)))
        return [*spans, _next(spans, record, cause=cause)]
    _add_wait(spans, record, NOT_RECORDED if ran_unseen else UNKNOWN, int(conditions.since(reserved)))
    if not admitted:
        return [*spans, _next(spans, record, cause=Cause.ADMISSION_CHECKS.value)]
    start = int(conditions.since(admitted))
    _add_wait(spans, record, Cause.ADMISSION_CHECKS.value, start)
    run = models.Span(
        index=models.one_more(spans[-1].index) if spans else 0,
        start=max(start, spans[-1].end or 0) if spans else start,
        cluster_queue=admission.cluster_queue,
        local_queue=record.queue_name,
        usage=_granted(admission),
    )
    return [*spans, run]


def until_its_end(record: records.Workload, gone_at: int | None = None) -> tuple[list[models.Span], int | None]:
    """The spans, and when the workload ended, if it has. `gone_at` is when its object was seen to be gone."""
    *spans, last = of(record)
    if last.is_run and record.status.admission and not last.nodes:
        last = with_nodes(last, _placed_on(record.status.admission))
    finished = record.is_true(conditions.FINISHED)
    if finished:
        end = int(min(conditions.since(finished), job_ended_at(record)))
    elif record.deleting and not record.status.admission:
        end = int(record.deleted_at)
    elif gone_at is not None:
        end = gone_at
    else:
        return [*spans, last], None
    end = max(end, last.start)
    if last.is_run:
        evicted = record.is_true(conditions.EVICTED) and not (finished and finished.reason == "Succeeded")
        spans.append(closed(last, end, eviction(record.status, end - _admitted_at(record)) if evicted else None))
    elif end > last.start:
        spans.append(closed(last, end))
    return spans, end


def closed(span: models.Span, end: int, ended_by: models.SpanEviction | None = None) -> models.Span:
    return msgspec.structs.replace(span, end=max(end, span.start), eviction=ended_by)


def with_nodes(run: models.Span, nodes: Iterable[str]) -> models.Span:
    every = tuple(sorted({*run.nodes, *nodes})[: limits.RUN_NODES])
    return run if every == run.nodes else msgspec.structs.replace(run, nodes=every)


def eviction(status: models.WorkloadStatus, lost_seconds: float) -> models.SpanEviction | None:
    evicted = conditions.true(status.conditions, conditions.EVICTED)
    if evicted is None:
        return None
    is_preemption = evicted.reason == conditions.PREEMPTED
    preempted = conditions.true(status.conditions, conditions.PREEMPTED) if is_preemption else None
    by = status.preemptions[-1] if preempted and status.preemptions else None
    if by and times.seconds(by.time) < conditions.since(evicted):
        by = None  # that was an earlier one: a Reservation has no preemptor to list
    return models.SpanEviction(
        reason=evicted.reason,
        detail=preempted.reason if preempted else "",
        by_workload=(by.name or "") if by else "",
        by_cluster_queue=by.cluster_queue if by else "",
        lost_seconds=max(0, int(lost_seconds)),
    )


def by_flavor(usage: Mapping[FlavorResource, int]) -> dict[str, dict[str, int]]:
    nested: dict[str, dict[str, int]] = {}
    for (flavor, resource), amount in usage.items():
        if amount:
            nested.setdefault(flavor, {})[resource] = min(amount, _LARGEST_AMOUNT)
    return nested


def weight(spans: Iterable[models.Span]) -> int:
    """About the size of so many ordinary spans."""
    return sum(1 + (len(span.nodes) + sum(map(len, span.usage.values()))) // 32 for span in spans)


def job_ended_at(record: records.Workload) -> float:
    """Infinite, unless that was while no operator ran."""
    try:
        return times.seconds(record.annotations.get(names.JOB_ENDED_AT)) or float("inf")
    except ValueError:
        return float("inf")


def _admitted_at(record: records.Workload) -> float:
    admitted = record.is_true(conditions.ADMITTED)
    return conditions.since(admitted) if admitted else 0.0


def _next(spans: list[models.Span], record: records.Workload, cause: str) -> models.Span:
    if not spans:
        return models.Span(start=int(record.created), cause=cause)
    return models.Span(index=models.one_more(spans[-1].index), start=spans[-1].end or 0, cause=cause)


def _add_wait(spans: list[models.Span], record: records.Workload, cause: str, until: int) -> None:
    wait = _next(spans, record, cause)
    if until > wait.start:
        spans.append(closed(wait, until))


def _granted(admission: models.Admission) -> dict[str, dict[str, int]]:
    usage: dict[FlavorResource, int] = {}
    for assignment in admission.pod_set_assignments:
        for resource, flavor in assignment.flavors.items():
            try:
                amount = max(0, quantity.amount(resource, assignment.resource_usage.get(resource, 0)))
            except quantity.QuantityError:
                continue
            usage[flavor, resource] = usage.get((flavor, resource), 0) + amount
    return by_flavor(usage)


def _placed_on(admission: models.Admission) -> list[str]:
    """Only where its Topology goes down to hosts."""
    found = (placements.read(assignment.topology_assignment) for assignment in admission.pod_set_assignments)
    return [
        values[-1] for placed in found if placed and placed.levels[-1] == names.HOSTNAME for values, _ in placed.leaves
    ]
