"""The kinds that are described as data. The CRDs are minimal, and the tests play each kind's controller."""

import re
from pathlib import Path

import pytest
import yaml

from e2e.job_kinds import QUEUED, SAMPLES, child_of, crd, job, submit, suspended
from e2e.support import elastic, manifests
from e2e.support.api import condition, holds
from e2e.support.queueing import NODE_LABELS, Queue, gated, wait_for_running_pods, wait_until_it_waits, workload_of
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import config

HERE = Path(__file__).parent
MANUAL = (HERE.parent / "docs/reference/job-kinds.md").read_text()
DOCUMENTED = yaml.safe_load(re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[-1])


@pytest.fixture(scope="module", autouse=True)
def _every_kind_is_queued(cluster):
    """The operator starts before any of the CRDs exists."""
    everything = {"integrations": {"frameworks": list(config.FRAMEWORKS)}, "sluiceway": DOCUMENTED["sluiceway"]}
    with cluster.reconfigured(everything):
        for kind in SAMPLES:
            cluster.api.apply(crd(kind))
        yield
        for kind in SAMPLES:
            cluster.api.delete("CustomResourceDefinition", crd(kind)["metadata"]["name"])


def pod_specs(value):
    if isinstance(value, dict) and "containers" in value:
        return [value]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [found for each in inner for found in pod_specs(each)]


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_job_waits_starts_is_preempted_restarts_and_finishes_with_every_field_intact(api, unique, kind):
    sample, queue = SAMPLES[kind], Queue(api, unique, cpu=2)
    submitted = submit(api, job(kind))
    assert suspended(submitted) and contains(submitted["spec"], sample["job"]["spec"])
    wait_until_it_waits(api, "a")
    pod_sets = workload_of(api, "a")["spec"]["podSets"]
    assert [(each["name"], each["count"]) for each in pod_sets] == list(sample["podSets"].items())

    queue.set_quota(3)
    wait_for(lambda: not suspended(api.get(kind, "a")))
    started = api.get(kind, "a")["spec"]
    assert contains(started, sample["job"]["spec"])
    assert [each["nodeSelector"] for each in pod_specs(started)] == [NODE_LABELS] * len(pod_sets)
    api.patch_status(kind, "a", sample["running"])
    wait_for(lambda: holds(workload_of(api, "a"), "PodsReady"))

    queue.preempt(3)
    wait_for_equal(lambda: api.get(kind, "a")["spec"], submitted["spec"])
    assert holds(workload_of(api, "a"), "QuotaReserved") and not queue.preemptor_is_admitted()
    api.patch_status(kind, "a", sample["stopped"])
    wait_for(queue.preemptor_is_admitted)

    queue.make_way()
    wait_for_equal(lambda: api.get(kind, "a")["spec"], started)
    if "finished" in sample:
        api.patch_status(kind, "a", sample["finished"])
        wait_for(lambda: holds(workload_of(api, "a"), "Finished"))
        finished = condition(workload_of(api, "a"), "Finished")
        assert (finished["reason"], finished["message"]) == ("Succeeded", "done")
    else:
        api.delete(kind, "a")
    queue.wait_for_usage(0)


def test_jobs_of_every_kind_in_one_file_queue_in_its_order_and_an_old_job_cannot_jump_it(api, unique):
    queue = Queue(api, unique, cpu=0)
    api.patch("ClusterQueue", queue.name, {"spec": {"queueingStrategy": "StrictFIFO"}})
    for kind in SAMPLES:
        wait_for(lambda kind=kind: api.kubectl("create", "--dry-run=server", "-f-", stdin=job(kind)))
    api.create(manifests.job("labelled-last", None, suspend=True))
    jobs = [job(kind, f"{kind.lower()}-job") for kind in SAMPLES]
    jobs.insert(1, manifests.job("batch", "q"))
    jobs.insert(3, manifests.manifest("v1", "Pod", "pod", QUEUED, spec=manifests.pod_template()["spec"]))
    wait_for(lambda: api.find("ServiceAccount", "default"))
    api.kubectl("create", "-f-", stdin=yaml.safe_dump_all(jobs))
    api.patch("Job", "labelled-last", {"metadata": {"labels": QUEUED}})

    def place(workload):
        return workload["metadata"]["creationTimestamp"], workload["status"]["arrivalVersion"]

    def line():
        return [one["metadata"]["ownerReferences"][0]["name"] for one in sorted(api.list("Workload"), key=place)]

    wait_for_equal(line, [*(one["metadata"]["name"] for one in jobs), "labelled-last"])


def test_a_fractional_quantity_is_taken_although_the_crd_wants_a_string(api, unique):
    definition = crd("XGBoostJob")
    amount = {"x-kubernetes-int-or-string": True}
    schema = {"type": "object", "additionalProperties": amount}
    for field in reversed(
        ["spec", "xgbReplicaSpecs", "Master", "template", "spec", "containers", "resources", "requests"]
    ):
        schema = {"type": "array", "items": schema} if field == "containers" else schema
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True, "properties": {field: schema}}
    name = definition["metadata"]["name"]
    (version,) = definition["spec"]["versions"]
    api.patch(
        "CustomResourceDefinition", name, {"spec": {"versions": [version | {"schema": {"openAPIV3Schema": schema}}]}}
    )
    made = manifests.pod_template()
    made["spec"]["containers"][0]["resources"] = {"requests": {"cpu": 0.5}}
    manifest = job("XGBoostJob") | {"spec": {"xgbReplicaSpecs": {"Master": {"template": made}}}}
    unqueued = manifest | {"metadata": {"name": "unqueued"}}
    wait_for(
        lambda: "requests.cpu" in api.kubectl("create", "--dry-run=server", "-f-", stdin=unqueued, check=False).stderr
    )

    queue = Queue(api, unique, cpu=1)
    api.create(manifest)
    queue.wait_for_usage("500m")


def test_each_kind_that_can_be_failed_ends_at_the_policys_limit(api, unique):
    queue = Queue(api, unique, cpu=99)
    limit = {"runTime": {"maxSeconds": 1}}
    api.create(manifests.manifest("sluiceway.dev/v1alpha1", "QueuePolicy", queue.name, spec=limit))
    wait_for(lambda: holds(api.get("QueuePolicy", queue.name), "Active"))
    kinds = ["JobSet", "RayJob", "MPIJob", "PyTorchJob", "TFJob", "XGBoostJob", "PaddleJob", "JAXJob"]
    for kind in kinds:
        submit(api, job(kind, kind.lower()))
    for kind in kinds:
        finished = wait_for(lambda kind=kind: condition(workload_of(api, kind.lower()), "Finished"))
        assert finished["reason"] == "Failed" and "which QueuePolicy" in finished["message"]


def test_the_children_of_a_queued_job_are_not_charged_again_and_stop_with_it(api, unique):
    queue = Queue(api, unique, cpu=3)
    parent = submit(api, job("RayJob"))
    wait_for(lambda: not suspended(api.get("RayJob", "a")))
    cluster = submit(api, job("RayCluster", "child", ownerReferences=child_of(parent)))
    assert not suspended(cluster)
    metadata = {"name": "grandchild", "labels": QUEUED, "ownerReferences": child_of(cluster)}
    wait_for(lambda: api.find("ServiceAccount", "default"))
    assert not gated(api.create({"apiVersion": "v1", "kind": "Pod", **manifests.pod_template(), "metadata": metadata}))

    queue.preempt(3)
    wait_for(lambda: suspended(api.get("RayCluster", "child")))
    assert sorted(each["metadata"]["name"][:6] for each in api.list("Workload")) == ["rayjob", "urgent"]


def test_a_restart_stops_no_job_and_replaces_no_workload(api, unique, cluster):
    queue = Queue(api, unique, cpu=3)
    submit(api, job("JAXJob"))
    api.create(manifests.job("b", "q"))
    wait_for(lambda: not suspended(api.get("JAXJob", "a")))
    wait_until_it_waits(api, "b")
    before = {each["metadata"]["uid"] for each in api.list("Workload")}
    generation = api.get("JAXJob", "a")["metadata"]["generation"]

    cluster.operator.stop()
    cluster.operator.start()
    queue.set_quota(4)
    wait_for(lambda: not suspended(api.get("Job", "b")))
    assert {each["metadata"]["uid"] for each in api.list("Workload") if not holds(each, "Finished")} == before
    assert api.get("JAXJob", "a")["metadata"]["generation"] == generation


def test_a_crd_can_be_removed_and_come_back(api, unique, cluster):
    queue = Queue(api, unique, cpu=3)
    submit(api, job("PaddleJob"))
    queue.wait_for_usage(3)
    name = crd("PaddleJob")["metadata"]["name"]
    cluster.api.delete("CustomResourceDefinition", name)
    wait_for(lambda: not api.find("CustomResourceDefinition", name))
    queue.wait_for_usage(0)

    cluster.api.apply(crd("PaddleJob"))
    submit(api, job("PaddleJob", "b"))
    wait_for(lambda: not suspended(api.get("PaddleJob", "b")))


@pytest.mark.parametrize("kind", ["RayCluster", "RayJob"])
def test_rays_autoscaler_grows_and_shrinks_a_cluster_within_quota(api, unique, kind):
    queue = Queue(api, unique, cpu=4)
    spec = {
        "enableInTreeAutoscaling": True,
        "headGroupSpec": {"template": manifests.pod_template()},
        "workerGroupSpecs": [
            {"groupName": "gpu", "replicas": 0, "maxReplicas": 9, "template": manifests.pod_template()}
        ],
    }
    if kind == "RayJob":
        spec = {"shutdownAfterJobFinishes": True, "submissionMode": "HTTPMode", "rayClusterSpec": spec}
    submit(api, job(kind, annotations=elastic.ELASTIC) | {"spec": spec})
    wait_for(lambda: not suspended(api.get(kind, "a")))
    if kind == "RayJob":
        parent = api.get(kind, "a")
        child = job("RayCluster", "a", annotations=elastic.ELASTIC, ownerReferences=child_of(parent))
        submit(api, child | {"spec": parent["spec"]["rayClusterSpec"]})
        api.patch_status(kind, "a", {"jobDeploymentStatus": "Running", "rayClusterName": "a"})
    wait_for(lambda: api.find("ServiceAccount", "default"))
    ray = elastic.Ray(api, "a")
    ray.add_pods("head")
    wait_for_running_pods(api, 1)
    queue.wait_for_usage("1500m")  # with the autoscaler's container

    ray.autoscale(2)
    ray.add_pods("gpu", "gpu")
    wait_for_running_pods(api, 3)
    ray.autoscale(3)
    ray.add_pods("gpu")
    wait_for_equal(
        lambda: (elastic.live_slices(api), elastic.names(elastic.gated_pods(api))),
        ([([1, 2], True), ([1, 3], False)], {"gpu-4"}),
    )

    ray.autoscale(1)
    api.delete("Pod", "gpu-4")
    api.delete("Pod", "gpu-3")
    wait_for_equal(lambda: elastic.live_slices(api), [([1, 1], True)])
    queue.wait_for_usage("2500m")
    for name in elastic.names(api.list("Pod")):
        api.delete("Pod", name)
