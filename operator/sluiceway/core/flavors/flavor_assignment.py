"""Choosing a flavor for each thing a workload asks for."""

import enum
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from sluiceway.api import models, quantity
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests import group_requests
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.topology.placing import Placed, Problem


class Mode(enum.IntEnum):
    NO_FIT = 0
    NO_VICTIMS = 1  # it is entitled to preempt, and nobody can be preempted
    PREEMPT = 2  # some victims are in its own queue
    RECLAIM = 3  # all victims are in other queues
    FIT = 4


class FlavorFit(NamedTuple):
    mode: Mode
    borrow_level: int


# For some group requests, the place among their flavors at which the next try goes on.
Scan = dict[int, int]

# How an amount of one pair could be had.
Judge = Callable[[FlavorResource, int], FlavorFit]

NO_FIT = FlavorFit(Mode.NO_FIT, 0)


@dataclass(slots=True)
class Assignment:
    counts: tuple[int, ...]
    flavors: list[dict[str, str]]  # for each pod set, by resource
    usage: Usage = field(default_factory=dict)
    mode: Mode = Mode.FIT
    borrow_level: int = 0
    contested: set[FlavorResource] = field(default_factory=set)  # the chosen pairs that need preemption
    # In every flavor that was tried for a group request that did not fit.
    short: set[FlavorResource] = field(default_factory=set)
    resume_at: Scan = field(default_factory=dict)
    problem: Problem | None = None  # what must be placed on nodes
    placed: Placed | None = None
    whole: Usage = field(default_factory=dict)  # where capacity is set aside, `usage` is only the rest of this


# How the pods of an assignment, which may be unfinished, could get a place on nodes.
NodeJudge = Callable[[Assignment], Mode]


def assign(
    queue: ClusterQueueState,
    usable: group_requests.UsableFlavors,
    counts: tuple[int, ...],
    judge: Judge,
    resume_at: Scan | None = None,
    on_nodes: NodeJudge | None = None,
) -> Assignment:
    result = Assignment(counts, [{} for _ in counts])
    policy = queue.spec.flavor_fungibility
    rank = _borrowing_last if policy.preference == "PreemptionOverBorrowing" else _preemption_last
    for number, request in enumerate(usable.groups):
        amounts = request.amounts(counts)
        start = resume_at.get(number, 0) if resume_at else 0
        best, chosen, fits, short = NO_FIT, "", {}, []
        for place, flavor in request.flavors:
            if place < start:
                continue
            tried = {
                name: judge((flavor, name), amount + result.usage.get((flavor, name), 0))
                for name, amount in amounts.items()
            }
            worst = min(tried.values(), key=rank)
            if worst.mode is not Mode.FIT:
                short += [(flavor, name) for name, fit in tried.items() if fit.mode is not Mode.FIT]
            if on_nodes and request.placed and worst.mode is not Mode.NO_FIT:
                so_far = _to_build_on(result)
                _take(so_far, request, flavor, amounts, tried)
                worst = worst._replace(mode=min(worst.mode, on_nodes(so_far)))
            stop = _stops_search(worst, policy)
            if stop or rank(worst) > rank(best):
                best, chosen, fits = worst, flavor, tried
            if stop:
                if place != request.last_place:
                    result.resume_at[number] = place + 1
                break
        if best.mode is not Mode.FIT:
            result.short.update(short)
        if best.mode is Mode.NO_FIT:
            # Another flavor for an earlier pod set may leave room for this one. Another resource group cannot.
            earlier = result.resume_at.items()
            result.resume_at = {n: at for n, at in earlier if usable.groups[n].per_pod.keys() != request.per_pod.keys()}
            result.mode = Mode.NO_FIT
            return result
        _take(result, request, chosen, amounts, fits)
    return result


def admission(
    queue: ClusterQueueState, requests: WorkloadRequests, counts: tuple[int, ...], flavors: list[dict[str, str]]
) -> models.Admission:
    assignments = tuple(
        models.PodSetAssignment(
            name=pod_set.name,
            flavors=chosen,
            resource_usage={
                name: quantity.text(name, count * (1 if name == "pods" else pod_set.per_pod.get(name, 0)))
                for name in chosen
            },
            count=count,
        )
        for pod_set, count, chosen in zip(requests.pod_sets, requests.with_running(counts), flavors, strict=True)
    )
    return models.Admission(cluster_queue=queue.name, pod_set_assignments=assignments)


def _to_build_on(result: Assignment) -> Assignment:
    """Earlier pod sets that need victims would hide how the flavors of a later one differ."""
    if result.mode is not Mode.FIT:
        return Assignment(result.counts, [{} for _ in result.counts])
    return Assignment(result.counts, [dict(each) for each in result.flavors], dict(result.usage))


def _take(
    result: Assignment,
    request: group_requests.GroupRequest,
    flavor: str,
    amounts: dict[str, int],
    fits: dict[str, FlavorFit],
) -> None:
    for name, fit in fits.items():
        result.usage[flavor, name] = result.usage.get((flavor, name), 0) + amounts[name]
        result.borrow_level = max(result.borrow_level, fit.borrow_level)
        result.mode = min(result.mode, fit.mode)
        if fit.mode is not Mode.FIT:
            result.contested.add((flavor, name))
    for index, per_pod in request.per_pod.items():
        result.flavors[index].update(dict.fromkeys(per_pod, flavor))


def _stops_search(fit: FlavorFit, policy: models.FlavorFungibility) -> bool:
    if fit.mode <= Mode.NO_VICTIMS or (fit.mode is not Mode.FIT and policy.when_can_preempt == "TryNextFlavor"):
        return False
    return not fit.borrow_level or policy.when_can_borrow != "TryNextFlavor"


def _preemption_last(fit: FlavorFit) -> tuple[int, ...]:
    return fit.mode, -fit.borrow_level


def _borrowing_last(fit: FlavorFit) -> tuple[int, ...]:
    return min(fit.mode, Mode.PREEMPT), -fit.borrow_level, fit.mode
