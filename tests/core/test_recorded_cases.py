"""The recorded cases that need no API server, replayed on the core in a fraction of a second each."""

import json

import pytest

from e2e.support import cases, states
from sluiceway.core.scheduler import cycle, reference
from tests.core import builders, driver

NEEDS_SERVER = ("kind: Job", "refused:")
CASES = [case for case in cases.PATHS if not any(map(case.read_text().__contains__, NEEDS_SERVER))]


def act(world, action):
    if manifest := action.get("create"):
        namespaced = manifest["kind"] in ("Workload", "LocalQueue", "LimitRange", "Pod")
        world.create(driver.merged(manifest, {"metadata": {"namespace": builders.NAMESPACE} if namespaced else {}}))
    elif "patch" in action:
        kind, name, *_ = action["patch"].split("/")
        ends = "run-seconds" in json.dumps(action["merge"])  # as the sandbox's kubelet would have it
        world.patch(kind, name, action["merge"] | ({"status": {"phase": "Succeeded"}} if ends else {}))
    elif "delete" in action:
        world.delete(*action["delete"].split("/"))
    else:
        kind, name = action["status"].split("/")
        fields = dict(action.get("fields", {}))
        if state := action.get("checks"):
            fields["admissionChecks"] = [c | {"state": state} for c in world.status(kind, name)["admissionChecks"]]
        world.patch(kind, name, {"status": fields})
        for type_ in action.get("set", []):
            world.set_condition(kind, name, type_)


def observe(world, case):
    describers = {"Workload": states.of_workload, "ClusterQueue": states.of_queue, "LocalQueue": states.of_queue}
    kinds = describers.keys() - set(case.get("ignore", []))
    seen = {f"{kind}/{name}": describers[kind](body) for (kind, name), body in world.objects.items() if kind in kinds}
    for name in world.manager.catalog.cluster_queues if case.get("metrics") else ():
        counts = zip(("active", "inadmissible"), world.split(name), strict=True)
        seen |= {f"kueue_pending_workloads/{name}/{status}": str(count) for status, count in counts if count}
    return seen


@pytest.mark.parametrize("scheduler", [reference, cycle], ids=["reference", "cycle"])
@pytest.mark.parametrize("path", CASES, ids=cases.name_of)
def test_case(path, scheduler):
    case = cases.expected(path)
    world = driver.World(scheduler=scheduler, **(driver.FAIR if path.parent.name == "fair" else {}))
    world.patch("Namespace", builders.NAMESPACE, {"metadata": {"labels": {"team": "research"}}})
    steps = json.loads(json.dumps(case["steps"]).replace("$ns", builders.NAMESPACE).replace("$", "x-"))
    wanted = {}
    for number, step in enumerate(steps, 1):
        world.now += 2
        for action in step["do"]:
            act(world, action)
            world.settle()
        if not step.get("settles"):
            compared = ("Workload", "ClusterQueue", "LocalQueue", "kueue_pending_workloads")
            wanted |= {key: value for key, value in step["expect"].items() if key.startswith(compared)}
            departures = cases.departures(wanted, observe(world, case))
            assert not departures, f"step {number}:\n{departures}"


@pytest.mark.parametrize(
    ("wanted", "seen", "departs"),
    [
        ({"a": 3, "b": None, "c": 0}, {"a": "3"}, False),
        ({"a": ["x", "y"]}, {"a": "y"}, False),
        ({"a": ["x", "y"]}, {"a": "z"}, True),
        ({"a": ["x", "y"]}, {}, True),
        ({"a": "x"}, {"a": "y"}, True),
        ({"a": "x"}, {}, True),
        ({"a": None}, {"a": "x"}, True),
        ({}, {"a": "x"}, True),
    ],
)
def test_departures(wanted, seen, departs):
    assert bool(cases.departures(wanted, seen)) == departs


@pytest.mark.parametrize("name", cases.DIFFERENCES)
def test_a_listed_difference_changes_what_its_case_expects(name):
    path = cases.DATA / "cases" / f"{name}.yaml"
    assert cases.expected(path) != cases.recorded(path)
