"""The life of a job that has a suspend field. The first rule that applies is acted on:

1. A job that has finished, or is being deleted, finishes its Workload once its Pods are gone.
2. A job with no Workload is stopped, and then gets one.
3. A Workload that no longer fits its job is edited if it merely waits, and otherwise replaced.
4. A suspended job whose Workload may start is started.
5. A job whose Workload is not admitted is stopped, and its templates are put back as they were.
"""

import dataclasses

from sluiceway.api import conditions, records, slices
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import objects, plans, templates
from sluiceway.jobs.kinds import ray
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import ended_jobs, lagging_children, ownership, suspension
from sluiceway.jobs.pods import stopping
from sluiceway.jobs.workload import job_controls, starting, topology_requests, workloads


def plan(cluster: plans.Cluster, kind: Kind, job: Object) -> plans.Plan:
    planner = Planner(cluster, kind, job)
    with planner.plan.explaining(job):
        planner.run()
    return planner.plan


def plan_child(cluster: plans.Cluster, kind: Kind, job: Object, ancestor_uid: str) -> plans.Plan:
    """A child runs on its ancestor's quota. Resuming it is left to its parent's controller."""
    if cluster.owned_by(job["metadata"]["uid"]):
        return plan(cluster, kind, job)  # it was queued on its own first, and that quota must run its course
    result = plans.Plan()
    if ray.is_cleanup_job(job):
        return result  # it is made only once its cluster has stopped
    covered = any(workload.is_true(conditions.ADMITTED) for workload in cluster.owned_by(ancestor_uid))
    if not (covered or kind.suspended(job) or kind.outcome(job) or objects.deleting(job)):
        suspended = objects.copy(job)
        kind.set_suspended(suspended, True)
        result.patch(kind.resource, job, suspended, plans.Notice(job, "Suspended", "Its parent is not admitted"))
    return result


def _whereabouts(template: Object) -> object:
    return templates.node_selector(template), topology_requests.annotations(template)


@dataclasses.dataclass(slots=True)
class Planner:
    cluster: plans.Cluster
    kind: Kind
    job: Object
    plan: plans.Plan = dataclasses.field(default_factory=plans.Plan)

    @property
    def suspension(self) -> suspension.Suspension:
        return suspension.Suspension(self.cluster, self.kind, self.job, self.plan)

    def run(self) -> None:
        workload = ownership.own_workload(self.cluster, self.plan, self.job)
        lagging_children.bring_along(self.cluster, self.plan, self.kind, self.job, workload)
        self.act(workload)

    def act(self, workload: records.Workload | None) -> None:
        if self.kind.outcome(self.job) or objects.deleting(self.job):
            if workload:
                ended_jobs.wind_up(self.cluster, self.plan, self.kind, self.job, workload)
        elif workload is None:
            self._enqueue()
        elif workload.deleting:
            if self.suspension.stop(workload) and not self.plan.writes:
                self.plan.release_workload(workload)
        elif not workload.is_true(conditions.FINISHED):
            self._follow(workload)
        elif not self.kind.suspended(self.job):  # its controller has taken it up again
            self.plan.drop_workload(workload)
        elif self.kind.described.restart_on and workloads.ran_to_its_end(workload):  # an edit has it run again
            self.plan.patch(self.kind.resource, self.job, self.suspension.restored(workload))
            if not self.plan.writes:
                self.plan.drop_workload(workload)

    def _enqueue(self) -> None:
        if self.kind.ignored(self.job):
            return
        if not self.cluster.manages(self.job["metadata"]["namespace"]):
            self.plan.awaits_catalog = True
        elif self.suspension.stop(None):
            ownership.acquire(self.cluster, self.plan, self.kind.resource, self._request())

    def _request(self) -> workloads.Request:
        if self.kind.suspended(self.job):  # one that Kueue started under other rules may run on
            self.kind.check(self.job)
        return workloads.Request(self.job, self.kind.slots(self.job), self.kind.priority_class(self.job))

    def _follow(self, workload: records.Workload) -> None:
        job_controls.follow(self.cluster, self.plan, workload, [self.job], unstarted=self.kind.suspended(self.job))
        try:
            request = self._request()
            fits = self._fits(workload, request)
        except objects.Unreadable:
            if self._runs_as_started() and workloads.entitled(workload):
                stopping.note_running(self.cluster, workload, active=self.kind.active(self.job))
                self.plan.reports[workload.uid] = JobReport()
            else:
                self.plan.discard_workload(workload, self.job, "the job can no longer be queued")
            raise
        prebuilt, suspended = ownership.prebuilt(self.job), self.kind.suspended(self.job)
        editable = suspended and not prebuilt and not any(templates.started(s.template) for s in request.slots)
        if not fits and prebuilt == workload.name:
            if self.suspension.stop(workload):
                ended_jobs.finish(self.plan, workload, ("OutOfSync", "The prebuilt Workload does not match its job"))
            return
        if not fits and (prebuilt or workload.is_true(conditions.QUOTA_RESERVED)):
            self.plan.discard_workload(workload, self.job, "it no longer matches the job")
            return

        if suspended and fits and self.cluster.may_start(workload.uid) and not self.kind.is_ending(self.job):
            if self.suspension.never_ran(workload) or self.suspension.pods_gone(workload):
                self._start(workload)
            else:  # it was suspended by hand, and its new Pods must not run beside the old ones
                self._report(workload, stopped=False)
        elif not suspended and workloads.entitled(workload) and not self._outgrown(workload, request):
            stopping.note_running(self.cluster, workload, active=self.kind.active(self.job))
            self._report(workload, stopped=False)
        else:
            self._report(workload, stopped=self.suspension.stop(workload))
        self.plan.patch_workload(
            workload, workloads.edits(self.cluster, workload, request, pod_sets=editable), self.job
        )

    def _runs_as_started(self) -> bool:
        """Its runtime may have changed since, and Kueue may have charged it less. Neither is a reason to stop it."""
        return self.kind.derived and not self.kind.suspended(self.job)

    def _fits(self, workload: records.Workload, request: workloads.Request) -> bool:
        if not (self._runs_as_started() or workloads.covers(workload, request)) or self.kind.ignored(self.job):
            return False
        if prebuilt := ownership.prebuilt(self.job):
            # A manager names the next slice a moment after the job has passed to it.
            is_named = prebuilt == workload.name or (ownership.from_a_manager(self.job) and slices.is_slice(workload))
            return is_named and workloads.places_as_asked(workload, request)
        extended = not self.kind.suspended(self.job) and workloads.is_extended(workload, request)
        if workload.max_run_seconds != request.max_run_seconds and not extended:
            return False
        # An edit can cross with the admission, whose flavors were then chosen for another queue or other nodes.
        stored = {each.name: _whereabouts(each.template()) for each in workload.pod_sets}
        unstarted = (slot for slot in request.slots if not templates.started(slot.template))
        return not self.kind.suspended(self.job) or (
            workload.queue_name == request.queue
            and all(_whereabouts(slot.template) == stored[slot.name] for slot in unstarted)
        )

    def _outgrown(self, workload: records.Workload, request: workloads.Request) -> bool:
        admitted = workload.admitted_counts
        return any(
            slot.min_count and slot.count > self._granted(workload, slot.name, admitted) for slot in request.slots
        )

    def _granted(self, workload: records.Workload, name: str, admitted: dict[str, int]) -> int:
        """An admission leaves out the pods that are done, so if it has all the rest the job keeps its full count."""
        full = next(each.count for each in workload.pod_sets if each.name == name)
        done = sum(each.count for each in workload.status.reclaimable_pods if each.name == name)
        return full if admitted.get(name, full) >= full - done else admitted[name]

    def _report(self, workload: records.Workload, *, stopped: bool) -> None:
        running = not stopped and not self.kind.suspended(self.job)
        self.plan.reports[workload.uid] = JobReport(
            stopped=stopped,
            ready=running and self.kind.ready(self.job),
            reclaimable=stopping.spare(self.cluster, self.plan, workload, self.kind.still_needed(self.job)),
        )

    def _start(self, workload: records.Workload) -> None:
        started = self.suspension.restored(workload)
        admitted = workload.admitted_counts
        self.kind.resize(started, {name: self._granted(workload, name, admitted) for name in admitted})
        try:
            # The worker adds its own flavors.
            for slot in () if self.kind.runs_on_a_worker(started) else self.kind.slots(started):
                template = self.kind.stored(started, slot) or slot.template
                starting.apply(self.cluster, workload, slot.name, template, slot.ranks)
                self.kind.store(started, slot, template)
        except templates.Clash as clash:
            ended_jobs.finish(self.plan, workload, ("FailedToStart", f"In pod set {slot.name}, {clash}"))
            return
        self._report(workload, stopped=False)
        if not self.suspension.unlock_for(started):
            self.kind.set_suspended(started, False)
            self.plan.patch(self.kind.resource, self.job, started, starting.notice(self.job, workload), workload)
