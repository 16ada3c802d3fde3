"""Topology spread constraints: how many matching pods each domain has, and where one more may go.

kube-scheduler compares only the nodes that a Pod's selector leaves, which for a pinned Pod is one. So it would bind
them all to one node, and keeping the constraint falls to placement.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from sluiceway.api import nodes, pod_rules, selectors
from sluiceway.core.requests.demands import Demand
from sluiceway.core.topology.allowance import Allowance
from sluiceway.core.topology.domains import DomainTree
from sluiceway.core.topology.inventory import Inventory
from sluiceway.core.topology.neighbours import Meant
from sluiceway.core.topology.node_trial import NodeTrial


class Constraint:
    def __init__(self, rule: pod_rules.Spread, on_nodes: Counter[str], *, counts_itself: bool) -> None:
        self.rule = rule
        self.on_nodes = on_nodes
        self.counts_itself = counts_itself
        self._before: dict[str, int] = {}  # by domain
        self._heights_before = Counter[int]()
        self.start_over()

    def compare(self, among: Iterable[nodes.Node]) -> None:
        """The domains are those of these nodes."""
        self._before = {}
        for node in among:
            domain = node.labels[self.rule.topology_key]
            self._before[domain] = self._before.get(domain, 0) + self.on_nodes[node.name]
        self._heights_before = Counter(self._before.values())

    def start_over(self) -> None:
        self._added = Counter[str]()
        self._heights = self._heights_before.copy()  # how many domains have each number of pods
        self._lowest = min(self._heights, default=0)

    def permits(self, node: nodes.Node) -> bool:
        lowest = self._lowest if len(self._before) >= (self.rule.min_domains or 1) else 0
        return self._height(node) + self.counts_itself - lowest <= self.rule.max_skew

    def add(self, node: nodes.Node) -> None:
        if self.counts_itself:
            height = self._height(node)
            self._added[node.labels[self.rule.topology_key]] += 1
            self._heights[height] -= 1
            self._heights[height + 1] += 1
            self._lowest += not self._heights[self._lowest]

    def _height(self, node: nodes.Node) -> int:
        domain = node.labels[self.rule.topology_key]
        return self._before.get(domain, 0) + self._added[domain]


def constraints(
    inventory: Inventory,
    tree: DomainTree,
    demand: Demand,
    allowance: Allowance,
    trial: NodeTrial,
    earlier: Sequence[Meant],
) -> list[Constraint]:
    """Those that compare only the pod's own nodes have yet to be told which those are."""
    pod = demand.traits
    if pod is None:
        return []
    neighbours = inventory.neighbours
    keys = [rule.topology_key for rule in pod.rules.spread]
    found = []
    for rule in pod.rules.spread:
        allowance.object("topology spread", ~tree.filter.having(rule.topology_key))
        selector = rule.selector(pod)
        if not selector.labels:  # here, an empty selector counts no Pod
            continue
        on_nodes = neighbours.by_node(neighbours.selected(selector, earlier), trial, terminating=False)
        constraint = Constraint(rule, on_nodes, counts_itself=selector.matches(pod, neighbours.namespace_labels))
        found.append(constraint)
        allowance.between_own.add("topology spread")
        if rule.node_affinity_policy == "Ignore":
            constraint.compare(_all_nodes(inventory, tree, demand, rule, keys))
        elif (rule.min_domains or 1) > 1:  # a pinned Pod sees too few domains, so its node is compared with none
            for number, host in enumerate(tree.hosts):
                spare = rule.max_skew - on_nodes[host.name]
                if constraint.counts_itself or spare < 0:
                    allowance.limit(number, spare)
    return found


def _all_nodes(
    inventory: Inventory, tree: DomainTree, demand: Demand, rule: pod_rules.Spread, keys: Sequence[str]
) -> Iterable[nodes.Node]:
    tolerations = demand.needs.tolerations + tree.layout.tolerations
    for host in inventory.hosts.values():
        if host.node and all(key in host.node.labels for key in keys):
            taints = host.node.taints if rule.node_taints_policy == "Honor" else ()
            if all(selectors.tolerates(tolerations, taint) for taint in taints):
                yield host.node
