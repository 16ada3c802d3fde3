"""What submitters and administrators do to a job while it waits, starts, runs or stops. The operator may refuse it."""

from e2e.faults import features, reading, submissions
from e2e.support import manifests


def delete_in_background(job):
    job.withdraw("Background")


def delete_in_foreground(job):
    job.withdraw("Foreground")


def delete_and_orphan(job):
    job.withdraw("Orphan")
    _let_it_sink_in(job)


def delete_with_a_finalizer(job):
    job.withdraw(job.pick.choice(("Background", "Foreground")))
    _let_it_sink_in(job)
    for name in job.names():
        job.submitter.patch(job.kind, name, {"metadata": {"$deleteFromPrimitiveList/finalizers": job.finalizers}})


def delete_the_workload(job):
    for workload in job.workloads():
        job.submitter.delete("Workload", workload["metadata"]["name"])


def delete_a_pod(job):
    for pod in job.pods()[:1]:
        job.submitter.delete("Pod", pod["metadata"]["name"])


def grow_a_pod(job):
    _resize(job, job.cpus + (job.pick.choice((1, 6)) if job.topology is None else 1))  # or no node could hold it


def shrink_a_pod(job):
    _resize(job, 1)


def scale(job):
    if job.kind == "Job":
        job.submitter.patch("Job", job.name, {"spec": {"parallelism": job.pick.choice((1, 2, 3))}})
        return
    for replicas in (job.pick.choice((0, 0, job.count - 1, job.count + 1)), job.count):
        job.submitter.patch("StatefulSet", f"{job.name}/scale", {"spec": {"replicas": replicas}})
        _let_it_sink_in(job)


def resize_thrice(job):
    for _ in range(3):
        scale(job)
        _let_it_sink_in(job)


def hold(job):
    """It is stuck unless it gives its quota back."""
    _annotate(job, "sluiceway.dev/hold", "true")
    job.submitter.until(lambda: not any(map(reading.reserved, job.workloads())))
    _let_it_sink_in(job)
    _annotate(job, "sluiceway.dev/hold", None)


def requeue(job):
    _annotate(job, "sluiceway.dev/requeue", "again")


def move(job):
    """To the other LocalQueue of its ClusterQueue."""
    other = job.queue + features.SPARE if job.local_queue == job.queue else job.queue
    job.submitter.patch(job.kind, job.name, {"metadata": {"labels": {manifests.QUEUE_LABEL: other}}})


def deactivate(job):
    for workload in job.live_workloads():
        job.submitter.patch("Workload", workload["metadata"]["name"], {"spec": {"active": False}})
        _let_it_sink_in(job)
        job.submitter.patch("Workload", workload["metadata"]["name"], {"spec": {"active": True}})


def change_priority(job):
    job.priority = "routine" if job.priority == "urgent" else "urgent"
    for name in job.names():
        job.submitter.patch(job.kind, name, {"metadata": {"labels": {submissions.PRIORITY_LABEL: job.priority}}})


def _annotate(job, key, value):
    job.submitter.patch(job.kind, job.name, {"metadata": {"annotations": {key: value}}})


def _resize(job, cpus):
    container = {"name": job.name, "resources": {"requests": {"cpu": str(cpus)}}}
    for pod in [each for each in job.pods() if not reading.ended(each)][:1]:
        job.submitter.patch("Pod", f"{pod['metadata']['name']}/resize", {"spec": {"containers": [container]}})


def _let_it_sink_in(job):
    job.submitter.pause(job.pick.uniform(0.1, 2))


# After any other edit, the checker expects a Job to complete, and a Pod to be deleted only by an eviction.
END_JOBS = {delete_in_background, delete_in_foreground, delete_and_orphan, delete_with_a_finalizer, delete_a_pod}
END_PODS = END_JOBS | {delete_the_workload, scale, grow_a_pod}

_FOR_ALL = (
    delete_in_background,
    delete_with_a_finalizer,
    delete_the_workload,
    grow_a_pod,
    shrink_a_pod,
    deactivate,
    change_priority,
)
_FOR_OWNERS = (*_FOR_ALL, delete_in_foreground, delete_and_orphan, delete_a_pod, scale)
_BY_KIND = {
    submissions.Job: _FOR_OWNERS,
    submissions.StatefulSet: _FOR_OWNERS,
    submissions.Group: (*_FOR_ALL, delete_a_pod),
    submissions.Pod: _FOR_ALL,
}
_CONTROLS = (hold, requeue, move)
_FOR_ELASTIC_JOBS = (*[resize_thrice] * 8, *_CONTROLS, delete_in_background, delete_a_pod, deactivate, change_priority)


def draw(kind, pick, *, everything):
    """An edit, or None."""
    if kind is submissions.ElasticJob:
        return pick.choice(_FOR_ELASTIC_JOBS)
    possible = _BY_KIND.get(kind, (None,))
    if everything and possible is _FOR_OWNERS:
        possible += _CONTROLS
    return pick.choice(possible) if pick.random() < 0.5 else None
