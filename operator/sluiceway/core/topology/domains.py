"""The usable nodes of one flavor, as a tree of domains.

Depth 0 is the whole flavor, and each level of the Topology is one deeper. The deepest domains are single hosts, so a
Topology that does not end in the hostname has one depth more. Within a depth, domains are numbered in path order.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sluiceway.api import models, names, nodes
from sluiceway.core.topology import node_filter
from sluiceway.core.topology.hosts import Host

Path = tuple[str, ...]


class Layout(NamedTuple):
    """A flavor and its Topology."""

    flavor: str
    topology: str
    levels: tuple[str, ...]
    node_labels: Mapping[str, str]
    tolerations: tuple[models.Toleration, ...]

    @property
    def per_host(self) -> bool:
        return self.levels[-1] == names.HOSTNAME

    def path_of(self, node: nodes.Node) -> Path:
        return tuple([node.labels.get(level, "") for level in self.levels])

    def includes(self, node: nodes.Node) -> bool:
        return self.node_labels.items() <= node.labels.items() and all(level in node.labels for level in self.levels)

    def depth_of(self, level: str) -> int:
        return self.levels.index(level) + 1


class DomainTree:
    def __init__(self, layout: Layout, hosts: Iterable[Host]) -> None:
        self.layout = layout
        self.bottom = len(layout.levels) + (not layout.per_host)
        usable = sorted((layout.path_of(each.node), each.name, each) for each in hosts if each.node and each.usable)
        self.hosts = [host for _, _, host in usable]
        self.host_paths = [path for path, _, _ in usable]
        self.number = {host: number for number, host in enumerate(self.hosts)}
        self.nodes = [host.node for host in self.hosts if host.node]  # as they were when it was built
        self.filter = node_filter.NodeFilter(self.nodes, layout.tolerations)
        # For each depth and domain: its first host, its parent and its first child. Two have an entry past the end.
        self._first_hosts = [[0, len(usable)]]
        self.parents: list[list[int]] = [[0]]
        self._first_children: list[list[int]] = []
        for depth in range(1, self.bottom + 1):
            self._add_depth(depth)

    def size(self, depth: int) -> int:
        return len(self.parents[depth])

    def children(self, depth: int, domain: int) -> range:
        firsts = self._first_children[depth]
        return range(firsts[domain], firsts[domain + 1])

    def hosts_in(self, depth: int, domain: int) -> range:
        firsts = self._first_hosts[depth]
        return range(firsts[domain], firsts[domain + 1])

    def path(self, depth: int, domain: int) -> Path:
        return self.host_paths[self._first_hosts[depth][domain]][:depth] if depth else ()

    def ancestor(self, host: int, depth: int) -> int:
        for below in range(self.bottom, depth, -1):
            host = self.parents[below][host]
        return host

    def within(self, paths: Iterable[Path]) -> node_filter.Mask:
        """The hosts of these domains."""
        mask = 0
        for path in paths:
            inside = self.filter.everything
            for level, value in zip(self.layout.levels, path, strict=False):
                inside &= self.filter.labelled(level).get(value, 0)
            mask |= inside
        return mask

    def _add_depth(self, depth: int) -> None:
        paths, firsts, parents, first_children = self.host_paths, list[int](), list[int](), []
        for parent in range(self.size(depth - 1)):
            first_children.append(len(firsts))
            span = self.hosts_in(depth - 1, parent)
            if depth == self.bottom:
                firsts += span
            else:
                firsts += [n for n in span if n == span.start or paths[n][depth - 1] != paths[n - 1][depth - 1]]
            parents += [parent] * (len(firsts) - len(parents))
        self._first_children.append([*first_children, len(firsts)])
        self._first_hosts.append([*firsts, len(paths)])
        self.parents.append(parents)
