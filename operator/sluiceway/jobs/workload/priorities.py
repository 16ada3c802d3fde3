"""Where a job's priority comes from."""

from collections.abc import Sequence

from sluiceway.api import conditions, names, records
from sluiceway.jobs import objects, plans
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object

_FOR_WORKLOADS, _FOR_PODS = "WorkloadPriorityClass", "PriorityClass"


def named_class(job: Object, slots: Sequence[kind.Slot], outranking: str = "") -> tuple[str, str] | None:
    """The kind and name of the class that the job asks for."""
    if name := objects.labels(job).get(names.PRIORITY_CLASS):
        return _FOR_WORKLOADS, name
    of_templates = (slot.template["spec"].get("priorityClassName") for slot in slots)
    name = outranking or next(filter(None, of_templates), "")
    return (_FOR_PODS, name) if name else None


def spec(cluster: plans.Cluster, named: tuple[str, str] | None) -> Object:
    """The fields of a Workload's spec. Raises Missing."""
    class_kind, name = named or (_FOR_PODS, cluster.default_pod_priority_class())
    if not name:
        return {"priority": 0}
    value = cluster.workload_priority(name) if class_kind == _FOR_WORKLOADS else cluster.pod_priority(name)
    if value is None:
        raise plans.Missing(f"{class_kind} {name!r} does not exist")
    group = names.GROUP if class_kind == _FOR_WORKLOADS else "scheduling.k8s.io"
    return {"priority": value, "priorityClassRef": {"group": group, "kind": class_kind, "name": name}}


def changes(
    cluster: plans.Cluster, workload: records.Workload, named: tuple[str, str] | None, *, templates_known: bool
) -> Object:
    """A Workload that holds quota can only go from one WorkloadPriorityClass to another. Raises Missing."""
    present = workload.priority_class
    if present and (present.kind, present.name) == named:
        return {}
    if named is None and not (templates_known and _named_by_template(workload)):
        return {}
    switched = present and named and present.kind == named[0] == _FOR_WORKLOADS
    if workload.is_true(conditions.QUOTA_RESERVED) and not switched:
        return {}
    # The v1beta1 spellings would otherwise disagree with the new reference.
    return {"priorityClassRef": None, "priorityClassName": None, "priorityClassSource": None} | spec(cluster, named)


def _named_by_template(workload: records.Workload) -> bool:
    """Only then does a template with no class mean that the class was taken off."""
    present = workload.priority_class
    if present is None or present.kind != _FOR_PODS:
        return False
    return any(each.template()["spec"].get("priorityClassName") == present.name for each in workload.pod_sets)
