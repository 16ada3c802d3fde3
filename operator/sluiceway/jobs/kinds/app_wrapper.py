"""An AppWrapper embeds whole objects, and its controller adds `podSetInfos` to their templates when it creates them.

The counts that it declares are its author's word, so a kind that we can read is charged for all the Pods it makes.
"""

import functools
import re
from collections.abc import Iterator

import msgspec

from sluiceway.jobs import objects, templates
from sluiceway.jobs.kinds import description, kind, leader_worker_set, overlays, ray
from sluiceway.jobs.objects import Object, Unreadable

_COMPONENTS, _INFOS = ("spec", "components"), "podSetInfos"
_RANK_PREFIX = "workload.codeflare.dev.appwrapper/tas-"
_PATH = re.compile(r"template(\.[^.\[\]]+|\[[0-9]{1,9}\]){0,32}")
_STEP = re.compile(r"\[([0-9]+)\]|([^.\[\]]+)")
_MAX_COMPONENTS = 256
# The controller finds the pod sets of these by itself.
_INFERRED = ("Pod", "Deployment", "StatefulSet", "Job", "JobSet", "PyTorchJob", "RayCluster", "RayJob")
_WITHOUT_TEMPLATES = ("AppWrapper", "SparkApplication", "TrainJob")


class AppWrapper(kind.Kind):
    derived = True

    @objects.unvalidated("a component")
    def slots(self, job: Object) -> list[kind.Slot]:
        return super().slots(job)

    def _slots(self, job: Object) -> Iterator[kind.Slot]:
        metadata, components = job["metadata"], _components(job)
        prefix = (metadata.get("name") or metadata.get("generateName") or "").replace(".", "-")[:60]
        injected, others = [], []
        for index, component in enumerate(components):
            real, at = _real_slots(component), (*_COMPONENTS, index)
            for number, pod_set in enumerate(_pod_sets(job, index, real)):
                slot = _slot(component, pod_set, real.pop(_parse(pod_set.get("path")), None))
                slot.template = overlays.applied(slot.template, objects.get(component, (_INFOS, number)) or {})
                slot.path = (*at, _INFOS, number)
                injected.append(slot)
            # A RayJob's submitter cannot be declared, and so gets nothing from the admission.
            others += [kind.Slot("", each.count, objects.copy(each.template), at) for each in real.values()]
        for number, slot in enumerate(injected + others):
            slot.name = f"{prefix}-{number}"
            yield slot

    @objects.unvalidated("a component")
    def check(self, job: Object) -> None:
        for index, component in enumerate(_components(job)):
            wrapped, where = component.get("template") or {}, f"spec.components[{index}]"
            if wrapped.get("kind") in _WITHOUT_TEMPLATES:
                raise Unreadable(f"{where}: the Pods of a wrapped {wrapped['kind']} cannot be counted: queue it itself")
            if reader := _reader(wrapped):
                # The wrapper removes a RayJob's cluster, and nothing wrapped is elastic.
                reader.check({"spec": (wrapped.get("spec") or {}) | {"shutdownAfterJobFinishes": True}})
            declared = len(_pod_sets(job, index, _real_slots(component)))
            submitter = wrapped.get("kind") == "RayJob" and objects.get(wrapped, ("spec", "submitterPodTemplate"))
            if msgspec.json.encode(wrapped).count(b'"containers":[') > declared + bool(submitter):
                raise Unreadable(f"{where} has a pod template that would run without quota: add it to its podSets")

    def outcome(self, job: Object) -> tuple[str, str] | None:
        # A failed one keeps its components for a while, and they go on making Pods.
        return None if self.active(job) else super().outcome(job)

    def stored(self, job: Object, slot: kind.Slot) -> Object | None:
        return slot.template

    def store(self, job: Object, slot: kind.Slot, template: Object) -> None:
        if _INFOS not in slot.path:
            return
        *_, index, _, number = slot.path
        assert isinstance(index, int) and isinstance(number, int)
        component = job["spec"]["components"][index]
        pod_sets = _pod_sets(job, index, _real_slots(component))
        infos = [objects.get(component, (_INFOS, each)) or {} for each in range(len(pod_sets))]
        base = objects.get(component, _parse(pod_sets[number]["path"]))
        infos[number] = overlays.between(base, template) if templates.started(template) else {}
        objects.put_or_drop(component, (_INFOS,), infos if any(infos) else None)

    def carry_over(self, old: Object, new: Object) -> None:
        for before, after in zip(_components(old), _components(new), strict=False):
            if _INFOS in before:
                after.setdefault(_INFOS, before[_INFOS])


def _components(job: Object) -> list[Object]:
    components: list[Object] = objects.get(job, _COMPONENTS) or []
    if len(components) > _MAX_COMPONENTS:
        raise Unreadable(f"a queued AppWrapper may have {_MAX_COMPONENTS} components")
    return components


def _pod_sets(job: Object, index: int, real: dict[objects.Path, kind.Slot]) -> list[Object]:
    """As the controller has them, in the order of `podSetInfos`."""
    components, statuses = _components(job), objects.get(job, ("status", "componentStatus")) or ()
    found = (statuses if len(statuses) == len(components) else components)[index].get("podSets") or []
    if not found and objects.get(components[index], ("template", "kind")) in _INFERRED:
        found = [{"path": _spell(at), "replicas": 0} for at, slot in real.items() if slot.name != "submitter"]
    if len(found) > kind.MAX_POD_SETS:
        raise Unreadable(f"a queued job may have {kind.MAX_POD_SETS} pod sets")
    return list(found)


def _slot(component: Object, pod_set: Object, real: kind.Slot | None) -> kind.Slot:
    template = real.template if real else objects.get(component, _parse(pod_set.get("path")))
    if not isinstance(objects.get(template, ("spec",)), dict):
        raise Unreadable(f"there is no pod template at the path {pod_set['path'][:200]!r}")
    count = max(pod_set.get("replicas", 1), real.count if real else 0)
    given, ranks = pod_set.get("annotations") or {}, real.ranks if real else None
    if index_label := given.get(_RANK_PREFIX + "pod-index-label"):
        ranks = kind.Ranks(index_label)
        if sub_group_label := given.get(_RANK_PREFIX + "sub-group-index-label"):
            key = _RANK_PREFIX + "sub-group-count"
            ranks = kind.Ranks(index_label, sub_group_label, objects.positive(given.get(key, "1"), key))
    return kind.Slot("", count, template, ranks=ranks)


def _real_slots(component: Object) -> dict[objects.Path, kind.Slot]:
    """What the wrapped object will run, by the place of each template. Empty for a kind that we cannot read."""
    wrapped = component.get("template") or {}
    group_kind, slots = _group_kind(wrapped), []
    if reader := _reader(wrapped):
        slots = reader.slots(wrapped)
    elif group_kind == ("", "Pod"):
        slots = [kind.Slot("main", 1, wrapped)]
    elif group_kind in (("apps", "Deployment"), ("apps", "StatefulSet"), ("apps", "ReplicaSet")):
        at = ("spec", "template")
        slots = [kind.Slot("main", kind.factor(wrapped, ("spec",), "replicas"), objects.get(wrapped, at), at)]
    elif group_kind == (leader_worker_set.RESOURCE.group, leader_worker_set.RESOURCE.kind):
        groups = leader_worker_set.replicas(wrapped)
        slots = [kind.Slot(s.name, s.count * groups, s.template, s.path) for s in leader_worker_set.slots(wrapped)]
    return {("template", *slot.path): slot for slot in slots}


def _group_kind(wrapped: Object) -> tuple[str, str]:
    return str(wrapped.get("apiVersion")).rpartition("/")[0], str(wrapped.get("kind"))


def _reader(wrapped: Object) -> kind.Kind | None:
    return _readers().get(_group_kind(wrapped))


@functools.cache
def _readers() -> dict[tuple[str, str], kind.Kind]:
    described = (each for each in description.built_in().values() if each.kind not in _WITHOUT_TEMPLATES)
    return {(each.group, each.kind): (ray.RayJob if each.kind == "RayJob" else kind.Kind)(each) for each in described}


def _parse(path: object) -> objects.Path:
    if not (isinstance(path, str) and _PATH.fullmatch(path)):
        raise Unreadable(f"a pod set's path is written like template.spec.template, not {str(path)[:200]!r}")
    return tuple(int(index) if index else key for index, key in _STEP.findall(path))


def _spell(at: objects.Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in at)[1:]
