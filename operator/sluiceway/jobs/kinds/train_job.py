"""A TrainJob holds no pod template. Its Pods are those of the JobSet that Trainer makes from a runtime and patches."""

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
_POD_TEMPLATE = ("template", "spec", "template")
_NODE = "node"
# The lists that a strategic merge patch merges, and by what. It replaces all others, tolerations among them.
_MERGE_KEYS = {"volumeMounts": "mountPath"} | dict.fromkeys(
    ("containers", "initContainers", "env", "volumes", "imagePullSecrets", "schedulingGates"), "name"
)


class TrainJob(kind.Kind):
    derived = True
    restores_while_running = False  # Trainer refuses a change of patches while a Job is active
    refers_to = (CLUSTER_RUNTIMES, RUNTIMES)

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
        present = objects.get(_own_patch(job), (*_PATCHED, "replicatedJobs")) or ()
        items = [each for each in present if each["name"] != base["name"]]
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

    def _job_set(self, job: Object, *, own_patch: bool = True) -> Object:
        """As far as quota and placement go. Raises Absent."""
        runtime = self.referred(job).get("spec") or {}
        spec = objects.copy(objects.get(runtime, ("template", "spec")) or {})
        by_name = {each.get("name"): each for each in spec.setdefault("replicatedJobs", [])}
        for patch in objects.get(job, _PATCHES) or ():
            if own_patch or patch.get("manager") != _MANAGER:
                for item in objects.copy(objects.get(patch, (*_PATCHED, "replicatedJobs")) or []):
                    if replicated := by_name.get(item.get("name")):
                        replicated["template"] = _merged(replicated.get("template"), item.get("template") or {})
        for replicated in spec["replicatedJobs"]:
            _size(replicated, runtime.get("mlPolicy"), objects.get(job, ("spec", "trainer")) or {})
        return {"spec": spec, "status": {"replicatedJobsStatus": objects.get(job, ("status", "jobsStatus"))}}


def _size(replicated: Object, policy: Object | None, trainer: Object) -> None:
    step = objects.labels(replicated.get("template") or {}).get(_STEP_LABEL)
    mpi, is_node = objects.get(policy, ("mpi",)), replicated.get("name") == _NODE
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
            container["resources"] = objects.copy(resources)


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


def _set_own_patch(job: Object, items: list[Object]) -> None:
    """It goes last, so that no other patch undoes it."""
    patch: Object = {"manager": _MANAGER}
    objects.put(patch, _PATCHED, {"replicatedJobs": items} if items else {})
    others = [each for each in objects.get(job, _PATCHES) or () if each.get("manager") != _MANAGER]
    objects.put(job, _PATCHES, [*others, patch])
