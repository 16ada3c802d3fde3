"""Where each kind lives on the API server."""

from dataclasses import dataclass
from urllib.parse import quote

from sluiceway.api import names


@dataclass(frozen=True, slots=True)
class Resource:
    group: str
    version: str
    plural: str
    kind: str
    namespaced: bool

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version

    def path(self, namespace: str = "", name: str = "") -> str:
        path = f"/apis/{self.api_version}" if self.group else f"/api/{self.version}"
        if namespace and self.namespaced:
            path += f"/namespaces/{quote(namespace, safe='')}"
        return f"{path}/{self.plural}/{quote(name, safe='')}" if name else f"{path}/{self.plural}"


def _kueue(plural: str, kind: str, *, namespaced: bool = False) -> Resource:
    return Resource(names.GROUP, "v1beta2", plural, kind, namespaced)


RESOURCE_FLAVORS = _kueue("resourceflavors", "ResourceFlavor")
CLUSTER_QUEUES = _kueue("clusterqueues", "ClusterQueue")
LOCAL_QUEUES = _kueue("localqueues", "LocalQueue", namespaced=True)
WORKLOADS = _kueue("workloads", "Workload", namespaced=True)
COHORTS = _kueue("cohorts", "Cohort")
WORKLOAD_PRIORITY_CLASSES = _kueue("workloadpriorityclasses", "WorkloadPriorityClass")
ADMISSION_CHECKS = _kueue("admissionchecks", "AdmissionCheck")
TOPOLOGIES = _kueue("topologies", "Topology")
PROVISIONING_CONFIGS = _kueue("provisioningrequestconfigs", "ProvisioningRequestConfig")
MULTIKUEUE_CONFIGS = _kueue("multikueueconfigs", "MultiKueueConfig")
MULTIKUEUE_CLUSTERS = _kueue("multikueueclusters", "MultiKueueCluster")
QUEUE_POLICIES = Resource("sluiceway.dev", "v1alpha1", "queuepolicies", "QueuePolicy", namespaced=False)
RESERVATIONS = Resource("sluiceway.dev", "v1alpha1", "reservations", "Reservation", namespaced=False)
USAGE_RECORDS = Resource("sluiceway.dev", "v1alpha1", "usagerecords", "UsageRecord", namespaced=False)
HISTORY_BATCHES = Resource("sluiceway.dev", "v1alpha1", "historybatches", "HistoryBatch", namespaced=False)
RUN_TIME_SUMMARIES = Resource("sluiceway.dev", "v1alpha1", "runtimesummaries", "RunTimeSummary", namespaced=False)
QUESTIONS = Resource("sluiceway.dev", "v1alpha1", "questions", "Question", namespaced=True)

NAMESPACES = Resource("", "v1", "namespaces", "Namespace", namespaced=False)
LIMIT_RANGES = Resource("", "v1", "limitranges", "LimitRange", namespaced=True)
RUNTIME_CLASSES = Resource("node.k8s.io", "v1", "runtimeclasses", "RuntimeClass", namespaced=False)
PRIORITY_CLASSES = Resource("scheduling.k8s.io", "v1", "priorityclasses", "PriorityClass", namespaced=False)

NODES = Resource("", "v1", "nodes", "Node", namespaced=False)
PODS = Resource("", "v1", "pods", "Pod", namespaced=True)
POD_TEMPLATES = Resource("", "v1", "podtemplates", "PodTemplate", namespaced=True)
PROVISIONING_REQUESTS = Resource(
    "autoscaling.x-k8s.io", "v1", "provisioningrequests", "ProvisioningRequest", namespaced=True
)
JOBS = Resource("batch", "v1", "jobs", "Job", namespaced=True)
CRON_JOBS = Resource("batch", "v1", "cronjobs", "CronJob", namespaced=True)
EVENTS = Resource("", "v1", "events", "Event", namespaced=True)
SECRETS = Resource("", "v1", "secrets", "Secret", namespaced=True)
LEASES = Resource("coordination.k8s.io", "v1", "leases", "Lease", namespaced=True)
CRDS = Resource("apiextensions.k8s.io", "v1", "customresourcedefinitions", "CustomResourceDefinition", namespaced=False)

_ADMISSION = "admissionregistration.k8s.io"
MUTATING_WEBHOOKS = Resource(
    _ADMISSION, "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration", namespaced=False
)
VALIDATING_WEBHOOKS = Resource(
    _ADMISSION, "v1", "validatingwebhookconfigurations", "ValidatingWebhookConfiguration", namespaced=False
)

DEVICE_CLASSES = Resource("resource.k8s.io", "v1", "deviceclasses", "DeviceClass", namespaced=False)
RESOURCE_SLICES = Resource("resource.k8s.io", "v1", "resourceslices", "ResourceSlice", namespaced=False)
CLAIM_TEMPLATES = Resource("resource.k8s.io", "v1", "resourceclaimtemplates", "ResourceClaimTemplate", namespaced=True)
# Decisions depend on these only where `resources.deviceClassMappings` is set.
DEVICE_INPUTS = (DEVICE_CLASSES, RESOURCE_SLICES, CLAIM_TEMPLATES)

# Everything that a decision depends on. Workloads come last, so that a reader in this order places each one once.
DECISION_INPUTS = (
    NAMESPACES,
    LIMIT_RANGES,
    RUNTIME_CLASSES,
    PRIORITY_CLASSES,
    TOPOLOGIES,
    RESOURCE_FLAVORS,
    WORKLOAD_PRIORITY_CLASSES,
    ADMISSION_CHECKS,
    COHORTS,
    QUEUE_POLICIES,
    CLUSTER_QUEUES,
    LOCAL_QUEUES,
    RESERVATIONS,
    WORKLOADS,
)
