"""The Configuration, queues and policies that turn every feature on, with periods of seconds.

site ─┬─ both ──┬─ left       every rule of a QueuePolicy, and devices
      │         └─ right      no budgets or aging, under which the checker of idleness judges no preemption
      └─ annex ─┬─ flexible   three flavors at once, of which two have a check
                └─ brief      StrictFIFO, with a check and a limit of two seconds
racked ─┬─ left-racked        the policy of left
        └─ right-racked       the policy of right
"""

from e2e.faults import reading
from e2e.support import manifests, racks
from sluiceway.sandbox import autoscaler, nodes

OURS = "sluiceway.dev/v1alpha1"
QUEUES = ("left", "right")
RACKED_QUEUES = ("left-racked", "right-racked")
FLEXIBLE = "flexible"
BRIEF = "brief"
SPARE = ".spare"  # ends the name of each queue's second LocalQueue

RACKS = {"a1": "a", "a2": "a", "b1": "b", "b2": "b"}  # by host
NODE_CPUS = 4
FOREIGN_CPUS = {"b2": 3}
PREEMPTION = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}

SPENDER = "spender"  # whose budget is soon spent
USERS = ("ada", "ben", "cy", SPENDER)
APPROVAL = "approval"
CLAIM = "gpu"
PURPOSE = "example.com/purpose"
PURPOSES = ("training", "inference")
FULL_POLICY = "full"
UNDER_FULL_POLICY = (QUEUES[0], RACKED_QUEUES[0], FLEXIBLE)
BUDGETS = [
    {"name": "spent", "scope": "User", "names": [SPENDER], "resource": "cpu", "hours": "10m"}
    | {"whenSpent": "UseIdleQuota"},
    {"name": "ample", "scope": "LocalQueue", "resource": "cpu", "hours": 10000},
]

CONFIG = {
    "fairSharing": {"preemptionStrategies": ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]},
    "admissionFairSharing": {"usageHalfLifeTime": "1m", "usageSamplingInterval": "10s"},
    # A short time-out for all would rescue the jobs that the rule on unbound Pods is to find. Some ask for their own.
    "waitForPodsReady": {"timeout": "30m", "requeuingStrategy": {"backoffBaseSeconds": 1, "backoffLimitCount": 1}},
    "resources": {"deviceClassMappings": [{"name": reading.GPUS, "deviceClassNames": [CLAIM]}]},
    "metrics": {
        "customLabels": [
            {"name": "policy"},
            {"name": "purpose", "sourceKind": "Workload", "sourceLabelKey": PURPOSE, "trackedValues": list(PURPOSES)},
        ]
    },
    "sluiceway": {"usage": {"enable": True, "flushInterval": "10s"}, "history": {"enable": True}},
}

_DRA = "resource.k8s.io/v1"


def _quota(nominal, **limits):
    return {"nominalQuota": str(nominal)} | {name: str(limit) for name, limit in limits.items()}


def _groups(quotas):
    return manifests.cluster_queue("", quotas)["spec"]["resourceGroups"]


COHORTS = {
    "site": {"resourceGroups": _groups({"spot": {"cpu": 3}})},
    "both": {"parentName": "site", "resourceGroups": _groups({"plain": {"cpu": _quota(0, borrowingLimit=2)}})},
    "annex": {"parentName": "site"},
}


def objects():
    """All but the flavor `plain` and the priority classes, which every rig has."""
    for name, spec in COHORTS.items():
        yield manifests.manifest(manifests.KUEUE, "Cohort", name, spec=spec)
    yield from _devices()
    yield from _policies()
    yield from _annex()
    yield from _racks()
    plain = {"plain": {"cpu": _quota(6, borrowingLimit=3), reading.GPUS: 2}}
    racked = {"racked": {"cpu": _quota(8, borrowingLimit=4)}}  # more than the nodes have room for
    for names, quotas, cohort in ((QUEUES, plain, "both"), (RACKED_QUEUES, racked, "racked")):
        for name, policy in zip(names, (FULL_POLICY, "lean"), strict=True):
            yield from _queue(name, policy, quotas, cohortName=cohort)


def racked_node(host):
    return racks.node(host, {reading.POOL: "racked", racks.RACK: RACKS[host]}, {"cpu": NODE_CPUS})


def _queue(name, policy, quotas, **spec):
    queue = manifests.cluster_queue(name, quotas, preemption=PREEMPTION, **spec)
    queue["metadata"]["labels"] = {"policy": policy}
    yield queue
    yield manifests.local_queue(name, name)
    yield manifests.local_queue(name + SPARE, name)


def _policies():
    resumable = {"turnSeconds": 1, "makeRoom": True}
    specs = {
        FULL_POLICY: {
            "backfill": {"reserveAfterSeconds": 2, "atOwnRisk": True, "smallestFirst": True},
            "resumable": resumable,
            "runTime": {"defaultSeconds": 1800, "minSeconds": 1},
            "limits": {"perUser": {"runningWorkloads": 3}},
            "budgets": BUDGETS,
            "fairShare": {"users": True, "pastBorrowing": True},
            "aging": {"toPriority": 100, "seconds": 10},
        },
        "lean": {
            "backfill": {"reserveAfterSeconds": 2, "predictRunTimes": True},
            "resumable": resumable,
            "limits": {"queue": {"runningWorkloads": 4}, "perLocalQueue": {"runningWorkloads": 3}},
            "fairShare": {"pastBorrowing": True},
        },
        BRIEF: {"runTime": {"maxSeconds": 2}},
    }
    for name, spec in specs.items():
        selector = {"clusterQueueSelector": {"matchLabels": {"policy": name}}}
        yield manifests.manifest(OURS, "QueuePolicy", name, spec=spec | selector)


def _annex():
    for pool in ("spot", "cloud"):
        yield nodes.node(pool, {reading.POOL: pool})
        yield manifests.flavor(pool, nodeLabels={reading.POOL: pool})
    request = {"provisioningClassName": "sandbox", "parameters": {autoscaler.DELAY: "1"}}
    yield manifests.manifest(manifests.KUEUE, "ProvisioningRequestConfig", "nodes", spec=request)
    parameters = {"apiGroup": "kueue.x-k8s.io", "kind": "ProvisioningRequestConfig", "name": "nodes"}
    provisioning = {"controllerName": "kueue.x-k8s.io/provisioning-request", "parameters": parameters}
    yield manifests.manifest(manifests.KUEUE, "AdmissionCheck", "nodes", spec=provisioning)
    yield manifests.manifest(manifests.KUEUE, "AdmissionCheck", APPROVAL, spec={"controllerName": "example.com/check"})
    checks = [{"name": APPROVAL, "onFlavors": ["spot"]}, {"name": "nodes", "onFlavors": ["cloud"]}]
    yield from _queue(
        FLEXIBLE,
        FULL_POLICY,
        {
            "plain": {"cpu": _quota(2, borrowingLimit=2)},
            "spot": {"cpu": _quota(4, lendingLimit=1)},
            "cloud": {"cpu": 4},
        },
        cohortName="annex",
        concurrentAdmissionPolicy={"migration": {"mode": "TryPreferredFlavors"}},
        admissionChecksStrategy={"admissionChecks": checks},
        admissionScope={"admissionMode": "UsageBasedAdmissionFairSharing"},
    )
    yield from _queue(
        BRIEF,
        BRIEF,
        {"plain": {"cpu": 1}, "spot": {"cpu": 1}},
        cohortName="annex",
        queueingStrategy="StrictFIFO",
        admissionChecksStrategy={"admissionChecks": [{"name": APPROVAL}]},
    )


def _racks():
    """Pods that are not queued take some of the room."""
    yield from map(racked_node, RACKS)
    yield racks.topology("racks")
    yield manifests.flavor("racked", nodeLabels={reading.POOL: "racked"}, topologyName="racks")
    for host, cpus in FOREIGN_CPUS.items():
        spec = manifests.pod_template({"cpu": cpus}, nodeName=host)["spec"]
        yield {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": host, "namespace": "kube-public"}, "spec": spec}


def _devices():
    """There are more than there is quota for, so that the scheduler hides no fault."""
    yield manifests.manifest(_DRA, "DeviceClass", CLAIM, spec={})
    pool = {"name": "pool", "generation": 1, "resourceSliceCount": 1}
    devices = [{"name": f"gpu-{number}"} for number in range(16)]
    offered = {"driver": "gpu.example.com", "pool": pool, "allNodes": True, "devices": devices}
    yield manifests.manifest(_DRA, "ResourceSlice", "gpus", spec=offered)
    claim = {"devices": {"requests": [{"name": CLAIM, "exactly": {"deviceClassName": CLAIM}}]}}
    yield manifests.manifest(_DRA, "ResourceClaimTemplate", CLAIM, spec={"spec": claim})
