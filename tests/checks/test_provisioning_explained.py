"""What `explain` and `simulate` make of provisioning checks."""

import pytest

from sluiceway.api import names
from sluiceway.simulation import cells, csv_traces, replays, setups
from tests.checks.scene import Scene
from tests.core import builders
from tests.insight import scenes


def test_explain_names_the_request_that_a_workload_waits_for():
    scene = Scene()
    scene.submit()
    scene.settle()
    for hidden in (None, scenes.HIDDEN_FROM_USERS):
        assert "ProvisioningRequest w-nodes-1" in scenes.explain(scene.world, "w", hidden).workload.reason
    assert "kubectl describe -n team provisioningrequest w-nodes-1" in scenes.advice(scenes.explain(scene.world, "w"))


def test_explain_says_why_a_flavor_with_free_quota_is_passed_over():
    scene = Scene(on_flavors=["first"], flavorFallback={"avoidSeconds": 600})
    scene.submit(gpus=4)
    scene.submit("holder", gpus=4)
    scene.settle()
    scene.answer("Failed")
    scene.settle()
    explained = scenes.explain(scene.world, "w")
    assert [(each.flavor, each.fits, each.objection) for each in explained.flavors] == [
        ("first", False, "was out of stock, and is passed over for another 10m"),
        ("second", False, None),
    ]
    assert scenes.names(explained.holders) == ["holder"]
    for hidden in (None, scenes.HIDDEN_FROM_USERS):
        assert "w-nodes-1 failed: <Failed>" in scenes.explain(scene.world, "w", hidden).notes[0]


@pytest.mark.parametrize(
    ("seconds", "managed", "controller", "starts"),
    [
        (0, [], names.PROVISIONING_CONTROLLER, [0, 100]),
        (30, [], names.PROVISIONING_CONTROLLER, [30, 160]),
        (30, ["example.com/gpu"], names.PROVISIONING_CONTROLLER, [0, 100]),
        (30, [], "example.com/other", [0, 100]),
    ],
)
def test_simulate_holds_the_quota_while_nodes_are_provisioned(seconds, managed, controller, starts):
    parameters = {"apiGroup": names.GROUP, "kind": "ProvisioningRequestConfig", "name": "c"}
    config = {"provisioningClassName": "a", "managedResources": managed}
    setup = setups.Setup(provisioning_seconds=seconds).with_documents(
        [
            builders.flavor(),
            *builders.queue("q", {"cpu": 4}, admissionChecksStrategy={"admissionChecks": [{"name": "nodes"}]}),
            builders.manifest("AdmissionCheck", "nodes", spec={"controllerName": controller, "parameters": parameters}),
            builders.manifest("ProvisioningRequestConfig", "c", spec=config),
        ]
    )
    trace = csv_traces.read(b"name,submit,runtime,cpu\na,0,100,4\nb,10,100,4\n", {"cpu"}, cells.Reader(None, None))
    replay = replays.run(trace, setup)
    assert ([job.first_run.start for job in replay.jobs], replay.warnings) == (starts, [])
