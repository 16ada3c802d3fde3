"""The pods that are on nodes or are meant for them, found by their labels, ports and volumes."""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from sluiceway.api import pod_rules
from sluiceway.api.pod_rules import PodSelector, Traits
from sluiceway.core.requests.bound_pods import BoundPod
from sluiceway.core.topology import hosts
from sluiceway.core.topology.node_trial import NodeTrial

_NAMESPACE = "(namespace)"  # indexed like a label
_NARROWING_RULES = 4
_WITH_VOLUMES = "volumes"


class Meant(NamedTuple):
    """The pods of one pod set that a claim, or a place that is held or being tried, puts on nodes."""

    traits: Traits
    workload: Hashable  # a claim's key, the `id` of a place that is held, or None for the one being placed
    pod_set: str
    spread: Mapping[str, int]  # by the name of the Node


Neighbour = BoundPod | Meant
_Found = dict[Hashable, Neighbour]


class Neighbours:
    def __init__(self, pods: Mapping[str, BoundPod]) -> None:
        self.namespace_labels: Callable[[str], Mapping[str, str] | None] = lambda _: None
        self.priorities: dict[Hashable, float] = {}  # of the claims, as in their shares of hosts
        self.awaited: set[str] = set()  # namespaces, a change in whose pods may give a waiting workload a place
        self._pods = pods
        self._meant: _Found = {}
        # Labels are indexed only once a workload that is to be placed has a term.
        self._indexes_labels = False
        self.unindexed: list[Hashable] = []
        self._by_label: dict[str, dict[str, _Found]] = {}
        self._by_use: dict[Hashable, _Found] = {}
        self._repelling: dict[str, dict[tuple[PodSelector, str], _Found]] = {}  # by namespace, and by term

    def replace(self, key: Hashable, old: Neighbour | None, new: Neighbour | None) -> bool:
        """Whether a waiting workload may mind."""
        if old:
            self._meant.pop(key, None)
            for index, entry in self._entries(old.traits):
                index.get(entry, {}).pop(key, None)
                if not index.get(entry):
                    index.pop(entry, None)
        if new:
            if isinstance(new, Meant):
                self._meant[key] = new
            for index, entry in self._entries(new.traits):
                index.setdefault(entry, {})[key] = new
        return bool(self.awaited) and any(self._is_awaited(pod.traits) for pod in (old, new) if pod)

    def index_labels(self) -> None:
        """Begin. `index_more` goes on."""
        if not self._indexes_labels:
            self._indexes_labels = True
            self.unindexed = [*self._pods, *self._meant]

    def index_more(self, most: int) -> None:
        for _ in range(min(most, len(self.unindexed))):
            key = self.unindexed.pop()
            if pod := (self._pods.get(key) if isinstance(key, str) else self._meant.get(key)):
                self.replace(key, None, pod)

    def note_interest(self, pod: Traits) -> None:
        """This pod is being placed, and may have to wait."""
        self.awaited.add(pod.namespace)
        for term in pod.rules.terms:
            self.awaited |= term.selector(pod).reach

    def forget_pods(self) -> None:
        for index in (self._by_label, self._by_use, self._repelling):
            index.clear()
        for key, meant in list(self._meant.items()):
            self.replace(key, None, meant)

    def set_meant(self, key: Hashable, new: Meant | None) -> bool:
        old = self._meant.get(key)
        return old != new and self.replace(key, old, new)

    def selected(self, selector: PodSelector, more: Iterable[Meant]) -> list[Neighbour]:
        candidates = itertools.chain(*(group.values() for group in self._candidates(selector)), more)
        return [pod for pod in candidates if selector.matches(pod.traits, self.namespace_labels)]

    def count_candidates(self, selector: PodSelector) -> int:
        """The pods that `selected` would look at."""
        return sum(map(len, self._candidates(selector)))

    def using(self, what: Hashable, more: Iterable[Meant]) -> list[Neighbour]:
        """A lock's name, or the namespace and name of a volume claim."""
        return [*self._by_use.get(what, {}).values(), *(pod for pod in more if what in _uses(pod.traits))]

    def with_volumes(self, more: Iterable[Meant]) -> list[Neighbour]:
        return self.using(_WITH_VOLUMES, more)

    def repelling(self, pod: Traits, more: Iterable[Meant] = ()) -> Iterator[tuple[str, Iterable[Neighbour]]]:
        """Each anti-affinity term that selects this pod: its topology key, and the pods that have it."""
        for namespace in (pod.namespace, pod_rules.ANY_NAMESPACE):
            for (selector, key), holders in self._repelling.get(namespace, {}).items():
                if selector.matches(pod, self.namespace_labels):
                    yield key, holders.values()
        for other in more:
            for term in other.traits.rules.anti_affinity:
                if term.selector(other.traits).matches(pod, self.namespace_labels):
                    yield term.topology_key, [other]

    def by_node(self, pods: Iterable[Neighbour], trial: NodeTrial, *, terminating: bool = True) -> Counter[str]:
        """How many of them each Node has on this trial. A workload's Pods are set against its claim."""
        bound = Counter[tuple[Hashable, str, str]]()
        meant = Counter[tuple[Hashable, str, str]]()
        for pod in pods:
            if not self.is_there(pod, trial):
                continue
            if isinstance(pod, Meant):
                meant.update({(pod.workload, pod.pod_set, node): count for node, count in pod.spread.items()})
            elif terminating or not pod.terminating:
                bound[pod.workload, pod.pod_set, pod.node] += 1
        total = Counter[str]()
        for (_, _, node), count in (bound | meant).items():
            total[node] += count
        return total

    def is_there(self, pod: Neighbour, trial: NodeTrial) -> bool:
        if pod.workload in trial.gone:
            return False
        if isinstance(pod.workload, int):  # held for a preemptor, which is no claim yet
            return trial.without is None
        priority = self.priorities.get(pod.workload)
        if priority is None:
            return True
        if trial.without is not None:
            return priority > trial.without
        return not (trial.later and priority == hosts.VICTIM)

    def _candidates(self, selector: PodSelector) -> list[_Found]:
        """The fewest that one of its requirements, or its namespaces, narrow the search to."""
        self.index_labels()
        self.index_more(len(self.unindexed))
        by_namespace = self._by_label.get(_NAMESPACE, {})
        namespaces = selector.namespaces if selector.namespace_labels is None else by_namespace
        choices = [[by_namespace[name] for name in namespaces if name in by_namespace]]
        for rule in [rule for rule in selector.labels if rule.operator in ("In", "Exists")][:_NARROWING_RULES]:
            by_value = self._by_label.get(rule.key, {})
            values = rule.values if rule.operator == "In" else by_value
            choices.append([by_value[value] for value in values if value in by_value])
        return min(choices, key=lambda groups: sum(map(len, groups)))

    def _entries(self, pod: Traits) -> Iterator[tuple[dict[Any, _Found], Hashable]]:
        """Each index that has this pod, and under what."""
        if self._indexes_labels:
            for label, value in (*pod.labels.items(), (_NAMESPACE, pod.namespace)):
                yield self._by_label.setdefault(label, {}), value
        if pod.rules is not pod_rules.NONE:
            yield from ((self._by_use, what) for what in _uses(pod))
            for selector, key in {(term.selector(pod), term.topology_key) for term in pod.rules.anti_affinity}:
                for namespace in selector.reach:
                    yield self._repelling.setdefault(namespace, {}), (selector, key)

    def _is_awaited(self, pod: Traits) -> bool:
        return pod.rules is not pod_rules.NONE or not self.awaited.isdisjoint((pod.namespace, pod_rules.ANY_NAMESPACE))


def _uses(pod: Traits) -> set[Hashable]:
    used: set[Hashable] = {lock.name for lock in pod.rules.locks}
    used.update((pod.namespace, claim) for claim in pod.rules.volume_claims)
    return used | {_WITH_VOLUMES} if pod.rules.has_volumes else used
