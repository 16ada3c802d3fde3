"""The quota rules written a second time, straight from their definitions, to hold the core against."""

import math
from collections import Counter

import msgspec

from e2e.idleness import reserving
from sluiceway.api import quantity
from sluiceway.core.state import observers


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

    def root(self, node):
        return self.root(self.parents[node]) if node in self.parents else node

    def within_total(self, held, queue, usage):
        """Whether the tree's quota, lent or not, has room for this usage. That holds for Reservations, too."""
        root = self.root(("queue", queue))
        for pair in (pair for pair, amount in usage.items() if amount):
            total = sum(quota[0] for (node, of), quota in self.quotas.items() if of == pair and self.root(node) == root)
            used = sum(size for (name, of), size in held.items() if of == pair and self.root(("queue", name)) == root)
            if used + usage[pair] > total:
                return False
        return True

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


class TotalsGuard(observers.Observer):
    """No admission takes a tree beyond its total. One beyond its queue's quota needs a Reservation that names it."""

    def __init__(self, manager):
        self.manager = manager

    def counted_changed(self, uid, old, new):
        catalog = self.manager.catalog
        if not (catalog.reservations and new and new.charge and new.charge.assumed) or (old and old.charge):
            return
        limits = Limits(catalog)
        others = [entry for entry in self.manager.workloads.values() if entry.uid != uid and entry.charge]
        assert limits.within_total(held_by(others), new.queue, new.charge.usage)
        bodies = (msgspec.to_builtins(stored) for stored in catalog.reservations.values())
        active = [
            one for one in (reserving.Reservation(body, self.manager.clock()) for body in bodies) if one.is_active
        ]
        if not any(one.names(new.queue, self.manager.workloads[uid].record.submitter) for one in active):
            unnamed = (e for e in others if not any(one.names(e.charge.queue, e.record.submitter) for one in active))
            assert limits.allow(held_by(unnamed), new.queue, new.charge.usage)


def held_by(entries):
    held = Counter()
    for entry in entries:
        for pair, amount in entry.charge.usage.items() if entry.charge else ():
            held[entry.charge.queue, pair] += amount
    return held
