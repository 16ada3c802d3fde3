"""Which requests reach the webhooks, and what the operator may do to jobs. The chart derives the same rules.

The API server does the selecting, so that nothing waits on the operator unless it asked to be queued.
"""

from collections.abc import Callable, Iterable

import msgspec

from sluiceway.api import names, resources
from sluiceway.api.config import Configuration
from sluiceway.jobs import keys, settings
from sluiceway.jobs.kinds import failing, jobset, kind, leader_worker_set, ray
from sluiceway.jobs.objects import Object

QUEUE_PATH = "/queue"
DEFAULT_PATH = "/default-queue"
PROBE_PATH, PROBED = "/probe", resources.WORKLOAD_PRIORITY_CLASSES
NEW_POD_PATH = "/new-pod"
STARTED_POD_PATH = "/started-pod"
SCALE_PATH = "/scale"
CLAIM_TEMPLATE_PATH = "/claim-template"
OWNER_PATH = "/owner"
SUBMITTER_PATH = "/submitter"
RESUMED_JOB_PATH = "/resumed-job"
RUNTIME_PATH = "/runtime"
CLEANUP_JOB_PATH = "/cleanup-job"
EXTENDED_COPY_PATH = "/extended-copy"

# Needs no user name, and gives nothing away: whoever may write a Workload's status can admit it anyway.
_NOT_THE_OPERATOR = (
    f"request.?options.?fieldManager.orValue('') != '{names.FIELD_MANAGER}' || "
    f"!authorizer.group('{names.GROUP}').resource('workloads').subresource('status')"
    ".namespace(request.namespace).check('patch').allowed()"
)
_JOB_CHANGES = (
    "request.operation == 'CREATE' || object.?spec != oldObject.?spec || "
    "object.metadata.?labels != oldObject.metadata.?labels || "
    "object.metadata.?annotations != oldObject.metadata.?annotations || "
    "(has(object.metadata.ownerReferences) && object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences)"
)
_SUBMITTER = f".metadata.?annotations[?'{names.SUBMITTER}']"
_SUBMITTER_CHANGES = f"object{_SUBMITTER} != oldObject{_SUBMITTER}"
_SUBMITTER_IS_WRITTEN = f"request.operation == 'UPDATE' ? {_SUBMITTER_CHANGES} : object{_SUBMITTER}.hasValue()"
# Other owners are created even while the operator is down, and then have no submitter.
_MAKES_QUEUED_JOBS = f"object.?spec.?jobTemplate.?metadata.?labels[?'{names.QUEUE_NAME}'].hasValue()"
_OWN_KEYS_CHANGE = " || ".join(
    f"{one}.metadata.?{section}.orValue({{}}).exists(key, key.startsWith('{names.OWN_PREFIX}') && "
    f"object.metadata.?{section}[?key] != oldObject.metadata.?{section}[?key])"
    for section in ("labels", "annotations")
    for one in ("object", "oldObject")
)
# Rollouts annotate their Deployment, and must go on while the operator is down.
_PARENT_CHANGES = (
    "request.operation == 'CREATE' || object.spec != oldObject.spec || "
    f"object.metadata.?labels != oldObject.metadata.?labels || {_OWN_KEYS_CHANGE}"
)
_RESIZES = [
    "object.spec.?resources != oldObject.spec.?resources",
    *(
        f"object.spec.?{each}.orValue([]).map(c, c.?resources.?requests.orValue({{}})) != "
        f"oldObject.spec.?{each}.orValue([]).map(c, c.?resources.?requests.orValue({{}}))"
        for each in ("containers", "initContainers")
    ),
]
# Removing a finalizer is never intercepted, so that Pods can be freed with no operator.
_POD_CHANGES = " || ".join(
    [
        "object.spec.?schedulingGates != oldObject.spec.?schedulingGates",
        _OWN_KEYS_CHANGE,
        *_RESIZES,
        *(
            f"{one}.metadata.?{section}.orValue({{}}).exists(key, key.startsWith('{names.PREFIX}') && "
            f"object.metadata.?{section}[?key] != oldObject.metadata.?{section}[?key])"
            for section in ("labels", "annotations")
            for one in ("object", "oldObject")
        ),
    ]
)


def _has_gate(pod: str, gate: str) -> str:
    return f"{pod}.spec.?schedulingGates.orValue([]).exists(gate, gate.name == '{gate}')"


_WOULD_START = " && ".join(f"!{_has_gate('object', gate)}" for gate in keys.COUNTING_GATES)
_STARTED_POD_CHANGES = " || ".join(
    [
        f"object.metadata.?labels[?'{keys.POD_SET}'] != oldObject.metadata.?labels[?'{keys.POD_SET}']",
        f"object.metadata.?annotations[?'{keys.WORKLOAD}'] != oldObject.metadata.?annotations[?'{keys.WORKLOAD}']",
        *(f"({_has_gate('oldObject', gate)} && !{_has_gate('object', gate)})" for gate in keys.GATES_OF_STARTED_JOBS),
        *_RESIZES,
    ]
)
# A Scale has no labels to select by.
_SCALES_UP = "object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0)"
_RESCALES_WHILE_UP = (
    "object.?spec.?replicas.orValue(0) > 0 && oldObject.?spec.?replicas.orValue(0) > 0 && "
    "object.spec.replicas != oldObject.spec.replicas"
)
_OF_QUEUED_STATEFUL_SET = f"object.metadata.?annotations[?'{keys.SUSPENDING_PARENT}'].orValue('') == 'statefulset'"
_RESUMES_WITH_A_PAST = (
    "oldObject.spec.?suspend.orValue(false) && !object.spec.?suspend.orValue(false) && "
    f"object.spec.template.?metadata.?labels[?'{keys.POD_SET}'].hasValue() && "
    f"(oldObject.spec.template.?metadata.?labels[?'{keys.POD_SET}'].hasValue() || "
    "has(oldObject.spec.template.spec.nodeSelector) || has(oldObject.spec.template.spec.tolerations))"
)

_LIMIT = ".?spec.?maximumExecutionTimeSeconds.orValue(0)"
_LIMIT_RISES = f"object{_LIMIT} > oldObject{_LIMIT}"

# A kubelet's mirror Pod stands for one that runs already.
_NOT_BY_A_NODE = "!('system:nodes' in request.userInfo.?groups.orValue([]))"

_STARTED = {"key": keys.POD_SET, "operator": "Exists"}
_OF_STATEFUL_SET = {"key": "statefulset.kubernetes.io/pod-name", "operator": "Exists"}
_OF_JOB_SET = {"key": jobset.REPLICATED_JOB, "operator": "Exists"}
_RAY_CLEANUP = {"key": ray.NODE_TYPE, "operator": "In", "values": [ray.CLEANUP]}
_FROM_A_MANAGER = {"key": names.MULTIKUEUE_ORIGIN, "operator": "Exists"}
_NOT_MANAGED = {"key": keys.MANAGED, "operator": "NotIn", "values": ["true"]}
_QUEUED = {"key": names.QUEUE_NAME, "operator": "Exists"}
_NOT_QUEUED = {"key": names.QUEUE_NAME, "operator": "DoesNotExist"}
_MANAGED = {"key": keys.MANAGED, "operator": "In", "values": ["true"]}


def webhook_configurations(config: Configuration, client_config: Callable[[str], Object]) -> list[Object]:
    """`client_config` turns a URL path into a webhook's clientConfig."""
    chosen = settings.read(config)
    jobs, parents = [each.resource for each in chosen.kinds.values()], list(chosen.pod_parents)
    pods = [resources.PODS] if chosen.pods else []
    stateful_sets = [settings.STATEFUL_SETS] if settings.STATEFUL_SETS in parents else []
    adopted = pods if stateful_sets else []
    queued = [] if chosen.without_queue_name else [_QUEUED]
    unlabelled = pods if chosen.unlabelled_pods else []
    of_job_sets = [resources.JOBS] if jobset.RESOURCE in jobs else []
    of_ray = [resources.JOBS] if any(job.group == ray.CLUSTERS.group for job in jobs) else []
    runtimes = [resource for reader in chosen.kinds.values() for resource in reader.refers_to]
    create, both = ["CREATE"], ["CREATE", "UPDATE"]

    def entry(
        name: str,
        kinds: list[resources.Resource],
        operations: list[str],
        labels: list[Object],
        changes: str = "",
        *,
        path: str = QUEUE_PATH,
        parts: tuple[str, ...] = ("",),
        fails_open: bool = False,
    ) -> Object:
        fails_open |= path == DEFAULT_PATH
        conditions = {"matters": changes, "not-the-operator": _NOT_THE_OPERATOR} if changes else {}
        return {
            "name": f"{name}.sluiceway.dev",
            "admissionReviewVersions": ["v1"],
            "clientConfig": client_config(path),
            "failurePolicy": "Ignore" if fails_open else "Fail",
            "timeoutSeconds": 2 if fails_open else 10,
            "sideEffects": "None",
            "namespaceSelector": msgspec.json.decode(msgspec.json.encode(chosen.namespaces)),
            "objectSelector": {"matchExpressions": labels},
            "matchConditions": [{"name": key, "expression": value} for key, value in conditions.items()],
            "rules": [
                {
                    "apiGroups": [each.group],
                    "apiVersions": [each.version],
                    "resources": [each.plural + part for part in parts],
                    "operations": operations,
                    "scope": "Namespaced" if each.namespaced else "Cluster",
                }
                for each in kinds
            ],
        }

    def scale_entry(name: str, kinds: list[resources.Resource], changes: str) -> Object:
        """It sees unqueued objects too, so it fails open. Pods that are added without it wait for quota."""
        return entry(name, kinds, ["UPDATE"], [], changes, path=SCALE_PATH, parts=("/scale",), fails_open=True)

    entries = [
        entry("jobs", jobs, both, queued, _JOB_CHANGES),
        entry("pod-parents", parents, both, queued, _PARENT_CHANGES),
        entry("managed-pods", pods, create, [_MANAGED, _NOT_QUEUED]),
        entry("pods", pods, create, [_QUEUED]),
        entry("pod-updates", pods, ["UPDATE"], [_MANAGED], _POD_CHANGES, parts=("", "/resize")),
        entry("adopted-pods", adopted, create, [_OF_STATEFUL_SET, _NOT_MANAGED, _NOT_QUEUED], _OF_QUEUED_STATEFUL_SET),
        entry(
            "started-pods",
            [resources.PODS],
            ["UPDATE"],
            [_STARTED],
            _STARTED_POD_CHANGES,
            path=STARTED_POD_PATH,
            parts=("", "/resize"),
        ),
        entry("resumed-jobs", of_job_sets, ["UPDATE"], [_OF_JOB_SET], _RESUMES_WITH_A_PAST, path=RESUMED_JOB_PATH),
        entry("cleanup-jobs", of_ray, create, [_RAY_CLEANUP, _STARTED], path=CLEANUP_JOB_PATH),
        # A manager would pass for the operator.
        entry("extended-copies", [resources.WORKLOADS], ["UPDATE"], [_FROM_A_MANAGER], path=EXTENDED_COPY_PATH)
        | {"matchConditions": [{"name": "matters", "expression": _LIMIT_RISES}]},
        entry("runtimes", runtimes, ["DELETE"], [], path=RUNTIME_PATH, fails_open=True),
        scale_entry("scale", scalable(chosen), _SCALES_UP),
        scale_entry("stateful-set-scale", stateful_sets, _RESCALES_WHILE_UP),
        entry(
            "claim-templates",
            [resources.CLAIM_TEMPLATES] if config.device_mappings else [],
            create,
            [],
            path=CLAIM_TEMPLATE_PATH,
        ),
        entry("submitters", chosen.guarded_owners, both, [], _SUBMITTER_IS_WRITTEN, path=SUBMITTER_PATH),
        entry("owners", list(chosen.owners), create, [], _MAKES_QUEUED_JOBS, path=OWNER_PATH),
        entry("other-owners", list(chosen.owners), create, [], path=OWNER_PATH, fails_open=True),
        entry(
            "unlabelled-pods",
            unlabelled,
            create,
            [_NOT_MANAGED, _NOT_QUEUED],
            _NOT_BY_A_NODE,
            path=QUEUE_PATH if chosen.without_queue_name else DEFAULT_PATH,
        ),
        # After the entries that say whether a Pod is queued itself, and again if another webhook then changes it.
        entry("new-pods", [resources.PODS], create, [_STARTED], _WOULD_START, path=NEW_POD_PATH)
        | {"reinvocationPolicy": "IfNeeded"},
        # Last, so that the label it adds does not send the same request to an entry that fails closed.
        entry(
            "default-queue",
            [] if chosen.without_queue_name else jobs + parents,
            create,
            [_NOT_QUEUED],
            path=DEFAULT_PATH,
        ),
    ]
    return [
        {
            "apiVersion": resources.MUTATING_WEBHOOKS.api_version,
            "kind": resources.MUTATING_WEBHOOKS.kind,
            "metadata": {"name": "sluiceway"},
            "webhooks": [each for each in entries if each["rules"]],
        }
    ]


def scalable(chosen: settings.Settings) -> list[resources.Resource]:
    """Any CRD may have the `scale` subresource."""
    return [each.resource for each in chosen.kinds.values() if each.resource != resources.JOBS]


def rbac_rules(config: Configuration) -> list[Object]:
    """For a ClusterRole, beside the rules on Workloads and queues."""
    chosen = settings.read(config)
    rules = [_rule("authorization.k8s.io", "subjectaccessreviews", ["create"])]
    # Quota is held until a job's Pods are gone, and those that nobody else would stop are deleted.
    rules.append(_rule("", "pods", ["list", "watch", "delete"]))
    if config.device_mappings:
        rules += [_rule(each.group, each.plural, ["get", "list", "watch"]) for each in resources.DEVICE_INPUTS]
    if chosen.keeps_history:
        batches = resources.HISTORY_BATCHES
        rules.append(_rule(batches.group, batches.plural, ["list", "create", "patch"]))
    if config.sluiceway.usage.enable:
        ledger = resources.USAGE_RECORDS
        rules.append(_rule(ledger.group, ledger.plural, ["get", "list", "watch", "create", "patch", "delete"]))
    rules += [_rule(owner.group, owner.plural, ["get"]) for owner in chosen.owners]
    children = kind.children_of(chosen.kinds.values()).values()
    rules += [child_rule(child.resource) for child in children]
    owners = [each.resource for each in chosen.kinds.values()]
    patched = (kind for kind in chosen.kinds.values() if kind.patches_status or failing.is_possible(kind))
    with_status = [resources.PODS, *(kind.resource for kind in patched)]
    referred = (resource for each in chosen.kinds.values() for resource in each.refers_to)
    rules += [_rule(each.group, each.plural, ["get", "list", "watch"]) for each in referred]
    owners += [each for each in (settings.STATEFUL_SETS, leader_worker_set.RESOURCE) if each in chosen.pod_parents]
    owners += [resources.PODS] if chosen.pods else []
    for owner in owners:
        # Eviction deletes Pods, and a retention policy deletes jobs that stayed deactivated.
        rules.append(_rule(owner.group, owner.plural, ["get", "list", "watch", "patch", "delete"]))
        # For blockOwnerDeletion, where the OwnerReferencesPermissionEnforcement plug-in is on.
        rules.append(_rule(owner.group, f"{owner.plural}/finalizers", ["update"]))
        if owner in with_status:
            rules.append(_rule(owner.group, f"{owner.plural}/status", ["patch"]))
    if chosen.pods:
        between = (settings.DEPLOYMENTS, settings.REPLICA_SETS, settings.STATEFUL_SETS)
        rules += [_rule(each.group, each.plural, ["get"]) for each in between if each not in owners]
    return rules


def child_rule(child: resources.Resource) -> Object:
    """To see whose a Pod is, and to suspend a Job or a RayCluster that is left behind."""
    return _rule(child.group, child.plural, ["get", "patch"])


def _rule(group: str, plural: str, verbs: Iterable[str]) -> Object:
    return {"apiGroups": [group], "resources": [plural], "verbs": list(verbs)}
