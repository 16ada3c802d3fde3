"""Where a job's priority comes from."""

from collections.abc import Iterable, Sequence

from sluiceway.api import conditions, names, records
from sluiceway.jobs import class_access, keys, objects, plans
from sluiceway.jobs.class_access import FOR_PODS, FOR_WORKLOADS, Class
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object


def named_class(job: Object, slots: Sequence[kind.Slot], outranking: str = "") -> Class | None:
    """The kind and name of the class that the job asks for."""
    if name := objects.labels(job).get(names.PRIORITY_CLASS):
        return Class(FOR_WORKLOADS, name)
    of_templates = (slot.template["spec"].get("priorityClassName") for slot in slots)
    name = outranking or next(filter(None, of_templates), "")
    return Class(FOR_PODS, name) if name else None


def refusal(
    cluster: plans.Cluster, named: Iterable[Class], namespace: str, submitter: class_access.Submitter | None = None
) -> str:
    """Why one of these may not be used. The default class always may, since the API server names it in every Pod."""
    for one in sorted(named):
        why = class_access.refusal(one, cluster.class_annotations(*one), namespace, submitter)
        if why and one != (FOR_PODS, cluster.default_pod_priority_class()):
            return why
    return ""


def has_default(cluster: plans.Cluster, namespace: str, submitter: class_access.Submitter) -> bool:
    """Whether there is a WorkloadPriorityClass for jobs that name none, and this submitter may use it."""
    name = keys.DEFAULT_PRIORITY_CLASS
    exists = cluster.settings.default_priority_class and cluster.workload_priority(name) is not None
    return exists and not refusal(cluster, [Class(FOR_WORKLOADS, name)], namespace, submitter)


def spec(cluster: plans.Cluster, named: Class | None, namespace: str) -> Object:
    """The fields of a Workload's spec. Raises Missing."""
    if named and (why := refusal(cluster, [named], namespace)):
        raise plans.Missing(why)  # so that an edit of the class brings another look
    class_kind, name = named or (FOR_PODS, cluster.default_pod_priority_class())
    if not name:
        return {"priority": 0}
    value = cluster.workload_priority(name) if class_kind == FOR_WORKLOADS else cluster.pod_priority(name)
    if value is None:
        raise plans.Missing(f"{class_kind} {name!r} does not exist")
    group = names.GROUP if class_kind == FOR_WORKLOADS else "scheduling.k8s.io"
    return {"priority": value, "priorityClassRef": {"group": group, "kind": class_kind, "name": name}}


def changes(
    cluster: plans.Cluster, workload: records.Workload, named: Class | None, *, templates_known: bool
) -> Object:
    """A Workload that holds quota can only go from one WorkloadPriorityClass to another. Raises Missing."""
    present = workload.priority_class
    if present and (present.kind, present.name) == named:
        return {}
    if named is None and not (templates_known and _named_by_template(workload)):
        return {}
    switched = present and named and present.kind == named[0] == FOR_WORKLOADS
    if workload.is_true(conditions.QUOTA_RESERVED) and not switched:
        return {}
    # The v1beta1 spellings would otherwise disagree with the new reference.
    cleared = {"priorityClassRef": None, "priorityClassName": None, "priorityClassSource": None}
    return cleared | spec(cluster, named, workload.namespace)


def _named_by_template(workload: records.Workload) -> bool:
    """Only then does a template with no class mean that the class was taken off."""
    present = workload.priority_class
    if present is None or present.kind != FOR_PODS:
        return False
    return any(each.template()["spec"].get("priorityClassName") == present.name for each in workload.pod_sets)
