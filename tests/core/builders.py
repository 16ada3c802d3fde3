"""Manifests in as few words as a test needs."""

NAMESPACE = "team"


def manifest(kind, name, *, namespaced=False, **fields):
    return {"kind": kind, "metadata": {"name": name} | ({"namespace": NAMESPACE} if namespaced else {}), **fields}


def flavor(name="default", **spec):
    return manifest("ResourceFlavor", name, spec=spec)


def resource_groups(quotas):
    """{"cpu": 4} for the default flavor, or {"spot": {"cpu": 4}}. A quota may be (nominal, borrowing, lending)."""
    if not quotas:
        return []
    by_flavor = quotas if isinstance(next(iter(quotas.values())), dict) else {"default": quotas}
    flavors = [
        {"name": name, "resources": [_quota(resource, quota) for resource, quota in resources.items()]}
        for name, resources in by_flavor.items()
    ]
    return [{"coveredResources": list(next(iter(by_flavor.values()))), "flavors": flavors}]


def cluster_queue(name, quotas, **spec):
    return manifest(
        "ClusterQueue", name, spec={"namespaceSelector": {}, "resourceGroups": resource_groups(quotas)} | spec
    )


def cohort(name, quotas=None, **spec):
    return manifest("Cohort", name, spec={"resourceGroups": resource_groups(quotas)} | spec)


def local_queue(name, cluster_queue=None, **spec):
    return manifest("LocalQueue", name, namespaced=True, spec={"clusterQueue": cluster_queue or name} | spec)


def queue(name, quotas, **spec):
    """A ClusterQueue and a LocalQueue of the same name."""
    return cluster_queue(name, quotas, **spec), local_queue(name)


def policy(name, **spec):
    return manifest("QueuePolicy", name, spec=spec)


def pod_set(requests, count=1, name="main", **fields):
    pod = {"containers": [{"name": "main", "resources": {"requests": requests}}]} | fields.pop("pod", {})
    return {"name": name, "count": count, "template": {"spec": pod}} | fields


def workload(name, queue, requests=None, *, count=1, priority=0, **spec):
    """`requests` may be a number of CPUs."""
    requests = requests if isinstance(requests, dict) else {"cpu": requests or 1}
    defaults = {"queueName": queue, "priority": priority, "podSets": [pod_set(requests, count)]}
    return manifest("Workload", name, namespaced=True, spec=defaults | spec)


def owned(workload):
    """The same Workload, with a Job as its owner."""
    name = workload["metadata"]["name"]
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": f"job-{name}", "controller": True}
    return workload | {"metadata": workload["metadata"] | {"ownerReferences": [owner]}}


def of_user(user, workload):
    return workload | {"metadata": workload["metadata"] | {"annotations": {"sluiceway.dev/submitter": user}}}


def budget(hours, **fields):
    return {"name": "b", "resource": "cpu", "hours": hours} | fields


def _quota(resource, quota):
    values = zip(
        ("nominalQuota", "borrowingLimit", "lendingLimit"),
        quota if isinstance(quota, tuple) else (quota,),
        strict=False,
    )
    return {"name": resource} | {key: value for key, value in values if value is not None}
