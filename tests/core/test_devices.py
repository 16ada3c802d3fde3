"""What DRA claims and extended resources are charged."""

import pytest

from sluiceway.api import config
from tests.core import builders, driver

DRIVER = "gpu.example.com"
COUNTER = {
    "name": "memory",
    "driver": DRIVER,
    "deviceSelector": {"cel": {"expression": f"device.driver == '{DRIVER}'"}},
}
MAPPINGS = [
    {"name": "gpus", "deviceClassNames": ["large", "small"]},
    {"name": "tpus", "deviceClassNames": ["tpu"]},
    {"name": "gpu.memory", "deviceClassNames": ["mig"], "sources": [{"counter": COUNTER}]},
]
QUOTA = {"cpu": 9, "gpus": 8, "tpus": 8, "gpu.memory": "200Gi", "example.com/other": 8}
ATTRIBUTE = f"device.attributes['{DRIVER}']"


def ask(device_class, count=1, selector=None, **fields):
    selectors = {"selectors": [{"cel": {"expression": selector}}]} if selector else {}
    return {"deviceClassName": device_class, "count": count, **selectors, **fields}


def template(*asks, name="claim"):
    """A list among the asks is one request with alternatives."""
    requests = [{"name": "r", "firstAvailable" if isinstance(each, list) else "exactly": each} for each in asks]
    return builders.manifest(
        "ResourceClaimTemplate", name, namespaced=True, spec={"spec": {"devices": {"requests": requests}}}
    )


def device_class(name, **spec):
    return builders.manifest("DeviceClass", name, spec=spec)


def node(name, *sizes, of=1):
    found = [
        {
            "attributes": {"profile": {"string": f"{size}gb"}, "uuid": {"string": f"{name}-{index}"}},
            "consumesCounters": [{"counters": {"memory": {"value": f"{size}Gi"}}}],
        }
        for index, size in enumerate(sizes)
    ]
    pool = {"name": name, "generation": 1, "resourceSliceCount": of}
    return builders.manifest("ResourceSlice", name, spec={"driver": DRIVER, "pool": pool, "devices": found})


def claimant(*claims, name="w", count=1, requests=None, **pod):
    claims = [each if isinstance(each, dict) else {"resourceClaimTemplateName": each} for each in claims]
    pod_set = builders.pod_set({"cpu": 1} | (requests or {}), count, pod={"resourceClaims": claims, **pod})
    return builders.owned(builders.workload(name, "q", podSets=[pod_set]))


def cluster(*manifests, resources=None, **configuration):
    resources = {"deviceClassMappings": MAPPINGS} | (resources or {})
    classes = map(device_class, ("mig", "large"))
    return driver.World(*builders.queue("q", QUOTA), *classes, *manifests, resources=resources, **configuration)


def charged(world, name="w"):
    usage = world.status("Workload", name)["admission"]["podSetAssignments"][0]["resourceUsage"]
    return {resource: amount for resource, amount in usage.items() if resource != "cpu"}


@pytest.mark.parametrize(
    ("asks", "expected"),
    [
        ([ask("large", 2)], {"gpus": "4"}),
        ([ask("large"), ask("small", 2), ask("tpu")], {"gpus": "6", "tpus": "2"}),
        ([[ask("large"), ask("small", 3)]], {"gpus": "6"}),
        ([[ask("large"), ask("tpu", 2)], ask("small")], {"gpus": "4", "tpus": "4"}),
        ([[ask("large", 1, f"{ATTRIBUTE}.profile == 'none'"), ask("small", 2)]], {"gpus": "4"}),
        ([ask("mig")], {"gpu.memory": "80Gi"}),
        ([ask("mig", 2, f"{ATTRIBUTE}.profile == '5gb'")], {"gpu.memory": "20Gi"}),
        ([ask("mig", 1, f"{ATTRIBUTE}.profile.matches('5.*')")], {"gpu.memory": "10Gi"}),
        ([ask("large", 3, adminAccess=True), ask("fpga", allocationMode="All", adminAccess=True)], {}),
        ([ask("mig", adminAccess=True), ask("large")], {"gpus": "2"}),
    ],
)
def test_each_pod_is_charged_the_most_that_its_claims_can_take(asks, expected):
    assert charged(cluster(node("a", 5, 5, 40), template(*asks), claimant("claim", count=2))) == expected


@pytest.mark.parametrize(
    ("asks", "claim", "why"),
    [
        ([ask("large")], {"resourceClaimName": "shared"}, "use resourceClaimTemplateName"),
        ([ask("large")], "absent", "ResourceClaimTemplate absent does not exist"),
        (
            [ask("large", allocationMode="All")],
            "claim",
            "request r of ResourceClaimTemplate claim has allocationMode All",
        ),
        (
            [ask("mig", 1, "isIP(device.driver)")],
            "claim",
            "a selector that calls isIP(), which Sluiceway does not know",
        ),
        ([ask("mig", 1, f"{[*range(99)]}.all(a, {[*range(99)]}.all(b, a >= 0))")], "claim", "more than 25,000 steps"),
        ([[ask("large"), ask("fpga")]], "claim", "DeviceClass fpga, which resources.deviceClassMappings lacks"),
        ([ask("small", 1, "true")], "claim", "DeviceClass small, which does not exist"),
        ([ask("large", 3, f"{ATTRIBUTE}.profile == '5gb'")], "claim", "more devices than the cluster has"),
        ([ask("mig", 1, f"{ATTRIBUTE}.profile == '80gb'")], "claim", "no device that consumes the counter"),
    ],
)
def test_what_cannot_be_counted_waits_says_why_and_holds_up_nobody(asks, claim, why):
    world = cluster(node("a", 5, 5, 40), node("incomplete", 80, of=2), template(*asks), claimant(claim))
    world.edit("ClusterQueue", "q", queueingStrategy="StrictFIFO")
    world.apply(builders.workload("next", "q"))
    assert why in world.reason("w")
    assert driver.condition(world.workload("w"), "QuotaReserved")["reason"] == "DRAResourcesUnresolved"
    assert world.running() == {"next"}


def test_it_starts_once_the_template_and_the_devices_have_come_and_keeps_its_charge_when_they_go():
    world = cluster(claimant("claim"), template(ask("mig")))
    assert not world.running()
    world.apply(node("a", 10))
    assert charged(world) == {"gpu.memory": "10Gi"}
    world.delete("ResourceSlice", "a")
    world.delete("ResourceClaimTemplate", "claim")
    world.apply(node("b", 40))
    assert (world.running(), charged(world)) == ({"w"}, {"gpu.memory": "10Gi"})


@pytest.mark.parametrize(
    ("replacement", "evictions", "expected"),
    [(ask("small", 2), 0, {"gpus": "2"}), (ask("large", 3), 1, {"gpus": "3"}), (ask("tpu"), 1, {"tpus": "1"})],
)
def test_a_template_that_is_replaced_by_a_larger_one_is_charged_anew(replacement, evictions, expected):
    world = cluster(template(ask("large", 2)), claimant("claim"))
    world.delete("ResourceClaimTemplate", "claim")
    world.create(template(replacement))
    world.deliver()
    assert world.manager.may_start(world.workload("w")["metadata"]["uid"]) is (not evictions)
    world.settle()
    assert (world.evictions["w"], charged(world)) == (evictions, expected)


def test_an_extended_resource_is_charged_to_its_class_with_sidecars_and_whatever_is_excluded():
    sidecar = {"restartPolicy": "Always", "resources": {"limits": {"example.com/gpu": 1}}}
    requests = {"example.com/gpu": 2, "example.com/other": 1, "deviceclass.resource.kubernetes.io/tpu": 1}
    world = cluster(
        device_class("tpu", extendedResourceName="example.com/gpu"),
        device_class("small", extendedResourceName="example.com/gpu"),  # the newer one wins
        template(ask("large")),
        claimant("claim", requests=requests, initContainers=[sidecar]),
        resources={"excludeResourcePrefixes": ["example.com/gpu", "gpus"]},
    )
    assert charged(world) == {"gpus": "4", "tpus": "1", "example.com/other": "1"}


@pytest.mark.parametrize("followed", [True, False])
def test_a_class_that_comes_later_is_followed_unless_the_gate_is_off(followed):
    world = cluster(
        claimant(requests={"example.com/gpu": 2}), featureGates={"KueueDRAIntegrationExtendedResource": followed}
    )
    assert "no quota for example.com/gpu" in world.reason("w")
    world.apply(device_class("small", extendedResourceName="example.com/gpu"))
    assert bool(world.running()) is followed


def test_more_nodes_of_a_known_sort_cost_nothing():
    world = cluster(
        *(node(f"n{index}", *[5] * 8) for index in range(5)), template(ask("mig", 1, f"{ATTRIBUTE}.uuid == 'n0-1'"))
    )
    world.apply(claimant("claim", count=50))
    assert "Can never fit" in world.reason("w")
    world.manager.observe("ResourceSlice", driver.merged(node("more", 5), {"metadata": {"uid": "more"}}))
    assert not world.manager.has_work and not world.manager.has_writes


def test_a_selector_on_one_of_many_uuids_waits_until_that_device_has_come():
    nodes = (node(f"n{index}", *[5] * 8) for index in range(5))
    world = cluster(*nodes, template(ask("large", 1, f"{ATTRIBUTE}.uuid in ['late-0']")), claimant("claim"))
    assert "more devices than the cluster has" in world.reason("w")
    world.apply(node("late", 5))
    assert world.running() == {"w"}


def test_the_steps_of_a_workloads_templates_add_up():
    costly = ask("large", 1, f"{[*range(60)]}.all(a, {[*range(60)]}.all(b, true))")
    templates = [template(costly, name=f"t{index}") for index in range(3)]
    world = cluster(node("a", 5), *templates, claimant("t0", name="one"), claimant("t0", "t1", "t2"))
    assert world.running() == {"one"}
    assert "the selectors of its templates take more than" in world.reason("w")


def shareable(policy=None, allowed=True):
    found = node("a", 80, 80)
    for device in found["spec"]["devices"]:
        capacity = {"value": "80Gi"} | ({"requestPolicy": policy} if policy else {})
        device.update(allowMultipleAllocations=allowed, capacity={"memory": capacity})
    return found


@pytest.mark.parametrize(
    ("devices", "asked", "expected"),
    [
        (shareable(), "4Gi", "8Gi"),
        (shareable(), None, "160Gi"),
        (shareable(), "81Gi", None),
        (shareable(allowed=False), "4Gi", "160Gi"),
        (shareable({"default": "10Gi"}), None, "20Gi"),
        (shareable({"validValues": ["10Gi", "20Gi"]}), "11Gi", "40Gi"),
        (shareable({"validValues": ["10Gi", "20Gi"]}), "21Gi", None),
        (shareable({"validRange": {"min": "5Gi"}}), "1Gi", "10Gi"),
        (shareable({"validRange": {"min": "5Gi", "step": "4Gi"}}), "6Gi", "18Gi"),
        (shareable({"validRange": {"min": "5Gi", "step": "4Gi", "max": "12Gi"}}), "10Gi", None),
    ],
)
def test_a_share_of_a_device_is_charged_what_the_driver_will_set_aside(devices, asked, expected):
    capacity = {"requests": {f"{DRIVER}/memory": asked} if asked else {}}
    mappings = [{"name": "gpu.memory", "deviceClassNames": ["mig"], "sources": [{"capacity": COUNTER}]}]
    claim = template(ask("mig", 2, capacity=capacity))
    world = cluster(devices, claim, claimant("claim"), resources={"deviceClassMappings": mappings})
    if expected:
        assert charged(world) == {"gpu.memory": expected}
    else:
        assert "no device that can give that much of the capacity behind gpu.memory" in world.reason("w")


def test_overhead_transformations_and_init_containers_add_to_devices_under_one_quota():
    first = {"resources": {"limits": {"example.com/small": 2}}}
    world = cluster(
        device_class("small", extendedResourceName="example.com/small"),
        device_class("large", extendedResourceName="example.com/large"),
        template(ask("large")),
        claimant("claim", requests={"example.com/large": 1}, initContainers=[first], overhead={"gpus": 1}),
        resources={"transformations": [{"input": "cpu", "outputs": {"gpus": 1}}]},
    )
    assert charged(world) == {"gpus": "6"}


def test_a_negative_output_takes_nothing_off_devices():
    negative = {"transformations": [{"input": "cpu", "outputs": {"gpus": -5}}]}
    assert charged(cluster(template(ask("large", 2)), claimant("claim"), resources=negative)) == {"gpus": "2"}


def with_source(**source):
    return {"name": "x", "deviceClassNames": ["y"], "sources": [source]}


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ({"name": "gpus", "deviceClassNames": ["other"]}, "'gpus' is listed twice"),
        ({"name": "x", "deviceClassNames": ["large"]}, "'large' is mapped twice"),
        ({"name": "x", "deviceClassNames": ["mig"], "sources": [{"counter": COUNTER}]}, "'mig' is mapped twice"),
        ({"name": "x", "deviceClassNames": []}, r"deviceClassMappings\[3\].deviceClassNames"),
        ({"name": "pods", "deviceClassNames": ["y"]}, "pods is the name under which Pods are counted"),
        (with_source(), "exactly one of counter and capacity"),
        (with_source(counter=COUNTER, capacity=COUNTER), "exactly one of counter and capacity"),
        (with_source(capacity=COUNTER | {"name": "a.com/b/c"}), r"sources\[0\].capacity.name"),
        (with_source(counter=COUNTER | {"deviceSelector": {"cel": {"expression": "1 +"}}}), "cannot read at its end"),
    ],
)
def test_a_wrong_mapping_is_named(more, why):
    with pytest.raises(ValueError, match=why):
        driver.settings(resources={"deviceClassMappings": [*MAPPINGS, more]})


def test_one_class_can_be_charged_by_two_counters():
    second = {"name": "x", "deviceClassNames": ["mig"], "sources": [{"counter": COUNTER | {"name": "cores"}}]}
    assert isinstance(driver.settings(resources={"deviceClassMappings": [*MAPPINGS, second]}), config.Configuration)
