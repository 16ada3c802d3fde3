"""Pods that a lagging Job controller makes from the template of an earlier admission, in another flavor."""

from sluiceway.api import conditions, records
from sluiceway.jobs import plans, started_pods, templates
from sluiceway.jobs.objects import Object

REASON = "MadeForAnEarlierAdmission"
MESSAGE = "The Pod was made for a flavor that its job no longer has quota in"

# After that, it is the flavor's labels that were edited, which touches no running job.
_LONGEST_LAG_SECONDS = 120


def is_outdated(
    cluster: plans.Cluster, workload: records.Workload, pod_set: str, owner: started_pods.Owner | None, pod: Object
) -> bool:
    admitted = workload.is_true(conditions.ADMITTED)
    admission = workload.status.admission
    if not (admitted and admission and workload.evictions and owner and (owner.group, owner.kind) == ("batch", "Job")):
        return False
    if cluster.now >= conditions.since(admitted) + _LONGEST_LAG_SECONDS:
        return False
    assigned = {
        name for each in admission.pod_set_assignments if each.name == pod_set for name in each.flavors.values()
    }
    selector = templates.node_selector(pod)
    flavors = filter(None, map(cluster.flavor, assigned))
    return any(selector.get(key) != value for node_labels, _ in flavors for key, value in node_labels.items())
