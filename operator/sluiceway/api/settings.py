"""The fields of the Configuration file, with their defaults. Durations are in seconds."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from sluiceway.api import feature_gates, limits, names
from sluiceway.api.custom_labels import CustomLabel
from sluiceway.api.device_mappings import DeviceClassMapping
from sluiceway.api.models import LabelSelector, LabelSelectorRequirement, Model, Quantity, schema

NAMESPACE_LABEL = "kubernetes.io/metadata.name"

Duration = Annotated[float, msgspec.Meta(extra={"duration": True})]
Interval = Annotated[float, msgspec.Meta(extra={"duration": True, "positive": True})]
Natural = Annotated[int, msgspec.Meta(ge=0)]
Positive = Annotated[int, msgspec.Meta(ge=1)]
Address = Annotated[str, msgspec.Meta(extra={"address": True})]
PreemptionStrategy = Literal["LessThanOrEqualToFinalShare", "LessThanInitialShare"]

_SERVICE_ACCOUNT_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_SAME_AS_TIMEOUT = -1.0


def _no_effect(why: str, *keys: str) -> msgspec.Meta:
    """A setting of Kueue's that gives a warning. `keys` are those that its block may hold."""
    return msgspec.Meta(extra={"no_effect": why, "keys": keys})


def _own_namespace() -> str:
    return _SERVICE_ACCOUNT_NAMESPACE.read_text().strip() if _SERVICE_ACCOUNT_NAMESPACE.exists() else "kueue-system"


class Integrations(Model, frozen=True, kw_only=True):
    frameworks: tuple[str, ...] = ("batch/job",)
    external_frameworks: tuple[str, ...] = ()
    label_keys_to_copy: tuple[str, ...] = ()
    pod_options: Annotated[Any, _no_effect("use managedJobsNamespaceSelector", "namespaceSelector", "podSelector")] = (
        None
    )


class RequeuingStrategy(Model, frozen=True, kw_only=True):
    timestamp: Literal["Eviction", "Creation"] = "Eviction"
    backoff_limit_count: Natural | None = None
    backoff_base_seconds: Natural = 60
    backoff_max_seconds: Natural = 3600


class WaitForPodsReady(Model, frozen=True, kw_only=True):
    timeout: Duration = 1800.0
    recovery_timeout: Duration | None = _SAME_AS_TIMEOUT  # None: pods may take for ever to recover
    block_admission: bool = False
    requeuing_strategy: RequeuingStrategy = RequeuingStrategy()
    max_timeout_on_workload: Duration = 7200.0
    unscheduled_timeout: Annotated[Any, _no_effect("timeout also covers Pods that are not scheduled")] = None

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "timeout", self.timeout or 1800.0)
        msgspec.structs.force_setattr(self, "max_timeout_on_workload", self.max_timeout_on_workload or 7200.0)
        recovery = self.timeout if self.recovery_timeout == _SAME_AS_TIMEOUT else self.recovery_timeout
        msgspec.structs.force_setattr(self, "recovery_timeout", recovery or None)


class FairSharing(Model, frozen=True, kw_only=True):
    preemption_strategies: tuple[PreemptionStrategy, ...]


class AdmissionFairSharing(Model, frozen=True, kw_only=True):
    usage_half_life_time: Duration = 0.0
    usage_sampling_interval: Duration = 300.0
    resource_weights: dict[str, Annotated[float, msgspec.Meta(ge=0, le=1e300)]] = {}

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "usage_sampling_interval", self.usage_sampling_interval or 300.0)


class ResourceTransformation(Model, frozen=True, kw_only=True):
    input: str
    strategy: Literal["Retain", "Replace"] = "Retain"
    multiply_by: str | None = None
    outputs: dict[str, Quantity] = {}


class Resources(Model, frozen=True, kw_only=True):
    exclude_resource_prefixes: tuple[str, ...] = ()
    transformations: tuple[ResourceTransformation, ...] = ()
    quota_check_strategy: Literal["BlockUndeclared", "IgnoreUndeclared"] = "BlockUndeclared"
    device_class_mappings: tuple[DeviceClassMapping, ...] = ()


class WorkloadRetention(Model, frozen=True, kw_only=True):
    after_finished: Duration | None = None
    after_deactivated_by_kueue: Duration | None = None


class ObjectRetentionPolicies(Model, frozen=True, kw_only=True):
    workloads: WorkloadRetention = WorkloadRetention()


class LocalQueueMetrics(Model, frozen=True, kw_only=True):
    enable: bool = False
    local_queue_selector: LabelSelector | None = None


class Metrics(Model, frozen=True, kw_only=True):
    bind_address: Address = ":8443"
    enable_cluster_queue_resources: bool = True
    local_queue_metrics: LocalQueueMetrics = LocalQueueMetrics(enable=True)
    custom_labels: tuple[CustomLabel, ...] = ()

    @property
    def annotation_keys(self) -> tuple[str, ...]:
        return tuple(filter(None, (label.source_annotation_key for label in self.custom_labels)))

    @property
    def workload_label_keys(self) -> tuple[str, ...]:
        return tuple(filter(None, (label.label_key for label in self._of_workloads())))

    @property
    def workload_annotation_keys(self) -> tuple[str, ...]:
        return tuple(filter(None, (label.source_annotation_key for label in self._of_workloads())))

    def _of_workloads(self) -> list[CustomLabel]:
        return [label for label in self.custom_labels if label.source_kind == "Workload"]


class ClientConnection(Model, frozen=True, kw_only=True):
    qps: float | None = None  # None: unlimited
    burst: Positive = 500

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "qps", self.qps if self.qps and self.qps > 0 else None)


class Webhook(Model, frozen=True, kw_only=True):
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 9443
    host: str = ""
    cert_dir: str = "/tmp/k8s-webhook-server/serving-certs"


class Health(Model, frozen=True, kw_only=True):
    health_probe_bind_address: Address = ":8081"
    readiness_endpoint_name: str = "readyz"
    liveness_endpoint_name: str = "healthz"


class VisibilityServer(Model, frozen=True, kw_only=True):
    bind_address: str = ""  # the webhook's host
    bind_port: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 8082


class LeaderElection(Model, frozen=True, kw_only=True):
    leader_elect: bool = True
    lease_duration: Duration = 15.0
    renew_deadline: Duration = 10.0
    retry_period: Duration = 2.0
    resource_lock: Literal["leases"] = "leases"
    resource_name: str = "c1f6bfd2.kueue.x-k8s.io"
    resource_namespace: str | None = None

    def __post_init__(self) -> None:
        # A Go program that writes the file gives 0s for a duration that it left unset.
        for field in msgspec.structs.fields(self):
            if isinstance(field.default, float) and not getattr(self, field.name):
                msgspec.structs.force_setattr(self, field.name, field.default)


class InternalCertManagement(Model, frozen=True, kw_only=True):
    enable: bool = True
    webhook_service_name: str = "kueue-webhook-service"
    webhook_secret_name: str = "kueue-webhook-server-cert"


class IncrementalDispatcherConfig(Model, frozen=True, kw_only=True):
    step_size: Positive = 3


class ExternalFramework(Model, frozen=True, kw_only=True):
    name: Annotated[str, msgspec.Meta(pattern=rf"^[A-Z][A-Za-z0-9]*\.[a-z0-9]+\.{schema.DNS_SUBDOMAIN}$")]


class ExecVariable(Model, frozen=True, kw_only=True, omit_defaults=False):
    name: str
    value: str = ""


class ExecConfig(Model, frozen=True, kw_only=True, omit_defaults=False):
    """As in a kubeconfig."""

    api_version: str
    command: str
    args: tuple[str, ...] = ()
    env: tuple[ExecVariable, ...] = ()
    provide_cluster_info: bool = False
    install_hint: str = ""
    interactive_mode: str = ""


class AccessProvider(Model, frozen=True, kw_only=True):
    name: str
    exec_config: ExecConfig


class ClusterProfile(Model, frozen=True, kw_only=True):
    access_providers: tuple[AccessProvider, ...] = ()
    credentials_providers: tuple[AccessProvider, ...] = ()  # an older name

    @property
    def providers(self) -> tuple[AccessProvider, ...]:
        return self.access_providers + self.credentials_providers


class MultiKueue(Model, frozen=True, kw_only=True):
    gc_interval: Duration = 60.0  # only whether it is 0 matters, since what has no original is deleted on sight
    origin: Annotated[str, msgspec.Meta(pattern=schema.LABEL_VALUE)] = "multikueue"
    worker_lost_timeout: Duration = 900.0
    dispatcher_name: str = names.DISPATCH_ALL_AT_ONCE
    incremental_dispatcher_config: IncrementalDispatcherConfig = IncrementalDispatcherConfig()
    external_frameworks: tuple[ExternalFramework, ...] = ()
    cluster_profile: ClusterProfile = ClusterProfile()


class SluicewayMultiKueue(Model, frozen=True, kw_only=True):
    on_worker_lost: Literal["Requeue", "Wait"] = "Requeue"
    allow_in_kubeconfigs: tuple[Literal["ExecPlugins", "FilePaths", "PlainHTTP", "Proxies"], ...] = ()


class SluicewayMetrics(Model, frozen=True, kw_only=True):
    secure: bool = True
    disabled_families: tuple[str, ...] = ()
    yunikorn_legacy_names: bool = False


class OwnerKind(Model, frozen=True, kw_only=True):
    group: Annotated[str, msgspec.Meta(pattern=f"^{schema.DNS_SUBDOMAIN}$")]
    version: Annotated[str, msgspec.Meta(pattern=f"^{schema.DNS_LABEL}$")]
    plural: Annotated[str, msgspec.Meta(pattern=f"^{schema.DNS_LABEL}$")]
    kind: Annotated[str, msgspec.Meta(pattern="^[A-Z][A-Za-z0-9]*$")]


class Usage(Model, frozen=True, kw_only=True):
    enable: bool = False
    flush_interval: Interval = 60.0
    keep_months: Annotated[int, msgspec.Meta(ge=13, le=1200)] = 25
    owner_kinds: tuple[OwnerKind, ...] = ()


class History(Model, frozen=True, kw_only=True):
    enable: bool = False  # the chart and the sandbox turn it on, since they also run the recorder
    labels: Annotated[
        tuple[Annotated[str, msgspec.Meta(pattern=schema.QUALIFIED_NAME)], ...],
        msgspec.Meta(max_length=limits.HISTORY_LABELS),
    ] = ("project",)
    keep_days: Annotated[int, msgspec.Meta(ge=1, le=36500)] = 400
    max_backlog_mebibytes: Annotated[int, msgspec.Meta(ge=1, le=1024)] = 128


class Sluiceway(Model, frozen=True, kw_only=True):
    max_writes_in_flight: Positive = 32
    census_interval: Interval = 300.0
    metrics: SluicewayMetrics = SluicewayMetrics()
    multi_kueue: SluicewayMultiKueue = SluicewayMultiKueue()
    job_kinds: tuple[dict[str, Any], ...] = ()
    queue_unlabelled_pods: bool = False
    share_damping: Literal["Auto", "Always", "Never"] = "Auto"
    preempted_pods_stop_within: Interval = 300.0
    usage: Usage = Usage()
    history: History = History()


class Configuration(Model, frozen=True, kw_only=True):
    namespace: str = msgspec.field(default_factory=_own_namespace)
    manage_jobs_without_queue_name: bool = False
    managed_jobs_namespace_selector: LabelSelector = LabelSelector()
    integrations: Integrations = Integrations()
    wait_for_pods_ready: WaitForPodsReady | None = WaitForPodsReady()
    fair_sharing: FairSharing | None = None
    admission_fair_sharing: AdmissionFairSharing | None = None
    resources: Resources = Resources()
    object_retention_policies: ObjectRetentionPolicies = ObjectRetentionPolicies()
    metrics: Metrics = Metrics()
    client_connection: ClientConnection = ClientConnection()
    webhook: Webhook = Webhook()
    health: Health = Health()
    visibility_server: VisibilityServer | None = None
    leader_election: LeaderElection = LeaderElection()
    internal_cert_management: InternalCertManagement = InternalCertManagement()
    multi_kueue: MultiKueue = MultiKueue()
    feature_gates: dict[str, bool] = {}
    sluiceway: Sluiceway = Sluiceway()

    pprof_bind_address: Annotated[Any, _no_effect("there is no Go profiler")] = None
    controller: Annotated[
        Any, _no_effect("see sluiceway.maxWritesInFlight", "groupKindConcurrency", "cacheSyncTimeout")
    ] = None
    tls: Annotated[Any, _no_effect("Python's TLS defaults apply", "minVersion", "cipherSuites", "curvePreferences")] = (
        None
    )
    queue_visibility: Annotated[
        Any, _no_effect("Kueue has dropped it too", "clusterQueues", "updateIntervalSeconds")
    ] = None

    def __post_init__(self) -> None:
        # Added, not demanded: a selector written for Kueue cannot know the namespace that Sluiceway runs in.
        spared = LabelSelectorRequirement(key=NAMESPACE_LABEL, operator="NotIn", values=self.system_namespaces)
        given = self.managed_jobs_namespace_selector
        if spared not in given.match_expressions:
            selector = msgspec.structs.replace(given, match_expressions=(*given.match_expressions, spared))
            msgspec.structs.force_setattr(self, "managed_jobs_namespace_selector", selector)
        if self.feature_gates.get("DisableWaitForPodsReady"):
            msgspec.structs.force_setattr(self, "wait_for_pods_ready", None)
        if not self.allows("VisibilityOnDemand"):
            msgspec.structs.force_setattr(self, "visibility_server", None)
        if not self.allows("AdmissionFairSharing"):
            msgspec.structs.force_setattr(self, "admission_fair_sharing", None)
        if not self.allows("LocalQueueMetrics"):
            metrics = msgspec.structs.replace(self.metrics, local_queue_metrics=LocalQueueMetrics())
            msgspec.structs.force_setattr(self, "metrics", metrics)
        if not self.allows("QuotaCheckStrategy"):
            strict = msgspec.structs.replace(self.resources, quota_check_strategy="BlockUndeclared")
            msgspec.structs.force_setattr(self, "resources", strict)

    def allows(self, gate: str) -> bool:
        return self.feature_gates.get(gate, feature_gates.DEFAULTS[gate])

    @property
    def device_mappings(self) -> tuple[DeviceClassMapping, ...]:
        """Without any, no object of DRA is read."""
        return self.resources.device_class_mappings if self.allows("KueueDRAIntegration") else ()

    @property
    def recorded_labels(self) -> tuple[str, ...]:
        """Those of a job that the history keeps."""
        return self.sluiceway.history.labels if self.sluiceway.history.enable else ()

    @property
    def system_namespaces(self) -> tuple[str, ...]:
        """The namespaces whose jobs are never held back."""
        return tuple(dict.fromkeys(("kube-system", self.namespace)))
