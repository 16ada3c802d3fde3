"""The Events that tell a Workload's story, derived from the transitions that were stored."""

from sluiceway.api import conditions, names, placements, records, resources, slices
from sluiceway.controller import runtime
from sluiceway.controller.write import events
from sluiceway.core.pending import queue_order
from sluiceway.core.state import observers, workload_state

_WARNED_CAUSES = {
    "AdmissionCheck": "AdmissionCheckRejected",
    "MaximumExecutionTimeExceeded": "MaximumExecutionTimeExceeded",
}


def _hosts(workload: records.Workload) -> set[str]:
    assignments = workload.status.admission.pod_set_assignments if workload.status.admission else ()
    found = filter(None, (placements.read(each.topology_assignment) for each in assignments))
    return {values[-1] for placement in found for values, _ in placement.leaves}


class WorkloadEvents(observers.Observer):
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running

    def workload_changed(self, transition: observers.Transition) -> None:
        old, new = transition.old, transition.new
        if old is None or new is None or not self._runtime.manager.leading:
            return
        reserved, was_reserved = (each.condition(conditions.QUOTA_RESERVED) for each in (new, old))
        if reserved and transition.became(conditions.QUOTA_RESERVED):
            waited = max(0, conditions.since(reserved) - queue_order.queued_at(new))
            self._post(new, "QuotaReserved", f"{reserved.message}, after {waited:.0f} s in the queue")
        elif reserved and reserved.status == "False" and reserved != was_reserved and not transition.released:
            self._post(new, reserved.reason, reserved.message, warning=True)
        if transition.became(conditions.ADMITTED) and new.status.admission:
            self._post(new, "Admitted", f"Admitted by ClusterQueue {new.status.admission.cluster_queue}")
        if (target := transition.became(conditions.DEACTIVATION_TARGET)) and target.reason in _WARNED_CAUSES:
            self._post(new, _WARNED_CAUSES[target.reason], target.message, warning=True)
        if (evicted := transition.became(conditions.EVICTED)) and old.status.admission:
            self._post(new, f"EvictedDueTo{evicted.reason}", evicted.message)
        if transition.preemption and (preempted := transition.became(conditions.PREEMPTED)):
            self._post(new, "Preempted", preempted.message)
            if preemptor := self._runtime.manager.workloads.get(transition.preemption.by_uid):
                self._post(preemptor.record, "PreemptedWorkload", f"Preempted workload {new.key}")
        if (finished := transition.became(conditions.FINISHED)) and finished.reason == slices.REPLACED:
            self._post(new, slices.REPLACED, finished.message)
        revised = old.status.admission and new.status.admission and old.status.admission != new.status.admission
        if revised and was_reserved == reserved and (lost := sorted(_hosts(old) - _hosts(new))):
            self._post(new, "NodeReplaced", f"Moved off {', '.join(lost[:10])}, which failed", warning=True)
        if old.annotations.get(names.ADMISSION_GATED_BY) and not new.annotations.get(names.ADMISSION_GATED_BY):
            self._post(new, "AdmissionGateCleared", "No admission gate is left")

    def second_pass_failed(self, workload: workload_state.WorkloadState, message: str) -> None:
        self._post(workload.record, "SecondPassFailed", message, warning=True)

    def _post(self, workload: records.Workload, reason: str, message: str, *, warning: bool = False) -> None:
        subject = events.Subject(resources.WORKLOADS, workload.namespace, workload.name, workload.uid)
        self._runtime.events.post(subject, reason, message, warning=warning)
