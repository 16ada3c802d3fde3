"""Acting on a nomination: admit, or preempt. Quota is charged here, before any write."""

import math

from sluiceway.api import slices
from sluiceway.core import admission_checks
from sluiceway.core.flavors import flavor_assignment, placed_flavors
from sluiceway.core.flavors.flavor_assignment import Assignment, Mode
from sluiceway.core.preemption import held_quota, slow_victims
from sluiceway.core.requests import charges
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import CohortTree
from sluiceway.core.state.workload_state import HeldQuota
from sluiceway.core.sync import accounting, node_claims, placed_slices


def admit(state: ClusterState, nomination: Nomination, chosen: Assignment) -> None:
    queue = nomination.queue
    workload = nomination.workload
    admission = flavor_assignment.admission(queue, nomination.requests, chosen.counts, chosen.flavors)
    if queue.layouts:
        admission = placed_flavors.with_places(queue, admission, chosen.placed)
        if slices.is_slice(workload.record):
            admission = placed_slices.whole(state, workload.record, admission)
    checks = admission_checks.synced(workload.record.status.admission_checks, queue, admission, nomination.now)
    workload.assumed = charges.AssumedAdmission(
        admission,
        admission_checks.all_ready(checks) and not node_claims.is_delayed(admission),
        nomination.now,
        workload.record.generation,
        chosen.placed.by_name() if chosen.placed else {},
        workload.standing.idle_only,
    )
    accounting.update(state, workload)


def preempt(state: ClusterState, nomination: Nomination) -> None:
    workload = nomination.workload
    chosen = nomination.assignment
    held = HeldQuota(workload, nomination.queue.name, chosen.counts, chosen.flavors, chosen.usage, {}, chosen.placed)
    held.whole = chosen.whole
    held.on_own_nodes = nomination.on_own_nodes
    held_quota.start(state, held, nomination.victims)
    accounting.update(state, workload)
    state.due_reasons.setdefault(workload.uid, nomination.now)
    state.look_again(nomination.queue, _given_up_at(nomination.tree, held, nomination.now))


def await_change(state: ClusterState, nomination: Nomination) -> None:
    """Have one that failed tried again when a protection ends, or nodes have more room."""
    if nomination.succeeds:
        return
    state.look_again(nomination.queue, nomination.protection_ends)
    if nomination.nodes and nomination.nodes.wants_room:
        state.room_waiters[nomination.queue] = None


def preemptors(tree: CohortTree) -> list[HeldQuota]:
    """Those whose victims are all gone come first."""
    return sorted(tree.held_quota.values(), key=lambda held: bool(held.victims))


def offer_to_preemptor(state: ClusterState, tree: CohortTree, held: HeldQuota, now: float) -> None:
    """Admit it if it fits by now, in any flavor. Give up its held quota if that can no longer be had."""
    queue = tree.by_name[held.queue]
    unheld = tree.planned.trial()
    unheld.add(queue, held.usage, -1)
    for victim in held.victims.values():
        assert victim.charge is not None
        unheld.add(tree.by_name[victim.charge.queue], victim.charge.usage)
    tree.effort.candidates += len(held.victims)
    nomination = Nomination(queue, held.workload, now, on_own_nodes=held.on_own_nodes)
    found = nomination.without_preempting(held, unheld)
    access = nomination.access
    usage = access.charged(held.whole) if access else held.usage
    fits_later = unheld.fits(queue, usage) and (access is None or access.allows(held.whole))
    nodes = nomination.nodes
    if found.mode is not Mode.FIT and fits_later and tree.actual.fits(queue, usage):
        same = Assignment(held.counts, held.flavors, held.usage)
        if nodes is None or nodes.place_as_held(held, same):
            found = same
    if found.mode is Mode.FIT:
        held_quota.end(state, held, spare_victims=True)
        admit(state, nomination, found)
        return
    given_up_at = _given_up_at(tree, held, now)
    if now < given_up_at and (held.victims or (fits_later and (nodes is None or nodes.has_place_later(held)))):
        accounting.set_reason(state, held.workload, held_quota.reason(held))
        state.look_again(queue, given_up_at)
        return
    held_quota.end(state, held, spare_victims=True)
    accounting.update(state, held.workload)
    if now >= given_up_at:
        tree.loop_guard.clear()
        if held.workload.equivalence_class:  # or another job has taken its place in its sweep
            queue.resuming[held.workload.uid] = held.workload
        state.mark_dirty(queue)


def _given_up_at(tree: CohortTree, held: HeldQuota, now: float) -> float:
    moments = (slow_victims.given_up_at(victim, tree.stop_within, now) for victim in held.victims.values())
    return min(moments, default=math.inf)
