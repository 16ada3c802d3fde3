"""The labels, annotations and finalizers that Kueue's API gives a meaning to."""

GROUP = "kueue.x-k8s.io"
PREFIX = GROUP + "/"

IN_USE_FINALIZER = PREFIX + "resource-in-use"
FIELD_MANAGER = "kueue-admission"

QUEUE_NAME = PREFIX + "queue-name"
PRIORITY_CLASS = PREFIX + "priority-class"
MAX_EXEC_TIME = PREFIX + "max-exec-time-seconds"
JOB_UID = PREFIX + "job-uid"
ADMISSION_GATED_BY = PREFIX + "admission-gated-by"
ELASTIC_JOB = PREFIX + "elastic-job"
SLICE_NAME = PREFIX + "workload-slice-name"
SLICE_REPLACEMENT_FOR = PREFIX + "workload-slice-replacement-for"
IS_GROUP_WORKLOAD = PREFIX + "is-group-workload"
COMPONENT_INDEX = PREFIX + "component-workload-index"
WORKLOAD = PREFIX + "workload"  # on a Pod
POD_SET = PREFIX + "podset"

PROVISIONING_CONTROLLER = PREFIX + "provisioning-request"
PROVISIONING_PARAMETER_PREFIX = "provreq." + PREFIX

MULTIKUEUE_CONTROLLER = PREFIX + "multikueue"
MULTIKUEUE_ORIGIN = PREFIX + "multikueue-origin"
DISPATCH_ALL_AT_ONCE = PREFIX + "multikueue-dispatcher-all-at-once"
DISPATCH_INCREMENTALLY = PREFIX + "multikueue-dispatcher-incremental"
DISPATCH_TO_SOONEST = "sluiceway.dev/multikueue-dispatcher-soonest"

HOSTNAME = "kubernetes.io/hostname"

# Our own, on a Workload. Records keep only the annotations that have Kueue's prefix.
POD_REQUESTS = PREFIX + "sluiceway-pod-requests"
JOB_ENDED = PREFIX + "sluiceway-job-ended"
JOB_ENDED_AT = PREFIX + "sluiceway-job-ended-at"  # if that was while no operator ran
PAST_SIZES = PREFIX + "sluiceway-past-sizes"  # like status.pastRuns, for a write that is not to the status
PARTIAL_GROWTH = PREFIX + "sluiceway-partial-growth"

SUBMITTER = "sluiceway.dev/submitter"  # on a job, on its owner and on its Workload
OWN_PREFIX = "sluiceway.dev/"
CHECKPOINT = OWN_PREFIX + "checkpoint"  # these three are on a job and on its Workload
RESTART = OWN_PREFIX + "restart"
AT_OWN_RISK = OWN_PREFIX + "at-own-risk"
AFTER_SUCCESS = OWN_PREFIX + "after-success"  # these, too: see `controls`
AFTER_FAILURE = OWN_PREFIX + "after-failure"
AFTER_END = OWN_PREFIX + "after-end"
EARLIER_JOBS = OWN_PREFIX + "earlier-jobs"
NOT_BEFORE = OWN_PREFIX + "not-before"
HOLD = OWN_PREFIX + "hold"
ADMIN_HOLD = OWN_PREFIX + "admin-hold"
REQUEUE = OWN_PREFIX + "requeue"
ALLOWED_RUN = OWN_PREFIX + "allowed-run-seconds"
SWEEP = OWN_PREFIX + "sweep"  # on a job, a label
SWEEP_LIMIT = OWN_PREFIX + "sweep-limit"
ELIGIBLE_AT = OWN_PREFIX + "eligible-at"  # on a Workload: when its job last let it into its queue
REQUEUE_AFTER = OWN_PREFIX + "requeue-after"  # on a Workload: it is to stop while it has had this many evictions
AWAITED_FINALIZER = OWN_PREFIX + "awaited"  # until those that wait for the job know how it has ended
ALLOWED_NAMESPACES = OWN_PREFIX + "allowed-namespaces"  # these three are on a priority class
ALLOWED_USERS = OWN_PREFIX + "allowed-users"
ALLOWED_GROUPS = OWN_PREFIX + "allowed-groups"
BATCH_JOBS = OWN_PREFIX + "jobs"  # these two are on a HistoryBatch, for a list of metadata alone
BATCH_BYTES = OWN_PREFIX + "bytes"
USAGE_NAMESPACE = "sluiceway.dev/namespace"  # on a UsageRecord
