"""What an explanation says about the slices of an elastic job."""

from collections.abc import Iterator

from sluiceway.api import conditions, names, slices
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.shapes import Action, Remedy
from sluiceway.insight.text import words
from sluiceway.jobs import keys


def notes(seen: situation.Situation, entry: view.WorkloadState) -> list[str]:
    record = entry.record
    running = None if record.is_true(conditions.ADMITTED) else seen.world.slices.replaced_by(record)
    if not (running and running.record.is_true(conditions.ADMITTED)):
        return []
    held = slices.held_counts(running.record)
    more = sum(max(0, each.count - held.get(each.name, 0)) for each in record.pod_sets)
    return [f"The job runs with {words.counted(sum(held.values()), 'pod')}, and waits for quota for {more} more."]


def remedies(entry: view.WorkloadState, fitting: int) -> Iterator[shapes.Remedy]:
    """`fitting` more pods could start now."""
    assert entry.requests is not None
    if fitting < entry.requests.pods and entry.record.annotations.get(names.PARTIAL_GROWTH) != "true":
        (total,) = entry.requests.with_running((fitting,))
        how = f'At {words.counted(total, "pod")}, or with the annotation {keys.PARTIAL_GROWTH}: "true"'
        yield Remedy(Action.SET_POD_COUNT, f"{how}, it would get quota for {fitting} more now.", total)


def newest_last(entry: view.WorkloadState) -> tuple[bool, bool]:
    """Several slices can be made within a second."""
    finished = entry.record.is_true(conditions.FINISHED)
    return not (finished and finished.reason == slices.REPLACED), not entry.record.is_true(conditions.ADMITTED)
