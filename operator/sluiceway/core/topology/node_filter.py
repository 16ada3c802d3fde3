"""Which nodes a pod may use, by their taints and by what it and its volumes select.

A set of nodes is an integer with one bit for each, so a rule costs the same however many nodes it is tried on.
"""

import bisect
import functools
import itertools
import operator
import re
import weakref
from collections.abc import Iterable, Iterator, Sequence

from sluiceway.api import models, nodes, pods, selectors
from sluiceway.core.requests.demands import Demand

Mask = int


def untolerated(taints: Iterable[models.Taint], tolerations: Iterable[models.Toleration]) -> models.Taint | None:
    """A toleration that runs out is no help, as the pod would be driven off."""
    lasting = [each for each in tolerations if each.toleration_seconds is None]
    return next((taint for taint in taints if not selectors.tolerates(lasting, taint)), None)


class NodeFilter:
    def __init__(self, among: Sequence[nodes.Node], tolerations: tuple[models.Toleration, ...]) -> None:
        self._nodes, self._tolerations = among, tolerations
        self.everything: Mask = (1 << len(among)) - 1
        self._by_label: dict[str, dict[str, Mask]] = {}
        self._by_number: dict[str, tuple[list[int], list[Mask]]] = {}  # a label's numbers, and the nodes below each
        self._having: dict[str, Mask] = {}
        self._allowed = weakref.WeakKeyDictionary[Demand, Mask]()

    def allowed(self, demand: Demand) -> Mask:
        if demand not in self._allowed:
            self._allowed[demand] = self.everything & ~_union(mask for _, mask in self.objections(demand))
        return self._allowed[demand]

    def wanted(self, demand: Demand) -> Mask:
        """Those that are allowed and not avoided."""
        allowed = self.allowed(demand)
        return allowed & ~self.with_any(demand.avoided) if demand.avoided else allowed

    def with_any(self, labels: Iterable[tuple[str, str]]) -> Mask:
        return _union(self.labelled(key).get(value, 0) for key, value in labels)

    def objections(self, demand: Demand) -> Iterator[tuple[str, Mask]]:
        """Each rule, and the nodes that it rules out."""
        needs = demand.needs
        for taint, mask in self._by_taint.items():
            if untolerated([taint], needs.tolerations + self._tolerations):
                yield f"taint {taint.key}", mask
        for key, value in needs.node_selector.items():
            yield "nodeSelector", self.everything & ~self.labelled(key).get(value, 0)
        if needs.node_name:
            yield "nodeName", self.everything & ~self.named([needs.node_name])
        for rule, selector in (("node affinity", needs.affinity.node_affinity.required), *demand.selectors):
            if terms := selector.node_selector_terms:
                yield rule, self.everything & ~_union(map(self._matching, terms))

    def named(self, names: Iterable[str]) -> Mask:
        return _union(self._by_name.get(name, 0) for name in names)

    def having(self, key: str) -> Mask:
        return self._having[key] if self.labelled(key) else 0

    def numbers(self, masks: Iterable[Mask]) -> list[int]:
        """The nodes that are in any of these."""
        bits = f"{_union(masks) & self.everything:b}"[::-1]
        return [number for number, bit in enumerate(bits) if bit == "1"]

    def labelled(self, key: str) -> dict[str, Mask]:
        """By the label's value."""
        if key not in self._by_label:
            if key not in self._keys:
                return {}
            by_value = self._by_label[key] = {}
            for number, node in enumerate(self._nodes):
                if (value := node.labels.get(key)) is not None:
                    by_value[value] = by_value.get(value, 0) | 1 << number
            self._having[key] = _union(by_value.values())
        return self._by_label[key]

    def _matching(self, term: pods.NodeSelectorTerm) -> Mask:
        mask = self.everything if term.match_expressions or term.match_fields else 0
        for rule in term.match_expressions:
            if rule.operator in ("Gt", "Lt"):
                mask &= self._compared(rule) if rule.key in self._keys else 0
            else:
                mask &= self._satisfying(rule, self.labelled(rule.key), self._having.get(rule.key, 0))
        for rule in term.match_fields:  # the only field is the name
            mask &= self._satisfying(rule, self._by_name, self.everything)
        return mask

    def _compared(self, rule: pods.Requirement) -> Mask:
        bounds = [_integer(value) for value in rule.values]
        if len(bounds) != 1 or bounds[0] is None:
            return 0
        if rule.key not in self._by_number:
            numbered = ((_integer(value), mask) for value, mask in self.labelled(rule.key).items())
            rising = sorted((number, mask) for number, mask in numbered if number is not None)
            masks = itertools.accumulate((mask for _, mask in rising), operator.or_, initial=0)
            self._by_number[rule.key] = [number for number, _ in rising], list(masks)
        numbers, below = self._by_number[rule.key]
        if rule.operator == "Lt":
            return below[bisect.bisect_left(numbers, bounds[0])]
        return below[-1] & ~below[bisect.bisect_right(numbers, bounds[0])]

    def _satisfying(self, rule: pods.Requirement, by_value: dict[str, Mask], having: Mask) -> Mask:
        listed = _union(by_value.get(value, 0) for value in rule.values)
        return {"In": listed, "NotIn": ~listed, "Exists": having, "DoesNotExist": ~having}.get(rule.operator, 0)

    @functools.cached_property
    def _keys(self) -> set[str]:
        return set[str]().union(*(node.labels for node in self._nodes))

    @functools.cached_property
    def _by_name(self) -> dict[str, Mask]:
        return {node.name: 1 << number for number, node in enumerate(self._nodes)}

    @functools.cached_property
    def _by_taint(self) -> dict[models.Taint, Mask]:
        found: dict[models.Taint, Mask] = {}
        for number, node in enumerate(self._nodes):
            for taint in node.taints:
                found[taint] = found.get(taint, 0) | 1 << number
        return found


def _union(masks: Iterable[Mask]) -> Mask:
    return functools.reduce(operator.or_, masks, 0)


def _integer(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[+-]?[0-9]{1,19}", text) else None
