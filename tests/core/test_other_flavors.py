"""concurrentAdmissionPolicy: trying several flavors at once, and moving to a preferred one."""

import random

import pytest

from sluiceway.api import records, times, variants
from sluiceway.jobs import settings
from sluiceway.migration import unsupported
from sluiceway.simulation import estimate, snapshots
from tests.core import builders, driver, telling
from tests.insight import scenes

FLAVORS = "reserved", "on-demand", "spot"
PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}


def cluster(mode="TryPreferredFlavors", *, last=None, checked=(), configuration=driver.PATIENT, cpus=1, **spec):
    migration = {"mode": mode} | ({"constraints": {"lastAcceptableFlavorName": last}} if last else {})
    if checked:
        spec["admissionChecksStrategy"] = {"admissionChecks": [{"name": "nodes", "onFlavors": list(checked)}]}
    quotas = {flavor: {"cpu": cpus} for flavor in FLAVORS}
    world = driver.World(
        *(builders.flavor(flavor, nodeLabels={"pool": flavor}) for flavor in FLAVORS),
        builders.manifest("AdmissionCheck", "nodes", spec={"controllerName": "example.com/nodes"}),
        *builders.queue("q", quotas, concurrentAdmissionPolicy={"migration": migration}, **spec),
        **configuration,
    )
    world.set_condition("AdmissionCheck", "nodes", "Active")
    world.settle()
    return world


def job(name, pool=None, cpus=1, **spec):
    pod_set = builders.pod_set({"cpu": cpus}, pod={"nodeSelector": {"pool": pool}} if pool else {})
    return builders.owned(builders.workload(name, "q", podSets=[pod_set], **spec))


def held(body):
    admission = body.get("status", {}).get("admission")
    return admission["podSetAssignments"][0]["flavors"]["cpu"] if admission else None


def running(world):
    return {name: held(world.workload(name)) for name in world.running()}


def tries(world, parent):
    """The names of its unfinished variants, by flavor."""
    return {
        body["metadata"]["annotations"][variants.ALLOWED_FLAVOR]: name
        for name, body in world.workloads().items()
        if name.startswith(f"{parent}-variant-") and not driver.holds(body, "Finished")
    }


def answer(world, name, state, **fields):
    check = {"name": "nodes", "state": state, "message": "", "lastTransitionTime": times.stamp(world.now)}
    world.patch("Workload", name, {"status": {"admissionChecks": [check | fields]}})
    world.settle()


def full(world):
    world.apply(job("first", "reserved"), job("second", "on-demand"), job("w"))
    assert running(world)["w"] == "spot"
    return world


def test_a_running_job_moves_to_each_better_flavor_that_comes_free():
    world = full(cluster())
    assert tries(world, "w").keys() == {"reserved", "on-demand"} and not tries(world, "second")
    world.finish("second")
    assert (running(world)["w"], tries(world, "w").keys()) == ("on-demand", {"reserved"})
    world.finish("first")
    assert (running(world), list(world.workloads())) == ({"w": "reserved"}, ["first", "second", "w"])
    (evictions,) = world.status("Workload", "w")["schedulingStats"]["evictions"]
    assert (evictions["reason"], evictions["count"]) == ("FlavorMigration", 2)


def test_both_quotas_are_held_while_its_pods_stop_also_over_a_restart():
    world = full(cluster())
    world.stubborn.add("w")
    world.finish("first")
    world.restart()
    world.apply(job("late"))
    assert running(world) == {"second": "on-demand"}
    world.let_stop("w")
    assert running(world) == {"second": "on-demand", "w": "reserved", "late": "spot"}


@pytest.mark.parametrize(
    ("world", "expected"),
    [
        (lambda: cluster(last="reserved"), {"reserved"}),
        (lambda: cluster("RetainFirstAdmission"), set()),
        (lambda: cluster(queueingStrategy="StrictFIFO"), set()),
        (lambda: cluster(configuration={"featureGates": {"ConcurrentAdmission": False}}), set()),
    ],
)
def test_where_it_may_move(world, expected):
    world = full(world())
    world.finish("second")
    assert (running(world)["w"], tries(world, "w").keys()) == ("spot", expected)


def test_a_pod_is_not_moved_since_nothing_would_make_it_again():
    pod = job("w")
    pod["metadata"]["ownerReferences"][0] |= {"apiVersion": "v1", "kind": "Pod"}
    world = cluster()
    world.apply(job("first", "reserved"), pod)
    world.finish("first")
    assert running(world) == {"w": "on-demand"}


def test_it_starts_elsewhere_while_a_check_is_pending_and_moves_with_the_checks_answer():
    world = cluster(checked=FLAVORS[:2])
    world.apply(job("w"))
    assert running(world) == {"w": "spot"}
    assert [held(world.workload(name)) for name in tries(world, "w").values()].count(None) == 0
    updates = [{"name": "main", "labels": {"nodes": "ours"}}]
    answer(world, winner := tries(world, "w")["reserved"], "Ready", podSetUpdates=updates)
    assert (running(world), tries(world, "w")) == ({"w": "reserved"}, {})
    assert list(world.status("Workload", "w")["admissionChecks"][0]["podSetUpdates"]) == updates
    assert driver.holds(world.workload(winner), "Finished")["reason"] == "TakenOver"
    assert world.status("ClusterQueue", "q")["reservingWorkloads"] == 1
    world.finish("w")
    assert list(world.workloads()) == ["w"]


def test_the_first_check_to_pass_wins_and_the_others_are_dropped():
    world = cluster("RetainFirstAdmission", checked=FLAVORS)
    world.apply(job("w"))
    assert (running(world), world.status("ClusterQueue", "q")["reservingWorkloads"]) == ({}, 3)
    answer(world, tries(world, "w")["spot"], "Ready")
    assert (running(world), tries(world, "w"), world.evictions) == ({"w": "spot"}, {}, {})


@pytest.mark.parametrize("verdict", ["Retry", "Rejected"])
def test_a_check_that_turns_one_flavor_down_leaves_the_others(verdict):
    retention = {"objectRetentionPolicies": {"workloads": {"afterDeactivatedByKueue": "1s"}}}
    world = cluster(checked=FLAVORS, configuration=driver.PATIENT | retention)
    world.apply(job("w"))
    answer(world, tries(world, "w")["on-demand"], verdict, requeueAfterSeconds=600)
    answer(world, "w", verdict, requeueAfterSeconds=600)
    world.wait(5)
    answer(world, tries(world, "w")["spot"], "Ready")
    assert running(world) == {"w": "spot"}


def test_only_the_most_preferred_variant_preempts():
    world = cluster(**PREEMPTS)
    world.apply(job("first", "reserved"), job("second", "on-demand"), job("w", priority=5))
    assert (running(world), world.evictions) == ({"w": "reserved", "second": "on-demand"}, {"first": 1, "w": 1})


def test_the_next_variant_may_preempt_five_minutes_later():
    world = cluster(checked=["reserved"], **PREEMPTS)
    world.apply(job("first", "reserved"), job("second", "on-demand"), job("w", priority=5))
    world.wait(290)
    assert running(world)["w"] == "spot"
    assert "a preemption gate is closed" in world.reason(tries(world, "w")["on-demand"])
    world.wait(10)
    assert running(world)["w"] == "on-demand"


@pytest.mark.parametrize(
    "end",
    [
        lambda world: world.finish("w"),
        lambda world: world.delete("Workload", "w"),
        lambda world: world.edit("Workload", "w", active=False),
    ],
)
def test_variants_go_with_their_parent(end):
    world = full(cluster())
    end(world)
    world.settle()
    assert not tries(world, "w")


def test_a_variant_that_somebody_made_smaller_gives_its_parent_nothing():
    world = cluster(cpus=2)
    world.apply(job("first", "reserved"), job("second", "on-demand", 2), job("w", cpus=2))
    name = tries(world, "w")["reserved"]
    world.edit("Workload", name, podSets=[builders.pod_set({"cpu": 1})])
    assert (running(world)["w"], world.evictions) == ("spot", {})


@pytest.mark.parametrize("seed", range(25))
def test_no_flavor_is_overdrawn_and_no_job_stays_beside_a_better_one_that_has_room(seed):
    rng = random.Random(seed)
    world = cluster(cpus=3, **PREEMPTS)
    sizes = {}

    def used(flavor):
        jobs = (body for name, body in world.workloads().items() if name in sizes)
        return sum(sizes[body["metadata"]["name"]] for body in jobs if held(body) == flavor and not ended(body))

    def ended(body):
        return driver.holds(body, "Finished")

    def check(_):
        assert max(map(used, FLAVORS)) <= 3

    world.on_store = check
    for step in range(30):
        if world.running() and rng.random() < 0.45:
            world.finish(rng.choice(sorted(world.running())))
        elif rng.random() < 0.1:
            world.restart()
        else:
            sizes[f"w{step}"] = rng.randint(1, 3)
            world.apply(job(f"w{step}", cpus=sizes[f"w{step}"], priority=rng.randrange(3)))
        world.wait(rng.choice((1, 400)))
        assert world.running() <= sizes.keys()
        for name, flavor in running(world).items():
            assert all(used(better) + sizes[name] > 3 for better in FLAVORS[: FLAVORS.index(flavor)])


def test_explain_the_estimate_and_a_snapshot_know_variants():
    world = cluster()
    world.apply(job("first", "reserved", maximumExecutionTimeSeconds=100), job("second", "on-demand"), job("w"))
    world.apply(job("late", "spot"))
    on_demand, reserved = scenes.explain(world, "w").notes
    assert "flavor on-demand" in on_demand and "too little unused quota: cpu in flavor reserved" in reserved
    assert "on behalf of Workload w" in scenes.explain(world, tries(world, "w")["reserved"]).notes[0]
    starts = estimate.starts(list(world.objects.values()), world.config, world.now)
    assert starts[world.workload("late")["metadata"]["uid"]].start == pytest.approx(world.now + 97)
    taken = snapshots.take(list(world.objects.values()), world.config, world.now)
    assert sum(body["kind"] == "Workload" for body in taken["items"]) == 4


def test_a_variant_in_racks_hands_its_place_over_too():
    pools = {"near": {"cpu": 9}, "far": {"cpu": 9}}
    policy = {"migration": {"mode": "TryPreferredFlavors"}}
    world = driver.World(
        builders.manifest("Topology", "hosts", spec={"levels": [{"nodeLabel": "kubernetes.io/hostname"}]}),
        *(builders.flavor(pool, nodeLabels={"pool": pool}, topologyName="hosts") for pool in pools),
        *(node(pool) for pool in pools),
        *builders.queue("q", pools, concurrentAdmissionPolicy=policy),
    )
    world.apply(job("first"), job("w"))
    assert running(world) == {"first": "near", "w": "far"}
    world.finish("first")
    world.apply(job("late"), job("too-late"))
    assert running(world) == {"w": "near", "late": "far"}
    assert world.admissions.count("w") == 2


def node(pool):
    status = {"allocatable": {"cpu": 1, "pods": 9}, "conditions": [{"type": "Ready", "status": "True"}]}
    labels = {"pool": pool, "kubernetes.io/hostname": pool}
    return driver.merged(builders.manifest("Node", pool, status=status), {"metadata": {"labels": labels}})


def test_a_job_that_moves_keeps_its_place_in_a_sweep_and_one_that_is_held_tries_nothing():
    world = cluster()
    world.apply(job("first", "reserved"), job("second", "on-demand"))
    world.apply(*(telling.annotated(job(name), sweep="s", sweep_limit="1") for name in ("w", "x")))
    world.finish("second")
    assert running(world) == {"first": "reserved", "w": "on-demand"} and "x" not in world.admissions
    telling.annotate(world, "w", hold="true")
    world.finish("first")
    assert (running(world), tries(world, "w")) == ({"x": "reserved"}, {})


def test_backfill_holds_quota_for_a_job_that_waits_and_not_for_a_variant():
    world = cluster(cpus=2)
    world.apply(builders.policy("q", backfill={"reserveAfterSeconds": 0}))
    world.apply(job("first", "reserved", 2), job("second", "on-demand", 2), job("w"))
    world.apply(job("large", "spot", 2), job("small", "spot"))
    assert "small" not in world.running()
    world.finish("w")
    assert running(world)["large"] == "spot"


def test_a_parent_and_the_variant_that_kueue_admitted_for_it_are_charged_once():
    world = full(cluster())
    parent = world.workload("w")
    theirs = variants.manifest(world.manager.named(builders.NAMESPACE, "w").record, "spot", {"main": 1})
    assert not list(unsupported._findings(records.workload(theirs), settings.read(world.config)))
    world.create(theirs | {"status": parent["status"]})
    world.restart()
    assert world.manager.forest.queues["q"].totals.reserved_usage["spot", "cpu"] == 1000
    world.settle()
    assert (running(world)["w"], tries(world, "w").keys(), world.evictions) == ("spot", {"reserved", "on-demand"}, {})


@pytest.mark.parametrize("at_first", [{"reserved": {"cpu": 0}}, {}])
def test_it_moves_to_a_flavor_that_is_given_quota_or_added_later(at_first):
    world = cluster()
    spot = {"spot": {"cpu": 1}}
    world.edit("ClusterQueue", "q", resourceGroups=builders.resource_groups(at_first | spot))
    world.apply(job("w"))
    world.edit("ClusterQueue", "q", resourceGroups=builders.resource_groups({"reserved": {"cpu": 1}} | spot))
    assert (running(world), world.evictions) == ({"w": "reserved"}, {"w": 1})


def test_it_moves_only_after_its_minimum_run_time_and_claims_nothing_before():
    world = cluster()
    world.apply(builders.policy("q", runTime={"minSeconds": 600}))
    full(world).finish("second")
    world.wait(300)
    world.restart()
    world.wait(290)
    assert (running(world)["w"], tries(world, "w")) == ("spot", {})
    assert "minimum run time" in " ".join(scenes.explain(world, "w").notes)
    world.wait(10)
    assert running(world)["w"] == "on-demand"
    world.finish("first")
    assert running(world)["w"] == "on-demand"
    world.edit("QueuePolicy", "q", runTime={"minSeconds": 0})
    assert running(world)["w"] == "reserved"
