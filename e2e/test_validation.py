"""What the API server takes and refuses with our CRDs and policies alone: no operator runs here."""

import copy
from pathlib import Path

import pytest

from e2e.support import manifests, versions
from e2e.support.api import ApiError
from sluiceway.api import admission_policies, crds, models
from sluiceway.sandbox import installation

V1BETA1, V1BETA2 = "kueue.x-k8s.io/v1beta1", "kueue.x-k8s.io/v1beta2"
NOW = "2025-01-01T00:00:00Z"
GATED_BY = "kueue.x-k8s.io/admission-gated-by"
OK = None


@pytest.fixture(scope="module")
def cluster(bare_cluster):
    return bare_cluster


def make(kind, annotations=None, **spec):
    version = "sluiceway.dev/v1alpha1" if kind == "QueuePolicy" else V1BETA2
    metadata = {"name": "subject", "annotations": annotations or {}}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}


def flavor(**spec):
    return make("ResourceFlavor", **spec)


def group(resources=("cpu",), flavors=("f",), **quota):
    quotas = [{"name": name, "nominalQuota": 1, **quota} for name in resources]
    return {"coveredResources": list(resources), "flavors": [{"name": name, "resources": quotas} for name in flavors]}


def grid(index, resources, flavors):
    return group([f"r{index}-{n}" for n in range(resources)], [f"f{index}-{n}" for n in range(flavors)])


def queue(*groups, **spec):
    return make("ClusterQueue", resourceGroups=list(groups or [group()]), **spec)


def cohort(*groups, **spec):
    return make("Cohort", resourceGroups=list(groups), **spec)


def policy(**spec):
    return make("QueuePolicy", **spec)


def checks(*rules):
    return {"admissionChecks": list(rules)}


def selector(operator, *values, key="team"):
    return {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}


def container(**resources):
    return {"name": "c", "image": "busybox", "resources": resources}


def pod_set(name="main", cpu=1, metadata=None, pod=None, **fields):
    template = {"metadata": metadata or {}, "spec": {"containers": [container(requests={"cpu": cpu})], **(pod or {})}}
    return {"name": name, "count": 2, "template": template, **fields}


def workload(*pod_sets, annotations=None, **spec):
    return make("Workload", annotations, **{"queueName": "q", "podSets": list(pod_sets or [pod_set()]), **spec})


def with_pod(**pod):
    return workload(pod_set(pod=pod))


def class_ref(name, kind="WorkloadPriorityClass"):
    return {"group": "scheduling.k8s.io" if kind == "PriorityClass" else "kueue.x-k8s.io", "kind": kind, "name": name}


def v1beta1_class(name):
    return {"priorityClassName": name, "priorityClassSource": "kueue.x-k8s.io/workloadpriorityclass"}


TAINT = {"key": "spot", "effect": "NoSchedule"}
BOTH_TRY_NEXT = {"whenCanBorrow": "TryNextFlavor", "whenCanPreempt": "TryNextFlavor"}
NOT_A_QUANTITY = "must be a quantity that is not negative"
CPU = "spec.podSets[main].template.spec.containers[c].resources.requests[cpu]: " + NOT_A_QUANTITY
NOMINAL = "flavors[f].resources[cpu].nominalQuota: " + NOT_A_QUANTITY
PRIORITY_CLASS = manifests.priority_class("subject", 1)

# name: (object, a part of the refusal or OK)
CREATES = {
    "flavor": (flavor(nodeLabels={"a.io/b": "c"}, nodeTaints=[TAINT], tolerations=[{"operator": "Exists"}]), OK),
    "flavor label key": (flavor(nodeLabels={"a b": "c"}), "spec.nodeLabels: 'a b' is not a valid key"),
    "flavor label key of two lines": (flavor(nodeLabels={"a\nb": "c"}), "spec.nodeLabels: '*' is not a valid key"),
    "flavor label value": (flavor(nodeLabels={"a": "b c"}), "spec.nodeLabels.a"),
    "flavor nine labels": (flavor(nodeLabels=dict.fromkeys("abcdefghi", "x")), "at most 8"),
    "taint effect": (flavor(nodeTaints=[TAINT | {"effect": "Never"}]), "spec.nodeTaints[0].effect"),
    "taint key": (flavor(nodeTaints=[TAINT | {"key": "a b"}]), "spec.nodeTaints[0].key"),
    "taint value": (flavor(nodeTaints=[TAINT | {"value": "a b"}]), "spec.nodeTaints[0].value"),
    "taint twice": (flavor(nodeTaints=[TAINT, TAINT | {"value": "x"}]), "spot appears twice"),
    "taint with two effects": (flavor(nodeTaints=[TAINT, TAINT | {"effect": "NoExecute"}]), OK),
    "toleration with no key": (flavor(tolerations=[{"operator": "Equal"}]), "must be Exists when key is empty"),
    "toleration value": (flavor(tolerations=[{"key": "a", "operator": "Exists", "value": "b"}]), "value must be empty"),
    "toleration operator": (flavor(tolerations=[{"key": "a", "operator": "In"}]), "spec.tolerations[0].operator"),
    "toleration seconds": (flavor(tolerations=[{"key": "a", "tolerationSeconds": 1}]), "effect must be NoExecute"),
    "toleration key": (flavor(tolerations=[{"key": "a b"}]), "spec.tolerations: 'a b' is not a valid key"),
    "topology with no labels": (flavor(topologyName="t"), "spec.nodeLabels: Invalid value"),
    **{f"quota {size!r}": (queue(group(nominalQuota=size)), OK) for size in (0, 0.5, 1e21, "1e3", "500m", "+1.5Gi")},
    **{f"quota {size!r}": (queue(group(nominalQuota=size)), NOMINAL) for size in (-1, -0.5, "-1Gi", True, {}, [1])},
    **{f"quota {size!r}": (queue(group(nominalQuota=size)), "nominalQuota") for size in ("lots", "1GB", "", None)},
    "quota with a huge exponent": (queue(group(nominalQuota="1e999999999")), "nominalQuota"),
    "queue with no groups": (make("ClusterQueue"), OK),
    "limits in a cohort": (queue(group(borrowingLimit=0.5, lendingLimit="1000m"), cohortName="c"), OK),
    "limits in a v1beta1 cohort": (queue(group(borrowingLimit=1), cohort="c"), OK),
    "borrowing alone": (queue(group(borrowingLimit=1)), "[cpu].borrowingLimit: needs spec.cohortName"),
    "lending alone": (queue(group(lendingLimit=1)), "[cpu].lendingLimit: needs spec.cohortName"),
    "negative borrowing": (queue(group(borrowingLimit=-1), cohortName="c"), "borrowingLimit: " + NOT_A_QUANTITY),
    "negative lending": (queue(group(lendingLimit="-1"), cohortName="c"), "lendingLimit: " + NOT_A_QUANTITY),
    "lending too much": (queue(group(lendingLimit="1001m"), cohortName="c"), "must not exceed nominalQuota"),
    "resource in two groups": (queue(group(), group(flavors="g")), "cpu is in more than one group"),
    "flavor in two groups": (queue(group(), group(["memory"])), "f is in more than one group"),
    "flavor twice in a group": (queue(group(flavors="ff")), "Duplicate value"),
    "resource covered twice": (queue(group() | {"coveredResources": ["cpu", "cpu"]}), "each of coveredResources once"),
    "resource with no quota": (queue(group() | {"coveredResources": ["cpu", "b"]}), "flavors[f].resources: must list"),
    "resources out of order": (queue(group("ab") | {"coveredResources": ["b", "a"]}), "in the same order"),
    "resource name": (queue(group(["a b"])), "coveredResources[0]"),
    "flavor name": (queue(group(flavors=["F"])), "flavors[0].name"),
    "group with no flavors": (queue(group(flavors=())), "at least 1 items"),
    "17 groups": (queue(*(grid(n, 1, 1) for n in range(17))), "at most 16"),
    "257 flavors": (queue(group(), *(grid(n, 1, 64) for n in range(4))), "more than 256 flavors"),
    "257 resources": (queue(group(), *(grid(n, 64, 1) for n in range(4))), "more than 256 resources"),
    "513 pairs": (queue(grid(0, 19, 27)), "more than 512 pairs"),
    "strategy": (queue(queueingStrategy="LIFO"), "spec.queueingStrategy: Unsupported value"),
    "stop policy": (queue(stopPolicy="Stop"), "spec.stopPolicy: Unsupported value"),
    "cohort name": (queue(cohortName="A"), "spec.cohortName"),
    "cohort spelt twice alike": (queue(cohort="a", cohortName="a"), OK),
    "cohort spelt twice unalike": (queue(cohort="a", cohortName="b"), "disagrees with cohortName"),
    "selector": (queue(namespaceSelector=selector("In", "a") | {"matchLabels": {"a": ""}}), OK),
    "selector with no values": (queue(namespaceSelector=selector("In")), "[team].values: In and NotIn need values"),
    "selector with values": (queue(namespaceSelector=selector("Exists", "a")), "no other takes any"),
    "selector operator": (queue(namespaceSelector=selector("Gt", "1")), "matchExpressions[0].operator"),
    "selector key": (queue(namespaceSelector={"matchLabels": {"/": "a"}}), "matchLabels: '/' is not a valid key"),
    "preference": (queue(flavorFungibility=BOTH_TRY_NEXT | {"preference": "BorrowingOverPreemption"}), OK),
    "idle preference": (queue(flavorFungibility={"preference": "BorrowingOverPreemption"}), "to be TryNextFlavor"),
    "v1beta1 fungibility": (queue(flavorFungibility={"whenCanBorrow": "Borrow", "whenCanPreempt": "Preempt"}), OK),
    "borrow policy": (queue(preemption={"borrowWithinCohort": {"policy": "LowerPriority"}}), "must be Never while"),
    "check on a flavor": (queue(admissionChecksStrategy=checks({"name": "a", "onFlavors": ["f"]})), OK),
    "check on no flavor": (
        queue(admissionChecksStrategy=checks({"name": "a", "onFlavors": ["g"]})),
        "admissionChecks[a].onFlavors: g is not a flavor of this queue",
    ),
    "no checks in a strategy": (queue(admissionChecksStrategy=checks()), "at least 1 items"),
    "checks spelt twice alike": (queue(admissionChecks=["a"], admissionChecksStrategy=checks({"name": "a"})), OK),
    "checks spelt twice unalike": (
        queue(admissionChecks=["b"], admissionChecksStrategy=checks({"name": "a"})),
        "disagrees with admissionChecksStrategy",
    ),
    **{f"weight {weight!r}": (queue(fairSharing={"weight": weight}), OK) for weight in (0, "0.0", 0.75, "2n")},
    "tiny weight": (queue(fairSharing={"weight": "1n"}), "must be 0, or more than 1e-9"),
    "negative weight": (queue(fairSharing={"weight": -1}), "spec.fairSharing.weight: " + NOT_A_QUANTITY),
    "admission mode": (queue(admissionScope={}), "admissionMode: Required"),
    "cohort lends more than it has": (cohort(group(lendingLimit=2), parentName="p"), OK),
    "cohort is its own parent": (cohort(parentName="subject"), OK),
    "cohort of 513 pairs": (cohort(grid(0, 19, 27)), OK),
    "root cohort borrows": (cohort(group(borrowingLimit=1)), "borrowingLimit: needs spec.parentName"),
    "root cohort lends": (cohort(group(lendingLimit=1)), "lendingLimit: needs spec.parentName"),
    "cohort quota": (cohort(group(nominalQuota=-1)), NOMINAL),
    "cohort flavor in two groups": (cohort(group(), group("a")), "f is in more than one group"),
    "cohort weight": (cohort(fairSharing={"weight": "1n"}), "more than 1e-9"),
    "local queue": (make("LocalQueue", clusterQueue="q", fairSharing={"weight": 0.5}), OK),
    "local queue target": (make("LocalQueue", clusterQueue="Q"), "spec.clusterQueue"),
    "local queue weight": (make("LocalQueue", fairSharing={"weight": True}), NOT_A_QUANTITY),
    "priority class": (PRIORITY_CLASS | {"value": -5, "description": "low"}, OK),
    "priority class with no value": (PRIORITY_CLASS | {"value": None}, "value: Required"),
    "priority beyond int32": (PRIORITY_CLASS | {"value": 2**31}, "value"),
    "check": (make("AdmissionCheck", controllerName="a", parameters={"apiGroup": "a", "kind": "Ab", "name": "c"}), OK),
    "check with no controller": (make("AdmissionCheck"), "spec.controllerName: Required"),
    "check parameters": (make("AdmissionCheck", controllerName="a", parameters={"name": "c"}), "apiGroup: Required"),
    **{f"request {cpu!r}": (workload(pod_set(cpu=cpu)), OK) for cpu in (0, 0.5, 5e8, "1e3", "500m", ".5", "-0")},
    **{f"request {cpu!r}": (workload(pod_set(cpu=cpu)), CPU) for cpu in (-1, -0.5, "-1m", "lots", "1 Gi", True, [])},
    "negative limit": (with_pod(containers=[container(limits={"memory": "-1Gi"})]), "limits[memory]: must be"),
    "negative init request": (with_pod(initContainers=[container(requests={"cpu": -1})]), "initContainers[c]"),
    "negative pod request": (with_pod(resources={"requests": {"cpu": -1}}), "template.spec.resources.requests[cpu]"),
    "256 resources": (with_pod(containers=[container(limits={f"a.io/r{n}": 1 for n in range(256)})]), OK),
    "5,000 resources": (
        with_pod(containers=[container(limits={f"a.io/r{n}": 1 for n in range(5000)})]),
        "containers[c].resources.limits: more than 256 resources",
    ),
    "pods requested": (with_pod(containers=[container(requests={"pods": 1})]), "pods cannot be requested"),
    "containers as text": (with_pod(containers="c"), "spec.containers: must be a list"),
    "requests as a list": (with_pod(containers=[container(requests=["cpu"])]), "resources.requests: must be a map"),
    "no containers": (workload(pod_set(template={"spec": {}})), "containers: is required"),
    "nulls in a template": (with_pod(containers=[container(requests=None)], initContainers=None, resources=None), OK),
    "template metadata": (workload(pod_set(metadata={"labels": {"a/b": ""}, "annotations": {"A.io/b": "c d"}})), OK),
    "template label key": (workload(pod_set(metadata={"labels": {"a b": "c"}})), "labels: 'a b' is not a valid key"),
    "template label value": (workload(pod_set(metadata={"labels": {"a": 1}})), "labels[a]: must be a string"),
    "template annotation key": (workload(pod_set(metadata={"annotations": {"a b": ""}})), "'a b' is not a valid key"),
    "template annotation value": (workload(pod_set(metadata={"annotations": {"a": 1}})), "put it in quotes"),
    "no pod sets": (workload(podSets=[]), "at least 1 items"),
    "19 pod sets": (workload(*(pod_set(f"p{n}") for n in range(19))), "at most 18"),
    "pod set twice": (workload(pod_set(), pod_set()), "Duplicate value"),
    "pod set name": (workload(pod_set("a.b")), "spec.podSets[0].name"),
    "no template": (workload({"name": "main"}), "template: Required"),
    "no pods": (workload(pod_set(count=0)), OK),
    "negative count": (workload(pod_set(count=-1)), "spec.podSets[0].count"),
    "minCount": (workload(pod_set(minCount=2)), OK),
    "minCount 0": (workload(pod_set(minCount=0)), OK),
    "minCount -1": (workload(pod_set(minCount=-1)), "spec.podSets[0].minCount"),
    "subGroupCount -1": (workload(pod_set(topologyRequest={"subGroupCount": -1})), "subGroupCount"),
    "minCount above count": (workload(pod_set(minCount=3)), "spec.podSets[main].minCount: must not exceed count"),
    "minCount twice": (workload(pod_set("a", minCount=1), pod_set("b", minCount=1)), "only one pod set"),
    "elastic minCount": (workload(pod_set(minCount=1), annotations={"kueue.x-k8s.io/elastic-job": "true"}), "elastic"),
    "slice size alone": (workload(pod_set(topologyRequest={"podSetSliceSize": 1})), "must be set together"),
    "slice level alone": (workload(pod_set(topologyRequest={"podSetSliceRequiredTopology": "a"})), "set together"),
    "queue name": (workload(queueName="A"), "spec.queueName"),
    "no run time": (workload(maximumExecutionTimeSeconds=0), "spec.maximumExecutionTimeSeconds"),
    "class with no priority": (workload(priorityClassRef=class_ref("a")), "spec.priority: is required"),
    "v1beta1 class with no priority": (workload(**v1beta1_class("a")), "spec.priority: is required"),
    "class of the wrong group": (
        workload(priority=1, priorityClassRef=class_ref("a") | {"kind": "PriorityClass"}),
        "PriorityClass in scheduling.k8s.io",
    ),
    "class spelt twice alike": (workload(priority=1, priorityClassRef=class_ref("a"), **v1beta1_class("a")), OK),
    "class spelt twice unalike": (
        workload(priority=1, priorityClassRef=class_ref("a", "PriorityClass"), **v1beta1_class("a")),
        "disagrees with priorityClassRef",
    ),
    "gates": (workload(annotations={GATED_BY: "a.io/x, a.io/y"}), OK),
    "gate with no domain": (workload(annotations={GATED_BY: "x"}), "'x' must be a name like example.com/gate"),
    "empty gate": (workload(annotations={GATED_BY: "a.io/x,"}), "'' must be a name"),
    "long gate": (workload(annotations={GATED_BY: "a.io/" + "x" * 59}), "up to 63 characters"),
    "gate twice": (workload(annotations={GATED_BY: "a.io/x,a.io/x"}), "a.io/x appears twice"),
    "policy": (
        policy(
            backfill={"reserveAfterSeconds": 0},
            runTime={"defaultSeconds": 60, "maxSeconds": 60, "minSeconds": 60},
            limits={"queue": {"runningWorkloads": 0}, "perLocalQueue": {"resources": {"cpu": 0.5, "a.io/b": "1Gi"}}},
        ),
        OK,
    ),
    "backfill with no wait": (policy(backfill={}), "reserveAfterSeconds: Required"),
    "negative wait": (policy(backfill={"reserveAfterSeconds": -1}), "spec.backfill.reserveAfterSeconds"),
    "default above max": (policy(runTime={"defaultSeconds": 2, "maxSeconds": 1}), "spec.runTime.defaultSeconds"),
    "min above max": (policy(runTime={"minSeconds": 2, "maxSeconds": 1}), "spec.runTime.minSeconds"),
    "negative workload limit": (policy(limits={"queue": {"runningWorkloads": -1}}), "queue.runningWorkloads"),
    "negative resource limit": (policy(limits={"perLocalQueue": {"resources": {"cpu": -1}}}), "resources[cpu]: must"),
    "limited resource name": (policy(limits={"queue": {"resources": {"a b": 1}}}), "'a b' is not a valid key"),
}


def expect(refusal, request):
    if refusal is OK:
        return request()
    with pytest.raises(ApiError) as caught:
        request()
    assert caught.value.status == 422
    assert refusal in caught.value.message
    assert "resulted in error" not in caught.value.message, "a rule crashed"
    return None


@pytest.mark.parametrize("name", CREATES)
def test_create(cluster, name):
    manifest, refusal = CREATES[name]
    for version in [V1BETA2, V1BETA1] if manifest["apiVersion"] == V1BETA2 else [manifest["apiVersion"]]:
        body = manifest | {"apiVersion": version}
        made = expect(refusal, lambda body=body: cluster.api.create(body, dryRun="All", fieldValidation="Strict"))
        if made:
            models.read(made["kind"], made)


def true(*kinds, status="True"):
    return [{"type": k, "status": status, "reason": "Test", "message": "", "lastTransitionTime": NOW} for k in kinds]


def admission(queue_name="q", **fields):
    usage = {"cpu": "2", "memory": "2000"}
    assignment = {"name": "main", "count": 2, "flavors": {"cpu": "f"}, "resourceUsage": usage} | fields
    return {"clusterQueue": queue_name, "podSetAssignments": [assignment]}


def reserved(**fields):
    return {"conditions": true("QuotaReserved"), "admission": admission(**fields)}


def reclaimed(count, name="main"):
    return {"reclaimablePods": [{"name": name, "count": count}]}


def answered(state, **update):
    check = {"name": "a", "state": state, "message": "", "lastTransitionTime": NOW}
    return {"admissionChecks": [check | {"podSetUpdates": [{"name": "main"} | update]}]}


def stored(manifest, status):
    return manifest | {"status": status}


WAITING = workload()
RESERVED = stored(workload(), reserved())
ADMITTED = stored(workload(), reserved() | {"conditions": true("QuotaReserved", "Admitted")})
LIMITED = ADMITTED | {"spec": ADMITTED["spec"] | {"maximumExecutionTimeSeconds": 10}}
OF_CLASS = stored(workload(priority=1, priorityClassRef=class_ref("a")), reserved())
OF_POD_CLASS = stored(workload(priority=1, priorityClassRef=class_ref("a", "PriorityClass")), reserved())
OF_V1BETA1_CLASS = stored(workload(priority=1, **v1beta1_class("a")), reserved())
GATED = workload(annotations={GATED_BY: "a.io/x, a.io/y"})


def levels(*labels):
    return {"levels": [{"nodeLabel": label} for label in labels]}


HOST = "kubernetes.io/hostname"
PLACED = flavor(topologyName="t", nodeLabels={"a": "b"})
CHECKED = queue(admissionChecksStrategy=checks({"name": "a", "onFlavors": ["f"]}))
RECLAIMED = stored(workload(), reserved() | reclaimed(1))
READY = stored(workload(), answered("Ready", labels={"a": "b"}))
HOLDS_QUOTA = "cannot be changed while the workload holds quota"
EDITED = "can be set or cleared, but not edited"
EVICTED = {"conditions": true("QuotaReserved", status="False"), "admission": None}


def spec(**fields):
    return {"spec": fields}


def status(*parts, **fields):
    return {"status": {key: value for part in (*parts, fields) for key, value in part.items()}}


# name: (object, merge patch, a part of the refusal or OK)
UPDATES = {
    "flavor labels": (flavor(nodeLabels={"a": "b"}), spec(nodeLabels={"a": "c"}, topologyName="t"), OK),
    "topology name": (PLACED, spec(topologyName=None), "spec.topologyName: Invalid value"),
    "topology labels": (PLACED, spec(nodeLabels={"a": "c"}), OK),
    "topology tolerations": (PLACED, spec(tolerations=[{"key": "a"}]), OK),
    "level added above hosts": (make("Topology", **levels(HOST)), spec(**levels("rack", HOST)), OK),
    "hosts taken away": (make("Topology", **levels("rack", HOST)), spec(**levels("rack")), "is the last level"),
    "hosts added": (make("Topology", **levels("rack")), spec(**levels("rack", HOST)), "is the last level"),
    "topology taints": (PLACED, spec(nodeTaints=[TAINT]), OK),
    "strategy": (queue(), spec(queueingStrategy="StrictFIFO"), OK),
    "borrower leaves": (queue(group(borrowingLimit=1), cohortName="c"), spec(cohortName=None), "needs spec.cohortName"),
    "checked flavor leaves": (CHECKED, spec(resourceGroups=[group(flavors="g")]), "f is not a flavor of this queue"),
    "concurrent admission": (
        queue(),
        spec(concurrentAdmissionPolicy={"migration": {"mode": "TryPreferredFlavors"}}),
        "spec.concurrentAdmissionPolicy",
    ),
    "local queue moves": (make("LocalQueue", clusterQueue="a"), spec(clusterQueue="b"), "cannot be changed"),
    "local queue loses its spec": (make("LocalQueue", clusterQueue="a"), {"spec": None}, "cannot be changed"),
    "local queue stops": (make("LocalQueue", clusterQueue="a"), spec(stopPolicy="Hold"), OK),
    "controller": (make("AdmissionCheck", controllerName="a"), spec(controllerName="b"), "cannot be changed"),
    "waiting workload": (WAITING, spec(queueName="r", podSets=[pod_set(cpu=2, count=3)]), OK),
    "waiting workload goes negative": (WAITING, spec(podSets=[pod_set(cpu=-1)]), CPU),
    "queue": (RESERVED, spec(queueName="r"), "spec.queueName: " + HOLDS_QUOTA),
    "queue removed": (RESERVED, spec(queueName=None), "spec.queueName: " + HOLDS_QUOTA),
    "spec removed": (RESERVED, {"spec": None}, HOLDS_QUOTA),
    "request": (RESERVED, spec(podSets=[pod_set(cpu=2)]), "spec.podSets[main]: " + HOLDS_QUOTA),
    "count up": (RESERVED, spec(podSets=[pod_set(count=3)]), "except to lower count"),
    "count down": (RESERVED, spec(podSets=[pod_set(count=1)]), OK),
    "minCount added": (RESERVED, spec(podSets=[pod_set(minCount=1)]), HOLDS_QUOTA),
    "pod set added": (RESERVED, spec(podSets=[pod_set(), pod_set("b")]), "spec.podSets: " + HOLDS_QUOTA),
    "priority and active": (ADMITTED, spec(priority=9, active=False), OK),
    "class added": (RESERVED, spec(priority=1, priorityClassRef=class_ref("a")), "spec.priorityClassRef: cannot"),
    "class removed": (OF_CLASS, spec(priorityClassRef=None), "spec.priorityClassRef: cannot"),
    "class renamed": (OF_CLASS, spec(priorityClassRef=class_ref("b")), OK),
    "class kind": (OF_CLASS, spec(priorityClassRef=class_ref("a", "PriorityClass")), "spec.priorityClassRef: cannot"),
    "pod class renamed": (OF_POD_CLASS, spec(priorityClassRef={"name": "b"}), "spec.priorityClassRef: cannot"),
    "pod class kept": (OF_POD_CLASS, spec(priority=2), OK),
    "v1beta1 class removed": (OF_V1BETA1_CLASS, spec(priorityClassName=None), "spec.priorityClassRef: cannot"),
    "class respelt": (OF_V1BETA1_CLASS, models.normalising_patch("Workload", OF_V1BETA1_CLASS), OK),
    "run time while reserved": (RESERVED, spec(maximumExecutionTimeSeconds=5), OK),
    "run time raised while admitted": (LIMITED, spec(maximumExecutionTimeSeconds=50), OK),
    "run time lowered while admitted": (LIMITED, spec(maximumExecutionTimeSeconds=5), "while the workload is admitted"),
    "gate removed": (GATED, {"metadata": {"annotations": {GATED_BY: "a.io/y"}}}, OK),
    "gates cleared": (GATED, {"metadata": {"annotations": None}}, OK),
    "gate added": (WAITING, {"metadata": {"annotations": {GATED_BY: "a.io/z"}}}, "a.io/z cannot be added"),
    "reservation": (WAITING, status(reserved(resourceUsage={"cpu": "1002m", "memory": "1.5Gi"})), OK),
    "no admission": (WAITING, status(conditions=true("QuotaReserved")), "status.admission: is required"),
    "admission alone cleared": (RESERVED, status(admission=None), "status.admission: is required"),
    "no assignments": (WAITING, status(reserved(), admission={"clusterQueue": "q"}), "one entry for each pod set"),
    "assignment name": (WAITING, status(reserved(name="b")), "podSetAssignments[b]: there is no such pod set"),
    "uneven cpu": (WAITING, status(reserved(resourceUsage={"cpu": "1001m"})), "resourceUsage[cpu]: must divide"),
    "uneven devices": (WAITING, status(reserved(resourceUsage={"a.io/b": 3})), "must divide evenly by count"),
    "admission queue": (RESERVED, status(admission=admission("r")), EDITED),
    "admission flavor": (RESERVED, status(admission=admission(flavors={"cpu": "g"})), EDITED),
    "admission usage": (RESERVED, status(admission=admission(resourceUsage={"cpu": "2", "memory": "2"})), EDITED),
    "admission count": (RESERVED, status(admission=admission(count=1)), EDITED),
    "admission respelt": (RESERVED, status(admission=admission(resourceUsage={"cpu": 2, "memory": "2k"})), OK),
    "admission placed": (RESERVED, status(admission=admission(delayedTopologyRequest="Ready")), OK),
    "eviction": (RECLAIMED, status(EVICTED, reclaimablePods=None), OK),
    "finish": (ADMITTED, status(conditions=true("QuotaReserved", "Admitted", "Finished")), OK),
    "condition reason": (WAITING, status(conditions=[true("A")[0] | {"reason": "a b"}]), "conditions[0].reason"),
    "condition twice": (WAITING, status(conditions=true("A", "A")), "Duplicate value"),
    "reclaim more": (RECLAIMED, status(reclaimed(2)), OK),
    "reclaim too many": (RESERVED, status(reclaimed(3)), "must not exceed the pod set's count"),
    "reclaim from nothing": (RESERVED, status(reclaimed(1, "b")), "reclaimablePods[b]: there is no such pod set"),
    "reclaim less": (RECLAIMED, status(reclaimed(0)), "cannot be lowered or removed"),
    "reclaim undone": (RECLAIMED, status(reclaimablePods=None), "cannot be lowered or removed"),
    "check answers": (WAITING, status(answered("Ready", nodeSelector={"a": "b"}, tolerations=[TAINT])), OK),
    "check state": (WAITING, status(answered("Done")), "admissionChecks[0].state"),
    "update of nothing": (WAITING, status(answered("Ready", name="b")), "podSetUpdates[b]: there is no such pod set"),
    "update label": (WAITING, status(answered("Ready", labels={"a": "b c"})), "podSetUpdates[main].labels[a]"),
    "update selector": (WAITING, status(answered("Ready", nodeSelector={"a b": ""})), "nodeSelector: 'a b'"),
    "update annotation": (WAITING, status(answered("Ready", annotations={"a b": ""})), "annotations: 'a b'"),
    "update toleration": (WAITING, status(answered("Ready", tolerations=[{}])), "operator must be Exists"),
    "update while ready": (READY, status(answered("Ready")), "cannot be changed while the check is Ready"),
    "update on retry": (READY, status(answered("Retry")), OK),
    "cluster not nominated": (WAITING, status(clusterName="a"), "must have been one of nominatedClusterNames"),
    "cluster and nominees": (WAITING, status(clusterName="a", nominatedClusterNames=["a"]), "cannot be set together"),
    "cluster nominated": (
        stored(WAITING, {"nominatedClusterNames": ["a"]}),
        status(clusterName="a", nominatedClusterNames=None),
        OK,
    ),
    "cluster changed": (stored(WAITING, {"clusterName": "a"}), status(clusterName="b"), "cannot be changed once set"),
}


def put(client, manifest, name):
    """Store an object with its status, as the operator would have written it."""
    body = copy.deepcopy(manifest)
    body["metadata"]["name"] = name
    client.create(body)
    if "status" in body:
        client.patch(body["kind"], f"{name}/status", {"status": body["status"]}, fieldManager="kueue-admission")


@pytest.mark.parametrize("case", UPDATES)
def test_update(cluster, unique, case):
    manifest, patch, refusal = UPDATES[case]
    name = unique("subject")
    put(cluster.api, manifest, name)
    target = f"{name}/status" if "status" in patch else name
    for version in (V1BETA2, V1BETA1):
        kind = f"{version}/{manifest['kind']}"
        expect(refusal, lambda kind=kind: cluster.api.patch(kind, target, patch, dryRun="All"))
    cluster.api.delete(manifest["kind"], name)


def test_pod_sets_are_required_in_v1beta1_only(cluster):
    cluster.api.create(make("Workload"), dryRun="All")
    v1beta1 = make("Workload") | {"apiVersion": V1BETA1}
    expect("spec.podSets: is required", lambda: cluster.api.create(v1beta1, dryRun="All"))


def test_the_largest_queue_is_within_the_cost_limits(cluster):
    limited = {"nominalQuota": "1000Gi", "borrowingLimit": "1000Gi", "lendingLimit": "1000Gi"}
    groups = [
        group([f"example.com/r{g}-{n}" for n in range(22)], [f"flavor-{g}-{n}" for n in range(23)], **limited)
        for g in range(11)
    ]
    cluster.api.create(queue(*groups, cohortName="c"), dryRun="All")


def test_a_submitter_cannot_write_status_through_the_object_itself(api):
    assert "status" not in api.create(ADMITTED)
    assert "status" not in api.patch("Workload", "subject", {"status": ADMITTED["status"]})


def test_naming_the_operators_field_manager_does_not_unfreeze_a_spec(api):
    put(api, RESERVED, "a")
    patch = spec(podSets=[pod_set(cpu=9)])
    expect(HOLDS_QUOTA, lambda: api.patch("Workload", "a", patch, fieldManager="kueue-admission"))


def test_an_object_that_got_in_while_invalid_can_be_deactivated_and_released(cluster, api, unique):
    name = unique("invalid")
    invalid = [workload(pod_set(cpu=-1)), queue(group(nominalQuota=-1))]
    bindings = [each for each in admission_policies.objects() if each["kind"].endswith("Binding")]
    try:
        for binding in bindings:
            api.delete(binding["kind"], binding["metadata"]["name"])
        for manifest in invalid:
            body = manifest | {"metadata": {"name": name, "finalizers": ["example.com/hold"]}}
            cluster.plane.processes.wait_until(lambda body=body: api.create(body), "the policies to lapse")
    finally:
        installation.install_policies(cluster.plane, bindings)
    expect(CPU, lambda: api.patch("Workload", name, spec(podSets=[pod_set(cpu=-2)])))
    assert api.patch("Workload", name, spec(active=False))["spec"]["active"] is False
    for manifest in invalid:
        api.delete(manifest["kind"], name)
        api.patch(manifest["kind"], name, {"metadata": {"finalizers": None}})
        assert api.find(manifest["kind"], name) is None


def test_defaults(cluster):
    def defaulted(manifest):
        return cluster.api.create(manifest, dryRun="All")["spec"]

    assert defaulted(make("ClusterQueue", fairSharing={})) == {
        "queueingStrategy": "BestEffortFIFO",
        "stopPolicy": "None",
        "fairSharing": {"weight": 1},
        "flavorFungibility": {"whenCanBorrow": "MayStopSearch", "whenCanPreempt": "TryNextFlavor"},
        "preemption": {
            "reclaimWithinCohort": "Never",
            "withinClusterQueue": "Never",
            "borrowWithinCohort": {"policy": "Never"},
        },
    }
    template = {"spec": {"containers": [{"name": "c", "aFieldOfTomorrow": {"a": 1}}]}}
    assert defaulted(make("Workload", podSets=[{"template": template}])) == {
        "active": True,
        "podSets": [{"name": "main", "count": 1, "template": template}],
    }


def test_v1beta1_reads_back_as_written_and_can_be_respelt(api, unique):
    name = unique("old")
    put(api, queue(cohort="c", admissionChecks=["a"]) | {"apiVersion": V1BETA1}, name)
    before = api.get("ClusterQueue", name)
    assert (before["apiVersion"], before["spec"]["cohort"]) == (V1BETA2, "c")
    after = api.patch("ClusterQueue", name, models.normalising_patch("ClusterQueue", before))
    assert after["spec"]["cohortName"] == "c" and "cohort" not in after["spec"]
    assert models.read("ClusterQueue", after).spec == models.read("ClusterQueue", before).spec


def table(client, kind, name):
    accept = {"Accept": "application/json;as=Table;g=meta.k8s.io;v=v1"}
    reply = client.request("GET", client.path(kind, name), headers=accept).json()
    cells = zip(reply["columnDefinitions"], reply["rows"][0]["cells"], strict=True)
    return {column["name"]: cell for column, cell in cells if column["name"] not in ("Name", "Age")}


COUNTS = {"pendingWorkloads": 2, "admittedWorkloads": 0, "conditions": true("Active")}
COUNT_CELLS = {"Pending Workloads": 2, "Admitted Workloads": 0, "Active": "True", "Reason": "Test"}
QUEUE_CELLS = {"Cohort": "c", "Strategy": "BestEffortFIFO"} | COUNT_CELLS


@pytest.mark.parametrize(
    ("manifest", "cells"),
    [
        (stored(queue(cohortName="c"), COUNTS), QUEUE_CELLS),
        (stored(queue(cohort="c"), COUNTS), QUEUE_CELLS),
        (stored(make("LocalQueue", clusterQueue="q"), COUNTS), {"ClusterQueue": "q"} | COUNT_CELLS),
        (ADMITTED, {"Queue": "q", "Reserved in": "q", "Admitted": "True", "Finished": None, "Message": ""}),
        (PRIORITY_CLASS, {"Value": 1}),
        (stored(policy(), {"conditions": true("Active")}), {"Active": "True"}),
    ],
)
def test_printer_columns(api, unique, manifest, cells):
    put(api, manifest, unique("row"))
    assert table(api, manifest["kind"], unique("row")) == cells


def test_kubectl_knows_the_short_names_and_explains_fields(api):
    api.kubectl("get", "flavor,flavors,rf,cq,queue,queues,lq,kwl,kueueworkload,kueueworkloads,co,wpc,ac,qp")
    explained = api.kubectl("explain", "cq.spec.resourceGroups.flavors.resources").stdout
    assert "nominalQuota" in explained and "The quantity that is owned here." in explained


@versions.SELECTABLE_FIELDS.needed
def test_workloads_can_be_listed_by_cluster_queue(api):
    put(api, RESERVED, "in")
    put(api, WAITING, "out")
    found = api.list("Workload", fieldSelector="status.admission.clusterQueue=q")
    assert [each["metadata"]["name"] for each in found] == ["in"]


def test_plain_kubectl_apply_takes_the_committed_files(api):
    root = Path(__file__).parent.parent
    applied = api.kubectl("apply", "--dry-run=server", "-f", root / "crds", "-f", root / "manifests/policies.yaml")
    assert applied.stdout.count("customresourcedefinition") == len(crds.definitions())


def test_kubectl_takes_quantities_as_typed_and_names_a_misspelt_field(api):
    text = """
apiVersion: kueue.x-k8s.io/v1beta2
kind: Cohort
metadata: {name: typed}
spec:
  resourceGroups:
  - coveredResources: [a, b, c]
    flavors:
    - {name: f, resources: [{name: a, nominalQuota: 0.5}, {name: b, nominalQuota: 1e3}, {name: c, nominalQuota: 500m}]}
"""
    api.kubectl("apply", "--server-side", "--dry-run=server", "-f-", stdin=text)
    misspelt = api.kubectl("apply", "--dry-run=server", "-f-", stdin=text + "  parent: p\n", check=False)
    assert 'unknown field "spec.parent"' in misspelt.stderr
