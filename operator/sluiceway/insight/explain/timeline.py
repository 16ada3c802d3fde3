"""A job's waits and runs, in order, each with a sentence."""

import collections
from collections.abc import Sequence

from sluiceway.api import job_days, models, times
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import history
from sluiceway.insight.text import words

MISSING = "Missing"

_CAUSES = {
    "NotTried": "for its turn",
    "InsufficientQuota": "for quota",
    "NoPlacement": "for room on the nodes",
    "NeverFits": "because it could not fit in its queue",
    "BehindBlockedHead": "behind a blocked job",
    "Preempting": "for the jobs that it preempted to stop",
    "HeldForAnother": "while the free quota was held for another job",
    "Reservation": "because of a Reservation",
    "LimitReached": "at a limit of its queue",
    "BudgetSpent": "on a spent budget",
    "PodsNotReady": "for the Pods of other jobs to get ready",
    "AdmissionChecks": "for admission checks",
    "BackingOff": "to be queued again",
    "NoQueue": "for its queue to exist",
    "QueueInactive": "in a queue that admitted nothing",
    "NamespaceMismatch": "in a queue that did not take its namespace",
    "Invalid": "because a field of it was wrong",
    "Unsupported": "because it asked for something unsupported",
    "Devices": "because its devices could not be counted or found",
    "Gated": "behind an admission gate",
    "OnHold": "on hold",
    "Held": "while it was held",
    "Dependency": "for another job",
    "DependencyNeverMet": "for a dependency that could not be met",
    "NotBefore": "for its time",
    "SweepLimit": "at the limit of its sweep",
    "Deactivated": "while deactivated",
    "Unknown": "for a cause that was not recorded",
}


def of(seen: situation.Situation, entry: view.WorkloadState) -> list[shapes.TimelineEntry]:
    """Without a history, the Workload would not say why it had waited."""
    if entry.uid in seen.proposed or not (seen.world.config.sluiceway.history.enable or entry.record.status.timeline):
        return []
    spans, _ = view.spans_of(entry.record)
    return of_spans(spans, int(seen.now))


def of_spans(spans: Sequence[models.Span], now: int) -> list[shapes.TimelineEntry]:
    entries = []
    expected = 0
    for group in job_days.runs_and_waits(spans):
        if group[0].index > expected:
            entries.append(_missing(group[0], group[0].index - expected))
        entries.append(_run(group, now) if group[0].is_run else _wait(group[0], now))
        expected = group[-1].index + 1
    return entries


def is_gpu(resource: str) -> bool:
    return resource.endswith("/gpu")


def _missing(following: models.Span, count: int) -> shapes.TimelineEntry:
    text = f"Left out: {words.counted(count, 'earlier step')}."
    moment = times.stamp(following.start)
    return shapes.TimelineEntry(kind=MISSING, start=moment, end=moment, seconds=0, text=text)


def _wait(span: models.Span, now: int) -> shapes.TimelineEntry:
    seconds = job_days.end_of(span, now) - span.start
    verb = "Has waited" if span.end is None else "Waited"
    text = f"{verb} {words.duration(seconds)} {_CAUSES.get(span.cause, f'with the cause {span.cause}')}."
    if span.cause == view.NOT_RECORDED:
        text = f"For {words.duration(seconds)} it waited and ran while no history was kept."
    eviction = _eviction(span)
    return shapes.TimelineEntry(
        kind="Wait",
        start=times.stamp(span.start),
        end=None if span.end is None else times.stamp(span.end),
        seconds=seconds,
        cause=span.cause,
        eviction=eviction,
        text=text + (f" It lost its reservation: {eviction.reason}." if eviction else ""),
    )


def _run(spans: list[models.Span], now: int) -> shapes.TimelineEntry:
    first, last = spans[0], spans[-1]
    used = collections.Counter[str]()
    for span in spans:
        for amounts in span.usage.values():
            used.update({name: size * (job_days.end_of(span, now) - span.start) for name, size in amounts.items()})
    seconds = job_days.end_of(last, now) - first.start
    flavors = sorted({flavor for span in spans for flavor in span.usage})
    text = f"{'Has run' if last.end is None else 'Ran'} {words.duration(seconds)} in ClusterQueue {first.cluster_queue}"
    if flavors:
        text += f", flavor {words.listed(flavors)}"
    if last.nodes:
        text += f", on {words.listed(list(last.nodes), 3)}"
    if gpus := [name for name in sorted(used) if is_gpu(name)]:
        text += ": " + words.listed([f"{words.hours(name, used[name])} hours of {name}" for name in gpus])
    eviction = _eviction(last)
    return shapes.TimelineEntry(
        kind="Run",
        start=times.stamp(first.start),
        end=None if last.end is None else times.stamp(last.end),
        seconds=seconds,
        cluster_queue=first.cluster_queue,
        flavors=flavors,
        nodes=list(last.nodes),
        hours={name: round(used[name] / words.hour_unit(name)[1], 6) for name in sorted(used)},
        eviction=eviction,
        text=f"{text}." + (f" {_how_it_was_evicted(eviction)}" if eviction else ""),
    )


def _eviction(span: models.Span) -> shapes.Eviction | None:
    if span.eviction is None:
        return None
    lost = collections.Counter[str]()
    for amounts in span.usage.values():
        lost.update({name: size * span.eviction.lost_seconds for name, size in amounts.items()})
    return shapes.Eviction(
        reason=span.eviction.reason,
        detail=span.eviction.detail or None,
        by_workload=span.eviction.by_workload or None,
        by_cluster_queue=span.eviction.by_cluster_queue or None,
        lost_seconds=span.eviction.lost_seconds,
        lost_hours={name: round(lost[name] / words.hour_unit(name)[1], 6) for name in sorted(lost)},
    )


def _how_it_was_evicted(eviction: shapes.Eviction) -> str:
    what = f"Evicted: {eviction.reason}"
    if eviction.by_workload:
        what = f"Preempted by workload/{eviction.by_workload}"
    elif eviction.by_cluster_queue:
        what = f"Preempted by a workload of ClusterQueue {eviction.by_cluster_queue}"
    if eviction.detail == view.Cause.RESERVATION and not eviction.by_cluster_queue:
        what = "Preempted for a Reservation"
    elif eviction.detail in history.WHY:
        what += f": {history.WHY[eviction.detail]}"
    lost = words.duration(eviction.lost_seconds) if eviction.lost_seconds else "none"
    return f"{what}. Work lost: {lost}."
