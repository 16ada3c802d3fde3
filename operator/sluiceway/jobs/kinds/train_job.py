"""A TrainJob holds no pod template. Its Pods are those of the JobSet that Trainer makes from a runtime and patches.

Trainer makes that JobSet at once, suspended, and its sizes can never change. So it says what will run, whatever has
become of the runtime. Where there is none, or none yet, it is worked out as Trainer would.
"""

from collections.abc import Iterator
from typing import Any

from sluiceway.api import names
from sluiceway.api.resources import Resource
from sluiceway.jobs import objects, templates
from sluiceway.jobs.kinds import description, jobset, kind, overlays
from sluiceway.jobs.objects import Object

_GROUP = "trainer.kubeflow.org"
CLUSTER_RUNTIMES = Resource(_GROUP, "v1alpha1", "clustertrainingruntimes", "ClusterTrainingRuntime", namespaced=False)
RUNTIMES = Resource(_GROUP, "v1alpha1", "trainingruntimes", "TrainingRuntime", namespaced=True)

_MANAGER = names.PREFIX + "manager"
_STEP_LABEL = f"{_GROUP}/trainjob-ancestor-step"
_PATCHES = ("spec", "runtimePatches")
_PATCHED = ("trainingRuntimeSpec", "template", "spec")
_POD_TEMPLATE = jobset.POD_TEMPLATE
_IN_USE = f"{_GROUP}/resource-in-use"
_NODE = "node"
# The lists that a strategic merge patch merges, and by what. It replaces all others, tolerations among them.
_MERGE_KEYS = {"volumeMounts": "mountPath"} | dict.fromkeys(
    ("containers", "initContainers", "env", "volumes", "imagePullSecrets", "schedulingGates"), "name"
)


class TrainJob(kind.Kind):
    derived = True
    restores_while_running = False  # Trainer refuses a change of patches while a Job is active
    refers_to = (CLUSTER_RUNTIMES, RUNTIMES)
    makes = jobset.RESOURCE

    def __init__(self, described: description.Description) -> None:
        super().__init__(described)
        self._job_sets = jobset.JobSet(description.built_in()["jobset.x-k8s.io/jobset"])

    def reference(self, job: Object) -> kind.Reference:
        name = str(objects.get(job, ("spec", "runtimeRef", "name")) or "")
        if objects.get(job, ("spec", "runtimeRef", "kind")) == RUNTIMES.kind:
            return kind.Reference(RUNTIMES, job["metadata"]["namespace"], name)
        return kind.Reference(CLUSTER_RUNTIMES, "", name)

    def set_suspended(self, job: Object, suspended: bool) -> None:
        super().set_suspended(job, suspended)
        if _own_patch(job) is None:  # Kueue cannot start a TrainJob without it, should the cluster go back
            _set_own_patch(job, [])

    def _slots(self, job: Object) -> Iterator[kind.Slot]:
        for slot in self._job_sets.slots(self._job_set(job)):
            slot.uncapped_count = None
            yield slot

    def ready(self, job: Object) -> bool:
        return self._job_sets.ready(self._job_set(job))

    def still_needed(self, job: Object) -> dict[str, int]:
        return self._job_sets.still_needed(self._job_set(job))

    def stored(self, job: Object, slot: kind.Slot) -> Object | None:
        return slot.template

    def store(self, job: Object, slot: kind.Slot, template: Object) -> None:
        base = objects.get(self._job_set(job, own_patch=False), slot.path[:3])
        items = [item for item in _own_items(job) if item["name"] != base["name"]]
        if templates.started(template):
            item = {"name": base["name"]}
            for name, added in overlays.between(objects.get(base, _POD_TEMPLATE), template).items():
                at = overlays.FIELDS[name]
                objects.put(item, _POD_TEMPLATE + at, objects.get(template, at) if name == "tolerations" else added)
            items.append(item)
        _set_own_patch(job, items)

    def carry_over(self, old: Object, new: Object) -> None:
        if (patch := _own_patch(old)) and _own_patch(new) is None:
            objects.put(new, _PATCHES, [*(objects.get(new, _PATCHES) or ()), patch])

    def lagging_child(self, job: Object) -> tuple[Object, Object] | None:
        # Trainer v2.2 applies the whole JobSet again, which is refused for ever once the runtime has been edited.
        made = self.made_for(job)
        if made is None:
            return None
        suspended = self.suspended(job)
        wanted = objects.copy(made)
        if suspended != self._job_sets.suspended(made):
            self._job_sets.set_suspended(wanted, suspended)
            if suspended:
                return made, wanted
        elif not suspended or _own_items(job) or not any(map(templates.started, _templates(made["spec"]).values())):
            return None
        sources = _templates(self._job_set(job)["spec"])
        for name, template in _templates(wanted["spec"]).items():
            jobset.align(template, sources[name])
        return made, wanted

    def _job_set(self, job: Object, *, own_patch: bool = True) -> Object:
        """As far as quota and placement go. Raises Absent."""
        made = self.made_for(job)
        spec = self._as_made(job, made) if made else _job_set_spec(self.referred(job))
        by_name = {replicated.get("name"): replicated for replicated in spec.setdefault("replicatedJobs", [])}
        for patch in objects.get(job, _PATCHES) or ():
            if own_patch or patch.get("manager") != _MANAGER:
                for item in objects.copy(objects.get(patch, (*_PATCHED, "replicatedJobs")) or []):
                    if replicated := by_name.get(item.get("name")):
                        replicated["template"] = _merged(replicated.get("template"), item.get("template") or {})
        if made is None:
            for replicated in spec["replicatedJobs"]:
                _size(replicated, self.referred(job), objects.get(job, ("spec", "trainer")) or {})
        return {"spec": spec, "status": {"replicatedJobsStatus": objects.get(job, ("status", "jobsStatus"))}}

    def _as_made(self, job: Object, made: Object) -> Object:
        """The JobSet's spec, without what an admission added. Raises Absent."""
        spec: Object = objects.copy(made["spec"])
        runtime = self.referred(job)  # Trainer refuses to start a job whose runtime is gone
        for name, template in _templates(spec).items():
            if _before_snapshots(runtime) or templates.started(template):
                jobset.align(template, _templates(_job_set_spec(runtime)).get(name, {}))
        return spec


def _job_set_spec(runtime: Object) -> Object:
    return objects.copy(objects.get(runtime, ("spec", "template", "spec")) or {})


def _templates(spec: Object) -> dict[str, Object]:
    """A JobSet's pod templates, by replicated Job."""
    return {item.get("name"): objects.get(item, _POD_TEMPLATE) or {} for item in spec.get("replicatedJobs") or ()}


def _before_snapshots(runtime: Object) -> bool:
    """Trainer v2.2 reads the runtime again at each start, and so holds it with a finalizer. v2.3 keeps a copy."""
    return _IN_USE in (objects.get(runtime, ("metadata", "finalizers")) or ())


def _size(replicated: Object, runtime: Object, trainer: Object) -> None:
    policy = objects.get(runtime, ("spec", "mlPolicy"))
    step = objects.labels(replicated.get("template") or {}).get(_STEP_LABEL)
    mpi = objects.get(policy, ("mpi",))
    is_node = replicated.get("name") == _NODE
    launcher_is_node = bool(objects.get(mpi, ("runLauncherAsNode",)))
    count = kind.factor(replicated, ("template", "spec"), "parallelism")
    if step == "trainer" and policy is not None:
        count = policy.get("numNodes", 1)
    count = max(count, 1)
    if (nodes := trainer.get("numNodes")) is not None and (step == "trainer" if mpi is None else is_node):
        count = max(nodes - 1, 1) if launcher_is_node else nodes
    for field in ("parallelism", "completions"):
        objects.put(replicated, ("template", "spec", field), count)
    if step in ("trainer", "dataset-initializer", "model-initializer"):
        replicated["replicas"] = 1

    given = trainer.get("resourcesPerNode") or {}
    resources = {key: given[key] for key in ("requests", "limits") if key in given}
    for container in objects.get(replicated, (*_POD_TEMPLATE, "spec", "containers")) or ():
        if container.get("name") != _NODE:
            continue
        if step == "trainer":
            container |= {key: trainer[key] for key in ("image", "command", "args") if key in trainer}
        if resources and (step == "trainer" or (launcher_is_node and is_node)):
            if _before_snapshots(runtime):
                container["resources"] = objects.copy(resources)
            elif policy is not None:
                container["resources"] = _merged(container.get("resources"), objects.copy(resources))


def _merged(base: Any, patch: Any, merge_key: str | None = None) -> Any:
    if isinstance(base, dict) and isinstance(patch, dict):
        return base | {key: _merged(base.get(key), value, _MERGE_KEYS.get(key)) for key, value in patch.items()}
    if merge_key and isinstance(base, list) and isinstance(patch, list):
        items = {each.get(merge_key): each for each in base}
        items |= {each.get(merge_key): _merged(items.get(each.get(merge_key)), each) for each in patch}
        return list(items.values())
    return patch


def _own_patch(job: Object) -> Object | None:
    return next((each for each in objects.get(job, _PATCHES) or () if each.get("manager") == _MANAGER), None)


def _own_items(job: Object) -> list[Object]:
    return objects.get(_own_patch(job), (*_PATCHED, "replicatedJobs")) or []


def _set_own_patch(job: Object, items: list[Object]) -> None:
    """It goes last, so that no other patch undoes it."""
    patch: Object = {"manager": _MANAGER}
    objects.put(patch, _PATCHED, {"replicatedJobs": items} if items else {})
    others = [each for each in objects.get(job, _PATCHES) or () if each.get("manager") != _MANAGER]
    objects.put(job, _PATCHES, [*others, patch])
