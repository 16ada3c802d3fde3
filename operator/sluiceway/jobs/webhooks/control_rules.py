"""What a job's holds, dependencies and sweep may say, and when they may change.

A refusal is an Unreadable. Who may make a change, and what a policy says to it, the caller asks.
"""

import difflib

from sluiceway.api import controls, dependencies, job_names, names, nearest
from sluiceway.jobs import objects, settings
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.objects import Object, Unreadable
from sluiceway.jobs.pods import pods
from sluiceway.jobs.webhooks import pod_parents
from sluiceway.jobs.workload import job_controls

_PASSED_TO_PODS = (*controls.BEFORE_THE_START, names.SWEEP, names.SWEEP_LIMIT)
_ONLY_ANNOTATIONS = frozenset(controls.ON_JOBS) - {names.SWEEP}
_SHORT_KEYS = [nearest.short_name(key) for key in controls.ON_JOBS]


def review(chosen: settings.Settings, old: Object | None, new: Object) -> None:
    """For a job that is queued, and is no other's child. `old` is the stored one, if that was queued too."""
    _check_keys(chosen, old, new)
    _keep_outcomes(old, new)
    if new["kind"] == settings.DEPLOYMENTS.kind:
        _pass_to_pods(old, new)
    if not (changed := changed_keys(old, new)):
        return
    said = controls.read(job_controls.declared([new]))
    if said and said.problem and (changed - set(controls.STOPPING) or said.problem.split()[0] in changed):
        raise Unreadable(said.problem)
    before = controls.read(job_controls.declared([old])) if old else None
    known = {(dependency.key, dependency.job) for dependency in before.after} if before else set()
    added = [dependency for dependency in (said.after if said else ()) if (dependency.key, dependency.job) not in known]
    for dependency in added:
        _check_dependency(chosen, new, dependency)
    if new["kind"] == settings.DEPLOYMENTS.kind:
        _check_deployment(new, changed)
    elif old and said and is_running(chosen, old, new):
        if added or said.not_before > (before.not_before if before else 0):
            key = added[0].key if added else names.NOT_BEFORE
            raise Unreadable(f"{key} comes too late, since the {new['kind']} is running: hold it first")
        stops = said.hold or said.admin_hold or names.REQUEUE in changed & said.written.keys()
        if new["kind"] == "Pod" and stops and (keys := sorted(changed.intersection(controls.STOPPING))):
            raise Unreadable(f"{keys[0]} would end this Pod for good, since it has started: delete it if you mean that")


def changed_keys(old: Object | None, new: Object) -> set[str]:
    before = job_controls.declared([old] if old else [])
    after = job_controls.declared([new])
    return {key for key, _ in before.items() ^ after.items()} - {names.EARLIER_JOBS}


def for_administrators(chosen: settings.Settings, old: Object | None, new: Object) -> str:
    """What the request does that only an administrator may, if anything. `new` need not be queued."""
    kind = chosen.kinds.get(settings.group_kind(new))
    is_queued = chosen.queues(new) and not (kind and kind.ignored(new))
    held = controls.read(objects.annotations(old)) if old else None
    if held and held.admin_hold and not is_queued:
        return f"take a job with the annotation {names.ADMIN_HOLD} out of its queue"
    changed = sorted(changed_keys(old, new).intersection(controls.OF_ADMINISTRATORS))
    return f"set, change or remove the annotation {changed[0]}" if changed and chosen.queues(new) else ""


def keep_what_administrators_said(old: Object | None, child: Object) -> None:
    """Its parent's controller copies what anybody wrote in a template, which would count once the child is orphaned."""
    for key in controls.OF_ADMINISTRATORS:
        objects.set_annotation(child, key, objects.annotations(old).get(key) if old else None)


def is_running(chosen: settings.Settings, old: Object, new: Object) -> bool:
    if kind := chosen.kinds.get(settings.group_kind(new)):
        return not (kind.suspended(new) or kind.outcome(old))
    return not (pods.gated(old) if new["kind"] == "Pod" else pod_parents.idle(old))


def let_go(job: Object) -> None:
    """Of a job that leaves its queue. Nobody watches it after that, so nobody would take the finalizer off."""
    finalizers = job["metadata"].get("finalizers") or []
    if names.AWAITED_FINALIZER in finalizers:
        job["metadata"]["finalizers"] = [other for other in finalizers if other != names.AWAITED_FINALIZER]


def without_effect(job: Object) -> list[str]:
    """The warnings for a job that is not queued."""
    keys = sorted(job_controls.declared([job]).keys() - {names.EARLIER_JOBS, names.SWEEP})
    return [f"{key} has no effect, since this {job['kind']} has no label {names.QUEUE_NAME}" for key in keys[:1]]


def _check_keys(chosen: settings.Settings, old: Object | None, new: Object) -> None:
    """With a key that is misspelt or misplaced, the job would start at once."""
    stored = objects.annotations(old) if old else {}
    for key in objects.annotations(new):
        if key.startswith(names.OWN_PREFIX) and key not in controls.KEYS and key not in stored and _is_misspelt(key):
            raise Unreadable(f"the annotation {key} means nothing{nearest.hint(key, controls.ON_JOBS)}")
    for key in sorted(_ONLY_ANNOTATIONS.intersection(objects.labels(new)).difference(objects.labels(old or {}))):
        raise Unreadable(f"{key} must be an annotation, and not a label")
    if old is None and new["kind"] != settings.DEPLOYMENTS.kind:
        for template in _templates(chosen, new):
            for key in sorted(_ONLY_ANNOTATIONS.intersection(objects.annotations(template))):
                raise Unreadable(f"{key} belongs in the {new['kind']}'s own annotations, not in its pod template")


def _is_misspelt(key: str) -> bool:
    word = nearest.short_name(key).lower()
    return word.startswith("after") or bool(difflib.get_close_matches(word, _SHORT_KEYS, n=1, cutoff=0.75))


def _templates(chosen: settings.Settings, job: Object) -> list[Object]:
    try:
        if kind := chosen.kinds.get(settings.group_kind(job)):
            return [slot.template for slot in kind.slots(job)]
        if job["kind"] == leader_worker_set.RESOURCE.kind:
            return [slot.template for slot in leader_worker_set.slots(job)]
    except Unreadable:
        return []
    return [objects.get(job, ("spec", "template")) or {}]


def _keep_outcomes(old: Object | None, new: Object) -> None:
    """Only the operator writes them. So `kubectl replace` loses none, and a copy of a job waits afresh."""
    outcomes = dependencies.recorded(objects.annotations(old)) if old else {}
    if outcomes or names.EARLIER_JOBS in objects.annotations(new):
        said = controls.read(objects.annotations(new))
        kept = {dependency.job: outcomes.get(dependency.job) for dependency in said.after} if said else {}
        objects.set_annotation(new, names.EARLIER_JOBS, dependencies.record(kept))


def _check_dependency(chosen: settings.Settings, job: Object, dependency: dependencies.Dependency) -> None:
    word = dependency.job.partition("/")[0]
    kinds = {job_names.kind_of(resource.kind): resource for resource in chosen.queued}
    where = f"{dependency.key} names {dependency.job}"
    if dependency.job == job_names.of(job["kind"], job["metadata"].get("name", "")):
        raise Unreadable(f"{where}, which is this very {job['kind']}")
    if word == "workload":
        return
    if word not in kinds:
        raise Unreadable(f"{where}, and no such kind is queued here{nearest.hint(word, [*kinds, 'workload'])}")
    resource = kinds[word]
    kind = chosen.kinds.get((resource.group, resource.kind))
    never_finishes = resource in chosen.pod_parents or (kind and not kind.described.finished)
    if resource == settings.DEPLOYMENTS or (never_finishes and dependency.key == names.AFTER_SUCCESS):
        raise Unreadable(f"{where}, and a {resource.kind} never finishes")


def _pass_to_pods(old: Object | None, new: Object) -> None:
    """Each Pod of a Deployment is queued by itself. What its template says stays unless the Deployment has a say."""
    said = job_controls.declared([new])
    said_before = job_controls.declared([old] if old else [])
    for key in _PASSED_TO_PODS:
        if key in said or key in said_before:
            objects.set_annotation(new["spec"]["template"], key, said.get(key))


def _check_deployment(deployment: Object, changed: set[str]) -> None:
    for key in sorted(changed.intersection(objects.annotations(deployment)).difference(_PASSED_TO_PODS)):
        raise Unreadable(f"{key} does not apply to a Deployment, whose Pods are queued one by one")
