"""Turning an admission into the labels, selectors and tolerations of a pod template."""

from collections.abc import Iterator

import msgspec

from sluiceway.api import names, pods, records, slices
from sluiceway.jobs import keys, objects, plans, templates
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.workload import topology_requests


def assignment(workload: records.Workload, pod_set: str) -> Object | None:
    """The pod set's `topologyAssignment`, as it is stored."""
    assignments = workload.status.admission.pod_set_assignments if workload.status.admission else ()
    return next((each.topology_assignment for each in assignments if each.name == pod_set), None)


def is_placed(workload: records.Workload) -> bool:
    admission = workload.status.admission
    return admission is not None and any(each.topology_assignment for each in admission.pod_set_assignments)


def apply(
    cluster: plans.Cluster, workload: records.Workload, pod_set: str, template: Object, ranks: kind.Ranks | None = None
) -> None:
    """Raises Missing, or Clash."""
    for addition in _additions(cluster, workload, pod_set):
        templates.add(template, addition)
    if slices.is_slice(workload):
        templates.add_gate(template, keys.ELASTIC_GATE)
    if assignment(workload, pod_set):
        templates.add(template, placed(template, {}))
        templates.add(template, templates.Addition(annotations=topology_requests.implied_offset(template, ranks)))
    if assignment(workload, pod_set) and not template["spec"].get("nodeName"):  # which no gated Pod may have
        templates.add_gate(template, keys.TOPOLOGY_GATE)
    else:
        templates.drop_gate(template, keys.TOPOLOGY_GATE)


def placed(template: Object, node_selector: dict[str, str]) -> templates.Addition:
    """A placed Pod is known by one of three annotations, to us and to Kueue."""
    annotations = {} if topology_requests.has_mode(template) else {keys.UNCONSTRAINED_TOPOLOGY: "true"}
    return templates.Addition(annotations=annotations, node_selector=node_selector)


def implied_tolerations(workload: records.Workload, pod_set: str) -> templates.Addition:
    """For a Pod that is sent to its place. Placement counts on them, and cannot tell if the API server adds them."""
    shapes = (one.spec.shape for one in workload.pod_sets if one.name == pod_set and assignment(workload, pod_set))
    requested = (name for shape in shapes for name in shape.resource_names)
    return templates.Addition(tolerations=_plain(pods.resource_tolerations(requested)))


def notice(about: Object, workload: records.Workload) -> plans.Notice:
    assert workload.status.admission
    return plans.Notice(about, "Started", f"Admitted by ClusterQueue {workload.status.admission.cluster_queue}")


def _additions(cluster: plans.Cluster, workload: records.Workload, pod_set: str) -> Iterator[templates.Addition]:
    admission = workload.status.admission
    assert admission
    labels = {keys.POD_SET: pod_set}
    if cluster.settings.queue_labels_on_pods and len(workload.queue_name) <= 63:
        labels[keys.LOCAL_QUEUE] = workload.queue_name
    if cluster.settings.queue_labels_on_pods and kind.DNS_LABEL.fullmatch(admission.cluster_queue):
        labels[keys.CLUSTER_QUEUE] = admission.cluster_queue
    marked = (keys.WORKLOAD, names.SLICE_NAME) if slices.is_slice(workload) else (keys.WORKLOAD,)
    yield templates.Addition(labels, dict.fromkeys(marked, slices.first_name(workload)))

    assigned = (each.flavors.values() for each in admission.pod_set_assignments if each.name == pod_set)
    for name in sorted(set(next(assigned, ()))):
        flavor = cluster.flavor(name)
        if flavor is None:
            raise plans.Missing(f"ResourceFlavor {name!r} does not exist")
        yield templates.Addition(node_selector=dict(flavor[0]), tolerations=_plain(flavor[1]))

    for check in workload.status.admission_checks:
        for update in check.pod_set_updates:
            if update.name == pod_set:
                tolerations = _plain(update.tolerations)
                # An elastic job's Pods get theirs at the gate, since its growth may be given other nodes.
                selector = {} if slices.is_slice(workload) else update.node_selector
                yield templates.Addition(update.labels, update.annotations, selector, tolerations)


def _plain(tolerations: object) -> list[objects.Object]:
    return list(msgspec.to_builtins(tolerations))
