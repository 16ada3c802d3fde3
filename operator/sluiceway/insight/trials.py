"""Changes that the job's owner could make. Each is offered only if the operator's own bid succeeds with it."""

import bisect
import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import Any

import msgspec

from sluiceway.api import names
from sluiceway.core import pending_reasons
from sluiceway.core.flavors import flavor_assignment
from sluiceway.core.pending import eligibility
from sluiceway.core.policy import backfill
from sluiceway.core.quota import quota_tree
from sluiceway.core.requests import workload_requests
from sluiceway.core.scheduler import head_order, heads, nominations
from sluiceway.core.state import queues, workload_state
from sluiceway.insight import shapes, situation, words
from sluiceway.insight.shapes import Action, Remedy


def remedies(seen: situation.Situation, entry: workload_state.WorkloadState) -> Iterator[shapes.Remedy]:
    if not seen.complete or entry.requests is None or entry.held_quota or entry.assumed:
        return
    if queue := seen.queue_of(entry):
        yield from _shorter_run(seen, entry, queue)
        yield from _fewer_pods(seen, entry)
        yield from _higher_priority(seen, entry)
    yield from _other_queues(seen, entry)


def first_success(seen: situation.Situation, entry: workload_state.WorkloadState, moments: list[float]) -> float | None:
    """The first of these times at which it would get its quota, if nothing else changed."""
    index = bisect.bisect_left(moments, True, key=lambda moment: _bid(seen, entry, now=moment) is not None)
    return moments[index] if index < len(moments) else None


def _shorter_run(
    seen: situation.Situation, entry: workload_state.WorkloadState, queue: queues.ClusterQueueState
) -> Iterator[Remedy]:
    binding = backfill.binding(queue.tree, queue, entry, seen.now) if queue.tree else []
    used = entry.record.status.accumulated_past_execution_time_seconds or 0
    for start in sorted({each.start for each in binding if each.start < math.inf}, reverse=True):
        seconds = math.floor(start - seen.now) + used
        if seconds > used and (bid := _bid(seen, entry, max_run_seconds=seconds)):
            limit = f"a run-time limit under {words.duration(seconds)} (label {names.MAX_EXEC_TIME})"
            yield Remedy(Action.SET_RUN_TIME, f"With {limit} it would {_outcome(bid)}.", seconds)
            return


def _fewer_pods(seen: situation.Situation, entry: workload_state.WorkloadState) -> Iterator[Remedy]:
    """Partial admission finds the largest count that succeeds."""
    assert entry.requests is not None
    if len(entry.requests.pod_sets) == 1 and entry.requests.pods > 1 and not entry.requests.fault:
        elastic = workload_requests.WorkloadRequests((dataclasses.replace(entry.requests.pod_sets[0], min_count=1),))
        if (bid := _bid(seen, entry, demand=elastic)) and (count := bid.assignment.counts[0]) < entry.requests.pods:
            fewer = f"{words.counted(count, 'pod')} in place of {entry.requests.pods}"
            yield Remedy(Action.SET_POD_COUNT, f"With {fewer} it would {_outcome(bid)}.", count)


def _higher_priority(seen: situation.Situation, entry: workload_state.WorkloadState) -> Iterator[Remedy]:
    classes = seen.world.catalog.workload_priority_classes
    for value, name in sorted((each.value, name) for name, each in classes.items()):
        if value > entry.record.priority and (bid := _bid(seen, entry, priority=value)):
            text = f"With the label {names.PRIORITY_CLASS}={name} it would {_outcome(bid)}."
            yield Remedy(Action.USE_PRIORITY_CLASS, text, name)
            return


def _other_queues(seen: situation.Situation, entry: workload_state.WorkloadState) -> Iterator[Remedy]:
    for name in sorted(seen.world.local_queues_in.get(entry.record.namespace, {})):
        if name != entry.record.queue_name and (bid := _bid(seen, entry, queue_name=name)):
            home = seen.queue_of(entry)
            line = seen.line(home.name) if home and home.strict and home.tree is bid.tree else {}
            frees_rivals = line.get(entry) == 1 and len(line) > 1
            doubt = ", unless those that it now holds up get there first" if frees_rivals else ""
            yield Remedy(Action.USE_QUEUE, f"In LocalQueue {name} it would {_outcome(bid)}{doubt}.", name)
            return


def _outcome(bid: nominations.Nomination) -> str:
    if not bid.victims:
        return "start now"
    return f"preempt {words.counted(len(bid.victims), 'workload')} and start"


def _bid(
    seen: situation.Situation,
    entry: workload_state.WorkloadState,
    *,
    demand: workload_requests.WorkloadRequests | None = None,
    now: float | None = None,
    **changes: Any,
) -> nominations.Nomination | None:
    """The bid of a changed copy of the workload, if it would get a turn and succeed."""
    world, demand, now = seen.world, demand or entry.requests, now or seen.now
    assert entry.counted is not None and demand is not None
    record = msgspec.structs.replace(entry.record, **changes)
    local = world.local_queues[f"{record.namespace}/{record.queue_name}"]
    standing = msgspec.structs.replace(entry.counted, local=local.key)
    trial = workload_state.WorkloadState(
        record, eligibility.order(world, record), demand, standing, report=entry.report
    )
    queue = local.queue
    if queue is None or queue.tree is None or queue.halted or world.admission_blocked:
        return None
    if eligibility.outside_queue(trial, local) or eligibility.outside_line(world, trial, demand, queue, now):
        return None
    if queue.strict and _stands_behind(seen, entry, queue, heads.rank(world, queue, local.key, trial.order)):
        return None
    bid = nominations.Nomination(world, queue.tree, queue, trial, now).make()
    return bid if bid.succeeds and _fits_beside_blocked_heads(seen, entry, bid) else None


def _fits_beside_blocked_heads(
    seen: situation.Situation, entry: workload_state.WorkloadState, bid: nominations.Nomination
) -> bool:
    """The blocked head of a strict queue bids in every round, and keeps what it needs from those after it."""
    rivals = [bid]
    for queue in bid.tree.queues:
        if queue is not bid.queue and queue.strict and not queue.halted:
            head = next((each for each in seen.line(queue.name) if each.equivalence_class and each is not entry), None)
            if head and queue.spec.preemption.reclaim_within_cohort != "Any":
                rivals.append(nominations.Nomination(seen.world, bid.tree, queue, head, bid.now).make())
    in_turn = head_order.fair(bid.tree, rivals) if seen.world.config.fair_sharing else head_order.classic(rivals)
    before = itertools.takewhile(lambda each: each is not bid, in_turn)
    keeping = [each for each in before if each.assignment.mode is not flavor_assignment.Mode.NO_FIT]
    for each in keeping:
        quota_tree.add(bid.tree.planned, each.queue, each.assignment.usage)
    fits = bid.still_fits()
    for each in keeping:
        quota_tree.add(bid.tree.planned, each.queue, each.assignment.usage, -1)
    return fits


def _stands_behind(
    seen: situation.Situation,
    entry: workload_state.WorkloadState,
    queue: queues.ClusterQueueState,
    rank: tuple[float, workload_state.Order],
) -> bool:
    for other in seen.line(queue.name):
        assert other.counted is not None
        aside = (
            other.equivalence_class
            and other.equivalence_class.parked
            and other.counted.cause is pending_reasons.Cause.LIMIT_REACHED
        )
        if other is not entry and not other.assumed and not aside:
            return heads.rank(seen.world, queue, other.counted.local, other.order) < rank
    return False
