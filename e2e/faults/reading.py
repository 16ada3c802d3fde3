"""What the checker reads from an object. It imports nothing of the operator's, and trusts no mark that it leaves.

It knows what the fault tests use: whole CPUs, one GPU to a claim, and a first container that is named after its job.
"""

import collections
import json

from e2e.support import states

# Labels that the submitter puts on a job and on its Pods.
QUEUE = "faults.example.com/queue"
DISTURBED = "faults.example.com/disturbed"  # the submitter will do something that may end this object early

POOL = "example.com/pool"  # a label of nodes, whose value is the name of their flavor
GPUS = "gpus"

ELASTIC = "kueue.x-k8s.io/elastic-job"
_REPLACES = "kueue.x-k8s.io/workload-slice-replacement-for"
_REAL_SIZE = "kueue.x-k8s.io/sluiceway-pod-requests"
_ENDINGS = ("Evicted", "Preempted", "Finished")
_SHOWN = ("suspend", "parallelism", "replicas", "priority", "active", "terminating", "succeeded", "pendingCause")


def job_of(kind, body):
    """The name of the job that a Pod, a Workload, a Job or a StatefulSet is part of."""
    if kind == "ClusterQueue":
        return None
    holder = body["spec"]["podSets"][0] if kind == "Workload" else body["spec"]
    return (holder if kind == "Pod" else holder["template"]["spec"])["containers"][0]["name"]


def label(body, key):
    return body["metadata"].get("labels", {}).get(key)


def holds(body, condition):
    return condition in _true_conditions(body)


def deleting(body):
    return "deletionTimestamp" in body["metadata"]


def phase(pod):
    return pod["status"]["phase"]


def ended(pod):
    return phase(pod) in ("Succeeded", "Failed")


def requested(pod):
    """The CPUs that a Pod takes: from when a node may be given it, until it has stopped."""
    never_bound = deleting(pod) and not pod["spec"].get("nodeName")
    # Kubernetes also forces a deletion that began just before the Pod was bound.
    forced_out = pod["metadata"].get("deletionGracePeriodSeconds") == 0
    if pod["spec"].get("schedulingGates") or ended(pod) or never_bound or forced_out:
        return 0
    # A Pod that was shrunk has its old size until its node says otherwise.
    sizes = collections.Counter()
    for container in (*pod["spec"]["containers"], *pod["status"].get("containerStatuses", [])):
        if "resources" in container:  # a status has them only where Kubernetes resizes Pods
            sizes[container["name"]] = max(sizes[container["name"]], int(container["resources"]["requests"]["cpu"]))
    return sizes.total()


def flavor_of(pod):
    return pod["spec"].get("nodeSelector", {}).get(POOL)


def taken(pod):
    """By resource."""
    cpus = requested(pod)
    return {"cpu": cpus, GPUS: len(pod["spec"].get("resourceClaims", []))} if cpus else {}


def is_on_a_node(pod):
    return bool(pod["spec"].get("nodeName")) and not ended(pod) and not deleting(pod)


def reserved(workload):
    """The CPUs that a Workload's admission holds."""
    return sum(int(pod_set["resourceUsage"]["cpu"]) * pods // pod_set["count"] for pod_set, pods in _held(workload))


def charge(workload):
    """What its admission holds, by flavor and resource."""
    total = collections.Counter()
    for pod_set, pods in _held(workload):
        for resource in pod_set["resourceUsage"].keys() & {"cpu", GPUS}:
            amount = int(pod_set["resourceUsage"][resource]) * pods // pod_set["count"]
            total[pod_set["flavors"][resource], resource] += amount
    return total


def surcharge(workload):
    """The CPUs that a Workload holds beyond its admission, for Pods that are larger than their template."""
    sizes = json.loads(workload["metadata"].get("annotations", {}).get(_REAL_SIZE, "{}"))
    total = 0
    for pod_set, pods in _held(workload):
        real = int(sizes.get(pod_set["name"], {}).get("cpu", 0))
        total += pods * max(0, real - int(pod_set["resourceUsage"]["cpu"]) // pod_set["count"])
    return total


def pods_held(workload):
    return sum(pods for _, pods in _held(workload))


def _held(workload):
    """Each pod set's assignment, with the Pods that it still holds quota for."""
    if not holds(workload, "QuotaReserved") or holds(workload, "Finished"):
        return []
    status = workload["status"]
    needed = {each["name"]: each["count"] for each in workload["spec"]["podSets"]}
    for each in status.get("reclaimablePods", []):
        needed[each["name"]] -= each["count"]
    assignments = status["admission"]["podSetAssignments"]
    return [(pod_set, min(pod_set["count"], needed[pod_set["name"]])) for pod_set in assignments if pod_set["count"]]


def sent_to(pod):
    return pod["spec"].get("nodeSelector", {}).get("kubernetes.io/hostname")


def assigned(workload):
    """By host, the Pods of a Workload that holds quota."""
    hosts = collections.Counter()
    for each in workload["status"]["admission"]["podSetAssignments"] if reserved(workload) else ():
        hosts.update(states.domains(each.get("topologyAssignment", {"slices": []})))
    return hosts


def is_elastic(job):
    return job["metadata"].get("annotations", {}).get(ELASTIC) == "true"


def replaces(workload, other):
    return workload["metadata"].get("annotations", {}).get(_REPLACES, "").endswith("/" + other["metadata"]["name"])


def added(workload, workloads):
    """The CPUs that a Workload holds, less those of the slice that it replaces: the two describe the same Pods."""
    return max(0, reserved(workload) - sum(reserved(each) for each in workloads if replaces(workload, each)))


def added_charge(workload, workloads):
    """Its charge, less what describes the same Pods: the slice that it replaces, or a variant's parent."""
    total = charge(workload)
    for other in workloads:
        if replaces(workload, other):
            total -= charge(other)
        elif parent_of(workload) == other["metadata"]["uid"] and charge(other).keys() == total.keys():
            return collections.Counter()
    return total


def parent_of(workload):
    """The UID of the Workload for which this one, a variant, tries another flavor. No Pod may run on a variant."""
    owners = workload["metadata"].get("ownerReferences", [])
    return next((owner["uid"] for owner in owners if owner.get("kind") == "Workload"), None)


def summary(kind, body):
    """One line that says what state an object is in."""
    words = [kind, body["metadata"]["name"], *["deleting"] * deleting(body), *body["metadata"].get("finalizers", [])]
    spec = body["spec"]
    if kind == "Pod":
        words += filter(None, [sent_to(body), spec.get("nodeName") and "bound"])
        return " ".join([*words, "gated" if spec.get("schedulingGates") else phase(body), f"cpu={requested(body)}"])
    if kind == "Workload":
        words += [f"cpu={reserved(body)}", *(f"{host}={count}" for host, count in assigned(body).items())]
        words += sorted({flavor for flavor, _ in charge(body)})
        words += [f"{check['name']}={check['state']}" for check in body.get("status", {}).get("admissionChecks", [])]
        conditions = body.get("status", {}).get("conditions", [])
        words += [f"({one['reason']})" for one in conditions if one["type"] in _ENDINGS and one["status"] == "True"]
    fields = spec | body.get("status", {})
    return " ".join([*words, *(f"{key}={fields[key]}" for key in _SHOWN if key in fields), *_true_conditions(body)])


def _true_conditions(body):
    return [each["type"] for each in body.get("status", {}).get("conditions", []) if each["status"] == "True"]
