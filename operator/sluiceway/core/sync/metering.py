"""Telling the ledger what each workload holds, from its stored admission until it is released, finished or gone.

Times are those stored in the Workload, so every replica counts the same, and a new process can work out again what was
not yet written. For that a Workload keeps its latest runs, and its finalizer until they are counted.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from sluiceway.api import conditions, limits, models, names, quantity, records, times
from sluiceway.api.models import schema
from sluiceway.core.history import timelines
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.requests import charges
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import Metered, WorkloadState
from sluiceway.core.usage.ledger import Holder, Ledger

PATIENCE_SECONDS = 600  # a ledger that cannot be written must not keep Workloads for ever
_RUNS_TO_WRITE_AT = limits.PAST_RUNS // 2  # a workload ends at most one a second, so the write comes before it is full
_QUEUE_NAME = re.compile(rf"(?=.{{1,253}}\Z){schema.DNS_SUBDOMAIN}")


class _Run(NamedTuple):
    local: str
    queue: str
    usage: Usage
    start: int
    end: int
    preempted: bool
    ran_on: bool = False


def follow(state: ClusterState, ledger: Ledger, workload: WorkloadState, now: int, *, gone: bool = False) -> None:
    record, charge, metered = workload.record, workload.charge, workload.metered
    start = None if charge is None or charge.assumed or charge.admitted_at is None else int(charge.admitted_at)
    if metered and charge and start == metered.start:
        if (charge.queue, charge.usage) != (metered.holder.queue, metered.usage):
            _stop(ledger, workload, now)
            _start(ledger, workload, charge, start, now)
            _hurry_if_crowded(ledger, workload)
        return
    ended = list(_ended_runs(record)) if record.status.past_runs or record.status.admission else []
    if metered:
        stored = next((run for run in reversed(ended) if run.start == metered.start and not run.ran_on), None)
        end = min(stored.end, now) if stored else now
        if state.leading:  # the write that ended it may have taken longer than the ledger waits
            end = max(end, min(now, ledger.account(metered.holder.local).proposed_until + 1))
        end = _stop(ledger, workload, end)
        if stored.preempted if stored else _is_preempted(record):
            ledger.lose(metered.holder, metered.usage, min(metered.start, end), end)
        _hurry_if_crowded(ledger, workload)
    _count_unseen(ledger, workload, ended if record.queue_name else [], now)
    if charge and start is not None and record.queue_name:
        _start(ledger, workload, charge, start, now)
    if (gone or record.deleting) and _is_uncounted(ledger, workload):
        ledger.hurry(workload.local_key)


def _hurry_if_crowded(ledger: Ledger, workload: WorkloadState) -> None:
    """Before a Workload has to drop a run that is not counted yet."""
    for runs in (workload.record.status.past_runs, noted_sizes(workload.record)):
        if len(runs) >= _RUNS_TO_WRITE_AT and len(_uncounted(ledger, workload, runs)) >= _RUNS_TO_WRITE_AT:
            ledger.due[workload.local_key] = 0.0


def _uncounted(ledger: Ledger, workload: WorkloadState, runs: Iterable[models.PastRun]) -> list[models.PastRun]:
    accounts = ((run, ledger.accounts.get(_local_key(workload.record, run.local_queue))) for run in runs)
    return [run for run, account in accounts if account is None or times.seconds(run.end) > account.counted_until]


def _local_key(record: records.Workload, noted: str = "") -> str:
    """A job may have moved since a run. Earlier releases noted no queue, and nothing checks an annotation's."""
    return f"{record.namespace}/{noted if _QUEUE_NAME.fullmatch(noted) else record.queue_name}"


def _count_unseen(ledger: Ledger, workload: WorkloadState, runs: list[_Run], now: int) -> None:
    """The runs that ended before this process knew of them."""
    seen_until = workload.metered_until
    for run in runs:
        since, end = max(run.start, workload.metered_until), min(run.end, now)
        holder = Holder(run.local, run.queue, workload.record.submitter)
        if since < end:
            ledger.step(holder, run.usage, since, 1)
            ledger.step(holder, run.usage, end, -1)
            workload.metered_until = end
        if run.preempted and seen_until <= run.start < end:
            ledger.lose(holder, run.usage, run.start, end)


def must_stay(state: ClusterState, workload: WorkloadState) -> bool:
    """A finished or deleted Workload is all that a new process could count its last run from."""
    ledger, record = state.ledger, workload.record
    if ledger is None or not (record.deleting or record.is_true(conditions.FINISHED)):
        return False
    return _is_uncounted(ledger, workload) and state.clock() < patience_ends(ledger, workload)


def patience_ends(ledger: Ledger, workload: WorkloadState) -> float:
    return max(workload.metered_until, ledger.began) + ledger.settings.flush_interval + PATIENCE_SECONDS


def _is_uncounted(ledger: Ledger, workload: WorkloadState) -> bool:
    """Whether a run that has ended is not yet in a UsageRecord."""
    account = ledger.accounts.get(workload.local_key)
    return account is not None and account.has_uncounted and account.counted_until < workload.metered_until


def past_runs(ledger: Ledger, workload: WorkloadState, now: float, *, runs_on: bool) -> tuple[models.PastRun, ...]:
    """For a write that gives quota back: the run so far, after the earlier ones that are still uncounted."""
    return _with_present_run(ledger, workload, workload.record.status.past_runs, now, runs_on=runs_on)


def past_sizes(ledger: Ledger | None, workload: WorkloadState, now: float) -> str:
    """The same as an annotation, for a write to the spec or the metadata that changes what it is charged.

    The history reads it too, so it is also written without a ledger.
    """
    runs = noted_sizes(workload.record)
    charge = workload.charge
    if ledger:
        runs = _with_present_run(ledger, workload, runs, now, runs_on=True)
    elif charge and charge.admitted_at is not None:
        holder = Holder(workload.local_key, charge.queue, workload.record.submitter)
        latest = _past_run(Metered(holder, charge.usage, int(charge.admitted_at)), now, ran_on=True, preempted=False)
        runs = (*runs, latest)[-limits.PAST_RUNS :]
    return msgspec.json.encode(runs).decode()


def _with_present_run(
    ledger: Ledger, workload: WorkloadState, runs: tuple[models.PastRun, ...], now: float, *, runs_on: bool
) -> tuple[models.PastRun, ...]:
    metered = workload.metered
    if metered is None or (runs_on and int(now) <= workload.metered_until):
        return runs
    latest = _past_run(metered, now, ran_on=runs_on, preempted=_is_preempted(workload.record) and not runs_on)
    return (*_uncounted(ledger, workload, runs), latest)[-limits.PAST_RUNS :]


def _past_run(metered: Metered, now: float, *, ran_on: bool, preempted: bool) -> models.PastRun:
    return models.PastRun(
        cluster_queue=metered.holder.queue,
        local_queue=metered.holder.local.partition("/")[2],
        start=times.stamp(metered.start),
        end=times.stamp(now),
        ran_on=ran_on,
        preempted=preempted,
        usage=tuple(
            models.HeldAmount(flavor=flavor, resource=resource, amount=quantity.text(resource, amount))
            for (flavor, resource), amount in metered.usage.items()
        ),
    )


def noted_sizes(record: records.Workload) -> tuple[models.PastRun, ...]:
    """The API server does not check an annotation, so a spoilt one counts as none."""
    if names.PAST_SIZES not in record.annotations:
        return ()
    try:
        runs = msgspec.json.decode(record.annotations[names.PAST_SIZES], type=tuple[models.PastRun, ...])
        return tuple(run for run in runs[-limits.PAST_RUNS :] if times.seconds(run.start) <= times.seconds(run.end))
    except (msgspec.DecodeError, ValueError, RecursionError):
        return ()


def _start(ledger: Ledger, workload: WorkloadState, charge: charges.Charge, start: int, now: int) -> None:
    holder = Holder(workload.local_key, charge.queue, workload.record.submitter)
    workload.metered_until = min(max(start, workload.metered_until), now)
    workload.metered = Metered(holder, charge.usage, start)
    ledger.step(holder, charge.usage, workload.metered_until, 1)


def _stop(ledger: Ledger, workload: WorkloadState, moment: int) -> int:
    metered, workload.metered = workload.metered, None
    assert metered is not None
    workload.metered_until = max(moment, workload.metered_until)
    ledger.step(metered.holder, metered.usage, workload.metered_until, -1)
    return workload.metered_until


def _ended_runs(record: records.Workload) -> Iterator[_Run]:
    noted = (*noted_sizes(record), *record.status.past_runs)
    for run in sorted(noted, key=lambda run: times.seconds(run.end)):
        try:
            usage = {(e.flavor, e.resource): max(0, quantity.amount(e.resource, e.amount)) for e in run.usage}
        except quantity.QuantityError:
            continue
        start, end = int(times.seconds(run.start)), int(times.seconds(run.end))
        yield _Run(_local_key(record, run.local_queue), run.cluster_queue, usage, start, end, run.preempted, run.ran_on)
    finished, admission = record.is_true(conditions.FINISHED), record.status.admission
    if finished and admission and (admitted := record.is_true(conditions.ADMITTED)):
        start = int(conditions.since(admitted))
        end = int(min(conditions.since(finished), timelines.job_ended_at(record)))
        lost = _is_preempted(record) and finished.reason != "Succeeded"
        yield _Run(_local_key(record), admission.cluster_queue, charges.held(record, admission)[0], start, end, lost)


def _is_preempted(record: records.Workload) -> bool:
    evicted = record.is_true(conditions.EVICTED)
    return evicted is not None and evicted.reason == conditions.PREEMPTED
