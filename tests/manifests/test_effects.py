"""What `check` says of applying manifests to a cluster, here a core test world."""

import json

from sluiceway.api import times
from sluiceway.manifests.checking import files, review, storing
from tests.core import builders as b
from tests.core import driver

KUEUE = {"apiVersion": "kueue.x-k8s.io/v1beta2"}


def foreseen(world, *manifests, hidden=None):
    given = files.Files(b.NAMESPACE)
    given.add("q.json", json.dumps({"kind": "List", "items": [KUEUE | body for body in manifests]}).encode())
    cluster = review.Cluster(json.loads(json.dumps(list(world.objects.values()))), hidden or {})
    return [(found.file, found.object, found.message) for found in review.of(given, world.config, cluster, world.now)]


def lent():
    owner = b.queue("owner", {"cpu": 4}, cohortName="c")
    borrower = b.queue("borrower", {"cpu": 0}, cohortName="c")
    return driver.World(*owner, *borrower, b.workload("borrows", "borrower", 4), b.workload("waits", "owner", 4))


def test_turning_preemption_on_evicts_in_a_queue_that_the_files_do_not_have():
    world = lent()
    edited = b.cluster_queue("owner", {"cpu": 4}, cohortName="c", preemption={"reclaimWithinCohort": "Any"})
    message = "applying would evict 1 workload (workload/borrows in team): Preempted"
    assert foreseen(world, edited) == [(None, "ClusterQueue borrower", message)]
    assert foreseen(world, edited, hidden={"Workload": "workloads outside namespace team"}) == []
    world.edit("ClusterQueue", "owner", preemption={"reclaimWithinCohort": "Any"})
    world.settle()
    assert world.evictions == {"borrows": 1}


def test_what_is_wrong_already_is_not_blamed_on_the_files():
    world = lent()
    world.apply(b.workload("huge", "owner", 99), b.policy("for-nobody"))
    assert foreseen(world, b.cluster_queue("owner", {"cpu": 4}, cohortName="c")) == []


def test_a_field_that_was_patched_in_outlasts_an_apply():
    world = lent()
    applied = b.cluster_queue("owner", {"cpu": 4}, cohortName="c")
    world.edit("ClusterQueue", "owner", stopPolicy="Hold")
    world.settle()
    assert foreseen(world, applied) == []
    world.patch("ClusterQueue", "owner", {"metadata": {"annotations": {storing.LAST_APPLIED: json.dumps(applied)}}})
    assert foreseen(world, applied) == [
        ("q.json", "ClusterQueue owner", "would be inactive: it is stopped (stopPolicy Hold)")
    ]


def test_a_namespace_must_exist():
    elsewhere = driver.merged(b.local_queue("q", "owner"), {"metadata": {"namespace": "taem"}})
    assert foreseen(lent(), elsewhere) == [
        ("q.json", "LocalQueue taem/q", "Namespace taem does not exist (did you mean team?)")
    ]


def test_a_reservation_names_what_it_would_evict_when_it_begins():
    world = lent()
    start, end = (times.stamp(world.now + hours * 3600) for hours in (5, 6))
    spec = {"start": start, "end": end, "flavor": "default", "resources": {"cpu": 4}}
    ((_, subject, message),) = foreseen(
        world, b.manifest("Reservation", "repair", spec=spec, apiVersion="sluiceway.dev/v1alpha1")
    )
    assert subject == "Reservation repair"
    assert message.startswith(f"applying would evict 1 workload (workload/borrows in team) from {start[:11]}")
