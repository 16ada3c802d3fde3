"""Where the quota and the nodes disagree."""

import collections
from collections.abc import Iterator, Sequence

from sluiceway.api import config, models, nodes, unusable_nodes
from sluiceway.insight import situation
from sluiceway.insight.text import words
from sluiceway.manifests.checking import storing
from sluiceway.manifests.checking.findings import Finding
from sluiceway.manifests.first import node_labels


def of(seen: situation.Situation, all_nodes: Sequence[nodes.Node], store: storing.Store) -> Iterator[Finding]:
    """Flavors behind an admission check are left out: their nodes are made on demand, or are in another cluster."""
    world = seen.world
    quotas = collections.defaultdict[str, collections.Counter[str]](collections.Counter)
    for member in (*world.forest.queues.values(), *world.forest.cohorts.values()):
        for (flavor, resource), quota in member.quotas.items():
            if resource not in made_up_resources(world.config):
                quotas[flavor][resource] += quota.nominal
    checked = {
        flavor
        for queue in world.forest.queues.values()
        for only in queue.checks.values()
        for flavor in only or queue.flavor_names
    }
    for name, stored in world.catalog.flavors.items():
        if name in quotas and name not in checked:
            topology = world.catalog.topologies.get(stored.spec.topology_name or "")
            levels = [level.node_label for level in topology.spec.levels] if topology else []
            for message in _disagreements(stored.spec, levels, quotas[name], all_nodes):
                yield store.finding(("ResourceFlavor", name), "warning", message)


def _disagreements(
    flavor: models.ResourceFlavorSpec, levels: list[str], quota: dict[str, int], all_nodes: Sequence[nodes.Node]
) -> Iterator[str]:
    own = [node for node in all_nodes if flavor.node_labels.items() <= node.labels.items()]
    if not own:
        yield "no node has the labels of spec.nodeLabels"
        return
    offered = collections.Counter[str]()
    causes = collections.Counter[str]()
    for node in own:
        if cause := unusable_nodes.cause(node, flavor, levels):
            causes[cause] += 1
        else:
            offered.update(node.allocatable)
    left_out = words.listed([f"{count} {cause}" for cause, count in causes.most_common()])
    over = [_compared(name, size, offered[name]) for name, size in quota.items() if size > offered[name]]
    if over:
        yield f"its quota exceeds its nodes: {'; '.join(over)}" + (f". Nodes not counted: {left_out}" if causes else "")
    for name, size in quota.items():
        # A flavor with no labels may be one of several on the same nodes.
        if flavor.node_labels and node_labels.is_accelerator(name) and 0 < size < offered[name]:
            yield f"some of its nodes would idle: {_compared(name, size, offered[name])}"


def _compared(resource: str, quota: int, offered: int) -> str:
    in_queues = words.amount(resource, quota).text
    return f"{in_queues} {resource} in all queues, and {words.amount(resource, offered).text} on the nodes"


def made_up_resources(settings: config.Configuration) -> set[str]:
    """Those that quota can be given in, although no Pod requests them and no node lists them."""
    outputs = {name for transformation in settings.resources.transformations for name in transformation.outputs}
    return outputs | {mapping.name for mapping in settings.device_mappings}
