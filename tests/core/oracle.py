"""The quota rules written a second time, straight from their definitions, to hold the core against."""

import math
from collections import Counter

from sluiceway.api import quantity


class Limits:
    """Built from the ClusterQueues and Cohorts that a manager has seen."""

    def __init__(self, catalog):
        queues = {("queue", name): (each.spec, each.spec.cohort_name) for name, each in catalog.cluster_queues.items()}
        cohorts = {("cohort", name): (each.spec, each.spec.parent_name) for name, each in catalog.cohorts.items()}
        self.parents = {node: ("cohort", parent) for node, (_, parent) in (queues | cohorts).items() if parent}
        self.quotas = {
            (node, (flavor.name, each.name)): [
                None if value is None else quantity.amount(each.name, value)
                for value in (each.nominal_quota, each.borrowing_limit, each.lending_limit)
            ]
            for node, (spec, _) in (queues | cohorts).items()
            for group in spec.resource_groups
            for flavor in group.flavors
            for each in flavor.resources
        }

    def allow(self, held, queue, usage):
        """Whether the queue may take this usage on top of `held`, a Counter by (queue, pair)."""
        node = "queue", queue
        return all(
            (node, pair) in self.quotas and (not amount or amount <= self._available(held, node, pair))
            for pair, amount in usage.items()
        )

    def _children(self, node):
        return [child for child, parent in self.parents.items() if parent == node]

    def _own(self, node, pair):
        return self.quotas.get((node, pair), (0, None, None))

    def _quota(self, node, pair):
        return self._own(node, pair)[0] + sum(self._quota(c, pair) - self._kept(c, pair) for c in self._children(node))

    def _kept(self, node, pair):
        lending = self._own(node, pair)[2]
        return 0 if lending is None else max(0, self._quota(node, pair) - lending)

    def _used(self, held, node, pair):
        if node[0] == "queue":
            return held[node[1], pair]
        return sum(max(0, self._used(held, c, pair) - self._kept(c, pair)) for c in self._children(node))

    def _available(self, held, node, pair):
        quota, kept, used = self._quota(node, pair), self._kept(node, pair), self._used(held, node, pair)
        if node not in self.parents:
            return quota - used
        borrowing = self._own(node, pair)[1]
        ceiling = math.inf if borrowing is None else quota - kept - max(0, used - kept) + borrowing
        return max(0, kept - used) + min(self._available(held, self.parents[node], pair), ceiling)


def held_by(entries):
    held = Counter()
    for entry in entries:
        for pair, amount in entry.charge.usage.items() if entry.charge else ():
            held[entry.charge.queue, pair] += amount
    return held
