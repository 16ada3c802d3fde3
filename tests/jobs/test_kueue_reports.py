"""Faults that Kueue v0.20 mended in its job controllers, and that Sluiceway had too."""

import msgspec
import pytest

from sluiceway.api import alpha_features
from sluiceway.jobs import objects
from sluiceway.jobs.planners import pod_group, single_pod, suspendable
from tests.jobs.builders import EVERYTHING, JOB, Cluster, job, merged, pod, prefixed, template
from tests.jobs.test_kinds import ray_job
from tests.jobs.test_pod_plans import member

RAY_JOB = EVERYTHING.kinds["ray.io", "RayJob"]
IN_A_RACK = {"podset-required-topology": "rack"}
LAYERS = {"podset-slice-required-topology-constraints": '[{"topology": "rack", "size": 1}]'}


def test_the_names_of_a_groups_roles_do_not_order_its_pod_sets():
    def sizes(small, large):
        members = [member("a", "1", {"role-hash": small}), member("b", "2", {"role-hash": large})]
        pod_sets = Cluster().create(pod_group.plan(Cluster(), members)).workload["spec"]["podSets"]
        return [pod_set["template"]["spec"]["containers"] for pod_set in pod_sets]

    assert sizes("x", "y") == sizes("y", "x")


def job_asking(annotations):
    return job(template=template() | {"metadata": {"annotations": prefixed(annotations)}})


@pytest.mark.parametrize(
    ("make", "plan"),
    [
        (job_asking, lambda cluster, body: suspendable.plan(cluster, JOB, body)),
        (lambda annotations: pod(annotations=annotations), single_pod.plan),
    ],
    ids=["job", "pod"],
)
@pytest.mark.parametrize(
    ("built", "asked", "starts"),
    [
        ({}, IN_A_RACK, False),
        ({"podset-preferred-topology": "rack"}, IN_A_RACK, False),
        (IN_A_RACK, IN_A_RACK, True),
        (LAYERS, LAYERS, True),
    ],
)
def test_a_prebuilt_workload_must_ask_for_the_jobs_place(make, plan, built, asked, starts):
    cluster = Cluster().create(plan(Cluster(), make(built))).admit()
    label = prefixed({"prebuilt-workload-name": cluster.workload["metadata"]["name"]})
    result = plan(cluster, merged(make(asked), {"metadata": {"labels": label}}))
    assert any(write.starts for write in result.writes) == starts
    assert starts or result.reports["w"].finished[0] == "OutOfSync"


@pytest.mark.parametrize(("options", "cpu"), [({}, "50m"), ({"resources": {"requests": {"cpu": "1"}}}, "1")])
def test_rays_history_collector_is_charged_in_the_head_and_the_workers(options, cpu):
    body = merged(ray_job(), {"spec": {"rayClusterSpec": {"historyServerOptions": {"collectorOptions": options}}}})
    sidecars = {
        slot.name: [container["resources"]["requests"]["cpu"] for container in slot.template["spec"]["containers"][1:]]
        for slot in RAY_JOB.slots(body)
    }
    assert sidecars == {"head": [cpu], "gpu": [cpu], "submitter": []}


def test_a_ray_head_without_containers_is_refused():
    cluster = {"headGroupSpec": {"template": {"spec": {"containers": []}}}}
    body = merged(ray_job(), {"metadata": {}, "spec": {"shutdownAfterJobFinishes": True, "rayClusterSpec": cluster}})
    with pytest.raises(objects.Unreadable, match="head has no containers"):
        RAY_JOB.check(body)


@pytest.mark.parametrize(
    ("annotations", "warned"),
    [
        ({"podset-topology-spreading": "{}"}, True),
        ({"elastic-job-scale-up-strategy": "partial"}, True),
        ({"elastic-job-scale-up-strategy": "atomic"}, False),
        ({"note": '{"kueue.x-k8s.io/priority-boost":"1"}'}, False),
    ],
)
def test_only_an_annotation_that_asks_for_an_alpha_feature_is_warned_of(annotations, warned):
    assert bool(alpha_features.in_job(msgspec.json.encode(job_asking(annotations)))) == warned
