"""Explaining a job that has no Workload: one that is not submitted yet, or that the operator has not taken up."""

from typing import Any, cast

import msgspec

from sluiceway.api import config, models, names, nearest, resources, selectors
from sluiceway.core import view
from sluiceway.insight import readers, shapes, situation
from sluiceway.insight.explain import own_holds
from sluiceway.jobs import class_access, keys, objects, plans, settings
from sluiceway.jobs.kinds import kind, leader_worker_set
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import pods
from sluiceway.jobs.webhooks import control_rules, unqueued_kinds, webhook_rules
from sluiceway.jobs.workload import priorities, workloads

Outcome = view.WorkloadState | shapes.Explanation

_BADLY_WRITTEN = "It cannot be queued as it is written"
_MALFORMED = "A field of its spec is missing, or has the wrong type"


class _Classes:
    """The part of `plans.Cluster` that making a Workload needs."""

    def __init__(self, chosen: settings.Settings, known: view.Catalog) -> None:
        self.settings, self._known = chosen, known

    def workload_priority(self, name: str) -> int | None:
        return getattr(self._known.workload_priority_classes.get(name), "value", None)

    def pod_priority(self, name: str) -> int | None:
        return getattr(self._known.priority_classes.get(name), "value", None)

    def class_annotations(self, kind: str, name: str) -> dict[str, str]:
        return self._known.class_annotations(kind, name)

    def default_pod_priority_class(self) -> str:
        defaults = ((each.value, name) for name, each in self._known.priority_classes.items() if each.global_default)
        return min(defaults, default=(0, ""))[1]


def job_settings(seen: situation.Situation) -> settings.Settings:
    """Where the Configuration is unknown, every built-in kind is taken to be turned on."""
    known = seen.world.config
    everything = config.Integrations(frameworks=config.FRAMEWORKS)
    return settings.read(known if seen.config_known else msgspec.structs.replace(known, integrations=everything))


def is_job(chosen: settings.Settings, manifest: Object) -> bool:
    known = (resources.WORKLOADS, *chosen.queued, *unqueued_kinds.known())
    return settings.group_kind(manifest) in {(each.group, each.kind) for each in known}


def take_in(chosen: settings.Settings, manifest: Object, default_namespace: str) -> bool:
    """Whether it is an object that jobs take their templates from, as a TrainJob does from its runtime."""
    metadata = manifest["metadata"]
    for reader in chosen.kinds.values():
        for resource in reader.refers_to:
            if (resource.group, resource.kind) == settings.group_kind(manifest):
                namespace = str(metadata.get("namespace") or default_namespace) if resource.namespaced else ""
                reader.known.setdefault(kind.Reference(resource, namespace, str(metadata.get("name"))), manifest)
                return True
    return False


def submit(seen: situation.Situation, chosen: settings.Settings, manifest: Object, *, stored: bool = False) -> Outcome:
    """Put the job's Workload in line, or explain why it would get none. The manifest has a name and a namespace."""
    job, metadata = objects.copy(manifest), manifest["metadata"]
    if not seen.may_read(metadata["namespace"]):
        raise readers.Hidden

    def refused(state: shapes.State, reason: str, remedy: str = "") -> shapes.Explanation:
        row = shapes.Workload(
            namespace=metadata["namespace"],
            name=None,
            job=f"{job['kind'].lower()}/{metadata['name']}",
            state=state,
            cause=view.Cause.INVALID.value if state is shapes.State.BLOCKED else None,
            reason=reason,
        )
        fixes = [shapes.Remedy(shapes.Action.FIX, remedy)] if remedy else []
        return shapes.Explanation(workload=row, source="Computed", remedies=fixes)

    try:
        models.read("ResourceFlavor", {"metadata": metadata})  # any kind would do: it is the metadata that is checked
        if job["kind"] != "Workload" and (why := _why_not_queued(seen, chosen, job, stored=stored)):
            return refused(shapes.State.NOT_QUEUED, *why)
        if not (stored or job["kind"] == "Workload"):
            control_rules.review(chosen, None, job)
        workload = _with_defaults(job) if job["kind"] == "Workload" else _workload(seen, chosen, job)
    except plans.Missing as error:
        class_kind, name, *_ = str(error).split()
        if class_kind in seen.hidden:
            return refused(shapes.State.UNKNOWN, "You may not read its priority class")
        close = nearest.among(name.strip("'"), seen.world.catalog.by_kind[class_kind])
        return refused(shapes.State.BLOCKED, str(error), f"Did you mean {close}?" if close else "")
    except objects.Absent as error:
        return refused(shapes.State.BLOCKED, str(error))
    except (objects.Unreadable, msgspec.ValidationError) as error:
        return refused(shapes.State.BLOCKED, f"{_BADLY_WRITTEN}: {error}")
    except (TypeError, AttributeError, KeyError):
        # The job planners count on the API server's validation, which a file has not been through.
        check = "To see which, run: kubectl create --dry-run=server -f FILE"
        return refused(shapes.State.BLOCKED, _MALFORMED, check)
    own_holds.record_outcomes(seen, workload)
    return seen.propose(workload)


def is_own_fault(refusal: shapes.Explanation) -> bool:
    """Whether only an edit of the job helps, and no other object that is yet to be created."""
    return refusal.workload.reason.startswith((_BADLY_WRITTEN, _MALFORMED))


def misplaces_queue_name(job: Object) -> bool:
    """For a job that is not queued."""
    parts = filter(None, (job, objects.get(job, ("spec", "template"))))
    return any(names.QUEUE_NAME in objects.annotations(part) | objects.labels(part) for part in parts)


def _why_not_queued(
    seen: situation.Situation, chosen: settings.Settings, job: Object, *, stored: bool
) -> tuple[str, str] | None:
    namespace, known = job["metadata"]["namespace"], seen.world.catalog
    if settings.group_kind(job) not in {(each.group, each.kind) for each in chosen.queued}:
        return f"The operator does not queue the kind {job['kind']}", "An admin can add it to integrations.frameworks."
    labels = known.namespace_labels(namespace)
    if labels is None and "Namespace" not in seen.hidden:
        close = nearest.among(namespace, filter(seen.may_read, known.namespaces))
        raise objects.Unreadable(
            f"namespace {namespace} does not exist" + (f"; did you mean {close}?" if close else "")
        )
    if labels is not None and not selectors.matches(chosen.namespaces, labels):
        return f"Jobs in namespace {namespace} are not queued (managedJobsNamespaceSelector)", ""
    if (owner := objects.controller(job)) and stored and not chosen.selects(job):
        parent = f"{owner['kind'].lower()}/{owner['name']}"
        return (
            f"It has no Workload of its own, and belongs to {parent}",
            f"Run: sluiceway explain -n {namespace} {parent}",
        )
    default = known.local_queues.get(f"{namespace}/{keys.DEFAULT_QUEUE}")
    covered = job["kind"] != "Pod" or chosen.unlabelled_pods
    if default and not stored and covered and names.QUEUE_NAME not in objects.labels(job):
        objects.set_label(job, names.QUEUE_NAME, keys.DEFAULT_QUEUE)
    if chosen.selects(job) and (covered or names.QUEUE_NAME in objects.labels(job)):
        return None
    if misplaces_queue_name(job):
        remedy = f"Move {names.QUEUE_NAME} to the {job['kind']}'s own metadata.labels."
    else:
        remedy = f"To queue it, set the label {names.QUEUE_NAME} to the name of a LocalQueue."
    return f"It has no label {names.QUEUE_NAME}, so no queue holds it back or counts its use", remedy


def _workload(seen: situation.Situation, chosen: settings.Settings, job: Object) -> Object:
    """Raises Missing or Unreadable."""
    if described := chosen.kinds.get(settings.group_kind(job)):
        webhook_rules.job(chosen, described, webhook_rules.Review(job))
        request = workloads.Request(job, described.slots(job), described.priority_class(job))
    elif job["kind"] == leader_worker_set.RESOURCE.kind:
        leader_worker_set.stamp(job)
        request = workloads.Request(job, leader_worker_set.slots(job))
    else:
        request = workloads.Request(job, [_pods_of(job)])
    name = job["metadata"]["name"]
    owner = {"apiVersion": job["apiVersion"], "kind": job["kind"], "name": name, "uid": "~", "controller": True}
    cluster = cast(plans.Cluster, _Classes(chosen, seen.world.catalog))
    named = class_access.named_in(job) | set(filter(None, [request.priority_class]))
    if why := priorities.refusal(cluster, named, job["metadata"]["namespace"]):
        raise objects.Unreadable(why)
    return workloads.new(cluster, request, f"{job['kind'].lower()}-{name}", [owner])


def _pods_of(job: Object) -> kind.Slot:
    """A Deployment's Pods are queued one by one, a StatefulSet's together, and a group's Pod stands for them all."""
    pod = job if job["kind"] == "Pod" else objects.get(job, ("spec", "template"))
    if not isinstance(objects.get(pod, ("spec",)), dict):
        raise objects.Unreadable("it has no pod spec")
    count: Any = job["spec"].get("replicas", 1) if job["kind"] == "StatefulSet" else 1
    if job["kind"] == "Pod" and pods.group_name(job):
        count = objects.positive(objects.annotations(job).get(keys.GROUP_TOTAL, ""), keys.GROUP_TOTAL)
    return pods.slot(pod, "main", count)


def _with_defaults(workload: Object) -> Object:
    """What the CRD's defaults would add. Raises ValidationError."""
    for _, pod_set in objects.expand(workload, ("spec", "podSets", "*")):
        if isinstance(pod_set, dict):
            pod_set.setdefault("name", "main")
            pod_set.setdefault("count", 1)
    models.read("Workload", workload)
    return workload
