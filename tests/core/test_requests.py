"""What a pod is charged, and which workloads are never tried."""

import pytest

from sluiceway.core.requests import charges
from tests.core import builders, driver

ROOMY = {"cpu": 100, "memory": "100Gi", "credits": 1000, "example.com/gpu": 100}


def box(requests=None, limits=None, **fields):
    return {"name": "c", "resources": {"requests": requests, "limits": limits}} | fields


def limit_range(**item):
    return builders.manifest("LimitRange", "limits", namespaced=True, spec={"limits": [{"type": "Container"} | item]})


def submit(pod, *others, **settings):
    world = driver.World(*builders.queue("q", ROOMY), *others, **settings)
    world.apply(builders.workload("w", "q", podSets=[{"name": "main", "count": 2, "template": {"spec": pod}}]))
    return world


def charged(world):
    return world.status("Workload", "w")["admission"]["podSetAssignments"][0]["resourceUsage"]


SIDECAR = box({"cpu": 1}, restartPolicy="Always")
KATA = builders.manifest("RuntimeClass", "kata", overhead={"podFixed": {"cpu": "250m"}})
PINNED = builders.manifest("RuntimeClass", "pinned", scheduling={"nodeSelector": {"pool": "sandboxed"}})
POD_MAXIMUM = limit_range(type="Pod", max={"cpu": 4})
RATIO = limit_range(maxLimitRequestRatio={"cpu": 2})

CHARGES = {
    "containers add up": ({"containers": [box({"cpu": 1}), box({"cpu": "500m"})]}, [], "3"),
    "rounded per pod, not per container": ({"containers": [box({"cpu": "400u"}), box({"cpu": "400u"})]}, [], "2m"),
    "a limit stands in": ({"containers": [box(limits={"cpu": 2})]}, [], "4"),
    "the largest init container": ({"initContainers": [box({"cpu": 3})] * 2, "containers": [box({"cpu": 1})]}, [], "6"),
    "a sidecar runs beside all": ({"initContainers": [SIDECAR], "containers": [box({"cpu": 2})]}, [], "6"),
    "init after a sidecar": ({"initContainers": [SIDECAR, box({"cpu": 3})], "containers": [box({"cpu": 1})]}, [], "8"),
    "init before a sidecar": ({"initContainers": [box({"cpu": 3}), SIDECAR], "containers": [box({"cpu": 1})]}, [], "6"),
    "pod-level requests": ({"resources": {"requests": {"cpu": 5}}, "containers": [box({"cpu": 1})]}, [], "10"),
    "overhead": ({"overhead": {"cpu": 1}, "runtimeClassName": "kata", "containers": [box({"cpu": 1})]}, [KATA], "4"),
    "a RuntimeClass": ({"runtimeClassName": "kata", "containers": [box({"cpu": 1})]}, [KATA], "2500m"),
    "a pod-level limit over a request": (
        {"resources": {"limits": {"cpu": 8}}, "containers": [box({"cpu": 1})]},
        [],
        "2",
    ),
    "a pod-level limit alone": ({"resources": {"limits": {"cpu": 8}}, "containers": [box()]}, [], "16"),
    "a pod-level limit over a default": (
        {"resources": {"limits": {"cpu": 8}}, "containers": [box()]},
        [limit_range(defaultRequest={"cpu": 1})],
        "16",
    ),
    "overhead beyond a pod's maximum": (
        {"runtimeClassName": "kata", "containers": [box(limits={"cpu": 1})]},
        [KATA, limit_range(type="Pod", max={"cpu": 1})],
        "2500m",
    ),
    "the largest ratio": (
        {"containers": [box({"cpu": 2}, {"cpu": 3})]},
        [limit_range(maxLimitRequestRatio={"cpu": "1.5"})],
        "4",
    ),
    "a default request": ({"containers": [box()]}, [limit_range(defaultRequest={"cpu": 1}, default={"cpu": 3})], "2"),
    "a default limit": ({"containers": [box()]}, [limit_range(default={"cpu": 3})], "6"),
    "own limit over a default": (
        {"containers": [box(limits={"cpu": 3})]},
        [limit_range(defaultRequest={"cpu": 1})],
        "6",
    ),
}


@pytest.mark.parametrize(("pod", "others", "cpu"), CHARGES.values(), ids=CHARGES)
def test_two_such_pods_are_charged(pod, others, cpu):
    assert charged(submit(pod, *others)) == {"cpu": cpu}


GPU_POD = {"containers": [box({"cpu": 2, "example.com/gpu": 3})]}
CONVERTED = {"input": "example.com/gpu", "outputs": {"credits": "1.5"}}


@pytest.mark.parametrize(
    ("resources", "usage"),
    [
        ({"excludeResourcePrefixes": ["example.com/"]}, {"cpu": "4"}),
        ({"transformations": [CONVERTED]}, {"cpu": "4", "example.com/gpu": "6", "credits": "10"}),
        (
            {"transformations": [CONVERTED | {"strategy": "Replace", "multiplyBy": "cpu"}]},
            {"cpu": "4", "credits": "18"},
        ),
        ({"excludeResourcePrefixes": ["example.com/"], "transformations": [CONVERTED]}, {"cpu": "4", "credits": "10"}),
        (
            {"excludeResourcePrefixes": ["cpu"], "transformations": [CONVERTED | {"multiplyBy": "cpu"}]},
            {"example.com/gpu": "6", "credits": "18"},
        ),
    ],
)
def test_configured_resources(resources, usage):
    assert charged(submit(GPU_POD, resources=resources)) == usage


def test_undeclared_resources_can_be_ignored():
    pod = {"containers": [box({"cpu": 1, "example.com/fpga": 1})]}
    assert "it has no quota for example.com/fpga" in submit(pod).reason("w")
    assert charged(submit(pod, resources={"quotaCheckStrategy": "IgnoreUndeclared"})) == {"cpu": "2"}


@pytest.mark.parametrize(
    ("pod", "others", "reason"),
    [
        ({"containers": [box({"cpu": 2}, {"cpu": 1})]}, [], "requests more cpu than its limit"),
        ({"containers": [box({"cpu": 2})]}, [limit_range(max={"cpu": 1})], "more cpu than the namespace's LimitRange"),
        ({"containers": [box({"cpu": 1})]}, [limit_range(min={"cpu": 2})], "less cpu than the namespace's LimitRange"),
        (
            {"containers": [box({"cpu": 1})]},
            [limit_range(type="Pod", max={"cpu": "500m"})],
            "the pod asks for more cpu",
        ),
        ({"containers": [box({"cpu": 1}, {"cpu": 3})] * 2}, [POD_MAXIMUM], "the pod asks for more cpu"),
        ({"containers": [box({"cpu": 1})]}, [POD_MAXIMUM], "the pod has no cpu limit"),
        ({"containers": [box()]}, [limit_range(type="Pod", min={"cpu": 1})], "the pod has no cpu request"),
        ({"containers": [box({"cpu": 1}, {"cpu": 3})]}, [RATIO], "a container has a higher ratio of cpu limit"),
        ({"containers": [box({"cpu": 1})]}, [RATIO], "a container needs a cpu request and limit above 0"),
        ({"resources": {"requests": {"cpu": 1}}, "containers": [box({"cpu": 2})]}, [], "more cpu than the pod does"),
        ({"resources": {"limits": {"cpu": 1}}, "containers": [box({"cpu": 1}, {"cpu": 2})]}, [], "above the pod's"),
        ({"runtimeClassName": "kata", "containers": [box({"cpu": 1})]}, [], "RuntimeClass kata does not exist"),
        (
            {"runtimeClassName": "pinned", "nodeSelector": {"pool": "plain"}, "containers": [box()]},
            [PINNED],
            "the nodeSelector on pool conflicts with that of RuntimeClass pinned",
        ),
        ({"containers": [box({"cpu": "lots"})]}, [], "'lots' is not a quantity"),
        ({"containers": [box({"cpu": -1})]}, [], "negative amount of cpu"),
        ({"containers": "none"}, [], "pod template is malformed"),
        ({"containers": [box()], "resourceClaims": [{"name": "gpu"}]}, [], "no resources.deviceClassMappings"),
    ],
)
def test_a_bad_pod_waits_with_its_cause_and_disturbs_nobody(pod, others, reason):
    world = submit(pod, *others)
    elsewhere = {"metadata": {"namespace": "free-of-limits"}}
    good = builders.local_queue("other", "q"), builders.workload("good", "other")
    world.apply(*(driver.merged(each, elsewhere) for each in good))
    assert reason in world.reason("w")
    assert world.running() == {"good"}


def test_a_runtime_class_chooses_among_the_flavors_and_its_edit_is_followed():
    taint = {"key": "sandboxed", "effect": "NoSchedule"}
    world = driver.World(
        builders.flavor("plain", nodeLabels={"pool": "plain"}),
        builders.flavor("sandboxed", nodeLabels={"pool": "sandboxed"}, nodeTaints=[taint]),
        *builders.queue("q", {"plain": {"cpu": 1}, "sandboxed": {"cpu": 1}}),
        PINNED,
        builders.workload("w", "q", podSets=[builders.pod_set({"cpu": 1}, pod={"runtimeClassName": "pinned"})]),
    )
    assert "plain does not match the pods' nodeSelector on pool; flavor sandboxed has the taint" in world.reason("w")
    world.patch("RuntimeClass", "pinned", {"scheduling": {"tolerations": [{"key": "sandboxed", "operator": "Exists"}]}})
    world.settle()
    assert world.status("Workload", "w")["admission"]["podSetAssignments"][0]["flavors"] == {"cpu": "sandboxed"}


@pytest.mark.parametrize(
    ("request_", "admitted"),
    [({"podIndexLabel": "index"}, True), ({"required": "rack"}, False), ({"unconstrained": True}, False)],
)
def test_only_index_labels_are_no_topology_request(request_, admitted):
    world = driver.World(*builders.queue("q", ROOMY))
    world.apply(builders.workload("w", "q", podSets=[builders.pod_set({"cpu": 1}, topologyRequest=request_)]))
    assert world.running() == ({"w"} if admitted else set())
    assert admitted or "none of its flavors has a topology" in world.reason("w")


def test_flavors_of_one_resource_add_up():
    usage = {("spot", "cpu"): 2, ("reserved", "cpu"): 3, ("spot", "memory"): 7}
    assert charges.by_resource(usage) == {"cpu": 5, "memory": 7}
