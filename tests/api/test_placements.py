import random

import pytest

from sluiceway.api import nodes, placements

HOST = ["kubernetes.io/hostname"]


def one_slice(size, column, counts):
    return {"levels": HOST, "slices": [{"domainCount": size, "valuesPerLevel": [column], "podCounts": counts}]}


def test_any_packing_reads_as_one_list():
    stored = one_slice(2, {"individual": {"prefix": "gpu-", "roots": ["08", "11"], "suffix": ".lab"}}, {"universal": 4})
    stored["slices"] += one_slice(1, {"universal": "spare"}, {"individual": [1]})["slices"]
    leaves = ((("gpu-08.lab",), 4), (("gpu-11.lab",), 4), (("spare",), 1))
    assert placements.read(stored) == (tuple(HOST), leaves)
    listed = [{"values": list(values), "count": count} for values, count in leaves]
    assert placements.read({"levels": HOST, "domains": listed}) == (tuple(HOST), leaves)


def test_what_is_written_reads_back():
    rng = random.Random(1)
    for _ in range(300):
        paths = {tuple("".join(rng.choices("ab", k=rng.randint(0, 4))) for _ in "12") for _ in range(rng.randint(1, 5))}
        placement = placements.Placement(("block", "rack"), tuple((path, rng.randint(1, 2)) for path in sorted(paths)))
        assert placements.read(placements.write(placement)) == placement


@pytest.mark.parametrize(
    "stored",
    [
        {"slices": []},
        one_slice(2, {"individual": {"roots": ["a"]}}, {"universal": 1}),
        one_slice(1, {}, {"universal": 1}),
        one_slice(1, {"universal": "a"}, {"universal": -1}),
        one_slice(2**31 - 1, {"universal": "a"}, {"universal": 1}),
        {"levels": HOST, "domains": [{"values": ["a", "b"], "count": 1}]},
    ],
)
def test_a_malformed_assignment_reads_as_none(stored):
    assert placements.read(stored) is None


def test_a_node_keeps_only_what_placement_needs():
    def node(heartbeat):
        status = {
            "allocatable": {"cpu": "1500m", "odd": "many"},
            "conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": heartbeat}],
        }
        taints = [{"key": "soft", "effect": "PreferNoSchedule"}]
        return nodes.read({"metadata": {"name": "n"}, "spec": {"taints": taints}, "status": status})

    assert node("1") == node("2") == nodes.Node(uid="n", name="n", labels={}, allocatable={"cpu": 1500})
