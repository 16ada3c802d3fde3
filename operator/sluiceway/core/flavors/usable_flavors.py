"""Which flavors of a queue a workload may use. This depends on no usage, so it is worked out once per edit."""

from sluiceway.api import models, pods, quantity, selectors
from sluiceway.core import pending_reasons
from sluiceway.core.flavors import placed_flavors
from sluiceway.core.inputs import specs
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.requests import demands
from sluiceway.core.requests.group_requests import GroupRequest, UsableFlavors
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state.queues import ClusterQueueState

_TOO_LARGE = "it needs"


def of(queue: ClusterQueueState, requests: WorkloadRequests) -> UsableFlavors:
    usable = queue.usable_flavors.get(requests)
    if usable is None:
        usable = queue.usable_flavors[requests] = _work_out(queue, requests)
    return usable


def misfit(flavor: models.ResourceFlavorSpec, needs: pods.Needs) -> str:
    """Why such a pod cannot run on the flavor's nodes. Only the labels that the flavor sets are compared."""
    for taint in flavor.node_taints:
        tolerated = selectors.tolerates((*needs.tolerations, *flavor.tolerations), taint)
        if taint.effect != "PreferNoSchedule" and not tolerated:
            return f"has the taint {taint.key}, which the pods do not tolerate"
    labels = flavor.node_labels
    for key, value in needs.node_selector.items():
        if labels.get(key, value) != value:
            return f"does not match the pods' nodeSelector on {key}"
    terms = needs.affinity.node_affinity.required.node_selector_terms
    relevant = [[each for each in term.match_expressions if each.key in labels] for term in terms]
    if terms and not any(all(selectors.satisfies(labels[e.key], e.operator, e.values) for e in t) for t in relevant):
        return "does not match the pods' node affinity"
    return ""


def _work_out(queue: ClusterQueueState, requests: WorkloadRequests) -> UsableFlavors:
    if requests.fault:
        return UsableFlavors(never=requests.fault)
    covered = {resource for group in queue.groups for resource in group.resources}
    uncovered = [name for name, amount in requests.total.items() if amount and name not in covered]
    if uncovered and not queue.ignores_uncovered:
        return UsableFlavors(
            never=pending_reasons.no_flavor_matches(queue.name, f"it has no quota for {' or '.join(uncovered)}")
        )
    together: dict[str | int, list[int]] = {}
    for index, pod_set in enumerate(requests.pod_sets):
        together.setdefault(pod_set.group or index, []).append(index)
    least = tuple(pod_set.min_count for pod_set in requests.pod_sets)
    group_requests, placed = [], dict[int, demands.Demand]()
    for indexes in together.values():
        members, home = [requests.pod_sets[index] for index in indexes], None
        if placed_flavors.is_placed(queue, members):
            home = placed_flavors.home(queue, members)
            if why := demands.fault(members) or (
                "" if home else "none of its flavors has a topology, and the pods ask for one"
            ):
                return UsableFlavors(never=pending_reasons.no_flavor_matches(queue.name, why))
            placed |= {index: demands.of(requests.pod_sets[index]) for index in indexes}
        for group in queue.groups:
            request, objections = _group_request(queue, group, requests, indexes, least, home)
            if request.per_pod and not request.flavors:
                too_large = any(objection.startswith(_TOO_LARGE) for objection in objections)
                never = pending_reasons.never_fits if too_large else pending_reasons.no_flavor_matches
                return UsableFlavors(never=never(queue.name, "; ".join(objections)))
            if request.per_pod:
                group_requests.append(request)
    objections = _over_cap(queue, UsableFlavors(tuple(group_requests), requests.with_running(least)).forced_usage())
    return (
        UsableFlavors(never=pending_reasons.never_fits(queue.name, "; ".join(objections)))
        if objections
        else UsableFlavors(tuple(group_requests), least, demands=dict(sorted(placed.items())))
    )


def _group_request(
    queue: ClusterQueueState,
    group: specs.ResourceGroup,
    requests: WorkloadRequests,
    indexes: list[int],
    least: tuple[int, ...],
    placed_in: specs.ResourceGroup | None,
) -> tuple[GroupRequest, list[str]]:
    per_pod = {}
    for index in indexes:
        wanted = requests.pod_sets[index].per_pod | {"pods": 1}
        if from_group := {name: amount for name, amount in wanted.items() if name in group.resources}:
            per_pod[index] = from_group
    if group is placed_in:  # one that asks for nothing still needs the flavor
        nothing = dict.fromkeys([name for each in per_pod.values() for name in each] or [min(group.resources)], 0)
        per_pod = {index: per_pod.get(index, nothing) for index in indexes}
    members = [requests.pod_sets[index] for index in indexes]
    amounts = GroupRequest(per_pod, (), 0).amounts(requests.with_running(least))
    usable, objections = [], []
    for place, flavor in enumerate(group.flavors):
        if members[0].only_flavor not in ("", flavor):
            continue
        misfits = [misfit(queue.flavors[flavor], each.needs) for each in members]
        misfits.append(placed_flavors.misfit(queue, flavor, members, group, placed_in))
        against = [f"flavor {flavor} {why}" for why in misfits if why][:1]
        if any(flavor not in (requests.pod_sets[index].flavors or (flavor,)) for index in indexes):
            against = [f"flavor {flavor} is not the one that the job runs on"]
        against = against or _over_cap(queue, {(flavor, name): amount for name, amount in amounts.items()})
        objections += against
        if not against:
            usable.append((place, flavor))
    if not (usable or objections):
        objections = [f"it may use only flavor {members[0].only_flavor}"]
    if any(member.elastic and not member.count and member.flavors is None for member in members):
        # An elastic job keeps its flavors, so a pod set that starts with no pods takes one that could hold one.
        with_one = GroupRequest(per_pod, (), 0).amounts(tuple(max(1, count) for count in least))
        usable = [(place, flavor) for place, flavor in usable if _within_cap(queue, flavor, with_one)] or usable
    usable = [each for each in usable if each[1] not in requests.out_of_stock] or usable
    return GroupRequest(per_pod, tuple(usable), len(group.flavors) - 1, group is placed_in), objections


def _within_cap(queue: ClusterQueueState, flavor: str, amounts: dict[str, int]) -> bool:
    return not _over_cap(queue, {(flavor, name): amount for name, amount in amounts.items()})


def _over_cap(queue: ClusterQueueState, usage: Usage) -> list[str]:
    objections = [
        beyond_cap(queue, pair, amount)
        for pair, amount in usage.items()
        if amount > queue.cap[pair] + queue.set_aside.get(pair, 0)
    ]
    queue.retry_all |= bool(objections)  # an edit to another queue can move the cap
    return objections


def beyond_cap(queue: ClusterQueueState, pair: FlavorResource, amount: int) -> str:
    flavor, resource = pair
    needed = quantity.text(resource, amount)
    most = quantity.text(resource, queue.cap[pair])
    return f"{_TOO_LARGE} {needed} {resource} in flavor {flavor}, which allows at most {most}"
