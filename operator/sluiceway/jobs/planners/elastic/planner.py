"""The life of an elastic job. It starts and stops like any other, on its current slice, and while it runs:

1. The current slice gives back the quota of Pods that are neither wanted nor still there.
2. Gated Pods pass while the current slice has quota for them.
3. If the job wants more than that, a replacement asks for the larger size. It is withdrawn when the job stops.

On a MultiKueue worker the manager makes the slices, and the job adopts each as it takes the place of the last.
"""

import dataclasses
from collections.abc import Mapping

from sluiceway.api import conditions, names, records, slices
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import keys, objects, plans, templates
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import ownership, suspendable
from sluiceway.jobs.planners.elastic import chains, gated_pods, resizing
from sluiceway.jobs.workload import workloads

PAST_SLICES_KEPT = 10


def applies(cluster: plans.Cluster, kind: Kind, job: Object) -> bool:
    """A job stays what its Workload says it is, whatever has become of the feature gate."""
    if not (kind.described.elastic and kind.asks_to_be_elastic(job)):
        return False
    if ownership.prebuilt(job) and not ownership.from_a_manager(job):
        return False
    if live := [each for each in cluster.owned_by(job["metadata"]["uid"]) if not each.is_true(conditions.FINISHED)]:
        return any(map(slices.is_slice, live))
    try:
        return cluster.settings.elastic or any(
            templates.has_gate(s.template, keys.ELASTIC_GATE) for s in kind.slots(job)
        )
    except objects.Unreadable:
        return False


def plan(cluster: plans.Cluster, kind: Kind, job: Object, live_counts: Mapping[str, int] | None = None) -> plans.Plan:
    """`live_counts` are those of the job's RayClusters, which the autoscaler edits in place of the job."""
    planner = _Planner(cluster, kind, job, live_counts or {})
    with planner.plan.explaining(job):
        planner.run()
    return planner.plan


class _Planner(suspendable.Planner):
    def __init__(self, cluster: plans.Cluster, kind: Kind, job: Object, live_counts: Mapping[str, int]) -> None:
        super().__init__(cluster, kind, job)
        self._chain, self._live_counts, self._running = chains.of(cluster, job), live_counts, False

    def run(self) -> None:
        current, replacement, strays, past, handing_over = self._chain
        if handing_over or (current is None and self._adopts_next_copy(past)):
            return
        for each in strays:
            resizing.withdraw(self.plan, each)
        ended = self.kind.outcome(self.job) or objects.deleting(self.job)
        # A new chain begins under the first name again.
        for each in past[:-PAST_SLICES_KEPT] if current or ended else past:
            self.plan.drop_workload(each)
        try:
            if current or not past or not self.kind.suspended(self.job):
                self.act(current)
        finally:
            if replacement and not self._running:
                resizing.withdraw(self.plan, replacement)

    def _adopts_next_copy(self, past: list[records.Workload]) -> bool:
        if not ownership.from_a_manager(self.job):
            return False
        for replaced in past:
            for copy in self.cluster.replacements_of(replaced):
                if copy.is_true(conditions.ADMITTED) and not (copy.owners or copy.deleting):
                    ownership.adopt_copy(self.plan, self.kind.resource, self.job, copy, controller=True)
                    return True
        return False

    def _request(self) -> workloads.Request:
        request, metadata, current = super()._request(), self.job["metadata"], self._chain.current
        request.marks = resizing.marks(workloads.name_for(self.kind.resource, metadata["name"], metadata["uid"]))
        if current and resizing.grows_in_part(self.job) and workloads.has_run(current):
            # After an eviction it asks for what it had, since it may have wanted more than there will ever be.
            had = {each.name: each.count for each in current.pod_sets if each.count}
            request.slots = [
                dataclasses.replace(s, count=min(s.count, had.get(s.name, s.count))) for s in request.slots
            ]
        return request

    def _fits(self, workload: records.Workload, request: workloads.Request) -> bool:
        """At any size: the gate keeps the Pods within what is admitted."""
        counts = {each.name: each.count for each in workload.pod_sets}
        slots = [dataclasses.replace(each, count=counts.get(each.name, 0)) for each in request.slots]
        return super()._fits(workload, dataclasses.replace(request, slots=slots))

    def _follow(self, workload: records.Workload) -> None:
        running = not self.kind.suspended(self.job)
        if running and _awaits_checks_with_the_pods(workload):
            return
        if running and self._is_tied_to_its_first_nodes(workload):
            self.plan.discard_workload(workload, self.job, "its pod template keeps new Pods off their nodes")
            return
        super()._follow(workload)
        if running and workloads.entitled(workload) and self._fits(workload, request := self._request()):
            self._running = True
            if not any(write.uid == workload.uid for write in self.plan.writes):
                self._resize(workload, request)

    def _is_tied_to_its_first_nodes(self, workload: records.Workload) -> bool:
        """Kueue and release 0.2.0 put a check's selector in the template, where it cannot change while the job runs."""
        if not (slices.inherits(workload) and workloads.entitled(workload)):
            return False
        for slot in self.kind.slots(self.job):
            selector = templates.node_selector(slot.template)
            for key, values in slices.node_choices(workload, slot.name).items():
                if key in selector and values != [selector[key]]:
                    return True
        return False

    def _report(self, workload: records.Workload, *, stopped: bool) -> None:
        """Pods that are done lower the slice's counts instead: what is reported reclaimable could never be raised."""
        if not workload.is_true(conditions.QUOTA_RESERVED):
            super()._report(workload, stopped=stopped)
            return
        running = not stopped and not self.kind.suspended(self.job)
        ready = running and self.kind.ready_with(self.job, slices.held_counts(workload))
        self.plan.reports[workload.uid] = JobReport(stopped=stopped, ready=ready)

    def _resize(self, current: records.Workload, request: workloads.Request) -> None:
        held, needed = slices.held_counts(current), self.kind.still_needed(self.job)
        asked = {slot.name: self._live_counts.get(slot.name, slot.count) for slot in self.kind.slots(self.job)}
        wanted = {name: min(count, needed.get(name, count)) for name, count in asked.items()}
        if not ownership.from_a_manager(self.job):
            self._grow(current, request, {name: max(held[name], wanted[name]) for name in held}, held)
        elif ownership.prebuilt(self.job) != current.name:
            return  # its new size may be yet to come too
        pods, run = gated_pods.by_pod_set(self.cluster, self.plan, current), self.cluster.run_of(current)
        if resizing.shrink(self.plan, current, {n: min(held[n], max(wanted[n], pods[n].busy)) for n in held}):
            run.shrunk_version = current.version
        elif run.shrunk_version == current.version:  # that write may still land, though the job has grown back
            self.plan.patch_workload(current, {"metadata": {"annotations": {keys.FENCED_AT: str(current.version)}}})
        elif self.cluster.may_start(current.uid) and gated_pods.are_charged(self.cluster, self.plan, current):
            for name, each in pods.items():
                if gated_pods.let_pass(self.plan, self.job, current, name, each, min(held[name], wanted[name])):
                    self.plan.wake(self.cluster.now)

    def _grow(
        self, current: records.Workload, request: workloads.Request, counts: dict[str, int], held: dict[str, int]
    ) -> None:
        """No count is below what is held, so the handover takes no quota from a Pod that is still there."""
        replacement = self._chain.replacement
        if replacement is None:
            if counts != held:
                with self.plan.explaining(self.job):
                    resizing.create_replacement(self.cluster, self.plan, self.kind.resource, request, current, counts)
        elif counts == held or replacement.deleting:
            resizing.withdraw(self.plan, replacement)
        else:
            self.plan.reports[replacement.uid] = JobReport(stopped=True, ready=False)
            resizing.update_replacement(self.cluster, self.plan, request, current, replacement, counts)


def _awaits_checks_with_the_pods(workload: records.Workload) -> bool:
    """Kueue finishes the old slice as soon as the new one has quota."""
    return bool(
        names.SLICE_REPLACEMENT_FOR in workload.annotations
        and workload.is_true(conditions.QUOTA_RESERVED)
        and not (workload.is_true(conditions.ADMITTED) or workload.condition(conditions.EVICTED))
    )
