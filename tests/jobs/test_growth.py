"""What runs is what was charged."""

import pytest

from sluiceway.api import names
from sluiceway.jobs import objects, plans
from sluiceway.jobs.planners import single_pod, suspendable
from sluiceway.jobs.pods import larger_pods
from sluiceway.jobs.webhooks import growth_rules
from tests.jobs.builders import EVERYTHING, PREFIX, Cluster, job, merged, metadata, only, pod, template
from tests.jobs.test_admission import reviewed
from tests.jobs.test_suspendable import running


def started_pod(**resources):
    body = merged(pod(gated=False), {"metadata": {"labels": {PREFIX + "podset": "main"}}})
    body["spec"]["containers"][0]["resources"] = resources
    return body


def noted(cluster):
    plan = plans.Plan()
    larger_pods.charge(cluster, plan, *cluster.owned_by("uid-a"))
    return plan.writes and only(plan, "patch", "Workload").body["metadata"]["annotations"][names.POD_REQUESTS]


@pytest.mark.parametrize(
    ("resources", "refused"),
    [
        ({"requests": {"cpu": "8"}}, "cpu"),
        ({"requests": {"cpu": "500m", "memory": "1Gi"}}, "memory"),
        ({"requests": {"cpu": "1000m"}, "limits": {"cpu": "8"}}, None),
        ({"requests": {"cpu": "500m"}}, None),
    ],
)
def test_a_resize_may_raise_no_request(resources, refused):
    old, new = started_pod(requests={"cpu": "1"}), started_pod(**resources)
    if refused:
        with pytest.raises(objects.Unreadable, match=f"request for {refused} cannot be raised"):
            growth_rules.check_started_pod(old, new)
    else:
        growth_rules.check_started_pod(old, new)


def test_a_pod_that_was_shrunk_keeps_its_workload():
    cluster = Cluster().create(single_pod.plan(Cluster(), pod())).admit()
    assert single_pod.plan(cluster, pod(cpu="500m", gated=False)).writes == []


def test_the_largest_pod_of_a_pod_set_is_noted_once():
    cluster, _ = running(job(parallelism=3))
    cluster.show_pod("as-charged")
    assert not noted(cluster)
    cluster.show_pod("larger", cpu="1100m")
    cluster.show_pod("largest", cpu="2")
    assert noted(cluster) == '{"main":{"cpu":"2"}}'
    cluster.workload["metadata"]["annotations"][names.POD_REQUESTS] = noted(cluster)
    assert not noted(cluster)


def test_a_default_that_the_admission_has_counted_is_not_noted():
    cluster, _ = running(job(template=template("0")))
    cluster.workload["status"]["admission"]["podSetAssignments"][0]["resourceUsage"] = {"cpu": "2"}
    cluster.show_pod("defaulted", cpu="2")
    assert not noted(cluster)


def test_a_running_job_keeps_its_marks_and_its_queue_label():
    _, old = running(job())
    stripped = merged(old, {"spec": {"template": {"metadata": None}}})
    after = reviewed(stripped, old).new["spec"]
    assert not after["suspend"]
    assert growth_rules.marks(after["template"]) == growth_rules.marks(old["spec"]["template"]) != (None, None)
    with pytest.raises(objects.Unreadable, match="only while the Job waits"):
        reviewed(merged(old, {"metadata": {"labels": None}, "spec": {"suspend": True}}), old)


def test_turning_a_pod_level_limit_into_a_request_is_growth():
    old = job(suspend=False, template=template(resources={"limits": {"cpu": "8"}}))
    new = merged(old, {"spec": {"template": {"spec": {"resources": {"requests": {"cpu": "8"}}}}}})
    assert reviewed(new, old).new["spec"]["suspend"]


@pytest.mark.parametrize("bound", [{"maxReplicas": 2}, {"suspend": True}])
def test_a_ray_cluster_that_was_admitted_for_all_its_replicas_runs_on(bound):
    kind = EVERYTHING.kinds["ray.io", "RayCluster"]
    workers = {"groupName": "w", "replicas": 5, "template": template()}
    spec = {"suspend": True, "headGroupSpec": {"template": template()}, "workerGroupSpecs": [workers]}
    body = {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": metadata(), "spec": spec}
    cluster = Cluster().create(suspendable.plan(Cluster(), kind, body)).admit()
    body = merged(body, only(suspendable.plan(cluster, kind, body), "patch", "RayCluster").body)
    body["spec"]["workerGroupSpecs"][0] |= bound
    assert suspendable.plan(cluster, kind, body).writes == []
