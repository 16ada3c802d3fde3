"""What a pod set asks of nodes: its topology request, read and checked, and what each pod takes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import msgspec

from sluiceway.api import models, placements, pod_rules, pods
from sluiceway.core.requests import pod_requests
from sluiceway.core.requests.workload_requests import PodSetRequests

Layers = tuple[tuple[str, int], ...]  # a level and a slice size, widest first


@dataclass(frozen=True, eq=False)
class Demand:
    """They compare by identity."""

    name: str
    per_pod: pod_requests.Amounts
    needs: pods.Needs
    level: str = ""  # required or preferred
    required: bool = False
    unconstrained: bool = True
    layers: Layers = ()
    group: str = ""
    beside: tuple[placements.Placement, ...] = ()  # the running pods of an elastic job that grows
    # As in NodeRules.
    traits: pod_rules.Traits | None = None
    selectors: tuple[tuple[str, pods.NodeSelector], ...] = ()
    avoided: frozenset[tuple[str, str]] = frozenset()

    @property
    def has_uneven_layers(self) -> bool:
        sizes = [size for _, size in self.layers]
        return any(size < 1 for size in sizes) or any(outer % inner for outer, inner in pairwise(sizes))

    def misfit(self, levels: Sequence[str]) -> str:
        """Why a Topology with these levels cannot serve it, as the end of a sentence about the flavor."""
        named = [*filter(None, [self.level]), *(level for level, _ in self.layers)]
        if missing := [level for level in named if level not in levels]:
            return f"has no topology level {missing[0]} (its levels are {', '.join(levels)})"
        for position, (wider, narrower) in enumerate(pairwise(named)):
            may_be_equal = position == 0 and bool(self.level)
            if levels.index(narrower) < levels.index(wider) + (not may_be_equal):
                return f"has no level {narrower} below {wider}, as the slices of pod set {self.name} need"
        return ""

    def updated(self, checks: Sequence[models.AdmissionCheckState]) -> "Demand":
        """With what the admission checks that are Ready add to the pods."""
        needs = self.needs
        for update in (each for check in checks if check.state == "Ready" for each in check.pod_set_updates):
            if update.name == self.name:
                selector, tolerations = (
                    needs.node_selector | update.node_selector,
                    needs.tolerations + update.tolerations,
                )
                needs = msgspec.structs.replace(needs, node_selector=selector, tolerations=tolerations)
        return self if needs is self.needs else replace(self, needs=needs)

    def widened(self, choices: Mapping[str, Sequence[str]]) -> "Demand":
        """For an elastic job, whose pods may take the nodes that checks gave to any of its sizes."""
        if not choices:
            return self
        among = tuple(pods.Requirement(key=key, operator="In", values=frozenset(choices[key])) for key in choices)
        given = pods.NodeSelector(node_selector_terms=(pods.NodeSelectorTerm(match_expressions=among),))
        others = {key: value for key, value in self.needs.node_selector.items() if key not in choices}
        needs = msgspec.structs.replace(self.needs, node_selector=others)
        return replace(self, needs=needs, selectors=(*self.selectors, ("the nodes of its admission checks", given)))


def of(pod_set: PodSetRequests) -> Demand:
    """A pod set without a request is unconstrained."""
    asked = pod_set.topology or models.TopologyRequest()
    level = asked.required or asked.preferred or ""
    layers = tuple((each.topology, each.size) for each in asked.podset_slice_required_topology_constraints)
    if not layers and asked.pod_set_slice_required_topology:
        layers = ((asked.pod_set_slice_required_topology, asked.pod_set_slice_size or 0),)
    unconstrained = bool(asked.unconstrained) or not level
    rules = pod_set.node_rules
    per_pod = pod_set.on_node
    if rules.devices:
        per_pod = tuple(sorted((Counter(dict(per_pod)) + Counter(dict(rules.devices))).items()))
    needs = pod_set.needs
    if implied := pods.resource_tolerations(name for name, _ in pod_set.on_node):
        needs = msgspec.structs.replace(needs, tolerations=needs.tolerations + implied)
    return Demand(
        name=pod_set.name,
        per_pod=per_pod,
        needs=needs,
        level=level,
        required=bool(asked.required),
        unconstrained=unconstrained,
        layers=layers,
        group=pod_set.group,
        beside=pod_set.beside,
        traits=rules.traits,
        selectors=rules.selectors,
        avoided=rules.avoided,
    )


def fault(together: Sequence[PodSetRequests]) -> str:
    """What is wrong with the request of one pod set, or of those of one group, whatever the Topology."""
    members = [of(each) for each in together]
    for member in members:
        if member.has_uneven_layers:
            return f"in the topologyRequest of pod set {member.name}, each slice size must divide the one before it"
    counts = sorted(each.count for each in together if each.count)
    shaped = len(counts) == 2 and counts[0] == 1
    if len(counts) > 1 and any(each.level for each in members) and not shaped:
        return f"podSetGroupName {members[0].group} needs two pod sets, and one of them of one pod"
    return ""
