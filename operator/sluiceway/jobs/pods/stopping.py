"""When a job's Pods count as gone, which is when its quota may go to another, and how leftover Pods are removed.

A job's status can lag behind its Pods or ignore them, so three things must hold:

1. The Pod watch shows none of its Pods, other than those that are overdue on a lost node.
2. Its controller is not about to create one: it has shown that it knows of the stop, or has been quiet for a while.
3. A direct list agrees, since the watch can lag too. The reconciler makes it for each `Plan.absent`.
"""

import collections
from collections.abc import Mapping, Sequence

from sluiceway.api import conditions, records, resources
from sluiceway.jobs import keys, objects, plans, started_pods
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.pods import preempted_pods

QUIET_SECONDS = 2.0
"""A controller works from a cache, so it can create a Pod just after its job was suspended or deleted."""
QUIET_SECONDS_IF_NEVER_ACTIVE = 5.0
"""Longer for one that has not even reported the start, and so is behind."""
PATIENCE_SECONDS = 5.0
"""How long the garbage collector, or a finished job's controller, is given to delete the Pods."""

# Kubernetes itself puts this on a Job's template, so it narrows a list of Pods without hiding any.
_JOB_NAME = "batch.kubernetes.io/job-name"


def note_running(cluster: plans.Cluster, workload: records.Workload, *, active: bool) -> None:
    run = cluster.run_of(workload)
    run.was_active = active or (run.was_active and not run.stopping_since)
    run.started, run.stopping_since = True, 0.0


def remaining(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload) -> list[started_pods.Pod]:
    """The Pods that use the Workload's quota. The plan is woken when the first of them becomes overdue."""
    found = [pod for pod in cluster.pods_of(workload) if pod.occupies(cluster.now)]
    if deadline := min((pod.overdue_at for pod in found if pod.overdue_at), default=None):
        plan.wake(deadline)
    return found


def spare(
    cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload, needed: Mapping[str, int]
) -> dict[str, int]:
    """By pod set, the Pods whose quota can go back. A status can count one as done while it is still stopping."""
    if not needed:
        return {}
    busy = collections.Counter(pod.pod_set for pod in remaining(cluster, plan, workload))
    most_pods = cluster.run_of(workload).most_pods
    given_back = {}
    for pod_set in workload.pod_sets:
        kept = max(needed.get(pod_set.name, pod_set.count), busy[pod_set.name])
        if kept < pod_set.count:
            given_back[pod_set.name] = pod_set.count - kept
            most_pods[pod_set.name] = min(kept, most_pods.get(pod_set.name, kept))
    return given_back


def only_overdue(cluster: plans.Cluster, workload: records.Workload) -> bool:
    """A status that counts such Pods would say for ever that the job is active."""
    found = cluster.pods_of(workload)
    return bool(found) and not any(pod.occupies(cluster.now) for pod in found)


def gone(
    cluster: plans.Cluster,
    plan: plans.Plan,
    workload: records.Workload,
    *,
    acknowledged: bool = False,
    abandoned: bool = False,
    vouched_for: bool = False,
) -> bool:
    """Whether a job that is suspended, finished or deleted has no Pod left, and will get none.

    `acknowledged`: its controller knows of the stop. `abandoned`: its controller will not delete the Pods, so we do.
    `vouched_for`: its status is proof enough that the watch has missed no Pod.
    """
    if not workload.is_true(conditions.ADMITTED):
        return True
    run, left = cluster.run_of(workload), remaining(cluster, plan, workload)
    run.stopping_since = run.stopping_since or cluster.now
    run.newest_pod = max([run.newest_pod, *(min(pod.created + 1, cluster.now) for pod in left)])
    run.started |= bool(left)
    if left:
        _see_off(cluster, plan, workload, [pod for pod in left if not pod.deleting], abandoned=abandoned)
        return False
    if run.started and not acknowledged:
        quiet = QUIET_SECONDS if run.was_active else QUIET_SECONDS_IF_NEVER_ACTIVE
        if not plan.passed(cluster, max(run.stopping_since, run.newest_pod) + quiet):
            return False
    if not vouched_for:
        plan.absent[workload.uid] = plans.Absence(workload, selector(workload))
    return True


def out_of_patience(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload) -> bool:
    return plan.passed(cluster, cluster.run_of(workload).stopping_since + PATIENCE_SECONDS)


def ask_whose_they_are(cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload) -> None:
    """The Pods of a copy of the job have the same marks, and must not be taken for its own."""
    children = kind.children_of(cluster.settings.kinds.values())
    for owner in {pod.owner for pod in cluster.pods_of(workload)}:
        if owner and owner.uid != plans.job_uid(workload) and (owner.group, owner.kind) in children:
            plan.children.append(plans.Child(children[owner.group, owner.kind].resource, workload, owner))


def _see_off(
    cluster: plans.Cluster,
    plan: plans.Plan,
    workload: records.Workload,
    alive: Sequence[started_pods.Pod],
    *,
    abandoned: bool,
) -> None:
    """A Pod that a suspended job still controls is left to it: a Job would count our deletion as a failure."""
    doomed = [pod for pod in alive if pod.owner is None]
    if len(doomed) < len(alive) and out_of_patience(cluster, plan, workload):
        job, children = plans.job_uid(workload), kind.children_of(cluster.settings.kinds.values())
        for owner in {pod.owner for pod in alive if pod.owner and pod.owner.uid != job}:
            if child := children.get((owner.group, owner.kind)):
                plan.children.append(plans.Child(child.resource, workload, owner))
                if abandoned:  # or it would make the Pods again
                    suspension: objects.Object = {"metadata": {"uid": owner.uid}}
                    child.set_suspended(suspension, True)
                    address = workload.namespace, owner.name, owner.uid
                    plan.writes.append(plans.Write("patch", child.resource, *address, suspension))
        doomed = list(alive) if abandoned else doomed
    hurried = preempted_pods.hurry(cluster, plan, workload, doomed, selector(workload))
    doomed = [pod for pod in doomed if pod.uid not in hurried]
    plan.writes += [plans.Write("delete", resources.PODS, pod.namespace, pod.name, pod.uid) for pod in doomed]


def selector(workload: records.Workload) -> str:
    terms = [f"{keys.POD_SET} in ({','.join(each.name for each in workload.pod_sets)})"]
    if workload.name.startswith("job-") and len(workload.pod_sets) == 1:
        name = objects.labels(workload.pod_sets[0].template()).get(_JOB_NAME)
        terms += [f"{_JOB_NAME}={name}"] if name else []
    return ",".join(terms)
