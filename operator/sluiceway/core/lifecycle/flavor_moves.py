"""The writes by which a workload tries other flavors, and moves to one. `pending.other_flavors` says which."""

from typing import Any

from sluiceway.api import conditions, models, preemption_gates, times, variants
from sluiceway.core import admission_checks
from sluiceway.core.flavors import usable_flavors
from sluiceway.core.lifecycle.status_draft import Draft
from sluiceway.core.pending import other_flavors
from sluiceway.core.requests import charges, workload_requests
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState

_SECONDS_BETWEEN_CREATIONS = 60  # of one variant, where the API server refuses it or its name is taken
_SECONDS_REJECTED = 24 * 3600


def next_variant(state: ClusterState, parent: WorkloadState, draft: Draft) -> dict[str, Any] | None:
    """The manifest of the most preferred one that it lacks."""
    record = parent.record
    queue = other_flavors.queue_of(state, parent) if parent.charge and not parent.evicted else None
    if queue is None or queue.halted or not draft.passed(other_flavors.stays_until(queue, parent)):
        return None
    asked_at = state.families.asked_at.setdefault(parent.uid, {})
    for variant in other_flavors.in_play(state, parent):
        asked_at.pop(variants.flavor_of(variant.record), None)
    present = {variants.flavor_of(variant.record) for variant in state.families.variants_of(parent.uid)}
    lacking = [flavor for flavor in other_flavors.worth_trying(state, parent) if flavor not in present]
    usable = _usable(state, queue, parent) if lacking else set()
    for flavor in lacking:
        if flavor in usable and draft.passed(asked_at.get(flavor, 0) + _SECONDS_BETWEEN_CREATIONS):
            asked_at[flavor] = draft.now
            draft.passed(draft.now + _SECONDS_BETWEEN_CREATIONS)
            return variants.manifest(record, flavor, workload_requests.wanted_counts(record))
    return None


def give_way(state: ClusterState, parent: WorkloadState, draft: Draft) -> bool:
    """Have it give its own quota back, if a variant is ready."""
    winner = None if parent.preemption else other_flavors.winner(state, parent)
    if winner is None:
        return False
    message = f"It moves to flavor {variants.flavor_of(winner.record)}"
    if draft.is_true(conditions.ADMITTED):
        draft.evict(variants.MIGRATION, f"{message}, which its ClusterQueue prefers")
    else:
        draft.queue_again(f"{message}, which was ready first")
    return True


def take_over(state: ClusterState, parent: WorkloadState, draft: Draft) -> charges.AssumedAdmission | None:
    """The admission of a variant that is ready. Its checks' answers are put into the draft."""
    winner = None if parent.record.status.admission else other_flavors.winner(state, parent)
    if winner is None:
        return None
    status = winner.record.status
    assert status.admission
    backoff = draft.status.requeue_state
    count = models.RequeueState(count=backoff.count) if backoff and backoff.count else None
    draft.update(admission_checks=status.admission_checks, requeue_state=count)
    if draft.condition(conditions.REQUEUED):
        draft.put(conditions.REQUEUED, True, variants.MIGRATION, "It has quota in another flavor")
    generation = parent.record.generation
    return charges.AssumedAdmission(status.admission, True, draft.now, generation, idle_only=status.over_budget or "")


def survive_rejection(state: ClusterState, parent: WorkloadState, draft: Draft) -> None:
    """A check that applies to only some flavors turns the workload away from the one that it holds, and no other."""
    rejected = admission_checks.having(draft.status.admission_checks, "Rejected")
    queue = other_flavors.queue_of(state, parent) if rejected and draft.status.admission else None
    if queue is None or not all(queue.checks.get(check.name) for check in rejected):
        return
    marks = draft.status.out_of_stock_flavors
    own = variants.held_flavors(parent.record) - {mark.name for mark in marks}
    if own and _usable(state, queue, parent) - own:
        until = times.stamp(draft.now + _SECONDS_REJECTED)
        added = (models.OutOfStockFlavor(name=flavor, until=until) for flavor in sorted(own))
        draft.update(out_of_stock_flavors=(*marks, *added))
        draft.evict("AdmissionCheck", f"Its flavor was rejected by {admission_checks.describe(rejected)}")


def is_spent(state: ClusterState, variant: WorkloadState, draft: Draft) -> bool:
    """Whether to delete it. One whose checks its parent runs on finishes instead, and stays for as long as that."""
    if other_flavors.is_in_play(state, variant):
        return False
    parent = other_flavors.parent_of(state, variant)
    status = variant.record.status
    if not (parent and status.admission_checks and status.admission and other_flavors.is_superseded(state, variant)):
        return True
    if not draft.is_true(conditions.FINISHED) and status.admission == parent.record.status.admission:
        draft.put(conditions.FINISHED, True, variants.TAKEN_OVER, f"Workload {parent.record.name} took its quota over")
    return not draft.is_true(conditions.FINISHED)


def let_preempt(state: ClusterState, variant: WorkloadState, draft: Draft) -> None:
    """One variant at a time, the most preferred first."""
    gate = preemption_gates.OF_VARIANTS
    parent = other_flavors.parent_of(state, variant)
    if parent is None or preemption_gates.waits_at(variant.record, gate) is None:
        return
    rivals = other_flavors.in_play(state, parent)
    for ahead in rivals[: rivals.index(variant)]:
        untried = ahead.record.condition(conditions.QUOTA_RESERVED) is None
        if untried or preemption_gates.waits_at(ahead.record, gate) is not None:
            return
    if any(rival.sending for rival in rivals):
        return  # that write may open its gate
    if draft.passed(preemption_gates.next_turn((rival.record for rival in rivals), gate)):
        draft.update(preemption_gates=preemption_gates.with_open(draft.status.preemption_gates, gate, draft.now))


def _usable(state: ClusterState, queue: ClusterQueueState, parent: WorkloadState) -> set[str]:
    """The flavors that suit all its Pods. Their quota plays no part, since a variant is woken when that changes."""
    requests = state.request_cache.of(parent.record)
    return {
        name
        for name, flavor in queue.flavors.items()
        if name not in requests.out_of_stock
        and not any(usable_flavors.misfit(flavor, pod_set.needs) for pod_set in requests.pod_sets)
    }
