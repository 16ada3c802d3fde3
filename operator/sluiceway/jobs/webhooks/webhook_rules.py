"""What the webhooks do to a job, a Pod, a Deployment or a StatefulSet on its way into the API server.

The operator's own writes never come here, so whatever would start more pods is somebody else's doing and is undone.
Each function edits `review.new` in place, and raises Unreadable to refuse the request.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from sluiceway.api import names
from sluiceway.jobs import keys, objects, settings, templates
from sluiceway.jobs.kinds import description, leader_worker_set, ray
from sluiceway.jobs.kinds.kind import Kind, Slot
from sluiceway.jobs.objects import Object, Unreadable
from sluiceway.jobs.planners import ownership
from sluiceway.jobs.planners.elastic import webhook_rules as elastic_rules
from sluiceway.jobs.pods import pods
from sluiceway.jobs.webhooks import (
    fractions,
    growth_rules,
    label_rules,
    pod_parents,
    ready_timeout_rules,
    replica_rules,
)
from sluiceway.jobs.workload import topology_requests


@dataclass(slots=True)
class Review:
    new: Object
    old: Object | None = None
    has_default_queue: bool = False
    has_workers: Callable[[str], bool] = lambda local_queue: False
    has_default_class: bool = False
    deployment_uid: str | None = None
    """Of the Deployment whose ReplicaSet makes this Pod."""
    queued_ancestor: bool = False
    """Its owner references lead to a job that is queued."""
    by_owners_controller: bool = False
    """The request comes from someone who may write the status of the object's owner, as only its controller does."""
    by_own_controller: bool = False
    """The job's controller adds or removes a finalizer, and may spell the rest of the job differently as it does."""
    parent: Object | None = None
    """The LeaderWorkerSet that a Pod names, if a StatefulSet's controller made the Pod."""
    warnings: list[str] = field(default_factory=list)


def job(chosen: settings.Settings, kind: Kind, review: Review) -> None:
    new, old = review.new, review.old
    _default_queue(chosen, review)
    if not (chosen.selects(new) or (old and chosen.selects(old))):
        return
    _respell_fractions(kind, new)
    if _is_child(chosen, review):
        if old and not review.by_owners_controller and _starts_more(kind, old, new):
            raise Unreadable(f"this {new['kind']} runs on its parent's quota, so only its parent can start or grow it")
        if old and not review.by_owners_controller and not chosen.selects(new):
            raise Unreadable(f"this {new['kind']} runs on its parent's quota, so {names.QUEUE_NAME} cannot be removed")
        if old and not review.by_owners_controller and not kind.suspended(new) and elastic_rules.is_gated(kind, old):
            growth_rules.keep_marks(kind, old, new)
        return
    if kind.ignored(new) and (old is None or kind.ignored(old)):
        return
    if old:
        label_rules.check_update(
            old,
            new,
            was_idle=kind.suspended(old),
            idle=kind.suspended(new),
            has_default_queue=review.has_default_queue,
        )
        kind.check_update(old, new)
    if not chosen.selects(new):
        if old and not kind.outcome(old) and _marked(kind, old):
            raise Unreadable(f"{names.QUEUE_NAME} can be removed only while the {new['kind']} waits for admission")
        elastic_rules.release(kind, new)
        return
    kind.tidy(new)
    _default_class(chosen, review)
    review.warnings += elastic_rules.review(chosen, kind, old, new)
    if old and not kind.suspended(old) and not kind.suspended(new):
        kind.carry_over(old, new)
    restarts = old and not kind.suspended(old) and not review.by_own_controller and kind.restarts(old, new)
    if old is None and review.has_workers(objects.labels(new).get(names.QUEUE_NAME, "")):
        kind.leave_to_a_worker(new)
    if old is None or kind.ignored(old) or restarts or _starts_more(kind, old, new):
        if old and not kind.suspended(new):
            review.warnings.append(f"the {new['kind']} is suspended until its queue admits it")
        kind.set_suspended(new, True)
    label_rules.check(new)
    review.warnings += ready_timeout_rules.review(chosen, old, new, idle=kind.suspended(new))
    if kind.derived and not kind.suspended(new):
        return
    if old and not kind.suspended(new) and not kind.outcome(old):
        growth_rules.keep_marks(kind, old, new)
    kind.check(new)
    try:
        slots = kind.slots(new)
    except objects.Absent as error:
        review.warnings.append(f"{error}, so the {new['kind']} waits for it")
        return
    for slot in slots:
        templates.demand(slot.template)
    topology_requests.check(slots, _readable_slots(kind, old) if old and chosen.selects(old) else ())


def pod_parent(chosen: settings.Settings, review: Review) -> None:
    new, old = review.new, review.old
    if review.queued_ancestor and review.by_owners_controller:
        return
    in_replicas = leader_worker_set.RESOURCE in chosen.pod_parents
    if in_replicas and leader_worker_set.is_stamped(objects.get(new, ("spec", "template"))):
        return  # its Pods are queued as a LeaderWorkerSet's
    _default_queue(chosen, review)
    if chosen.selects(new):
        fractions.respell(new.get("spec"))
    if old:
        idle = pod_parents.idle(old)
        pod_parents.check_update(old, new)
        label_rules.check_update(old, new, was_idle=idle, idle=idle, has_default_queue=review.has_default_queue)
    if chosen.selects(new):
        _default_class(chosen, review)
        label_rules.check(new)
        # A Deployment's Pods are replaced by such an edit, and each has its own Workload.
        may_change = new["kind"] == "Deployment" or (old is not None and pod_parents.idle(old))
        review.warnings += ready_timeout_rules.review(chosen, old, new, idle=may_change)
        if new["kind"] == leader_worker_set.RESOURCE.kind:
            replica_rules.admit(old, new)
        else:
            pod_parents.stamp(new)
            pod_parents.pass_on_annotations(old, new)
        topology_requests.check(_parent_slots(new), _parent_slots(old) if old and chosen.selects(old) else ())
        review.warnings += elastic_rules.no_effect(new)


def pod(chosen: settings.Settings, review: Review) -> None:
    new, old = review.new, review.old
    if old:
        _pod_update(review, old)
        review.warnings += ready_timeout_rules.review(chosen, old, new, idle=pods.gated(old))
        return
    if review.queued_ancestor and review.by_owners_controller:
        objects.set_label(new, keys.MANAGED, None)
        return
    if chosen.unlabelled_pods and keys.MANAGED not in objects.labels(new) and not new["spec"].get("nodeName"):
        _default_queue(chosen, review)
    if leader_worker_set.RESOURCE in chosen.pod_parents and leader_worker_set.is_stamped(new):
        replica_rules.join(new, review.parent)
    # Kueue marks a StatefulSet's template with the annotation alone.
    if not (chosen.selects(new) or objects.labels(new).get(keys.MANAGED) == "true" or pods.stateful_set_uid(new)):
        return
    label_rules.check(new)
    label_rules.check_pod(new)
    if keys.SUSPENDING_PARENT not in objects.annotations(new):  # a lower limit must not keep a service from its Pods
        review.warnings += ready_timeout_rules.review(chosen, None, new, idle=True)
    if new["spec"].get("nodeName"):
        raise Unreadable("a queued Pod cannot have spec.nodeName, since it would start at once: use a nodeSelector")
    if keys.SUSPENDING_PARENT not in objects.annotations(new) or review.deployment_uid:
        _default_class(chosen, review)
    objects.set_annotation(new, keys.DEPLOYMENT_UID, review.deployment_uid)
    objects.set_annotation(new, keys.EXTENDED_IN, None)
    objects.set_label(new, keys.MANAGED, "true")
    objects.set_annotation(new, keys.ROLE_HASH, objects.annotations(new).get(keys.ROLE_HASH) or pods.role_hash(new))
    pods.add_gate(new)
    if keys.SUSPENDING_PARENT not in objects.annotations(new) and not pods.held(new):
        new["metadata"]["finalizers"] = [*(new["metadata"].get("finalizers") or ()), keys.POD_FINALIZER]
    if (index := objects.labels(new).get(objects.annotations(new).get(keys.GROUP_INDEX_LABEL, ""))) is not None:
        objects.set_label(new, keys.GROUP_INDEX, index)
    if keys.SUSPENDING_PARENT not in objects.annotations(new):  # or its parent was checked
        topology_requests.check(_pod_slots(new))
    review.warnings += elastic_rules.no_effect(new)


def _pod_update(review: Review, old: Object) -> None:
    new = review.new
    if objects.labels(old).get(keys.MANAGED) != "true":
        raise Unreadable(f"{keys.MANAGED} cannot be added: a Pod is queued when it is created")
    objects.set_label(new, keys.MANAGED, "true")
    objects.set_annotation(new, keys.EXTENDED_IN, objects.annotations(old).get(keys.EXTENDED_IN))
    gated = pods.gated(old)
    if gated and not pods.gated(new):
        review.warnings.append("the Pod stays gated until its queue admits it")
        pods.add_gate(new)
    if (
        gated
        and (pods.group_name(old) or pods.stateful_set_uid(old))
        and templates.demand(old) != templates.demand(new)
    ):
        raise Unreadable("this Pod waits for a place of its present size in its group, and cannot be resized")
    label_rules.check(new)
    label_rules.check_pod_update(old, new)
    if topology_requests.annotations(old) != topology_requests.annotations(new):
        if not gated or pods.group_name(old) or pods.stateful_set_uid(old):
            raise Unreadable("the topology annotations of a Pod that has started, or is in a group, cannot be changed")
        topology_requests.check(_pod_slots(new))
    label_rules.check_update(old, new, was_idle=gated, idle=gated, has_default_queue=review.has_default_queue)


def _default_queue(chosen: settings.Settings, review: Review) -> None:
    if review.old is None and review.has_default_queue and not objects.labels(review.new).get(names.QUEUE_NAME):
        owner = objects.controller(review.new)
        if not (owner and chosen.can_own_workload(settings.group_kind(owner))):
            objects.set_label(review.new, names.QUEUE_NAME, keys.DEFAULT_QUEUE)


def _default_class(chosen: settings.Settings, review: Review) -> None:
    """As a job joins a queue. One with a Workload that somebody else made has that Workload's priority."""
    new = review.new
    if not review.has_default_class or (review.old and chosen.selects(review.old)):
        return
    if not (objects.labels(new).get(names.PRIORITY_CLASS) or ownership.prebuilt(new) or ownership.from_a_manager(new)):
        objects.set_label(new, names.PRIORITY_CLASS, keys.DEFAULT_PRIORITY_CLASS)


def _respell_fractions(kind: Kind, body: Object) -> None:
    if kind.described.name in description.built_in():
        fractions.respell(body.get("spec"))
        return
    for slot in _readable_slots(kind, body):  # elsewhere in an admin's kind, a number may be just that
        fractions.respell(slot.template)


def _is_child(chosen: settings.Settings, review: Review) -> bool:
    """Anyone can write an owner reference, so one that its controller did not write is marked, for good."""
    new, old = review.new, review.old
    owner = objects.controller(new)
    if owner is None or not (chosen.can_own_workload(settings.group_kind(owner)) or ray.is_cleanup_job(new)):
        verified = True
    elif old and chosen.selects(old) and (objects.controller(old) or {}).get("uid") == owner["uid"]:
        verified = keys.OWNER_UNVERIFIED not in objects.annotations(old)
    else:
        verified = review.by_owners_controller
    objects.set_annotation(new, keys.OWNER_UNVERIFIED, None if verified else "true")
    return verified and review.queued_ancestor


def _marked(kind: Kind, body: Object) -> bool:
    """Whether the job's Pods would be taken for those of its Workload."""
    return any(templates.started(slot.template) for slot in _readable_slots(kind, body))


def _readable_slots(kind: Kind, body: Object) -> list[Slot]:
    try:
        return kind.slots(body)
    except Unreadable:
        return []


def _parent_slots(parent: Object) -> list[Slot]:
    if parent["kind"] == leader_worker_set.RESOURCE.kind:
        return leader_worker_set.slots(parent)
    together = parent["spec"].get("replicas", 1) if parent["kind"] == "StatefulSet" else 1
    return [Slot("main", together, parent["spec"]["template"], ("spec", "template"))]


def _pod_slots(body: Object) -> list[Slot]:
    total = objects.positive(objects.annotations(body).get(keys.GROUP_TOTAL, "1"), keys.GROUP_TOTAL)
    return [Slot("main", total, body)]


def _starts_more(kind: Kind, old: Object, new: Object) -> bool:
    """Whether the update would start pods that the job, as it was, does not account for."""
    if kind.suspended(new) or kind.outcome(old):
        return False
    if kind.suspended(old):
        return True
    if kind.derived:
        return False  # `restartOn` covers whatever its templates depend on
    before = {slot.name: slot for slot in kind.slots(old)}
    return any(
        (was := before.get(slot.name)) is None
        or (slot.count > was.count and not growth_rules.waits_at_the_gate(slot))
        or growth_rules.waits_at_the_gate(slot) != growth_rules.waits_at_the_gate(was)
        or templates.demand(slot.template) != templates.demand(was.template)
        or templates.node_selector(slot.template) != templates.node_selector(was.template)
        or templates.has_gate(slot.template, keys.TOPOLOGY_GATE) != templates.has_gate(was.template, keys.TOPOLOGY_GATE)
        for slot in kind.slots(new)
    )
