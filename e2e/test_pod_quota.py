"""Quota holds for the Pods that really run. The operator is installed by the chart, and has only the chart's RBAC."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from e2e import job_kinds
from e2e.support import deployed, injector, manifests, racks, versions
from e2e.support.api import ApiError, condition, holds
from e2e.support.queueing import (
    NODE_LABELS,
    PREFIX,
    Queue,
    drain,
    gated,
    running_pods,
    wait_for_running_pods,
    wait_until_it_waits,
    warnings_about,
    workload_of,
)
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import names, quantity, times
from sluiceway.jobs import keys
from sluiceway.sandbox import nodes, pods

pytestmark = pytest.mark.usefixtures("rbac_refuses_the_operator_nothing")

FRAMEWORKS = ["batch/job", "pod", "statefulset", "ray.io/rayjob", "kubeflow.org/pytorchjob"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("pod-quota")) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    cluster.api.create_all(
        manifests.namespace(deployed.NAMESPACE), *map(job_kinds.crd, ("RayJob", "RayCluster", "PyTorchJob"))
    )
    values = "replicas=1", f"config.integrations.frameworks={json.dumps(FRAMEWORKS)}"
    deployed.helm(cluster, "install", "sluiceway", "charts/sluiceway", *(f"--set-json={each}" for each in values))
    with deployed.Deployed(cluster) as running:
        running.follow()
        yield running


@pytest.fixture(scope="module", autouse=True)
def stranded(cluster, release):
    """The queue of a Job that is preempted on a dead node. The other tests run while its time passes."""
    api = cluster.api.within("stranded")
    api.create_all(manifests.namespace("stranded"), nodes.node("doomed", {"doomed": "true"}))
    api.kubectl("taint", "node", "doomed", "doomed:NoSchedule")
    queue = Queue(api, lambda name: f"stranded-{name}", cpu=1)
    there = {"nodeSelector": {"doomed": "true"}, "tolerations": [{"key": "doomed", "operator": "Exists"}]}
    api.create(manifests.job("a", "q", template=manifests.pod_template(terminationGracePeriodSeconds=1, **there)))
    wait_for_running_pods(api, 1)
    api.kubectl("taint", "node", "doomed", f"{nodes.UNREACHABLE}:NoSchedule")
    wait_for(lambda: not holds(api.get("Node", "doomed"), "Ready"))
    queue.preempt(1)
    return queue


@pytest.fixture(scope="module", autouse=True)
def drained_on_a_dead_node(cluster, release):
    """The client of a Job whose Pod was evicted from a dead node. The other tests run while its time passes."""
    api = cluster.api.within("drained")
    api.create_all(manifests.namespace("drained"), nodes.node("dying", {"dying": "true"}))
    api.kubectl("taint", "node", "dying", "dying:NoSchedule")
    Queue(api, lambda name: f"drained-{name}", cpu=1)
    there = {"nodeSelector": {"dying": "true"}, "tolerations": [{"key": "dying", "operator": "Exists"}]}
    template = manifests.pod_template(terminationGracePeriodSeconds=1, **there)
    api.create(manifests.job("a", "q", template=template, backoffLimit=1))
    wait_for_running_pods(api, 1)
    api.kubectl("taint", "node", "dying", f"{nodes.UNREACHABLE}:NoSchedule")
    wait_for(lambda: not holds(api.get("Node", "dying"), "Ready"))
    drain(api, api.list("Pod")[0]["metadata"]["name"])
    api.create(
        nodes.node("spare", {"dying": "true"}) | {"spec": {"taints": [{"key": "dying", "effect": "NoSchedule"}]}}
    )
    return api


@pytest.fixture
def injecting(cluster, api):
    with injector.running(cluster.plane, api):
        yield


class History:
    """The namespace's Pods in the order in which the API server stored their changes."""

    def __init__(self, api):
        self._api = api
        self._since = api.request("GET", api.path("Pod")).json()["metadata"]["resourceVersion"]

    def most_cpus(self):
        """The most that were ever requested at once, by the LocalQueue that the Pods were started in."""
        query = {"watch": "true", "resourceVersion": self._since, "timeoutSeconds": "1"}
        now, most = {}, {}
        for line in self._api.request("GET", self._api.path("Pod"), params=query).iter_lines():
            kind, pod = json.loads(line)["type"], json.loads(line)["object"]
            if queue := pod["metadata"].get("labels", {}).get(PREFIX + "local-queue-name"):
                unbound = "deletionTimestamp" in pod["metadata"] and "nodeName" not in pod["spec"]
                over = kind == "DELETED" or unbound or pod["status"]["phase"] in ("Succeeded", "Failed")
                sizes = [container["resources"]["requests"]["cpu"] for container in pod["spec"]["containers"]]
                cpus = sum(map(quantity.nanos, sizes)) / quantity.NANO
                waits = pod["spec"].get("schedulingGates")
                now.setdefault(queue, {})[pod["metadata"]["uid"]] = 0 if over or waits else cpus
                most[queue] = max(most.get(queue, 0), sum(now[queue].values()))
        return most


def slow_job(name, queue, count, seconds, **fields):
    return manifests.job(name, queue, count=count, template=manifests.pod_template(stop_seconds=seconds), **fields)


def wait_for_pods_of(api, job, count):
    wait_for_running_pods(api, count, f"job-name={job}")


def job_with_sidecars(name, queue="q", count=1, **fields):
    template = manifests.pod_template()
    template["metadata"]["labels"] = dict(injector.LABELS)
    return manifests.job(name, queue, count=count, template=template, **fields)


def held(api):
    return [pod for pod in api.list("Pod") if {"name": keys.QUOTA_GATE} in pod["spec"].get("schedulingGates", [])]


def let_stop(api, pod):
    api.patch("Pod", pod["metadata"]["name"], {"metadata": {"annotations": {pods.STOP_SECONDS: "0"}}})


def written_by_the_operator(pod):
    return any(entry["manager"] == names.FIELD_MANAGER for entry in pod["metadata"]["managedFields"])


def pod_like(template, name, owner):
    """As the job's controller would make it."""
    metadata = template["metadata"] | {"name": name, "ownerReferences": job_kinds.child_of(owner)}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


def started(api, kind):
    job_kinds.submit(api, job_kinds.job(kind))
    wait_for(lambda: not job_kinds.suspended(api.get(kind, "a")))
    return api.get(kind, "a")


def resize(api, name, cpu):
    patch = {"spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": str(cpu)}}}]}}
    return api.kubectl("patch", "pod", name, "--subresource=resize", "--patch", json.dumps(patch), check=False)


def stateful_set(labels=job_kinds.QUEUED, **spec):
    template = manifests.pod_template(restartPolicy="Always")
    template["metadata"] = {"labels": {"app": "web"}}
    spec = {"replicas": 1, "selector": {"matchLabels": {"app": "web"}}, "template": template, **spec}
    return manifests.manifest("apps/v1", "StatefulSet", "web", labels, spec=spec)


def pod(name, group=None, **annotations):
    annotations = {PREFIX + key.replace("_", "-"): value for key, value in annotations.items()}
    if group:
        annotations |= {PREFIX + "pod-group-name": group, PREFIX + "pod-group-total-count": "1"}
    metadata = {"name": name, "labels": job_kinds.QUEUED, "annotations": annotations}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": manifests.pod_template()["spec"]}


def test_a_job_preempted_as_its_first_pod_appears_keeps_its_quota_until_the_last_has_stopped(api, unique):
    queue, history = Queue(api, unique, cpu=30), History(api)
    api.create(slow_job("victim", "q", 30, seconds=6))
    wait_for(lambda: api.list("Pod", limit=1))
    api.create(manifests.job("urgent", "q", {"cpu": 30}, labels={PREFIX + "priority-class": queue.urgent}))
    wait_for(lambda: api.list("Pod", labelSelector="job-name=urgent"))
    assert history.most_cpus() == {"q": 30}


def test_however_a_job_is_deleted_or_suspended_the_next_pods_wait_for_its_own(api, unique):
    ways = {"background": "Background", "foreground": "Foreground", "finalizer": "Background", "orphan": "Orphan"}
    history = History(api)
    api.create(manifests.flavor(unique("flavor")))
    for name in (*ways, "suspended"):
        job = slow_job(name, name, 3, seconds=4)
        job["metadata"]["finalizers"] = ["example.com/keep"] if name == "finalizer" else []
        quotas = {unique("flavor"): {"cpu": 3}}
        api.create_all(manifests.cluster_queue(unique(name), quotas), manifests.local_queue(name, unique(name)), job)
    wait_for_running_pods(api, 15)
    first = {each["metadata"]["name"] for each in running_pods(api)}

    api.patch("Job", "suspended", {"spec": {"suspend": True}})
    for name, policy in ways.items():
        api.create(manifests.job(f"after-{name}", name, count=3))
        api.delete("Job", name, propagationPolicy=policy)
    for name in ways:
        wait_for_pods_of(api, f"after-{name}", 3)
        wait_for(lambda name=name: all(holds(each, "Finished") for each in api.workloads_of(name)))
    wait_for_equal(lambda: len({each["metadata"]["name"] for each in running_pods(api)} - first), 15)
    assert history.most_cpus() == dict.fromkeys((*ways, "suspended"), 3)
    api.patch("Job", "finalizer", {"metadata": {"finalizers": None}})


def test_a_new_operator_holds_the_quota_of_a_job_that_was_deleted_while_none_ran(api, unique, release):
    queue, history = Queue(api, unique, cpu=1), History(api)
    api.create(slow_job("old", "q", 1, seconds="never"))
    wait_for_running_pods(api, 1)
    api.create(manifests.job("new", "q"))
    wait_until_it_waits(api, "new")
    (old,) = api.list("Pod")

    release.stop(*release.replicas)
    api.delete("Job", "old", propagationPolicy="Orphan")
    wait_for(lambda: not api.find("Job", "old"))
    release.api.delete("Pod")
    release.follow()

    wait_for(lambda: api.get("Pod", old["metadata"]["name"])["metadata"]["deletionTimestamp"])
    queue.wait_for_usage(1)
    api.patch("Pod", old["metadata"]["name"], {"metadata": {"annotations": {pods.STOP_SECONDS: "0"}}})
    wait_for_pods_of(api, "new", 1)
    assert history.most_cpus() == {"q": 1}


@versions.POD_RESIZING.needed
def test_a_pod_can_shrink_in_place_but_not_grow_or_lose_its_marks(api, unique):
    queue = Queue(api, unique, cpu=4)
    api.create_all(manifests.job("job", "q"), pod("single"), pod("member", "group"), stateful_set())
    wait_for_running_pods(api, 4)
    before = {each["metadata"]["name"]: each["metadata"]["uid"] for each in running_pods(api)}
    for name in before:
        assert "its request for cpu cannot be raised" in resize(api, name, 8).stderr
        assert resize(api, name, "500m").returncode == 0
        with pytest.raises(ApiError, match="cannot be changed"):
            api.patch("Pod", name, {"metadata": {"labels": {PREFIX + "podset": None}}})

    api.create_all(pod("waiting"), pod("waiting-member", "another"))
    assert "cannot be resized" in resize(api, "waiting-member", "500m").stderr
    assert resize(api, "waiting", 2).returncode == 0
    resized = api.get("Pod", "waiting")["spec"]["containers"]
    wait_for_equal(lambda: workload_of(api, "waiting")["spec"]["podSets"][0]["template"]["spec"]["containers"], resized)
    assert {each["metadata"]["name"]: each["metadata"]["uid"] for each in running_pods(api)} == before
    queue.wait_for_usage(4)


@pytest.mark.parametrize("state", ["ValidationFailed", "Complete"])
def test_a_ray_job_that_has_ended_is_charged_while_its_cluster_runs(api, unique, state):
    queue = Queue(api, unique, cpu=3)
    job = started(api, "RayJob")
    spec = job["spec"]["rayClusterSpec"]
    child = api.create(job_kinds.job("RayCluster", "child", ownerReferences=job_kinds.child_of(job)) | {"spec": spec})
    api.create(pod_like(spec["headGroupSpec"]["template"], "head", child))
    wait_for_running_pods(api, 1)

    api.patch_status("RayJob", "a", {"jobDeploymentStatus": state})
    if state == "Complete":  # ttlSecondsAfterFinished passes
        api.create(manifests.job("next", "q"))
        wait_until_it_waits(api, "next")
        api.delete("Pod", "head")
    else:
        queue.preempt(3)
        wait_for(queue.preemptor_is_admitted)
        assert api.get("RayCluster", "child")["spec"]["suspend"] and not running_pods(api)
    wait_for(lambda: holds(workload_of(api, "a"), "Finished"))


def test_a_ray_job_that_waits_for_its_user_can_be_preempted(api, unique):
    queue = Queue(api, unique, cpu=3)
    started(api, "RayJob")
    api.patch_status("RayJob", "a", {"jobDeploymentStatus": "Waiting"})
    queue.preempt(3)
    wait_for_equal(lambda: api.get("RayJob", "a")["status"]["jobDeploymentStatus"], "Suspending")
    api.patch_status("RayJob", "a", {"jobDeploymentStatus": "Suspended"})
    wait_for(queue.preemptor_is_admitted)


def test_a_running_pytorch_job_cannot_be_scaled_up_and_is_charged_for_the_workers_that_outlive_it(api, unique):
    queue = Queue(api, unique, cpu=3)
    job = started(api, "PyTorchJob")
    api.create(pod_like(job["spec"]["pytorchReplicaSpecs"]["Worker"]["template"], "worker", job))
    assert "edit its replicas instead" in api.kubectl("scale", "pytorchjob/a", "--replicas=5", check=False).stderr
    api.create_all(job_kinds.job("PyTorchJob", "waiting"), job_kinds.job("PyTorchJob", "unqueued", labels={}))
    api.kubectl("scale", "pytorchjob/waiting", "pytorchjob/unqueued", "--replicas=5")
    wait_for_running_pods(api, 1)

    api.patch_status("PyTorchJob", "a", job_kinds.SAMPLES["PyTorchJob"]["finished"])
    wait_for(lambda: "holds quota while its Pods run" in warnings_about(api, "a"))
    queue.wait_for_usage(1)
    api.patch_status("Pod", "worker", {"phase": "Succeeded"})
    wait_for_equal(lambda: condition(workload_of(api, "a"), "Finished")["reason"], "Succeeded")
    queue.wait_for_usage(0)


def test_a_stateful_set_with_kueues_template_replaces_its_pod_through_the_queue(api, unique):
    Queue(api, unique, cpu=1)
    api.create(stateful_set(updateStrategy={"type": "OnDelete"}))
    wait_for_running_pods(api, 1)
    # Under this field manager an administrator's write skips the webhook, which would put the label back.
    as_kueue_has_it = {"spec": {"template": {"metadata": {"labels": {PREFIX + "managed": None}}}}}
    generation = api.patch("StatefulSet", "web", as_kueue_has_it, fieldManager=names.FIELD_MANAGER)["metadata"][
        "generation"
    ]
    wait_for_equal(lambda: api.get("StatefulSet", "web")["status"]["observedGeneration"], generation)

    first = api.get("Pod", "web-0")["metadata"]["uid"]
    api.delete("Pod", "web-0")
    (replacement,) = wait_for(lambda: [each for each in running_pods(api) if each["metadata"]["uid"] != first])
    assert replacement["spec"]["nodeSelector"] == NODE_LABELS
    assert PREFIX + "managed" not in api.get("StatefulSet", "web")["spec"]["template"]["metadata"]["labels"]


def test_a_stateful_set_whose_priority_was_lowered_at_0_replicas_preempts_nobody(api, unique):
    queue = Queue(api, unique, cpu=1)
    api.create_all(
        *(manifests.manifest("scheduling.k8s.io/v1", "PriorityClass", unique(f"p{n}"), value=n) for n in (10, 1000))
    )
    web = stateful_set()
    web["spec"]["template"]["spec"]["priorityClassName"] = unique("p1000")
    api.create(web)
    wait_for_running_pods(api, 1)
    api.patch("StatefulSet", "web", {"spec": {"replicas": 0}})
    api.create(manifests.job("between", "q", labels={PREFIX + "priority-class": queue.urgent}))
    wait_for_pods_of(api, "between", 1)
    wait_for(lambda: not api.get("StatefulSet", "web")["status"]["replicas"])

    api.patch("StatefulSet", "web", {"spec": {"template": {"spec": {"priorityClassName": unique("p10")}}}})
    api.patch("StatefulSet", "web", {"spec": {"replicas": 1}})
    wait_for(lambda: "too little unused quota" in condition(workload_of(api, "web"), "QuotaReserved")["message"])
    assert workload_of(api, "web")["spec"]["priority"] == 10
    assert not condition(workload_of(api, "between"), "Evicted")


def test_a_deactivated_serving_group_stays_so_when_its_pods_are_replaced(api, unique):
    queue = Queue(api, unique, cpu=1)
    api.create(pod("first", "group", pod_group_serving="true"))
    wait_for_running_pods(api, 1)
    uid = api.patch("Workload", "group", {"spec": {"active": False}})["metadata"]["uid"]
    wait_for(lambda: not api.list("Pod") and not holds(api.get("Workload", "group"), "QuotaReserved"))

    api.create(pod("second", "group", pod_group_serving="true"))
    wait_for(lambda: condition(api.get("Workload", "group"), "WaitingForReplacementPods")["status"] == "False")
    assert gated(api.get("Pod", "second"))
    assert api.patch("Workload", "group", {"spec": {"active": True}})["metadata"]["uid"] == uid
    wait_for_running_pods(api, 1)
    workload_of(api, "second")
    api.delete("Pod", "second")
    wait_for(lambda: not api.list("Workload"))
    queue.wait_for_usage(0)


def test_pods_that_are_larger_than_their_template_are_charged_and_if_need_be_evicted(api, unique):
    queue = Queue(api, unique, cpu=3)
    job = started(api, "PyTorchJob")
    worker = pod_like(job["spec"]["pytorchReplicaSpecs"]["Worker"]["template"], "worker", job)
    worker["spec"]["containers"].append({"name": "injected", "image": "proxy", "resources": {"requests": {"cpu": "1"}}})
    api.create(worker)
    wait_for_equal(lambda: condition(workload_of(api, "a"), "Evicted")["reason"], "PodsOutgrewQuota")
    assert len(held(api)) == 1
    queue.wait_for_usage(5)
    assert "more than their templates" in wait_for(
        lambda: warnings_about(api, workload_of(api, "a")["metadata"]["name"])
    )

    api.patch_status("PyTorchJob", "a", job_kinds.SAMPLES["PyTorchJob"]["stopped"])
    api.delete("Pod", "worker")
    queue.wait_for_usage(0)
    queue.set_quota(5)
    wait_for(lambda: not job_kinds.suspended(api.get("PyTorchJob", "a")))
    queue.wait_for_usage(5)


def test_the_replacements_of_drained_pods_start_as_their_predecessors_stop(api, unique):
    Queue(api, unique, cpu=4)
    history = History(api)
    job = slow_job("a", "q", 4, seconds="never", completionMode="Indexed", backoffLimitPerIndex=1, backoffLimit=9)
    job["spec"]["template"]["spec"]["terminationGracePeriodSeconds"] = 600
    api.create(job)
    wait_for_running_pods(api, 4)
    first = api.list("Pod")
    assert not any(map(written_by_the_operator, first))

    for pod in first:
        drain(api, pod["metadata"]["name"])
    wait_for_equal(lambda: len(held(api)), 4)
    with pytest.raises(ApiError, match="once the job has quota for this Pod"):
        api.patch("Pod", held(api)[0]["metadata"]["name"], {"spec": {"schedulingGates": None}})
    for stopped, pod in enumerate(first, 1):
        let_stop(api, pod)
        wait_for_running_pods(api, stopped)
    assert history.most_cpus() == {"q": 4}


def test_a_controller_that_makes_more_pods_than_were_admitted_starts_no_more(api, unique):
    Queue(api, unique, cpu=10)
    history = History(api)
    job = started(api, "PyTorchJob")
    workers = job["spec"]["pytorchReplicaSpecs"]["Worker"]
    made = [pod_like(workers["template"], f"worker-{number}", job) for number in range(6)]
    with ThreadPoolExecutor(len(made)) as threads:
        list(threads.map(api.create, made))
    wait_for_running_pods(api, 2)

    pinned = pod_like(workers["template"], "pinned", job)
    pinned["spec"] = pinned["spec"] | {"nodeName": nodes.FIRST_NODES[0]}
    api.create(pinned)
    for pod in [*held(api), running_pods(api)[0]]:
        if pod["metadata"]["name"] != "pinned":
            api.delete("Pod", pod["metadata"]["name"])
    wait_for_equal(lambda: api.get("Pod", "pinned")["spec"]["nodeName"], nodes.FIRST_NODES[0])
    assert history.most_cpus() == {"q": 2}


def test_the_pods_of_an_unqueued_copy_of_a_running_job_are_left_alone(api, unique):
    Queue(api, unique, cpu=1)
    api.create(manifests.job("original", "q"))
    wait_for_running_pods(api, 1)
    template = api.get("Job", "original")["spec"]["template"]
    labels = template["metadata"]["labels"]
    template["metadata"]["labels"] = {key: value for key, value in labels.items() if key.startswith(PREFIX)}
    api.create(manifests.job("copy", None, template=template))
    wait_for_pods_of(api, "copy", 1)


def test_the_pods_that_a_copy_makes_through_a_child_take_no_place_of_the_originals(api, unique):
    Queue(api, unique, cpu=3)
    original = started(api, "RayJob")
    spec = original["spec"]["rayClusterSpec"]
    copy = api.create(job_kinds.job("RayJob", "copy", labels={}) | {"spec": original["spec"]})
    for name, job in (("first", copy), ("own", original), ("second", copy)):
        child = job_kinds.job("RayCluster", name, labels={}, ownerReferences=job_kinds.child_of(job))
        api.create(pod_like(spec["headGroupSpec"]["template"], name, api.create(child | {"spec": spec})))
        wait_for_equal(lambda name=name: api.get("Pod", name)["status"]["phase"], "Running")


def test_with_no_operator_a_job_can_be_scaled_and_gets_no_pod_beyond_its_quota(api, unique, release):
    Queue(api, unique, cpu=3)
    job = started(api, "PyTorchJob")
    api.create(job_kinds.job("PyTorchJob", "unqueued", labels={}))
    release.stop(*release.replicas)
    try:
        api.kubectl("scale", "pytorchjob/a", "pytorchjob/unqueued", "--replicas=5")
        with pytest.raises(ApiError, match="failed calling webhook"):
            api.create(pod_like(job["spec"]["pytorchReplicaSpecs"]["Worker"]["template"], "added", job))
    finally:
        release.api.delete("Pod")
        release.follow()
    wait_for(lambda: job_kinds.suspended(api.get("PyTorchJob", "a")))


def test_a_job_that_lets_go_of_a_relabelled_pod_starts_no_other_beside_it(api, unique):
    Queue(api, unique, cpu=1)
    history = History(api)
    api.create(manifests.job("a", "q", backoffLimit=1))
    (released,) = wait_for(lambda: running_pods(api))
    api.patch(
        "Pod", released["metadata"]["name"], {"metadata": {"labels": {"batch.kubernetes.io/controller-uid": None}}}
    )
    (replacement,) = wait_for(lambda: held(api))
    api.delete("Pod", released["metadata"]["name"])
    wait_for_equal(lambda: api.get("Pod", replacement["metadata"]["name"])["status"]["phase"], "Running")
    assert history.most_cpus() == {"q": 1}


def test_pods_with_an_injected_sidecar_start_only_within_quota(api, unique, injecting):
    queue, history = Queue(api, unique, cpu=8), History(api)
    api.create_all(*(job_with_sidecars(f"job-{number}") for number in range(8)))
    wait_for_running_pods(api, 4)
    wait_for_equal(lambda: sum(holds(workload, "QuotaReserved") for workload in api.list("Workload")), 4)
    queue.wait_for_usage(8)
    assert history.most_cpus() == {"q": 8}


def test_a_job_with_room_for_its_sidecars_runs_on_its_first_admission(api, unique, injecting):
    queue = Queue(api, unique, cpu=4)
    api.create(job_with_sidecars("a", count=2))
    wait_for_running_pods(api, 2)
    queue.wait_for_usage(4)
    assert not condition(workload_of(api, "a"), "Evicted")


def test_an_elastic_jobs_sidecars_are_charged_before_its_pods_pass(api, unique, injecting):
    queue, history = Queue(api, unique, cpu=3), History(api)
    job = job_with_sidecars("a", count=2)
    job["metadata"]["annotations"] = {names.ELASTIC_JOB: "true"}
    api.create(job)
    wait_for_equal(lambda: condition(workload_of(api, "a"), "Evicted")["reason"], "PodsOutgrewQuota")
    queue.wait_for_usage(0)
    assert history.most_cpus() == {"q": 0}
    queue.set_quota(4)
    wait_for_running_pods(api, 2)


def test_a_placed_job_with_sidecars_is_placed_again_at_its_real_size(api, unique, injecting):
    pool = {"pool": unique("pool")}
    api.create_all(
        *(racks.node(unique(host), {racks.RACK: "a", **pool}, {"cpu": 2}) for host in ("a1", "a2")),
        racks.topology(unique("racks")),
        manifests.flavor(unique("racked"), nodeLabels=pool, topologyName=unique("racks")),
        manifests.cluster_queue(unique("racked"), {unique("racked"): {"cpu": 100}}),
        manifests.local_queue("q", unique("racked")),
        job_with_sidecars("a", count=2),
    )
    wait_for_running_pods(api, 2)
    assert {pod["spec"]["nodeName"] for pod in running_pods(api)} == {unique("a1"), unique("a2")}
    assert not api.list("v1/Event", fieldSelector="reason=FailedScheduling")


def test_a_pod_that_is_made_for_another_flavor_just_after_an_admission_does_not_start(api, unique):
    """An edit of the flavor stands in for a Job controller that still has the template of the admission before."""
    queue = Queue(api, unique, cpu=1)
    api.create(manifests.job("a", "q", backoffLimit=1))
    wait_for_running_pods(api, 1)
    queue.preempt(1)
    wait_for(queue.preemptor_is_admitted)
    queue.make_way()
    wait_for_running_pods(api, 1)
    api.patch("ResourceFlavor", unique("flavor"), {"spec": {"nodeLabels": {"pool": "other"}}})
    api.delete("Pod", running_pods(api)[0]["metadata"]["name"])
    wait_for(lambda: any(pod["status"].get("reason") == "MadeForAnEarlierAdmission" for pod in api.list("Pod")))
    assert running_pods(api) == []
    api.patch("ResourceFlavor", unique("flavor"), {"spec": {"nodeLabels": {"pool": None}}})
    wait_for_running_pods(api, 1)
    assert api.get("Job", "a")["status"]["failed"] == 1


def test_a_dead_node_holds_up_a_replacement_only_until_30_s_after_the_grace_period(drained_on_a_dead_node):
    api = drained_on_a_dead_node
    (replacement,) = wait_for(lambda: running_pods(api), timeout=120)
    (left,) = [pod for pod in api.list("Pod") if "deletionTimestamp" in pod["metadata"]]
    assert left["status"]["phase"] == "Running"
    started_at = times.seconds(replacement["status"]["startTime"])
    assert started_at >= times.seconds(left["metadata"]["deletionTimestamp"]) + 30


def test_a_pod_on_a_dead_node_holds_quota_until_30_s_after_its_grace_period(stranded):
    wait_for(stranded.preemptor_is_admitted, timeout=120)
    (left,) = stranded.api.list("Pod")
    admitted = condition(stranded.api.get("Workload", "urgent"), "Admitted")["lastTransitionTime"]
    assert left["status"]["phase"] == "Running"
    assert times.seconds(admitted) >= times.seconds(left["metadata"]["deletionTimestamp"]) + 30
