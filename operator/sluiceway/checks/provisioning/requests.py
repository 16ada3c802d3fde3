"""What is asked of the autoscaler for one check of one Workload. The names are those that Kueue gives."""

import hashlib
import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from sluiceway.api import conditions, models, names, records, resources, slices
from sluiceway.checks.provisioning import stored
from sluiceway.jobs import keys, objects, templates
from sluiceway.jobs.objects import Object

Config = models.ProvisioningRequestConfigSpec

_LONGEST_NAME = 247  # which leaves room for a hash
_UNKNOWN_IMAGE = "unknown"  # nothing is ever run from a request's template


class Unbuildable(Exception):
    """No pod template can be made for the request."""


@dataclass(frozen=True, slots=True)
class Need:
    """A pod set that needs nodes, as it was admitted."""

    pod_set: records.PodSet
    count: int
    flavors: dict[str, str]  # by resource


def needs_nodes(pod_set: records.PodSet, config: Config) -> bool:
    needs = pod_set.spec.shape.needs
    given = (each.resources for each in (*needs.init_containers, *needs.containers))
    named = {name for each in given for name in (*each.requests, *each.limits)}
    return not config.managed_resources or not named.isdisjoint(config.managed_resources)


class Wanted:
    """The request for the check's present attempt."""

    def __init__(
        self,
        workload: records.Workload,
        state: models.AdmissionCheckState,
        config: Config,
        running: records.Workload | None = None,
    ) -> None:
        """`running` is the slice that the Workload is to replace. Its Pods have their nodes."""
        assert workload.status.admission
        self.workload, self.config = workload, config
        self.attempt = (state.retry_count or 0) + 1
        self.name = request_name(workload, state)
        self.reservation = reservation_of(workload)
        assigned = {each.name: each for each in workload.status.admission.pod_set_assignments}
        self.needs: list[Need] = []
        for pod_set in workload.pod_sets:
            if got := assigned.get(pod_set.name):
                count = pod_set.count if got.count is None else got.count
                if running:
                    count = min(count, pod_set.count) - slices.held_counts(running).get(pod_set.name, 0)
                if count > 0 and needs_nodes(pod_set, config):
                    self.needs.append(Need(pod_set, count, got.flavors))
        prefix = names.PROVISIONING_PARAMETER_PREFIX
        own = {key.removeprefix(prefix): text for key, text in workload.annotations.items() if key.startswith(prefix)}
        self.parameters = config.parameters | own

    def template_name(self, need: Need) -> str:
        return _shortened(f"ppt-{self.name}-{need.pod_set.name}")

    def is_met_by(self, request: stored.Request) -> bool:
        """However its pod sets were merged, and whatever other parameters it has."""
        return (
            request.reservation in ("", self.reservation)
            and request.class_name == self.config.provisioning_class_name
            and all(request.parameters.get(key) == self.parameters[key] for key in self.config.parameters)
            and request.counts.keys() <= set(map(self.template_name, self.needs))
            and sum(request.counts.values()) == sum(need.count for need in self.needs)
        )

    def counts(self) -> dict[str, int]:
        """By template name. A pod set is folded into the first earlier one that is like it."""
        merged: list[tuple[object, str]] = []
        counts: dict[str, int] = {}
        for need in self.needs:
            likeness = _likeness(need, self.config.pod_set_merge_policy)
            name = next((name for other, name in merged if other == likeness), self.template_name(need))
            merged.append((likeness, name))
            counts[name] = counts.get(name, 0) + need.count
        return counts

    def request_body(self, counts: dict[str, int]) -> Object:
        spec = {
            "provisioningClassName": self.config.provisioning_class_name,
            "podSets": [{"podTemplateRef": {"name": name}, "count": count} for name, count in counts.items()],
        } | ({"parameters": self.parameters} if self.parameters else {})
        return self._header(resources.PROVISIONING_REQUESTS, self.name) | {"spec": spec}

    def template_body(self, need: Need, flavors: Mapping[str, models.ResourceFlavor]) -> Object:
        """The pod as it will be once it may start. Raises Unbuildable."""
        template = need.pod_set.template()
        for name in sorted(set(need.flavors.values())):
            if name not in flavors:
                raise Unbuildable(f"ResourceFlavor {name} does not exist")
            labels, tolerations = flavors[name].spec.node_labels, msgspec.to_builtins(flavors[name].spec.tolerations)
            try:
                templates.add(template, templates.Addition(node_selector=labels, tolerations=list(tolerations)))
            except templates.Clash as error:
                raise Unbuildable(f"pod set {need.pod_set.name} cannot run in flavor {name}: {error}") from error
        spec = template["spec"]
        _make_whole(spec)
        gates = [gate for gate in spec.get("schedulingGates") or () if not gate["name"].startswith(names.PREFIX)]
        objects.put_or_drop(spec, ("schedulingGates",), gates)
        return self._header(resources.POD_TEMPLATES, self.template_name(need)) | {"template": template}

    def _header(self, resource: resources.Resource, name: str) -> Object:
        metadata = {
            "name": name,
            "namespace": self.workload.namespace,
            "labels": {keys.MANAGED: "true"},
            "annotations": {stored.RESERVATION: self.reservation},
            "ownerReferences": [controlled_by(resources.WORKLOADS, self.workload.name, self.workload.uid)],
        }
        return {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": metadata}


@objects.unvalidated("the pod template")
def _make_whole(spec: Object) -> None:
    """A job's controller finishes its templates, with images and volumes. The API server takes only finished ones."""
    containers = [*(spec.get("containers") or ()), *(spec.get("initContainers") or ())]
    image = next((container["image"] for container in containers if container.get("image")), _UNKNOWN_IMAGE)
    volumes = {volume.get("name") for volume in spec.get("volumes") or ()}
    taken = {container.get("name") for container in containers}
    free_names = (name for number in itertools.count() if (name := f"container-{number}") not in taken)
    for container in containers:
        container["name"] = container.get("name") or next(free_names)
        container["image"] = container.get("image") or image
        for section in ("volumeMounts", "volumeDevices"):
            declared = [use for use in container.get(section) or () if use.get("name") in volumes]
            objects.put_or_drop(container, (section,), declared)
        if limits := objects.get(container, ("resources", "limits")):
            container["resources"]["requests"] = limits | (container["resources"].get("requests") or {})


def request_name(workload: records.Workload, state: models.AdmissionCheckState) -> str:
    return _shortened(f"{workload.name}-{state.name}-{(state.retry_count or 0) + 1}")


def reservation_of(workload: records.Workload) -> str:
    """A preempted workload asks again under the same name, perhaps in another flavor, so the name is not enough."""
    status, reserved = workload.status, workload.condition(conditions.QUOTA_RESERVED)
    assert status.admission
    assert reserved
    evictions = sum(each.count for each in status.scheduling_stats.evictions) if status.scheduling_stats else 0
    assigned = sorted((each.name, sorted(each.flavors.items())) for each in status.admission.pod_set_assignments)
    return hashlib.sha256(msgspec.json.encode((int(conditions.since(reserved)), evictions, assigned))).hexdigest()[:16]


def inherited_by(workload: records.Workload) -> str:
    """The reservation of a request that was made for an earlier slice of this Workload's job."""
    return f"inherited-{reservation_of(workload)}"


def controlled_by(resource: resources.Resource, name: str, uid: str) -> Object:
    return {"apiVersion": resource.api_version, "kind": resource.kind, "name": name, "uid": uid, "controller": True}


def _shortened(name: str) -> str:
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:_LONGEST_NAME].rstrip('.')}-{hashlib.sha1(name.encode(), usedforsecurity=False).hexdigest()[:5]}"


def _likeness(need: Need, policy: str | None) -> object:
    """Equal for pod sets that may be asked for as one."""
    if policy is None:
        return need.pod_set.name
    template = need.pod_set.template()
    if policy == "IdenticalPodTemplates":
        return need.flavors, template
    placement = [template["spec"].get(key) or None for key in ("nodeSelector", "tolerations", "affinity")]
    return need.flavors, templates.demand(template), placement, template["spec"].get("resourceClaims") or None
