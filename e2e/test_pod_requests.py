"""What a pod is charged, and whether it would be refused, compared with what the API server does to the same Pod."""

import random

import pytest

from e2e.support import manifests, versions
from e2e.support.api import ApiError
from sluiceway.api import quantity
from tests.core import builders, driver

SIZES = ("0", "1", "1500m", "2", "2", "3", "4", "8")
KATA = {
    "handler": "kata",
    "overhead": {"podFixed": {"cpu": "250m"}},
    "scheduling": {"nodeSelector": {"sandbox": "kata"}},
}
LIMIT_RANGES = {
    "none": [],
    "defaults": [{"type": "Container", "default": {"cpu": "2"}, "defaultRequest": {"cpu": "1"}}],
    "container bounds": [{"type": "Container", "min": {"cpu": "1"}, "max": {"cpu": "3"}}],
    "container ratio": [{"type": "Container", "maxLimitRequestRatio": {"cpu": "2"}}],
    "pod minimum": [{"type": "Pod", "min": {"cpu": "2100m"}}],
    "pod maximum": [{"type": "Pod", "max": {"cpu": "4"}}],
    "pod ratio": [{"type": "Pod", "maxLimitRequestRatio": {"cpu": "1.5"}}],
    "both": [{"type": "Pod", "max": {"cpu": "8"}}, {"type": "Container", "default": {"cpu": "2"}}],
}


@pytest.fixture(scope="module")
def cluster(bare_cluster):
    return bare_cluster


def resources(chance):
    sizes = sorted(chance.choices(SIZES, k=2), key=quantity.nanos, reverse=chance.random() < 0.05)
    given = {part: {"cpu": size} for part, size in zip(("requests", "limits"), sizes, strict=True)}
    return {part: amounts for part, amounts in given.items() if chance.random() < 0.7}


def pod_spec(chance, runtime_class):
    def container(name, **fields):
        return {"name": name, "image": "busybox", "resources": resources(chance), **fields}

    spec = {"containers": [container(f"c{n}") for n in range(chance.choice((1, 1, 2)))]}
    if chance.random() < 0.3:
        spec["initContainers"] = [container(f"i{n}", restartPolicy=chance.choice((None, "Always"))) for n in range(2)]
    if versions.POD_LEVEL_RESOURCES and chance.random() < 0.4:
        spec["resources"] = chance.choice((resources(chance), {"limits": {"cpu": "8"}}, {"limits": {"memory": "1Gi"}}))
    if chance.random() < 0.25:
        spec["runtimeClassName"] = chance.choice((runtime_class, runtime_class, runtime_class, "absent"))
        spec["nodeSelector"] = chance.choice(({}, {"sandbox": "kata"}, {"sandbox": "none"}))
    return spec


def millicores(spec):
    """Of a Pod as the API server returns it, with every default filled in."""

    def of(holder):
        return quantity.amount("cpu", holder.get("resources", {}).get("requests", {}).get("cpu", 0))

    sidecars = peak = 0
    for container in spec.get("initContainers", ()):
        peak = max(peak, sidecars + of(container))
        sidecars += of(container) if container.get("restartPolicy") else 0
    whole = "cpu" in spec.get("resources", {}).get("requests", {})
    total = of(spec) if whole else max(peak, sidecars + sum(map(of, spec["containers"])))
    return total + quantity.amount("cpu", spec.get("overhead", {}).get("cpu", 0))


@pytest.mark.parametrize("case", LIMIT_RANGES)
def test_a_pod_is_admitted_at_its_real_size_unless_kubernetes_refuses_it(api, unique, case):
    stored = api.create_all(
        manifests.manifest("node.k8s.io/v1", "RuntimeClass", unique("kata"), **KATA),
        manifests.manifest("v1", "LimitRange", "limits", spec={"limits": LIMIT_RANGES[case]}),
    )
    api.create(manifests.manifest("v1", "ServiceAccount", "default"))
    stored[1]["metadata"]["namespace"] = builders.NAMESPACE
    world = driver.World(*builders.queue("q", {"cpu": 10_000, "memory": "1Ti"}), *stored)
    chance, outcomes = random.Random(case), []
    for number in range(60):
        spec = pod_spec(chance, unique("kata"))
        try:
            answer = api.create(manifests.manifest("v1", "Pod", "pod", spec=spec), dryRun="All")["spec"]
            expected = millicores(answer)
        except ApiError as error:
            answer, expected = error, None
        world.apply(builders.workload(f"w{number}", "q", podSets=[{"name": "main", "template": {"spec": spec}}]))
        admission = world.status("Workload", f"w{number}").get("admission")
        usage = admission and admission["podSetAssignments"][0].get("resourceUsage", {})
        charged = quantity.amount("cpu", usage.get("cpu", 0)) if admission else None
        assert charged == expected, (spec, answer, world.reason(f"w{number}"))
        outcomes.append(expected is None)
    assert 3 <= sum(outcomes) <= 55
