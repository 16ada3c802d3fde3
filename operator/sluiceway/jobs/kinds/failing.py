"""How a suspended job is ended as failed, for the built-in kinds whose controllers take that as final."""

from collections.abc import Callable
from typing import NamedTuple

from sluiceway.jobs import objects
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.objects import Object

REASON = "DeadlineExceeded"  # as for these kinds' own activeDeadlineSeconds


class _Failure(NamedTuple):
    message: str
    time: str
    on_a_worker: bool

    def added_to(self, job: Object, *types: str, **more: str) -> list[Object]:
        """The job's conditions, with these types true."""
        present = objects.get(job, ("status", "conditions")) or ()
        fields = {"status": "True", "reason": REASON, "message": self.message, "lastTransitionTime": self.time}
        others = [condition for condition in present if condition.get("type") not in types]
        return others + [{"type": name} | fields | more for name in types]


def is_possible(kind: Kind) -> bool:
    return kind.described.name in _BY_FRAMEWORK


def status(kind: Kind, job: Object, message: str, time: str) -> Object | None:
    """The fields of its status to patch. None if the kind cannot be failed, or the job is on its way there."""
    fields_of = _BY_FRAMEWORK.get(kind.described.name)
    if fields_of is None or kind.is_ending(job):
        return None
    return fields_of(job, _Failure(message, time, kind.runs_on_a_worker(job)))


def _job(job: Object, failure: _Failure) -> Object:
    """The Job controller adds Failed once it has counted every Pod. It leaves a MultiKueue manager's Job alone."""
    # The API server wants a start time of every finished Job, and restoring the template has cleared it.
    fields = {"startTime": objects.get(job, ("status", "startTime")) or failure.time}
    if not failure.on_a_worker:
        return fields | {"conditions": failure.added_to(job, "FailureTarget")}
    no_pods = dict.fromkeys(("active", "ready", "terminating", "uncountedTerminatedPods"))
    return fields | no_pods | {"conditions": failure.added_to(job, "FailureTarget", "Failed")}


def _job_set(job: Object, failure: _Failure) -> Object:
    return {"conditions": failure.added_to(job, "Failed"), "terminalState": "Failed"}


def _ray_job(_: Object, failure: _Failure) -> Object:
    return {"jobDeploymentStatus": "Failed", "reason": REASON, "message": failure.message, "endTime": failure.time}


def _kubeflow(job: Object, failure: _Failure) -> Object:
    return {"conditions": failure.added_to(job, "Failed", lastUpdateTime=failure.time), "completionTime": failure.time}


_BY_FRAMEWORK: dict[str, Callable[[Object, _Failure], Object]] = {
    "batch/job": _job,
    "jobset.x-k8s.io/jobset": _job_set,
    "ray.io/rayjob": _ray_job,
    **{f"kubeflow.org/{name}job": _kubeflow for name in ("mpi", "pytorch", "tf", "xgboost", "paddle", "jax")},
}
