"""What is free at each level of a flavor's Topology. A scrape asks for it, so it is summed by columns."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sluiceway.core.topology.domains import DomainTree


class LevelRoom(NamedTuple):
    unused_domains: int  # those that offer the resource, and in which none of it is taken
    most_free: int  # in one domain
    most_in_whole_nodes: int  # the same, counting only the nodes on which none of it is taken


class ResourceRoom(NamedTuple):
    allocatable: int
    free: int
    levels: dict[str, LevelRoom]


class Headroom(NamedTuple):
    topology: str
    nodes: int
    avoided: int  # of those
    domains: dict[str, int]  # how many each level has
    resources: dict[str, ResourceRoom]


def of(tree: DomainTree, resources: Iterable[str], avoided: int, tainted: Collection[str]) -> Headroom:
    """The hosts that `tainted` names count for nothing."""
    counted = [int(host.name not in tainted) for host in tree.hosts]
    spans = {
        level: [tree.hosts_in(depth, domain) for domain in range(tree.size(depth))]
        for depth, level in enumerate(tree.layout.levels, 1)
    }
    rooms = {resource: _resource(tree, resource, spans, tainted) for resource in resources}
    domains = {level: sum(map(bool, _sums(counted, inside))) for level, inside in spans.items()}
    return Headroom(tree.layout.topology, sum(counted), avoided, domains, rooms)


def _resource(tree: DomainTree, resource: str, spans: dict[str, list[range]], tainted: Collection[str]) -> ResourceRoom:
    offered = [host.allocatable.get(resource, 0) for host in tree.hosts]
    free = [size if (size := host.available.get(resource, 0)) > 0 else 0 for host in tree.hosts]
    for name in tainted:
        number = tree.filter.named([name]).bit_length() - 1
        offered[number] = free[number] = 0
    whole = [size if size == left else 0 for size, left in zip(offered, free, strict=True)]
    levels = {}
    for level, domains in spans.items():
        all_offered, all_free, all_whole = (_sums(column, domains) for column in (offered, free, whole))
        unused = sum(0 < size == left for size, left in zip(all_offered, all_free, strict=True))
        levels[level] = LevelRoom(unused, max(all_free, default=0), max(all_whole, default=0))
    return ResourceRoom(sum(offered), sum(free), levels)


def _sums(by_host: list[int], domains: list[range]) -> list[int]:
    return by_host if len(domains) == len(by_host) else [sum(by_host[span.start : span.stop]) for span in domains]
