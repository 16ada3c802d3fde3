"""For each flavor that a workload could take: what it needs, what is free, and who holds the rest."""

from collections.abc import Iterator

from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import provisioning
from sluiceway.insight.text import words


def options(seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState) -> list[shapes.Option]:
    """Pod sets choose in turn, so what is free for a later one leaves out what the earlier ones would take."""
    found: list[shapes.Option] = []
    taken: view.Usage = {}
    for pod_sets, flavors, amounts in _asks(entry.requests, queue) if entry.requests else ():
        choices = []
        for flavor in flavors:
            spec = queue.flavors.get(flavor)
            objections = (view.misfit(spec, each.needs) for each in pod_sets) if spec else ["does not exist"]
            objection = next(filter(None, objections), provisioning.objection(seen, entry, queue, flavor) or None)
            needs = [_need(seen, entry, queue, (flavor, name), size, taken) for name, size in amounts.items()]
            fits = objection is None and not any(need.short.value for need in needs)
            names = [each.name for each in pod_sets]
            choices.append(
                shapes.Option(pod_sets=names, flavor=flavor, fits=fits, objection=objection, resources=needs)
            )
        if chosen := next((choice.flavor for choice in choices if choice.fits), None):
            view.bump_all(taken, {(chosen, name): size for name, size in amounts.items()}, 1)
        found += choices
    return found


def lacking(found: list[shapes.Option]) -> list[shapes.Option]:
    """The usable flavors of those pod sets for which none has room."""

    def ask(option: shapes.Option) -> tuple[object, ...]:
        return *option.pod_sets, *(need.resource for need in option.resources)

    served = {ask(option) for option in found if option.fits}
    return [option for option in found if ask(option) not in served and option.objection is None]


def attainable(found: list[shapes.Option]) -> list[shapes.Option]:
    """Those of `lacking` that would have room if nothing else ran; or all, where only a part of the pods ever fits."""
    short = lacking(found)
    return [each for each in short if all(need.needed.value <= need.most.value for need in each.resources)] or short


def short_pairs(found: list[shapes.Option]) -> set[view.FlavorResource]:
    return {(each.flavor, need.resource) for each in attainable(found) for need in each.resources if need.short.value}


def holders(queue: view.ClusterQueueState, pairs: set[view.FlavorResource]) -> list[view.WorkloadState]:
    """The workloads of the queue's tree that hold any of these, those with the largest part first."""
    assert queue.tree is not None

    def part(entry: view.WorkloadState) -> float:
        usage = entry.charge.usage if entry.charge else {}
        return sum(size / max(1, queue.cap.get(pair, 0)) for pair, size in usage.items() if pair in pairs)

    holding = [entry for other in queue.tree.queues for entry in other.reserving.values() if part(entry)]
    return sorted(holding, key=lambda entry: (-part(entry), entry.order))


def _asks(
    demand: view.WorkloadRequests, queue: view.ClusterQueueState
) -> Iterator[tuple[list[view.PodSetRequests], tuple[str, ...], dict[str, int]]]:
    """Unlike a plan's, these include the flavors and amounts that can never be had."""
    together: dict[tuple[str, str], list[view.PodSetRequests]] = {}
    for pod_set in demand.pod_sets:
        together.setdefault((pod_set.group, "" if pod_set.group else pod_set.name), []).append(pod_set)
    for pod_sets in together.values():
        wanted: dict[str, int] = {}
        for pod_set in pod_sets:
            view.bump_all(wanted, pod_set.per_pod | {"pods": 1}, pod_set.count)
        for group in queue.groups:
            if amounts := {name: size for name, size in sorted(wanted.items()) if name in group.resources}:
                yield pod_sets, group.flavors, amounts


def _need(
    seen: situation.Situation,
    entry: view.WorkloadState,
    queue: view.ClusterQueueState,
    pair: view.FlavorResource,
    size: int,
    taken: view.Usage,
) -> shapes.Need:
    tree, resource = queue.tree, pair[1]
    assert tree is not None
    own = entry.charge.usage if entry.charge else {}  # of one that is about to start
    free, usable = (max(0, each - taken.get(pair, 0)) for each in view.free_for(queue, entry, pair, seen.now))
    held = {other.name: other.totals.reserved_usage.get(pair, 0) for other in tree.queues}
    held[queue.name] -= own.get(pair, 0)
    return shapes.Need(
        resource=resource,
        needed=words.amount(resource, size),
        free=words.amount(resource, free),
        reserved=words.amount(resource, free - usable),
        short=words.amount(resource, max(0, size - usable)),
        most=words.amount(resource, queue.cap.get(pair, 0)),
        held_by=[
            shapes.Held(name, words.amount(resource, used))
            for name, used in sorted(held.items(), key=lambda each: (-each[1], each[0]))
            if used
        ],
    )
