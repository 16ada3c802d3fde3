"""Provisioning checks, with the sandbox's autoscaler, and an operator that has only the rights that the chart gives."""

import contextlib
import signal

import pytest

from charts import generate
from e2e.support import deployed, elastic, manifests, queueing, racks
from e2e.support.api import Api, ApiError, condition, holds
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import names
from sluiceway.checks.provisioning import answers
from sluiceway.sandbox import autoscaler, installation

GPU = "nvidia.com/gpu"
REQUEST = "ProvisioningRequest"
NEVER = {autoscaler.DELAY: "86400"}
TO_ITS_NODES = {
    "nodeSelector": [{"key": autoscaler.REQUEST_LABEL, "valueFromProvisioningClassDetail": autoscaler.REQUEST_DETAIL}]
}


@pytest.fixture(scope="module")
def chart():
    on = {"enabled": True}
    return generate.render({"provisioning": on, "visibility": on, "crds": {"install": False}})


@pytest.fixture(scope="module")
def cluster(make_module_cluster, chart):
    flags = ["--enable-admission-plugins=OwnerReferencesPermissionEnforcement"]
    made = make_module_cluster(start_operator=False, with_autoscaler=True, api_server_flags=flags)
    made.api.apply(manifests.namespace(deployed.NAMESPACE))
    for each in chart:
        if each["kind"] == "ServiceAccount" or each["apiVersion"].startswith("rbac."):
            made.api.apply(each)
    installation.install_policies(
        made.plane, [e for e in chart if e["metadata"]["name"] == "provisioning.sluiceway.dev"]
    )
    path = made.plane.state / "chart.kubeconfig"
    made.operator.kubeconfig = deployed.service_account_kubeconfig(made.plane, deployed.NAMESPACE, "sluiceway", path)
    made.operator.start()
    return made


def admission_check(name):
    parameters = {"apiGroup": names.GROUP, "kind": "ProvisioningRequestConfig", "name": name}
    spec = {"controllerName": names.PROVISIONING_CONTROLLER, "parameters": parameters}
    return manifests.manifest(manifests.KUEUE, "AdmissionCheck", name, spec=spec)


def config(name, parameters=None, **spec):
    spec = {"provisioningClassName": "atomic", "parameters": {autoscaler.DELAY: "0"} | (parameters or {})} | spec
    return manifests.manifest(manifests.KUEUE, "ProvisioningRequestConfig", name, spec=spec)


@pytest.fixture
def queue(api, unique):
    """LocalQueue `q`, with 4 GPUs in each of the pools `first` and `second`."""

    def make(parameters=None, flavor=None, **spec):
        pools = unique("first"), unique("second")
        api.create_all(
            *(manifests.flavor(name, nodeLabels={"pool": name}, **flavor or {}) for name in pools),
            config(unique("check"), parameters, **spec),
            admission_check(unique("check")),
            manifests.cluster_queue(
                unique("cq"),
                {name: {GPU: 4} for name in pools},
                admissionChecksStrategy={"admissionChecks": [{"name": unique("check")}]},
            ),
            manifests.local_queue("q", unique("cq")),
        )

    return make


def job(name="job", count=1, **more):
    return manifests.job(name, "q", {GPU: 1}, count=count, **more)


def check_of(api, owner="job"):
    return queueing.workload_of(api, owner)["status"]["admissionChecks"][0]


def request_of(api, attempt=1):
    def found():
        return [each for each in api.list(REQUEST) if each["metadata"]["name"].endswith(f"-{attempt}")]

    return wait_for(found, f"attempt {attempt}")[0]


def answer(api, request, kind):
    said = {"type": kind, "status": "True", "reason": "Test", "message": f"<{kind}>"}
    api.patch_status(REQUEST, request["metadata"]["name"], {"conditions": [said]})


def test_a_job_starts_on_the_nodes_that_were_made_for_it_and_leaves_nothing_behind(api, cluster, unique, queue):
    queue(podSetUpdates=TO_ITS_NODES, managedResources=[GPU])
    made = job(count=2)
    made["metadata"]["annotations"] = {"provreq.kueue.x-k8s.io/maxRunDurationSeconds": "600"}
    api.create(made)
    queueing.wait_for_running_pods(api, 2)

    request = request_of(api)
    selector = {"labelSelector": f"{autoscaler.REQUEST_LABEL}={request['metadata']['uid']}"}
    assert request["spec"]["parameters"] == {autoscaler.DELAY: "0", "maxRunDurationSeconds": "600"}
    pods, nodes = api.list("Pod"), api.list("Node", **selector)
    assert {pod["spec"]["nodeName"] for pod in pods} == {node["metadata"]["name"] for node in nodes}
    assert {pod["metadata"]["annotations"][answers.CONSUMES] for pod in pods} == {request["metadata"]["name"]}
    wait_for_equal(
        lambda: [each["metadata"]["ownerReferences"][0]["kind"] for each in api.list("PodTemplate")], [REQUEST]
    )
    scrape, labels = cluster.metrics(), {"cluster_queue": unique("cq"), "admission_check": unique("check")}
    assert scrape.value("sluiceway_provisioning_requests_created_total", **labels) == 1
    assert scrape.value("sluiceway_provisioning_outcomes_total", outcome="Provisioned", **labels) == 1

    answer(api, request, "CapacityRevoked")
    wait_for(lambda: queueing.workload_of(api, "job")["spec"].get("active") is False)
    wait_for(lambda: not (api.list(REQUEST) or api.list("PodTemplate") or api.list("Node", **selector)))
    wait_for(lambda: "nodeSelector" not in api.get("Job", "job")["spec"]["template"]["spec"])


@pytest.mark.parametrize("racked", [False, True])
def test_an_elastic_job_gets_nodes_for_what_it_adds_and_keeps_those_that_it_has(api, unique, queue, racked):
    api.create(racks.topology(unique("racks")))
    flavor = {"topologyName": unique("racks")} if racked else {}
    queue({autoscaler.NODE_LABELS: f"{racks.RACK}=a"}, flavor, podSetUpdates=TO_ITS_NODES)
    made = job("a", count=2, completions=100, backoffLimit=99)
    made["metadata"]["annotations"] = elastic.ELASTIC
    api.create(made)
    queueing.wait_for_running_pods(api, 2)
    first = elastic.names(api.list("Pod"))

    def sizes_and_owners():
        found = [
            (one["spec"]["podSets"][0]["count"], one["metadata"]["ownerReferences"][0]["name"])
            for one in api.list(REQUEST)
        ]
        return sorted(found)

    for count, sizes in ((3, (1, 2)), (4, (1, 1, 2))):
        api.patch("Job", "a", {"spec": {"parallelism": count}})
        queueing.wait_for_running_pods(api, count)
        (current,) = [one["metadata"]["name"] for one in api.list("Workload") if not holds(one, "Finished")]
        wait_for_equal(sizes_and_owners, [(size, current) for size in sizes])
    assert first < elastic.names(queueing.running_pods(api))

    api.delete("Pod", first.pop())  # the only free node is one of the first request's
    wait_for(lambda: len(elastic.names(queueing.running_pods(api)) - first) == 3)
    wait_for_equal(lambda: len({pod["spec"].get("nodeName") for pod in queueing.running_pods(api)}), 4)
    assert elastic.live_slices(api) == [([4], True)] and first < elastic.names(queueing.running_pods(api))

    answer(api, max(api.list(REQUEST), key=lambda one: one["spec"]["podSets"][0]["count"]), "CapacityRevoked")
    wait_for(lambda: api.get("Job", "a")["spec"]["suspend"] and not api.list(REQUEST))


def test_in_a_topology_the_pods_are_placed_once_their_nodes_exist(api, unique, queue):
    levels = [{"nodeLabel": label} for label in ("rack", names.HOSTNAME)]
    api.create(manifests.manifest(manifests.KUEUE, "Topology", unique("racks"), spec={"levels": levels}))
    queue({autoscaler.NODE_LABELS: "rack=new"}, {"topologyName": unique("racks")}, podSetUpdates=TO_ITS_NODES)
    made = job(count=2)
    made["spec"]["template"]["metadata"]["annotations"][f"{names.PREFIX}podset-required-topology"] = "rack"
    api.create(made)
    queueing.wait_for_running_pods(api, 2)
    (assigned,) = queueing.workload_of(api, "job")["status"]["admission"]["podSetAssignments"]
    assert assigned["delayedTopologyRequest"] == "Ready"
    nodes = api.list("Node", labelSelector=f"pool={unique('first')}")
    hosts = sorted(pod["spec"]["nodeSelector"][names.HOSTNAME] for pod in api.list("Pod"))
    assert hosts == sorted(node["metadata"]["name"] for node in nodes)


def test_a_flavor_that_is_out_of_stock_gives_way_to_the_next(api, unique, queue):
    queue({autoscaler.OUT_OF_STOCK: f"pool={unique('first')}"}, flavorFallback={})
    api.create(job(run_seconds=0))
    wait_for(lambda: holds(api.get("Job", "job"), "Complete"))
    assert check_of(api)["retryCount"] == 1
    assert api.get("Job", "job")["spec"]["template"]["spec"]["nodeSelector"] == {"pool": unique("second")}
    wait_for(lambda: not api.list(REQUEST))


def test_a_request_that_is_never_served_times_out_until_no_retry_is_left(api, queue):
    queue(NEVER, timeoutSeconds=1, retryStrategy={"backoffLimitCount": 1, "backoffBaseSeconds": 0})
    api.create(job())
    wait_for(lambda: queueing.workload_of(api, "job")["spec"].get("active") is False)
    evicted = condition(queueing.workload_of(api, "job"), "Evicted")
    assert "-2 was not served within 1 s" in evicted["message"]
    wait_for(lambda: not api.list(REQUEST))
    assert not api.list("Pod")


def test_answers_and_evictions_that_a_killed_operator_missed_are_acted_on(api, cluster, queue):
    queue(NEVER)
    api.create_all(job("served"), job("dropped"))
    wait_for(lambda: all("expected at" in check_of(api, name)["message"] for name in ("served", "dropped")))
    cluster.operator.stop(signal.SIGKILL)
    (served,) = (each for each in api.list(REQUEST) if "served" in each["metadata"]["name"])
    answer(api, served, "Provisioned")
    api.patch("Workload", queueing.workload_of(api, "dropped")["metadata"]["name"], {"spec": {"active": False}})
    cluster.operator.start()
    queueing.wait_for_running_pods(api, 1)
    wait_for_equal(lambda: [each["metadata"]["uid"] for each in api.list(REQUEST)], [served["metadata"]["uid"]])


def test_a_refused_request_says_why_and_is_made_once_it_can_be(api, queue):
    queue()
    hard = {"count/podtemplates": "0"}
    api.create(manifests.manifest("v1", "ResourceQuota", "none", spec={"hard": hard}))
    wait_for(lambda: api.get("ResourceQuota", "none")["status"]["hard"])
    api.create(job())
    wait_for(lambda: "cannot be created" in check_of(api)["message"] and "exceeded quota" in check_of(api)["message"])
    api.delete("ResourceQuota", "none")
    queueing.wait_for_running_pods(api, 1)


def test_nodes_are_asked_for_although_the_jobs_controller_has_yet_to_add_images_and_volumes(api, queue):
    queue()
    made = manifests.workload("unfinished", "q", {GPU: 1})
    containers = made["spec"]["podSets"][0]["template"]["spec"]["containers"]
    containers[0]["volumeMounts"] = [{"name": "from-a-claim-policy", "mountPath": "/data"}]
    containers.append({"name": "autoscaler"})
    api.create(made)
    wait_for(lambda: holds(api.get("Workload", "unfinished"), "Admitted"))


def test_a_workload_whose_template_is_invalid_gives_its_quota_back_and_says_why(api, queue):
    queue(retryStrategy={"backoffLimitCount": 0})
    made = manifests.workload("invalid", "q", {GPU: 1})
    made["spec"]["podSets"][0]["template"]["spec"]["dnsPolicy"] = "Nonsense"
    api.create(made)
    wait_for(lambda: api.get("Workload", "invalid")["spec"].get("active") is False)
    wait_for(lambda: not holds(api.get("Workload", "invalid"), "QuotaReserved"))
    wait_for(lambda: "dnsPolicy" in queueing.warnings_about(api, "invalid"))


def test_a_tenant_who_may_write_requests_and_templates_can_neither_forge_nor_edit_ours(api, cluster, queue, tmp_path):
    rules = [{"apiGroups": ["", "autoscaling.x-k8s.io"], "resources": ["podtemplates", "provisioningrequests"]}]
    rbac, role = "rbac.authorization.k8s.io", {"kind": "Role", "name": "tenant"}
    subjects = [{"kind": "ServiceAccount", "name": "tenant"}]
    api.create_all(
        manifests.manifest("v1", "ServiceAccount", "tenant"),
        manifests.manifest(f"{rbac}/v1", "Role", "tenant", rules=[rules[0] | {"verbs": ["*"]}]),
        manifests.manifest(f"{rbac}/v1", "RoleBinding", "tenant", roleRef=role | {"apiGroup": rbac}, subjects=subjects),
    )
    queue(NEVER)
    api.create(job())
    request = request_of(api)
    name, template = request["metadata"]["name"], request["spec"]["podSets"][0]["podTemplateRef"]["name"]
    managed = request["metadata"]["labels"]
    kubeconfig = deployed.service_account_kubeconfig(cluster.plane, api.namespace, "tenant", tmp_path / "kubeconfig")
    with contextlib.closing(Api(kubeconfig, api.namespace)) as tenant:
        tenant.create(manifests.manifest("v1", "PodTemplate", "own", template=manifests.pod_template()))
        tenant.patch(REQUEST, name, {"metadata": {"annotations": {"note": "mine"}}})
        for attempt in (
            lambda: tenant.create(manifests.manifest(request["apiVersion"], REQUEST, "forged", managed, spec={})),
            lambda: tenant.create(manifests.manifest("v1", "PodTemplate", "ppt-a", template=manifests.pod_template())),
            lambda: tenant.patch("PodTemplate", template, {"template": manifests.pod_template({GPU: 64})}),
            lambda: tenant.patch("PodTemplate", "own", {"metadata": {"labels": managed}}),
            lambda: tenant.patch(REQUEST, name, {"spec": {"provisioningClassName": "other"}}),
            lambda: tenant.patch(REQUEST, name, {"metadata": {"labels": None}}),
            lambda: tenant.patch(REQUEST, name, {"metadata": {"ownerReferences": None}}),
        ):
            with pytest.raises(ApiError, match="takes the right to patch workloads/status"):
                attempt()
        tenant.delete(REQUEST, name)
    wait_for(lambda: request_of(api)["metadata"]["uid"] != request["metadata"]["uid"])
    wait_for(lambda: api.list("PodTemplate", fieldSelector=f"metadata.name={template}"))


def test_a_check_says_what_it_lacks(api, cluster, unique, chart):
    def wait_for_reason(reason, words):
        def active():
            return condition(api.get("AdmissionCheck", unique("check")), "Active")

        wait_for(lambda: active()["reason"] == reason and words in active()["message"], reason)

    (binding,) = (
        e for e in chart if (e["kind"], e["metadata"]["name"]) == ("ClusterRoleBinding", "sluiceway-provisioning")
    )
    definition = autoscaler.definition()
    api.create(admission_check(unique("check")))
    wait_for_reason("BadParametersRef", f"ProvisioningRequestConfig {unique('check')} does not exist")
    stored = api.create(config(unique("check")))["spec"]["retryStrategy"]
    assert stored == {"backoffLimitCount": 3, "backoffBaseSeconds": 60, "backoffMaxSeconds": 1800}
    wait_for_reason("Active", "")

    cluster.api.delete(binding["kind"], binding["metadata"]["name"])
    cluster.api.delete(definition["kind"], definition["metadata"]["name"])
    wait_for_reason("NotInstalled", "no CRD for provisioningrequests")
    wait_for(lambda: not cluster.api.find(definition["kind"], definition["metadata"]["name"]))
    installation.install_crds(cluster.plane, [definition])
    wait_for_reason("MissingPermission", "provisioning.enabled=true")
    cluster.api.apply(binding)
    wait_for_reason("Active", "")


def test_nodes_are_asked_for_in_two_flavors_at_once_and_the_job_keeps_the_request_that_was_met(api, unique, queue):
    queue(NEVER)
    policy = {"migration": {"mode": "RetainFirstAdmission"}}
    spec = api.get("ClusterQueue", unique("cq"))["spec"] | {"concurrentAdmissionPolicy": policy}
    api.create_all(
        manifests.manifest(manifests.KUEUE, "ClusterQueue", unique("both"), spec=spec),
        manifests.local_queue("both", unique("both")),
        manifests.job("job", "both", {GPU: 1}),
    )
    wait_for_equal(lambda: len(api.list(REQUEST)), 2)
    (met,) = (request for request in api.list(REQUEST) if "-variant-" in request["metadata"]["name"])
    answer(api, met, "Provisioned")
    (pod,) = wait_for(lambda: api.list("Pod"))
    assert pod["spec"]["nodeSelector"]["pool"] == unique("second")
    assert met["metadata"]["name"] in pod["metadata"]["annotations"].values()

    def owners():
        return {one["metadata"]["uid"]: one["metadata"]["ownerReferences"][0]["name"] for one in api.list(REQUEST)}

    wait_for_equal(owners, {met["metadata"]["uid"]: queueing.workload_of(api, "job")["metadata"]["name"]})
