"""The short description of racks, and the Nodes that it makes."""

import re

import pytest

from sluiceway.api import names
from sluiceway.sandbox import nodes as sandbox_nodes
from sluiceway.simulation import racks

BLOCK, RACK = "example.com/block", "cloud.provider.com/topology-rack"
LEVELS = [{"nodeLabel": BLOCK, "count": 2}, {"nodeLabel": RACK, "count": 3}]
RACKS = {"kind": "Racks", "levels": LEVELS, "nodes": 2, "allocatable": {"cpu": 0.5, "nvidia.com/gpu": 8}}


def made(*changes):
    return racks.nodes(racks.read(RACKS | each for each in changes))


def paths(nodes):
    return [tuple(node["metadata"]["labels"][key] for key in (BLOCK, RACK, names.HOSTNAME)) for node in nodes]


def test_domains_are_numbered_through_and_sort_in_order():
    found = paths(made({}))
    assert found == sorted(set(found)) and len(found) == 12
    assert found[5:7] == [("block-1", "rack-3", "node-06"), ("block-2", "rack-4", "node-07")]


def test_a_name_keeps_two_descriptions_apart():
    taint = {"key": "spot", "effect": "NoSchedule"}
    nodes = made({}, {"name": "spot", "labels": {"pool": "b"}, "taints": [taint], "allocatable": {"pods": 4}})
    assert paths(nodes)[-1] == ("spot-block-2", "spot-rack-6", "spot-node-12")
    assert nodes[0]["status"]["allocatable"] == {"cpu": "0.5", "nvidia.com/gpu": "8", "pods": "110"}
    assert nodes[-1]["status"]["allocatable"] == {"pods": "4"}
    assert (list(nodes[-1]["spec"]["taints"]), nodes[-1]["metadata"]["labels"]["pool"]) == ([taint], "b")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "Node"}, "kind: must be Racks"),
        ({"node": 4}, "node: unknown key; did you mean nodes?"),
        ({"nodes": 0}, "nodes: must be from 1"),
        ({"nodes": 4000}, "24,000 nodes, and the limit is 20,000"),
        ({"name": "A100"}, "name: must be up to 30 lower-case"),
        ({"levels": LEVELS * 2}, "levels[2].nodeLabel: example.com/block is a level already"),
        ({"levels": [{"nodeLabel": names.HOSTNAME, "count": 2}]}, "`nodes` says how many"),
        ({"levels": [{"nodeLabel": "my rack", "count": 2}]}, "'my rack' is not a label key"),
        ({"labels": {RACK: "a"}}, "is a level already"),
        ({"labels": {"pool": "a b"}}, "'a b' is not a label value"),
        ({"allocatable": {"gpu": 8}}, "allocatable.gpu: unknown resource"),
        ({"allocatable": {"memory": "64GB"}}, "allocatable.memory: '64GB' is not a quantity"),
        ({"allocatable": {"cpu": -1}}, "must not be negative"),
    ],
)
def test_a_mistake_is_named(change, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        made(change)


def test_two_descriptions_of_one_name_are_refused():
    with pytest.raises(ValueError, match="a name of its own"):
        made({}, {})


@pytest.mark.parametrize(
    ("selector", "annotations", "gets_a_node"),
    [
        ({RACK: "rack-1"}, {}, False),
        ({RACK: "rack-9"}, {}, True),
        ({RACK: "rack-9"}, {"kueue.x-k8s.io/podset-unconstrained-topology": "true"}, False),
    ],
)
def test_the_sandbox_adds_no_node_to_the_racks(selector, annotations, gets_a_node):
    pod = {"metadata": {"annotations": annotations}, "spec": {"containers": [{}], "nodeSelector": selector}}
    assert bool(sandbox_nodes.node_for(pod, made({}))) is gets_a_node
