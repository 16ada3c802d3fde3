"""DRA on Kubernetes' own API, controllers and scheduler, with the operator installed by the chart."""

import json

import pytest

from e2e.support import commands, deployed, manifests, queueing, versions
from e2e.support.api import ApiError, condition, holds
from e2e.support.waiting import wait_for, wait_for_equal

pytestmark = versions.DRA.needed

DRA, DRIVER = "resource.k8s.io/v1", "gpu.example.com"
OF_THE_DRIVER = {"cel": {"expression": f"device.driver == '{DRIVER}'"}}
MAPPINGS = [
    {"name": "gpus", "deviceClassNames": ["large", "small"]},
    {
        "name": "gpu.memory",
        "deviceClassNames": ["shared"],
        "sources": [{"counter": {"name": "memory", "driver": DRIVER, "deviceSelector": OF_THE_DRIVER}}],
    },
    {
        "name": "shares.memory",
        "deviceClassNames": ["sliced"],
        "sources": [{"capacity": {"name": f"{DRIVER}/memory", "driver": DRIVER, "deviceSelector": OF_THE_DRIVER}}],
    },
]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    alpha = "--feature-gates=DRAExtendedResource=true,DRAPartitionableDevices=true,DRAConsumableCapacity=true"
    with deployed.plain_cluster(tmp_path_factory.mktemp("devices"), alpha) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    cluster.api.create(manifests.namespace(deployed.NAMESPACE))
    values = "--set=replicas=1", f"--set-json=config.resources.deviceClassMappings={json.dumps(MAPPINGS)}"
    deployed.helm(cluster, "install", "sluiceway", "charts/sluiceway", *values)
    with deployed.Deployed(cluster) as running:
        running.follow()
        yield running


@pytest.fixture(autouse=True)
def _queue_and_classes(release, api, unique):
    quota = {"cpu": 9, "gpus": 4, "gpu.memory": "40Gi", "shares.memory": "50Gi"}
    api.create_all(
        manifests.flavor(unique("flavor")),
        manifests.cluster_queue(unique("cq"), {unique("flavor"): quota}),
        manifests.local_queue("q", unique("cq")),
        manifests.manifest(DRA, "DeviceClass", "large", spec={"extendedResourceName": "example.com/gpu"}),
        *(
            manifests.manifest(DRA, "DeviceClass", name, spec={"selectors": [OF_THE_DRIVER]})
            for name in ("small", "shared", "sliced")
        ),
    )
    yield
    assert release.refusals() == []


def template(**request):
    spec = {"spec": {"devices": {"requests": [{"name": "gpu", **request}]}}}
    return manifests.manifest(DRA, "ResourceClaimTemplate", "claim", spec=spec)


def claimant(name, count=1):
    claims = [{"name": "gpu", "resourceClaimTemplateName": "claim"}]
    return manifests.job(name, "q", count=count, template=manifests.pod_template(resourceClaims=claims))


def resource_slice(found, **spec):
    pool = {"name": "pool", "generation": 1, "resourceSliceCount": 1}
    return manifests.manifest(
        DRA,
        "ResourceSlice",
        "devices",
        spec={"driver": DRIVER, "pool": pool, "allNodes": True, "devices": found, **spec},
    )


def charged(api, name):
    wait_for(lambda: holds(queueing.workload_of(api, name), "Admitted"))
    usage = queueing.workload_of(api, name)["status"]["admission"]["podSetAssignments"][0]["resourceUsage"]
    return {resource: amount for resource, amount in usage.items() if resource != "cpu"}


def wait_for_reason(api, name, text):
    wait_for(lambda: text in condition(queueing.workload_of(api, name), "QuotaReserved")["message"])


def test_pods_get_no_more_devices_than_were_charged(api, cluster):
    api.create(resource_slice([{"name": f"gpu-{index}"} for index in range(8)]))
    api.create(claimant("a", count=2))
    wait_for_reason(api, "a", "ResourceClaimTemplate claim does not exist")
    choices = [{"name": "two", "deviceClassName": "small", "count": 2}, {"name": "one", "deviceClassName": "large"}]
    api.create(template(firstAvailable=choices))
    assert charged(api, "a") == {"gpus": "4"}
    queueing.wait_for_running_pods(api, 2)
    claims = api.list(f"{DRA}/ResourceClaim")
    assert [len(each["status"]["allocation"]["devices"]["results"]) for each in claims] == [2, 2]

    api.create(claimant("b"))
    wait_for_reason(api, "b", "too little unused quota: gpus")
    (explained,) = commands.data(cluster.kubeconfig, "explain", "job/b", "-n", api.namespace)["items"]
    (need,) = (each for each in explained["flavors"][0]["resources"] if each["resource"] == "gpus")
    assert (explained["source"], need["short"]["text"]) == ("Computed", "2")

    api.delete(f"{DRA}/ResourceClaimTemplate", "claim")
    with pytest.raises(ApiError, match="has no quota for what this one claims"):
        api.create(template(exactly={"deviceClassName": "small", "count": 3}))
    api.create(template(exactly={"deviceClassName": "small"}))
    api.delete("Job", "a")
    assert charged(api, "b") == {"gpus": "1"}


def test_an_extended_resource_and_a_partition_are_charged_to_their_classes(api):
    api.create(manifests.job("extended", "q", {"cpu": 1, "example.com/gpu": 3}))
    assert charged(api, "extended") == {"gpus": "3"}

    smallest = {"cel": {"expression": f"device.attributes['{DRIVER}'].profile == '10Gi'"}}
    api.create_all(template(exactly={"deviceClassName": "shared", "selectors": [smallest]}), claimant("part", count=2))
    wait_for_reason(api, "part", "selects no device")
    parts = [
        {
            "name": f"part-{index}",
            "attributes": {"profile": {"string": size}},
            "consumesCounters": [{"counterSet": "gpu", "counters": {"memory": {"value": size}}}],
        }
        for index, size in enumerate(("10Gi", "10Gi", "40Gi"))
    ]
    api.create(resource_slice(parts, sharedCounters=[{"name": "gpu", "counters": {"memory": {"value": "40Gi"}}}]))
    wait_for_equal(lambda: charged(api, "part"), {"gpu.memory": "20Gi"})


def test_shares_of_one_device_are_charged_what_kubernetes_sets_aside(api):
    memory = f"{DRIVER}/memory"
    policy = {"default": "10Gi", "validRange": {"min": "10Gi", "step": "10Gi"}}
    device = {"name": "gpu", "allowMultipleAllocations": True, "attributes": {"model": {"string": "H100"}}}
    api.create(resource_slice([device | {"capacity": {memory: {"value": "80Gi", "requestPolicy": policy}}}]))
    recent = {"cel": {"expression": f"device.attributes['{DRIVER}'].model.lowerAscii().matches('^[hb][0-9]+')"}}
    share = {"deviceClassName": "sliced", "selectors": [recent], "capacity": {"requests": {memory: "12Gi"}}}
    api.create_all(template(exactly=share), claimant("a", count=2))
    assert charged(api, "a") == {"shares.memory": "40Gi"}
    queueing.wait_for_running_pods(api, 2)
    results = [claim["status"]["allocation"]["devices"]["results"][0] for claim in api.list(f"{DRA}/ResourceClaim")]
    assert [result["consumedCapacity"] for result in results] == [{memory: "20Gi"}] * 2
    api.create(claimant("b"))
    wait_for_reason(api, "b", "too little unused quota: shares.memory")
