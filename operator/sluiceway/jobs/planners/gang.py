"""Running several Pods on one Workload's quota, as pod groups and StatefulSets do."""

import collections
import dataclasses
from collections.abc import Mapping, Sequence

from sluiceway.api import records
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.jobs import keys, objects, plans, templates
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import pods, stopping, ungating
from sluiceway.jobs.workload import workloads


def by_role(workload: records.Workload, members: Sequence[Object], *, uniform: bool) -> dict[str, list[Object]]:
    """The Pods of each pod set, started ones first and then oldest first. Those of no pod set come under "".

    A role hash is the Pod's own word, so a gated Pod must also ask for just what the pod set's template or one of its
    running Pods does. Kueue takes a StatefulSet's template as it is written, without the defaults that its Pods get.
    """
    stored = {each.name: each.template() for each in workload.pod_sets}
    demands = {name: [templates.demand(template)] for name, template in stored.items()}
    # Kueue hashes roles differently, so a replacement for one of its Pods is known by the template instead.
    named_by_hash = {pods.role_hash(template): name for name, template in stored.items()}
    roles: dict[str, list[Object]] = collections.defaultdict(list)
    for pod in sorted(members, key=lambda pod: (pods.gated(pod), pods.age(pod))):
        role = objects.annotations(pod).get(keys.ROLE_HASH, "")
        if not pods.gated(pod):
            role = objects.labels(pod).get(keys.POD_SET, role)
        if role not in stored:
            role = next(iter(stored), "") if uniform else named_by_hash.get(pods.role_hash(pod), "")
        if role and pods.alive(pod) and (demand := templates.demand(pod)) not in demands[role] and not pods.gated(pod):
            demands[role].append(demand)
        if role and pods.gated(pod) and templates.demand(pod) not in demands[role]:
            role = ""
        roles[role].append(pod)
    return roles


def run(
    cluster: plans.Cluster,
    plan: plans.Plan,
    workload: records.Workload,
    roles: Mapping[str, Sequence[Object]],
    done: Mapping[str, int],
    *,
    uniform: bool,
) -> None:
    """Start or stop the Pods, and report on them. `done` counts the Pods of each role that need not run again."""
    members = [pod for each in roles.values() for pod in each]
    wanted = {each.name: max(0, each.count - done.get(each.name, 0)) for each in workload.pod_sets}
    alive = {name: [pod for pod in roles.get(name, ()) if pods.alive(pod)] for name in wanted}
    # A Workload that awaits replacements is not admitted, and a uniform group may make its Pods one after another.
    short = not any(alive.values()) if uniform else any(len(alive[name]) < wanted[name] for name in wanted)
    report = JobReport(
        stopped=False,
        ready=all(sum(map(pods.ready, alive[name])) >= wanted[name] for name in wanted),
        reclaimable={each.name: min(each.count, done[each.name]) for each in workload.pod_sets if done.get(each.name)},
        awaiting_replacements=short,
    )
    plan.reports[workload.uid] = report
    if not workloads.entitled(workload):
        stopped = stop(cluster, plan, workload, members) if uniform else pods.stop_all(cluster, plan, members, workload)
        plan.reports[workload.uid] = dataclasses.replace(report, stopped=stopped)
    elif cluster.may_start(workload.uid):
        admitted = workload.admitted_counts
        for name, count in wanted.items():
            _start(cluster, plan, workload, name, roles.get(name, ()), min(count, admitted.get(name, count)))
    for stranger in roles.get("", ()):
        if pods.alive(stranger) and pods.gated(stranger):
            message = f"The Pod stays gated: it is like none of those that Workload {workload.name} has quota for"
            plan.warn(stranger, "ErrWorkloadCompose", message)


def stop(
    cluster: plans.Cluster, plan: plans.Plan, workload: records.Workload | None, members: Sequence[Object]
) -> bool:
    """Whether all have stopped. A Pod that its owner has let go of is no member, and still runs on this quota."""
    members_stopped = pods.stop_all(cluster, plan, members, workload)
    return members_stopped and not (workload and stopping.remaining(cluster, plan, workload))


def _start(
    cluster: plans.Cluster,
    plan: plans.Plan,
    workload: records.Workload,
    role: str,
    members: Sequence[Object],
    most: int,
) -> None:
    occupying = [pod for pod in members if pods.occupying(cluster, plan, pod)]
    # A Pod whose start may have landed has its place already.
    waiting = sorted(filter(pods.gated, filter(pods.alive, members)), key=lambda pod: not cluster.may_have_started(pod))
    waiting = [*filter(pods.half_started, filter(pods.alive, occupying)), *waiting[: max(0, most - len(occupying))]]
    if not waiting:
        return
    sent = [pod for pod in occupying if not pods.half_started(pod)]
    destinations = ungating.of_queued_pods(cluster, workload, role, waiting, sent, cluster.failed_hosts(workload))
    for pod in waiting:
        if (destination := destinations.get(pod["metadata"]["uid"])) is None:
            plan.wake(cluster.now + ungating.LOOK_AGAIN_SECONDS)
            continue
        try:
            pods.start(cluster, plan, pod, workload, role, destination)
        except templates.Clash as clash:
            plan.warn(pod, "ErrWorkloadCompose", f"The Pod stays gated: its {clash}")
