"""The part of a job's review that concerns its holds and dependencies, and edits of its queue, priority or limit.

A warning that begins with a label's key says that the edit does not do what was meant. The commands stop at one.
"""

from collections.abc import Awaitable, Callable, Sequence

import kopf

from sluiceway.api import conditions, controls, names, records
from sluiceway.controller.jobs import ancestry, view
from sluiceway.jobs import keys, objects, settings
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.objects import Object, Unreadable
from sluiceway.jobs.pods import pods
from sluiceway.jobs.webhooks import control_rules, webhook_rules
from sluiceway.jobs.workload import group_limits

AskWorker = Callable[[Sequence[records.Workload], int, int | None], Awaitable[str]]
"""What their worker clusters have against this limit, given what an administrator has allowed."""


class _Forbidden(Exception):
    pass


async def check(
    cluster: view.View, family: ancestry.Ancestry, ask_worker: AskWorker, review: webhook_rules.Review, user: Object
) -> None:
    """Raises AdmissionError."""
    chosen = cluster.settings
    new = review.new
    old = review.old if review.old and chosen.queues(review.old) else None
    is_child = review.queued_ancestor and keys.OWNER_UNVERIFIED not in objects.annotations(new)
    of_a_set = new["kind"] == "StatefulSet" and leader_worker_set.is_stamped(objects.get(new, ("spec", "template")))
    if (is_child or of_a_set) and review.by_owners_controller:  # it may copy its own annotations
        control_rules.keep_what_administrators_said(old, new)
        return
    try:
        act = control_rules.for_administrators(chosen, old, new)
        if act and not await family.is_administrator(user, new["metadata"]["namespace"]):
            raise _Forbidden(f"only an administrator may {act}")
        if not chosen.queues(new):
            control_rules.let_go(new)
        elif is_child and new["kind"] != "Pod":
            _check_child(old, new)
        else:
            control_rules.review(chosen, old, new)
            if old:
                await _check_edits(cluster, ask_worker, review, old)
            else:
                _warn_of_unheeded_limit(cluster, review)
    except Unreadable as error:
        raise kopf.AdmissionError(str(error), code=422) from error
    except _Forbidden as error:
        raise kopf.AdmissionError(str(error), code=403) from error


def _check_child(old: Object | None, new: Object) -> None:
    for key in sorted(control_rules.changed_keys(old, new).intersection(objects.annotations(new))):
        raise Unreadable(f"this {new['kind']} runs on its parent's quota, so {key} belongs on its parent")


async def _check_edits(cluster: view.View, ask_worker: AskWorker, review: webhook_rules.Review, old: Object) -> None:
    edited = dict(objects.labels(review.new).items() - objects.labels(old).items())
    if queue := edited.get(names.QUEUE_NAME):
        _check_move(cluster, review, queue)
    if (name := edited.get(names.PRIORITY_CLASS)) and cluster.workload_priority(name) is None:
        review.warnings.append(f"{names.PRIORITY_CLASS}: WorkloadPriorityClass {name} does not exist")
    if limit := edited.get(names.MAX_EXEC_TIME):
        await _check_limit(cluster, ask_worker, review, old, objects.positive(limit, names.MAX_EXEC_TIME))


def _check_move(cluster: view.View, review: webhook_rules.Review, queue: str) -> None:
    job = review.new
    namespace = job["metadata"]["namespace"]
    kind = cluster.settings.kinds.get(settings.group_kind(job))
    if why := cluster.why_leads_nowhere(namespace, queue):
        review.warnings.append(f"{names.QUEUE_NAME}: {why}")
    elif kind and kind.described.managed_by and kind.runs_on_a_worker(job) != cluster.has_workers(namespace, queue):
        raise Unreadable(
            f"{names.QUEUE_NAME}: a job cannot move between a queue that has worker clusters and one that has none, "
            f"since its {kind.described.managed_by} is fixed: submit it again"
        )


async def _check_limit(
    cluster: view.View, ask_worker: AskWorker, review: webhook_rules.Review, old: Object, seconds: int
) -> None:
    is_running = control_rules.is_running(cluster.settings, old, review.new)
    said = controls.read(objects.annotations(review.new))
    group = _workload_of_group(cluster, old)
    if group and is_running and seconds < (group.max_run_seconds or 0):
        raise Unreadable(f"{names.MAX_EXEC_TIME} can only be raised while the group is running")
    raised = [
        workload
        for workload in ([group] if group else cluster.owned_by(old["metadata"]["uid"]))
        if not workload.is_true(conditions.FINISHED) and seconds > (workload.max_run_seconds or 0)
    ]
    for workload in raised:
        if is_running and cluster.would_shorten(workload, seconds):
            raise Unreadable(f"{names.MAX_EXEC_TIME} can only give a running job more time than it has")
        if objection := cluster.against_limit(workload, seconds, said):
            message = f"{names.MAX_EXEC_TIME}: {objection}. An administrator can allow more with {names.ALLOWED_RUN}"
            if workload.is_true(conditions.QUOTA_RESERVED):
                raise _Forbidden(message)
            review.warnings.append(message)
            return
    sent = [workload for workload in raised if workload.status.cluster_name]
    if sent and (objection := await ask_worker(sent, seconds, said.allowed_run_seconds if said else None)):
        raise _Forbidden(f"{names.MAX_EXEC_TIME}: {objection}")
    if group and raised and group.is_true(conditions.QUOTA_RESERVED):
        group_limits.mark_extended(review.new, group)


def _warn_of_unheeded_limit(cluster: view.View, review: webhook_rules.Review) -> None:
    group = _workload_of_group(cluster, review.new)
    if group is None or not group.is_true(conditions.QUOTA_RESERVED) or group.is_true(conditions.EVICTED):
        return
    limit = group.max_run_seconds or group.status.granted_run_time_seconds
    if limit and group_limits.asked_by(review.new) > limit:
        review.warnings.append(f"group {group.name} runs with a limit of {limit} s, which a new Pod does not raise")


def _workload_of_group(cluster: view.View, job: Object) -> records.Workload | None:
    """A Pod that has just come is none of its owners yet."""
    name = pods.group_name(job) if job["kind"] == "Pod" else ""
    workload = cluster.named(job["metadata"]["namespace"], name) if name else None
    return workload if workload and not workload.is_true(conditions.FINISHED) else None
