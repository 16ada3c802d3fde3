"""The labels, annotations, gates and finalizers on jobs and Pods, beyond those in `api.names`."""

from sluiceway.api.names import PREFIX

_OURS = "sluiceway.dev/"

DEFAULT_QUEUE = "default"

PREBUILT_WORKLOAD = PREFIX + "prebuilt-workload-name"
MIN_PARALLELISM = PREFIX + "job-min-parallelism"
COMPLETIONS_EQUAL_PARALLELISM = PREFIX + "job-completions-equal-parallelism"
STOPPING = PREFIX + "stopping"
PROVISIONING_PREFIX = "provreq." + PREFIX
TOPOLOGY_REQUESTS = tuple(PREFIX + f"podset-{each}-topology" for each in ("required", "preferred", "slice-required"))

# Put on a pod template when it starts.
POD_SET = PREFIX + "podset"
LOCAL_QUEUE = PREFIX + "local-queue-name"
CLUSTER_QUEUE = PREFIX + "cluster-queue-name"
WORKLOAD = PREFIX + "workload"

MANAGED = PREFIX + "managed"
POD_FINALIZER = PREFIX + "managed"
ADMISSION_GATE = PREFIX + "admission"
TOPOLOGY_GATE = PREFIX + "topology"
ROLE_HASH = PREFIX + "role-hash"
SUSPENDING_PARENT = PREFIX + "pod-suspending-parent"
GROUP_NAME = PREFIX + "pod-group-name"
GROUP_TOTAL = PREFIX + "pod-group-total-count"
GROUP_FAST_ADMISSION = PREFIX + "pod-group-fast-admission"
GROUP_SERVING = PREFIX + "pod-group-serving"
RETRIABLE_IN_GROUP = PREFIX + "retriable-in-group"
OWNER_GVK = PREFIX + "job-owner-gvk"
OWNER_NAME = PREFIX + "job-owner-name"

OWNER_UNVERIFIED = _OURS + "owner-unverified"
"""On a job whose owner reference was not written by the owner's controller. Such a job is queued on its own."""
FENCED_AT = _OURS + "fenced-at"
"""Written only to move an object's version, so that a start whose reply was lost can no longer land."""
SUCCEEDED_PODS = PREFIX + "sluiceway-succeeded-pods"
"""On a pod group's Workload: the members that succeeded and were then deleted. Records keep only this prefix."""
