"""Which victims would give a pod set a domain at the least cost. It is a greedy guess, for a search to verify."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping

from sluiceway.core.topology.claims import Claim
from sluiceway.core.topology.hosts import Amounts
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.placing import Problem, Step
from sluiceway.core.topology.room import Room

_Option = tuple[float, int, int, list[Claim]]  # the cost for each pod gained, the host, those pods, and the victims


def measure(problem: Problem) -> tuple[str, int]:
    """The resource of which the preemptor's pods take most of a node, and how much of it they take in all."""
    step = _largest(problem)
    offered = step.tree.hosts[0].allocatable if step.tree.hosts else {}
    name, each = max(step.workers.per_pod, key=lambda pair: pair[1] / (offered.get(pair[0]) or 1))
    return name, each * step.count


def size(of_preemptor: tuple[str, int], claim: Claim) -> float:
    resource, amount = of_preemptor
    return sum([each.get(resource, 0) for each in claim.footprint.values()]) / amount


def victims(problem: Problem, trial: NodeTrial, costs: Mapping[Claim, float]) -> set[Claim]:
    step = _largest(problem)
    tree, depth, allowed = step.tree, step.bound_depth, step.shape.workers.allowed
    room = problem.inventory.room(tree, step.shape, trial)
    on_hosts: dict[int, list[Claim]] = {}
    for claim in costs:
        for host in claim.footprint:
            if (number := tree.number.get(host)) is not None:
                on_hosts.setdefault(number, []).append(claim)
    by_domain: dict[int, dict[int, list[Claim]]] = {}
    for number, on_host in on_hosts.items():
        if allowed >> number & 1:
            by_domain.setdefault(tree.ancestor(number, depth), {})[number] = on_host
    best, least = set[Claim](), math.inf
    for domain, by_host in by_domain.items():
        missing = step.count + bool(step.leader) - room.pods[depth][domain]
        reach = Counter(itertools.chain.from_iterable(by_host.values()))
        # One that spans several hosts of the domain is paid for once.
        shared = {claim: costs[claim] / max(1, min(count, missing)) for claim, count in reach.items()}
        options = (_option(room, trial, number, on_host, shared, missing) for number, on_host in by_host.items())
        chosen: set[Claim] = set()
        for _, _, gained, needed in sorted(filter(None, options)):
            if missing > 0:
                chosen.update(needed)
                missing -= gained
        problem.inventory.spend(len(by_host))
        if missing <= 0 and chosen and (cost := math.fsum(costs[each] for each in chosen)) < least:
            best, least = chosen, cost
    return best


def _largest(problem: Problem) -> Step:
    return max(problem.steps, key=lambda step: (step.rules.required, step.count))


def _option(
    room: Room, trial: NodeTrial, number: int, on_host: list[Claim], costs: Mapping[Claim, float], missing: int
) -> _Option | None:
    """The victims on one host that gain pods at the best price."""
    host, per_pod = room.tree.hosts[number], room.shape.workers.per_pod
    if len(on_host) > 1:
        on_host.sort(key=lambda claim: costs[claim] / _worth(claim.footprint[host], per_pod))
    free, paid, best = trial.free(host), 0.0, None
    for taken, claim in enumerate(on_host, 1):
        paid, freed = paid + costs[claim], claim.footprint[host]
        free = {name: free.get(name, 0) + freed.get(name, 0) for name, _ in per_pod}
        gained = min(missing, min([free[name] // each for name, each in per_pod]) - room.pods[-1][number])
        if gained > 0 and (best is None or paid / gained <= best[0]):
            best = paid / gained, number, gained, on_host[:taken]
    return best


def _worth(freed: Amounts, per_pod: Iterable[tuple[str, int]]) -> float:
    """The part of a pod for which it makes room."""
    return min([freed.get(name, 0) / each for name, each in per_pod]) or 1e-9
