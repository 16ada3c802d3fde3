"""What each Reservation sets aside in one cohort tree."""

from typing import NamedTuple

from sluiceway.core.inputs.reservation_specs import Party
from sluiceway.core.quota.quota_tree import FlavorResource, Usage
from sluiceway.core.state.bookings import Booking
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import CohortTree
from sluiceway.core.topology import hosts

# Nobody can use a device without these, so it brings its share of them.
COMPANIONS = ("cpu", "memory", "ephemeral-storage", "pods")


class Share(NamedTuple):
    booking: Booking
    usage: Usage
    main: frozenset[FlavorResource]  # those that it is about, without their companions


def totals(tree: CohortTree) -> Usage:
    """All the quota in the tree, whether it is lent or not."""
    total: Usage = {}
    for member in tree.members:
        for pair, quota in member.quotas.items():
            total[pair] = total.get(pair, 0) + quota.nominal
    return total


def concerns(state: ClusterState, tree: CohortTree) -> bool:
    flavors = state.bookings.flavors
    return bool(flavors) and not tree.fault and any(not flavors.isdisjoint(queue.flavors) for queue in tree.queues)


def of(state: ClusterState, tree: CohortTree, total: Usage, booking: Booking) -> Share | None:
    party = booking.party
    if party.queues and party.queues.isdisjoint(tree.by_name.keys()):
        return None
    asked = _of_nodes(state, total, booking) if party.selector else _of_quota(booking)
    usage = {pair: _part(state, tree, party, pair, amount) for pair, amount in asked.items() if pair in total}
    main = frozenset(pair for pair, amount in usage.items() if amount)
    devices = [pair for pair in main if pair[1] not in COMPANIONS and total[pair]]
    for device in devices if not party.is_nobody else ():
        for pair in ((device[0], name) for name in COMPANIONS):
            if pair in total and pair not in asked:
                share = total[pair] * min(usage[device], total[device]) // total[device]
                usage[pair] = max(usage.get(pair, 0), share)
    return Share(booking, {pair: amount for pair, amount in usage.items() if amount}, main) if main else None


def takes_whole_flavor(state: ClusterState, booking: Booking, flavor: str) -> bool:
    """Without a Topology nobody chooses the nodes, so only a flavor's whole quota can stand for them."""
    stored = state.catalog.flavors.get(flavor)
    if stored is None or flavor in state.nodes.layouts:
        return False
    return booking.party.selector <= stored.spec.node_labels.items()


def _of_quota(booking: Booking) -> Usage:
    return {(booking.spec.flavor, name): amount for name, amount in booking.spec.amounts.items()}


def _of_nodes(state: ClusterState, total: Usage, booking: Booking) -> Usage:
    """Maintenance takes no quota where placement keeps the nodes free."""
    found: Usage = {}
    for flavor in {flavor for flavor, _ in total}:
        pairs = [pair for pair in total if pair[0] == flavor]
        if takes_whole_flavor(state, booking, flavor):
            found |= {pair: _among(state, booking.party, pair)[1] for pair in pairs}
        elif flavor in state.nodes.layouts and not booking.party.is_nobody:
            offered = _offered(state, booking, flavor)
            pairs = [pair for pair in pairs if offered.get(pair[1])]
            devices = [pair for pair in pairs if pair[1] not in COMPANIONS]
            found |= {pair: offered[pair[1]] for pair in devices or pairs}
    return found


def _offered(state: ClusterState, booking: Booking, flavor: str) -> hosts.Amounts:
    known = state.bookings.offered
    key = booking.party.selector, flavor
    if key not in known:
        offered = known[key] = {}
        for name in state.bookings.hosts.get(booking.party.selector, ()):
            host = state.nodes.hosts.get(name)
            if host and flavor in host.flavors:
                hosts.added(offered, host.allocatable.items())
    return known[key]


def _part(state: ClusterState, tree: CohortTree, party: Party, pair: FlavorResource, amount: int) -> int:
    """Trees share no quota, so each of those that are meant gives in proportion to its total."""
    spans, whole = _among(state, party, pair)
    if tree not in spans:
        return 0
    if not whole:
        return amount
    before, own = spans[tree]
    return amount * (before + own) // whole - amount * before // whole


def _among(state: ClusterState, party: Party, pair: FlavorResource) -> tuple[dict[object, tuple[int, int]], int]:
    known = state.bookings.totals
    key = party.queues, pair
    if key not in known:
        everyone = state.forest.queues
        queues = [everyone[name] for name in party.queues if name in everyone] if party.queues else everyone.values()
        trees = {queue.tree for queue in queues if queue.tree and pair in queue.quotas and not queue.tree.fault}
        spans: dict[object, tuple[int, int]] = {}
        whole = 0
        for tree in sorted(trees, key=lambda tree: tree.queues[0].name):
            if (tree, pair) not in state.bookings.tree_totals:
                own = sum(member.quotas[pair].nominal for member in tree.members if pair in member.quotas)
                state.bookings.tree_totals[tree, pair] = own
            spans[tree] = whole, state.bookings.tree_totals[tree, pair]
            whole += spans[tree][1]
        known[key] = spans, whole
    return known[key]
