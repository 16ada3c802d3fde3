"""What a workload asks of nodes besides its template's size, selector and tolerations.

That depends on its labels, its namespace's volumes and devices, and the nodes that it avoids. Workloads that have none
of these keep the requests that they share, and are still tried as one.
"""

import dataclasses
from collections.abc import Hashable

import msgspec

from sluiceway.api import limits, names, pod_labels, pod_rules, pods, records, slices
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.requests import demands
from sluiceway.core.requests.node_rules import NodeRules
from sluiceway.core.requests.workload_requests import PodSetRequests, WorkloadRequests
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import LocalQueueState

_PLAIN = NodeRules()
_TOO_MANY = PendingReason(
    Cause.INVALID,
    f"The workload is invalid: it has more than {limits.POD_RULES} pod affinity terms and spread constraints",
)


def of(state: ClusterState, record: records.Workload, local: LocalQueueState) -> WorkloadRequests:
    """For a workload that waits."""
    shared = state.request_cache.of(record)
    if shared.refusal or not (local.queue and local.queue.layouts):
        return shared
    own_rules = [pod_rules.of(pod_set.spec) for pod_set in record.pod_sets]
    if sum(len(rules.terms) for rules in own_rules) > limits.POD_RULES:
        return WorkloadRequests(refusal=_TOO_MANY)
    if any(rules.terms for rules in own_rules):
        state.nodes.neighbours.index_labels()
    avoided = state.nodes.avoided_by(record)
    has_own = any(rules is not pod_rules.NONE for rules in own_rules)
    found = []
    for pod_set in record.pod_sets:
        traits = _traits_that_matter(state, record, pod_set, has_own=has_own)
        found.append(_rules(state, record, pod_set, traits, avoided))
    if all(rules == _PLAIN for rules in found):
        return shared
    key: Hashable = (shared, *(rules.key() for rules in found))
    requests = state.placed_requests.get(key)
    if requests is None:
        pod_sets = tuple(map(_with_rules, shared.pod_sets, found))
        requests = state.placed_requests[key] = WorkloadRequests(pod_sets, shared.fault)
        requests.out_of_stock = shared.out_of_stock
    return requests


def demand(state: ClusterState, record: records.Workload, requests: PodSetRequests) -> demands.Demand:
    """For a workload that holds quota. Others may come to mind any of its labels."""
    pod_set = next(pod_set for pod_set in record.pod_sets if pod_set.name == requests.name)
    rules = _rules(state, record, pod_set, _traits(state, record, pod_set), state.nodes.avoided_by(record))
    found = demands.of(_with_rules(requests, rules)).updated(record.status.admission_checks)
    return found.widened(slices.node_choices(record, requests.name)) if slices.inherits(record) else found


def _traits(state: ClusterState, record: records.Workload, pod_set: records.PodSet) -> pod_rules.Traits:
    rules = pod_rules.of(pod_set.spec)
    if rules.volume_claims and pod_set.count > 1 and names.IS_GROUP_WORKLOAD in record.annotations:
        # The template is one Pod of the group, and each of the others may have a claim of its own.
        shared = [name for name in rules.volume_claims if state.nodes.storage.is_for_many(record.namespace, name)]
        rules = msgspec.structs.replace(rules, volume_claims=tuple(shared))
    return pod_rules.Traits(record.namespace, pod_labels.expected(record, pod_set, rules), rules)


def _traits_that_matter(
    state: ClusterState, record: records.Workload, pod_set: records.PodSet, *, has_own: bool
) -> pod_rules.Traits | None:
    minded = state.nodes.minded_labels
    if not (has_own or minded.any_in(record.namespace)):
        return None
    traits = _traits(state, record, pod_set)
    minded.note(traits)
    if any(pod_rules.of(other.spec).terms for other in record.pod_sets):
        return traits
    return pod_rules.Traits(record.namespace, minded.among(traits), traits.rules)


def _rules(
    state: ClusterState,
    record: records.Workload,
    pod_set: records.PodSet,
    traits: pod_rules.Traits | None,
    avoided: frozenset[tuple[str, str]],
) -> NodeRules:
    selectors: tuple[tuple[str, pods.NodeSelector], ...] = ()
    if traits and traits.rules.has_volumes:
        may_be_made = not any(owner.kind in ("Job", "Pod") for owner in record.owners)
        selectors = tuple(state.nodes.storage.selectors(traits, may_be_made=may_be_made))
    devices: tuple[tuple[str, int], ...] = ()
    if claims := pod_set.spec.shape.needs.resource_claims:
        templates = (claim.resource_claim_template_name for claim in claims)
        devices = tuple(sorted(state.node_devices.claimed(record.namespace, templates).items()))
    return NodeRules(traits, selectors, avoided, devices)


def _with_rules(requests: PodSetRequests, rules: NodeRules) -> PodSetRequests:
    return dataclasses.replace(requests, node_rules=rules)
