"""What a Workload's writes do for the history: they note what they erase, and keep it until a batch has its end."""

import msgspec

from sluiceway.api import conditions, limits, models, names, quantity, records, slices, times
from sluiceway.core import run_time
from sluiceway.core.history import timelines
from sluiceway.core.lifecycle.status_draft import Draft
from sluiceway.core.pending_reasons import Cause
from sluiceway.core.requests import charges
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.history_outbox import Outbox
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import metering


def note(state: ClusterState, outbox: Outbox, workload: WorkloadState, draft: Draft) -> None:
    """Call it last. Apart from a resize by the job's controller, it only adds to a write that is made anyway."""
    record = workload.record
    if record.status.timeline:
        _hand_over_if_long(outbox, workload)
    unchanged = draft.status is record.status or draft.status == record.status
    if unchanged and not _may_be_resized(record):
        return
    *past, present = timelines.of(record)
    if present.is_run:
        present = timelines.with_nodes(present, outbox.nodes.get(slices.key_of_pods(record), ()))
        *earlier, latest = _at_noted_sizes(record, present, int(draft.now))
        added = [*earlier, *_after_run(state, draft, latest)]
        if latest != present and added == earlier:
            added.append(latest)
        if unchanged and added == [present]:
            return
    else:
        added = _after_wait(outbox, draft, present)
    if added:
        draft.update(timeline=_trimmed([*past, *added], outbox.stored_spans(record.uid)))


def must_stay(outbox: Outbox, workload: WorkloadState, draft: Draft) -> bool:
    """For a Workload that has ended, and would lose its finalizer now."""
    if names.IN_USE_FINALIZER not in workload.record.finalizers or outbox.has_end(workload.uid):
        return False
    outbox.add(workload, is_last=True)
    return not draft.passed(outbox.patience_ends())


def _after_wait(outbox: Outbox, draft: Draft, wait: models.Span) -> list[models.Span]:
    """The time before the first cause is found counts for that cause."""
    before, after = draft.record.status, draft.status
    ended_by = None
    if before.admission:
        if after.admission and not draft.is_true(conditions.ADMITTED):
            return []
        ended_by = timelines.eviction(after, 0)
    elif after.admission:
        if wait.cause == Cause.NOT_TRIED:
            wait = msgspec.structs.replace(wait, cause=outbox.causes.get(draft.record.uid, Cause.NOT_TRIED).value)
    elif wait.cause in (Cause.NOT_TRIED, after.pending_cause) or after.pending_cause is None:
        return []
    return [timelines.closed(wait, int(draft.now), ended_by)] if int(draft.now) > wait.start or ended_by else []


def _at_noted_sizes(record: records.Workload, run: models.Span, now: int) -> list[models.Span]:
    """The open run, split where the job's controller has resized it. This write may come much later than that one."""
    if names.PAST_SIZES not in record.annotations or record.status.admission is None:
        return [run]
    spans = []
    for size in metering.noted_sizes(record):
        end = min(int(times.seconds(size.end)), now)
        if end <= run.start:
            continue
        try:
            held = {(one.flavor, one.resource): max(0, quantity.amount(one.resource, one.amount)) for one in size.usage}
        except quantity.QuantityError:
            continue
        spans.append(msgspec.structs.replace(run, end=end, usage=timelines.by_flavor(held), nodes=(), ran_on=True))
        run = msgspec.structs.replace(run, index=models.one_more(run.index), start=end)
    held, _ = charges.held(record, record.status.admission)
    return [*spans, msgspec.structs.replace(run, usage=timelines.by_flavor(held))]


def _after_run(state: ClusterState, draft: Draft, run: models.Span) -> list[models.Span]:
    record, now = draft.record, int(draft.now)
    if draft.status.admission is None:
        return [timelines.closed(run, now, timelines.eviction(draft.status, _lost_seconds(state, record, run, now)))]
    held, _ = charges.held(msgspec.structs.replace(record, status=draft.status), draft.status.admission)
    usage = timelines.by_flavor(held)
    if usage == run.usage or draft.is_true(conditions.FINISHED):
        return [run] if run.nodes else []
    if now <= run.start:
        return [msgspec.structs.replace(run, usage=usage)]
    so_far = msgspec.structs.replace(run, end=now, nodes=(), ran_on=True)
    return [so_far, msgspec.structs.replace(run, index=models.one_more(run.index), start=now, usage=usage)]


def _lost_seconds(state: ClusterState, record: records.Workload, run: models.Span, now: int) -> float:
    admitted = record.is_true(conditions.ADMITTED)
    ran = now - (conditions.since(admitted) if admitted else run.start) + slices.inherited_seconds(record)
    queue = state.forest.queues.get(run.cluster_queue)
    resumption = run_time.resumption(queue, record) if queue else None
    return resumption.lost_after(ran) if resumption else ran


def _may_be_resized(record: records.Workload) -> bool:
    if record.status.admission is None:
        return False
    return bool(record.status.reclaimable_pods) or names.POD_REQUESTS in record.annotations or slices.is_slice(record)


def _hand_over_if_long(outbox: Outbox, workload: WorkloadState) -> None:
    stored = outbox.stored_spans(workload.uid)
    unstored = (span for span in workload.record.status.timeline if span.index >= stored and span.end is not None)
    if workload.uid not in outbox.waiting and timelines.weight(unstored) >= limits.TIMELINE_SPANS:
        outbox.add(workload, is_last=False)


def _trimmed(spans: list[models.Span], stored: int) -> tuple[models.Span, ...]:
    """The last two stay in any case, since the next span is counted from them."""
    while len(spans) > 2:
        most = limits.TIMELINE_SPANS if spans[0].index < stored else limits.UNSTORED_SPANS
        if timelines.weight(spans) <= most:
            break
        del spans[0]
    return tuple(spans)
