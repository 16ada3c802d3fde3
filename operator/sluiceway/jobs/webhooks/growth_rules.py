"""Requests that would make what runs larger than what was charged, without being an edit of the job itself.

Each function raises Unreadable to refuse the request.
"""

from sluiceway.jobs import keys, objects, templates
from sluiceway.jobs.kinds.kind import Kind, Slot
from sluiceway.jobs.objects import Object, Unreadable


def check_started_pod(old: Object, new: Object) -> None:
    if keys.POD_SET not in objects.labels(old):
        return
    if marks(old) != marks(new):
        raise Unreadable(f"{keys.POD_SET} and {keys.WORKLOAD} say whose quota this Pod uses, and cannot be changed")
    for gate in keys.GATES_OF_STARTED_JOBS:
        if templates.has_gate(old, gate) and not templates.has_gate(new, gate):
            raise Unreadable(f"the gate {gate} is taken off once the job has quota for this Pod")
    if raised := templates.raised_requests(old, new):
        raise Unreadable(
            f"this Pod was admitted for its present size, so its request for {', '.join(raised)} cannot be raised: "
            "submit it again, larger"
        )


def check_scale_up(kind: Kind, job: Object) -> None:
    """For a job that is queued. The `scale` subresource cannot suspend it in the same request, as an edit does."""
    if not (kind.suspended(job) or kind.outcome(job) or all(map(waits_at_the_gate, kind.slots(job)))):
        raise Unreadable(
            f"this {job['kind']} runs on quota for its present size: edit its replicas instead, which queues it again"
        )


def waits_at_the_gate(slot: Slot) -> bool:
    """Whether each new Pod of the pod set waits for quota by itself, as an elastic job's do."""
    return templates.has_gate(slot.template, keys.ELASTIC_GATE)


def marks(template: Object) -> tuple[str | None, str | None]:
    """By these a Pod is watched, and known as its Workload's."""
    return objects.labels(template).get(keys.POD_SET), objects.annotations(template).get(keys.WORKLOAD)


def keep_marks(kind: Kind, old: Object, new: Object) -> None:
    """Put them back on a job that goes on running. `kubectl apply` drops them from a template inside a list."""
    before = {slot.name: slot.template for slot in kind.slots(old)}
    for slot in kind.slots(new):
        pod_set, workload = wanted = marks(before.get(slot.name, {}))
        if pod_set and marks(slot.template) != wanted:
            template = objects.get(new, slot.path) or slot.template
            objects.set_label(template, keys.POD_SET, pod_set)
            objects.set_annotation(template, keys.WORKLOAD, workload)
            objects.put(new, slot.path, template)
