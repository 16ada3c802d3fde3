"""What Ray's kinds need beyond their descriptions: what KubeRay adds to them, and what makes it stop them."""

from collections.abc import Iterator

from sluiceway.api.resources import Resource
from sluiceway.jobs import keys, objects, templates
from sluiceway.jobs.kinds import kind, overlays
from sluiceway.jobs.objects import Object, Unreadable

CLUSTERS = Resource("ray.io", "v1", "rayclusters", "RayCluster", namespaced=True)
NODE_TYPE = "ray.io/node-type"
CLEANUP = "redis-cleanup"

_SERVICE_SUSPEND = ("spec", "suspend")
_SUBMITTER_TEMPLATE = ("spec", "submitterPodTemplate")


class WithSidecars(kind.Kind):
    """A kind that holds a RayCluster's spec."""

    def _slots(self, job: Object) -> Iterator[kind.Slot]:
        for slot in super()._slots(job):
            cluster = objects.get(job, slot.path[: -2 if slot.name == "head" else -3])
            containers = objects.get(slot.template, ("spec", "containers"))
            if containers and (sidecars := list(_sidecars(cluster, is_head=slot.name == "head"))):
                spec = slot.template["spec"] | {"containers": [*containers, *sidecars]}
                slot.template = slot.template | {"spec": spec}
            yield slot

    def check(self, job: Object) -> None:
        super().check(job)
        for slot in self.slots(job):
            if not slot.template["spec"].get("containers"):
                raise Unreadable(f"the pod template of {slot.name} has no containers")


class RayService(WithSidecars):
    """KubeRay v1.6 heeds only the cluster's `suspend`. Later ones heed only the service's, which v1.6's CRD drops."""

    leaves_children = True  # during an upgrade KubeRay v1.6 passes `suspend` on to the new cluster only

    def suspended(self, job: Object) -> bool:
        return super().suspended(job) or objects.get(job, _SERVICE_SUSPEND) is True

    def set_suspended(self, job: Object, suspended: bool) -> None:
        super().set_suspended(job, suspended)
        objects.put_or_drop(job, _SERVICE_SUSPEND, suspended)

    def tidy(self, job: Object) -> None:
        if self.suspended(job):
            self.set_suspended(job, True)

    def live_clusters(self, job: Object) -> list[str]:
        statuses = ("activeServiceStatus", "pendingServiceStatus")
        return sorted(set(filter(None, (objects.get(job, ("status", each, "rayClusterName")) for each in statuses))))

    def acknowledges_stop(self, job: Object) -> bool:
        return False  # a service that is not ready can have all its Pods

    def carry_over(self, old: Object, new: Object) -> None:
        # To KubeRay a template without our marks is a new one, and `kubectl apply` is how an application is updated.
        before = {slot.name: self.stored(old, slot) for slot in self.slots(old)}
        for slot in self.slots(new):
            was, now = before.get(slot.name), self.stored(new, slot)
            if was and now and templates.started(was) and not templates.started(now):
                same_otherwise = overlays.without_fields(was) == overlays.without_fields(now)
                if same_otherwise and not overlays.between(was, now):
                    self.store(new, slot, was)


class RayJob(WithSidecars):
    patches_status = True

    def live_clusters(self, job: Object) -> list[str]:
        return list(filter(None, [objects.get(job, ("status", "rayClusterName"))]))

    def unblock_stop(self, job: Object) -> Object | None:
        # KubeRay looks at `suspend` only in Initializing and Running, and then moves to Suspending just like this.
        waiting = objects.get(job, ("status", "jobDeploymentStatus")) == "Waiting"
        return {"status": {"jobDeploymentStatus": "Suspending"}} if waiting else None

    def _slots(self, job: Object) -> Iterator[kind.Slot]:
        mode = objects.get(job, ("spec", "submissionMode")) or "K8sJobMode"
        image = None
        for slot in super()._slots(job):
            if slot.name == "head" and (containers := objects.get(slot.template, ("spec", "containers"))):
                image = objects.get(containers, (0, "image"))
                if mode == "SidecarMode":
                    spec = slot.template["spec"] | {"containers": [*containers, _submitter(None)]}
                    slot.template = slot.template | {"spec": spec}
            yield slot
        if mode == "K8sJobMode":
            default = {"spec": {"containers": [_submitter(image)], "restartPolicy": "Never"}}
            yield kind.Slot("submitter", 1, objects.get(job, _SUBMITTER_TEMPLATE) or default, _SUBMITTER_TEMPLATE)


def is_cleanup_job(job: Object) -> bool:
    """The Job that removes a deleted RayCluster's data from Redis. KubeRay gives it five minutes."""
    if job["kind"] != "Job" or objects.labels(job).get(NODE_TYPE) != CLEANUP:
        return False
    owner = objects.controller(job) or {}
    return (owner.get("apiVersion"), owner.get("kind")) == (CLUSTERS.api_version, CLUSTERS.kind)


def free_cleanup_job(job: Object) -> None:
    """It is a copy of the head. With the head's marks it would be stopped with the cluster, or stay behind a gate."""
    template = job["spec"]["template"]
    templates.unmark(job)
    templates.unmark(template)
    for gate in (keys.ELASTIC_GATE, keys.TOPOLOGY_GATE):
        templates.drop_gate(template, gate)


def _sidecars(cluster: Object, *, is_head: bool) -> Iterator[Object]:
    if is_head and objects.get(cluster, ("enableInTreeAutoscaling",)):
        given = objects.get(cluster, ("autoscalerOptions", "resources"))
        size = {"cpu": "500m", "memory": "512Mi"}
        yield {"name": "autoscaler", "resources": {"limits": size, "requests": dict(size)} if given is None else given}
    if (collector := objects.get(cluster, ("historyServerOptions", "collectorOptions"))) is not None:
        given = objects.get(collector, ("resources",))
        default = {"limits": {"cpu": "200m", "memory": "256Mi"}, "requests": {"cpu": "50m", "memory": "64Mi"}}
        yield {"name": "ray-history-collector", "resources": default if given is None else given}


def _submitter(image: str | None) -> Object:
    resources = {"requests": {"cpu": "500m", "memory": "200Mi"}, "limits": {"cpu": "1", "memory": "1Gi"}}
    return {"name": "ray-job-submitter", "resources": resources} | ({"image": image} if image else {})
