"""A JobSet counts its progress in child Jobs, not in pods, and keeps those Jobs while it is suspended."""

from collections.abc import Iterator

from sluiceway.api import names
from sluiceway.api.resources import Resource
from sluiceway.jobs import objects
from sluiceway.jobs.kinds import kind, overlays
from sluiceway.jobs.objects import Object

RESOURCE = Resource("jobset.x-k8s.io", "v1alpha2", "jobsets", "JobSet", namespaced=True)
REPLICATED_JOB = "jobset.sigs.k8s.io/replicatedjob-name"
POD_TEMPLATE = ("template", "spec", "template")

_ITS_OWN = "jobset.sigs.k8s.io/"
_OF_AN_ADMISSION = (names.PREFIX, "autoscaling.x-k8s.io/")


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


def align_child(job: Object, parent: Object) -> None:
    """For a Job that is being resumed. JobSet only merges into it, so it still has what earlier admissions added."""
    if parent["spec"].get("suspend"):
        return  # it has been stopped again, and the Job must keep the marks by which its Pods are watched
    for replicated in parent["spec"].get("replicatedJobs") or ():
        if replicated.get("name") == objects.labels(job).get(REPLICATED_JOB):
            align(job["spec"]["template"], objects.get(replicated, POD_TEMPLATE))


def align(template: Object, source: Object) -> None:
    """Give a template that was made from the source what the source says now, in each field that an admission sets."""
    for field, at in overlays.FIELDS.items():
        present = objects.get(template, at) or {}
        kept: Object | list[Object]
        if isinstance(present, dict):
            kept = {key: value for key, value in present.items() if _stays(field, key)}
        else:
            kept = [entry for entry in present if _stays(field, entry.get("key") or entry.get("name") or "")]
        if added := overlays.lacking(kept, objects.get(source, at)):
            kept = overlays.joined(kept, added)
        if overlays.lacking(kept, present) or overlays.lacking(present, kept):
            objects.put_or_drop(template, at, kept)


def _stays(field: str, key: str) -> bool:
    """A flavor can add any selector or toleration. Other controllers add labels, annotations and gates too."""
    if field in ("nodeSelector", "tolerations"):
        return _ITS_OWN in key
    return not key.startswith(_OF_AN_ADMISSION)


def _may_restart(job: Object) -> bool:
    policy = job["spec"].get("failurePolicy") or {}
    unlimited = any("IgnoreMaxRestarts" in rule.get("action", "") for rule in policy.get("rules") or ())
    return unlimited or policy.get("maxRestarts", 0) > 0


def _progress(job: Object) -> Iterator[tuple[str, int, Object]]:
    """Each replicated Job's name, number of Jobs and status."""
    statuses = {each["name"]: each for each in objects.get(job, ("status", "replicatedJobsStatus")) or ()}
    for replicated in job["spec"]["replicatedJobs"]:
        yield str(replicated["name"]).lower(), replicated.get("replicas", 1), statuses.get(replicated["name"], {})
