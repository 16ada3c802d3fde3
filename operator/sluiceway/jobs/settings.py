"""Which kinds are queued and where, as the configuration has it."""

from dataclasses import dataclass, field
from typing import Any

import msgspec

from sluiceway.api import models, names, resources
from sluiceway.api.config import Configuration, WaitForPodsReady
from sluiceway.jobs import keys, objects
from sluiceway.jobs.kinds import app_wrapper, batch, description, jobset, kind, leader_worker_set, ray, spark, train_job

DEPLOYMENTS = resources.Resource("apps", "v1", "deployments", "Deployment", namespaced=True)
REPLICA_SETS = resources.Resource("apps", "v1", "replicasets", "ReplicaSet", namespaced=True)
STATEFUL_SETS = resources.Resource("apps", "v1", "statefulsets", "StatefulSet", namespaced=True)

_WITH_CODE: dict[str, type[kind.Kind]] = {
    "batch/job": batch.Job,
    "jobset.x-k8s.io/jobset": jobset.JobSet,
    "ray.io/raycluster": ray.WithSidecars,
    "ray.io/rayjob": ray.RayJob,
    "ray.io/rayservice": ray.RayService,
    "sparkoperator.k8s.io/sparkapplication": spark.SparkApplication,
    "trainer.kubeflow.org/trainjob": train_job.TrainJob,
    "workload.codeflare.dev/appwrapper": app_wrapper.AppWrapper,
}
_BY_THEIR_PODS = {
    "deployment": DEPLOYMENTS,
    "statefulset": STATEFUL_SETS,
    leader_worker_set.FRAMEWORK: leader_worker_set.RESOURCE,
}

GroupKind = tuple[str, str]


class InvalidKind(ValueError):
    """An admin's description of a kind is wrong. The text names the field."""


@dataclass(frozen=True, slots=True)
class Settings:
    kinds: dict[GroupKind, kind.Kind]
    pods: bool = False
    pod_parents: tuple[resources.Resource, ...] = ()
    """Kinds that cannot be suspended, and are queued through their Pods."""
    external: dict[GroupKind, str] = field(default_factory=dict)
    """Kinds for which someone else's controller makes the Workloads, each with its version."""
    default_priority_class: bool = True
    without_queue_name: bool = False
    unlabelled_pods: bool = False
    """Whether the default LocalQueue and `without_queue_name` apply to Pods."""
    queue_labels_on_pods: bool = True
    namespaces: models.LabelSelector = field(default_factory=models.LabelSelector)
    labels_to_copy: tuple[str, ...] = ()
    annotations_to_copy: tuple[str, ...] = ()
    longest_ready_timeout: float | None = WaitForPodsReady().max_timeout_on_workload
    """None if nobody waits for Pods to be ready."""
    elastic: bool = True
    """Whether a new job may be elastic."""
    keeps_history: bool = False
    records_submitters: bool = False
    owners: tuple[resources.Resource, ...] = ()
    """Kinds that make jobs, which then count for whoever created the owner."""
    stop_within: float = Configuration().sluiceway.preempted_pods_stop_within
    """How long a preempted job's Pods have to stop."""

    @property
    def queued(self) -> list[resources.Resource]:
        return [*(each.resource for each in self.kinds.values()), *[resources.PODS] * self.pods, *self.pod_parents]

    @property
    def guarded_owners(self) -> list[resources.Resource]:
        """Nobody may name a CronJob's submitter even without the ledger, which would believe it once it is on."""
        return list(self.owners or [resources.CRON_JOBS])

    def selects(self, body: objects.Object) -> bool:
        """An empty label, as a Helm template leaves it, names no queue."""
        return self.without_queue_name or bool(objects.labels(body).get(names.QUEUE_NAME))

    def queues(self, body: objects.Object) -> bool:
        """Of a stored object, or one that has been through the webhook's rules."""
        return objects.labels(body).get(keys.MANAGED) == "true" if body["kind"] == "Pod" else self.selects(body)

    def can_own_workload(self, owner: GroupKind) -> bool:
        return owner in self.kinds or owner in self.external


def group_kind(reference: objects.Object) -> GroupKind:
    """Of an object, or of an owner reference."""
    return reference["apiVersion"].rpartition("/")[0], reference["kind"]


def read(config: Configuration) -> Settings:
    """Raises InvalidKind."""
    own = {f"{each.get('group')}/{each.get('kind')}".lower() for each in config.sluiceway.job_kinds}
    frameworks = set(config.integrations.frameworks)
    if "trainer.kubeflow.org/trainjob" in frameworks:  # its Jobs are known for its own only through their JobSet
        frameworks |= {"jobset.x-k8s.io/jobset"} - own
    built_in = description.built_in()
    kinds = [_WITH_CODE.get(name, kind.Kind)(each) for name, each in built_in.items() if name in frameworks]
    pod_parents = tuple(resource for name, resource in _BY_THEIR_PODS.items() if name in frameworks)
    for index, data in enumerate(config.sluiceway.job_kinds):
        enabled = [*pod_parents, *(earlier.resource for earlier in kinds)]
        kinds.append(_admins_kind(data, f"sluiceway.jobKinds[{index}]", enabled))
    external = (entry.split(".", 2) for entry in config.integrations.external_frameworks)
    usage = config.sluiceway.usage
    waiting = config.wait_for_pods_ready
    owners = (resources.Resource(each.group, each.version, each.plural, each.kind, True) for each in usage.owner_kinds)
    records_submitters = usage.enable or config.sluiceway.history.enable
    return Settings(
        keeps_history=config.sluiceway.history.enable,
        records_submitters=records_submitters,
        owners=tuple(dict.fromkeys((resources.CRON_JOBS, *owners))) if records_submitters else (),
        kinds={(each.resource.group, each.resource.kind): each for each in kinds},
        pods="pod" in frameworks or bool(pod_parents),
        pod_parents=pod_parents,
        external={(group, name): version for name, version, group in external},
        without_queue_name=config.manage_jobs_without_queue_name,
        unlabelled_pods=config.sluiceway.queue_unlabelled_pods and "pod" in frameworks,
        queue_labels_on_pods=config.allows("AssignQueueLabelsForPods"),
        namespaces=config.managed_jobs_namespace_selector,
        default_priority_class=config.allows("WorkloadPriorityClassDefaulting"),
        elastic=config.allows("ElasticJobsViaWorkloadSlices"),
        stop_within=config.sluiceway.preempted_pods_stop_within,
        labels_to_copy=(
            *config.integrations.label_keys_to_copy,
            *config.recorded_labels,
            *config.metrics.workload_label_keys,
        ),
        annotations_to_copy=config.metrics.workload_annotation_keys,
        longest_ready_timeout=waiting.max_timeout_on_workload if waiting else None,
    )


def _admins_kind(data: Any, where: str, enabled: list[resources.Resource]) -> kind.Kind:
    try:
        described = description.read(data)
    except msgspec.ValidationError as error:
        raise InvalidKind(f"{where}: {error}") from error
    if any((other.group, other.kind) == (described.group, described.kind) for other in enabled):
        raise InvalidKind(f"{where}: {described.kind}.{described.group} is enabled already")
    return kind.Kind(described)
