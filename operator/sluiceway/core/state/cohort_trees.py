"""Forming cohort trees from the queues and cohorts that name each other. An edit rebuilds only its own tree."""

from sluiceway.api import config, limits
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import effort, queues
from sluiceway.core.state.queues import ClusterQueueState, CohortTree
from sluiceway.core.topology import inventory
from sluiceway.core.usage.ledger import Ledger

_TOO_DEEP = queues.Inactive(
    "CohortTooDeep", f"its cohorts are more than {limits.COHORT_LEVELS} levels deep through their parentName"
)


class Forest:
    def __init__(self, settings: config.Configuration, ledger: Ledger | None) -> None:
        self._settings, self._ledger = settings, ledger
        self.effort = effort.Effort()
        self.nodes = inventory.Inventory(self.effort.spend_on_hosts)
        self.queues: dict[str, ClusterQueueState] = {}
        self.cohorts: dict[str, queues.Cohort] = {}
        self.loose: dict[queues.Member, None] = {}

    def queue(self, name: str) -> ClusterQueueState:
        if name not in self.queues:
            self.queues[name] = ClusterQueueState(name, self._settings, self.nodes, self._ledger)
            self.loose[self.queues[name]] = None
        return self.queues[name]

    def cohort(self, name: str) -> queues.Cohort:
        if name not in self.cohorts:
            self.cohorts[name] = queues.Cohort(name)
            self.loose[self.cohorts[name]] = None
        return self.cohorts[name]

    def relink(self, member: queues.Member, cohort_name: str | None) -> list[CohortTree]:
        """Put a member under a cohort, or under none. Returns the trees that the next `settle` will replace."""
        retired = self._loosen(member)
        if member.named_cohort:
            del member.named_cohort.members[member]
        member.named_cohort = self.cohort(cohort_name) if cohort_name else None
        if member.named_cohort:
            retired += self._loosen(member.named_cohort)
            member.named_cohort.members[member] = None
        return retired

    def settle(self) -> list[CohortTree]:
        loose, self.loose = self.loose, {}
        for member in loose:
            if isinstance(member, queues.Cohort) and member.model is None and not member.members:
                del self.cohorts[member.name]
        kept = (member for member in loose if isinstance(member, ClusterQueueState) or member.name in self.cohorts)
        return [tree for member in kept if member.tree is None for tree in self._grow(member)]

    def discard_if_unused(self, queue: ClusterQueueState) -> None:
        if queue.model is None and not queue.local_queues and not queue.totals.workloads:
            self.queues.pop(queue.name, None)
            self.loose.pop(queue, None)

    def _grow(self, member: queues.Member) -> list[CohortTree]:
        levels, cycle = _levels(member)
        too_deep = [each for each, level in levels.items() if level > limits.COHORT_LEVELS]
        if cycle or not too_deep:
            return [self._build(list(levels), cycle)]
        upper = self._build([each for each, level in levels.items() if level <= limits.COHORT_LEVELS], None)
        lower = self._build(too_deep, _TOO_DEEP)
        upper.other_part, lower.other_part = lower, upper
        return [upper, lower]

    def _build(self, members: list[queues.Member], fault: queues.Inactive | None) -> CohortTree:
        included = set(members)
        tree = CohortTree(members, fault, self._settings, self.effort)
        for member in members:
            member.tree = tree
            member.handicap = 0.0
            member.margin = 0
            member.parent = None if fault else member.named_cohort
            below = member.members if isinstance(member, queues.Cohort) and not fault else ()
            member.children = [child for child in below if child in included]
        for member in reversed(members):
            quota_tree.total_up(member)
        caps = [queue.cap for queue in tree.queues]
        for member in members:
            quota_tree.cap_down(member)
        for queue, cap in zip(tree.queues, caps, strict=True):
            queue.retry_all |= any(queue.cap.get(pair, 0) < amount for pair, amount in cap.items())
            queue.retry_all |= bool(queue.set_aside)
            queue.set_aside = {}
            queue.usable_flavors.clear()
            tree.actual.add(queue, queue.totals.reserved_usage)
            tree.plan(queue, queue.totals.reserved_usage, 1)
        return tree

    def _loosen(self, member: queues.Member) -> list[CohortTree]:
        trees = [tree for tree in (member.tree, member.tree and member.tree.other_part) if tree]
        for tree in trees:
            for each in tree.members:
                each.tree = None
                self.loose[each] = None
        return trees


def _levels(member: queues.Member) -> tuple[dict[queues.Member, int], queues.Inactive | None]:
    """The members of its tree, parents first, and the cycle that their parents form, if any."""
    path = {member: None}
    while member.named_cohort and member.named_cohort not in path:
        member = member.named_cohort
        path[member] = None
    cycle = None
    if member.named_cohort:
        names = [each.name for each in list(path)[list(path).index(member.named_cohort) :]]
        listed = ", ".join(sorted(names)[: limits.COHORT_LEVELS])
        cycle = queues.Inactive("CohortCycle", f"its cohorts form a cycle through their parentName ({listed})")
    members, levels = [member], {member: 1}  # a ClusterQueue is at the level of its cohort
    for each in members:
        if isinstance(each, queues.Cohort):
            below = sorted((child for child in each.members if child is not member), key=lambda child: child.name)
            levels |= {child: levels[each] + isinstance(child, queues.Cohort) for child in below}
            members += below
    return levels, cycle
