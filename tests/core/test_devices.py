"""What DRA claims and extended resources are charged."""

import pytest

from sluiceway.api import config, device_selectors, limits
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
        ([ask("mig", 1, f"{ATTRIBUTE}.profile.matches('5.*')")], {"gpu.memory": "80Gi"}),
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
        ([ask("large", adminAccess=True)], "claim", "adminAccess"),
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
    assert driver.condition(world.workload("w"), "QuotaReserved")["reason"] == "Inadmissible"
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
        *(node(f"n{index}", *[5] * 8) for index in range(5)), template(ask("mig", 1, f"{ATTRIBUTE}.uuid == 'x'"))
    )
    world.apply(claimant("claim", count=50))
    assert "Can never fit" in world.reason("w")  # a UUID is not kept, so every device may match
    world.manager.observe("ResourceSlice", driver.merged(node("more", 5), {"metadata": {"uid": "more"}}))
    assert not world.manager.has_work and not world.manager.has_writes


DEVICE = {
    "driver": DRIVER,
    "attributes": device_selectors.Domains(
        {DRIVER: {"model": "a100", "cores": 7, "fast": True, "version": device_selectors.version("1.2.3")}}
    ),
    "capacity": device_selectors.Domains({DRIVER: {"memory": device_selectors.amount("40Gi")}}),
}
MEMORY = f"device.capacity['{DRIVER}'].memory"


@pytest.mark.parametrize(
    ("expression", "may_match"),
    [
        (f'device.driver == "{DRIVER}" &&\n {ATTRIBUTE}.cores >= 7', True),
        (f"{ATTRIBUTE}.cores > 7 || !{ATTRIBUTE}.fast", False),
        (f"!{ATTRIBUTE}.fast == true", False),
        (f"{ATTRIBUTE}['model'] in ['h100', 'b200']", False),
        (f"{ATTRIBUTE}.model.startsWith('h')", False),
        (f"{MEMORY}.compareTo(quantity('40960Mi')) == 0", True),
        (f"{MEMORY}.isGreaterThan(quantity('40Gi'))", False),
        (f"{ATTRIBUTE}.version.isLessThan(semver('1.10.0'))", True),
        (f"cel.bind(gpu, {ATTRIBUTE}, gpu.model == 'h100')", False),
        (f"has({ATTRIBUTE}.absent) || 'model' in device.attributes['other.example.com']", False),
        (f"!({ATTRIBUTE}.absent == 1)", False),
        (f"{ATTRIBUTE}.absent == 1 || true", True),
        # What is not understood may be true, negated or not.
        (f"{ATTRIBUTE}.model.matches('h.*')", True),
        (f"!{ATTRIBUTE}.model.matches('a.*')", True),
        (f"{ATTRIBUTE}.model.matches('a.*') && false", False),
        ("true // && false", True),
        ("true ? false : false", True),
        ("!" * limits.SELECTOR_TOKENS + "false", True),
        ("!" * (limits.SELECTOR_TOKENS - 2) + "false", False),
    ],
)
def test_selectors(expression, may_match):
    assert device_selectors.read(expression).may_match(DEVICE) is may_match


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ({"name": "gpus", "deviceClassNames": ["other"]}, "'gpus' is listed twice"),
        ({"name": "x", "deviceClassNames": ["large"]}, "'large' is mapped twice"),
        ({"name": "x", "deviceClassNames": ["mig"], "sources": [{"counter": COUNTER}]}, "'mig' is mapped twice"),
        ({"name": "x", "deviceClassNames": []}, r"deviceClassMappings\[3\].deviceClassNames"),
        ({"name": "x", "deviceClassNames": ["y"], "sources": [{"capacity": {}}]}, r"sources\[0\].capacity"),
    ],
)
def test_a_wrong_mapping_is_named(more, why):
    with pytest.raises(ValueError, match=why):
        driver.settings(resources={"deviceClassMappings": [*MAPPINGS, more]})


def test_one_class_can_be_charged_by_two_counters():
    second = {"name": "x", "deviceClassNames": ["mig"], "sources": [{"counter": COUNTER | {"name": "cores"}}]}
    assert isinstance(driver.settings(resources={"deviceClassMappings": [*MAPPINGS, second]}), config.Configuration)
