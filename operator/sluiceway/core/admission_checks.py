"""Admission checks: which apply to a workload, and what their states add up to."""

import msgspec

from sluiceway.api import models, times
from sluiceway.core.state.queues import ClusterQueueState

States = tuple[models.AdmissionCheckState, ...]

_LEAST_PAUSE_SECONDS = 5  # so that a controller which answers Retry at once is not asked in a loop


def applicable(queue: ClusterQueueState, admission: models.Admission | None) -> list[str]:
    """Before a reservation, the checks that cover every flavor. After it, those that cover an assigned one."""
    if admission is None:
        return sorted(name for name, flavors in queue.checks.items() if not flavors or flavors >= queue.flavors.keys())
    assigned = {flavor for pod_set in admission.pod_set_assignments for flavor in pod_set.flavors.values()}
    return sorted(name for name, flavors in queue.checks.items() if not flavors or flavors & assigned)


def synced(states: States, queue: ClusterQueueState, admission: models.Admission | None, now: float) -> States:
    if not states and not queue.checks:
        return states
    known, names = {state.name: state for state in states}, applicable(queue, admission)
    if admission is None:  # a check on only some flavors must not lose count of its retries between reservations
        names = sorted({*names, *(each.name for each in states if each.retry_count and each.name in queue.checks)})
    if known.keys() == set(names):
        return states
    return tuple(
        known.get(name)
        or models.AdmissionCheckState(name=name, state="Pending", last_transition_time=times.stamp(now), message="")
        for name in names
    )


def all_ready(states: States) -> bool:
    return all(state.state == "Ready" for state in states)


def having(states: States, wanted: str) -> States:
    return tuple(state for state in states if state.state == wanted)


def describe(states: States) -> str:
    return ", ".join(f"{state.name} ({state.message})" if state.message else state.name for state in states)


def retry_at(states: States) -> float | None:
    """The latest time until which a check in Retry asked the workload to wait."""
    delayed = [state for state in having(states, "Retry") if state.requeue_after_seconds]
    return max((times.seconds(s.last_transition_time) + (s.requeue_after_seconds or 0) for s in delayed), default=None)


def ask_again_at(states: States) -> float | None:
    """When a Retry is over that evicted nothing, because the workload was evicted already or held no quota."""
    if having(states, "Rejected"):
        return None
    ends = (
        times.seconds(state.last_transition_time) + max(state.requeue_after_seconds or 0, _LEAST_PAUSE_SECONDS)
        for state in having(states, "Retry")
    )
    return max(ends, default=None)


def reset(states: States, now: float) -> States:
    return tuple(
        state
        if state.state == "Pending"
        else msgspec.structs.replace(
            state,
            state="Pending",
            last_transition_time=times.stamp(now),
            message=f"Pending again for the next reservation; it was {state.state}",
            requeue_after_seconds=None,
            retry_count=models.one_more(state.retry_count) if state.state == "Retry" else None,
            pod_set_updates=(),
        )
        for state in states
    )
