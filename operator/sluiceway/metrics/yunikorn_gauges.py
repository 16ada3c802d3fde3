"""YuniKorn's gauges. Amounts are summed over flavors, and `cpu` is `vcore`, in millicores."""

import collections
import itertools
import math
import re
from collections.abc import Iterator

from sluiceway.core import view
from sluiceway.core.view import Phase
from sluiceway.metrics import families, lineage, snapshots, yunikorn_counters
from sluiceway.metrics.families import Rows
from sluiceway.metrics.snapshots import Snapshot

TABLE = families.Table("YuniKorn's gauges", has_role=False, leader_only=True)

Amounts = dict[str, int]
_NOT_QUEUES = (lineage.ROOT, lineage.UNPLACED)


def _use(counts: snapshots.Counts) -> dict[str, Amounts]:
    return {
        "allocated": view.by_resource(counts.reserved_usage) | {"pods": counts.reserved_pods},
        "pending": counts.pending_requests | {"pods": counts.pending_pods},
        "preempting": view.by_resource(counts.preempting_usage) | {"pods": counts.preempting_pods},
    }


class _Subtree:
    def __init__(self) -> None:
        self.nominal: view.Usage = {}
        self.use: dict[str, Amounts] = {"allocated": {}, "pending": {}, "preempting": {}}

    def add(self, nominal: view.Usage, use: dict[str, Amounts]) -> None:
        for pair, amount in nominal.items():
            self.nominal[pair] = self.nominal.get(pair, 0) + amount
        for state, amounts in use.items():
            view.bump_all(self.use[state], amounts, 1)


@TABLE.reads("yunikorn_queue_resource", "queue state resource")
def _resources(seen: Snapshot) -> Rows:
    """`guaranteed`, `max`, `allocated`, `pending` and `preempting` amounts at each level of the tree, and
    `maxRunningApps` (0 for no limit)."""
    for gone in seen.reported.keys() - {each.identity for each in (*seen.queues, *seen.cohorts)} - {*_NOT_QUEUES}:
        del seen.reported[gone]
    root, subtrees = _Subtree(), {cohort.name: _Subtree() for cohort in seen.cohorts}

    for queue in seen.queues:
        use, limit = _use(queue.counts), queue.policy.queue_limit
        for above in (root, *(subtrees[name] for name in queue.above)):
            above.add(queue.subtree, use)
        path, limits = lineage.path(queue.leaf_name, queue.above), {"guaranteed": queue.subtree, "max": queue.cap}
        yield from _node(seen, queue.identity, path, limits, use, limit.running if limit else 0)

    for cohort in seen.cohorts:
        own = {pair: each.nominal for pair, each in cohort.quotas.items()}
        for above in (root, *(subtrees[name] for name in (cohort.name, *cohort.above))):
            above.add(own, {})
    for cohort in seen.cohorts:
        below = subtrees[cohort.name]
        # What its members keep from lending is no part of its cap, yet they can use it.
        most = {pair: cohort.cap[pair] + total - cohort.subtree[pair] for pair, total in below.nominal.items()}
        path, limits = lineage.path(cohort.name, cohort.above), {"guaranteed": below.nominal, "max": most}
        yield from _node(seen, cohort.identity, path, limits, below.use)

    root.add({}, unplaced := _use(seen.unplaced))
    yield from _node(seen, lineage.UNPLACED, lineage.UNPLACED, {}, unplaced)
    yield from _node(seen, lineage.ROOT, lineage.ROOT, {"max": root.nominal}, root.use)


def _node(
    seen: Snapshot,
    identity: str,
    path: str,
    limits: dict[str, view.Usage],
    use: dict[str, Amounts],
    apps: float = 0,
) -> Rows:
    """A resource that was ever reported reads 0 once it is gone, unless it was only ever a name in a workload."""
    limited, used = seen.reported.setdefault(identity, ({}, {"pods": 0}))
    quotas = {state: view.by_resource(usage) for state, usage in limits.items()}
    limited.update(dict.fromkeys(itertools.chain(*quotas.values()), 0))
    in_use = dict.fromkeys(itertools.chain(limited, *use.values()), 0)
    used.update({name: 0 for name in in_use if name in seen.with_quota})
    for known, by_state in ((limited, quotas), (used | in_use, use)):
        for state, amounts in by_state.items():
            named = known | amounts
            if "cpu" in named:
                named["vcore"] = named.pop("cpu")
            for resource, amount in named.items():
                yield (path, state, resource), amount
    yield (path, "maxRunningApps", "apps"), 0 if apps == math.inf else apps


@TABLE.reads("yunikorn_queue_app", "queue state")
def _applications(seen: Snapshot) -> Rows:
    """Workloads in each state, for leaf queues. `completed`, `failed` and `rejected` only rise."""
    ended = seen.counted[yunikorn_counters.ENDED_IN_QUEUE]
    leaves = ((queue.name, lineage.path(queue.leaf_name, queue.above), queue.counts) for queue in seen.queues)
    kinds = [(state, state.value, state in yunikorn_counters.ENDS) for state in Phase]
    for name, path, counts in itertools.chain(leaves, [("", lineage.UNPLACED, seen.unplaced)]):
        for state, label, is_end in kinds:
            yield (path, label), ended.get((name, label), 0) if is_end else counts.states.get(state, 0)


@TABLE.reads("yunikorn_scheduler_application_total", "state")
def _all_applications(seen: Snapshot) -> Rows:
    """Workloads that are `running`, `resuming`, `completing` or `failing`. `completed` and `failed` only rise."""
    everywhere = [seen.unplaced, *(queue.counts for queue in seen.queues)]
    for state in (Phase.RUNNING, Phase.RESUMING, Phase.COMPLETING, Phase.FAILING):
        yield (state.value,), sum(counts.states.get(state, 0) for counts in everywhere)
    ended: collections.Counter[str] = collections.Counter()
    for (_, label), count in seen.counted[yunikorn_counters.ENDED].items():
        ended[label] += count
    for label in ("completed", "failed"):
        yield (label,), ended[label]


WITH_LEGACY_NAMES = ("yunikorn_queue_resource", "yunikorn_queue_app")


def legacy(family: families.Family, rows: Rows) -> Iterator[tuple[families.Family, Rows]]:
    """The forms from before YuniKorn 1.8: one family for each queue. Of paths that give one name, the first has it."""
    names = set()
    for path, own in itertools.groupby(rows, key=lambda row: row[0][0]):
        name = family.name.replace("_", f"_{re.sub('[^a-zA-Z0-9]', '_', path)}_", 1)
        if name not in names:
            names.add(name)
            text = f"{family.name} for one queue."
            yield families.Family(name, "gauge", family.labels[1:], text, False), [(k[1:], v) for k, v in own]
