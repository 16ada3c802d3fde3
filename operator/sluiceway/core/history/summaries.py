"""From a Workload to the record that the history keeps of its job. No image, command or environment gets into it."""

import weakref
from collections.abc import Collection
from typing import Any, NamedTuple

import msgspec

from sluiceway.api import conditions, job_records, limits, models, names, pods, quantity, records, slices
from sluiceway.api.job_records import State
from sluiceway.core.history import timelines
from sluiceway.core.requests import limit_ranges, pod_requests
from sluiceway.core.state import phases

_CLOCK_SLACK_SECONDS = 60
_NEEDS_BYTES = 2**14  # beyond this, a pod's rules about nodes are left out


class _Asked(NamedTuple):
    needs: dict[str, Any]
    requests: dict[str, int]


_asked = weakref.WeakKeyDictionary[pods.Shape, _Asked]()


def of(
    record: records.Workload, cluster_queue: str, label_keys: Collection[str], gone_at: int | None = None
) -> job_records.JobRecord:
    """`cluster_queue` is the one that its LocalQueue names."""
    spans, ended = timelines.until_its_end(record, gone_at)
    spans = _since_created(spans, int(record.created))
    state, reason = _state(record, spans, ended=ended is not None)
    owners = [owner for owner in record.owners if owner.controller] or record.owners
    last_run = next((span for span in reversed(spans) if span.is_run), None)
    if last_run and (ended is not None or last_run.end is None):
        cluster_queue = last_run.cluster_queue
    pod_sets = [_at_its_largest(record, pod_set) for pod_set in record.pod_sets]
    requests: dict[str, int] = {}
    for pod_set in pod_sets:
        for resource, amount in _asked_by(pod_set.spec.shape).requests.items():
            requests[resource] = requests.get(resource, 0) + amount * pod_set.count
    return job_records.JobRecord(
        uid=record.uid,
        version=record.version,
        namespace=record.namespace,
        workload=record.name,
        kind=_short(owners[0].kind.lower()) if len(owners) == 1 else "",
        name=_short(owners[0].name) if len(owners) == 1 else "",
        user=_short(record.submitter),
        labels={key: record.labels[key] for key in label_keys if key in record.labels},
        local_queue=_short(record.queue_name),
        cluster_queue=cluster_queue,
        worker=record.status.cluster_name or "",
        priority=record.priority,
        priority_class=record.priority_class_name,
        requests=requests,
        pod_sets=tuple(map(_pod_set, pod_sets)),
        continues=slices.inherits(record),
        limit_seconds=record.max_run_seconds,
        checkpoint_seconds=record.checkpoint_seconds,
        restart_seconds=record.restart_seconds,
        submitted=int(record.created),
        arrival=record.arrival,
        ended=ended,
        state=state,
        reason=reason,
        spans=tuple(spans),
    )


def _state(record: records.Workload, spans: list[models.Span], *, ended: bool) -> tuple[State, str]:
    stopped_for = phases.deactivation_cause(record)
    if ended and _is_unmet_growth(record, spans):
        return State.WITHDRAWN, stopped_for
    if finished := record.is_true(conditions.FINISHED):
        if finished.reason == "Succeeded":
            return State.SUCCEEDED if phases.has_succeeded(record) else State.FAILED, ""
        known = {slices.REPLACED: State.RESIZED, "OwnerNotFound": State.DELETED}
        state = known.get(finished.reason, State.FAILED)
        if stopped_for and state in (State.FAILED, State.DELETED):
            return State.FAILED, stopped_for
        return state, finished.reason if state is State.FAILED and finished.reason != "Failed" else ""
    if ended:
        return State.FAILED if stopped_for else State.DELETED, stopped_for
    if spans[-1].is_run:
        return State.RUNNING, ""
    return (State.WAITING, spans[-1].cause) if record.active else (State.DEACTIVATED, stopped_for)


def _is_unmet_growth(record: records.Workload, spans: list[models.Span]) -> bool:
    finished = record.is_true(conditions.FINISHED)
    if names.SLICE_REPLACEMENT_FOR not in record.annotations or (
        finished and finished.reason in ("Succeeded", "Failed")
    ):
        return False
    return record.status.accumulated_past_execution_time_seconds is None and not any(span.is_run for span in spans)


def _since_created(spans: list[models.Span], created: int) -> list[models.Span]:
    """A Workload that was restored from a backup brings the spans of the original, which has a record of its own."""
    if not spans or spans[0].start >= created - _CLOCK_SLACK_SECONDS:
        return spans
    own = [span for span in spans if span.end is None or span.end > created]
    return [msgspec.structs.replace(span, start=max(span.start, created)) for span in own]


def _at_its_largest(record: records.Workload, pod_set: records.PodSet) -> records.PodSet:
    """An elastic job's counts fall as its Pods finish."""
    admitted = record.admitted_counts.get(pod_set.name, 0)
    return msgspec.structs.replace(pod_set, count=admitted) if admitted > pod_set.count else pod_set


def _pod_set(pod_set: records.PodSet) -> job_records.PodSet:
    return job_records.PodSet(
        name=pod_set.name,
        count=pod_set.count,
        min_count=pod_set.min_count,
        needs=_asked_by(pod_set.spec.shape).needs,
        topology=pod_set.topology if pod_set.wants_topology else None,
    )


def _asked_by(shape: pods.Shape) -> _Asked:
    if shape not in _asked:
        try:
            nanos, _ = pod_requests.of_pod(shape.needs, limit_ranges.NamespaceLimits())
        except pod_requests.InvalidRequestError:
            nanos = {}
        named = sorted(name for name, size in nanos.items() if size and len(name) <= limits.RESOURCE_CHARACTERS)
        requests = {name: quantity.from_nanos(name, nanos[name]) for name in named[: limits.RESOURCE_NAMES]}
        encoded = msgspec.json.encode(shape.needs, order="deterministic")
        if len(encoded) <= _NEEDS_BYTES:
            needs = msgspec.json.decode(encoded)
        else:
            amounts = {name: quantity.text(name, amount) for name, amount in requests.items()}
            needs = {"containers": [{"resources": {"requests": amounts}}]}
        _asked[shape] = _Asked(needs, requests)
    return _asked[shape]


def _short(text: str) -> str:
    """The API server checks neither an owner's name nor an annotation, and PostgreSQL takes no NUL."""
    return text[: limits.USER_CHARACTERS].replace("\0", "\N{REPLACEMENT CHARACTER}")
