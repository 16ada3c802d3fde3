"""Acting on a nomination: admit, preempt, or put the workload back. Quota is charged here, before any write."""

import math

from sluiceway.core import admission_checks
from sluiceway.core.flavors import flavor_assignment, placed_flavors
from sluiceway.core.flavors.flavor_assignment import Assignment, Mode
from sluiceway.core.pending import needs
from sluiceway.core.pending_reasons import Cause
from sluiceway.core.policy import backfill
from sluiceway.core.preemption import held_quota
from sluiceway.core.requests import charges
from sluiceway.core.scheduler.nominations import Nomination
from sluiceway.core.state import inadmissible_set
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.cycle_state import FlavorScan
from sluiceway.core.state.queues import CohortTree
from sluiceway.core.state.workload_state import HeldQuota
from sluiceway.core.sync import accounting, node_claims


def admit(state: ClusterState, nomination: Nomination, chosen: Assignment) -> None:
    queue, workload, now = nomination.queue, nomination.workload, nomination.now
    admission = flavor_assignment.admission(queue, nomination.requests, chosen.counts, chosen.flavors)
    if queue.layouts:
        admission = placed_flavors.with_places(queue, admission, chosen.placed)
    checks = admission_checks.synced(workload.record.status.admission_checks, queue, admission, now)
    _count_against_slots(state, nomination, chosen)
    workload.assumed = charges.AssumedAdmission(
        admission,
        admission_checks.all_ready(checks) and not node_claims.is_delayed(admission),
        now,
        workload.record.generation,
        chosen.placed.by_name() if chosen.placed else {},
        workload.standing.over_budget,
    )
    accounting.update(state, workload)


def preempt(state: ClusterState, nomination: Nomination) -> None:
    workload, chosen = nomination.workload, nomination.assignment
    _count_against_slots(state, nomination, chosen)
    held = HeldQuota(workload, nomination.queue.name, chosen.counts, chosen.flavors, chosen.usage, {}, chosen.placed)
    held_quota.start(state, held, nomination.victims)
    accounting.update(state, workload)
    state.due_reasons.setdefault(workload.uid, nomination.now)
    if nomination.tree.backfill:
        nomination.tree.backfill.stale = True  # its victims end early


def offer_to_preemptor(state: ClusterState, tree: CohortTree, held: HeldQuota, now: float) -> None:
    """Admit it if it fits by now, in any flavor. Give up its held quota if that can no longer be had."""
    queue = tree.by_name[held.queue]
    unheld = tree.planned.trial()
    unheld.add(queue, held.usage, -1)
    for victim in held.victims.values():
        assert victim.charge is not None
        unheld.add(tree.by_name[victim.charge.queue], victim.charge.usage)
    tree.effort.candidates += len(held.victims)
    nomination = Nomination(queue, held.workload, now)
    found, fits_later = nomination.without_preempting(held, unheld), unheld.fits(queue, held.usage)
    nodes = nomination.nodes
    if found.mode is not Mode.FIT and fits_later and tree.actual.fits(queue, held.usage):
        same = Assignment(held.counts, held.flavors, held.usage)
        if nodes is None or nodes.place_as_held(held, same):
            found = same
    if found.mode is Mode.FIT and not state.admission_blocked:
        held_quota.end(state, held, spare_victims=True)
        held.workload.preempted_at = now
        admit(state, nomination, found)
        if tree.backfill:
            tree.backfill.stale = True  # its slots had counted the held quota already
    elif held.victims or (fits_later and (nodes is None or nodes.has_place_later(held))):
        accounting.set_reason(state, held.workload, held_quota.reason(held))
    else:
        held_quota.end(state, held, spare_victims=True)
        accounting.update(state, held.workload)


def lose(state: ClusterState, nomination: Nomination) -> None:
    """An earlier head of the cycle took what it wanted, so it tries again in the next."""
    workload, resume_at = nomination.workload, nomination.assignment.resume_at
    _wait_for_room(state, nomination)
    nomination.queue.preemption_skips = int(bool(nomination.victims))
    nomination.tree.cycle.scans[workload.uid] = FlavorScan(resume_at, lost=True)
    if workload.equivalence_class and not resume_at:
        nomination.queue.pending.return_turn(workload.equivalence_class)


def requeue(state: ClusterState, failed: Nomination) -> None:
    """Let a head go on with its flavors. Failing that, it blocks a strict queue, or its class becomes inadmissible."""
    cycle, queue, workload, resume_at = failed.tree.cycle, failed.queue, failed.workload, failed.assignment.resume_at
    eq_class = workload.equivalence_class
    assert eq_class is not None
    _wait_for_room(state, failed)
    if failed.protection_ends < math.inf:
        state.look_again(queue, failed.protection_ends)
    if resume_at:
        cycle.scans[workload.uid] = FlavorScan(resume_at, short=failed.assignment.short)
        if cycle.attempt(workload.uid) not in cycle.tried:
            return
        del cycle.scans[workload.uid]
    queue.pending.set_reason(eq_class, failed.pending_reason)
    cycle.unexplained[queue] = None
    if (failed.steps_aside or not queue.strict) and not eq_class.inadmissible:
        # A flavor scan that goes round in circles is never finished, so its workload counts as active, as in Kueue.
        queue.pending.set_inadmissible(eq_class, _needs(failed), shown_active=bool(resume_at))
        eq_class.steps_aside, failed.tree.wakeups.stale[queue] = failed.steps_aside, None
        cycle.tried.clear()


def _wait_for_room(state: ClusterState, nomination: Nomination) -> None:
    if nomination.nodes and nomination.nodes.wants_room:
        state.room_waiters[nomination.queue] = None


def _needs(failed: Nomination) -> inadmissible_set.Needs:
    if failed.obstacle is None:
        return needs.of_quota(
            failed.queue,
            failed.workload,
            failed.assignment.short,
            failed.now,
            room_too=bool(failed.nodes and failed.nodes.wants_room),
        )
    if failed.shortfall:
        return needs.of_budget(failed.shortfall)
    if failed.obstacle.cause is Cause.LIMIT_REACHED:
        return needs.under_limits(failed.queue, failed.workload)
    return inadmissible_set.NEVER


def _count_against_slots(state: ClusterState, nomination: Nomination, chosen: Assignment) -> None:
    queue, workload = nomination.queue, nomination.workload
    if nomination.tree.backfill and backfill.count_start(
        queue,
        workload,
        chosen.usage,
        sum(chosen.counts),
        nomination.now,
        chosen.placed.footprint if chosen.placed else {},
    ):
        state.mark_dirty(queue, freed=True)
