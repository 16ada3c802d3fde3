"""The places of a workload's assignment that a new Pod could not be bound to. Live Pods keep theirs."""

from collections import Counter
from collections.abc import Iterable

from sluiceway.api import models, names
from sluiceway.api.placements import Values
from sluiceway.core.topology import claims, node_filter
from sluiceway.core.topology.claims import Claim, Part
from sluiceway.core.topology.hosts import Host
from sluiceway.core.topology.inventory import Inventory


def failed(inventory: Inventory, claim: Claim, part: Part) -> list[Values]:
    """A node that is gone has failed at once. One that is unready or tainted has, once no Pod is alive on it."""
    if not part.per_host:
        return []
    layout = inventory.layout_among(part.flavors)
    tolerations = part.demand.needs.tolerations + (layout.tolerations if layout else ())

    def has_failed(host: Host) -> bool:
        node = host.node
        if node is None or node.ready is None:
            return True
        troubled = not node.ready or (node.taints and node_filter.untolerated(node.taints, tolerations))
        return bool(troubled) and not any(claims.live_pods(claim, other, host) for other in claim.parts)

    return [values for values in part.held if all(map(has_failed, part.at[values]))]


def _closed(inventory: Inventory, claim: Claim, part: Part, avoided: Iterable[models.AvoidedNode]) -> set[Values]:
    """The leaves that take no more of these pods at all."""
    found = set(failed(inventory, claim, part))
    layout = inventory.layout_among(part.flavors)
    if layout is None or not part.per_host:
        return found
    tree = inventory.tree(layout.flavor)
    allowed = tree.filter.allowed(part.demand)
    hostnames = {node.name for node in avoided if node.label == names.HOSTNAME}

    def is_open(host: Host, hostname: str) -> bool:
        number = tree.number.get(host)
        return number is not None and tree.host_paths[number][-1] == hostname and bool(allowed >> number & 1)

    for values in part.held:
        if values[-1] in hostnames or not any(is_open(host, values[-1]) for host in part.at[values]):
            found.add(values)
    return found


def of(inventory: Inventory, claim: Claim, part: Part, avoided: Iterable[models.AvoidedNode]) -> Counter[Values]:
    """Those of the closed leaves, and those for which a node has become too small or too full."""
    shut = _closed(inventory, claim, part, avoided)
    lost = Counter[Values]()
    for values, count in part.held.items() if part.per_host else ():
        present = [host for host in part.at[values] if host.node and host.node.ready is not None]
        vacant = count - sum(claims.live_pods(claim, part, host) for host in present)
        if values in shut:
            lost[values] = vacant
        elif vacant > 0 and len(present) == 1:
            # A device counts twice from its allocation until its Pod is seen bound.
            sizes = (pair for pair in part.demand.per_pod if pair[0] not in present[0].devices)
            lost[values] = min(vacant, max(-(present[0].free.get(name, 0) // size) for name, size in sizes))
    return +lost


def of_doomed_pods(inventory: Inventory, claim: Claim, part: Part) -> Counter[Values]:
    """The failed leaves on which every place still has its Pod. None of those has finished, so all will be replaced."""
    doomed = Counter[Values]()
    for values in failed(inventory, claim, part):
        among = part.at[values] or filter(None, [inventory.hosts.get(values[-1])])
        shares = [host.shares[claim.key] for host in among if claim.key in host.shares]
        if sum(share.bound.get("pods", 0) for share in shares) >= part.held[values]:
            doomed[values] = part.held[values]
    return doomed
