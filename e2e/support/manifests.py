"""Small manifests. Further keyword arguments go into `spec` as they are."""

from sluiceway.sandbox import pods

KUEUE = "kueue.x-k8s.io/v1beta2"
QUEUE_LABEL = "kueue.x-k8s.io/queue-name"


def manifest(api_version, kind, name, labels=None, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "labels": labels or {}}, **fields}


def namespace(name, labels=None):
    return manifest("v1", "Namespace", name, labels)


def flavor(name, **spec):
    return manifest(KUEUE, "ResourceFlavor", name, spec=spec)


def cluster_queue(name, quotas, **spec):
    """`quotas` is {flavor: {resource: quota}}, for one resource group. A quota is a quantity, or all of its fields."""
    flavors = [
        {"name": flavor_name, "resources": [_quota(resource, quota) for resource, quota in resources.items()]}
        for flavor_name, resources in quotas.items()
    ]
    groups = [{"coveredResources": list(next(iter(quotas.values()))), "flavors": flavors}] if quotas else []
    return manifest(KUEUE, "ClusterQueue", name, spec={"namespaceSelector": {}, "resourceGroups": groups, **spec})


def local_queue(name, cluster_queue, **spec):
    return manifest(KUEUE, "LocalQueue", name, spec={"clusterQueue": cluster_queue, **spec})


def priority_class(name, value):
    return manifest(KUEUE, "WorkloadPriorityClass", name, value=value)


def pod_template(requests=None, *, run_seconds=None, exit_code=None, ready_seconds=None, stop_seconds=None, **spec):
    """A pod that asks for one CPU unless told otherwise, and runs until it is deleted unless given `run_seconds`."""
    behaviour = {
        pods.RUN_SECONDS: run_seconds,
        pods.EXIT_CODE: exit_code,
        pods.READY_SECONDS: ready_seconds,
        pods.STOP_SECONDS: stop_seconds,
    }
    amounts = {name: str(amount) for name, amount in ({"cpu": 1} if requests is None else requests).items()}
    # On a cluster with real nodes, the command does what the annotations ask of a simulated one.
    script = f"trap 'sleep {stop_seconds or 0}; exit 143' TERM; sleep {86400 if run_seconds is None else run_seconds} &"
    container = {
        "name": "main",
        "image": "busybox:1.37",
        "command": ["sh", "-c", f"{script} wait; exit {exit_code or 0}"],
        "resources": {"requests": amounts, "limits": {name: amount for name, amount in amounts.items() if "/" in name}},
    }
    return {
        "metadata": {"annotations": {key: str(value) for key, value in behaviour.items() if value is not None}},
        "spec": {"restartPolicy": "Never", "containers": [container], **spec},
    }


def workload(name, queue, requests=None, *, count=1, **spec):
    pod_set = {"name": "main", "count": count, "template": pod_template(requests)}
    return manifest(KUEUE, "Workload", name, spec={"queueName": queue, "podSets": [pod_set], **spec})


def job(name, queue, requests=None, *, count=1, run_seconds=None, labels=None, **spec):
    """A Job of `count` pods. With `queue=None` it has no queue label. For other pods, pass `template=`."""
    labels = ({QUEUE_LABEL: queue} if queue else {}) | (labels or {})
    template = pod_template(requests, run_seconds=run_seconds)
    spec = {"parallelism": count, "completions": count, "backoffLimit": 0, "template": template, **spec}
    return manifest("batch/v1", "Job", name, labels, spec=spec)


def _quota(resource, quota):
    return {"name": resource, **(quota if isinstance(quota, dict) else {"nominalQuota": str(quota)})}
