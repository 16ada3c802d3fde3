"""Quota that follows the nodes: a share of what a flavor's ready nodes offer, in place of nominalQuota."""

from sluiceway.core.quota.quota_tree import FlavorResource, Quota
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.topology import hosts

# What each flavor's nodes offer, for as long as no Node changes.
Offers = dict[str, hosts.Amounts]


def quotas(queue: ClusterQueueState, offers: Offers) -> dict[FlavorResource, Quota]:
    """Those that replace the queue's own. Until the Nodes are known, there are none."""
    found = {}
    for share in queue.policy.node_shares if queue.nodes.listed else ():
        if share.flavor in queue.flavors:
            if share.flavor not in offers:
                offers[share.flavor] = _offered(queue, share.flavor)
            for (flavor, resource), quota in queue.quotas.items():
                if flavor == share.flavor and (not share.resources or resource in share.resources):
                    nominal = offers[flavor].get(resource, 0) * share.percent // 100
                    found[flavor, resource] = quota._replace(nominal=nominal)
    return found


def problem(queue: ClusterQueueState) -> str:
    """The queues that a selector matches need not all have the same flavors, and none is stopped for lacking one."""
    if queue.model is None or queue.policy.has_selector:
        return ""
    for share in queue.policy.node_shares:
        if share.flavor not in queue.flavor_names:
            return f"spec.nodeShares: ClusterQueue {queue.name} has no flavor {share.flavor}"
        if missing := [name for name in share.resources if (share.flavor, name) not in queue.quotas]:
            return f"spec.nodeShares: flavor {share.flavor} has no quota for {missing[0]} in ClusterQueue {queue.name}"
    return ""


def _offered(queue: ClusterQueueState, flavor: str) -> hosts.Amounts:
    labels, total = queue.flavors[flavor].node_labels.items(), hosts.Amounts()
    for host in queue.nodes.hosts.values():
        if host.node and host.usable and labels <= host.node.labels.items():
            hosts.added(total, host.node.allocatable.items())
    return total
