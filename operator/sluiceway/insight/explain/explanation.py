"""Why one workload waits: the main reason, and everything behind it."""

import itertools

import msgspec

from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import (
    growth,
    history,
    making_room,
    needs,
    other_flavors,
    own_holds,
    placement,
    policies,
    provisioning,
    reclaiming,
    remedies,
    reserving,
    stopping,
    timeline,
    victims,
)
from sluiceway.insight.reports import rows
from sluiceway.insight.shapes import State
from sluiceway.insight.text import naming, quotes

_PASS_CONFIG = "The operator's Configuration could not be read, so its defaults are assumed: pass it with --config."


def of(seen: situation.Situation, entry: view.WorkloadState) -> shapes.Explanation:
    return msgspec.structs.replace(_of_the_present(seen, entry), timeline=timeline.of(seen, entry))


def _of_the_present(seen: situation.Situation, entry: view.WorkloadState) -> shapes.Explanation:
    row, queue = rows.of(seen, entry), seen.queue_of(entry)
    _, cause, _ = rows.verdict(seen, entry)
    if not seen.complete or queue is None or row.state is State.FINISHED:
        source = "Computed" if seen.complete else "Operator"
        return shapes.Explanation(
            workload=row,
            source=source,
            placement=placement.of(seen, entry),
            history=history.of(seen, entry),
            remedies=remedies.of(seen, entry, cause, []),
            notes=own_holds.notes(seen, entry)
            + growth.notes(seen, entry)
            + other_flavors.notes(seen, entry)
            + provisioning.notes(entry)
            + placement.notes(seen, entry, []),
        )
    if moves := making_room.under_way(seen, entry):
        # Moves that have begun are not decided again here, so the reason that was worked out knows nothing of them.
        reason = "Waiting for other workloads to move out of its way"
        return shapes.Explanation(
            workload=msgspec.structs.replace(row, cause=view.Cause.PREEMPTING.value, reason=reason),
            source="Computed",
            preemption=moves,
            policy=policies.of_workload(seen, entry, queue),
            history=history.of(seen, entry),
        )
    options = needs.options(seen, entry, queue)
    takes_turns = row.state is State.WAITING or cause is view.Cause.BEHIND_BLOCKED_HEAD
    short = needs.short_pairs(options) if takes_turns else set()
    ahead = itertools.islice(seen.line(queue.name), row.position - 1 if row.position and takes_turns else 0)
    holders = needs.holders(queue, short) if short else []
    if borrows := reclaiming.obstacle(seen, entry, queue, options) if short else None:
        row = msgspec.structs.replace(row, reason=f"{row.reason}. {borrows.sentence}")
    no_room = placement.obstacles(seen, entry, cause)
    more = [*placement.remedies(no_room, cause), *(borrows.remedies if borrows else ())]
    return shapes.Explanation(
        workload=row,
        source="Computed",
        flavors=options,
        placement=placement.of(seen, entry),
        topology=no_room,
        holders=rows.some(seen, holders),
        ahead=rows.some(seen, ahead),
        preemption=victims.of(seen, entry, queue, short, borrows=borrows is not None),
        policy=[] if row.state is State.BLOCKED else policies.of_workload(seen, entry, queue),
        history=history.of(seen, entry),
        remedies=remedies.of(seen, entry, cause, options, more),
        notes=own_holds.notes(seen, entry)
        + stopping.notes(seen, entry, holders)
        + reserving.notes(seen, entry, queue)
        + growth.notes(seen, entry)
        + other_flavors.notes(seen, entry)
        + provisioning.notes(entry)
        + placement.notes(seen, entry, no_room)
        + _doubts(seen, entry),
    )


def config_notes(seen: situation.Situation) -> list[str]:
    """Unknown settings matter once the operator's stored reasons differ from those worked out here."""
    if seen.config_known or not seen.complete:
        return []
    differs = any(_contradiction(entry) for entry in seen.decided.workloads.values())
    return [_PASS_CONFIG] if differs or seen.proposed else []


def _contradiction(entry: view.WorkloadState) -> view.PendingReason | None:
    stored = view.stored_reason(entry.record)
    if stored is None or stored.cause is view.Cause.NOT_TRIED or entry.requests is None:
        return None
    return None if entry.pending_reason and entry.pending_reason.cause is stored.cause else stored


def _doubts(seen: situation.Situation, entry: view.WorkloadState) -> list[str]:
    notes = []
    if stored := _contradiction(entry):
        notes.append(f"The operator last wrote another reason: {quotes.pending(seen, entry, stored)}.")
    if entry.assumed and entry.uid not in seen.proposed:
        notes.append("The operator has not admitted it yet. If that lasts, check that the operator is running.")
    if entry.preemption:
        preemptor = seen.world.workloads.get(entry.preemption.by_uid)
        who = naming.one(seen, preemptor) if preemptor else "another workload"
        notes.append(f"It is about to be preempted, to make room for {who}.")
    return notes
