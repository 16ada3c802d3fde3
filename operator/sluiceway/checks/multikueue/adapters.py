"""For each sort of job: what is created on the worker, and what comes back from it."""

from collections.abc import Iterator, Mapping, Sequence

from sluiceway.api import controls, merge_patches, names, records, resources, slices
from sluiceway.checks.multikueue import copies
from sluiceway.jobs import keys, objects, plans, settings
from sluiceway.jobs.kinds import batch, description
from sluiceway.jobs.kinds.kind import Kind
from sluiceway.jobs.objects import Object
from sluiceway.jobs.pods import pods

_TIME_TO_LIVE = "ttlSecondsAfterFinished"
_LONGEST_LABEL = 63
_POD_STATUS = ("phase", "reason", "message", "startTime", "containerStatuses", "initContainerStatuses")


class Adapter:
    """As it stands, for a StatefulSet or a LeaderWorkerSet: the manager's controller would overwrite any status."""

    replaces_lost_objects = False
    runs_here_if_admitted = True
    """Only the Workload's `clusterName` keeps its Pods from starting on the manager."""
    tells_its_outcome = True
    """Otherwise the Workload finishes when its copy does."""

    def __init__(self, resource: resources.Resource, found: Sequence[Object]) -> None:
        self.resource = resource
        self.by_name = {each["metadata"]["name"]: each for each in found if not objects.deleting(each)}

    @property
    def withdrawn(self) -> bool:
        """The job wants no Pods any more, and has not finished."""
        return not any(each["spec"].get("replicas", 1) for each in self.by_name.values())

    def objection(self) -> str:
        """Why the job cannot be sent to a worker."""
        return ""

    def to_create(self, workload: records.Workload, origin: str, present: Sequence[Object]) -> Iterator[Object]:
        there = {each["metadata"]["name"] for each in present}
        for name, local in self.by_name.items():
            if name not in there and not self.finished(local):
                marks = copies.marks_on_its_job(workload) | {keys.ORIGIN_UID: local["metadata"]["uid"]}
                metadata = {
                    "name": name,
                    "namespace": workload.namespace,
                    "labels": objects.labels(local) | {names.MULTIKUEUE_ORIGIN: origin},
                    "annotations": _for_a_worker(objects.annotations(local)) | marks,
                }
                remote = {"apiVersion": local["apiVersion"], "kind": local["kind"], "metadata": metadata}
                remote["spec"] = objects.copy(local["spec"])
                self._prepare(remote, workload)
                yield remote

    def with_edits(self, remote: Object, workload: records.Workload) -> Object:
        """The worker's job, with those edits of the original that a running job can take."""
        return remote

    def original(self, remote: Object) -> Object | None:
        local = self.by_name.get(remote["metadata"]["name"])
        uid = objects.annotations(remote).get(keys.ORIGIN_UID)
        return local if local and uid in (None, local["metadata"]["uid"]) else None

    def copy_status(self, plan: plans.Plan, present: Sequence[Object]) -> None:
        for remote in present:
            if (local := self.original(remote)) and not objects.deleting(remote) and not self.finished(local):
                self._write_status(plan, local, self._status_from(local, remote))

    def clear_status(self, plan: plans.Plan) -> None:
        """Nothing runs any more, whatever the last status from the worker said."""
        for local in self.by_name.values():
            if not self.finished(local):
                self._write_status(plan, local, self._status_when_stopped(local))

    def finished(self, body: Object) -> bool:
        return False

    def _prepare(self, remote: Object, workload: records.Workload) -> None:
        """Edit the new object."""

    def _status_from(self, local: Object, remote: Object) -> Object:
        return _status(local)

    def _status_when_stopped(self, local: Object) -> Object:
        return _status(local)

    def _write_status(self, plan: plans.Plan, local: Object, status: Object) -> None:
        if changes := merge_patches.between(_status(local), status):
            plan.patch_status(self.resource, local, {"status": changes if status else None})


class LaterReplica(Adapter):
    """Each replica of a LeaderWorkerSet has a Workload. The first one's brings the set, and the others follow it."""

    def to_create(self, workload: records.Workload, origin: str, present: Sequence[Object]) -> Iterator[Object]:
        return iter(())


class Suspendable(Adapter):
    runs_here_if_admitted = False

    def __init__(self, kind: Kind, found: Sequence[Object], *, sends_edits: bool = True) -> None:
        super().__init__(kind.resource, found)
        self._kind = kind
        self._sent_fields = kind.described.sent_to_worker if sends_edits else ()

    @property
    def withdrawn(self) -> bool:
        return not self.by_name

    def objection(self) -> str:
        field, what = self._kind.described.managed_by, self.resource.kind
        if field is None:
            return f"a {what} cannot be sent to a worker cluster"
        for job in self.by_name.values():
            if any(refusal.unless_elastic and refusal.when.holds(job) for refusal in self._kind.described.refuse):
                return "its own autoscaler would resize it on the worker, unseen by the manager: resize it here instead"
            if not self._kind.runs_on_a_worker(job):
                return (
                    f"the {what}'s {field} is not {names.MULTIKUEUE_CONTROLLER}. That is set when a job is created, "
                    "if its queue exists by then: delete the job and create it again"
                )
        return ""

    def finished(self, body: Object) -> bool:
        return self._kind.outcome(body) is not None

    def with_edits(self, remote: Object, workload: records.Workload) -> Object:
        local = self.original(remote)
        if local is None or self.finished(remote):
            return remote
        places = [objects.path(field) for field in self._sent_fields]
        if slices.is_slice(workload) and self._wants_all_of(local, workload):
            places += description.count_fields(self._kind.described, local)
        edited = objects.copy(remote) if places else remote
        for place in places:
            holder = objects.get(edited, place[:-1])
            if isinstance(holder, dict) and objects.get(local, place) is not None:
                holder[place[-1]] = objects.get(local, place)
            elif isinstance(holder, dict):
                holder.pop(place[-1], None)
        return edited

    def _wants_all_of(self, job: Object, workload: records.Workload) -> bool:
        """The worker's slice shrinks with the job, for good. So the manager's must have shrunk first."""
        held = slices.held_counts(workload)
        try:
            return all(slot.count >= held.get(slot.name, 0) for slot in self._kind.slots(job))
        except objects.Unreadable:
            return False

    def _prepare(self, remote: Object, workload: records.Workload) -> None:
        *parent, field = objects.path(self._kind.described.managed_by or "")
        policy = objects.get(remote, tuple(parent))
        del policy[field]
        policy.pop(_TIME_TO_LIVE, None)  # or the worker could delete the job before its outcome has come back
        self._kind.set_suspended(remote, True)
        if reduced := copies.reduced_counts(workload):
            self._kind.resize(remote, reduced)
            objects.set_annotation(remote, keys.MIN_PARALLELISM, None)

    def _status_from(self, local: Object, remote: Object) -> Object:
        # A suspended job that seems to run would hold up its own start.
        return _status(local if self._kind.suspended(local) and not self.finished(remote) else remote)

    def _status_when_stopped(self, local: Object) -> Object:
        return {}


class Job(Suspendable):
    """The API server lets no counter of a Job fall and no verdict be withdrawn, though a new worker starts afresh."""

    def objection(self) -> str:
        if any(map(batch.lost_managed_by, self.by_name.values())):
            return (
                "this cluster's API server drops a Job's spec.managedBy. Turn on the feature gate JobManagedBy for "
                "kube-apiserver and kube-controller-manager, or upgrade to Kubernetes 1.32, where it is on"
            )
        return super().objection()

    def _prepare(self, remote: Object, workload: records.Workload) -> None:
        super()._prepare(remote, workload)
        spec = remote["spec"]
        if not spec.get("manualSelector"):
            spec.pop("selector", None)
            for label in batch.Job.controller_labels:
                objects.set_label(spec["template"], label, None)

    def _status_from(self, local: Object, remote: Object) -> Object:
        if not self.finished(remote) and (self._kind.is_ending(remote) or self._kind.suspended(remote)):
            return _status(local)
        before, status = _status(local), dict(super()._status_from(local, remote))
        for counter in {"succeeded", "failed"} & before.keys():
            status[counter] = max(before[counter], status.get(counter, 0))
        return status | ({"startTime": before["startTime"]} if "startTime" in before else {})

    def _status_when_stopped(self, local: Object) -> Object:
        running = ("active", "ready", "terminating")
        return {field: value for field, value in _status(local).items() if field not in running}


class External(Adapter):
    """Of its kind it is only known that it has `spec.managedBy` and a status."""

    runs_here_if_admitted = False
    tells_its_outcome = False

    def __init__(self, resource: resources.Resource, found: Sequence[Object], *, readable: bool) -> None:
        super().__init__(resource, found)
        self._readable = readable

    @property
    def withdrawn(self) -> bool:
        return not self.by_name

    def objection(self) -> str:
        if not self._readable:
            return f"the operator may not list and watch {self.resource.plural}.{self.resource.group}"
        managers = (objects.get(job, ("spec", "managedBy")) for job in self.by_name.values())
        if any(manager != names.MULTIKUEUE_CONTROLLER for manager in managers):
            return f"the {self.resource.kind}'s spec.managedBy is not {names.MULTIKUEUE_CONTROLLER}"
        return ""

    def _prepare(self, remote: Object, workload: records.Workload) -> None:
        remote["spec"].pop("managedBy", None)
        if len(workload.name) <= _LONGEST_LABEL:  # where a controller that predates the annotation looks
            objects.set_label(remote, keys.PREBUILT_WORKLOAD, workload.name)

    def _status_from(self, local: Object, remote: Object) -> Object:
        return _status(remote) or _status(local)

    def _status_when_stopped(self, local: Object) -> Object:
        return {}


class Pods(Adapter):
    """The manager's Pods stay gated, and show the phase of those on the worker."""

    def __init__(self, found: Sequence[Object]) -> None:
        super().__init__(resources.PODS, found)
        self.replaces_lost_objects = any(map(pods.group_name, found))

    @property
    def withdrawn(self) -> bool:
        return not self.by_name

    def finished(self, body: Object) -> bool:
        return pods.ended(body) and not pods.evicted(body)

    def _status_from(self, local: Object, remote: Object) -> Object:
        if pods.evicted(remote):  # it may well exit 0
            return _status(local)
        theirs = _status(remote)
        # An autoscaler on the manager would add nodes for a Pod that seems unschedulable.
        ready = [each for each in theirs.get("conditions", ()) if each["type"] == "Ready"]
        return self._with(local, {field: theirs[field] for field in _POD_STATUS if field in theirs}, ready)

    def _status_when_stopped(self, local: Object) -> Object:
        return self._with(local, {"phase": "Pending"}, [])

    def _with(self, local: Object, fields: Mapping[str, object], ready: list[Object]) -> Object:
        status = {field: value for field, value in _status(local).items() if field not in _POD_STATUS}
        own = [each for each in status.get("conditions", ()) if each["type"] != "Ready"]
        objects.put_or_drop(status, ("conditions",), own + ready)
        return status | dict(fields)


def of(
    chosen: settings.Settings,
    workload: records.Workload,
    owner: settings.GroupKind,
    found: Sequence[Object],
    *,
    sends_edits: bool,
) -> Adapter | None:
    """`found` is the job, or nothing if it is gone."""
    if kind := chosen.kinds.get(owner):
        return (Job if kind.resource == resources.JOBS else Suspendable)(kind, found, sends_edits=sends_edits)
    if resource := next((each for each in chosen.pod_parents if (each.group, each.kind) == owner), None):
        return (LaterReplica if workload.annotations.get(names.COMPONENT_INDEX, "0") != "0" else Adapter)(
            resource, found
        )
    return Pods(found) if owner == ("", "Pod") else None


def dispatched_kinds(chosen: settings.Settings) -> list[resources.Resource]:
    suspendable = [kind.resource for kind in chosen.kinds.values() if kind.described.managed_by]
    whole = [each for each in chosen.pod_parents if each != settings.DEPLOYMENTS]  # whose Pods are sent one by one
    return suspendable + whole + ([resources.PODS] if chosen.pods else [])


def _for_a_worker(annotations: Mapping[str, str]) -> dict[str, str]:
    """The manager has heeded its holds and dependencies, and the jobs that it waited for are not on the worker."""
    return {key: text for key, text in annotations.items() if key not in controls.KEYS}


def _status(body: Object) -> Object:
    return body.get("status") or {}
