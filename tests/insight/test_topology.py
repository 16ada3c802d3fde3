"""What `explain` and `topology` say about racks and nodes."""

import msgspec
import pytest

from sluiceway.api import names, times
from sluiceway.cli import output
from sluiceway.cli.render import explanation_text, topology_text
from sluiceway.insight import readers
from sluiceway.insight.explain import explanation
from sluiceway.insight.reports import domains
from tests.core import builders as b
from tests.core import driver, ruled
from tests.insight import racked, scenes
from tests.insight.racked import GPU, RACK, job, pod


@pytest.fixture
def fragmented():
    """Free GPUs by node: 0 and 8 in rack-1, 2 and 8 in rack-2, where a Pod that is not queued holds 1."""
    return racked.world(
        job("long", 1, maximumExecutionTimeSeconds=5000),
        pod("long-0", "node-1", 8, workload="long"),
        pod("daemon", "node-3", 1),
        job("short", 5, 1, level=names.HOSTNAME, maximumExecutionTimeSeconds=1000),
        job("waits", 2),
    )


def values(amounts):
    return {name: amount.value for name, amount in amounts.items()}


def test_a_running_job_is_told_where_it_is(fragmented):
    (placed,) = scenes.explain(fragmented, "short").placement
    assert placed.summary == "5 pods in 1 rack (rack-2); 1 node (node-3)"


def test_whoever_may_not_read_nodes_is_still_told_the_hosts(fragmented):
    hidden = scenes.HIDDEN_FROM_USERS | {"Node": "nodes", "Pod": "pods"}
    assert scenes.explain(fragmented, "short", hidden).placement[0].summary == "5 pods in 1 node (node-3)"


@pytest.mark.parametrize("kind", ["Node", "Pod", "Topology"])
def test_without_the_nodes_or_their_pods_the_operators_reason_is_given(fragmented, kind):
    explained = scenes.explain(fragmented, "waits", {kind: "them"})
    assert (explained.source, explained.workload.cause, explained.topology) == ("Operator", "NoPlacement", [])
    assert domains.report(scenes.seen(fragmented, {kind: "them"})).items == []


def test_they_are_not_missed_where_no_flavor_has_a_topology():
    world = driver.World(*b.queue("q", {"cpu": 1}), b.workload("w", "q", 2))
    assert scenes.explain(world, "w", {"Topology": "topologies"}).source == "Computed"


def test_a_waiting_job_is_told_the_best_rack_what_it_lacks_and_who_holds_it(fragmented, capsys):
    explained = scenes.explain(fragmented, "waits")
    (obstacle,) = explained.topology
    assert (explained.workload.state, explained.workload.cause) == ("Waiting", "NoPlacement")
    assert (obstacle.level, obstacle.best_domain, obstacle.pods, obstacle.fit) == (RACK, ["rack-1"], 2, 1)
    assert (values(obstacle.lacking), scenes.names(obstacle.holders)) == ({GPU: 8}, ["long"])
    assert f"Wait for 8 {GPU} to be freed in rack-1" in scenes.advice(explained)
    assert "With 1 pod in place of 2 it would start now" in scenes.advice(explained)
    output.show(explanation_text.page(explained, fragmented.now, proposed=False))
    assert "The best rack, rack-1, has room for 1" in capsys.readouterr().out


def test_the_estimate_waits_for_a_rack_and_not_for_quota(fragmented):
    """`short` ends first, but the Pod that is not queued stays in its rack."""
    start = scenes.explain(fragmented, "waits", estimates=True).workload.estimated_start.time
    assert times.seconds(start) == pytest.approx(
        times.seconds(scenes.explain(fragmented, "long").workload.ends_by), abs=1
    )


def test_a_job_that_no_rack_can_hold_is_blocked(fragmented):
    fragmented.apply(job("huge", 3))
    explained = scenes.explain(fragmented, "huge")
    assert (explained.workload.state, explained.topology[0].fits_when_empty) == ("Blocked", False)
    assert scenes.advice(explained).startswith("Ask for fewer or smaller pods, or let them spread")


def test_it_stops_a_strict_queue_for_good(fragmented):
    fragmented.finish("waits")
    fragmented.edit("ClusterQueue", "q", queueingStrategy="StrictFIFO")
    fragmented.apply(job("huge", 3), job("small", 1))
    assert "ahead of it can never start" in scenes.explain(fragmented, "small").workload.reason


def test_holders_in_other_namespaces_are_not_named():
    theirs = {"metadata": {"namespace": "secret"}}
    world = racked.world(
        b.manifest("Namespace", "secret"),
        driver.merged(b.local_queue("secret", "q"), theirs),
        *(driver.merged(job(f"secret-{n}", 2, queueName="secret"), theirs) for n in range(2)),
        job("waits", 2),
    )
    seen = scenes.seen(world).read_by(readers.Reader({b.NAMESPACE}))
    explained = explanation.of(seen, seen.world.named(b.NAMESPACE, "waits"))
    assert explained.topology[0].holders.count == 1
    assert b"secret" not in msgspec.json.encode([explained, domains.report(seen)])
    assert domains.report(scenes.seen(world).read_by(readers.Reader({"stranger"}))).items == []


def test_the_levels_and_domains(fragmented, capsys):
    (found,) = domains.report(scenes.seen(fragmented), level=names.HOSTNAME, pod={GPU: 2}).items
    rooms = [(each.name, each.domains, each.pods_that_fit, each.resources[0]) for each in found.levels]
    assert [(*each, it.unused_domains, it.most_free.value, it.most_in_whole_nodes.value) for *each, it in rooms] == [
        ("rack", 2, 5, 0, 10, 8),
        ("node", 4, 4, 2, 8, 8),
    ]
    free = {each.path[-1]: each.resources[0].free.value for each in found.domains}
    assert free == {"rack-1": 8, "node-1": 0, "node-2": 8, "rack-2": 10, "node-3": 2, "node-4": 8}
    output.show(topology_text.page(found, found.resource))
    assert f"4 nodes, 18 of 32 {GPU} free, room for 9 such pods" in capsys.readouterr().out
    assert [each.path for each in domains.report(scenes.seen(fragmented)).items[0].domains] == [["rack-1"], ["rack-2"]]


def test_a_job_is_told_that_a_node_under_it_is_dead(fragmented):
    fragmented.patch("Node", "node-1", {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}})
    fragmented.settle()
    row = scenes.explain(fragmented, "long").workload
    assert (row.state, row.reason.partition(", and ")[2]) == (
        "PodsNotReady",
        "node node-1 is not Ready or gone, with some of its Pods",
    )


def test_a_job_is_told_that_no_node_is_ready():
    world = racked.world()
    for number in range(1, 5):
        world.patch("Node", f"node-{number}", {"status": {"conditions": [{"type": "Ready", "status": "False"}]}})
    world.apply(job("waits", 1))
    explained = scenes.explain(world, "waits")
    assert (
        world.reason("waits")
        == explained.workload.reason
        == "No node of flavor racked (Topology t) is Ready and schedulable"
    )
    assert [remedy.text for remedy in explained.remedies] == ["An admin can add nodes to flavor racked."]


def test_a_job_is_told_which_rule_keeps_it_from_free_gpus():
    apart = job("w", 3, 1)
    (pod_set,) = apart["spec"]["podSets"]
    pod_set["template"] = ruled.add(pod_set["template"], "w", ruled.on_port(80))
    explained = scenes.explain(racked.world(apart), "w")
    assert "has room for 2. More would fit but for host port 80/TCP." in explained.topology[0].summary
    assert explained.remedies[0].text == "Ask for fewer pods, or do without host port 80/TCP."


def test_nodes_that_are_avoided_are_shown_to_those_whom_it_concerns():
    world = racked.world()
    until = times.stamp(world.now + 600)
    failing = [{"name": "node-1", "until": until}, {"name": "node-2", "namespace": "other", "until": until}]
    world.patch("Topology", "t", {"status": {"avoidedNodes": failing}})
    refused = {"name": "node-3", "label": names.HOSTNAME, "until": until, "message": "no GPU"}
    world.apply(job("waits", 2) | {"status": {"avoidedNodes": [refused]}})
    explained = scenes.explain(world, "waits")
    assert explained.notes == [
        f"It avoids node-3 until {until}, where its Pods could not start: no GPU.",
        f"Node node-1 is avoided until {until}, since several jobs failed on it in a row.",
    ]
    assert explained.workload.state == "Waiting" and explained.topology[0].fits_when_empty
    (whole,) = domains.report(scenes.seen(world)).items
    assert [node.name for node in whole.avoided_nodes] == ["node-1", "node-2"]
    (own,) = domains.report(scenes.seen(world).read_by(readers.Reader(frozenset([b.NAMESPACE])))).items
    assert [node.name for node in own.avoided_nodes] == ["node-1"]
