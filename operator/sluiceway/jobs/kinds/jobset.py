"""A JobSet counts its progress in child Jobs, not in pods."""

from collections.abc import Iterator

from sluiceway.jobs import objects
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object


class JobSet(kind.Kind):
    def ready(self, job: Object) -> bool:
        return all(status.get("ready", 0) + status.get("succeeded", 0) >= jobs for _, jobs, status in _progress(job))

    def still_needed(self, job: Object) -> dict[str, int]:
        # A restart runs the succeeded Jobs again, and quota that was given back cannot be had again.
        if _may_restart(job):
            return {}
        pods = {slot.name: slot.count for slot in self.slots(job)}
        return {
            name: pods[name] // jobs * max(0, jobs - status["succeeded"])
            for name, jobs, status in _progress(job)
            if jobs and status.get("succeeded")
        }


def _may_restart(job: Object) -> bool:
    policy = job["spec"].get("failurePolicy") or {}
    unlimited = any("IgnoreMaxRestarts" in rule.get("action", "") for rule in policy.get("rules") or ())
    return unlimited or policy.get("maxRestarts", 0) > 0


def _progress(job: Object) -> Iterator[tuple[str, int, Object]]:
    """Each replicated Job's name, number of Jobs and status."""
    statuses = {each["name"]: each for each in objects.get(job, ("status", "replicatedJobsStatus")) or ()}
    for replicated in job["spec"]["replicatedJobs"]:
        yield str(replicated["name"]).lower(), replicated.get("replicas", 1), statuses.get(replicated["name"], {})
