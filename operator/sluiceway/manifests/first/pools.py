"""Sorts a cluster's nodes into flavors: one for each model of GPU, and one for the nodes that have none.

Every flavor gets a Topology, if only one of hostnames. A queue that mixed flavors with and without one would keep
ordinary jobs out of the former.
"""

import collections
import dataclasses
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sluiceway.api import models, names, nodes, unusable_nodes
from sluiceway.insight.text import words
from sluiceway.manifests.first import node_labels, teams
from sluiceway.manifests.first.node_labels import Label

_ANY_NODE = (node_labels.OPERATING_SYSTEM, "linux")
_MOST_TOLERATIONS = 8
_BUILT_IN = ("cpu", "memory", "ephemeral-storage")


class Pool(NamedTuple):
    name: str
    label: Label
    tolerations: tuple[models.Toleration, ...]
    levels: tuple[str, ...]
    nodes: int  # that are counted
    capacity: dict[str, int]


class Wishes(NamedTuple):
    """What the user has said, where the labels would otherwise be guessed at."""

    flavor_label: str = ""
    levels: tuple[str, ...] = ()


@dataclasses.dataclass
class Survey:
    pools: list[Pool] = dataclasses.field(default_factory=list)
    left_out: dict[str, list[str]] = dataclasses.field(default_factory=dict)  # the nodes' names, by the cause
    remarks: list[str] = dataclasses.field(default_factory=list)

    def leave_out(self, some: Iterable[nodes.Node], cause: str) -> None:
        for node in some:
            self.left_out.setdefault(cause, []).append(node.name)

    @property
    def notes(self) -> list[str]:
        causes = (f"Not counted, {cause}: {words.listed(sorted(left))}." for cause, left in self.left_out.items())
        return [*sorted(causes), *self.remarks]

    @property
    def resources(self) -> list[str]:
        offered = {resource for pool in self.pools for resource in pool.capacity}
        return [name for name in _BUILT_IN if name in offered] + sorted(offered.difference(_BUILT_IN))


class _Group(NamedTuple):
    label: Label
    members: list[nodes.Node]


def survey(all_nodes: Sequence[nodes.Node], wishes: Wishes) -> Survey:
    """Nodes that are down still shape the flavors, since a flavor with a Topology cannot be edited later."""
    found = Survey()
    workers = _workers(sorted(all_nodes, key=lambda node: node.name), found)
    if wishes.flavor_label:
        groups = _by_key(workers, wishes.flavor_label, found)
    else:
        accelerated = [node for node in workers if node_labels.accelerators(node) or node_labels.model(node)]
        plain = [node for node in workers if not (node_labels.accelerators(node) or node_labels.model(node))]
        groups = _plain_groups(plain, accelerated, found) + _accelerated_groups(accelerated, plain, found)
    # A job that needs no GPU takes the first flavor that has room.
    for group in sorted(groups, key=lambda group: (_has_accelerators(group), group.label)):
        found.pools.append(_pool(group, wishes, found))
    return found


def _workers(all_nodes: list[nodes.Node], found: Survey) -> list[nodes.Node]:
    """A control-plane node works too if it is untainted, and has GPUs or is all that there is."""
    is_all = all(map(node_labels.is_control_plane, all_nodes))
    workers = []
    for node in all_nodes:
        welcomes_jobs = all(map(node_labels.is_about_accelerators, node.taints))
        if node.labels.get(node_labels.OPERATING_SYSTEM, "linux") != "linux":
            found.leave_out([node], "not Linux")
        elif node_labels.is_control_plane(node) and not (welcomes_jobs and (is_all or node_labels.accelerators(node))):
            found.leave_out([node], "in the control plane")
        else:
            workers.append(node)
    return workers


def _by_key(some: list[nodes.Node], key: str, found: Survey) -> list[_Group]:
    groups = collections.defaultdict[str, list[nodes.Node]](list)
    for node in some:
        if key in node.labels:
            groups[node.labels[key]].append(node)
        else:
            found.leave_out([node], f"without the label {key}")
    return [_Group((key, value), members) for value, members in groups.items()]


def _accelerated_groups(accelerated: list[nodes.Node], plain: list[nodes.Node], found: Survey) -> list[_Group]:
    """No flavor may reach another's GPUs. It may reach nodes without any, where its GPU jobs find no place."""
    by_label = collections.defaultdict[Label | None, list[nodes.Node]](list)
    for node in accelerated:
        by_label[node_labels.model(node) or node_labels.pool(node)].append(node)
    groups = []
    for usual, members in by_label.items():
        rivals = [node for label, others in by_label.items() if label != usual for node in others]
        label = _own_label(members, rivals + plain) or _own_label(members, rivals)
        if label or not rivals:
            groups.append(_Group(label or _ANY_NODE, members))
        else:
            found.leave_out(members, "since no label tells their GPUs from the others")
    return groups


def _plain_groups(plain: list[nodes.Node], accelerated: list[nodes.Node], found: Survey) -> list[_Group]:
    open_to_jobs = []
    for node in plain:
        if taints := _lasting_taints(node):
            found.leave_out([node], f"tainted {taints[0].key}")
        else:
            open_to_jobs.append(node)
    if not open_to_jobs:
        return []
    if accelerated and (label := _own_label(open_to_jobs, accelerated)):
        return [_Group(label, open_to_jobs)]
    if not all(map(_lasting_taints, accelerated)):
        found.remarks.append(
            "No one label marks the nodes without GPUs, so flavor cpu can also place Pods on untainted GPU nodes. "
            "To prevent that, give them a label such as example.com/pool=cpu before you apply this."
        )
    return [_Group(_ANY_NODE, open_to_jobs)]


def _own_label(members: list[nodes.Node], others: list[nodes.Node]) -> Label | None:
    shared = set(members[0].labels.items()).intersection(*(node.labels.items() for node in members))
    own = shared.difference(*(node.labels.items() for node in others))
    return next(iter(node_labels.that_name_a_kind(own)), None)


def _pool(group: _Group, wishes: Wishes, found: Survey) -> Pool:
    name = _name(group, {pool.name for pool in found.pools})
    levels = _levels(name, group.members, wishes, found)
    spec = models.ResourceFlavorSpec(tolerations=_tolerations(name, group, found))
    needs_gpus = _has_accelerators(group)
    if not needs_gpus and any(map(node_labels.model, group.members)):
        found.remarks.append(
            f"The nodes of flavor {name} offer no GPU. Is the device plug-in running? With DRA, add the quota by hand."
        )
    capacity = collections.Counter[str]()
    counted = 0
    for node in group.members:
        cause = unusable_nodes.cause(node, spec, (group.label[0], *levels))
        if node.ready and node.schedulable and needs_gpus and not node_labels.accelerators(node):
            cause = "offering no GPU"
        if cause:
            found.leave_out([node], cause)
        else:
            counted += 1
        for resource, amount in node.allocatable.items():
            if amount and _has_quota(resource):
                capacity[resource] += 0 if cause else amount
    return Pool(name, group.label, spec.tolerations, levels, counted, dict(capacity))


def _name(group: _Group, taken: set[str]) -> str:
    key, value = group.label
    names_a_model = _has_accelerators(group) or node_labels.model(group.members[0])
    name = "gpu" if names_a_model else "cpu"
    if (names_a_model or name in taken) and key != node_labels.OPERATING_SYSTEM and value not in ("", "true"):
        name = teams.as_name(value).removeprefix("nvidia-")[:58].strip("-") or name
    numbered = (f"{name}-{number}" for number in range(2, len(taken) + 2))
    return next(free for free in (name, *numbered) if free not in taken)


def _levels(flavor: str, members: list[nodes.Node], wishes: Wishes, found: Survey) -> tuple[str, ...]:
    """A node that lacks a level's label takes no Pod, so a level is used only where most nodes have it."""
    wanted = wishes.levels or node_labels.levels(label for node in members for label in node.labels.items())
    levels = []
    for level in wanted:
        labelled = sum(level in node.labels for node in members)
        if 2 * labelled > len(members):
            levels.append(level)
        elif labelled:
            found.remarks.append(
                f"Flavor {flavor} has no level {level}: only {labelled} of its {len(members)} nodes have that label."
            )
    return (*(level for level in levels if level != names.HOSTNAME), names.HOSTNAME)


def _tolerations(flavor: str, group: _Group, found: Survey) -> tuple[models.Toleration, ...]:
    """For the taints that come with the GPUs. One that only some of the nodes have sets those apart."""
    if not _has_accelerators(group):
        return ()
    working = [node for node in group.members if node.ready and node.schedulable] or group.members
    counts = collections.Counter(
        taint for node in working for taint in _lasting_taints(node) if not _needs_no_toleration(taint, group)
    )
    tolerations = []
    for taint, count in counts.most_common(_MOST_TOLERATIONS):
        if not node_labels.is_about_accelerators(taint):
            if count < len(working):
                continue
            found.remarks.append(
                f"All nodes of flavor {flavor} have the taint {taint.key}, so every team's jobs get its toleration."
            )
        tolerations.append(models.Toleration(key=taint.key, operator="Equal", value=taint.value, effect=taint.effect))
    return tuple(tolerations)


def _needs_no_toleration(taint: models.Taint, group: _Group) -> bool:
    """Placement adds this one to the Pods that ask for the device, and so keeps the others off."""
    return any(unusable_nodes.guards_a_device(taint, node) for node in group.members)


def _lasting_taints(node: nodes.Node) -> list[models.Taint]:
    return [taint for taint in node.taints if not node_labels.is_passing(taint)]


def _has_accelerators(group: _Group) -> bool:
    return any(map(node_labels.accelerators, group.members))


def _has_quota(resource: str) -> bool:
    """A job that requests anything without quota never starts."""
    return resource in _BUILT_IN or resource.startswith("hugepages-") or "/" in resource
