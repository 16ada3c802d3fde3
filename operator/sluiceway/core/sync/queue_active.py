"""Why a ClusterQueue or a LocalQueue is not active. The first cause that applies is the one given."""

from sluiceway.api import conditions, models, names
from sluiceway.core.inputs import catalog
from sluiceway.core.state import queues
from sluiceway.core.state.queues import ClusterQueueState, LocalQueueState


def why_inactive(objects: catalog.Catalog, queue: ClusterQueueState, problem: str) -> queues.Inactive | None:
    flavors = queue.flavor_names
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
            [name for name in queue.checks if not check_active(objects.admission_checks.get(name))],
        ),
        *_worker_obstacles(objects, queue),
        (
            "TopologyNotFound",
            "Topology {} does not exist",
            sorted(
                {f.topology_name for name, f in queue.flavors.items() if f.topology_name and name not in queue.layouts}
            ),
        ),
        (
            "Invalid",
            f"its QueuePolicy {queue.policy.name} is invalid: {{}}",
            [queue.policy_problem] if queue.policy_problem else [],
        ),
    )
    found = (queues.Inactive(reason, text.format(", ".join(items))) for reason, text, items in obstacles if items)
    return next(found, None)


def _worker_obstacles(objects: catalog.Catalog, queue: ClusterQueueState) -> list[tuple[str, str, list[str]]]:
    checks = filter(None, map(objects.admission_checks.get, queue.checks))
    controllers = {check.metadata.name: check.spec.controller_name for check in checks}
    to_workers = [name for name, controller in controllers.items() if controller == names.MULTIKUEUE_CONTROLLER]
    return [
        (
            "MultipleMultiKueueAdmissionChecks",
            "it has more than one MultiKueue check: {}",
            to_workers if len(to_workers) > 1 else [],
        ),
        (
            "MultiKueueAdmissionCheckAppliedPerFlavor",
            "the MultiKueue check {} does not cover all its flavors",
            [name for name in to_workers if (covered := queue.checks[name]) and not covered >= queue.flavors.keys()],
        ),
        (
            "MultiKueueWithProvisioningRequest",
            "the provisioning check {} belongs on the workers' queues, not beside a MultiKueue check",
            [name for name, each in controllers.items() if to_workers and each == names.PROVISIONING_CONTROLLER],
        ),
    ]


def check_active(check: models.AdmissionCheck | None) -> bool:
    return check is not None and conditions.true(check.status.conditions, conditions.ACTIVE) is not None


def queue_inactive(queue: ClusterQueueState) -> queues.Inactive | None:
    """As its Active condition says it, which includes a fault of its cohorts."""
    why = queue.inactive or (queue.tree.fault if queue.tree else None)
    return queues.Inactive("CohortCycleDetected", why.message) if why and why.reason == "CohortCycle" else why


def local_inactive(local: LocalQueueState) -> queues.Inactive | None:
    if local.problem:
        return queues.Inactive("Invalid", f"it is invalid: {local.problem}")
    if local.stop_policy != "None":
        return queues.Inactive("Stopped", "it is stopped")
    if local.queue is None or local.queue.model is None:
        return queues.Inactive("ClusterQueueDoesNotExist", "its ClusterQueue does not exist")
    if queue_inactive(local.queue):
        return queues.Inactive("ClusterQueueIsInactive", "its ClusterQueue is inactive")
    return None
