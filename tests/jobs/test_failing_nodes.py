"""Which nodes are avoided after jobs have failed on them."""

import pytest

from sluiceway.api import models, names, refusals, times
from sluiceway.jobs.pods import failing_nodes
from tests.jobs.builders import NOW, PREFIX, merged


def failure(node, job, ago=0, namespace="ns"):
    return models.NodeFailure(node=node, namespace=namespace, job=job, time=times.stamp(NOW - ago))


def three_on(node, namespace="ns"):
    return [failure(node, job, 10, namespace) for job in "abc"]


def avoided(failures, succeeded=None, nodes=20):
    status = failing_nodes.revised(models.TopologyStatus(), failures, succeeded or {}, nodes, NOW)
    assert failing_nodes.revised(status, failures, succeeded or {}, nodes, NOW) == status, "a relist changes nothing"
    return [(node.name, node.namespace) for node in status.avoided_nodes]


@pytest.mark.parametrize(
    ("failures", "succeeded", "expected"),
    [
        (three_on("n"), {}, [("n", "ns")]),
        (three_on("n")[:2], {}, []),
        ([failure("n", "a", ago) for ago in (1, 2, 3)], {}, []),
        ([*three_on("n")[:2], failure("n", "c", namespace="other")], {}, [("n", None)]),
        ([failure("n", "a", 30), *three_on("n")[1:]], {"n": NOW - 20}, []),
        (three_on("n"), {"n": NOW - 20, "other": NOW}, [("n", "ns")]),
        ([failure("n", "a", 3601), *three_on("n")[1:]], {}, []),
        ([failure("n", job, refusals.AVOID_SECONDS) for job in "abc"], {}, []),
    ],
    ids=["three", "two", "one job", "two namespaces", "a success between", "one before", "long ago", "over"],
)
def test_it_takes_three_jobs_in_a_row(failures, succeeded, expected):
    assert avoided(failures, succeeded) == expected


@pytest.mark.parametrize(("nodes", "most"), [(1, 0), (2, 1), (19, 1), (40, 4)])
def test_a_sweep_of_broken_jobs_closes_a_tenth_of_the_nodes_to_its_own_namespace(nodes, most):
    sweep = [one for number in range(nodes) for one in three_on(f"n{number}")]
    assert [namespace for _, namespace in avoided(sweep, nodes=nodes)] == ["ns"] * most


def ended(**changes):
    annotations = {names.WORKLOAD: "w", PREFIX + "podset-unconstrained-topology": "true"}
    metadata = {"namespace": "ns", "creationTimestamp": times.stamp(NOW), "annotations": annotations}
    spec = {"nodeName": "n", "nodeSelector": {names.HOSTNAME: "n"}}
    return failing_nodes.ending(merged({"metadata": metadata, "spec": spec, "status": {"phase": "Failed"}}, changes))


def test_only_a_pod_that_ended_by_itself_on_its_node_counts():
    assert (ended().failed, ended(status={"phase": "Succeeded"}).failed) == (True, False)
    assert ended(metadata={"deletionTimestamp": times.stamp(NOW)}) is None
    assert ended(status={"conditions": [{"type": "DisruptionTarget", "status": "True"}]}) is None
    assert ended(spec={"nodeName": None}) is None
    assert ended(spec={"nodeSelector": None}) is None


def test_a_rejection_is_known_by_its_reason_or_its_message():
    assert not ended(status={"reason": "Evicted", "message": "The node was low on memory"}).rejection
    assert ended(status={"reason": "Evicted", "message": "Pod was rejected: DiskPressure"}).rejection
    assert ended(status={"reason": "OutOfcpu"}).rejection
