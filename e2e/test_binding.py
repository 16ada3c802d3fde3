"""Whatever is admitted, kube-scheduler binds, and a Pod that a node refuses goes elsewhere. Installed by the chart."""

import functools
import json
import os

import pytest

from e2e.support import deployed, manifests, queueing, racks, ruled_jobs, versions
from e2e.support.api import condition, holds
from e2e.support.racks import GPU, HOSTNAME, INDEX
from e2e.support.waiting import wait_for, wait_for_equal

SEEDS = range(int(os.environ.get("SLUICEWAY_BINDING_SEEDS", "1")))
MAPPINGS = [{"name": "devices", "deviceClassNames": ["devices"]}]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    gates = ["--feature-gates=DRAExtendedResource=true"] if versions.DRA else []
    with deployed.plain_cluster(tmp_path_factory.mktemp("binding"), *gates) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    cluster.api.create(manifests.namespace(deployed.NAMESPACE))
    values = "--set=replicas=1", f"--set-json=config.resources.deviceClassMappings={json.dumps(MAPPINGS)}"
    kinds = "--set=config.integrations.frameworks={batch/job,pod,statefulset}"
    deployed.helm(cluster, "install", "sluiceway", "charts/sluiceway", *values, kinds)
    with deployed.Deployed(cluster) as running:
        running.follow()
        yield running


@pytest.fixture(autouse=True)
def _within_its_rights(release):
    yield
    assert release.refusals() == []


def admitted_at_rest(api, jobs):
    """The jobs that are admitted, once each of the others has been told why it waits and every Pod runs."""
    workloads = {workload["metadata"]["ownerReferences"][0]["name"]: workload for workload in api.list("Workload")}
    assert workloads.keys() == jobs
    assert all(condition(workload, "QuotaReserved") for workload in workloads.values())
    admitted = {name for name, workload in workloads.items() if holds(workload, "Admitted")}
    pods = [pod for pod in api.list("Pod") if "job-name" in pod["metadata"]["labels"]]
    waiting = {pod["metadata"]["name"]: pod["status"] for pod in pods if pod["status"]["phase"] != "Running"}
    assert not waiting, waiting
    assert len(pods) == sum(workloads[name]["spec"]["podSets"][0]["count"] for name in admitted)
    return admitted


@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_is_admitted_is_bound_where_it_was_first_placed(api, unique, seed):
    generate = ruled_jobs.Generator(seed, unique)
    api.create_all(
        *generate.cluster(),
        racks.topology(unique("racks")),
        manifests.flavor(unique("racked"), nodeLabels={"pool": unique("pool")}, topologyName=unique("racks")),
        manifests.cluster_queue(unique("racked"), {unique("racked"): {GPU: 999, "devices": 999}}),
        manifests.local_queue("q", unique("racked"), stopPolicy="Hold"),
    )
    wait_for(lambda: api.find("ServiceAccount", "default"))
    api.create_all(*(generate.stranger(f"stranger-{number}") for number in range(4)))
    wait_for(lambda: all(claim["status"]["phase"] == "Bound" for claim in api.list("PersistentVolumeClaim")))
    api.patch("LocalQueue", "q", {"spec": {"stopPolicy": "None"}})
    api.create_all(*(generate.job(f"job-{number}") for number in range(27)))
    jobs = set(generate.used)
    ran = wait_for(lambda: admitted_at_rest(api, jobs))
    assert 0 < len(ran) < len(jobs)

    # Pods that others are beside stay, since nobody can foresee that a partner goes while a Pod is on its way to it.
    for name in jobs - ran:
        if "beside others" in generate.used[name]:
            api.delete("Job", name)
            jobs.remove(name)
    wait_for(lambda: admitted_at_rest(api, jobs))
    for name in sorted(ran)[::2]:
        api.delete("Job", name)
        jobs.remove(name)
    ran |= wait_for(lambda: admitted_at_rest(api, jobs))
    assert not any("avoidedNodes" in workload["status"] for workload in api.list("Workload"))
    assert not api.list("v1/Event", fieldSelector="reason=NodeReplaced")
    assert not api.list("v1/Event", fieldSelector="reason=EvictedDueToNodeFailures")
    kinds = set().union(*(generate.used[name] for name in ran))
    print(f"seed {seed}: {len(ran)} of {len(generate.used)} jobs ran, with {sorted(kinds)}")
    assert len(kinds) >= len(generate.KINDS) - 2


def test_an_unschedulable_pod_goes_elsewhere_or_its_job_gives_the_quota_back(api, unique):
    """A Job's controller adds the index label, and placement does not foresee it."""
    hall = racks.Racks(api, unique, a1=2, a2=2)
    indexed = {"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": {INDEX: "0"}}}
    shy = manifests.pod_template({}, nodeName=hall.node("a1"), **ruled_jobs.affinity("podAntiAffinity", indexed))
    shy["metadata"]["name"] = "shy"
    api.create({"apiVersion": "v1", "kind": "Pod", **shy})
    moves = racks.job("moves", 1)
    moves["spec"]["backoffLimit"] = 0
    api.create(moves)
    wait_for_equal(lambda: hall.placed("moves"), {"a1": 1})
    api.create(racks.job("stuck", 1, nodeSelector={HOSTNAME: hall.node("a1")}))

    wait_for_equal(lambda: hall.running("job-name=moves"), ["a2"])
    (avoided,) = queueing.workload_of(api, "moves")["status"]["avoidedNodes"]
    assert avoided["name"] == hall.node("a1") and "anti-affinity" in avoided["message"]
    assert not api.get("Job", "moves")["status"].get("failed")
    wait_for(lambda: "admission" not in queueing.workload_of(api, "stuck")["status"])
    assert condition(queueing.workload_of(api, "stuck"), "Evicted")["reason"] == "NodeFailures"


def end_a_pod(api, job, **status):
    pod = min(queueing.running_pods(api, f"job-name={job}"), key=lambda pod: pod["spec"]["nodeName"])
    api.patch_status("Pod", pod["metadata"]["name"], status)


def test_pods_that_end_on_a_troubled_node(api, unique):
    """One that succeeds needs no place. One that fails, or that the kubelet rejects, is replaced on another node."""
    hall = racks.Racks(api, unique, a1=1, a2=1, b1=2, c1=1)
    for name, count, rack in (("succeeds", 2, "a"), ("fails", 2, "b"), ("rejected", 1, "c")):
        api.create(racks.job(name, count, nodeSelector={racks.RACK: rack}))
        queueing.wait_for_running_pods(api, count, f"job-name={name}")
    pool = {"pool": unique("pool")}
    api.create_all(*(racks.node(unique(host), {racks.RACK: host[0], **pool}, {GPU: 1}) for host in ("b2", "c2")))
    for host in ("a1", "b1"):
        api.kubectl("cordon", hall.node(host))
        wait_for(lambda host=host: api.get("Node", hall.node(host))["spec"]["taints"])
    end_a_pod(api, "succeeds", phase="Succeeded")
    end_a_pod(api, "fails", phase="Failed")
    end_a_pod(api, "rejected", phase="Failed", reason="UnexpectedAdmissionError", message="Pod was rejected: no GPU")

    wait_for_equal(lambda: sorted(hall.running("job-name=fails")), ["b1", "b2"])
    wait_for_equal(lambda: hall.running("job-name=rejected"), ["c2"])
    assert hall.running("job-name=succeeds") == ["a2"]
    assert not any(condition(workload, "Evicted") for workload in api.list("Workload"))


def test_a_node_on_which_three_jobs_fail_in_a_row_is_avoided(api, unique):
    hall = racks.Racks(api, unique, a1=1, a2=1)
    for name in ("first", "second", "third"):
        api.create(manifests.job(name, "q", template=racks.template(run_seconds=0, exit_code=1)))
        wait_for(lambda name=name: holds(queueing.workload_of(api, name), "Finished"))
        assert hall.placed(name) == {"a1": 1}
    (avoided,) = wait_for(lambda: api.get("Topology", unique("racks"))["status"]["avoidedNodes"])
    assert (avoided["name"], avoided["namespace"]) == (hall.node("a1"), api.namespace)
    api.create(racks.job("next", 1))
    wait_for_equal(lambda: hall.running("job-name=next"), ["a2"])


@versions.DRA.needed
def test_pods_run_on_nodes_whose_gpus_come_from_a_dra_driver(api, unique):
    hall = racks.Racks(api, unique, a1=0, a2=0)
    for host in ("a1", "a2"):
        api.patch_status("Node", hall.node(host), {"allocatable": {GPU: None}})
    gpus = manifests.manifest(ruled_jobs.DRA, "DeviceClass", "gpus", spec={"extendedResourceName": GPU})
    api.create_all(gpus, *(ruled_jobs.devices(hall.node(host), ["large"]) for host in ("a1", "a2")))
    api.create(racks.job("job", 2))
    wait_for_equal(lambda: hall.running("job-name=job"), ["a1", "a2"])


def test_the_pods_of_a_stateful_set_keep_apart_also_when_one_leaves_a_cordoned_node(api, unique):
    hall = racks.Racks(api, unique, a1=2, a2=2, a3=2)
    apart = ruled_jobs.affinity("podAntiAffinity", ruled_jobs.term(racks.HOSTNAME, "app", "web"))
    template = racks.template(restartPolicy="Always", **apart)
    template["metadata"]["labels"] = {"app": "web"}
    spec = {"replicas": 2, "selector": {"matchLabels": {"app": "web"}}, "template": template}
    api.create(manifests.manifest("apps/v1", "StatefulSet", "web", {manifests.QUEUE_LABEL: "q"}, spec=spec))
    running = functools.partial(hall.running, "app=web", "apps.kubernetes.io/pod-index")
    wait_for_equal(running, ["a1", "a2"])
    api.kubectl("cordon", hall.node("a1"))
    api.delete("Pod", "web-0")
    wait_for_equal(running, ["a3", "a2"])
