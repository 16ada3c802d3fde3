"""What is asked of the autoscaler."""

import hashlib

import pytest

from sluiceway.checks.provisioning import plans
from tests.checks.scene import GPU, REQUEST, TEMPLATE, Scene, config
from tests.core import builders

LIKE_TEMPLATES, LIKE_NEEDS = "IdenticalPodTemplates", "IdenticalWorkloadSchedulingRequirements"


def pod_set(name, count=1, *, limits=None, requests=None, image="a", **pod):
    resources = {"limits": {GPU: 1} if limits is None else limits} | ({"requests": requests} if requests else {})
    template = {"spec": {"containers": [{"name": "main", "image": image, "resources": resources}], **pod}}
    return {"name": name, "count": count, "template": template}


def asked(scene):
    scene.settle()
    return {each["podTemplateRef"]["name"]: each["count"] for each in scene.request()["spec"]["podSets"]}


def test_the_request_and_its_template_are_as_kueue_makes_them():
    scene = Scene(parameters={"kept": "1", "overridden": "2"})
    toleration = {"key": "spot", "operator": "Exists"}
    scene.world.edit("ResourceFlavor", "first", tolerations=[toleration])
    gates = [{"name": "kueue.x-k8s.io/admission"}, {"name": "example.com/own"}]
    scene.submit(
        podSets=[pod_set("main", 3, limits={GPU: 1, "cpu": 2}, requests={"cpu": 1}, schedulingGates=gates)],
        annotations={"provreq.kueue.x-k8s.io/overridden": "3", "provreq.kueue.x-k8s.io/own": "4", "other": "5"},
    )
    scene.settle()
    request, template = scene.objects[REQUEST]["w-nodes-1"], scene.objects[TEMPLATE]["ppt-w-nodes-1-main"]
    assert request["spec"] == {
        "provisioningClassName": "atomic",
        "parameters": {"kept": "1", "overridden": "3", "own": "4"},
        "podSets": [{"podTemplateRef": {"name": "ppt-w-nodes-1-main"}, "count": 3}],
    }
    spec = template["template"]["spec"]
    assert (spec["nodeSelector"], spec["tolerations"]) == ({"pool": "first"}, [toleration])
    assert spec["containers"][0]["resources"]["requests"] == {GPU: 1, "cpu": 1}
    assert spec["schedulingGates"] == gates[1:]
    owners = [each["metadata"]["ownerReferences"][0]["uid"] for each in (request, template)]
    assert owners == [scene.record().uid, request["metadata"]["uid"]]
    assert request["metadata"]["labels"] == template["metadata"]["labels"] == {"kueue.x-k8s.io/managed": "true"}


def test_only_the_admitted_pods_are_asked_for():
    scene = Scene()
    scene.submit(podSets=[pod_set("main", 10) | {"minCount": 2}, pod_set("none", 0)])
    assert asked(scene) == {"ppt-w-nodes-1-main": 4}


@pytest.mark.parametrize(
    ("second", "needs_nodes"),
    [
        (pod_set("b", limits={"cpu": 1}), False),
        (pod_set("b", limits={GPU: 0}), True),
        (pod_set("b", limits={}, requests={GPU: 1}), True),
        (pod_set("b", limits={"cpu": 1}, initContainers=[{"name": "i", "resources": {"limits": {GPU: 1}}}]), True),
    ],
)
def test_managed_resources_select_pod_sets(second, needs_nodes):
    scene = Scene(managedResources=[GPU])
    scene.submit(podSets=[pod_set("a"), second])
    assert ("ppt-w-nodes-1-b" in asked(scene)) == needs_nodes


def test_a_workload_that_needs_no_nodes_starts_without_a_request():
    scene = Scene(managedResources=["example.com/tpu"])
    scene.submit()
    scene.settle()
    assert (scene.world.running(), scene.state().pod_set_updates, scene.objects[REQUEST]) == ({"w"}, (), {})


@pytest.mark.parametrize(
    ("policy", "second", "merged"),
    [
        (None, pod_set("b"), False),
        (LIKE_TEMPLATES, pod_set("b"), True),
        (LIKE_TEMPLATES, pod_set("b", image="b"), False),
        (LIKE_NEEDS, pod_set("b", image="b"), True),
        (LIKE_NEEDS, pod_set("b", limits={GPU: "1000m"}, requests={GPU: "1"}), True),
        (LIKE_NEEDS, pod_set("b", limits={GPU: 2}), False),
        (LIKE_NEEDS, pod_set("b", nodeSelector={"zone": "b"}), False),
        (LIKE_NEEDS, pod_set("b", tolerations=[{"operator": "Exists"}]), False),
        (LIKE_TEMPLATES, pod_set("b", 3), False),  # it gets the other flavor
    ],
)
def test_merging(policy, second, merged):
    scene = Scene(podSetMergePolicy=policy)
    scene.submit(podSets=[pod_set("a", 2), second])
    apart = {"ppt-w-nodes-1-a": 2, "ppt-w-nodes-1-b": second["count"]}
    assert asked(scene) == ({"ppt-w-nodes-1-a": 3} if merged else apart)
    assert scene.objects[TEMPLATE].keys() == asked(scene).keys()
    scene.answer("Provisioned")
    scene.settle()
    assert [update.name for update in scene.state().pod_set_updates] == ["a", "b"]


@pytest.mark.parametrize("name", ["w" * 253, "w" * 246 + ".w"])
def test_a_long_name_is_hashed_and_still_recognised(name):
    scene = Scene()
    scene.submit(name)
    scene.settle()
    digest = hashlib.sha1(f"{name}-nodes-1".encode(), usedforsecurity=False).hexdigest()[:5]
    assert list(scene.objects[REQUEST]) == [f"{name[:247].rstrip('.')}-{digest}"]
    assert all(len(each) <= 253 for each in scene.objects[TEMPLATE])


@pytest.mark.parametrize(
    ("edit", "replaced"),
    [
        ({"provisioningClassName": "other"}, True),
        ({"parameters": {"a": "2"}}, True),
        ({"parameters": {}}, False),
        ({"managedResources": [GPU]}, True),
        ({"podSetMergePolicy": LIKE_TEMPLATES}, False),
        ({"retryStrategy": {"backoffLimitCount": 9}}, False),
    ],
)
@pytest.mark.parametrize("running", [False, True])
def test_an_edit_of_the_config_replaces_only_a_request_that_waits(edit, replaced, running):
    scene = Scene(parameters={"a": "1"})
    scene.submit(podSets=[pod_set("a"), pod_set("b"), pod_set("c", limits={"cpu": 1})])
    scene.settle()
    scene.answer("Provisioned" if running else "Accepted")
    scene.settle()
    before = scene.request()["metadata"]["uid"]
    scene.config = config(**{"parameters": {"a": "1"}} | edit)
    scene.settle()
    assert (scene.request()["metadata"]["uid"] != before) == (replaced and not running)
    scene.collect_garbage()
    assert scene.objects[TEMPLATE].keys() == asked(scene).keys()


@pytest.mark.parametrize("running", [False, True])
def test_without_its_config_only_a_running_workload_keeps_its_request(running):
    scene = Scene()
    scene.submit()
    scene.settle()
    scene.answer("Provisioned" if running else "Accepted")
    scene.settle()
    scene.config = None
    scene.settle()
    assert (scene.state().state, len(scene.objects[REQUEST])) == (("Ready", 1) if running else ("Pending", 0))


def test_a_request_of_kueues_is_carried_on():
    scene = Scene(podSetMergePolicy=LIKE_NEEDS)
    scene.submit(podSets=[pod_set("a"), pod_set("b", limits={GPU: 2})])
    request = scene.plan().creations[-1].body
    del request["metadata"]["annotations"]
    request["spec"]["podSets"] = [{"podTemplateRef": {"name": "ppt-w-nodes-1-a"}, "count": 2}]  # as Kueue merges them
    scene.create(request)
    scene.answer("Provisioned")
    scene.settle()
    assert scene.world.running() == {"w"}


@pytest.mark.parametrize("kind", [REQUEST, TEMPLATE])
def test_anothers_object_of_the_same_name_is_neither_believed_nor_touched(kind):
    scene = Scene()
    scene.submit()
    body = next(each.body for each in scene.plan().creations if each.resource.kind == kind)
    body["metadata"]["ownerReferences"][0]["uid"] = "another"
    scene.create(body | {"status": {"conditions": [{"type": "Provisioned", "status": "True"}]}})
    before = repr(scene.objects)
    scene.settle()
    assert repr(scene.objects) == before
    assert scene.state().state == "Pending"
    assert f"a {kind} named {body['metadata']['name']} exists, and is not this workload's" in scene.state().message
    assert scene.plan().look_again_at == [scene.world.now + plans.OBSTACLE_SECONDS]


@pytest.mark.parametrize(
    "spec",
    [
        {"podSets": [{"podTemplateRef": {"name": "ppt-w-nodes-1-main"}, "count": 1}]},
        {"podSets": [{"podTemplateRef": {"name": "tiny"}, "count": 2}]},
        {"provisioningClassName": "lenient"},
    ],
)
def test_a_request_for_something_else_does_not_pass_the_check(spec):
    scene = Scene()
    scene.submit(count=2)
    forged = scene.plan().creations[-1].body
    scene.create(forged | {"spec": forged["spec"] | spec})
    scene.answer("Provisioned")
    scene.settle()
    assert (scene.state().state, scene.request()["spec"]) == ("Pending", forged["spec"])


def test_an_owner_reference_from_another_namespace_means_nothing():
    scene = Scene()
    scene.submit()
    body = scene.plan().creations[-1].body
    scene.create(body | {"metadata": body["metadata"] | {"namespace": f"not-{builders.NAMESPACE}"}})
    scene.answer("Provisioned")
    plan = scene.plan()
    assert (plan.answers, plan.deletions, len(plan.creations)) == ([], [], 2)
