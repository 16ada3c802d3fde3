"""Which suspended jobs and gated Pods may start once there are no queues.

Those that `sluiceway workloads` shows as waiting do. What somebody or some limit has stopped stays stopped,
and so does what waits for another job or a time.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sluiceway.api import config, names, records, resources
from sluiceway.cluster import loading
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.reports import rows
from sluiceway.jobs import keys, objects, settings
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import ownership
from sluiceway.jobs.pods import pods
from sluiceway.kube.blocking import connection

_MAY_START = (shapes.State.STARTING, shapes.State.WAITING, shapes.State.PODS_NOT_READY, shapes.State.RUNNING)
_NO_WORKLOAD = "It has no Workload"
_OUR_PREFIXES = (names.PREFIX, "sluiceway.dev/")


class Held(NamedTuple):
    body: Object
    kind: Kind | None  # None for a Pod
    stays_because: str  # empty if it starts


class Survey(NamedTuple):
    held: list[Held]
    other_pods: list[Object]
    """Those that are not waiting for admission, and have a finalizer or another gate of ours."""
    with_gated_templates: list[Object]
    """Running jobs, whose later Pods only an operator would let start."""


def survey(cluster: connection.Connection, loaded: loading.Loaded) -> Survey:
    verdicts = _verdicts(loaded.situation(estimates=False))
    found = Survey([], [], [])
    kinds = _every_kind(loaded.config)
    for kind in kinds.values():
        for job in _listed(cluster, kind.resource):
            if kind.outcome(job) or objects.deleting(job):
                continue
            verdict = verdicts.get(job["metadata"]["uid"])
            owner = objects.controller(job)
            is_child = owner is not None and settings.group_kind(owner) in kinds
            if not kind.suspended(job):
                if verdict is not None and any(map(our_gates, templates_of(kind, job))):
                    found.with_gated_templates.append(job)
            elif verdict is not None:
                found.held.append(Held(job, kind, verdict))
            elif objects.labels(job).get(names.QUEUE_NAME) and not is_child:
                found.held.append(Held(job, kind, _NO_WORKLOAD))
    for pod in _queued_pods(cluster):
        if pods.gated(pod) and not objects.deleting(pod):
            known = (verdicts[key] for key in _ways_to_its_workload(pod) if key in verdicts)
            found.held.append(Held(pod, None, next(known, _NO_WORKLOAD)))
        elif pods.held(pod) or our_gates(pod):
            found.other_pods.append(pod)
    return found


def is_ours(gate_or_finalizer: str) -> bool:
    return gate_or_finalizer.startswith(_OUR_PREFIXES)


def our_gates(template: Object) -> list[str]:
    gates = objects.get(template, ("spec", "schedulingGates")) or ()
    return [gate["name"] for gate in gates if is_ours(gate["name"])]


def templates_of(kind: Kind, job: Object) -> list[Object]:
    try:
        return [kind.stored(job, slot) or {} for slot in kind.slots(job)]
    except objects.Unreadable:
        return []


def _verdicts(seen: situation.Situation) -> dict[str, str]:
    """Why each Workload's job must not start, by the Workload's key and by its owners' UIDs."""
    found: dict[str, str] = {}
    entries = seen.decided.workloads.values()
    # Of an elastic job's slices, and of a job that ran before, the unfinished one counts.
    for entry in sorted(entries, key=lambda entry: not (entry.counted and entry.counted.finished)):
        verdict = _why_it_stays(seen, entry)
        found[entry.record.key] = verdict
        found |= {owner.uid: verdict for owner in entry.record.owners}
    return found


def _why_it_stays(seen: situation.Situation, entry: view.WorkloadState) -> str:
    state, cause, reason = rows.verdict(seen, entry)
    controls = entry.record.controls
    if controls and controls.keeps_out(seen.now):
        return reason
    if state not in _MAY_START and cause is not view.Cause.BEHIND_BLOCKED_HEAD:
        return reason
    if entry.record.status.cluster_name:
        return f"It runs on worker cluster {entry.record.status.cluster_name}"
    if state in (shapes.State.STARTING, shapes.State.WAITING):
        queue = seen.queue_of(entry)
        for check in _missing_approvals(seen, entry.record, queue.checks if queue else ()):
            return f"AdmissionCheck {check} has not passed it"
    return ""


def _missing_approvals(seen: situation.Situation, workload: records.Workload, checks: Iterable[str]) -> Iterator[str]:
    """A provisioning check only waits for nodes, which Pods can do by themselves."""
    passed = {state.name for state in workload.status.admission_checks if state.state == "Ready"}
    for name in sorted(set(checks) - passed):
        check = seen.world.catalog.admission_checks.get(name)
        if check is None or check.spec.controller_name != names.PROVISIONING_CONTROLLER:
            yield name


def _ways_to_its_workload(pod: Object) -> list[str]:
    """A LeaderWorkerSet's Pod has a StatefulSet for its controller, so the name comes before that."""
    name = ownership.prebuilt(pod) or pods.group_name(pod)
    return [pod["metadata"]["uid"], f"{pod['metadata']['namespace']}/{name}", pods.stateful_set_uid(pod)]


def every_resource(installed: config.Configuration) -> list[resources.Resource]:
    through_pods = resources.PODS, settings.STATEFUL_SETS, leader_worker_set.RESOURCE
    return [*(kind.resource for kind in _every_kind(installed).values()), *through_pods]


def _every_kind(installed: config.Configuration) -> dict[settings.GroupKind, Kind]:
    """Also those that are not enabled: they may have been, or the Configuration may be gone."""
    built_in = config.Configuration(integrations=config.Integrations(frameworks=config.FRAMEWORKS))
    return settings.read(built_in).kinds | settings.read(installed).kinds


def _listed(cluster: connection.Connection, resource: resources.Resource) -> list[Object]:
    try:
        return cluster.list(resource)[0]
    except connection.Failure as failure:
        if failure.status != 404:
            raise
        return []


def _queued_pods(cluster: connection.Connection) -> list[Object]:
    by_uid = {
        pod["metadata"]["uid"]: pod
        for label in (keys.MANAGED, keys.POD_SET)
        for pod in cluster.list(resources.PODS, labelSelector=label)[0]
    }
    return list(by_uid.values())
