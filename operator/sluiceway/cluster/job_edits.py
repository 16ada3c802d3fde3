"""What each command on one's own jobs asks of the API server: an edit of labels or annotations, or a deletion."""

import json
import re
from dataclasses import dataclass, field

from sluiceway.api import names, records, times
from sluiceway.cluster.own_jobs import Job
from sluiceway.insight.text import words
from sluiceway.jobs import objects
from sluiceway.jobs.pods import pods
from sluiceway.jobs.workload import job_controls
from sluiceway.kube.blocking import connection
from sluiceway.kube.blocking.connection import Body, Failure

_MERGE = {"Content-Type": "application/merge-patch+json"}
_WARNING = re.compile(r'299 - "((?:[^"\\]|\\.)*)"')
_BY_THE_WEBHOOK = re.compile(r'admission webhook "[^"]*\.sluiceway\.dev" denied the request: ')


class Needless(Exception):
    """The job is left as it is, and that is no error. The text follows its name."""


@dataclass(frozen=True)
class Edit:
    done: str  # follows the job's name
    labels: dict[str, str] = field(default_factory=dict)
    annotations: dict[str, str | None] = field(default_factory=dict)
    deletes: bool = False
    stops: bool = False  # the job, if it is running


def hold(job: Job, reason: str, *, as_administrator: bool) -> Edit:
    _check_unfinished(job)
    key = names.ADMIN_HOLD if as_administrator else names.HOLD
    if reason.lower() == "false":
        raise Failure(f"{key} with the value false is no hold: give another reason")
    done = "held until an administrator releases it" if as_administrator else "held"
    return Edit(done, annotations={key: reason or "true"}, stops=True)


def release(job: Job) -> Edit:
    holds = job_controls.declared(job.bodies).keys() & {names.HOLD, names.ADMIN_HOLD}
    if job.outcome is None and not all(workload.active for workload in job.unfinished):
        raise Failure("its Workload is deactivated, and only an administrator can set its spec.active to true")
    if not holds:
        raise Needless("is not held")
    return Edit("released", annotations=dict.fromkeys(sorted(holds)))


def requeue(job: Job, now: float) -> Edit:
    if job.outcome:
        raise Failure("it has ended, and a job runs only once: submit it again")
    if not job.running:
        raise Needless("is not running")
    # Any new value would do.
    stamp = f"{times.stamp(now).removesuffix('Z')}.{int(now % 1 * 1000):03}Z"
    return Edit("requeued", annotations={names.REQUEUE: stamp}, stops=True)


def cancel(job: Job) -> Edit:
    _check_unfinished(job)
    return Edit("cancelled", deletes=True, stops=True)


def move(job: Job, queue: str) -> Edit:
    _check_unfinished(job)
    if all(objects.labels(body).get(names.QUEUE_NAME) == queue for body in job.bodies):
        raise Needless(f"is in {queue} already")
    if job.running:
        raise Failure("it is running: hold it, move it, and release it")
    return Edit(f"moved to {queue}", labels={names.QUEUE_NAME: queue})


def priority(job: Job, name: str) -> Edit:
    _check_unfinished(job)
    # A submitter may not read the classes' values.
    risk = ". If that is lower, a waiting job may preempt it at once" if job.running else ""
    return Edit(f"has priority class {name}{risk}", labels={names.PRIORITY_CLASS: name})


def extend(job: Job, seconds: int, *, more: bool, past_policy: bool) -> Edit:
    """With `more`, the seconds are added to its present limit."""
    _check_unfinished(job)
    present = _limit(job)
    if more and present is None:
        raise Failure("it has no limit of its own to add to: give the whole limit with --to")
    limit = seconds + (present or 0) * more
    if present and limit < present:
        raise Failure(f"its limit is {words.duration(present, exact=True)}, which is longer")
    ran = max((workload.status.accumulated_past_execution_time_seconds or 0 for workload in job.unfinished), default=0)
    if limit <= ran:
        raise Failure(f"it has run for {words.duration(ran, exact=True)} already, which would count against that limit")
    labelled = {objects.labels(body).get(names.MAX_EXEC_TIME) for body in job.bodies if not pods.ended(body)}
    if job.is_group and job.running and limit != present and labelled == {str(limit)}:
        raise Failure("its Pods came with that very limit, and only a change of it extends a group: give another")
    done = f"may run for {words.duration(limit, exact=True)}"
    if present is None:
        done += ", in place of any default of its queue"
    allowed: dict[str, str | None] = {names.ALLOWED_RUN: str(limit)} if past_policy else {}
    return Edit(done, {names.MAX_EXEC_TIME: str(limit)}, allowed)


def send(cluster: connection.Connection, job: Job, edit: Edit, *, dry_run: bool) -> None:
    """A dry run is judged by the API server too, with the user's rights and the webhook. Raises Failure."""
    query = {"dryRun": "All"} if dry_run else {}
    for body in job.bodies:
        metadata = body["metadata"]
        path = job.resource.path(metadata["namespace"], metadata["name"])
        try:
            if edit.deletes:
                options = {"propagationPolicy": "Background", "preconditions": {"uid": metadata["uid"]}}
                cluster.request("DELETE", path, json=options | {"dryRun": list(query.values())})
            elif not (job.is_group and pods.ended(body)):
                reply = cluster.request("PATCH", path, json=_patch(body, edit), params=query, headers=_MERGE)
                _check_warnings(reply.headers.get("Warning", ""), edit)
        except Failure as failure:
            if not (edit.deletes and failure.status == 404):
                raise Failure(_BY_THE_WEBHOOK.sub("", failure.message), failure.status) from failure


def is_administrator(cluster: connection.Connection, namespace: str) -> bool:
    """As the webhook judges it."""
    right = {"namespace": namespace, "group": names.GROUP, "resource": "workloads", "verb": "patch"}
    review = json.dumps({"spec": {"resourceAttributes": right}}).encode()
    return bool(cluster.post("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review)["status"]["allowed"])


def _check_unfinished(job: Job) -> None:
    if job.outcome:
        raise Needless("has ended")


def _limit(job: Job) -> int | None:
    """The limit of its own under which it would end when it does now."""
    text = objects.labels(job.bodies[0]).get(names.MAX_EXEC_TIME, "")
    if job.is_group and job.running:  # a Pod may have come with another
        text = str(job.running[0].max_run_seconds or "")
    if text.isdecimal():
        return int(text)
    return min(filter(None, map(_granted, job.running)), default=None)


def _granted(workload: records.Workload) -> int | None:
    """Earlier runs count against a limit of its own, and may not have counted against its queue's."""
    granted = workload.status.granted_run_time_seconds
    return granted + (workload.status.accumulated_past_execution_time_seconds or 0) if granted else None


def _patch(body: Body, edit: Edit) -> Body:
    parts = {"uid": body["metadata"]["uid"], "labels": edit.labels, "annotations": edit.annotations}
    return {"metadata": {key: value for key, value in parts.items() if value}}


def _check_warnings(header: str, edit: Edit) -> None:
    """kubectl may name a queue or a class that is yet to be created. For a command that is a mistake."""
    for warning in _WARNING.findall(header):
        key, _, why = warning.partition(": ")
        if key in edit.labels:
            raise Failure(why)
