"""Jobs of the kinds whose Pods are not plain copies of a template, and what each kind's controller makes of them.

Every Pod asks for one CPU, and every job for three. Nothing here uses the operator's code.
"""

import copy

from e2e import job_kinds
from e2e.faults import reading
from e2e.support import manifests
from e2e.support.waiting import wait_for

VERSIONS = {
    "RayService": "ray.io/v1",
    "RayCluster": "ray.io/v1",
    "JobSet": "jobset.x-k8s.io/v1alpha2",
    "TrainJob": "trainer.kubeflow.org/v1alpha1",
    "TrainingRuntime": "trainer.kubeflow.org/v1alpha1",
    "AppWrapper": "workload.codeflare.dev/v1beta2",
    "SparkApplication": "sparkoperator.k8s.io/v1beta2",
    "LeaderWorkerSet": "leaderworkerset.x-k8s.io/v1",
}
LWS = "leaderworkerset.sigs.k8s.io/"


def crds():
    return [job_kinds.definition(version, kind, f"{kind.lower()}s") for kind, version in VERSIONS.items()]


def template(cluster_queue, job="a", **spec):
    """With what the checker goes by. The Pod takes a second to stop."""
    made = manifests.pod_template(stop_seconds=1, **spec)
    made["spec"]["containers"][0]["name"] = job
    made["metadata"]["labels"] = {reading.QUEUE: cluster_queue, reading.DISTURBED: "true"}
    return made


def _queued(kind, **spec):
    return manifests.manifest(VERSIONS[kind], kind, "a", job_kinds.QUEUED, spec=spec)


def _true(*conditions):
    why = {"status": "True", "reason": "Test", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}
    return [{"type": each, **why} for each in conditions]


def _pod(api, made, name, owner):
    metadata = made["metadata"] | {"name": name, "ownerReferences": job_kinds.child_of(owner)}
    return api.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": made["spec"]})


def _job(api, made, owner):
    manifest = manifests.job("child", None, count=3, template=made)
    manifest["metadata"]["ownerReferences"] = job_kinds.child_of(owner)
    api.create(manifest)


def _overlaid(made, additions):
    made = copy.deepcopy(made)
    for part, field in (("metadata", "labels"), ("metadata", "annotations"), ("spec", "nodeSelector")):
        made[part][field] = made[part].get(field, {}) | additions.get(field, {})
    made["spec"]["tolerations"] = additions.get("tolerations", [])
    return made


def job_set(made):
    replicated = {"name": "node", "replicas": 1, "template": {"spec": {"parallelism": 3, "template": made}}}
    return _queued("JobSet", replicatedJobs=[replicated])


def reconcile_job_set(api):
    """JobSet makes its Job at once and keeps it. To resume it, it merges the present template into the Job's."""
    parent = api.get("JobSet", "a")
    suspended = parent["spec"]["suspend"]
    made = parent["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]
    child = api.find("Job", "child")
    if child is None:
        labels = {"jobset.sigs.k8s.io/replicatedjob-name": "node"}
        manifest = manifests.job("child", None, count=3, labels=labels, template=made, suspend=suspended)
        manifest["metadata"]["ownerReferences"] = job_kinds.child_of(parent)
        api.create(manifest)
    elif suspended:
        api.patch("Job", "child", {"spec": {"suspend": True}})
    elif child["spec"]["suspend"]:
        api.patch_status("Job", "child", {"startTime": None})
        merged = {"nodeSelector": made["spec"].get("nodeSelector", {})}
        for field in ("tolerations", "schedulingGates"):
            present = child["spec"]["template"]["spec"].get(field, [])
            merged[field] = present + [entry for entry in made["spec"].get(field, []) if entry not in present]
        api.patch("Job", "child", {"spec": {"suspend": False, "template": made | {"spec": merged}}})


def redis_cleanup_job(cluster):
    """What KubeRay makes of the head's template once a deleted cluster's head is gone."""
    made = copy.deepcopy(cluster["spec"]["headGroupSpec"]["template"])
    made["metadata"]["labels"]["ray.io/node-type"] = "redis-cleanup"
    made["spec"]["containers"][0]["resources"] = {"requests": {"cpu": "200m", "memory": "256Mi"}}
    manifest = manifests.job("cleanup", None, template=made)
    manifest["metadata"] |= made["metadata"] | {"ownerReferences": job_kinds.child_of(cluster)}
    return manifest


class RayService:
    """It is in the middle of an upgrade, so KubeRay leaves the cluster running when the service is suspended."""

    kind, running, stopped = "RayService", {"conditions": _true("Ready")}, {"conditions": None}

    def manifests(self, made):
        workers = [{"groupName": "gpu", "replicas": 2, "minReplicas": 0, "maxReplicas": 2, "template": made}]
        return [_queued(self.kind, rayClusterConfig={"headGroupSpec": {"template": made}, "workerGroupSpecs": workers})]

    def suspended(self, job):
        return job["spec"]["rayClusterConfig"]["suspend"]

    def start(self, api, job):
        spec = job["spec"]["rayClusterConfig"]
        child = manifests.manifest("ray.io/v1", "RayCluster", "child", job_kinds.QUEUED, spec=spec)
        child["metadata"]["ownerReferences"] = job_kinds.child_of(job)
        child = api.create(child)
        for number, group in enumerate([spec["headGroupSpec"], *spec["workerGroupSpecs"] * 2]):
            _pod(api, group["template"], f"ray-{number}", child)

    def stop(self, api):
        pass


class _Suspendable:
    def suspended(self, job):
        return job["spec"]["suspend"]


class TrainJob(_Suspendable):
    """Its runtime is edited while it runs, after which Trainer v2.2 can no longer suspend its JobSet."""

    kind = "TrainJob"
    running, stopped = (
        {"jobsStatus": [{"name": "node", "ready": count, "active": count, "succeeded": 0, "failed": 0, "suspended": 0}]}
        for count in (1, 0)
    )

    def manifests(self, made):
        self._made = made = copy.deepcopy(made)
        made["spec"]["containers"][0]["name"] = "node"
        step = {"labels": {"trainer.kubeflow.org/trainjob-ancestor-step": "trainer"}}
        jobs = [{"name": "node", "template": {"metadata": step, "spec": {"template": made}}}]
        spec = {"mlPolicy": {"numNodes": 1}, "template": {"spec": {"replicatedJobs": jobs}}}
        runtime = manifests.manifest(VERSIONS[self.kind], "TrainingRuntime", "r", spec=spec)
        # The job comes first, and so must wait for its runtime.
        return [
            _queued(self.kind, runtimeRef={"kind": "TrainingRuntime", "name": "r"}, trainer={"numNodes": 3}),
            runtime,
        ]

    def start(self, api, job):
        (patch,) = job["spec"]["runtimePatches"][-1]["trainingRuntimeSpec"]["template"]["spec"]["replicatedJobs"]
        added = patch["template"]["spec"]["template"]
        child = job_set(_overlaid(self._made, added["metadata"] | added["spec"]))
        child["metadata"] |= {"labels": {}, "ownerReferences": job_kinds.child_of(job)}
        child["spec"]["suspend"] = False
        api.create(child)
        reconcile_job_set(api)

    def stop(self, api):
        wait_for(lambda: api.get("JobSet", "a")["spec"]["suspend"])
        reconcile_job_set(api)


class AppWrapper(_Suspendable):
    """It declares fewer Pods than its Job has."""

    kind, running, stopped = "AppWrapper", {"conditions": _true("QuotaReserved", "PodsReady")}, {"conditions": None}

    def manifests(self, made):
        wrapped = manifests.job("child", None, count=3, template=made)
        declared = [{"path": "template.spec.template", "replicas": 1}]
        return [_queued(self.kind, components=[{"podSets": declared, "template": wrapped}])]

    def start(self, api, job):
        (component,) = job["spec"]["components"]
        _job(api, _overlaid(component["template"]["spec"]["template"], *component["podSetInfos"]), job)

    def stop(self, api):
        api.delete("Job", "child", propagationPolicy="Background")


class SparkApplication(_Suspendable):
    """The driver makes the executors, with its own token."""

    kind = "SparkApplication"
    running = {"applicationState": {"state": "RUNNING"}, "executorState": {"one": "RUNNING", "two": "RUNNING"}}
    stopped = {"applicationState": {"state": "SUSPENDED"}}

    def manifests(self, made):
        made = copy.deepcopy(made)
        del made["spec"]["containers"][0]["resources"]
        role = {"cores": 1, "memory": "1g", "template": made}
        what = {"type": "Scala", "sparkVersion": "4.0.0", "mainApplicationFile": "local:///a.jar"}
        return [_queued(self.kind, **what, driver=role, executor=role | {"instances": 2})]

    def start(self, api, job):
        def made(role):
            result = _overlaid(job["spec"][role]["template"], job["spec"][role])
            result["spec"]["containers"][0]["resources"] = {"requests": {"cpu": "1", "memory": "1408Mi"}}
            return result

        driver = _pod(api, made("driver"), "driver", job)
        api.kubectl("create", "role", "spark", "--verb=create", "--resource=pods")
        api.kubectl("create", "rolebinding", "spark", "--role=spark", f"--serviceaccount={api.namespace}:default")
        token = api.kubectl(
            "create", "token", "default", "--bound-object-kind=Pod", "--bound-object-name=driver"
        ).stdout
        with job_kinds.acting_as(api, token.strip()) as as_driver:
            for name in ("one", "two"):
                _pod(as_driver, made("executor"), name, driver)

    def stop(self, api):
        api.delete("Pod", "driver", propagationPolicy="Background")


def leader_worker_set(made, replicas):
    return _queued("LeaderWorkerSet", replicas=replicas, leaderWorkerTemplate={"size": 2, "workerTemplate": made})


def reconcile_leader_worker_set(api, surge=0):
    """One StatefulSet of leaders, and one of workers for each leader. Kubernetes' own controller makes the Pods."""
    parent = api.get("LeaderWorkerSet", "a")

    def stateful_set(owner, replicas, labels, annotations, **more):
        made = _overlaid(
            parent["spec"]["leaderWorkerTemplate"]["workerTemplate"], {"labels": labels, "annotations": annotations}
        )
        spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": made, **more}
        spec |= {"podManagementPolicy": "Parallel", "updateStrategy": {"type": "OnDelete"}}
        manifest = manifests.manifest("apps/v1", "StatefulSet", owner["metadata"]["name"], spec=spec)
        manifest["metadata"]["ownerReferences"] = job_kinds.child_of(owner)
        return manifest

    leaders = {LWS + "name": "a", LWS + "worker-index": "0"}
    api.apply(stateful_set(parent, parent["spec"]["replicas"] + surge, leaders, {}))
    for leader in api.list("Pod", labelSelector=f"{LWS}worker-index=0"):
        name = leader["metadata"]["name"]
        if "deletionTimestamp" not in leader["metadata"] and not api.find("StatefulSet", name):
            labels = {LWS + "name": "a", LWS + "group-index": name.rpartition("-")[2]}
            owner = leader | {"apiVersion": "v1", "kind": "Pod"}
            api.create(stateful_set(owner, 1, labels, {LWS + "leader-name": name}, ordinals={"start": 1}))
