"""The life of a job that has a suspend field. The first rule that applies is acted on:

1. A job that has finished, or is being deleted, finishes its Workload once its Pods are gone.
2. A job with no Workload is stopped, and then gets one.
3. A Workload that no longer fits its job is edited if it merely waits, and otherwise replaced.
4. A suspended job whose Workload may start is started.
5. A job whose Workload is not admitted is stopped, and its templates are put back as they were.
"""

import collections
import dataclasses

from sluiceway.api import conditions, names, records
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import keys, objects, ownership, plans, starting, stopping, templates, workloads
from sluiceway.jobs.kind import Kind
from sluiceway.jobs.objects import Object


def plan(cluster: plans.Cluster, kind: Kind, job: Object) -> plans.Plan:
    planner = _Planner(cluster, kind, job)
    with planner.plan.explaining(job):
        planner.run()
    return planner.plan


def plan_child(cluster: plans.Cluster, kind: Kind, job: Object, ancestor_uid: str) -> plans.Plan:
    """A child runs on its ancestor's quota. Resuming it is left to its parent's controller."""
    if cluster.owned_by(job["metadata"]["uid"]):
        return plan(cluster, kind, job)  # it was queued on its own first, and that quota must run its course
    result = plans.Plan()
    covered = any(workload.is_true(conditions.ADMITTED) for workload in cluster.owned_by(ancestor_uid))
    if not (covered or kind.suspended(job) or kind.outcome(job) or objects.deleting(job)):
        suspended = objects.copy(job)
        kind.set_suspended(suspended, True)
        result.patch(kind.resource, job, suspended, plans.Notice(job, "Suspended", "Its parent is not admitted"))
    return result


@dataclasses.dataclass(slots=True)
class _Planner:
    cluster: plans.Cluster
    kind: Kind
    job: Object
    plan: plans.Plan = dataclasses.field(default_factory=plans.Plan)

    def run(self) -> None:
        workload = ownership.own_workload(self.cluster, self.plan, self.job)
        outcome = self.kind.outcome(self.job)
        if outcome or objects.deleting(self.job):
            if workload:
                self._wind_up(workload, outcome)
        elif workload is None:
            self._enqueue()
        elif workload.deleting:
            if self._stop(workload) and not self.plan.writes:
                self.plan.release_workload(workload)
        elif not workload.is_true(conditions.FINISHED):
            self._follow(workload)
        elif not self.kind.suspended(self.job):  # its controller has taken it up again
            self.plan.drop_workload(workload)

    def _wind_up(self, workload: records.Workload, outcome: tuple[str, str] | None) -> None:
        """Pods that a finished job keeps may be wanted, so they stay, charged, until the Workload is evicted."""
        if workload.is_true(conditions.FINISHED) or stopping.gone(
            self.cluster,
            self.plan,
            workload,
            acknowledged=outcome is not None,
            abandoned=objects.deleting(self.job) or not workloads.entitled(workload),
            vouched_for=self.kind.vouches_for_pods(self.job),
        ):
            self._finish(workload, outcome or ownership.JOB_DELETED)
            return
        spare: dict[str, int] = {}
        alive = [pod for pod in self.cluster.pods_of(workload) if not pod.deleting]
        lingers = stopping.out_of_patience(self.cluster, self.plan, workload)
        if lingers and names.JOB_ENDED not in workload.annotations:  # for `explain`, which reads no jobs
            self.plan.patch_workload(workload, {"metadata": {"annotations": {names.JOB_ENDED: "true"}}})
        if outcome and alive and lingers:
            self.plan.warn(self.job, "PodsLeftRunning", "The job has ended, and holds quota while its Pods run")
            # A child would replace a Pod that fails, and the finished job itself will not.
            if all(pod.owner and pod.owner.uid == self.job["metadata"]["uid"] for pod in alive):
                spare = self._spare(workload, {each.name: 0 for each in workload.pod_sets})
        self.plan.reports[workload.uid] = JobReport(reclaimable=spare)

    def _finish(self, workload: records.Workload, outcome: tuple[str, str]) -> None:
        if workload.deleting:
            self.plan.release_workload(workload)
        elif not workload.is_true(conditions.FINISHED):
            self.plan.reports[workload.uid] = JobReport(finished=outcome, stopped=True)

    def _enqueue(self) -> None:
        if self.kind.ignored(self.job):
            return
        if not self.cluster.manages(self.job["metadata"]["namespace"]):
            self.plan.awaits_catalog = True
        elif self._stop(None):
            ownership.acquire(self.cluster, self.plan, self.kind.resource, self._request())

    def _request(self) -> workloads.Request:
        if self.kind.suspended(self.job):  # one that Kueue started under other rules may run on
            self.kind.check(self.job)
        return workloads.Request(self.job, self.kind.slots(self.job), self.kind.priority_class(self.job))

    def _follow(self, workload: records.Workload) -> None:
        try:
            request = self._request()
            fits = self._fits(workload, request)
        except objects.Unreadable:
            self.plan.discard_workload(workload, self.job, "the job can no longer be queued")
            raise
        prebuilt, suspended = ownership.prebuilt(self.job), self.kind.suspended(self.job)
        editable = suspended and not prebuilt and not any(templates.started(s.template) for s in request.slots)
        if not fits and prebuilt == workload.name:
            if self._stop(workload):
                self._finish(workload, ("OutOfSync", "The prebuilt Workload does not match its job"))
            return
        if not fits and (prebuilt or workload.is_true(conditions.QUOTA_RESERVED)):
            self.plan.discard_workload(workload, self.job, "it no longer matches the job")
            return

        if suspended and fits and self.cluster.may_start(workload.uid):
            if self._never_ran(workload) or self._pods_gone(workload):
                self._start(workload)
            else:  # it was suspended by hand, and its new Pods must not run beside the old ones
                self._report(workload, stopped=False)
        elif not suspended and workloads.entitled(workload) and not self._outgrown(workload, request):
            stopping.note_running(self.cluster, workload, active=self.kind.active(self.job))
            self._report(workload, stopped=False)
        else:
            self._report(workload, stopped=self._stop(workload))
        self.plan.patch_workload(
            workload, workloads.edits(self.cluster, workload, request, pod_sets=editable), self.job
        )

    def _fits(self, workload: records.Workload, request: workloads.Request) -> bool:
        if not workloads.covers(workload, request) or self.kind.ignored(self.job):
            return False
        if prebuilt := ownership.prebuilt(self.job):
            return prebuilt == workload.name
        if workload.max_run_seconds != request.max_run_seconds:
            return False
        # An edit can cross with the admission, whose flavors were then chosen for another queue or other nodes.
        selectors = {each.name: templates.node_selector(each.template()) for each in workload.pod_sets}
        unstarted = (slot for slot in request.slots if not templates.started(slot.template))
        return not self.kind.suspended(self.job) or (
            workload.queue_name == request.queue
            and all(templates.node_selector(slot.template) == selectors[slot.name] for slot in unstarted)
        )

    def _outgrown(self, workload: records.Workload, request: workloads.Request) -> bool:
        admitted = starting.admitted_counts(workload)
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
            reclaimable=self._spare(workload, self.kind.still_needed(self.job)),
        )

    def _spare(self, workload: records.Workload, needed: dict[str, int]) -> dict[str, int]:
        """A status can count a Pod as done while it is still stopping."""
        if not needed:
            return {}
        busy = collections.Counter(pod.pod_set for pod in stopping.remaining(self.cluster, self.plan, workload))
        spare = {s.name: s.count - max(needed.get(s.name, s.count), busy[s.name]) for s in workload.pod_sets}
        return {name: count for name, count in spare.items() if count > 0}

    def _start(self, workload: records.Workload) -> None:
        started = self._restored(workload)
        admitted = starting.admitted_counts(workload)
        self.kind.resize(started, {name: self._granted(workload, name, admitted) for name in admitted})
        try:
            for slot in self.kind.slots(started):
                template = objects.get(started, slot.path) or slot.template
                starting.apply(self.cluster, workload, slot.name, template)
                objects.put(started, slot.path, template)
        except templates.Clash as clash:
            self._finish(workload, ("FailedToStart", f"In pod set {slot.name}, {clash}"))
            return
        self._report(workload, stopped=False)
        if not self._unlock_for(started):
            self.kind.set_suspended(started, False)
            self.plan.patch(self.kind.resource, self.job, started, starting.notice(self.job, workload), workload)

    def _stop(self, workload: records.Workload | None) -> bool:
        """Take the next step, and say whether the job's pods have stopped."""
        if not self.kind.suspended(self.job):
            if workload:
                stopping.note_running(self.cluster, workload, active=self.kind.active(self.job))
            restore = workload and self.kind.restores_while_running
            stopped = self._restored(workload) if workload and restore else objects.copy(self.job)
            self.kind.set_suspended(stopped, True)
            notice = plans.Notice(self.job, "Stopped", workloads.why_stopped(workload)[1])
            self.plan.patch(self.kind.resource, self.job, stopped, notice)
            return False
        if self.cluster.may_have_started(self.job):
            self.plan.fence(self.kind.resource, self.job)
            return False
        gone = self._pods_gone(workload)
        if workload and not self._active(workload) and not self._unlock_for(restored := self._restored(workload)):
            self.plan.patch(self.kind.resource, self.job, restored)
        return gone

    def _pods_gone(self, workload: records.Workload | None) -> bool:
        """Of a suspended job. Its status is heeded too, for Pods that lack the label by which they are watched."""
        if unblock := self.kind.unblock_stop(self.job):
            self.plan.patch_status(self.kind.resource, self.job, unblock)
        if self._active(workload):
            if workload:
                self.cluster.run_of(workload).was_active = True
                stopping.remaining(self.cluster, self.plan, workload)  # to be woken if they become overdue
            return False
        if not self.plan.passed(self.cluster, self.kind.exiting_until(self.job)):
            return False
        if workload is None:
            return True
        run = self.cluster.run_of(workload)
        run.started = not self._never_ran(workload)
        acknowledged = run.was_active and self.kind.acknowledges_stop(self.job)
        return stopping.gone(self.cluster, self.plan, workload, acknowledged=acknowledged)

    def _active(self, workload: records.Workload | None) -> bool:
        return self.kind.active(self.job) and not (workload and stopping.only_overdue(self.cluster, workload))

    def _never_ran(self, workload: records.Workload) -> bool:
        if self.cluster.run_of(workload).started or self.cluster.pods_of(workload):
            return False
        try:
            return all(
                objects.annotations(s.template).get(keys.WORKLOAD) != workload.name for s in self.kind.slots(self.job)
            )
        except objects.Unreadable:
            return False

    def _unlock_for(self, edited: Object) -> bool:
        """If this edit must wait for the templates to be unlocked, unlock them."""
        unlock = self.kind.unlock_templates(self.job)
        if unlock is None or all(s.template == objects.get(self.job, s.path) for s in self.kind.slots(edited)):
            return False
        self.plan.patch_status(self.kind.resource, self.job, unlock)
        return True

    def _restored(self, workload: records.Workload) -> Object:
        """A copy of the job without what an admission added."""
        job = objects.copy(self.job)
        interrupted = keys.STOPPING in objects.annotations(job)  # Kueue's mark of a stop that is under way
        objects.set_annotation(job, keys.STOPPING, None)
        originals = {each.name: each for each in workload.pod_sets}
        try:
            slots = [slot for slot in self.kind.slots(job) if slot.name in originals]
        except objects.Unreadable:
            return job  # an edit that breaks a job must not keep it from being stopped
        slots = [slot for slot in slots if interrupted or templates.started(slot.template)]
        for slot in slots:
            if (template := objects.get(job, slot.path)) is None:
                continue
            original = originals[slot.name].template()
            if ownership.prebuilt(job):  # its author had no reason to repeat the template's labels
                original["metadata"] = template.get("metadata")
            templates.restore(template, original, self.kind.controller_labels)
        if slots:
            self.kind.resize(job, {slot.name: originals[slot.name].count for slot in slots})
        return job
