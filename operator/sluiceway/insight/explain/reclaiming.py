"""A workload that cannot take back its queue's own quota, because it would borrow something else."""

import dataclasses
from typing import NamedTuple

from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import needs
from sluiceway.insight.shapes import Action, Remedy
from sluiceway.insight.text import words


class Obstacle(NamedTuple):
    sentence: str
    remedies: list[Remedy]


def obstacle(
    seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState, options: list[shapes.Option]
) -> Obstacle | None:
    """Only if the scheduler's own code preempts for it once it borrows nothing."""
    if not (entry.equivalence_class and entry.requests and queue.tree):
        return None
    total, planned = entry.requests.total | {"pods": entry.requests.pods}, queue.tree.planned
    usable = [each for each in options if each.fits or each in needs.attainable(options)]
    for lacking in needs.attainable(options):
        # With the flavor that it lacks goes one of each other resource group.
        others = {each.resources[0].resource: each for each in reversed(usable)}
        chosen = others | {lacking.resources[0].resource: lacking}
        pairs = {need.resource: each.flavor for each in chosen.values() for need in each.resources}
        own = {name: max(0, planned.unused(queue, (flavor, name))) for name, flavor in pairs.items()}
        borrowed = [name for name in pairs if total.get(name, 0) > own[name]]
        lent = [need for need in lacking.resources if need.short.value and need.resource not in borrowed]
        if not lent or not borrowed:
            continue
        start = view.start_with(seen.world, entry, seen.now, _without(entry.requests, borrowed))
        if start and start.victims:
            excess = [f"{words.amount(name, total[name] - own[name]).text} {name}" for name in borrowed]
            where = words.listed(
                [f"{each} in flavor {pairs[name]}" for each, name in zip(excess, borrowed, strict=True)]
            )
            sentence = (
                f"ClusterQueue {queue.name} has lent out the {words.listed([need.resource for need in lent])} that it "
                f"needs. It cannot take that back, because it would also borrow {where}"
            )
            fewer = Remedy(Action.FIX, f"Ask for {words.listed(excess)} less in all, so that it borrows nothing.")
            more = Remedy(Action.RAISE_QUOTA, f"An admin can add {where} to the quota of ClusterQueue {queue.name}.")
            return Obstacle(sentence, [fewer, more])
    return None


def _without(requests: view.WorkloadRequests, resources: list[str]) -> view.WorkloadRequests:
    return view.WorkloadRequests(
        tuple(
            dataclasses.replace(each, per_pod={name: n for name, n in each.per_pod.items() if name not in resources})
            for each in requests.pod_sets
        )
    )
