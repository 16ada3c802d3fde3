"""No object that the API server accepts stops the operator, or the commands that read the cluster."""

import contextlib
import json
import random

import pytest

from e2e import test_job_kinds
from e2e.support import commands, manifests
from e2e.support.api import ApiError, condition, holds
from e2e.support.queueing import Queue, wait_until_it_waits, warnings_about
from e2e.support.waiting import wait_for
from sluiceway.api import crds, limits, nesting
from tests.api import test_times
from tests.extremes import generator

TOO_DEEP = "nested more than 100 levels deep"
JOB_SET = "jobset.x-k8s.io/v1alpha2/JobSet"
API_VERSIONS = {"LimitRange": "v1", "RuntimeClass": "node.k8s.io/v1", "QueuePolicy": "sluiceway.dev/v1alpha1"}


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    """Its own, since the tests' client cannot list what is stored here."""
    config = {"integrations": {"frameworks": ["batch/job", "jobset.x-k8s.io/jobset"]}}
    private = make_module_cluster(config, controllers=False, with_nodes=False)
    private.api.apply(test_job_kinds.crd("JobSet"))
    return private


def send(api, method, path, body):
    content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
    api.request(method, path, data=generator.encoded(body), headers={"Content-Type": content_type})


def create(api, body):
    send(api, "POST", api.path(f"{body['apiVersion']}/{body['kind']}"), body)


def read(api, kind, name):
    return nesting.decode(api.request("GET", api.path(kind, name)).content)


def assert_all_goes_on(cluster, api, *explained):
    """With the objects still stored: as they arrived by watch, and as they are listed after a restart."""
    for name in ("watched", "listed"):
        if name == "listed":
            cluster.check()
            cluster.operator.stop()
            cluster.operator.start()
        api.create(manifests.job(name, "q"))
        wait_for(lambda: api.get("Job", name)["spec"]["suspend"] is False)  # noqa: B023
    assert cluster.metrics().value("sluiceway_admitting") == 1
    for command in (["queues"], ["workloads"], ["snapshot"], *(["explain", each] for each in explained)):
        commands.run(cluster.kubeconfig, *command, "-n", api.namespace, status=3 if "explain" in command else 0)


def deep_jobs(name):
    job, job_set = manifests.job(name, "q"), json.loads(json.dumps(test_job_kinds.job("JobSet", name)))
    # A built-in kind drops unknown fields, and keeps this one as it is given.
    fields = json.loads('{"f:a":' * 150 + "{}" + "}" * 150)
    owned = {"manager": "m", "operation": "Update", "apiVersion": "batch/v1", "fieldsType": "FieldsV1"}
    job["metadata"]["managedFields"] = [owned | {"fieldsV1": fields}]
    job_set["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]["spec"]["surprise"] = generator.nested(1100)
    return job, job_set


def test_deep_nesting(cluster, api, unique):
    queue = Queue(api, unique, 10)
    workload = manifests.workload("deep", "q")
    workload["spec"]["podSets"][0]["template"]["spec"]["unknown"] = generator.nested(9000)
    create(api, workload)
    status = {"status": {"pendingWorkloadsStatus": {"a": generator.nested(1100)}}}
    send(api, "PATCH", api.path("ClusterQueue", f"{queue.name}/status"), status)
    wait_for(lambda: TOO_DEEP in condition(read(api, "Workload", "deep"), "QuotaReserved")["message"])

    test_job_kinds.submit(api, test_job_kinds.job("JobSet", "sound"))
    for job in deep_jobs("refused"):
        with pytest.raises(ApiError, match=f"this {job['kind']} is {TOO_DEEP}"):
            create(api, job)

    job_set = deep_jobs("stored")[1]
    job_set["spec"]["suspend"] = True
    create(api, job_set | {"metadata": {"name": "unqueued"}})
    with pytest.raises(ApiError, match=TOO_DEEP):
        send(api, "PATCH", api.path(JOB_SET, "unqueued"), {"metadata": {"labels": {manifests.QUEUE_LABEL: "q"}}})

    # One that got in past the webhook is left as it is, and can still be edited.
    cluster.operator.unregister_webhooks()
    wait_for(lambda: _accepted(api, job_set))
    cluster.operator.register_webhooks()
    wait_for(lambda: TOO_DEEP in warnings_about(api, "stored"))
    assert_all_goes_on(cluster, api, "workload/deep", "jobset/stored")
    send(api, "PATCH", api.path(JOB_SET, "stored"), {"metadata": {"annotations": {"edited": "yes"}}})
    assert b"[" * 1100 + b"]" * 1100 in api.request("GET", api.path(JOB_SET, "stored")).content


def _accepted(api, body):
    try:
        create(api, body)
    except ApiError as error:
        raise AssertionError(error) from error
    return True


def test_times_cohort_chains_and_resource_names(cluster, api, unique):
    queue = Queue(api, unique, 0)
    for number, time in enumerate(test_times.STORED):
        api.create(manifests.workload(f"w{number}", "q", maximumExecutionTimeSeconds=2**31 - 1))
        api.patch_status("Workload", f"w{number}", {"requeueState": {"requeueAt": time}})
    queue.set_quota(100)
    for number, meant in enumerate(test_times.STORED.values()):
        if meant == test_times.LAST:
            wait_for(lambda: meant in condition(api.get("Workload", f"w{number}"), "QuotaReserved")["message"])  # noqa: B023
        else:
            wait_for(lambda: holds(api.get("Workload", f"w{number}"), "Admitted"))  # noqa: B023
    admitted = api.get("Workload", "w0")["status"]["conditions"]
    api.patch_status("Workload", "w0", {"conditions": [c | {"lastTransitionTime": test_times.LAST} for c in admitted]})

    chain = [unique(f"c{level}") for level in range(limits.COHORT_LEVELS + 1)]
    for parent, name in zip(chain, chain[1:], strict=False):  # noqa: RUF007
        api.create(manifests.manifest(manifests.KUEUE, "Cohort", name, spec={"parentName": parent}))
    api.create_all(
        manifests.cluster_queue(unique("far"), {}, cohortName=chain[-1]), manifests.local_queue("far", unique("far"))
    )
    api.create(manifests.job("far", "far"))
    wait_until_it_waits(api, "far")
    wait_for(lambda: condition(api.get("Cohort", chain[-1]), "Active")["reason"] == "CohortTooDeep")

    api.create(manifests.job("wide", "q", {f"example.com/r{number}": 1 for number in range(5000)}))
    wait_for(lambda: "more than 256 resources" in warnings_about(api, "wide"))
    assert_all_goes_on(cluster, api, "job/far", "job/wide")
    assert "example.com/r" not in cluster.metrics().text


def test_generated_objects(cluster, api, unique):
    Queue(api, unique, 10)
    tenant = api.within(unique("tenant"))
    api.create(manifests.namespace(tenant.namespace))
    sound = generator.sound_objects()
    for body in sound:
        metadata = {"name": body["metadata"]["name"]}
        create(tenant, body | {"apiVersion": API_VERSIONS.get(body["kind"], manifests.KUEUE), "metadata": metadata})
    extremes, accepted = generator.Generator(0), 0
    for _ in range(150):
        body = extremes.random.choice(sound)
        kind, name = body["kind"], body["metadata"]["name"]
        to_status = (
            kind in crds.SERVED and "status" in generator.SCHEMAS[kind]["properties"] and extremes.random.random() < 0.5
        )
        edited = extremes.distorted(read(tenant, kind, name), "status" if to_status else None)
        with contextlib.suppress(ApiError):  # a rule beyond the schema
            send(tenant, "PATCH", tenant.path(kind, name + "/status" * to_status), edited | {"metadata": {}})
            accepted += 1
    chance = random.Random(0)
    for number in range(40):
        job = (manifests.job("a", "one", count=2), test_job_kinds.job("JobSet"))[number % 2]
        job |= {"metadata": {"name": f"job-{number}", "labels": {manifests.QUEUE_LABEL: "two"}}}
        with contextlib.suppress(ApiError):
            create(tenant, generator.distorted_job(chance, job))
            accepted += 1
    assert accepted > 90
    assert_all_goes_on(cluster, api)
    commands.run(cluster.kubeconfig, "workloads", "-A")
    assert "Could not take in an object" not in cluster.operator.process.log.read_text()
