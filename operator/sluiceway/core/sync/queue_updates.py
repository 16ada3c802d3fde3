"""Following edits to queues and to everything that they refer to."""

from sluiceway.api import conditions, models, names
from sluiceway.core.inputs import catalog, specs
from sluiceway.core.preemption import held_quota
from sluiceway.core.quota import quota_tree
from sluiceway.core.state import cluster_state, cohort_trees, local_queue_usage, queues, workload_state
from sluiceway.core.sync import accounting


def follow(world: cluster_state.State, change: catalog.Change) -> None:
    old, new, name = change.old, change.new, change.key
    world.due_statuses[change.kind, name] = None
    match change.kind:
        case "ClusterQueue":
            _cluster_queue(world, change)
        case "LocalQueue":
            _local_queue(world, change)
        case "Cohort":
            _cohort(world, change)
        case "QueuePolicy" if _edited(change) and name in world.forest.queues:
            _configure(world, world.forest.queues[name])
        case "ResourceFlavor" if not (old and new and old.spec == new.spec):
            for queue in [queue for queue in world.forest.queues.values() if name in flavor_names(queue.spec)]:
                _configure(world, queue)
        case "AdmissionCheck" if _check_active(old) != _check_active(new) or not (old and new):
            for queue in [queue for queue in world.forest.queues.values() if name in queue.checks]:
                _configure(world, queue)
        case "Namespace" if not (old and new and old.metadata.labels == new.metadata.labels):
            _place_waiting(world, list(world.locals_in.get(name, {}).values()))
        case "LimitRange" if not (old and new and old.spec == new.spec):
            namespace = (old or new).metadata.namespace
            world.demands.limit_range_changed(namespace, name)
            _place_waiting(world, list(world.locals_in.get(namespace, {}).values()))
        case "RuntimeClass" if not (old and new and old.overhead == new.overhead):
            world.demands.runtime_class_changed()
            _place_waiting(world, list(world.locals.values()))
        case "WorkloadPriorityClass" if new and not (old and old.value == new.value):
            for entry in world.workloads.values():
                if entry.record.priority_class_name == name:
                    follow_priority_class(world, entry)


def settle(world: cluster_state.State) -> None:
    """Rebuild the trees that edits have touched. Everything in them gets a new turn under the new rules."""
    while world.forest.loose:
        for tree in world.forest.settle():
            for queue in tree.queues:
                if queue.timed != bool(tree.backfilling):
                    queue.timed = bool(tree.backfilling)
                    _place_waiting(world, list(queue.locals.values()))
                _refund_unsent(world, queue, tree)
                queue.line.wake_all()
                world.stir(queue, freed=True)
                world.counts_changed(queue)
            world.due_statuses.update({("Cohort", m.name): None for m in tree.members if isinstance(m, queues.Cohort)})


def follow_priority_class(world: cluster_state.State, entry: workload_state.Entry) -> None:
    """Bring a workload to its class's value. This follows edits of the class only, so a priority set by hand stays."""
    record, reference = entry.record, entry.record.priority_class
    if reference is None or reference.group != names.GROUP:
        return
    priority_class = world.catalog.workload_priority_classes.get(reference.name)
    if priority_class and ("WorkloadPriorityClass", reference.name) not in world.catalog.problems:
        entry.new_priority = None if priority_class.value == record.priority else priority_class.value
        world.due_writes[entry.uid] = None


def flavor_names(spec: models.ClusterQueueSpec) -> list[str]:
    return [flavor.name for group in spec.resource_groups for flavor in group.flavors]


def _edited(change: catalog.Change) -> bool:
    """Whether more than the status changed."""
    if change.old is None or change.new is None:
        return True
    old, new = ((each.metadata.uid, each.metadata.deletion_timestamp, each.spec) for each in (change.old, change.new))
    return old != new or change.old.metadata.generation != change.new.metadata.generation


def _cluster_queue(world: cluster_state.State, change: catalog.Change) -> None:
    queue = world.forest.queue(change.key)
    if not _edited(change):
        queue.model = change.new
        return
    # The flavors and checks that it no longer names may now lose their finalizers.
    world.due_statuses.update({("ResourceFlavor", name): None for name in flavor_names(queue.spec)})
    world.due_statuses.update({("AdmissionCheck", name): None for name in queue.checks})
    world.due_statuses["QueuePolicy", queue.name] = None
    _configure(world, queue)
    world.forest.discard_if_unused(queue)


def _configure(world: cluster_state.State, queue: queues.Queue) -> None:
    before = _placement_rules(queue)
    queue.model = world.catalog.cluster_queues.get(queue.name)
    spec = queue.spec = queue.model.spec if queue.model else models.ClusterQueueSpec()
    problem = world.catalog.problems.get(("ClusterQueue", queue.name), "")
    try:
        queue.groups, queue.quotas = specs.resource_groups(spec.resource_groups)
        queue.weight = specs.weight(spec.fair_sharing)
    except specs.InvalidSpecError as error:
        queue.groups, queue.quotas, problem = (), {}, str(error)
    known = world.catalog.flavors
    queue.flavors = {name: known[name].spec for name in flavor_names(spec) if name in known}
    rules = spec.admission_checks_strategy.admission_checks if spec.admission_checks_strategy else ()
    queue.checks = {rule.name: frozenset(rule.on_flavors) for rule in rules}
    by_usage = spec.admission_scope and spec.admission_scope.admission_mode == "UsageBasedAdmissionFairSharing"
    queue.orders_by_usage = bool(by_usage and world.config.admission_fair_sharing)
    _read_policy(world, queue)
    queue.inactive = _why_inactive(world, queue, problem)
    _relink(world, queue, spec.cohort_name)
    _refund_unsent(world, queue)
    world.due_statuses.update({("LocalQueue", key): None for key in queue.locals})
    if _placement_rules(queue) != before:
        affected = [entry for local in queue.locals.values() for entry in local.entries.values()] + queue.holders()
        if queue.totals.finished:  # they stay with the queue that they ran in, whatever became of their LocalQueue
            affected += [e for e in world.workloads.values() if e.standing and e.standing.queue == queue.name]
        for entry in dict.fromkeys(affected):
            accounting.place(world, entry)


def _placement_rules(queue: queues.Queue) -> tuple[object, ...]:
    """What decides where a workload stands, as opposed to when its turn succeeds."""
    rules = queue.model is None, queue.inactive, queue.spec.namespace_selector, queue.spec.stop_policy
    return *rules, queue.has_lanes, queue.checks, queue.policy


def _read_policy(world: cluster_state.State, queue: queues.Queue) -> None:
    policy = world.catalog.policies.get(queue.name)
    queue.policy, queue.policy_problem = specs.NO_POLICY, world.catalog.problems.get(("QueuePolicy", queue.name), "")
    try:
        if policy:
            queue.policy = specs.policy(policy.spec)
    except specs.InvalidSpecError as error:
        queue.policy_problem = str(error)


def _why_inactive(world: cluster_state.State, queue: queues.Queue, problem: str) -> queues.Inactive | None:
    objects, flavors = world.catalog, flavor_names(queue.spec)
    if queue.model and queue.model.metadata.deletion_timestamp:
        return queues.Inactive("Terminating", "it is being deleted")
    if problem:
        return queues.Inactive("Invalid", f"it is invalid: {problem}")
    if queue.spec.stop_policy != "None":
        return queues.Inactive("Stopped", f"it is stopped (stopPolicy {queue.spec.stop_policy})")
    obstacles = (
        ("FlavorNotFound", "ResourceFlavor {} does not exist", [n for n in flavors if n not in objects.flavors]),
        ("Invalid", "ResourceFlavor {} is invalid", [n for n in flavors if ("ResourceFlavor", n) in objects.problems]),
        (
            "AdmissionCheckNotFound",
            "AdmissionCheck {} does not exist",
            [name for name in queue.checks if name not in objects.admission_checks],
        ),
        (
            "AdmissionCheckInactive",
            "AdmissionCheck {} is not active",
            [name for name in queue.checks if not _check_active(objects.admission_checks.get(name))],
        ),
        (
            "Unsupported",
            "ResourceFlavor {} has a topologyName, and Sluiceway does not support topology-aware placement",
            [name for name, flavor in queue.flavors.items() if flavor.topology_name],
        ),
        ("Invalid", "its QueuePolicy is invalid: {}", [queue.policy_problem] if queue.policy_problem else []),
    )
    found = (queues.Inactive(reason, text.format(", ".join(items))) for reason, text, items in obstacles if items)
    return next(found, None)


def _check_active(check: models.AdmissionCheck | None) -> bool:
    return check is not None and conditions.true(check.status.conditions, conditions.ACTIVE) is not None


def _cohort(world: cluster_state.State, change: catalog.Change) -> None:
    cohort = world.forest.cohort(change.key)
    cohort.model = change.new
    if not _edited(change):
        return
    spec = change.new.spec if change.new else models.CohortSpec()
    cohort.problem = world.catalog.problems.get(("Cohort", cohort.name), "")
    try:
        (_, cohort.quotas), cohort.weight = specs.resource_groups(spec.resource_groups), specs.weight(spec.fair_sharing)
    except specs.InvalidSpecError as error:
        cohort.quotas, cohort.problem = {}, str(error)
    # Its limits are unknown, so an invalid cohort neither lends nor borrows.
    _relink(world, cohort, None if cohort.problem else spec.parent_name)


def _relink(world: cluster_state.State, member: queues.Member, cohort: str | None) -> None:
    for tree in world.forest.relink(member, cohort):
        world.due_trees.pop(tree, None)
        for hold in list(tree.holds.values()):
            held_quota.end(world, hold, spare_victims=False)
            accounting.place(world, hold.entry)
            hold.queue.resuming[hold.entry.uid] = hold.entry


def _local_queue(world: cluster_state.State, change: catalog.Change) -> None:
    metadata = (change.new or change.old).metadata
    local = world.local(metadata.namespace, metadata.name)
    local.model = change.new
    fair_sharing = change.new.status.fair_sharing if change.new else None
    stored = fair_sharing.admission_fair_sharing_status if fair_sharing else None
    if change.new is None or change.old is None or change.old.metadata.uid != metadata.uid:
        local.history = local_queue_usage.History()
    if stored and (not world.leading or local.history.updated is None):
        local.history.load(stored)
    if not _edited(change):
        return
    spec = change.new.spec if change.new else models.LocalQueueSpec()
    local.problem = world.catalog.problems.get(("LocalQueue", local.key), "")
    try:
        local.weight = specs.weight(spec.fair_sharing)
    except specs.InvalidSpecError as error:
        local.problem = str(error)
    if change.new and not spec.cluster_queue:
        local.problem = local.problem or "spec.clusterQueue is empty"
    before, local.queue = local.queue, world.forest.queue(spec.cluster_queue) if spec.cluster_queue else None
    if before:
        del before.locals[local.key]
    if local.queue:
        local.queue.locals[local.key] = local
        world.stir(local.queue, freed=True)
    for entry in list(local.entries.values()):
        accounting.place(world, entry)
    if before:
        world.forest.discard_if_unused(before)
    world.discard_if_unused(local)


def _place_waiting(world: cluster_state.State, locals_: list[queues.Local]) -> None:
    for entry in [entry for local in locals_ for entry in local.entries.values() if entry.demand]:
        accounting.place(world, entry)


def _refund_unsent(
    world: cluster_state.State, queue: queues.Queue, only_overdrawn_in: cohort_trees.Tree | None = None
) -> None:
    """Take back admissions that are decided and not yet sent, so that they are decided again under the new rules."""
    unsent = [entry for entry in queue.holders() if entry.claim and not entry.sending]
    for entry in sorted(unsent, key=lambda entry: entry.order, reverse=True):
        tree, charge = only_overdrawn_in, entry.charge
        if tree is None or tree.cycle or (charge and quota_tree.overdrawn(tree.actual, queue, charge.usage)):
            entry.claim = None
            accounting.place(world, entry)
