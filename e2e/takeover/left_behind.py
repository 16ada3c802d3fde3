"""A cluster in the shape that Kueue v0.19 leaves it: two Jobs run and three wait. The CRDs are schemaless stand-ins."""

import contextlib
import hashlib
import time

from e2e.support import manifests, racks
from e2e.support.waiting import wait_for
from sluiceway.api import times
from sluiceway.sandbox import installation, loopback

GROUP = "kueue.x-k8s.io"
MUTATING = "kueue-mutating-webhook-configuration"
VISIBILITY = f"v1beta2.visibility.{GROUP}"
WITH_DEFAULT_QUEUE = "has-default"
PLACED = "placed"  # a namespace, and the name of its Job, queue, flavor and Topology

_CONFIG_FILE = "controller_manager_config.yaml"
_CONFIGURATION = """
apiVersion: config.kueue.x-k8s.io/v1beta1
kind: Configuration
leaderElection: {leaderElect: true, resourceLock: "", resourceName: ""}
internalCertManagement: {enable: false}
controller: {groupKindConcurrency: {Job.batch: 5}}
managedJobsNamespaceSelector:
  matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system, kueue-system]}]
integrations:
  frameworks: [batch/job, pod, deployment, statefulset, kubeflow.org/pytorchjob, workload.codeflare.dev/appwrapper]
"""
_LABELS = {"app.kubernetes.io/name": "kueue", "control-plane": "controller-manager"}
_KINDS = {
    "Workload": "Namespaced",
    "LocalQueue": "Namespaced",
    "ClusterQueue": "Cluster",
    "ResourceFlavor": "Cluster",
    "AdmissionCheck": "Cluster",
    "Cohort": "Cluster",
    "Topology": "Cluster",
    "WorkloadPriorityClass": "Cluster",
    "Forecast": "Cluster",  # as a later Kueue might add, and Sluiceway does not serve
}
_FINALIZERS = [f"{GROUP}/resource-in-use"]


def create(plane, api):
    installation.install_crds(plane, [crd(kind, scope) for kind, scope in _KINDS.items()])
    installation.install_crds(plane, [crd("PyTorchJob", "Namespaced", "kubeflow.org", ["v1"])])
    installation.install_crds(plane, [crd("ServiceMonitor", "Namespaced", "monitoring.coreos.com", ["v1"])])
    api.create(manifests.namespace(WITH_DEFAULT_QUEUE))
    api.within(WITH_DEFAULT_QUEUE).create(manifests.local_queue("default", "cq"))
    api.create(manifests.flavor("plain"))
    api.create(manifests.cluster_queue("cq", {"plain": {"cpu": 1}}))
    api.create(manifests.local_queue("q", "cq"))
    check = {"controllerName": f"{GROUP}/provisioning-request"}
    api.create(manifests.manifest(manifests.KUEUE, "AdmissionCheck", "provisioning", spec=check))
    api.create(manifests.manifest("scheduling.k8s.io/v1", "PriorityClass", "high", value=100))
    _queue_job(api, "running", admitted=True)
    older = _queue_job(api, "older")
    wait_for(lambda: times.stamp(time.time()) > older["metadata"]["creationTimestamp"], "the next second")
    _queue_job(api, "newer")
    _queue_job(api, "urgent", priorityClassName="high")
    _place_job(api)

    api.create(manifests.namespace("kueue-system"))
    template = manifests.pod_template(restartPolicy="Always") | {"metadata": {"labels": _LABELS}}
    template["spec"]["volumes"] = [{"name": "config", "configMap": {"name": "kueue-manager-config"}}]
    template["spec"]["containers"][0] |= {
        "args": [f"--config=/{_CONFIG_FILE}", "--feature-gates=TopologyAwareScheduling=true"],
        "volumeMounts": [{"name": "config", "mountPath": f"/{_CONFIG_FILE}", "subPath": _CONFIG_FILE}],
    }
    config_map = manifests.manifest("v1", "ConfigMap", "kueue-manager-config", data={_CONFIG_FILE: _CONFIGURATION})
    api.within("kueue-system").create(config_map)
    spec = {"selector": {"matchLabels": _LABELS}, "template": template}
    deployment = manifests.manifest("apps/v1", "Deployment", "kueue-controller-manager", _LABELS, spec=spec)
    api.within("kueue-system").create(deployment)
    hold_lease(api, "kueue-0")
    api.create_all(webhooks("Mutating"), webhooks("Validating"))
    visibility = {"group": f"visibility.{GROUP}", "version": "v1beta2", "groupPriorityMinimum": 1, "versionPriority": 1}
    api.create(manifests.manifest("apiregistration.k8s.io/v1", "APIService", VISIBILITY, _LABELS, spec=visibility))
    # Last, because a server-side apply converts between versions, and nothing answers at this address.
    conversion = {"strategy": "Webhook", "webhook": {"clientConfig": _nowhere(), "conversionReviewVersions": ["v1"]}}
    for plural in ("workloads", "forecasts"):
        api.patch("CustomResourceDefinition", f"{plural}.{GROUP}", {"spec": {"conversion": conversion}})


def hold_lease(api, holder):
    now = times.stamp(time.time()).replace("Z", ".000000Z")
    spec = {"holderIdentity": holder, "leaseDurationSeconds": 3600, "renewTime": now}
    lease = manifests.manifest("coordination.k8s.io/v1", "Lease", f"c1f6bfd2.{GROUP}", spec=spec)
    api.within("kueue-system").apply(lease, fieldManager="manager")


@contextlib.contextmanager
def webhooks_answering(api):
    """Workloads can be created meanwhile, as soon as the API server has noticed."""
    configurations = [webhooks("Mutating"), webhooks("Validating")]
    for each in configurations:
        api.delete(each["kind"], each["metadata"]["name"])
    yield
    api.create_all(*configurations)


def webhooks(sort):
    webhook = {
        "name": f"{sort[0].lower()}workload.kb.io",
        "clientConfig": _nowhere(),
        "rules": [{"apiGroups": [GROUP], "apiVersions": ["*"], "resources": ["workloads"], "operations": ["CREATE"]}],
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
    }
    kind, name = f"{sort}WebhookConfiguration", f"kueue-{sort.lower()}-webhook-configuration"
    return manifests.manifest("admissionregistration.k8s.io/v1", kind, name, _LABELS, webhooks=[webhook])


def apply_status(api, workload, status, **query):
    """As Kueue writes it: what its manager owned before and leaves out now is cleared."""
    name = workload["metadata"]["name"]
    return api.request(
        "PATCH",
        api.path("Workload", f"{name}/status"),
        json={"apiVersion": manifests.KUEUE, "kind": "Workload", "metadata": {"name": name}, "status": status},
        params={"fieldManager": "kueue-admission", "force": "true", **query},
        headers={"Content-Type": "application/apply-patch+yaml"},
    ).json()


def _place_job(api):
    """Two Pods on the last two of three nodes. Kueue was stopped after it had ungated the first."""
    pool, hosts = {"pool": PLACED}, ["gpu-1", "gpu-2", "spare"]
    api.create_all(
        manifests.namespace(PLACED),
        *(racks.node(host, pool | {racks.RACK: "a"}, {racks.GPU: 1}) for host in hosts),
        racks.topology(PLACED),
        manifests.flavor(PLACED, nodeLabels=pool, topologyName=PLACED),
        manifests.cluster_queue(PLACED, {PLACED: {racks.GPU: 100}}),
    )
    api = api.within(PLACED)
    api.create(manifests.local_queue("q", PLACED))
    job = api.create(
        manifests.job(PLACED, "q", count=2, completionMode="Indexed", suspend=True, template=racks.template())
    )
    request = {"required": racks.RACK, "podIndexLabel": racks.INDEX}
    pod_set = {"name": "main", "count": 2, "template": racks.template(), "topologyRequest": request}
    workload = api.create(_workload_of(job, {"queueName": "q", "podSets": [pod_set]}))
    one_each = {"domainCount": 1, "podCounts": {"universal": 1}}
    slices = [one_each | {"valuesPerLevel": [{"universal": host}]} for host in hosts[1:]]
    assignment = {"name": "main", "count": 2, "flavors": {racks.GPU: PLACED}, "resourceUsage": {racks.GPU: "2"}}
    assignment["topologyAssignment"] = {"levels": [racks.HOSTNAME], "slices": slices}
    apply_status(
        api, workload, _admitted() | {"admission": {"clusterQueue": PLACED, "podSetAssignments": [assignment]}}
    )

    marks = {"labels": {f"{GROUP}/podset": "main"}, "annotations": {f"{GROUP}/workload": workload["metadata"]["name"]}}
    started = {"metadata": marks, "spec": {"nodeSelector": pool, "schedulingGates": [racks.GATE]}}
    api.patch("Job", PLACED, {"spec": {"suspend": False, "template": started}})
    (first,) = wait_for(lambda: api.list("Pod", labelSelector=f"{racks.INDEX}=0"))
    ungated = {"schedulingGates": None, "nodeSelector": {racks.HOSTNAME: hosts[1]}}
    api.patch("Pod", first["metadata"]["name"], {"spec": ungated})


def _workload_of(job, spec):
    name, uid = job["metadata"]["name"], job["metadata"]["uid"]
    digest = hashlib.sha1(f"Job\nbatch\n{name}\n{uid}".encode()).hexdigest()[:5]
    workload = manifests.manifest(
        manifests.KUEUE, "Workload", f"job-{name}-{digest}", {f"{GROUP}/job-uid": uid}, spec=spec
    )
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": uid}
    workload["metadata"] |= {"finalizers": _FINALIZERS, "ownerReferences": [owner | {"controller": True}]}
    return workload


def _queue_job(api, name, *, admitted=False, **pod_spec):
    template = manifests.pod_template(**pod_spec)
    marks = {f"{GROUP}/podset": "main", f"{GROUP}/local-queue-name": "q", f"{GROUP}/cluster-queue-name": "cq"}
    template["metadata"]["labels"] = marks if admitted else {}
    job = api.create(manifests.job(name, "q", suspend=not admitted, template=template))
    stored = job["spec"]["template"]
    stored["metadata"]["labels"] = {"batch.kubernetes.io/job-name": name}
    index = {"podIndexLabel": "batch.kubernetes.io/job-completion-index"}
    spec = {"queueName": "q", "active": True, "priority": 100 if pod_spec else 0}
    spec["podSets"] = [{"name": "main", "count": 1, "template": stored, "topologyRequest": index}]
    if pod_spec:
        spec["priorityClassRef"] = {"group": "scheduling.k8s.io", "kind": "PriorityClass", "name": "high"}
    return apply_status(api, api.create(_workload_of(job, spec)), _admitted() if admitted else _waiting())


def _admitted():
    assignment = {"name": "main", "count": 1, "flavors": {"cpu": "plain"}, "resourceUsage": {"cpu": "1"}}
    return {
        "admission": {"clusterQueue": "cq", "podSetAssignments": [assignment]},
        "conditions": [_condition(kind, "True", kind) for kind in ("QuotaReserved", "Admitted")],
    }


def _waiting():
    return {
        "conditions": [
            _condition("QuotaReserved", "False", "Pending"),
            _condition("PodsReady", "False", "WaitForStart"),
        ],
        "resourceRequests": [{"name": "main", "resources": {"cpu": "1"}}],
    }


def _condition(kind, status, reason):
    now = times.stamp(time.time())
    return {"type": kind, "status": status, "reason": reason, "message": "", "lastTransitionTime": now}


def _nowhere():
    return {"url": f"https://{loopback.HOST}:{loopback.claim_port()}"}


def crd(kind, scope, group=GROUP, served=("v1beta1", "v1beta2")):
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [
        {
            "name": name,
            "served": True,
            "storage": name == served[-1],
            "schema": anything,
            "subresources": {"status": {}},
        }
        for name in served
    ]
    plural = kind.lower().replace("topology", "topologie") + ("es" if kind.endswith("s") else "s")
    spec = {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": versions}
    return manifests.manifest(
        "apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", _LABELS, spec=spec
    )


def own_field_by_field(api, crd_name):
    """In Kueue's schema each field of an admission or a condition has its own owner."""
    versions = api.get("CustomResourceDefinition", crd_name)["spec"]["versions"]
    for version in versions:
        status = version["schema"]["openAPIV3Schema"]["properties"]["status"]["properties"]
        del status["admission"]["x-kubernetes-map-type"], status["conditions"]["items"]["x-kubernetes-map-type"]
    api.patch("CustomResourceDefinition", crd_name, {"spec": {"versions": versions}})

    def is_in_force():
        workload = next(each for each in api.list("Workload") if "admission" in each["status"])
        applied = apply_status(api, workload, {"conditions": workload["status"]["conditions"][:1]}, dryRun="All")
        return "f:lastTransitionTime" in str(applied["metadata"]["managedFields"])

    wait_for(is_in_force)
