"""`sluiceway simulate`, on traces small enough to work out by hand."""

import gzip
import json
from pathlib import Path
from xml.etree import ElementTree as ET

import pytest
import yaml

from sluiceway.simulation import racks, snapshots
from tests.core import builders as b
from tests.core.driver import FAIR, World
from tests.insight import racked
from tests.simulation.conftest import QUEUE

EXAMPLES = Path(__file__).parents[2] / "examples" / "simulate"


def starts(found):
    return [[job["start"] for job in jobs] for jobs in found["jobs"]]


def test_three_configurations_side_by_side(report):
    strict = [b.flavor(), *b.queue("q", {"cpu": 10}, queueingStrategy="StrictFIFO")]
    policy = [b.policy("q", backfill={"reserveAfterSeconds": 0})]
    found = report("--what-if", "policy.yaml", "--against", "strict.yaml", policy=policy, strict=strict)
    assert starts(found) == [[0, 220, 20, 100], [0, 100, 150, 30], [0, 100, 150, 150]]
    first = found["configurations"][0]
    assert [each["name"] for each in found["configurations"]] == ["queues", "with policy", "strict"]
    assert (first["makespan"], first["utilisation"]) == (270, {"cpu": pytest.approx(1880 / 2700)})
    assert first["utilisationWhileSubmitting"] == {"cpu": pytest.approx(220 / 300)}
    waits = {"jobs": 4, "neverStarted": 0, "mean": 70, "median": 0, "p95": 210, "longest": 210}
    assert first["waits"] == first["waitsByQueue"]["team/q"] == waits
    assert {size: each["longest"] for size, each in first["waitsBySize"].items()} == {"4": 70, "6": 0, "8": 210}


def test_preemptions_time_outs_and_jobs_that_never_start(report):
    trace = "name,submit,runtime,limit,priority,cpu\nlow,0,100,,0,10\nhigh,30,50,20,1,1\nhuge,40,1,,0,11\n"
    found = report(trace=trace)
    summary = found["configurations"][0]
    assert (summary["preemptions"], summary["secondsLostToPreemption"], summary["timedOut"]) == (1, 30, 1)
    assert [(job["end"], job["outcome"][:13]) for job in found["jobs"][0]] == [
        (150, "finished"),
        (50, "timed out"),
        (None, "Can never fit"),
    ]
    assert summary["waits"]["neverStarted"] == 1


def test_many_sizes_fall_into_a_few_classes(report):
    trace = "submit,runtime,cpu\n" + "".join(f"0,1,{size}\n" for size in range(1, 11))
    assert list(report(trace=trace)["configurations"][0]["waitsBySize"]) == ["1", "2", "3 to 4", "5 to 8", "9 to 10"]


def test_admission_checks_pass_and_pods_get_ready(report):
    settings = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"}
    settings["waitForPodsReady"] = {"timeout": "5s", "blockAdmission": True}
    queue = b.queue("q", {"cpu": 10}, admissionChecksStrategy={"admissionChecks": [{"name": "c"}]})
    check = b.manifest("AdmissionCheck", "c", spec={"controllerName": "c"})
    assert starts(report(queues=[settings, b.flavor(), check, *queue])) == [[0, 220, 20, 100]]


def test_swf_queue_numbers_can_be_routed(report):
    lines = [f"{n} 0 0 10 10 -1 -1 10 -1 -1 1 1 1 1 {queue} 1 -1 -1\n" for n, queue in enumerate([1, 1, 2])]
    Path("log.swf.gz").write_bytes(gzip.compress("".join(lines).encode()))
    queues = [*QUEUE, b.cluster_queue("other", {"cpu": 10})]
    found = report("--queue", "2=other", "--queue", "q", source=("log.swf.gz", "-f", "queues.yaml"), queues=queues)
    assert starts(found) == [[0, 10, 0]]


@pytest.mark.parametrize("dump", [json.dumps, lambda snapshot: yaml.safe_dump(json.loads(json.dumps(snapshot)))])
def test_a_snapshot_replays_what_happened_and_holds_no_secret(report, dump):
    pod = {"containers": [{"env": [{"name": "KEY", "value": "s3cret"}], "resources": {"requests": {"cpu": 1}}}]}
    configuration = FAIR | {"admissionFairSharing": {"usageHalfLifeTime": "1h"}, "waitForPodsReady": {"timeout": "1h"}}
    world = World(*b.queue("q", {"cpu": 1}), **configuration)
    world.apply(*(b.workload(name, "q", podSets=[b.pod_set({}, pod=pod)]) for name in "abc"))
    began = world.now - 2
    world.wait(98)
    world.finish("a")
    text = dump(snapshots.take(list(world.objects.values()), world.config, world.now))
    Path("cluster.yaml").write_text(text)
    assert "s3cret" not in text and snapshots.read(text.encode())[1].settings == world.config
    found = report("--what-if", "more.yaml", source=["cluster.yaml"], more=[b.cluster_queue("q", {"cpu": 3})])
    assert [[start - began for start in each] for each in starts(found)] == [[0, 100, 200], [0, 1, 2]]


def test_a_snapshot_of_the_last_release_that_names_a_packing_keeps_the_rest_of_its_policy():
    world = World(*b.queue("q", {"cpu": 1}), b.policy("q", runTime={"maxSeconds": 60}), b.workload("a", "q"))
    snapshot = snapshots.take(list(world.objects.values()), world.config, world.now)
    _, expected = snapshots.read(json.dumps(snapshot).encode())
    (policy,) = (item for item in snapshot["items"] if item["kind"] == "QueuePolicy")
    policy["spec"] = policy["spec"] | {"placement": {"packing": "Compact"}}
    assert snapshots.read(json.dumps(snapshot).encode())[1] == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"trace": "submit,runtime,cpu,queue\n0,1,1,q\n0,1,1,qq\n"},
            "line 3: queues has no queue 'qq'; did you mean q?",
        ),
        ({"trace": "submit,runtime,cpu\n"}, "no jobs"),
        ({"queues": [*QUEUE, b.local_queue("second", "q")]}, "choose one with --queue"),
        ({"queues": []}, "queues.yaml: has no ClusterQueue"),
        ({"queues": ["text"]}, "queues.yaml: document 1 is not a Kubernetes object"),
        ({"queues": [b.cluster_queue("q", {"cpu": 1}, queuingStrategy="StrictFIFO")]}, "did you mean queueingStrategy"),
        ({"queues": [b.policy("q", runTime={"minSeconds": 9, "maxSeconds": 5})]}, "spec.runTime.minSeconds"),
        (
            {"queues": [b.policy("q", clusterQueueSelector={"matchExpressions": [{"key": "a", "operator": "In"}]})]},
            "spec.clusterQueueSelector.matchExpressions[0]",
        ),
        ({"queues": [b.manifest("Queuepolicy", "q", apiVersion="sluiceway.dev/v1alpha1")]}, "did you mean QueuePolicy"),
    ],
)
def test_bad_input_gets_its_cause(simulate, files, message):
    assert message in simulate("jobs.csv", "-f", "queues.yaml", status=1, **files).stderr


def test_a_policy_for_all_queues_is_a_further_file_and_says_where_it_loses(report, simulate):
    for_all = [b.policy("all", clusterQueueSelector={}, backfill={"reserveAfterSeconds": 0})]
    assert starts(report("-f", "policy.yaml", policy=for_all)) == [[0, 100, 150, 30]]
    result = simulate("jobs.csv", "-f", "queues.yaml", "-f", "policy.yaml", policy=[*for_all, b.policy("q")])
    assert "QueuePolicy all has no effect" in result.stderr


def test_a_snapshot_keeps_the_labels_by_which_a_policy_selects():
    world = World(*QUEUE[1:], b.policy("some", clusterQueueSelector={"matchLabels": {"tier": "x"}}))
    world.patch("ClusterQueue", "q", {"metadata": {"labels": {"tier": "x"}}})
    _, setup = snapshots.read(
        json.dumps(snapshots.take(list(world.objects.values()), world.config, world.now)).encode()
    )
    assert setup.start(0).manager.forest.queues["q"].policy.name == "some"


def test_a_queue_that_admits_nothing_is_pointed_out(simulate):
    result = simulate("jobs.csv", "-f", "queues.yaml", "--plot", "plot.svg", queues=[*QUEUE[1:], b.policy("typo")])
    assert (
        "ResourceFlavor default does not exist" in result.stderr and "QueuePolicy typo has no effect" in result.stderr
    )
    assert "(4 never)" in result.stdout


def test_the_example_gives_tables_and_a_plot_in_which_names_stay_text(simulate):
    Path("<b>&[red].yaml").write_bytes((EXAMPLES / "backfill.yaml").read_bytes())
    options = "-f", EXAMPLES / "best-effort.yaml", "--what-if", "<b>&[red].yaml", "--plot", "plot.svg"
    result = simulate(EXAMPLES / "jobs.csv", *options)
    assert "with <b>&[red]" in result.stdout and "default/vision" in result.stdout and not result.stderr
    plot = ET.parse("plot.svg")
    assert "with <b>&[red]" in [text.text for text in plot.findall("{*}text")]
    assert len(plot.findall("{*}polyline")) == 4


RACKED = "name,submit,runtime,pods,gpu,Required Topology,preferred_topology\n"
RACKED += "a,0,100,1,8,,\nb,1,200,3,4,Rack,\nclose,2,10,3,4,example.com/rack,\napart,3,10,3,4,,rack\n"


@pytest.mark.parametrize("nodes", [[racked.RACKS], racks.nodes(racks.read([racked.RACKS]))], ids=["Racks", "Nodes"])
def test_jobs_wait_for_a_rack_though_there_is_quota(report, nodes):
    assert starts(report(trace=RACKED, queues=[*racked.QUEUES, *nodes])) == [[0, 1, 100, 3]]


def test_what_if_the_racks_were_of_another_size(report):
    files = {"queues": [*racked.QUEUES, racked.RACKS], "wide": [racked.RACKS | {"nodes": 4}]}
    found = report("--what-if", "wide.yaml", "--against", "same.yaml", trace=RACKED, same=racked.QUEUES, **files)
    assert starts(found) == [[0, 1, 100, 3], [0, 1, 2, 3], [0, 1, 100, 3]]


def test_a_snapshot_keeps_the_nodes_and_the_pods_that_are_not_queued(report):
    timed = {"maximumExecutionTimeSeconds": 100}
    world = racked.world(
        racked.pod("daemon", "node-4", 1),
        racked.job("a", 2, **timed),
        racked.pod("a-0", "node-1", 8, workload="a"),
        racked.job("b", 2, **timed),
    )
    text = json.dumps(snapshots.take(list(world.objects.values()), world.config, world.now))
    Path("cluster.json").write_text(text)
    assert "s3cret" not in text and "a-0" not in text
    ((first, second),) = starts(report(source=["cluster.json"]))
    assert second - first == 100


@pytest.mark.parametrize(
    ("trace", "more", "message"),
    [
        (RACKED + "x,4,1,1,1,row,\n", [], "line 6: required-topology 'row' is not a topology level: the levels are"),
        (RACKED + "x,4,1,1,1,rack,rack\n", [], "line 6: has both a required and a preferred topology"),
        (RACKED, [racked.RACKS | {"kind": "racks"}], "queues.yaml: kind: must be Racks"),
        (RACKED, [b.manifest("Node", "n", status={"allocatable": {"cpu": "many"}})], "'many' is not a quantity"),
        (RACKED, [b.manifest("Node", "n", spec={"taints": "gpu"})], "a Node is malformed"),
    ],
)
def test_bad_input_about_racks_gets_its_cause(simulate, trace, more, message):
    assert (
        message in simulate("jobs.csv", "-f", "queues.yaml", status=1, trace=trace, queues=racked.QUEUES + more).stderr
    )


def test_a_flavor_with_no_nodes_is_pointed_out(simulate):
    result = simulate("jobs.csv", "-f", "queues.yaml", trace=RACKED, queues=racked.QUEUES)
    assert "no ready node has the labels of flavor racked" in result.stderr and "(4 never)" in result.stdout


def test_a_snapshot_is_not_taken_for_a_history(simulate):
    world = World(*b.queue("q", {"cpu": 1}), b.workload("a", "q", maximumExecutionTimeSeconds=60))
    Path("now.json").write_text(json.dumps(snapshots.take(list(world.objects.values()), world.config, world.now)))
    assert "leave the file out and give --period" in simulate("now.json").stderr
    assert "--period" not in simulate("now.json", "--from-present").stderr
    for arguments in ((), ("now.json", "--period=today"), ("--period=today", "--from-present"), ("--since=soon",)):
        simulate(*arguments, status=2)
