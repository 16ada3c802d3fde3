"""What follows from the autoscaler's answers, through the real life cycle of a Workload."""

import random

import pytest

from sluiceway.api import models, names, placements
from sluiceway.checks import activity
from sluiceway.checks.provisioning import answers, plans
from tests.checks.scene import FLAVORS, GPU, REQUEST, TEMPLATE, Scene
from tests.core import builders, driver

FALLBACK = {"flavorFallback": {"avoidSeconds": 600}}


def asking(**options):
    scene = Scene(**options)
    scene.submit()
    scene.settle()
    return scene


def reply(scene, *true, **options):
    scene.answer(*true, **options)
    scene.settle()


@pytest.mark.parametrize(
    ("true", "false", "admitted", "state", "message"),
    [
        ((), (), False, "Pending", "Waiting for the autoscaler to serve ProvisioningRequest w-nodes-1"),
        (("Accepted",), ("Provisioned",), False, "Pending", "<Provisioned>"),
        (("Provisioned",), ("Failed",), False, "Ready", "<Provisioned>"),
        (
            ("Provisioned", "Failed"),
            (),
            False,
            "Retry",
            "Retrying in 60 s. ProvisioningRequest w-nodes-1 failed: <Failed>",
        ),
        (("Provisioned", "Failed"), (), True, "Retry", "<Failed>"),
        (("Failed", "CapacityRevoked"), (), True, "Retry", "<Failed>"),
        (("Provisioned", "CapacityRevoked"), (), True, "Rejected", "<CapacityRevoked>"),
        (("Provisioned", "BookingExpired"), (), False, "Retry", "<BookingExpired>"),
        (("Provisioned", "BookingExpired"), (), True, "Ready", "<Provisioned>"),
        ((), (), True, "Ready", "<Provisioned>"),
    ],
)
def test_the_first_condition_that_applies_decides(true, false, admitted, state, message):
    scene = asking()
    if admitted:
        reply(scene, "Provisioned")
    scene.answer(*true, false=false)
    result = next((each.state for each in scene.plan().answers), scene.state())
    assert result.state == state
    assert result.message.endswith(message)


def test_ready_brings_the_annotations_and_the_selectors_whose_details_exist():
    rules = [{"key": key, "valueFromProvisioningClassDetail": key.upper()} for key in ("given", "absent")]
    scene = asking(podSetUpdates={"nodeSelector": rules})
    reply(scene, "Provisioned", details={"GIVEN": "7"})
    annotations = {answers.CONSUMES: "w-nodes-1", answers.CLASS_NAME: "atomic"}
    expected = (models.PodSetUpdate(name="main", annotations=annotations, node_selector={"given": "7"}),)
    assert (scene.world.running(), scene.state().pod_set_updates) == ({"w"}, expected)
    reply(scene, "Provisioned", details={"GIVEN": "8"})
    assert scene.state().pod_set_updates == expected


def test_a_detail_that_no_pod_could_select_on_is_a_failure():
    scene = asking(podSetUpdates={"nodeSelector": [{"key": "a", "valueFromProvisioningClassDetail": "A"}]})
    reply(scene, "Provisioned", details={"A": "two words"})
    assert "provisioningClassDetails[A] that is not a label value" in scene.record().is_true("Evicted").message
    assert not scene.world.running()


@pytest.mark.parametrize(
    ("strategy", "waits"),
    [
        ({}, [60, 120, 240]),
        ({"backoffMaxSeconds": 100}, [60, 100, 100]),
        ({"backoffLimitCount": 0}, []),
        ({"backoffLimitCount": -1}, []),
        ({"backoffLimitCount": 2, "backoffBaseSeconds": -5}, [0, 0]),
    ],
)
@pytest.mark.parametrize("on_flavors", [(), ("first",)])
def test_retries_back_off_and_end_in_deactivation(strategy, waits, on_flavors):
    scene = asking(retryStrategy=strategy, on_flavors=on_flavors)
    for attempt, wait in enumerate(waits, 1):
        assert list(scene.objects[REQUEST]) == [f"w-nodes-{attempt}"]
        reply(scene, "Failed")
        if wait:
            scene.wait(wait - 1)
            assert (scene.flavor(), scene.objects[REQUEST]) == (None, {})
            scene.wait(1)
    reply(scene, "Failed")
    assert (scene.record().active, scene.objects[REQUEST]) == (False, {})
    assert "No retry is left" in scene.record().is_true("Evicted").message

    scene.world.edit("Workload", "w", active=True)
    scene.settle()
    assert list(scene.objects[REQUEST]) == ["w-nodes-1"]


def test_without_a_time_out_a_request_waits_for_ever():
    scene = asking()
    scene.wait(10**6)
    assert (list(scene.objects[REQUEST]), scene.plan().look_again_at) == (["w-nodes-1"], [])


def test_a_request_that_is_never_served_times_out():
    scene = asking(timeoutSeconds=300)
    assert scene.plan().look_again_at == [scene.world.now + 300]
    scene.wait(299)
    assert scene.flavor() == "first"
    scene.wait(1)
    assert "w-nodes-1 was not served within 300 s" in scene.record().is_true("Evicted").message
    scene.wait(60)
    reply(scene, "Provisioned")
    scene.wait(1000)
    assert (scene.world.running(), list(scene.objects[REQUEST])) == ({"w"}, ["w-nodes-2"])


def test_a_request_that_cannot_be_created_times_out_from_its_first_refusal():
    scene = Scene(timeoutSeconds=300)
    scene.submit()
    for seconds, reserved in ((1000, True), (299, True), (1, False)):
        scene.world.wait(seconds)
        scene.store_answers(plans.after_refusal(scene.record(), scene.cluster(), "nodes", f"refused after {seconds}"))
        assert bool(scene.flavor()) == reserved


def test_without_fallback_the_same_flavor_is_tried_again():
    scene = asking()
    reply(scene, "Failed")
    scene.wait(60)
    assert scene.flavor() == "first"


@pytest.mark.parametrize("how", ["Failed", "TimedOut"])
def test_fallback_takes_the_next_flavor_at_once(how):
    scene = asking(timeoutSeconds=10, **FALLBACK)
    scene.wait(10) if how == "TimedOut" else reply(scene, how)
    assert scene.objects[TEMPLATE]["ppt-w-nodes-2-main"]["template"]["spec"]["nodeSelector"] == {"pool": "second"}
    scene.submit("other")
    assert scene.flavor("other") == "first"
    reply(scene, "Provisioned")
    assert (scene.world.running(), scene.record().status.out_of_stock_flavors) == ({"w"}, ())


def test_when_every_flavor_is_out_of_stock_it_backs_off_and_starts_from_the_first():
    scene = asking(**FALLBACK)
    reply(scene, "Failed")
    reply(scene, "Failed")
    scene.wait(119)
    assert scene.flavor() is None
    scene.wait(1)
    assert scene.flavor() == "first"
    reply(scene, "Failed")
    assert scene.flavor() == "second"


def test_a_flavor_that_the_pods_cannot_use_is_no_fallback():
    scene = Scene(**FALLBACK)
    pod = {"containers": [{"name": "a", "resources": {"requests": {GPU: 1}}}], "nodeSelector": {"pool": "first"}}
    scene.submit(podSets=[{"name": "main", "count": 1, "template": {"spec": pod}}])
    scene.settle()
    reply(scene, "Failed")
    assert scene.flavor() is None
    scene.wait(60)
    assert scene.flavor() == "first"


def test_a_workload_whose_fallback_is_full_returns_to_its_flavor_in_time():
    scene = Scene(on_flavors=["first"], **FALLBACK)
    scene.submit(gpus=4)
    scene.submit("holder", gpus=4)
    scene.settle()
    reply(scene, "Failed")
    scene.world.restart()
    scene.wait(599)
    assert scene.flavor() is None
    scene.wait(1)
    assert (scene.flavor(), list(scene.objects[REQUEST])) == ("first", ["w-nodes-2"])


def test_a_job_that_grows_has_no_other_flavor_to_fall_back_to():
    scene = asking(**FALLBACK)
    assert scene.cluster().choices == [["first", "second"]]
    scene.world.patch("Workload", "w", {"metadata": {"annotations": {names.SLICE_REPLACEMENT_FOR: "team/older"}}})
    scene.world.deliver()
    assert scene.cluster().choices == []


@pytest.mark.parametrize("nodes_come", [True, False])
def test_pods_are_placed_only_once_their_own_nodes_are_there(nodes_come):
    scene = Scene(podSetUpdates={"nodeSelector": [{"key": "request", "valueFromProvisioningClassDetail": "ID"}]})
    world = scene.world

    def add_node(name, request):
        labels = {names.HOSTNAME: name, "pool": "first", "request": request}
        status = {"allocatable": {GPU: "8", "pods": "9"}, "conditions": [{"type": "Ready", "status": "True"}]}
        world.manager.observe("Node", {"metadata": {"name": name, "uid": name, "labels": labels}, "status": status})
        world.settle()

    world.apply(builders.manifest("Topology", "hosts", spec={"levels": [{"nodeLabel": names.HOSTNAME}]}))
    for flavor in FLAVORS:
        world.edit("ResourceFlavor", flavor, topologyName="hosts")
    world.manager.nodes_listed()
    add_node("anothers", "1")
    scene.submit()
    scene.settle()
    reply(scene, "Provisioned", details={"ID": "2"})
    assert (scene.state().state, world.running()) == ("Ready", set())
    if nodes_come:
        add_node("own", "2")
        (assigned,) = scene.record().status.admission.pod_set_assignments
        assert (world.running(), placements.read(assigned.topology_assignment).leaves) == ({"w"}, ((("own",), 1),))
    else:
        reply(scene, "Provisioned", "BookingExpired")
        assert (scene.flavor(), scene.state().retry_count) == (None, 1)


def test_an_expired_booking_is_not_held_against_the_flavor():
    scene = asking(**FALLBACK)
    reply(scene, "Provisioned", "BookingExpired")
    scene.wait(60)
    assert scene.flavor() == "first"


def test_nodes_that_were_provisioned_for_an_earlier_reservation_do_not_count():
    scene = asking(other_checks=["slow"])
    reply(scene, "Provisioned")
    assert scene.state().state == "Ready"
    for policy in ("Hold", "None"):  # which releases it with no eviction, and here with no write of the check's
        scene.world.now += 1
        scene.world.edit("LocalQueue", "q", stopPolicy=policy)
    scene.settle()
    assert (scene.flavor(), scene.state().state, scene.request().get("status")) == ("first", "Pending", None)


@pytest.mark.parametrize("seed", range(25))
def test_whenever_the_operator_stops_a_workload_starts_only_on_its_own_nodes(seed):
    chance = random.Random(seed)
    strategy = {"backoffLimitCount": 1000, "backoffBaseSeconds": 2, "backoffMaxSeconds": 4}
    scene = Scene(retryStrategy=strategy, timeoutSeconds=20, **(FALLBACK if seed % 2 else {}))
    world, submitted = scene.world, []

    def submit():
        submitted.append(f"w{len(submitted)}")
        scene.submit(submitted[-1], gpus=chance.randint(2, 4), priority=chance.randint(0, 3))

    def answer():
        if waiting := [each for each in scene.objects[REQUEST].values() if "status" not in each]:
            scene.answer(chance.choice(("Provisioned", "Provisioned", "Failed")), request=chance.choice(waiting))

    def write():
        name = chance.choice(submitted)
        started = name in world.running()
        scene.write_one(name)
        if name in world.running() and not started:
            request = scene.objects[REQUEST][scene.state(name).pod_set_updates[0].annotations[answers.CONSUMES]]
            template = scene.objects[TEMPLATE][request["spec"]["podSets"][0]["podTemplateRef"]["name"]]
            assert driver.holds(request, "Provisioned")
            assert template["template"]["spec"]["nodeSelector"] == {"pool": scene.flavor(name)}

    submit()
    others = (submit, world.restart, scene.collect_garbage, lambda: world.finish(chance.choice(submitted)))
    for step in chance.choices((write, answer, lambda: world.wait(3), *others), (40, 8, 2, 1, 1, 2, 0.5), k=150):
        step()
    scene.settle()
    assert len(scene.objects[REQUEST]) == sum(plans.holds_quota(scene.record(name)) for name in submitted)
    world.finish(*submitted)
    scene.settle()
    scene.collect_garbage()
    assert scene.objects == {REQUEST: {}, TEMPLATE: {}}


@pytest.mark.parametrize(
    ("set_by", "reason", "active"),
    [
        ("nobody", activity.NOT_INSTALLED, False),
        ("us", activity.NOT_INSTALLED, False),
        ("another", activity.NOT_INSTALLED, True),
        ("another", activity.MISSING_PERMISSION, False),
        ("another", activity.BAD_PARAMETERS, False),
    ],
)
def test_only_a_check_that_nothing_here_could_answer_is_left_to_another_controller(set_by, reason, active):
    check = models.AdmissionCheck(metadata=models.ObjectMeta(name="c"))
    theirs = models.Condition(type="Active", status="True", reason="Active", message="", last_transition_time="")
    stored = {"nobody": (), "us": activity.conditions_of(check, None, 0), "another": (theirs,)}[set_by]
    check = models.AdmissionCheck(metadata=check.metadata, status=models.AdmissionCheckStatus(conditions=stored))
    (result,) = activity.conditions_of(check, activity.Obstacle(reason, "why"), 1)
    assert (result.status, result.reason) == (("True", "Active") if active else ("False", reason))
