"""What the webhook does to a job that asks to be elastic. Each function raises Unreadable to refuse the request."""

from sluiceway.api import names
from sluiceway.jobs import keys, objects, settings, templates
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.objects import Object, Unreadable
from sluiceway.jobs.planners import ownership


def review(chosen: settings.Settings, kind: Kind, old: Object | None, new: Object) -> list[str]:
    """Put the gate in its templates, or keep it there. Returns warnings."""
    asks = kind.asks_to_be_elastic(new)
    if not kind.described.elastic:
        return no_effect(new)
    if old and chosen.selects(old) and asks != kind.asks_to_be_elastic(old):
        raise Unreadable(f"{names.ELASTIC_JOB} cannot be set or changed on a {new['kind']} that is queued")
    if not asks:
        in_part = keys.PARTIAL_GROWTH in objects.annotations(new)
        return [f"{keys.PARTIAL_GROWTH} has no effect without {names.ELASTIC_JOB}"] * in_part
    gated = old is not None and is_gated(kind, old)
    if not (chosen.elastic or gated):
        kind.check(new | {"metadata": new["metadata"] | {"annotations": _without_the_wish(new)}})
        return [f"{names.ELASTIC_JOB} has no effect: the feature gate ElasticJobsViaWorkloadSlices is off"]
    if old is None or gated:
        _check(kind, new)
        for template in _templates(kind, new):
            templates.add_gate(template, keys.ELASTIC_GATE)
    return []


def no_effect(body: Object) -> list[str]:
    return [f"{names.ELASTIC_JOB} has no effect on a {body['kind']}"] * Kind.asks_to_be_elastic(body)


def release(kind: Kind, job: Object) -> None:
    """Nobody would let the Pods of a job pass once it has left the queues."""
    if kind.asks_to_be_elastic(job) and is_gated(kind, job) and not kind.outcome(job):
        for template in _templates(kind, job):
            templates.drop_gate(template, keys.ELASTIC_GATE)


def is_gated(kind: Kind, job: Object) -> bool:
    try:
        return any(templates.has_gate(slot.template, keys.ELASTIC_GATE) for slot in kind.slots(job))
    except Unreadable:
        return False


def _check(kind: Kind, job: Object) -> None:
    annotations = objects.annotations(job)
    if annotations.get(keys.PARTIAL_GROWTH, "true") not in ("true", "false"):
        raise Unreadable(f'{keys.PARTIAL_GROWTH} must be "true" or "false"')
    if keys.MIN_PARALLELISM in annotations:
        raise Unreadable(
            f"an elastic job cannot have {keys.MIN_PARALLELISM}: start small, and set {keys.PARTIAL_GROWTH}"
        )
    if ownership.prebuilt(job) and not ownership.from_a_manager(job):
        raise Unreadable(f"an elastic job makes its own Workloads, so it cannot have {keys.PREBUILT_WORKLOAD}")


def _templates(kind: Kind, job: Object) -> list[Object]:
    """One that the job leaves to its controller gets the gate when it starts."""
    return list(filter(None, (objects.get(job, slot.path) for slot in kind.slots(job))))


def _without_the_wish(job: Object) -> dict[str, str]:
    return {key: value for key, value in objects.annotations(job).items() if key != names.ELASTIC_JOB}
