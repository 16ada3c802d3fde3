"""What `explain` takes from the history: jobs that are gone, and the steps that a Workload no longer lists."""

import msgspec

from sluiceway.api import job_names, times
from sluiceway.cli import subjects
from sluiceway.cluster import asking, history_reading
from sluiceway.insight import shapes
from sluiceway.insight.explain import timeline
from sluiceway.insight.questions import Explanations
from sluiceway.insight.reports import past_jobs
from sluiceway.kube.blocking.connection import Failure


def named(source: asking.Source, word: str, name: str) -> Explanations:
    may_have_history = source.loaded.config.sluiceway.history.enable or not source.loaded.config_source
    try:
        report = subjects.named(source, word, name)
    except Failure as missing:
        if missing.status != 404 or not may_have_history:
            raise
        return _gone(source, word, name, missing)
    if not may_have_history:
        return report
    return msgspec.structs.replace(report, items=[_completed(source, explained) for explained in report.items])


def _gone(source: asking.Source, word: str, name: str, missing: Failure) -> Explanations:
    try:
        page = history_reading.latest(source.cluster, source.namespace, job_names.kind_of(word), name)
    except history_reading.NoHistory:
        raise missing from None
    except Failure as failure:
        raise Failure(f"{missing} {failure}", missing.status) from failure
    if not page.jobs:
        raise missing
    (job,) = page.jobs
    notes = [f"Earlier jobs had this name too: sluiceway history {job.target}"] if page.next else []
    explained = past_jobs.explanation(job, page.coverage.time)
    now = times.stamp(page.coverage.time)
    return shapes.Report(kind="ExplanationList", time=now, hidden=[], notes=notes, items=[explained])


def _completed(source: asking.Source, explained: shapes.Explanation) -> shapes.Explanation:
    """A finished job can outlive its Workload. Without the history, the rest of the answer still holds."""
    row = explained.workload
    if row.name and explained.timeline and explained.timeline[0].kind == timeline.MISSING:
        kind, name = "workload", row.name
    elif row.name is None and row.job and row.state is shapes.State.FINISHED:
        kind, _, name = row.job.partition("/")
    else:
        return explained
    try:
        page = history_reading.latest(source.cluster, source.namespace, kind, name)
    except history_reading.NoHistory:
        return explained
    except Failure as failure:
        return msgspec.structs.replace(explained, notes=[*explained.notes, str(failure)])
    if not page.jobs:
        return explained
    return msgspec.structs.replace(explained, timeline=timeline.of_spans(page.jobs[0].spans, page.coverage.time))
