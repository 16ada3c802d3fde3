"""Following edits to queues and to everything that they refer to."""

import dataclasses

from sluiceway.api import models, names
from sluiceway.core.inputs import catalog, policy_specs, specs
from sluiceway.core.preemption import held_quota
from sluiceway.core.rules import in_force, user_pool
from sluiceway.core.state import local_queue_usage, queues
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, CohortTree, LocalQueueState
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync import (
    accounting,
    backlog,
    device_updates,
    node_inputs,
    node_shares,
    node_updates,
    policy_choice,
    queue_active,
    recalled_run_times,
    reservation_updates,
    usage_updates,
)


def follow(state: ClusterState, change: catalog.Change) -> None:
    old, new, name = change.old, change.new, change.key
    if change.kind != "UsageRecord":
        state.due_statuses[change.kind, name] = None
    node_inputs.follow(state, change)
    match change.kind:
        case "ClusterQueue":
            _cluster_queue(state, change)
        case "LocalQueue":
            _local_queue(state, change)
        case "Cohort":
            _cohort(state, change)
        case "QueuePolicy" if _edited(change):
            _policy(state, change)
        case "Reservation" if _edited(change):
            reservation_updates.follow(state, change)
        case "RunTimeSummary":
            recalled_run_times.follow(state)
        case "UsageRecord":
            usage_updates.follow_record(state, change)
        case "ResourceFlavor" if not (old and new and old.spec == new.spec):
            if old and old.spec.topology_name:
                state.due_statuses["Topology", old.spec.topology_name] = None  # it may now lose its finalizer
            _flavor(state, name)
        case "Topology" if not (old and new and old.spec == new.spec):
            for flavor in state.catalog.flavors.values():
                if flavor.spec.topology_name == name:
                    _flavor(state, flavor.metadata.name)
        case "AdmissionCheck" if queue_active.check_active(old) != queue_active.check_active(new) or not (old and new):
            for queue in [queue for queue in state.forest.queues.values() if name in queue.checks]:
                _configure(state, queue)
        case "Namespace" if not (old and new and old.metadata.labels == new.metadata.labels):
            _update_waiting(state, list(state.local_queues_in.get(name, {}).values()))
        case "LimitRange" if not (old and new and old.spec == new.spec):
            namespace = (old or new).metadata.namespace
            state.request_cache.limit_range_changed(namespace, name)
            _update_waiting(state, list(state.local_queues_in.get(namespace, {}).values()))
        case "RuntimeClass" if not (old and new and (old.overhead, old.scheduling) == (new.overhead, new.scheduling)):
            state.request_cache.clear()
            _update_waiting(state, list(state.local_queues.values()))
        case "DeviceClass" | "ResourceSlice" | "ResourceClaimTemplate":
            device_updates.follow(state, change)
        case "WorkloadPriorityClass" if new and not (old and old.value == new.value):
            for workload in state.workloads.values():
                if workload.record.priority_class_name == name:
                    follow_priority_class(state, workload)


def settle(state: ClusterState) -> None:
    """Rebuild the trees that edits have touched. What waits in them gets a new turn under the new rules."""
    while state.forest.loose:
        for tree in state.forest.settle():
            tree.rules = in_force.of_tree(state, tree)
            tree.set_aside = next((rule for rule in tree.rules if rule.sets_aside), None)
            for queue in tree.queues:
                _take_rules(state, queue, tree)
            for queue in tree.queues:
                _refund_unsent(state, queue, tree)
                # An edit to one queue leaves what is known of the others true.
                if queue.retry_all or tree.fault:
                    queue.pending.requeue_all()
                    state.due_statuses.update({("LocalQueue", key): None for key in queue.local_queues})
                queue.retry_all = tree.fault is not None
                state.mark_dirty(queue, freed=True)
                state.counts_changed(queue)
            state.due_statuses.update({("Cohort", m.name): None for m in tree.members if isinstance(m, queues.Cohort)})
        if state.bookings.by_name:
            reservation_updates.next_epoch(state)
            state.due_statuses.update({("Reservation", booking.name): None for booking in state.bookings.in_force})
        backlog.work_off(state)


def follow_reservations(state: ClusterState) -> None:
    """Once one has been edited, has started or has ended. Only the trees that they concern have their rule."""
    if users := reservation_updates.refresh(state):
        waiting = (workload for workload in state.workloads.values() if workload.equivalence_class)
        backlog.add(state, (workload for workload in waiting if workload.record.submitter in users))
    for queue in list(state.forest.queues.values()):
        tree = queue.tree
        if tree and queue is tree.queues[0] and bool(tree.set_aside) != in_force.sets_aside(state, tree):
            _relink(state, queue, queue.spec.cohort_name)


def _take_rules(state: ClusterState, queue: ClusterQueueState, tree: CohortTree) -> None:
    before = [type(rule) for rule in queue.rules if rule not in queue.own_rules]
    queue.rules = (*queue.own_rules, *tree.rules)
    if before != [type(rule) for rule in tree.rules]:
        queue.retry_all = True
        _update_waiting(state, list(queue.local_queues.values()))
    for rule in tree.rules:
        for workload in queue.reserving.values():
            rule.changed(queue, workload, state.clock())


def follow_node_shares(state: ClusterState) -> None:
    state.node_shares_stale, offers = False, node_shares.Offers()
    for queue in [state.forest.queues[name] for name in state.node_share_queues]:
        if not (state.nodes.listed and node_shares.quotas(queue, offers).items() <= queue.quotas.items()):
            _configure(state, queue, offers)


def follow_priority_class(state: ClusterState, workload: WorkloadState) -> None:
    """Bring a workload to its class's value. This follows edits of the class only, so a priority set by hand stays."""
    record, reference = workload.record, workload.record.priority_class
    if reference is None or reference.group != names.GROUP:
        return
    if names.MULTIKUEUE_ORIGIN in record.labels:  # a copy follows the class on its manager
        return
    priority_class = state.catalog.workload_priority_classes.get(reference.name)
    if priority_class and ("WorkloadPriorityClass", reference.name) not in state.catalog.problems:
        workload.new_priority = None if priority_class.value == record.priority else priority_class.value
        state.due_writes[workload.uid] = None


def _edited(change: catalog.Change) -> bool:
    """Whether more than the status changed."""
    if change.old is None or change.new is None:
        return True
    old, new = ((each.metadata.uid, each.metadata.deletion_timestamp, each.spec) for each in (change.old, change.new))
    return old != new or change.old.metadata.generation != change.new.metadata.generation


def _flavor(state: ClusterState, name: str) -> None:
    node_updates.follow_flavor(state, name)
    reservation_updates.follow_setup(state)
    for queue in [queue for queue in state.forest.queues.values() if name in queue.flavor_names]:
        _configure(state, queue)


def _policy(state: ClusterState, change: catalog.Change) -> None:
    state.selecting_policies.pop(change.key, None)
    if change.new and change.new.spec.cluster_queue_selector is not None:
        state.selecting_policies[change.key] = change.new
    _review_selecting_policies(state)
    versions = filter(None, (change.old, change.new))
    offers = node_shares.Offers()
    for name in dict.fromkeys(name for policy in versions for name in policy_choice.wanted_by(state, policy)):
        queue = state.forest.queues[name]
        if change.key in (queue.policy.name, _chosen_policy(state, queue)):
            _configure(state, queue, offers)


def _chosen_policy(state: ClusterState, queue: ClusterQueueState) -> str:
    chosen = policy_choice.of_queue(state, queue.name)
    return chosen.metadata.name if chosen else ""


def _review_selecting_policies(state: ClusterState) -> None:
    state.due_statuses.update({("QueuePolicy", name): None for name in state.selecting_policies})


def _cluster_queue(state: ClusterState, change: catalog.Change) -> None:
    queue = state.forest.queue(change.key)
    edited = _edited(change)
    if edited or change.old.metadata.labels != change.new.metadata.labels:
        _review_selecting_policies(state)
        edited = edited or queue.policy.name != _chosen_policy(state, queue)
    if not edited:
        queue.model = change.new
        return
    # The flavors and checks that it no longer names may now lose their finalizers.
    state.due_statuses.update({("ResourceFlavor", name): None for name in queue.flavor_names})
    state.due_statuses.update({("AdmissionCheck", name): None for name in queue.checks})
    state.due_statuses["QueuePolicy", queue.name] = None
    _configure(state, queue)
    state.forest.discard_if_unused(queue)


def _configure(state: ClusterState, queue: ClusterQueueState, offers: node_shares.Offers | None = None) -> None:
    before, queue.retry_all = _accounting_rules(queue), True
    queue.model = state.catalog.cluster_queues.get(queue.name)
    recalled_run_times.give_to(state, queue)
    spec = queue.spec = queue.model.spec if queue.model else models.ClusterQueueSpec()
    problem = state.catalog.problems.get(("ClusterQueue", queue.name), "")
    try:
        queue.groups, queue.quotas = specs.resource_groups(spec.resource_groups)
        queue.weight = specs.weight(spec.fair_sharing)
    except specs.InvalidSpecError as error:
        queue.groups, queue.quotas, problem = (), {}, str(error)
    known = state.catalog.flavors
    queue.flavors = {name: known[name].spec for name in queue.flavor_names if name in known}
    rules = spec.admission_checks_strategy.admission_checks if spec.admission_checks_strategy else ()
    queue.checks = {rule.name: frozenset(rule.on_flavors) for rule in rules}
    by_usage = spec.admission_scope and spec.admission_scope.admission_mode == "UsageBasedAdmissionFairSharing"
    queue.orders_by_usage = bool(by_usage and state.config.admission_fair_sharing)
    _read_policy(state, queue)
    _configure_nodes(state, queue, {} if offers is None else offers)
    queue.inactive = queue_active.why_inactive(state.catalog, queue, problem)
    _relink(state, queue, spec.cohort_name)
    _refund_unsent(state, queue)
    state.due_statuses.update({("LocalQueue", key): None for key in queue.local_queues})
    if _accounting_rules(queue) != before:
        affected = [workload for local in queue.local_queues.values() for workload in local.workloads.values()] + list(
            queue.reserving.values()
        )
        if queue.totals.finished:  # they stay with the queue that they ran in, whatever became of their LocalQueue
            affected += [e for e in state.workloads.values() if e.counted and e.counted.queue == queue.name]
        backlog.add(state, dict.fromkeys(affected), queue.name)


def _configure_nodes(state: ClusterState, queue: ClusterQueueState, offers: node_shares.Offers) -> None:
    queue.layouts = {name: state.nodes.layouts[name] for name in queue.flavors if name in state.nodes.layouts}
    queue.delayed_flavors = set()
    for name, flavors in queue.checks.items():
        check = state.catalog.admission_checks.get(name)
        if check and check.spec.controller_name in (names.PROVISIONING_CONTROLLER, names.MULTIKUEUE_CONTROLLER):
            queue.delayed_flavors |= queue.layouts.keys() & (flavors or queue.layouts.keys())
    state.node_share_queues.pop(queue.name, None)
    if queue.model and queue.policy.node_shares:
        state.node_share_queues[queue.name] = None
        queue.policy_problem = queue.policy_problem or node_shares.problem(queue)
        queue.quotas |= node_shares.quotas(queue, offers)


def _accounting_rules(queue: ClusterQueueState) -> tuple[object, ...]:
    """What decides where a workload stands, as opposed to when its turn succeeds."""
    rules = queue.model is None, queue.inactive, queue.spec.namespace_selector, queue.spec.stop_policy
    variants = queue.spec.concurrent_admission_policy and (queue.spec, queue.flavors)
    return *rules, variants, queue.orders_by_usage, queue.checks, queue.policy, bool(queue.layouts)


def _read_policy(state: ClusterState, queue: ClusterQueueState) -> None:
    policy = policy_specs.NO_POLICY
    queue.policy_problem = ""
    if stored := policy_choice.of_queue(state, queue.name):
        name = stored.metadata.name
        queue.policy_problem = state.catalog.problems.get(("QueuePolicy", name), "")
        try:
            policy = policy_specs.read(stored.spec)
        except specs.InvalidSpecError as error:
            queue.policy_problem = str(error)
        policy = dataclasses.replace(policy, name=name, has_selector=name in state.selecting_policies)
    if state.ledger is None:
        policy = policy.without_ledger()
    queue.strict = queue.spec.queueing_strategy == "StrictFIFO" and not policy.lets_others_pass
    if policy != queue.policy:
        of_tree = [rule for rule in queue.rules if rule not in queue.own_rules]
        if pool := queue.rule(user_pool.UserPool):
            pool.remove(queue)
        queue.policy = policy
        queue.own_rules = in_force.of_queue(state, queue)
        queue.rules = (*queue.own_rules, *of_tree)


def _cohort(state: ClusterState, change: catalog.Change) -> None:
    cohort = state.forest.cohort(change.key)
    cohort.model = change.new
    if not _edited(change):
        return
    spec = change.new.spec if change.new else models.CohortSpec()
    cohort.problem = state.catalog.problems.get(("Cohort", cohort.name), "")
    try:
        (_, cohort.quotas), cohort.weight = specs.resource_groups(spec.resource_groups), specs.weight(spec.fair_sharing)
    except specs.InvalidSpecError as error:
        cohort.quotas, cohort.problem = {}, str(error)
    # Its limits are unknown, so an invalid cohort neither lends nor borrows.
    _relink(state, cohort, None if cohort.problem else spec.parent_name)


def _relink(state: ClusterState, member: queues.Member, cohort: str | None) -> None:
    for tree in state.forest.relink(member, cohort):
        state.dirty_trees.pop(tree, None)
        for held in list(tree.held_quota.values()):
            held_quota.end(state, held, spare_victims=False)
            accounting.update(state, held.workload)
            if held.workload.equivalence_class:
                state.forest.queues[held.queue].resuming[held.workload.uid] = held.workload


def _local_queue(state: ClusterState, change: catalog.Change) -> None:
    metadata = (change.new or change.old).metadata
    local = state.local_queue(metadata.namespace, metadata.name)
    local.model = change.new
    fair_sharing = change.new.status.fair_sharing if change.new else None
    stored = fair_sharing.admission_fair_sharing_status if fair_sharing else None
    if change.new is None or change.old is None or change.old.metadata.uid != metadata.uid:
        local.history = local_queue_usage.UsageHistory()
    if stored and (not state.leading or local.history.updated is None):
        local.history.load(stored)
    if not _edited(change):
        return
    spec = change.new.spec if change.new else models.LocalQueueSpec()
    local.problem = state.catalog.problems.get(("LocalQueue", local.key), "")
    try:
        local.weight = specs.weight(spec.fair_sharing)
    except specs.InvalidSpecError as error:
        local.problem = str(error)
    if change.new and not spec.cluster_queue:
        local.problem = local.problem or "spec.clusterQueue is empty"
    before, local.queue = local.queue, state.forest.queue(spec.cluster_queue) if spec.cluster_queue else None
    if before:
        del before.local_queues[local.key]
    if local.queue:
        local.queue.local_queues[local.key] = local
        state.mark_dirty(local.queue, freed=True)
    backlog.add(state, local.workloads.values(), spec.cluster_queue or "")
    if before:
        state.forest.discard_if_unused(before)
    state.discard_if_unused(local)


def _update_waiting(state: ClusterState, locals_: list[LocalQueueState]) -> None:
    backlog.add(state, (workload for local in locals_ for workload in local.workloads.values() if workload.requests))


def _refund_unsent(state: ClusterState, queue: ClusterQueueState, only_overdrawn_in: CohortTree | None = None) -> None:
    """Take back admissions that are decided and not yet sent, so that they are decided again under the new rules."""
    unsent = [workload for workload in queue.reserving.values() if workload.assumed and not workload.sending]
    for workload in sorted(unsent, key=lambda workload: workload.order, reverse=True):
        tree, charge = only_overdrawn_in, workload.charge
        if tree is None or tree.fault or (charge and tree.actual.overdrawn(queue, charge.usage)):
            workload.assumed = None
            accounting.update(state, workload)
