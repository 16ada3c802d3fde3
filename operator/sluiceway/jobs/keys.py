"""The labels, annotations, gates and finalizers on jobs and Pods, beyond those in `api.names`."""

from sluiceway.api.names import PREFIX

_OURS = "sluiceway.dev/"

DEFAULT_QUEUE = "default"
DEFAULT_PRIORITY_CLASS = "default"
DEPLOYMENT_UID = "sluiceway.dev/deployment-uid"

PREBUILT_WORKLOAD = PREFIX + "prebuilt-workload-name"
MIN_PARALLELISM = PREFIX + "job-min-parallelism"
COMPLETIONS_EQUAL_PARALLELISM = PREFIX + "job-completions-equal-parallelism"
STOPPING = PREFIX + "stopping"

# On a pod template, to say where its Pods go.
REQUIRED_TOPOLOGY = PREFIX + "podset-required-topology"
PREFERRED_TOPOLOGY = PREFIX + "podset-preferred-topology"
UNCONSTRAINED_TOPOLOGY = PREFIX + "podset-unconstrained-topology"
SLICE_TOPOLOGY = PREFIX + "podset-slice-required-topology"
SLICE_SIZE = PREFIX + "podset-slice-size"
SLICE_LAYERS = PREFIX + "podset-slice-required-topology-constraints"
POD_SET_GROUP = PREFIX + "podset-group-name"
INDEX_OFFSET = PREFIX + "pod-index-offset"

# Put on a pod template when it starts.
POD_SET = PREFIX + "podset"
LOCAL_QUEUE = PREFIX + "local-queue-name"
CLUSTER_QUEUE = PREFIX + "cluster-queue-name"
WORKLOAD = PREFIX + "workload"

MANAGED = PREFIX + "managed"
POD_FINALIZER = PREFIX + "managed"
ADMISSION_GATE = PREFIX + "admission"
TOPOLOGY_GATE = PREFIX + "topology"
SENT_AT = "sluiceway.dev/sent-at"  # on a Pod: when that gate was taken off
ELASTIC_GATE = PREFIX + "elastic-job"
ROLE_HASH = PREFIX + "role-hash"
SUSPENDING_PARENT = PREFIX + "pod-suspending-parent"
GROUP_NAME = PREFIX + "pod-group-name"
GROUP_TOTAL = PREFIX + "pod-group-total-count"
GROUP_FAST_ADMISSION = PREFIX + "pod-group-fast-admission"
GROUP_SERVING = PREFIX + "pod-group-serving"
GROUP_INDEX = PREFIX + "pod-group-pod-index"
GROUP_INDEX_LABEL = PREFIX + "pod-group-pod-index-label"
RETRIABLE_IN_GROUP = PREFIX + "retriable-in-group"
ORIGIN_UID = PREFIX + "multikueue-origin-uid"
OWNER_GVK = PREFIX + "job-owner-gvk"
OWNER_NAME = PREFIX + "job-owner-name"

PARTIAL_GROWTH = _OURS + "partial-growth"
"""On an elastic job that takes as much of its growth as fits."""
OWNER_UNVERIFIED = _OURS + "owner-unverified"
"""On a job whose owner reference was not written by the owner's controller. Such a job is queued on its own."""
EXTENDED_IN = _OURS + "extended-in"
"""On a Pod of a group. Only the webhook writes it: see `workload.group_limits`."""
QUOTA_GATE = _OURS + "quota"
"""On a running job's new Pod, until the job has quota for it."""
COUNTING_GATES = (ADMISSION_GATE, ELASTIC_GATE, TOPOLOGY_GATE)
"""A Pod with one of these needs no quota gate: it is counted and weighed before that one comes off."""
GATES_OF_STARTED_JOBS = (QUOTA_GATE, *COUNTING_GATES)
"""Each keeps a job's Pods within its quota, so only the operator takes one off."""
TICKET = _OURS + "ticket"
"""On a Pod that the webhook let through, which counts from then on and not only once the watch shows it."""
FENCED_AT = _OURS + "fenced-at"
"""Written only to move an object's version, so that a start whose reply was lost can no longer land."""
SUCCEEDED_PODS = PREFIX + "sluiceway-succeeded-pods"
"""On a pod group's Workload: the members that succeeded and were then deleted. Records keep only this prefix."""
