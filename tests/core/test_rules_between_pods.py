"""Placement keeps what kube-scheduler's filters ask about other pods: ports, affinity, anti-affinity and spread."""

import itertools
import os
import random
from collections import Counter

import pytest

from sluiceway.api import limits
from sluiceway.core import view
from tests.core import builders, driver, racked
from tests.core.racked import HOST, PREEMPTS, cluster, node, nodes, remove, where
from tests.core.ruled import REQUIRED, anti, apart, beside, job, on_port, spread, stranger, term

EIGHT = "a1 a2 a3 a4 b1 b2 b3 b4"


def per_rack(world, name):
    return sorted(Counter(host[0] for host in Counter(where(world, name)).elements()).values())


@pytest.mark.parametrize(
    "pod",
    [
        apart(),
        on_port(80),
        {"hostNetwork": True, "ports": [{"containerPort": 80}]},
        spread(HOST),
        {"volumes": [{"name": "v", "iscsi": {"iqn": "disk"}}]},
    ],
    ids=["anti-affinity", "host port", "host network", "spread", "disk"],
)
@pytest.mark.parametrize("request_", [{}, {"required": "rack"}, {"preferred": "rack"}], ids=str)
def test_pods_that_cannot_share_a_node_get_one_each(pod, request_):
    world = cluster(*nodes(EIGHT), job("w", 4, pod, **request_))
    assert list(where(world, "w").values()) == [1, 1, 1, 1]
    assert not request_ or per_rack(world, "w") == [4]


@pytest.mark.parametrize(
    "pod",
    [
        {"ports": [{"containerPort": 80}]},
        anti(term(app="other")),
        spread(HOST, whenUnsatisfiable="ScheduleAnyway"),
        {"volumes": [{"name": "v", "iscsi": {"iqn": "disk", "readOnly": True}}]},
    ],
    ids=["container port", "anti-affinity to others", "soft spread", "read-only disk"],
)
def test_pods_that_can_share_a_node_still_do(pod):
    assert where(cluster(*nodes(EIGHT), job("w", 4, pod)), "w") == {"a1": 4}


@pytest.mark.parametrize(
    ("there", "wanted", "clash"),
    [
        ({}, {}, True),
        ({}, {"protocol": "UDP"}, False),
        ({"hostIP": "10.0.0.1"}, {}, True),
        ({"hostIP": "0.0.0.0"}, {"hostIP": "10.0.0.1"}, True),
        ({"hostIP": "10.0.0.1"}, {"hostIP": "10.0.0.1"}, True),
        ({"hostIP": "10.0.0.1"}, {"hostIP": "10.0.0.2"}, False),
    ],
)
def test_a_host_port_is_taken_for_its_protocol_and_address(there, wanted, clash):
    world = cluster(node("a1"), stranger("p", "a1", on_port(80, **there)), job("w", 1, on_port(80, **wanted)))
    assert world.running() == (set() if clash else {"w"})
    remove(world, "Pod", "p")
    assert world.running() == {"w"}


def test_jobs_that_arrive_together_keep_apart_before_any_pod_exists():
    world = cluster(*nodes("a1 a2"), *builders.queue("other", {"racked": {"gpu": 99}}))
    world.create(job("plain", 1, queue="other"), job("shy", 1, anti(term(app="plain"))), job("third", 2, on_port(1)))
    world.settle()
    assert where(world, "plain").keys().isdisjoint(where(world, "shy")) and len(world.running()) == 3


def test_the_anti_affinity_of_a_pod_that_is_there_keeps_off_only_the_jobs_that_it_means():
    world = cluster(*nodes("a1 a2", gpus=1), stranger("filler", "a1", gpus=1), stranger("other", "a2", gpus=1))
    world.apply(job("meant", 1), job("alike", 1))
    world.apply(node("a3", pool="other"), stranger("shy", "a3", anti(term("rack", app="meant"))))
    remove(world, "Pod", "filler", "other")
    assert world.running() == {"alike"}
    remove(world, "Pod", "shy")  # from a node of no flavor
    assert world.running() == {"alike", "meant"}


@pytest.mark.parametrize(
    ("scope", "kept_off"),
    [
        ({}, False),
        ({"namespaces": ["far"]}, True),
        ({"namespaceSelector": {}}, True),
        ({"namespaceSelector": {"matchLabels": {"team": "x"}}}, True),
        ({"namespaceSelector": {"matchLabels": {"team": "y"}}}, False),
    ],
)
def test_a_term_reaches_the_namespaces_that_it_names(scope, kept_off):
    far = driver.merged(builders.manifest("Namespace", "far"), {"metadata": {"labels": {"team": "x"}}})
    there = driver.merged(stranger("db", "a1"), {"metadata": {"namespace": "far"}})
    world = cluster(far, *nodes("a1 a2"), there, job("w", 1, anti(term(app="db") | scope)))
    assert where(world, "w") == {"a2" if kept_off else "a1": 1}


@pytest.mark.parametrize(
    ("kind", "label"), [("Job", "job-name"), ("Job", "batch.kubernetes.io/job-name"), ("JobSet", "jobset.x/name")]
)
def test_the_label_that_a_controller_will_add_is_foreseen(kind, label):
    world = cluster(*nodes("a1 a2"), racked.owned(job("w", 2, anti(term(**{label: "w"}))), kind))
    assert where(world, "w") == {"a1": 1, "a2": 1}


def test_one_pod_in_each_rack():
    world = cluster(*nodes(EIGHT), job("two", 2, apart("rack", "two")), job("three", 3, apart("rack", "three")))
    assert (per_rack(world, "two"), world.running()) == ([1, 1], {"two"})
    (unplaced,) = view.why_unplaced(world.manager, world.manager.named(builders.NAMESPACE, "three"))
    assert (unplaced.fitting, unplaced.rules, unplaced.lacking) == (2, ("pod anti-affinity",), {})
    world.apply(node("c1"))
    assert per_rack(world, "three") == [1, 1, 1]


def test_a_job_waits_for_the_pod_that_it_must_be_beside():
    world = cluster(*nodes(EIGHT), job("w", 2, beside(term("rack", app="db")), gpus=8))
    assert world.running() == set()
    world.apply(stranger("db", "b4", gpus=1))
    assert where(world, "w") == {"b1": 1, "b2": 1}


def test_pods_that_must_be_beside_each_other_get_one_domain():
    world = cluster(*nodes("a1 b1 b2 c1"), job("w", 2, beside(term("rack", app="w")), gpus=8))
    assert where(world, "w") == {"b1": 1, "b2": 1}


def test_a_pod_set_follows_the_later_one_that_it_must_be_beside():
    pod_sets = [job("worker", 2, beside(term(app="head")))["spec"]["podSets"][0], job("head", 1)["spec"]["podSets"][0]]
    pod_sets[1] = driver.merged(pod_sets[1], {"name": "head", "template": {"spec": {"nodeSelector": {HOST: "a2"}}}})
    assert where(cluster(*nodes("a1 a2"), builders.workload("w", "q", podSets=pod_sets)), "w") == {"a2": 3}


def test_a_leader_and_its_workers_on_one_port_stay_in_one_rack():
    group = {"required": "rack", "podSetGroupName": "g"}
    pod_sets = [job("w", count, on_port(80), **group)["spec"]["podSets"][0] for count in (2, 1)]
    pod_sets[1]["name"] = "leader"
    world = cluster(*nodes("a1 a2 b1 b2 b3"), builders.workload("w", "q", podSets=pod_sets))
    assert where(world, "w") == {"b1": 1, "b2": 1, "b3": 1}


@pytest.mark.parametrize(("skew", "expected"), [(1, [3, 3]), (2, [2, 4])])
def test_a_spread_over_racks_keeps_its_skew(skew, expected):
    assert per_rack(cluster(*nodes(EIGHT), job("w", 6, spread("rack", maxSkew=skew))), "w") == expected


def test_a_spread_counts_the_pods_that_are_there_and_waits_for_a_full_domain():
    world = cluster(*nodes("a1 b1"), stranger("w", "a1"), stranger("filler", "b1", gpus=8), job("w", 1, spread("rack")))
    assert world.running() == set()
    remove(world, "Pod", "filler")
    assert where(world, "w") == {"b1": 1}


def test_a_spread_that_ignores_the_selector_compares_nodes_of_other_flavors_too():
    ignoring = spread(HOST, nodeAffinityPolicy="Ignore")
    world = cluster(*nodes("a1 a2"), node("z1", pool="other"), job("w", 3, ignoring))
    assert world.running() == set()
    remove(world, "Node", "z1")
    assert sorted(where(world, "w").values()) == [1, 2]


def test_with_min_domains_no_node_gets_more_than_the_skew():
    """To a pinned Pod there is one domain, so kube-scheduler compares its node with an empty one."""
    world = cluster(*nodes(EIGHT), job("w", 4, spread("rack", minDomains=2)))
    assert (set(where(world, "w").values()), per_rack(world, "w")) == ({1}, [2, 2])


@pytest.mark.parametrize("pod", [on_port(80), anti(term(app="low"))], ids=["port", "anti-affinity"])
def test_the_victim_is_the_one_that_is_in_the_way_and_the_place_is_held(pod):
    world = cluster(node("a1"), job("low", 1, on_port(80)), job("bystander", 1), **PREEMPTS)
    world.stubborn.add("low")
    world.apply(job("high", 1, pod, priority=9))
    assert (world.running(), dict(world.evictions)) == ({"bystander"}, {"low": 1})
    world.let_stop("low")
    assert (world.running(), dict(world.evictions)) == ({"bystander", "high"}, {"low": 1})


def test_a_replacement_keeps_the_rules():
    world = cluster(*nodes("a1 a2 b1 b2"), job("w", 2, apart("rack")))
    remove(world, "Node", "b1")
    assert where(world, "w") == {"a1": 1, "b2": 1}


def test_workloads_that_no_rule_means_are_still_tried_as_one():
    world = cluster(node("a1", gpus=0), stranger("shy", "a1", anti(term(tier="db"))), job("x", 1), job("y", 1))
    first, second = (world.manager.named(builders.NAMESPACE, name) for name in "xy")
    assert first.requests is second.requests


def test_too_many_rules_are_refused():
    world = cluster(node("a1"), job("w", 1, anti(*(term(app=str(number)) for number in range(33)))))
    assert "more than 32 pod affinity terms" in world.reason("w")


def test_a_pod_that_names_its_node_is_placed_there():
    assert where(cluster(*nodes("a1 a2"), job("w", 1, {"nodeName": "a2"})), "w") == {"a2": 1}


@pytest.mark.parametrize(("effect", "tolerated"), [("NoSchedule", True), ("NoExecute", False)])
def test_a_taint_named_for_a_requested_resource_is_tolerated(effect, tolerated):
    tainted = node("a1", taints=[{"key": "example.com/fpga", "value": "present", "effect": effect}])
    tainted["status"]["allocatable"]["example.com/fpga"] = 1
    pod_sets = [builders.pod_set({"example.com/fpga": 1})]
    quotas = {"racked": {"gpu": 9, "example.com/fpga": 9}}
    world = cluster(tainted, builders.workload("w", "q", podSets=pod_sets), job("plain", 1), quotas=quotas)
    assert world.running() == ({"w"} if tolerated else set())


@pytest.mark.parametrize(
    ("wanted", "actual", "infeasible", "held"), [(2, 6, False, 6), (6, 2, False, 6), (6, 2, True, 2)]
)
def test_a_pod_that_is_being_resized_holds_the_larger_size(wanted, actual, infeasible, held):
    status = {"containerStatuses": [{"resources": {"requests": {"gpu": actual}}}]}
    status["conditions"] = [{"type": "PodResizePending", "reason": "Infeasible" if infeasible else "Deferred"}]
    world = cluster(node("a1"), racked.pod("p", "a1", wanted) | {"status": status})
    assert world.manager.nodes.hosts["a1"].free["gpu"] == 8 - held


def test_terms_that_select_too_many_pods_wait_until_they_are_fewer(monkeypatch):
    monkeypatch.setattr(limits, "PODS_SELECTED", 1)
    world = cluster(*nodes("a1 a2"), stranger("p", "a1"), stranger("q", "a1"), job("w", 1, anti(term())))
    (unplaced,) = view.why_unplaced(world.manager, world.manager.named(builders.NAMESPACE, "w"))
    assert "select more than" in world.reason("w") and "select more than" in unplaced.rules[0]
    remove(world, "Pod", "q")
    assert where(world, "w") == {"a2": 1}


def random_rules(pick, name):
    key = pick((HOST, HOST, "rack"))
    return pick(({}, {}, on_port(pick((1, 2))), apart(key, name), anti(term(key, tier=pick("xyz"))), spread(key, name)))


def check_rules(world):
    """It shares no code with placement. Returns how many pods there are."""
    pods = []
    for name, body in world.workloads().items():
        if driver.holds(body, "QuotaReserved") and not driver.holds(body, "Finished"):
            template = body["spec"]["podSets"][0]["template"]
            pods += [({HOST: host, "rack": host[0]}, template) for host in Counter(where(world, name)).elements()]
    for (here, one), (there, other) in itertools.permutations(pods, 2):
        ports = [template["spec"]["containers"][0].get("ports") for template in (one, other)]
        assert not (here == there and ports[0] and ports[0] == ports[1])
        for rule in one["spec"].get("affinity", {}).get("podAntiAffinity", {}).get(REQUIRED, ()):
            meant = rule["labelSelector"]["matchLabels"].items() <= other["metadata"]["labels"].items()
            assert not (meant and here[rule["topologyKey"]] == there[rule["topologyKey"]])
    return len(pods)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SLUICEWAY_PLACEMENT_SEEDS", "4"))))
def test_no_history_breaks_a_rule_or_leaves_waiting_what_a_new_leader_would_admit(seed):
    pick = random.Random(seed).choice
    world = cluster(*nodes("a1 a2 b1 b2 c1", gpus=4), *builders.queue("r", {"racked": {"gpu": 99}}), **PREEMPTS)
    placed = 0
    for number in range(60):
        for name in (f"w{number}", f"v{number}")[: pick((1, 1, 2))]:
            made = job(name, pick((1, 2, 3)), random_rules(pick, name), priority=pick((0, 1, 2)), queue=pick("qqr"))
            made["spec"]["podSets"][0]["template"]["metadata"]["labels"]["tier"] = pick("xyz")
            world.create(made)
            world.stubborn.update([name] if pick((0, 0, 1)) else [])
        world.wait(1)
        placed += check_rules(world)
        for name in sorted(world.running())[: pick((0, 1, 2))]:
            world.finish(name)
        if number % 10 == 9:
            world.stubborn.clear()
            world.wait(100)
            placed += check_rules(world)
            admitted = len(world.admissions)
            world.restart()
            world.settle()
            assert world.admissions[admitted:] == []
    assert placed and world.evictions
