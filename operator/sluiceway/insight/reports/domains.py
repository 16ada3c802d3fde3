"""The nodes of each topology flavor: what is free in each domain, and how large a job each level still holds."""

from collections.abc import Mapping

import msgspec

from sluiceway.api import levels, names, unusable_nodes
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.text import words

KINDS_READ = frozenset({"Topology", "ResourceFlavor", "ClusterQueue", "Workload", "Node", "Pod"})

_NAMED = 5


def report(
    seen: situation.Situation,
    flavor: str | None = None,
    level: str | None = None,
    pod: Mapping[str, int] | None = None,
) -> shapes.Report[shapes.Topology]:
    """Domains are listed down to `level`, by default all but the hosts. `pod` is what one pod requests."""
    rooms = view.headroom(seen.world)
    chosen = [_topology(seen, name, rooms[name], level, pod) for name in flavors(seen) if flavor in (None, name)]
    return seen.report("TopologyList", chosen)


def flavors(seen: situation.Situation) -> dict[str, tuple[str, ...]]:
    """With their levels. A reader of some namespaces gets those of the queues that their LocalQueues lead to."""
    if seen.hidden.keys() & KINDS_READ or not seen.world.nodes.listed:
        return {}
    world, found = seen.world, dict(sorted(view.placed_flavors(seen.world).items()))
    if (readable := seen.reader.namespaces) is None:
        return found
    queues = (local.queue for each in readable for local in world.local_queues_in.get(each, {}).values())
    reached = {name for queue in queues if queue for name in queue.flavors}
    return {name: labels for name, labels in found.items() if name in reached}


def _topology(
    seen: situation.Situation, flavor: str, whole: view.Headroom, level: str | None, pod: Mapping[str, int] | None
) -> shapes.Topology:
    labels, resources = list(whole.domains), whole.resources
    fitting = view.largest_fit(seen.world, flavor, {**pod, "pods": 1}) if pod else {}
    depth = labels.index(level) + 1 if level in labels else max(1, len(labels) - (labels[-1] == names.HOSTNAME))
    left_out, shared_taints = _left_out(seen, flavor, labels)
    return shapes.Topology(
        flavor=flavor,
        topology=whole.topology,
        resource=max(resources, key=lambda name: (resources[name].allocatable > 0, "/" in name, name == "cpu")),
        nodes=whole.nodes,
        resources=[_capacity(name, each.allocatable, each.free) for name, each in resources.items()],
        pods_that_fit=fitting.get(""),
        levels=[_level(whole, label, fitting.get(label)) for label in labels],
        domains=[_domain(each, whole) for each in view.domains(seen.world, flavor) if 0 < len(each.path) <= depth],
        avoided_nodes=[
            shapes.AvoidedNode(name=node.name, namespace=node.namespace, until=node.until)
            for node in view.failing_nodes(seen.world, flavor)
            if node.namespace is None or seen.may_read(node.namespace)
        ],
        left_out=left_out,
        shared_taints=shared_taints,
    )


def _left_out(seen: situation.Situation, flavor: str, labels: list[str]) -> tuple[list[shapes.LeftOut], list[str]]:
    """The nodes with the flavor's labels that do not count, and the keys of the taints that all the others have."""
    spec = seen.world.catalog.flavors[flavor].spec
    working = seen.world.nodes.tree(flavor).nodes
    counted = {node.name for node in working} - unusable_nodes.tainted(working, spec).keys()
    shared = unusable_nodes.shared_taints(working, spec)
    # So that a taint which all nodes have is not given as the cause.
    knowing = msgspec.structs.replace(spec, node_taints=(*spec.node_taints, *shared))
    by_cause: dict[str, list[str]] = {}
    for name, host in sorted(seen.world.nodes.hosts.items()):
        if host.node and name not in counted and spec.node_labels.items() <= host.node.labels.items():
            by_cause.setdefault(unusable_nodes.cause(host.node, knowing, labels), []).append(name)
    left_out = [shapes.LeftOut(cause, len(nodes), nodes[:_NAMED]) for cause, nodes in sorted(by_cause.items())]
    return left_out, [taint.key for taint in shared]


def _level(whole: view.Headroom, label: str, pods: int | None) -> shapes.Level:
    rooms = []
    for name, room in whole.resources.items():
        unused, most_free, in_whole_nodes = room.levels[label]
        rooms.append(shapes.Room(name, unused, words.amount(name, most_free), words.amount(name, in_whole_nodes)))
    return shapes.Level(label, levels.short_name(label), whole.domains[label], pods, rooms)


def _domain(use: view.DomainUse, whole: view.Headroom) -> shapes.Domain:
    resources = [_capacity(name, use.allocatable.get(name, 0), use.free.get(name, 0)) for name in whole.resources]
    return shapes.Domain(use.level, list(use.path), use.nodes, resources)


def _capacity(resource: str, allocatable: int, free: int) -> shapes.Capacity:
    return shapes.Capacity(resource, words.amount(resource, allocatable), words.amount(resource, free))
