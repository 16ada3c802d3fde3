"""What a request's conditions mean for the check. The first that applies decides.

Failed, or out of time      Retry, or Rejected once the retries are used up
CapacityRevoked             Rejected
BookingExpired              as Failed, until the workload is admitted
Provisioned                 Ready
anything else               Pending
"""

import enum
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sluiceway.api import conditions, limits, models, records, times
from sluiceway.api.models import schema
from sluiceway.checks import states
from sluiceway.checks.provisioning import stored
from sluiceway.checks.provisioning.requests import Wanted

CONSUMES = "autoscaling.x-k8s.io/consume-provisioning-request"
CLASS_NAME = "autoscaling.x-k8s.io/provisioning-class-name"

State = models.AdmissionCheckState
Marks = tuple[models.OutOfStockFlavor, ...]
Choices = Sequence[Sequence[str]]
"""For each resource group that the workload draws on, the flavors that it could be given."""


class Outcome(enum.Enum):
    """All but the last are the request's conditions."""

    PROVISIONED = "Provisioned"
    FAILED = "Failed"
    BOOKING_EXPIRED = "BookingExpired"
    CAPACITY_REVOKED = "CapacityRevoked"
    TIMED_OUT = "TimedOut"


@dataclass(frozen=True, slots=True)
class Answer:
    state: State
    outcome: Outcome | None = None  # if this answer is the news of one
    out_of_stock: Marks | None = None  # the Workload's new list
    look_again_at: float | None = None


def to_request(wanted: Wanted, state: State, request: stored.Request, choices: Choices, now: float) -> Answer:
    said, admitted = request.messages, wanted.workload.is_true(conditions.ADMITTED)
    if "Failed" in request.holds:
        return _failure(wanted, state, Outcome.FAILED, f"failed: {said['Failed']}", choices, now)
    if "CapacityRevoked" in request.holds:
        message = f"The nodes of ProvisioningRequest {wanted.name} were taken back: {said['CapacityRevoked']}"
        return Answer(states.changed(state, "Rejected", message, now), Outcome.CAPACITY_REVOKED)
    if admitted and state.state == "Ready":
        return Answer(state)
    if "BookingExpired" in request.holds and not admitted:
        return _failure(wanted, state, Outcome.BOOKING_EXPIRED, f"expired: {said['BookingExpired']}", (), now)
    if "Provisioned" in request.holds:
        return Answer(state) if state.state == "Ready" else _provisioned(wanted, state, request, now)
    message = said.get("Provisioned") or f"Waiting for the autoscaler to serve ProvisioningRequest {wanted.name}"
    return _waiting(wanted, states.changed(state, "Pending", message, now), request.created, choices, now)


def to_obstacle(wanted: Wanted, state: State, obstacle: str, choices: Choices, now: float) -> Answer:
    """The request cannot be made for now."""
    opening = f"ProvisioningRequest {wanted.name} cannot be created: "
    # The time-out runs from the first refusal, so that an operator that was down has not used it up.
    since = state.last_transition_time if state.message.startswith(opening) else times.stamp(now)
    pending = states.changed(state, "Pending", opening + obstacle, now, last_transition_time=since)
    return _waiting(wanted, pending, times.seconds(since), choices, now, obstacle)


def to_invalid(wanted: Wanted, state: State, refusal: str, now: float) -> Answer:
    """Sending it again would not help, so no quota is held meanwhile."""
    return _failure(wanted, state, Outcome.FAILED, f"cannot be created: {refusal}", (), now)


def out_of_stock(workload: records.Workload, given: Sequence[Answer]) -> Marks:
    """The Workload's list once these answers are stored."""
    lists = (answer.out_of_stock for answer in given if answer.out_of_stock is not None)
    return next(lists, workload.status.out_of_stock_flavors)


def _waiting(wanted: Wanted, state: State, since: float, choices: Choices, now: float, obstacle: str = "") -> Answer:
    limit = wanted.config.timeout_seconds
    if limit is None or wanted.workload.is_true(conditions.ADMITTED):
        return Answer(state)
    if now < since + limit:
        return Answer(state, look_again_at=since + limit)
    why = f"could not be created within {limit} s: {obstacle}" if obstacle else f"was not served within {limit} s"
    return _failure(wanted, state, Outcome.TIMED_OUT, why, choices, now)


def _provisioned(wanted: Wanted, state: State, request: stored.Request, now: float) -> Answer:
    selector = {}
    for rule in wanted.config.pod_set_updates.node_selector if wanted.config.pod_set_updates else ():
        detail = rule.value_from_provisioning_class_detail
        if detail in request.details:
            selector[rule.key] = request.details[detail]
            if not re.fullmatch(schema.LABEL_VALUE, selector[rule.key]):
                why = f"has a provisioningClassDetails[{detail}] that is not a label value"
                return _failure(wanted, state, Outcome.FAILED, why, (), now)
    annotations = {CONSUMES: request.name, CLASS_NAME: request.class_name}
    updates = tuple(
        models.PodSetUpdate(name=need.pod_set.name, annotations=annotations, node_selector=selector)
        for need in wanted.needs
    )
    ready = states.changed(state, "Ready", request.messages["Provisioned"], now, pod_set_updates=updates)
    return Answer(ready, Outcome.PROVISIONED)


def _failure(wanted: Wanted, state: State, outcome: Outcome, why: str, choices: Choices, now: float) -> Answer:
    """Without `choices`, the failure says nothing about the flavor."""
    strategy, fallback = wanted.config.retry_strategy, wanted.config.flavor_fallback
    message = f"ProvisioningRequest {wanted.name} {why}"
    if wanted.attempt > strategy.backoff_limit_count:
        return Answer(states.changed(state, "Rejected", f"No retry is left. {message}", now), outcome)
    marks = _passed_over(wanted, choices, now + fallback.avoid_seconds) if fallback and choices else None
    backoff = min(strategy.backoff_base_seconds * 2 ** min(wanted.attempt - 1, 32), strategy.backoff_max_seconds)
    delay = 0 if marks else max(0, backoff)
    then = "in another flavor" if marks else f"in {delay} s"
    retry = states.changed(state, "Retry", f"Retrying {then}. {message}", now, requeue_after_seconds=delay)
    return Answer(retry, outcome, marks)


def _passed_over(wanted: Wanted, choices: Choices, until: float) -> Marks:
    """The flavors that have failed in this round. Empty once no other is left, so that the next round tries all."""
    managed = wanted.config.managed_resources  # a shortage of GPUs is not held against the flavor of the CPUs
    assigned = (pair for need in wanted.needs for pair in need.flavors.items())
    failed = {flavor for resource, flavor in assigned if not managed or resource in managed}
    marks = {each.name: each for each in wanted.workload.status.out_of_stock_flavors}
    marks |= {name: models.OutOfStockFlavor(name=name, until=times.stamp(until)) for name in sorted(failed)}
    another = any(failed.intersection(group) and not marks.keys() >= set(group) for group in choices)
    return tuple(marks.values())[-limits.OUT_OF_STOCK_FLAVORS :] if another else ()
