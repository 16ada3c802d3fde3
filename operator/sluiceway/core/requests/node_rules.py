"""What one pod set of one workload asks of nodes, beyond what all workloads with its template do."""

from collections.abc import Hashable
from typing import NamedTuple

from sluiceway.api import pod_rules, pods


class NodeRules(NamedTuple):
    traits: pod_rules.Traits | None = None  # None while no rule can mean its pods
    selectors: tuple[tuple[str, pods.NodeSelector], ...] = ()  # those of its volumes, each with what it stands for
    avoided: frozenset[tuple[str, str]] = frozenset()  # it is sent to no node that has one of these labels
    devices: tuple[tuple[str, int], ...] = ()  # what the claims of one pod take from a node

    def key(self) -> Hashable:
        pod = self.traits
        identity = (pod.namespace, frozenset(pod.labels.items()), pod.rules) if pod else None
        return identity, self.selectors, self.avoided, self.devices
