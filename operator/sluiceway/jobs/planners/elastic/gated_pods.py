"""Letting an elastic job's Pods pass their gate, no more of them than its slice has quota for."""

from dataclasses import dataclass, field

from sluiceway.api import records, resources, slices
from sluiceway.jobs import keys, objects, plans, templates
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import larger_pods, stopping

AT_A_LOOK = 200  # Pods of one pod set: some milliseconds, since webhooks share the event loop


@dataclass(slots=True)
class Pods:
    """Of one pod set."""

    passed: int = 0
    doubtful: list[Object] = field(default_factory=list)
    """Still seen gated, though a write that lets them pass may have landed or yet land."""
    waiting: list[Object] = field(default_factory=list)
    """Oldest first."""

    @property
    def busy(self) -> int:
        return self.passed + len(self.doubtful)


def by_pod_set(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload) -> dict[str, Pods]:
    found = {each.name: Pods() for each in workload.pod_sets}
    # Within one second the lower index comes first, since an Indexed Job gives up its higher ones when it shrinks.
    for pod in sorted(
        stopping.remaining(cluster, plan, workload), key=lambda pod: (pod.created, len(pod.name), pod.name)
    ):
        if (pods := found.get(pod.pod_set)) is None:
            continue
        if pod.gated is None:
            pods.passed += 1
        elif not pod.deleting:
            (pods.doubtful if cluster.may_have_started(pod.gated) else pods.waiting).append(pod.gated)
    return found


def are_charged(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload) -> bool:
    """Whether the slice has quota for the real size of the Pods that wait."""
    waiting = larger_pods.shapes(pod for pod in cluster.pods_of(workload) if pod.gated)
    return larger_pods.may_start(cluster, plan, workload, waiting)


def let_pass(plan: plans.Plan, job: Object, workload: records.Workload, pod_set: str, pods: Pods, most: int) -> bool:
    """Whether more can pass at once, at another look."""
    if pods.busy > most:
        for pod in pods.doubtful[:AT_A_LOOK]:
            plan.fence(resources.PODS, pod)
        return False
    room = most - pods.passed
    in_turn, writes = [*pods.doubtful, *pods.waiting], len(plan.writes)
    for pod in in_turn[:AT_A_LOOK]:
        if room <= 0:
            break
        passed = objects.copy(pod)
        templates.drop_gate(passed, keys.ELASTIC_GATE)
        try:
            _add_from_checks(passed, workload, pod_set)
        except templates.Clash as clash:
            plan.warn(job, "ErrWorkloadCompose", f"Pods of {pod_set} stay gated: their {clash}")
            room -= pod in pods.doubtful
            continue
        plan.patch(resources.PODS, pod, passed, starts=workload)
        room -= 1
    return room > 0 and len(in_turn) > AT_A_LOOK and len(plan.writes) > writes


def _add_from_checks(pod: Object, workload: records.Workload, pod_set: str) -> None:
    """Each growth may have been given other nodes, and a Pod may take any that the job has. Raises Clash."""
    for check in workload.status.admission_checks:
        for update in check.pod_set_updates:
            if update.name == pod_set:
                templates.add(pod, templates.Addition(annotations=update.annotations))
    for key, values in slices.node_choices(workload, pod_set).items():
        if len(values) == 1:
            templates.add(pod, templates.Addition(node_selector={key: values[0]}))
        else:
            templates.require_node_label(pod, key, values)
