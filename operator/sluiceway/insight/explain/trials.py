"""Changes that the job's owner could make. Each is offered only if the scheduler's own code admits the job with it."""

import bisect
import dataclasses
import math
from collections.abc import Iterator

from sluiceway.api import checkpoints, names
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import growth
from sluiceway.insight.shapes import Action, Remedy
from sluiceway.insight.text import words
from sluiceway.jobs import class_access


def remedies(seen: situation.Situation, entry: view.WorkloadState) -> Iterator[shapes.Remedy]:
    if not seen.complete or entry.requests is None or entry.held_quota or entry.assumed:
        return
    if queue := seen.queue_of(entry):
        if not entry.requests.grows:  # a running job can change neither its limit nor its queue
            yield from _shorter_run(seen, entry, queue)
            yield from _taking_turns(seen, entry, queue)
        yield from _fewer_pods(seen, entry)
        yield from _higher_priority(seen, entry)
    if not entry.requests.grows:
        yield from _other_queues(seen, entry)


def first_success(seen: situation.Situation, entry: view.WorkloadState, moments: list[float]) -> float | None:
    """The first of these times at which it would get its quota, if nothing else changed."""
    index = bisect.bisect_left(moments, True, key=lambda moment: view.start_with(seen.world, entry, moment) is not None)
    if queue := seen.queue_of(entry):
        view.rewind_turns(queue, seen.now)
    return moments[index] if index < len(moments) else None


def _shorter_run(
    seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState
) -> Iterator[Remedy]:
    binding = view.binding_holds(queue, entry, seen.now)
    used = entry.record.status.accumulated_past_execution_time_seconds or 0
    for start in sorted({each.start for each in binding if each.start < math.inf}, reverse=True):
        seconds = math.floor(start - seen.now) + used
        if seconds > used and (found := view.start_with(seen.world, entry, seen.now, max_run_seconds=seconds)):
            limit = f"a run-time limit under {words.duration(seconds)} (label {names.MAX_EXEC_TIME})"
            text = f"With {limit} it would {_outcome(found)}."
            if used:
                what = (
                    "the rest of its work" if view.resumption(queue, entry.record) else "all its work, from the start"
                )
                left = words.duration(seconds - used)
                text += f" Its earlier runs count against a limit of its own, which leaves {left} for {what}."
            yield Remedy(Action.SET_RUN_TIME, text, seconds)
            return


def _taking_turns(
    seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState
) -> Iterator[Remedy]:
    resumable = queue.policy.resumable
    if resumable is None or not resumable.turn or view.takes_turns(queue, entry):
        return
    if found := view.start_with(seen.world, entry, seen.now, checkpoint_seconds=0):
        annotation = f"{names.CHECKPOINT}={checkpoints.ON_SIGTERM}"
        yield Remedy(
            Action.FIX,
            f"If it can save its work when told to stop, say so with the annotation {annotation}. "
            f"It would then {_outcome(found)}, and later give way in its turn.",
        )


def _fewer_pods(seen: situation.Situation, entry: view.WorkloadState) -> Iterator[Remedy]:
    """Partial admission finds the largest count that succeeds."""
    assert entry.requests is not None
    if len(entry.requests.pod_sets) == 1 and entry.requests.pods > 1 and not entry.requests.fault:
        elastic = view.WorkloadRequests((dataclasses.replace(entry.requests.pod_sets[0], min_count=1),))
        found = view.start_with(seen.world, entry, seen.now, elastic)
        if found and entry.requests.grows:
            yield from growth.remedies(entry, found.counts[0])
        elif found and (count := found.counts[0]) < entry.requests.pods:
            fewer = f"{words.counted(count, 'pod')} in place of {entry.requests.pods}"
            yield Remedy(Action.SET_POD_COUNT, f"With {fewer} it would {_outcome(found)}.", count)


def _higher_priority(seen: situation.Situation, entry: view.WorkloadState) -> Iterator[Remedy]:
    classes = seen.world.catalog.workload_priority_classes
    for value, name in sorted((each.value, name) for name, each in classes.items() if _is_open(seen, entry, name)):
        if value > entry.record.priority and (found := view.start_with(seen.world, entry, seen.now, priority=value)):
            text = f"With the label {names.PRIORITY_CLASS}={name} it would {_outcome(found)}."
            yield Remedy(Action.USE_PRIORITY_CLASS, text, name)
            return


def _is_open(seen: situation.Situation, entry: view.WorkloadState, name: str) -> bool:
    """A class that is kept for some users may not be for whoever asks."""
    named = class_access.Class(class_access.FOR_WORKLOADS, name)
    annotations = seen.world.catalog.class_annotations(*named)
    return not class_access.refusal(named, annotations, entry.record.namespace, class_access.ANYBODY)


def _other_queues(seen: situation.Situation, entry: view.WorkloadState) -> Iterator[Remedy]:
    for name in sorted(seen.world.local_queues_in.get(entry.record.namespace, {})):
        if name != entry.record.queue_name and (found := view.start_with(seen.world, entry, seen.now, queue_name=name)):
            home = seen.queue_of(entry)
            line = seen.line(home.name) if home and home.strict and home.tree is found.queue.tree else {}
            frees_rivals = line.get(entry) == 1 and len(line) > 1
            doubt = ", unless those that it now holds up get there first" if frees_rivals else ""
            yield Remedy(Action.USE_QUEUE, f"In LocalQueue {name} it would {_outcome(found)}{doubt}.", name)
            return


def _outcome(start: view.Start) -> str:
    return f"preempt {words.counted(start.victims, 'workload')} and start" if start.victims else "start now"
