"""The history's records as rows, and what a reader must know of the history's limits."""

import collections
from collections.abc import Iterable

from sluiceway.api import history_questions, job_days, job_records, nearest, times
from sluiceway.api.job_records import State
from sluiceway.insight import shapes
from sluiceway.insight.explain import timeline
from sluiceway.insight.text import words

HIDDEN = "jobs of other namespaces"

_ENDINGS = {
    State.SUCCEEDED: "succeeded",
    State.FAILED: "failed",
    State.DELETED: "was deleted",
    State.RESIZED: "was resized",
    State.WITHDRAWN: "was withdrawn",
    State.UNKNOWN: "was last seen",
}


def row(job: job_records.JobRecord, now: int) -> shapes.PastJob:
    entries = timeline.of_spans(job.spans, now)
    hours = collections.defaultdict[str, float](float)
    for entry in entries:
        for resource, used in entry.hours.items():
            hours[resource] += used
    evictions = [entry.eviction for entry in entries if entry.eviction]
    return shapes.PastJob(
        uid=job.uid,
        namespace=job.namespace,
        job=job.target,
        workload=job.workload,
        user=job.user,
        labels=job.labels,
        local_queue=job.local_queue,
        cluster_queue=job.cluster_queue or None,
        worker=job.worker or None,
        priority=job.priority,
        priority_class=job.priority_class or None,
        requests=words.amounts(job.requests),
        pods=sum(pod_set.count for pod_set in job.pod_sets),
        state=job.state.value,
        reason=job.reason or None,
        submitted=times.stamp(job.submitted),
        started=None if job.started is None else times.stamp(job.started),
        ended=None if job.ended is None else times.stamp(job.ended),
        wait_seconds=sum(job_days.end_of(span, now) - span.start for span in job.spans if job_days.is_wait(span)),
        run_seconds=sum(entry.seconds for entry in entries if entry.kind == "Run"),
        hours={resource: round(used, 6) for resource, used in sorted(hours.items())},
        gpu_hours=round(sum(used for resource, used in hours.items() if timeline.is_gpu(resource)), 6),
        evictions=len(evictions),
        lost_seconds=sum(eviction.lost_seconds for eviction in evictions),
        timeline=entries,
    )


def explanation(job: job_records.JobRecord, now: int) -> shapes.Explanation:
    """For a job that the cluster no longer has."""
    reason = "It is gone from the cluster, and the history does not have its end yet"
    if job.ended is not None:
        why = f" ({job.reason})" if job.reason else ""
        when = f"{words.duration(now - job.ended)} ago, at {times.stamp(job.ended)}"
        reason = f"It {_ENDINGS[job.state]}{why} {when}, and is gone from the cluster"
    labels = ", ".join(f"{key}={value}" for key, value in sorted(job.labels.items()))
    submitted = f"Submitted at {times.stamp(job.submitted)}" + (f" by {job.user}" if job.user else "")
    workload = shapes.Workload(
        namespace=job.namespace,
        name=job.workload,
        job=job.target if job.name else None,
        local_queue=job.local_queue,
        cluster_queue=job.cluster_queue or None,
        priority=job.priority,
        state=shapes.State.FINISHED,
        reason=reason,
        created=times.stamp(job.submitted),
        requests=words.amounts(job.requests),
        preempted=sum(bool(span.eviction and span.eviction.reason == "Preempted") for span in job.spans),
        worker=job.worker or None,
    )
    return shapes.Explanation(
        workload=workload,
        source="History",
        timeline=timeline.of_spans(job.spans, now),
        history=[submitted + (f", with {labels}." if labels else ".")],
    )


def notes(coverage: history_questions.Coverage, since: int, label_keys: Iterable[str] = ()) -> list[str]:
    found = [
        f"Up to {words.counted(gap.jobs, 'job')} that ended from {times.stamp(gap.start)} to {times.stamp(gap.end)} "
        "may be missing or incomplete: the history's backlog could not keep them."
        for gap in coverage.gaps
    ]
    if since < coverage.begins:
        found.append(f"The history begins at {times.stamp(coverage.begins)}, and has only some jobs from before.")
    if coverage.behind:
        found.append("The history is catching up, so the latest jobs may be missing.")
    if coverage.restricted:
        found.append("This has only the namespaces in which you may list Workloads.")
    found += (
        f"The label {key} is not recorded{nearest.hint(key, coverage.labels)}: add it to sluiceway.history.labels."
        for key in label_keys
        if key not in coverage.labels
    )
    return found
