"""One row for each workload: its state, its place in line, and the main reason."""

import math
from collections.abc import Iterable

from sluiceway.api import conditions, quantity, times
from sluiceway.core import view
from sluiceway.insight import readers, shapes, situation
from sluiceway.insight.explain import history, readiness, stopping
from sluiceway.insight.shapes import State
from sluiceway.insight.text import naming, quotes, words

SHOWN = 10

_SEEN_IN_THE_WORKLOAD = {
    view.Cause.DEACTIVATED,
    view.Cause.GATED,
    view.Cause.HELD,
    view.Cause.NOT_BEFORE,
    view.Cause.UNSUPPORTED,
}


def in_order(
    seen: situation.Situation, namespace: str | None = None, queue: str | None = None, *, finished: bool = False
) -> list[view.WorkloadState]:
    """By ClusterQueue: its line as it will be tried, others that wait, those that hold quota, the finished.

    `queue` names a ClusterQueue or a LocalQueue.
    """

    def place(entry: view.WorkloadState) -> tuple[object, ...]:
        assert entry.counted is not None
        position = seen.line(entry.counted.queue).get(entry, math.inf)
        return entry.counted.queue, position, entry.counted.finished, entry.charge is not None, entry.order

    wanted = (
        entry
        for entry in seen.decided.workloads.values()
        if entry.counted
        and (finished or not entry.counted.finished)
        and namespace in (None, entry.record.namespace)
        and queue in (None, entry.counted.queue, entry.record.queue_name)
        and seen.may_read(entry.record.namespace)
    )
    return sorted(wanted, key=place)


def some(seen: situation.Situation, found: Iterable[view.WorkloadState]) -> shapes.Some:
    """The first that the reader may read. Those of other namespaces are summed by queue, the largest number first."""
    readable, by_queue = [], dict[str, list[view.WorkloadState]]()
    for entry in (found := list(found)):
        if seen.may_read(entry.record.namespace):
            readable.append(entry)
        else:
            by_queue.setdefault(entry.counted.queue if entry.counted else "", []).append(entry)
    others = sorted(
        (_sum(seen, *each) for each in by_queue.items()), key=lambda each: (-each.count, each.cluster_queue)
    )
    return shapes.Some(len(found), [of(seen, entry, estimated=False) for entry in readable[:SHOWN]], others)


def _sum(seen: situation.Situation, name: str, entries: list[view.WorkloadState]) -> shapes.Others:
    """Only of the resources that the queue has quota for, since a workload's owner can make up any other name."""
    total: dict[str, int] = {}
    for entry in entries:
        view.bump_all(total, _requests(seen, entry), 1)
    queue = seen.world.forest.queues.get(name)
    covered = {resource: total.get(resource, 0) for _, resource in queue.quotas} if queue else {}
    return shapes.Others(name, len(entries), words.amounts(covered))


def of(seen: situation.Situation, entry: view.WorkloadState, *, estimated: bool = True) -> shapes.Workload:
    """Raises Hidden, as `verdict` does."""
    record, home, proposed = entry.record, entry.counted.queue if entry.counted else "", entry.uid in seen.proposed
    state, cause, reason = verdict(seen, entry)
    queue, job = seen.queue_of(entry), naming.job_of(record)
    running = entry.charge and entry.charge.admitted_at is not None and not entry.assumed
    end = view.end_of_run(queue, entry, seen.now) if queue and running else math.inf
    return shapes.Workload(
        namespace=record.namespace,
        name=None if proposed and job else record.name,
        job=job,
        local_queue=record.queue_name or None,
        cluster_queue=home or None,
        priority=record.priority,
        state=state,
        cause=cause.value if cause and cause is not view.Cause.NOT_TRIED else None,
        reason=reason,
        position=seen.line(home).get(entry),
        created=None if proposed else times.stamp(record.created),
        requests=words.amounts(_requests(seen, entry)),
        ends_by=times.stamp(end) if end < math.inf else None,
        estimated_start=_start(seen, entry) if estimated and state is State.WAITING else None,
        ready_by=readiness.deadline(seen, entry) if state is State.PODS_NOT_READY else None,
        preempted=history.count(entry),
        worker=record.status.cluster_name,
    )


def reason_of_other(seen: situation.Situation, other: view.WorkloadState) -> str:
    """A sentence to append, or nothing: a reason can quote the workload's spec."""
    return f" {verdict(seen, other)[2]}." if seen.may_read(other.record.namespace) else ""


def verdict(seen: situation.Situation, entry: view.WorkloadState) -> tuple[State, view.Cause | None, str]:
    """Raises Hidden if the reader may not read its namespace."""
    record, world = entry.record, seen.decided
    if not seen.may_read(record.namespace):
        raise readers.Hidden
    if finished := record.is_true(conditions.FINISHED):
        return State.FINISHED, None, ": ".join(filter(None, (finished.reason, finished.message)))
    if entry.assumed:
        flavors = words.listed(sorted({flavor for flavor, _ in entry.charge.usage})) if entry.charge else ""
        granted = sum(each.count or 0 for each in entry.assumed.admission.pod_set_assignments)
        granted -= sum(each.running for each in entry.requests.pod_sets) if entry.requests else 0
        part = (
            f", with {granted} of its {entry.requests.pods} pods"
            if entry.requests and granted < entry.requests.pods
            else ""
        )
        then = "" if entry.assumed.admitted else ", and starts once its admission checks pass"
        where = f"ClusterQueue {entry.assumed.admission.cluster_queue}" + (f" (flavor {flavors})" if flavors else "")
        return State.STARTING, None, f"It fits in {where} now{part}{then}"
    if entry.charge:
        return _holding(seen, entry, entry.charge)
    if record.deleting:
        return State.STOPPING, None, "It is being deleted"
    wait = entry.pending_reason if seen.complete else _without_deciding(seen, entry)
    if wait is None:
        if entry.uid in seen.proposed:
            return State.UNKNOWN, None, "Whether it would start cannot be told from what you may read"
        return State.WAITING, None, "The operator has not given a reason yet"
    evicted = record.is_true(conditions.EVICTED)
    if wait.cause is view.Cause.DEACTIVATED and evicted and evicted.reason != "Deactivated":
        return State.BLOCKED, wait.cause, f"{quotes.eviction(seen, evicted)}. {wait.message}"
    if wait.cause is view.Cause.NOT_TRIED and not wait.message and world.admission_blocked:
        wait = view.PODS_NOT_READY
    if wait.cause is view.Cause.BEHIND_BLOCKED_HEAD and (plug := seen.plug(entry)):
        return State.BLOCKED, wait.cause, f"{wait.message}, and {naming.one(seen, plug)} ahead of it can never start"
    if seen.complete and view.outgrows_nodes(world, entry):
        if wait.message.startswith(view.NO_NODE):
            return State.BLOCKED, wait.cause, wait.message
        return State.BLOCKED, wait.cause, f"{wait.message}. Its pods would not fit on the nodes even if no workload ran"
    state = State.WAITING if wait.cause.ends_by_waiting else State.BLOCKED
    return state, wait.cause, quotes.pending(seen, entry, wait) or "It has not had its turn yet"


def _holding(
    seen: situation.Situation, entry: view.WorkloadState, charge: view.Charge
) -> tuple[State, view.Cause | None, str]:
    record = entry.record
    if evicted := record.is_true(conditions.EVICTED):
        return State.STOPPING, None, f"{quotes.eviction(seen, evicted)}. It holds its quota until its pods have stopped"
    if record.deleting or not record.active:
        what = "being deleted" if record.deleting else "deactivated"
        return State.STOPPING, None, f"It is {what}, and holds its quota until its pods have stopped"
    if stopping.why(record):
        return State.STOPPING, None, "Its job has ended or is gone. It holds its quota until its pods have stopped"
    if charge.admitted_at is None:
        unready = tuple(check for check in record.status.admission_checks if check.state != "Ready")
        if not unready and seen.world.uses_topology and view.why_unplaced(seen.world, entry):
            return State.WAITING, view.Cause.NO_PLACEMENT, "Its admission checks are ready, but the nodes have no room"
        which = f": {view.describe_checks(unready)}" if unready else ""
        return State.WAITING, view.Cause.ADMISSION_CHECKS, view.CHECKS_PENDING.message + which
    flavors = words.listed(sorted({flavor for flavor, _ in charge.usage}))
    admitted = f"Admitted {words.duration(seen.now - charge.admitted_at)} ago"
    admitted += f" in flavor {flavors}" if flavors else ""
    if worker := record.status.cluster_name:  # whose own operator waits for the Pods
        return State.RUNNING, None, f"{admitted}, on worker cluster {worker}"
    if dead := view.dead_hosts(seen.world, entry):
        which = f"node {dead[0]} is" if len(dead) == 1 else f"nodes {words.listed(dead)} are"
        return State.PODS_NOT_READY, None, f"{admitted}, and {which} not Ready or gone, with some of its Pods"
    if readiness.awaited(seen, entry):
        return State.PODS_NOT_READY, None, readiness.reason(admitted)
    return State.RUNNING, None, admitted


def _without_deciding(seen: situation.Situation, entry: view.WorkloadState) -> view.PendingReason | None:
    """The operator's word, unless what the user can read settles it."""
    assert entry.counted is not None
    local, wait = seen.world.local_queues[entry.counted.local], entry.pending_reason
    readable = seen.hidden.get("LocalQueue") != "localqueues"
    if wait and (wait.cause in _SEEN_IN_THE_WORKLOAD or (readable and local.stop_policy != "None")):
        return wait
    return view.stored_reason(entry.record)


def _requests(seen: situation.Situation, entry: view.WorkloadState) -> dict[str, int]:
    if entry.charge and not entry.assumed:
        return view.by_resource(entry.charge.usage)
    stored = entry.record.status.resource_requests
    if seen.complete or not stored:
        return (entry.requests or seen.world.request_cache.of(entry.record)).total
    total: dict[str, int] = {}
    for pod_set in stored:
        for resource, size in pod_set.resources.items():
            total[resource] = total.get(resource, 0) + quantity.amount(resource, size)
    return total


def _start(seen: situation.Situation, entry: view.WorkloadState) -> shapes.Start:
    if estimate := seen.estimate(entry.uid):
        return shapes.Start(None if estimate.start is None else times.stamp(math.ceil(estimate.start)), estimate.basis)
    return shapes.Start(None, "None was made." if seen.complete else "You may not read all that it depends on.")
