"""Pods are placed only on nodes that can have their volumes and their DRA devices."""

import pytest

from sluiceway.api import names, volumes
from sluiceway.core import node_view, view
from tests.core import builders, driver, racked
from tests.core.racked import cluster, node, nodes, owned, remove, where
from tests.core.ruled import job, stranger

ZONE = "topology.kubernetes.io/zone"
GPU, DRIVER = "nvidia.com/gpu", "gpu.example.com"


def mounts(*claims):
    return {"volumes": [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]}


def claim(name, **spec):
    return builders.manifest("PersistentVolumeClaim", name, namespaced=True, spec=spec)


def volume(name, rack=None, labels=None, **spec):
    if rack:
        terms = [{"matchExpressions": [{"key": "rack", "operator": "In", "values": [rack]}]}]
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": terms}}
    return driver.merged(builders.manifest("PersistentVolume", name, spec=spec), {"metadata": {"labels": labels or {}}})


def storage_class(rack=None, **fields):
    allowed = [{"matchLabelExpressions": [{"key": "rack", "values": [rack]}]}] if rack else []
    fields = {"provisioner": "csi", "volumeBindingMode": "WaitForFirstConsumer", "allowedTopologies": allowed} | fields
    default = {"metadata": {"annotations": {volumes.DEFAULT_CLASS: "true"}}}
    return driver.merged(builders.manifest("StorageClass", "fast"), fields | default)


EPHEMERAL = {"volumes": [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": {}}}}]}
UNBOUND = claim("data", storageClassName="fast", resources={"requests": {"storage": "2Gi"}})
LOCAL = storage_class(provisioner=volumes.NO_PROVISIONER)


@pytest.mark.parametrize(
    ("objects", "host"),
    [
        ([claim("data", volumeName="pv"), volume("pv")], "a1"),
        ([claim("data", volumeName="pv"), volume("pv", "b")], "b1"),
        ([claim("data", volumeName="pv"), volume("pv", labels={ZONE: "b__c"})], "b1"),
        ([claim("data", volumeName="pv"), volume("pv", labels={"failure-domain.beta.kubernetes.io/zone": "b"})], "b1"),
        ([UNBOUND, storage_class()], "a1"),
        ([UNBOUND, storage_class("b")], "b1"),
        ([UNBOUND, storage_class(volumeBindingMode="Immediate")], None),
        ([UNBOUND, LOCAL, volume("pv", "b", storageClassName="fast", capacity={"storage": "2Gi"})], "b1"),
        ([UNBOUND, LOCAL, volume("pv", "b", storageClassName="fast", capacity={"storage": "1Gi"})], None),
        ([], None),
    ],
)
def test_a_job_goes_where_its_volume_is_or_can_be_made(objects, host):
    zoned = [node(name, labels={ZONE: name[0]}) for name in ("a1", "b1")]
    world = cluster(*zoned, owned(job("w", 1, mounts("data"))), *objects)
    assert where(world, "w") == ({host: 1} if host else {})


def test_a_claim_that_is_missing_is_named_unless_the_jobs_controller_may_make_it():
    world = cluster(node("a1"), owned(job("w", 1, mounts("data"))), owned(job("set", 1, mounts("data")), "JobSet"))
    (unplaced,) = view.why_unplaced(world.manager, world.manager.named(builders.NAMESPACE, "w"))
    assert (unplaced.ruled_out, world.running()) == ({"PersistentVolumeClaim data, which does not exist": 1}, {"set"})


def test_an_ephemeral_volume_follows_the_default_class():
    assert where(cluster(*nodes("a1 b1"), storage_class("b"), job("w", 1, EPHEMERAL)), "w") == {"b1": 1}


def test_a_replacement_follows_a_volume_that_was_bound_after_the_admission():
    world = cluster(*nodes("a1 b1 c1"), storage_class(), UNBOUND, job("w", 1, mounts("data")), volume("pv", "c"))
    world.edit("PersistentVolumeClaim", "data", volumeName="pv")
    remove(world, "Node", "a1")
    assert where(world, "w") == {"c1": 1}


def test_only_one_pod_has_a_claim_that_is_read_write_once_pod():
    sole = claim("data", volumeName="pv", accessModes=["ReadWriteOncePod"])
    jobs = job("two", 2, mounts("data")), job("first", 1, mounts("data")), job("second", 1, mounts("data"))
    world = cluster(*nodes("a1 b1"), sole, volume("pv"), *jobs)
    assert world.running() == {"first"}
    world.finish("first")
    assert world.running() == {"second"}


def test_a_node_gets_no_more_volumes_than_its_driver_can_attach():
    limited = {"drivers": [{"name": "csi", "allocatable": {"count": 2}}]}
    world = cluster(*nodes("a1 a2"), *(builders.manifest("CSINode", name, spec=limited) for name in ("a1", "a2")))
    world.apply(storage_class(), UNBOUND, stranger("p", "a1", mounts("data")), job("shares", 4, mounts("data")))
    world.apply(job("own", 3, EPHEMERAL), job("late", 1, EPHEMERAL))
    assert (where(world, "shares"), where(world, "own"), where(world, "late")) == ({"a1": 4}, {"a1": 1, "a2": 2}, {})
    world.finish("shares")
    remove(world, "Pod", "p")
    assert where(world, "late") == {"a1": 1}


def device_class(name="gpu", **spec):
    return builders.manifest("DeviceClass", name, spec={"selectors": [selector(f"device.driver == '{DRIVER}'")]} | spec)


def selector(expression):
    return {"cel": {"expression": expression}}


def of_model(model):
    return {"deviceClassName": "gpu", "selectors": [selector(f"device.attributes['{DRIVER}'].model == '{model}'")]}


def devices(host, *models, **spec):
    listed = [{"name": f"d{n}", "attributes": {"model": {"string": model}}} for n, model in enumerate(models)]
    spec = {"driver": DRIVER, "nodeName": host, "pool": {"name": host}, "devices": listed} | spec
    return builders.manifest("ResourceSlice", host, spec=spec)


def template(name, **request):
    request = request or {"exactly": {"deviceClassName": "gpu"}}
    spec = {"spec": {"devices": {"requests": [{"name": "r"} | request]}}}
    return builders.manifest("ResourceClaimTemplate", name, namespaced=True, spec=spec)


def claiming(name, count, template_name="one"):
    return job(name, count, {"resourceClaims": [{"name": "c", "resourceClaimTemplateName": template_name}]}, gpus=0)


def allocated(name, host, device, pod_uid=""):
    results = [{"driver": DRIVER, "pool": host, "device": device}]
    status = {"allocation": {"devices": {"results": results}}, "reservedFor": [{"uid": pod_uid}]}
    return builders.manifest("ResourceClaim", name, namespaced=True, status=status)


def with_devices(*manifests):
    mappings = [{"name": "dra", "deviceClassNames": ["gpu", "twin"]}]
    world = driver.World(resources={"deviceClassMappings": mappings})
    world.create(racked.topology("rack", racked.HOST), racked.flavor(), *builders.queue("q", {"racked": {"dra": 99}}))
    world.apply(*nodes("a1 a2"), device_class(), template("one"), *manifests)
    return world


def test_pods_that_each_claim_a_device_go_where_the_devices_are():
    world = with_devices(devices("a1", "x"), claiming("w", 2))
    assert world.running() == set()
    world.apply(devices("a2", "x"))
    assert where(world, "w") == {"a1": 1, "a2": 1}
    room = view.headroom(world.manager)["racked"].resources["dra"]
    assert (room.allocatable, room.free) == (2, 0)


def test_a_device_that_is_allocated_counts_once_and_is_free_again_with_its_claim():
    world = with_devices(devices("a1", "x", "x", "x"), claiming("first", 1), racked.pod("p", "a1", 0, of="first"))
    own = allocated("own", "a1", "d0", world.objects["Pod", "p"]["metadata"]["uid"])
    world.apply(own, allocated("other", "a1", "d1"), claiming("second", 1), claiming("third", 1))
    assert world.running() == {"first", "second"}
    remove(world, "ResourceClaim", "other")
    assert world.running() == {"first", "second", "third"}


def test_a_selector_counts_only_its_own_devices():
    large = template("large", exactly=of_model("large"))
    world = with_devices(devices("a1", "small", "large"), devices("a2", "small", "large"), large)
    world.apply(allocated("other", "a1", "d1"), claiming("w", 1, "large"), claiming("more", 1, "large"))
    assert (where(world, "w"), world.running()) == ({"a2": 1}, {"w"})


def test_two_classes_of_the_same_devices_share_them():
    twin = template("twin", exactly={"deviceClassName": "twin"})
    world = with_devices(devices("a1", "x"), device_class("twin"), twin, claiming("w", 1), claiming("v", 1, "twin"))
    assert world.running() == {"w"}


def test_any_alternative_will_do():
    either = template("either", firstAvailable=[of_model("large"), of_model("small") | {"count": 2}])
    world = with_devices(devices("a1", "large"), devices("a2", "small", "small", "small"), either)
    world.apply(claiming("w", 2, "either"), claiming("more", 1, "either"))
    assert (where(world, "w"), world.running()) == ({"a1": 1, "a2": 1}, {"w"})


def test_a_partition_that_is_allocated_takes_those_that_overlap_it():
    parts = devices("a1", "whole", "half", "half", sharedCounters=[{"name": "s", "counters": {"m": {"value": 2}}}])
    for device, size in zip(parts["spec"]["devices"], (2, 1, 1), strict=True):
        device["consumesCounters"] = [{"counterSet": "s", "counters": {"m": {"value": size}}}]
    half = template("half", exactly=of_model("half"))
    world = with_devices(parts, half, allocated("other", "a1", "d0"), claiming("w", 2, "half"))
    assert world.running() == set()
    remove(world, "ResourceClaim", "other")
    assert where(world, "w") == {"a1": 2}


def test_shares_of_a_device_are_placed_while_its_capacity_lasts():
    shareable = devices("a1", "x")
    shareable["spec"]["devices"][0].update(allowMultipleAllocations=True, capacity={"memory": {"value": 80}})
    sizes = [
        template(f"share-{size}", exactly=of_model("x") | {"capacity": {"requests": {"memory": size}}})
        for size in (20, 30)
    ]
    other = allocated("other", "a1", "d0")
    other["status"]["allocation"]["devices"]["results"][0]["consumedCapacity"] = {"memory": 20}
    world = with_devices(shareable, *sizes, other, claiming("w", 2, "share-20"), claiming("more", 1, "share-30"))
    assert (where(world, "w"), world.running()) == ({"a1": 2}, {"w"})
    remove(world, "ResourceClaim", "other")
    assert world.running() == {"w", "more"}


def test_admin_access_takes_no_device_from_a_node():
    watching = template("watching", exactly=of_model("x") | {"adminAccess": True})
    world = with_devices(devices("a1", "x"), watching, claiming("monitor", 1, "watching"), claiming("w", 1))
    assert world.running() == {"monitor", "w"}


def test_devices_that_are_tied_to_no_node_keep_no_pod_off_one():
    world = with_devices(devices("fabric", "x", "x", nodeName="", allNodes=True), claiming("w", 2))
    assert where(world, "w") == {"a1": 2}


def test_a_class_stands_in_for_its_extended_resource_with_no_mapping():
    def asking(name, count):
        return builders.workload(name, "q", podSets=[builders.pod_set({GPU: 1}, count)])

    plugged_in = driver.merged(node("a2"), {"status": {"allocatable": {GPU: 1}}})
    world = cluster(node("a1"), plugged_in, quotas={"racked": {GPU: 99}})
    world.apply(asking("w", 2), device_class(extendedResourceName=GPU), devices("a1", "x", "x"))
    assert where(world, "w") == {"a1": 2}
    world.finish("w")
    pod = builders.manifest("Pod", "p", namespaced=True, spec={"nodeName": "a1"})
    pod["spec"]["containers"] = [{"resources": {"requests": {GPU: 1}}}]
    world.apply(pod)
    world.apply(allocated("made", "a1", "d0", world.objects["Pod", "p"]["metadata"]["uid"]), asking("v", 2))
    assert where(world, "v") == {"a1": 1, "a2": 1}


def test_a_device_that_is_allocated_before_its_pod_is_seen_bound_costs_no_place():
    world = with_devices(devices("a1", "x", "x"), owned(claiming("w", 2)), allocated("own", "a1", "d0", "unseen"))
    places = node_view.open_leaves(world.manager, world.manager.named(builders.NAMESPACE, "w"), "main", {})
    assert places.leaves == ((("a1",), 2),)


@pytest.mark.parametrize(("mode", "hosts"), [("ReadWriteOncePod", {"a1": 2}), ("ReadWriteMany", {"b1": 2})])
def test_the_claim_of_one_pod_of_a_group_says_nothing_of_the_others(mode, hosts):
    group = driver.merged(job("w", 2, mounts("data")), {"metadata": {"annotations": {names.IS_GROUP_WORKLOAD: "true"}}})
    world = cluster(*nodes("a1 b1"), claim("data", volumeName="pv", accessModes=[mode]), volume("pv", "b"), group)
    assert where(world, "w") == hosts
