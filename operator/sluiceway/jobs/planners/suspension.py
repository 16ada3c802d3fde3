"""Suspending a job, waiting for its Pods, and putting its templates back as they were."""

import dataclasses

from sluiceway.api import conditions, grace_periods, records, slices, times
from sluiceway.jobs import keys, objects, plans, templates
from sluiceway.jobs.kinds import failing
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import ownership
from sluiceway.jobs.pods import preempted_pods, stopping
from sluiceway.jobs.workload import workloads


@dataclasses.dataclass(slots=True)
class Suspension:
    cluster: plans.Cluster
    kind: Kind
    job: Object
    plan: plans.Plan

    def stop(self, workload: records.Workload | None) -> bool:
        """Take the next step, and say whether the job's pods have stopped."""
        if not self.kind.suspended(self.job):
            if workload:
                stopping.note_running(self.cluster, workload, active=self.kind.active(self.job))
                self._hurry_pods(workload)
            restore = workload and self.kind.restores_while_running
            stopped = self.restored(workload) if workload and restore else objects.copy(self.job)
            self.kind.set_suspended(stopped, True)
            notice = plans.Notice(self.job, "Stopped", workloads.why_stopped(workload)[1])
            self.plan.patch(self.kind.resource, self.job, stopped, notice)
            return False
        if self.cluster.may_have_started(self.job):
            self.plan.fence(self.kind.resource, self.job)
            return False
        gone = self.pods_gone(workload)
        if self.kind.is_ending(self.job):
            return gone
        if workload and not self._active(workload) and not self.unlock_for(restored := self.restored(workload)):
            self.plan.patch(self.kind.resource, self.job, restored)
        if gone and workload and not self.plan.writes:
            self._fail_if_out_of_time(workload)
        return gone

    def _hurry_pods(self, workload: records.Workload) -> None:
        pods = self.cluster.pods_of(workload)
        if preempted_pods.hurry(self.cluster, self.plan, workload, pods, stopping.selector(workload)):
            stopping.ask_whose_they_are(self.cluster, self.plan, workload)

    def _exiting_until(self, workload: records.Workload | None) -> float:
        """The job's template does not know that its Pods were given less time. Those that are watched do."""
        until = self.kind.exiting_until(self.job)
        deadline = grace_periods.deadline(workload, self.cluster.settings.stop_within) if workload else None
        if workload and deadline is not None and self.cluster.pods_of(workload):
            return min(until, deadline + grace_periods.EXIT_SLACK_SECONDS)
        return until

    def _fail_if_out_of_time(self, workload: records.Workload) -> None:
        """Left suspended, it would never be cleaned up, and whatever waits for its end would wait for ever."""
        overrun = workload.is_true(conditions.OUT_OF_TIME)
        if overrun is None or workload.active or workload.is_true(conditions.QUOTA_RESERVED):
            return
        if status := failing.status(self.kind, self.job, overrun.message, times.stamp(self.cluster.now)):
            self.plan.patch_status(self.kind.resource, self.job, {"status": status})

    def pods_gone(self, workload: records.Workload | None) -> bool:
        """Of a suspended job. Its status is heeded too, for Pods that lack the label by which they are watched."""
        if unblock := self.kind.unblock_stop(self.job):
            self.plan.patch_status(self.kind.resource, self.job, unblock)
        if self._active(workload):
            if workload:
                self.cluster.run_of(workload).was_active = True
                stopping.remaining(self.cluster, self.plan, workload)  # to be woken if they become overdue
                if self.kind.leaves_children:
                    stopping.gone(self.cluster, self.plan, workload, abandoned=True)
            return False
        if not self.plan.passed(self.cluster, self._exiting_until(workload)):
            return False
        if workload is None or not workload.is_true(conditions.ADMITTED):
            return True
        run = self.cluster.run_of(workload)
        run.started = not self.never_ran(workload)
        acknowledged = run.was_active and self.kind.acknowledges_stop(self.job)
        abandoned = self.kind.leaves_children
        return stopping.gone(self.cluster, self.plan, workload, acknowledged=acknowledged, abandoned=abandoned)

    def never_ran(self, workload: records.Workload) -> bool:
        if self.cluster.run_of(workload).started or self.cluster.pods_of(workload):
            return False
        try:
            return all(
                objects.annotations(s.template).get(keys.WORKLOAD) != slices.first_name(workload)
                for s in self.kind.slots(self.job)
            )
        except objects.Unreadable:
            return False

    def unlock_for(self, edited: Object) -> bool:
        """If this edit must wait for the templates to be unlocked, unlock them."""
        unlock = self.kind.unlock_templates(self.job)
        if unlock is None or all(s.template == objects.get(self.job, s.path) for s in self.kind.slots(edited)):
            return False
        self.plan.patch_status(self.kind.resource, self.job, unlock)
        return True

    def restored(self, workload: records.Workload) -> Object:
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
            if (template := self.kind.stored(job, slot)) is None:
                continue
            original = originals[slot.name].template()
            if ownership.prebuilt(job):  # its author had no reason to repeat the template's labels
                original["metadata"] = template.get("metadata")
            templates.restore(template, original, self.kind.controller_labels)
            self.kind.store(job, slot, template)
        if slots:
            self.kind.resize(job, {slot.name: originals[slot.name].count for slot in slots})
        return job

    def _active(self, workload: records.Workload | None) -> bool:
        return self.kind.active(self.job) and not (workload and stopping.only_overdue(self.cluster, workload))
