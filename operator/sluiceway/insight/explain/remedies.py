"""What would let a workload start, by the cause of its wait."""

from collections.abc import Iterable, Iterator

from sluiceway.api import names, nearest, records
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.explain import needs, own_holds, provisioning, reserving, sharing, trials, victims
from sluiceway.insight.reports import rows
from sluiceway.insight.shapes import Action, Remedy
from sluiceway.insight.text import naming, words

_OUT_OF_TIME = "MaximumExecutionTimeExceeded"


def of(
    seen: situation.Situation,
    entry: view.WorkloadState,
    cause: view.Cause | None,
    options: list[shapes.Option],
    more: Iterable[Remedy] = (),
) -> list[Remedy]:
    found = [*_by_cause(seen, entry, cause, needs.lacking(options)), *more, *trials.remedies(seen, entry)]
    found += own_holds.remedies(seen, entry, cause)
    unique: dict[object, Remedy] = {}
    for remedy in found:
        unique.setdefault((remedy.action, remedy.value or remedy.text), remedy)
    return sorted(unique.values(), key=lambda remedy: remedy.action is Action.RAISE_QUOTA)  # the owner's come first


def _by_cause(
    seen: situation.Situation,
    entry: view.WorkloadState,
    cause: view.Cause | None,
    lacking: list[shapes.Option],
) -> Iterator[Remedy]:
    record, queue = entry.record, seen.queue_of(entry)
    match cause:
        case view.Cause.NO_QUEUE:
            yield from _missing_queue(seen, entry)
        case view.Cause.QUEUE_INACTIVE:
            yield _inactive_queue(seen, entry, queue)
        case view.Cause.DEACTIVATED:
            yield from _deactivated(entry, queue)
        case view.Cause.ADMISSION_CHECKS:
            yield from provisioning.remedies(seen, entry)
        case view.Cause.GATED:
            yield Remedy(Action.WAIT, f"Whoever set the annotation {names.ADMISSION_GATED_BY} must remove it.")
        case view.Cause.NAMESPACE_MISMATCH:
            yield Remedy(Action.FIX, f"An admin can label namespace {record.namespace}, or widen the selector.")
        case view.Cause.INVALID | view.Cause.UNSUPPORTED:
            yield Remedy(Action.FIX, "Change the job as the reason says, and submit it again.")
        case view.Cause.DEVICES:
            yield Remedy(
                Action.FIX, "Mend what the reason names. It is tried again when a template or the devices change."
            )
        case view.Cause.LIMIT_REACHED if queue:
            yield Remedy(Action.WAIT, "Wait for a workload under the same limit to end.")
            yield Remedy(Action.RAISE_QUOTA, f"An admin can raise the limit in QueuePolicy {queue.policy.name}.")
        case view.Cause.RESERVATION if queue and seen.complete and entry.equivalence_class:
            yield from reserving.remedies(seen, entry, queue)
        case view.Cause.BUDGET_SPENT:
            yield from sharing.remedies(seen, entry, queue)
        case view.Cause.PODS_NOT_READY if seen.complete:
            unready = (each for each in seen.world.workloads.values() if each.charge and not each.charge.ready)
            yield Remedy(Action.WAIT, f"Wait for the pods of {naming.several(seen, unready, 3)} to be ready.")
        case view.Cause.BEHIND_BLOCKED_HEAD if queue and seen.complete:
            yield _blocked_head(seen, entry, queue)
        case view.Cause.NEVER_FITS if queue and seen.complete:
            yield from _never_fits(seen, entry, queue, lacking)
        case view.Cause.INSUFFICIENT_QUOTA | view.Cause.HELD_FOR_ANOTHER if queue and entry.equivalence_class:
            yield from _shortage(seen, entry, queue, lacking)


def _deactivated(entry: view.WorkloadState, queue: view.ClusterQueueState | None) -> Iterator[Remedy]:
    """A submitter may not edit a Workload, but may always start afresh."""
    record = entry.record
    if record.owners:
        longer = _longer_limit(record, queue) if view.deactivation_cause(record) == _OUT_OF_TIME else ""
        yield Remedy(Action.FIX, f"Delete the job and submit it again{longer}.")
    patch = """--type=merge -p '{"spec":{"active":true}}'"""
    yield Remedy(Action.FIX, f"An admin can run: kubectl patch -n {record.namespace} workload {record.name} {patch}")


def _longer_limit(record: records.Workload, queue: view.ClusterQueueState | None) -> str:
    if queue is None or queue.model is None:
        return ""
    most = queue.policy.max_run
    if most and view.run_time_limit(queue, record.max_run_seconds) == most:
        return f", in parts that each end within {words.duration(most)}, which is the most that its queue allows"
    return f", with a longer limit in the label {names.MAX_EXEC_TIME}" + (f" (at most {most})" if most else "")


def _missing_queue(seen: situation.Situation, entry: view.WorkloadState) -> Iterator[Remedy]:
    namespace, name = entry.record.namespace, entry.record.queue_name
    present = {key: local for key, local in seen.world.local_queues_in.get(namespace, {}).items() if local.model}
    if (local := present.get(name)) and local.queue:
        close = nearest.among(local.queue.name, seen.world.catalog.cluster_queues)
        hint = f", or point LocalQueue {name} to {close}" if close else ""
        yield Remedy(Action.FIX, f"An admin can create ClusterQueue {local.queue.name}{hint}.")
    elif leading := sorted(key for key, local in present.items() if local.queue and local.queue.name == name):
        yield Remedy(Action.FIX, f"{name} is a ClusterQueue. Did you mean its LocalQueue {leading[0]}?", leading[0])
    elif close := nearest.among(name, present):
        yield Remedy(Action.FIX, f"Did you mean {close}? The queue is named in the label {names.QUEUE_NAME}.", close)
    elif present:
        yield Remedy(Action.FIX, f"Name one of the LocalQueues in {namespace}: {words.listed(sorted(present), 10)}.")
    elif seen.hidden.get("LocalQueue") != "localqueues":
        namesakes = (each.namespace for each in seen.world.local_queues.values() if each.model and each.name == name)
        others = sorted(filter(seen.may_read, namesakes))
        hint = f" There is one named {name} in {words.listed(others)}." if others else ""
        yield Remedy(Action.FIX, f"Namespace {namespace} has no LocalQueue: ask an admin for one.{hint}")


def _inactive_queue(
    seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState | None
) -> Remedy:
    assert entry.counted is not None
    local, resume = seen.world.local_queues[entry.counted.local], """--type=merge -p '{"spec":{"stopPolicy":"None"}}'"""
    if local.model and local.model.spec.stop_policy != "None":
        return Remedy(
            Action.FIX, f"An admin can run: kubectl patch -n {local.namespace} localqueue {local.name} {resume}"
        )
    if queue and queue.spec.stop_policy != "None":
        return Remedy(Action.FIX, f"An admin can run: kubectl patch clusterqueue {queue.name} {resume}")
    return Remedy(Action.FIX, "An admin must mend the queue as the reason says.")


def _blocked_head(seen: situation.Situation, entry: view.WorkloadState, queue: view.ClusterQueueState) -> Remedy:
    if plug := seen.plug(entry):
        why = rows.reason_of_other(seen, plug)
        return Remedy(Action.FIX, f"The owner of {naming.one(seen, plug)} must change or delete it.{why}")
    head = next(each for each in seen.line(queue.name) if not each.assumed)
    return Remedy(Action.WAIT, f"Wait for {naming.one(seen, head)} to start.{rows.reason_of_other(seen, head)}")


def _never_fits(
    seen: situation.Situation,
    entry: view.WorkloadState,
    queue: view.ClusterQueueState,
    lacking: list[shapes.Option],
) -> Iterator[Remedy]:
    assert entry.requests is not None
    covered = sorted({resource for group in queue.groups for resource in group.resources})
    if not view.usable_flavors(queue, entry.requests).never:
        yield Remedy(Action.RAISE_QUOTA, f"An admin can raise the limit in QueuePolicy {queue.policy.name}.")
        return
    for resource, size in {} if queue.ignores_uncovered else entry.requests.total.items():
        if size and resource not in covered:
            close = nearest.among(resource, [name for name in covered if name not in entry.requests.total])
            yield Remedy(Action.FIX, f"Ask for no {resource}" + (f". Did you mean {close}?" if close else "."))
            yield Remedy(Action.RAISE_QUOTA, f"An admin can give ClusterQueue {queue.name} quota for {resource}.")
    for option in lacking:
        if over := [need for need in option.resources if need.needed.value > need.most.value]:
            most = words.listed([f"{need.most.text} {need.resource}" for need in over])
            needed = words.listed([f"{need.needed.text} {need.resource}" for need in over])
            yield Remedy(Action.FIX, f"Ask for at most {most} in all, to be able to run in flavor {option.flavor}.")
            where = f"ClusterQueue {queue.name} use {needed} in flavor {option.flavor}"
            yield Remedy(Action.RAISE_QUOTA, f"An admin can let {where}.")


def _shortage(
    seen: situation.Situation,
    entry: view.WorkloadState,
    queue: view.ClusterQueueState,
    lacking: list[shapes.Option],
) -> Iterator[Remedy]:
    possible = needs.attainable(lacking)
    if not seen.complete or not possible:
        return

    def missing(option: shapes.Option) -> str:
        short = [f"{need.short.text} {need.resource}" for need in option.resources if need.short.value]
        return f"{words.listed(short)} in flavor {option.flavor}"

    by_ask: dict[object, list[str]] = {}
    for option in possible:
        by_ask.setdefault((*option.pod_sets, option.resources[0].resource), []).append(missing(option))
    what = "; and ".join(", or ".join(choices) for choices in by_ask.values())
    yield Remedy(Action.WAIT, f"Wait for another {what} to be free.")
    moment = trials.first_success(seen, entry, victims.protection_ends(seen, entry, queue, needs.short_pairs(lacking)))
    if moment is not None:
        left = words.duration(moment - seen.now)
        yield Remedy(Action.WAIT, f"In {left} a minimum run time ends, and it can then preempt what it needs.")
    first = "" if seen.line(queue.name)[entry] == 1 else ", though those ahead are served first"
    yield Remedy(
        Action.RAISE_QUOTA, f"An admin can add what is short to the quota of ClusterQueue {queue.name}{first}."
    )
