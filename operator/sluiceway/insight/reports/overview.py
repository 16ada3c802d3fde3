"""The cohort trees, with what is stored: quota, use, borrowing, and how many workloads run and wait."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from sluiceway.api import conditions, models, nearest, quantity
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import policies
from sluiceway.insight.reports import reservations
from sluiceway.insight.text import words


@dataclass
class _Sums:
    running: int = 0
    waiting: int = 0
    used: view.Usage = field(default_factory=dict)
    nominal: view.Usage = field(default_factory=dict)


def report(seen: situation.Situation, namespace: str | None, notes: Iterable[str] = ()) -> shapes.Report[shapes.Queue]:
    return seen.report("QueueList", of(seen, namespace), notes)


def of(seen: situation.Situation, namespace: str | None = None) -> list[shapes.Queue]:
    """Parents come before their children. Only the LocalQueues of `namespace` are listed, or with None all.

    A reader of some namespaces gets only the trees that their LocalQueues lead to.
    """
    world, book = seen.world, view.TreeUsage()
    by_local = _stored_by_local(seen)
    members: list[view.Member] = [*world.forest.cohorts.values(), *world.forest.queues.values()]
    sums: dict[view.Node, _Sums] = {member: _Sums() for member in members}
    own = _stored_by_queue(seen)
    for member in members:
        part = own.get(member.name, _Sums()) if isinstance(member, view.ClusterQueueState) else _Sums()
        book.add(member, part.used)
        for node in member.lineage():
            sums[node].running += part.running
            sums[node].waiting += part.waiting
            view.bump_all(sums[node].used, part.used, 1)
            for pair, each in member.quotas.items():
                sums[node].nominal[pair] = sums[node].nominal.get(pair, 0) + each.nominal

    def walk(node: view.Node, depth: int) -> Iterator[shapes.Queue]:
        if isinstance(node, view.ClusterQueueState):
            mine = [local for _, local in sorted(node.local_queues.items()) if namespace in (None, local.namespace)]
            mine = [local for local in mine if seen.may_read(local.namespace)]
            if node.model is None and not (node.local_queues or sums[node].running or sums[node].waiting):
                return  # it was deleted, and only finished Workloads still name it
            listed = node.model is not None or "ClusterQueue" not in seen.hidden
            if listed:
                yield _node(seen, node, depth, sums[node], book)
            yield from (_local(local, depth + listed, by_local.get(local.key, _Sums())) for local in mine)
        else:
            yield _node(seen, node, depth, sums[node], book)
            for child in sorted(node.children, key=lambda child: child.name):
                yield from walk(child, depth + 1)

    roots = sorted((member for member in members if member.parent is None), key=lambda member: member.name)
    if (readable := seen.reader.namespaces) is not None:
        own_queues = (local.queue for each in readable for local in world.local_queues_in.get(each, {}).values())
        reached = {node for queue in own_queues if queue for node in queue.lineage()}
        roots = [root for root in roots if root in reached]
    return [row for root in roots for row in walk(root, 0)]


def narrowed(
    report: shapes.Report[shapes.Queue], resource: str | None, flavor: str | None
) -> shapes.Report[shapes.Queue]:
    """Only the quota of this resource and flavor, and the queues that have or use any. `gpu` finds nvidia.com/gpu."""

    def wanted(use: shapes.Use) -> bool:
        return flavor in (None, use.flavor) and resource in (None, use.resource, nearest.short_name(use.resource))

    if resource is None and flavor is None:
        return report
    items, dropped = [], set[str | None]()
    for queue in report.items:
        uses = [use for use in queue.resources if wanted(use)]
        if queue.parent not in dropped if queue.namespace and queue.depth else uses:
            items.append(msgspec.structs.replace(queue, resources=uses))
        elif queue.kind == "ClusterQueue":
            dropped.add(queue.name)
    return msgspec.structs.replace(report, items=items)


def _node(seen: situation.Situation, node: view.Node, depth: int, sums: _Sums, book: view.TreeUsage) -> shapes.Queue:
    assert isinstance(node, view.ClusterQueueState | view.Cohort)
    uses = [
        shapes.Use(
            *pair,
            quota=words.amount(pair[1], sums.nominal.get(pair, 0)),
            used=words.amount(pair[1], sums.used.get(pair, 0)),
            borrowed=words.amount(pair[1], max(0, -book.unused(node, pair)) if node.parent else 0),
            free=None
            if node.parent and "Cohort" in seen.hidden
            else words.amount(pair[1], max(0, book.available(node, pair)) if pair in sums.nominal else 0),
        )
        for pair in sums.nominal | sums.used
    ]
    queue = node if isinstance(node, view.ClusterQueueState) else None
    return shapes.Queue(
        kind="ClusterQueue" if queue else "Cohort",
        name=node.name,
        parent=node.parent.name if node.parent else None,
        depth=depth,
        problem=_problem(seen, node) or None,
        strategy=queue.spec.queueing_strategy if queue and queue.model else None,
        policy=policies.of_queue(seen, queue) if queue else [],
        reservations=reservations.of_queue(seen, queue) if queue else [],
        running=sums.running,
        waiting=sums.waiting,
        share=view.share_in(book, node).reported if node.parent and seen.world.config.fair_sharing else None,
        resources=uses,
    )


def _problem(seen: situation.Situation, node: view.ClusterQueueState | view.Cohort) -> str:
    if isinstance(node, view.Cohort):
        return node.problem or (node.tree.fault.message if node.tree and node.tree.fault else "")
    if seen.complete or node.model is None:
        return node.halted.message if node.halted else ""
    active = conditions.find(node.model.status.conditions, conditions.ACTIVE)
    return active.message if active and active.status == "False" else ""


def _local(local: view.LocalQueueState, depth: int, sums: _Sums) -> shapes.Queue:
    stopped = "" if local.stop_policy == "None" else f"LocalQueue {local.name} is stopped"
    return shapes.Queue(
        kind="LocalQueue",
        name=local.name,
        namespace=local.namespace,
        parent=local.queue.name if local.queue else None,
        depth=depth,
        problem=local.problem or stopped or None,
        running=sums.running,
        waiting=sums.waiting,
        resources=[
            shapes.Use(*pair, None, words.amount(pair[1], used), None, None) for pair, used in sums.used.items()
        ],
    )


def _stored_by_queue(seen: situation.Situation) -> dict[str, _Sums]:
    if "Workload" in seen.hidden or "LocalQueue" in seen.hidden:
        return {name: _from_status(model.status) for name, model in seen.world.catalog.cluster_queues.items()}
    return _from_workloads(seen, by_local=False)


def _stored_by_local(seen: situation.Situation) -> dict[str, _Sums]:
    if "Workload" in seen.hidden:
        return {key: _from_status(model.status) for key, model in seen.world.catalog.local_queues.items()}
    return _from_workloads(seen, by_local=True)


def _from_workloads(seen: situation.Situation, *, by_local: bool) -> dict[str, _Sums]:
    """A workload that is only about to start still counts as waiting."""
    found: dict[str, _Sums] = {}
    for entry in seen.world.workloads.values():
        assert entry.counted is not None
        sums = found.setdefault(entry.counted.local if by_local else entry.counted.queue, _Sums())
        if entry.charge and not entry.assumed:
            sums.running += not entry.counted.is_variant
            view.bump_all(sums.used, entry.charge.usage, 1)
        elif entry.counted.pending or (entry.assumed and not entry.counted.is_variant):
            sums.waiting += 1
    return found


def _from_status(status: models.ClusterQueueStatus | models.LocalQueueStatus) -> _Sums:
    used = {
        (flavor.name, each.name): size
        for flavor in status.flavors_reservation
        for each in flavor.resources
        if (size := quantity.amount(each.name, each.total or 0))
    }
    return _Sums(status.reserving_workloads or 0, status.pending_workloads or 0, used)
