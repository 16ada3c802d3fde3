"""Taking in Nodes and bound Pods, and waking those that a change in capacity can help."""

from collections.abc import Iterable

from sluiceway.api import models, nodes
from sluiceway.core.requests.bound_pods import BoundPod
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.sync import reservation_updates
from sluiceway.core.topology.claims import Homeless
from sluiceway.core.topology.domains import Layout

_STEPS_AT_A_TIME = 3000


def set_node(state: ClusterState, name: str, node: nodes.Node | None) -> None:
    host = state.nodes.hosts.get(name)
    old = host.node if host else None
    if old == node:
        return
    state.nodes.set_node(name, node)
    if state.bookings.hosts:
        reservation_updates.follow_node(state, old, node)
    for each in filter(None, (old, node)):
        state.claims.node_changed(each)
    state.node_shares_stale = bool(state.node_share_queues)
    for queue in state.room_waiters:
        if queue.tree and queue.tree.loop_guard.clear():
            state.mark_dirty(queue, freed=True)


def set_bound_pod(state: ClusterState, uid: str, pod: BoundPod | None) -> None:
    inventory = state.nodes
    old = inventory.pods.get(uid)
    if old == pod:
        return
    if pod:
        inventory.pods[uid] = pod
    else:
        del inventory.pods[uid]
    inventory.set_neighbour(uid, old, pod)
    for each, sign in ((pod, 1), (old, -1)):
        if each and uid in state.node_devices.users:
            state.node_devices.stale[each.node] = None
        if each:
            host = inventory.count_pod(each, sign)
            if sign > 0:
                state.claims.pod_arrived(host)
            node = host.node
            if claim := state.claims.by_key.get(each.workload):
                if claim.follows_pods:
                    state.claims.stale.pop(claim, None)  # the latest goes first
                    state.claims.stale[claim] = None
                elif sign < 0 and node and (node.taints or not node.ready):
                    state.second_passes[claim.uid] = None


def want_places(
    state: ClusterState, uid: str, pod_set: str, pods: int, since: float, refused: Iterable[models.AvoidedNode] = ()
) -> None:
    """Some Pods of an admitted workload have no place. It is said again for as long as that lasts."""
    workload = state.workloads.get(uid)
    if workload is None or workload.claim is None:
        return
    for node in refused:
        workload.claim.refused.setdefault(node.name, node)
    if workload.second_pass is None:
        before = workload.claim.homeless.get(pod_set, Homeless(pods, since))
        workload.claim.homeless[pod_set] = Homeless(max(before.pods, pods), min(before.since, since))
        state.second_passes[uid] = None


def set_listed(state: ClusterState, *, listed: bool) -> None:
    if listed != state.nodes.listed:
        state.nodes.listed, state.node_shares_stale = listed, bool(state.node_share_queues)
        recheck_all(state)
        reservation_updates.follow_setup(state)
        state.node_devices.recount()
        for queue in state.forest.queues.values():
            if queue.layouts:
                queue.pending.requeue_all()
                state.mark_dirty(queue, freed=True)


def recheck_all(state: ClusterState) -> None:
    claims = state.claims
    state.second_passes.update((claim.uid, None) for claim in claims.by_key.values())
    # Pods that are not bound yet were counted onto nodes before all the others were known.
    claims.stale = {c: None for c in claims.by_key.values() if c.follows_pods and c not in claims.stale} | claims.stale


def follow_flavor(state: ClusterState, name: str) -> None:
    """After a change to the flavor or its Topology."""
    flavor = state.catalog.flavors.get(name)
    topology = state.catalog.topologies.get(flavor.spec.topology_name or "") if flavor else None
    layout = None
    if flavor and topology and topology.spec.levels:
        levels = tuple(level.node_label for level in topology.spec.levels)
        layout = Layout(name, topology.metadata.name, levels, flavor.spec.node_labels, flavor.spec.tolerations)
    if layout != state.nodes.layouts.get(name):
        state.nodes.set_layout(name, layout)
        claims = state.claims.by_key.values()
        state.claims.stale.update((each, None) for each in claims if any(name in part.flavors for part in each.parts))
        state.nodes.gained.add(name)


def has_work(state: ClusterState) -> bool:
    gained = state.nodes.gained and (state.room_waiters or state.awaiting_room)
    return bool(state.claims.stale or gained or state.node_shares_stale or may_run_second_pass(state))


def may_run_second_pass(state: ClusterState) -> bool:
    return bool(state.second_passes) and state.leading and state.nodes.listed


def refresh_claims(state: ClusterState, *, wholly: bool = False) -> None:
    """Some thousands of hosts' worth at a time. Nothing may be placed while any are stale."""
    effort = state.forest.effort
    until = effort.hosts + _STEPS_AT_A_TIME
    while state.claims.stale and (wholly or effort.hosts < until):
        claim = state.claims.stale.popitem()[0]
        state.claims.refresh(claim)
        state.second_passes[claim.uid] = None


def offer_room(state: ClusterState) -> None:
    """Nodes are shared by all trees, so room that one gives back can help a queue of another."""
    gained, state.nodes.gained = state.nodes.gained, set()
    state.second_passes.update(dict.fromkeys(state.awaiting_room))
    if not (state.room_waiters or state.awaiting_room or state.dirty_trees):
        state.nodes.neighbours.awaited.clear()
    for queue in list(state.room_waiters):
        if not (queue.pending.lanes or queue.held_quota):
            del state.room_waiters[queue]
        elif queue.tree and not gained.isdisjoint(queue.layouts):
            state.schedule_again(queue.tree, freed=True)
            if queue.rules or queue.strict:
                state.mark_dirty(queue)
