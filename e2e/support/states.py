"""Objects and gauges in the words that the conformance cases use.

Nothing here comes from Sluiceway's own code, so that a mistake there cannot cancel itself out.
"""

import collections
from decimal import Decimal

from prometheus_client.parser import text_string_to_metric_families

_GAUGES = {
    "kueue_pending_workloads": ("status",),
    "kueue_admitted_active_workloads": (),
    "kueue_cluster_queue_nominal_quota": ("flavor", "resource"),
    "kueue_cluster_queue_resource_usage": ("flavor", "resource"),
}
_SUFFIXES = {f"{unit}i": 1024**power for power, unit in enumerate("KMGTPE", 1)}
_SUFFIXES |= {unit: 1000**power for power, unit in enumerate("kMGTPE", 1)} | {"m": Decimal("0.001")}


def number(quantity):
    text = str(quantity)
    suffix = next((suffix for suffix in _SUFFIXES if text.endswith(suffix)), "")
    return f"{(Decimal(text.removesuffix(suffix)) * _SUFFIXES.get(suffix, 1)).normalize():f}"


def holding(obj):
    return {c["type"]: c for c in obj.get("status", {}).get("conditions", []) if c["status"] == "True"}


def job_of(obj):
    return next((o["name"] for o in obj["metadata"].get("ownerReferences", []) if o["kind"] == "Job"), None)


def domains(assignment):
    """A topology assignment as {"value,value": pods}, sorted, however it was packed."""
    found = collections.Counter()
    for part in assignment["slices"]:
        for index in range(part["domainCount"]):
            values = ",".join(_value(level, index) for level in part["valuesPerLevel"])
            found[values] += part["podCounts"].get("universal") or part["podCounts"]["individual"][index]
    return dict(sorted(found.items()))


def _value(level, index):
    own = level.get("individual")
    return own.get("prefix", "") + own["roots"][index] + own.get("suffix", "") if own else level["universal"]


def _placement(pod_set):
    words = [f"delayed={state}"] if (state := pod_set.get("delayedTopologyRequest")) else []
    if assignment := pod_set.get("topologyAssignment"):
        counts = " ".join(f"{domain}={count}" for domain, count in domains(assignment).items())
        words.append(f"on {','.join(assignment['levels'])} {{{counts}}}")
    return words


def of_workload(workload):
    true = holding(workload)
    if "Finished" in true:
        return "finished"
    if "QuotaReserved" not in true:
        why = [true[kind]["reason"] for kind in ("Evicted", "Preempted") if kind in true]
        return "pending" + (f" after {'/'.join(why)}" if why else "")
    admission = workload["status"].get("admission", {})
    pod_sets = []
    for pod_set in admission.get("podSetAssignments", []):
        flavors, usage = pod_set.get("flavors", {}), pod_set.get("resourceUsage", {})
        shares = [f"{resource}={number(usage.get(resource, 0))}@{flavors[resource]}" for resource in sorted(flavors)]
        pod_sets.append(" ".join([f"{pod_set['name']} x{pod_set.get('count')}", *shares, *_placement(pod_set)]))
    state = "evicting" if "Evicted" in true else "admitted" if "Admitted" in true else "reserved"
    return f"{state} in {admission.get('clusterQueue')} ({'; '.join(pod_sets)})"


def of_queue(queue):
    status = queue.get("status", {})
    words = ["active" if "Active" in holding(queue) else "inactive"]
    words += [f"{count}={status.get(count + 'Workloads', 0)}" for count in ("pending", "reserving", "admitted")]
    held = [(f["name"], r) for f in status.get("flavorsReservation") or [] for r in f["resources"]]
    for flavor, resource in sorted(held, key=lambda pair: (pair[0], pair[1]["name"])):
        total, borrowed = number(resource.get("total", 0)), number(resource.get("borrowed", 0))
        if total != "0":
            words.append(f"{resource['name']}={total}@{flavor}" + (f"(borrowed {borrowed})" if borrowed != "0" else ""))
    return " ".join(words)


def of_job(job):
    spec, pod = job["spec"], job["spec"]["template"]["spec"]
    selector = [f"{key}={value}" for key, value in sorted(pod.get("nodeSelector", {}).items())]
    tolerated = sorted(f"tolerates:{toleration.get('key')}" for toleration in pod.get("tolerations", []))
    return " ".join(
        ["suspended" if spec.get("suspend") else "running", f"x{spec['parallelism']}", *selector, *tolerated]
    )


def of_pods(pods):
    """For each Job, the host that each live Pod is sent to, after its completion index if it has one."""
    jobs = collections.defaultdict(list)
    for pod in pods:
        metadata, spec = pod["metadata"], pod["spec"]
        if job_of(pod) and "deletionTimestamp" not in metadata and pod["status"]["phase"] in ("Pending", "Running"):
            index = metadata["labels"].get("batch.kubernetes.io/job-completion-index")
            host = spec.get("nodeSelector", {}).get("kubernetes.io/hostname", "anywhere")
            host = "gated" if spec.get("schedulingGates") else host
            jobs[f"Pods/{job_of(pod)}"].append(f"{index}@{host}" if index else host)
    return {job: " ".join(sorted(hosts)) for job, hosts in jobs.items()}


def of_gauges(text, prefix):
    """The compared gauges that are not 0, for the queues whose names have this prefix."""
    ours = "".join(
        line for line in text.splitlines(keepends=True) if prefix in line and line.startswith(tuple(_GAUGES))
    )
    found = {}
    for family in text_string_to_metric_families(ours):
        for sample in family.samples:
            if sample.name in _GAUGES and sample.value:
                labels = [sample.labels.get(label, "?") for label in ("cluster_queue", *_GAUGES[sample.name])]
                found["/".join([sample.name, *labels])] = number(sample.value)
    return found


OF_KIND = {"Workload": of_workload, "ClusterQueue": of_queue, "LocalQueue": of_queue, "Job": of_job}
