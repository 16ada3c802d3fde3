"""The parts of Kubernetes' objects for storage that decide on which nodes a pod can have its volumes."""

from typing import Any

import msgspec

from sluiceway.api import models, pods

DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"
SELECTED_NODE = "volume.kubernetes.io/selected-node"
NO_PROVISIONER = "kubernetes.io/no-provisioner"

_BETA_ZONE_LABELS = {
    "failure-domain.beta.kubernetes.io/zone": "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
}
_ZONE_LABELS = (*_BETA_ZONE_LABELS, *_BETA_ZONE_LABELS.values())


class _Part(msgspec.Struct, frozen=True, rename="camel", kw_only=True, omit_defaults=True):
    pass


class ClaimSpec(_Part, frozen=True):
    access_modes: tuple[str, ...] = ()
    storage_class_name: str = ""
    volume_name: str = ""
    resources: pods.Resources = pods.Resources()


class PersistentVolumeClaim(_Part, frozen=True):
    metadata: models.ObjectMeta
    spec: ClaimSpec = ClaimSpec()


class Csi(_Part, frozen=True):
    driver: str = ""


class ClaimReference(_Part, frozen=True):
    namespace: str = ""
    name: str = ""


class VolumeAffinity(_Part, frozen=True):
    required: pods.NodeSelector | None = None


class VolumeSpec(_Part, frozen=True):
    access_modes: tuple[str, ...] = ()
    capacity: pods.Quantities = {}
    storage_class_name: str = ""
    claim_ref: ClaimReference | None = None
    node_affinity: VolumeAffinity = VolumeAffinity()
    csi: Csi = Csi()


class PersistentVolume(_Part, frozen=True):
    metadata: models.ObjectMeta
    spec: VolumeSpec = VolumeSpec()

    def node_selectors(self) -> list[pods.NodeSelector]:
        """A node must pass them all. One that has no zone label at all passes those that come from such labels."""
        found = [self.spec.node_affinity.required] if self.spec.node_affinity.required else []
        unzoned = term(*(pods.Requirement(label, "DoesNotExist") for label in _ZONE_LABELS))
        for label in _ZONE_LABELS:
            if label in self.metadata.labels:
                zones = frozenset(self.metadata.labels[label].split("__"))
                by_newer_label = pods.Requirement(_BETA_ZONE_LABELS.get(label, label), "In", zones)
                in_zone = term(pods.Requirement(label, "In", zones))
                in_renamed = term(pods.Requirement(label, "DoesNotExist"), by_newer_label)
                found.append(pods.NodeSelector((unzoned, in_zone, in_renamed)))
        return found


class LabelValues(_Part, frozen=True):
    key: str = ""
    values: frozenset[str] = frozenset()


class TopologyTerm(_Part, frozen=True):
    match_label_expressions: tuple[LabelValues, ...] = ()


class StorageClass(_Part, frozen=True):
    metadata: models.ObjectMeta
    provisioner: str = ""
    volume_binding_mode: str = "Immediate"
    allowed_topologies: tuple[TopologyTerm, ...] = ()

    def node_terms(self) -> list[pods.NodeSelectorTerm]:
        """The nodes for which it can make a volume."""
        if self.provisioner == NO_PROVISIONER:
            return []
        allowed = [
            term(*(pods.Requirement(rule.key, "In", rule.values) for rule in topology.match_label_expressions))
            for topology in self.allowed_topologies
        ]
        return allowed or [EVERY_NODE]


class AttachLimit(_Part, frozen=True):
    count: int | None = None


class NodeDriver(_Part, frozen=True):
    name: str = ""
    allocatable: AttachLimit = AttachLimit()


class CsiNodeSpec(_Part, frozen=True):
    drivers: tuple[NodeDriver, ...] | None = None


class CSINode(_Part, frozen=True):
    metadata: models.ObjectMeta
    spec: CsiNodeSpec = CsiNodeSpec()


Stored = PersistentVolumeClaim | PersistentVolume | StorageClass | CSINode
KINDS: dict[str, type[Stored]] = {
    kind.__name__: kind for kind in (PersistentVolumeClaim, PersistentVolume, StorageClass, CSINode)
}


def term(*requirements: pods.Requirement) -> pods.NodeSelectorTerm:
    return pods.NodeSelectorTerm(match_expressions=requirements)


EVERY_NODE = term(pods.Requirement("", "DoesNotExist"))
NO_NODE = pods.NodeSelector((term(),))


def read(kind: str, body: dict[str, Any]) -> Stored:
    """Of the labels and annotations, it keeps only those that kube-scheduler reads."""
    metadata = body["metadata"]
    annotations = metadata.get("annotations") or {}
    labels = metadata.get("labels") or {}
    kept = {
        "annotations": {key: annotations[key] for key in (DEFAULT_CLASS, SELECTED_NODE) if key in annotations},
        "labels": {key: labels[key] for key in _ZONE_LABELS if key in labels},
    }
    return msgspec.convert(body | {"metadata": metadata | kept}, KINDS[kind])
