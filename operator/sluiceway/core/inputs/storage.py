"""On which nodes a pod can have its volumes, and how many of them count against a node's limit."""

from collections.abc import Iterator
from typing import NamedTuple

from sluiceway.api import pod_rules, pods, quantity, volumes
from sluiceway.core.inputs import catalog


class Attachment(NamedTuple):
    driver: str
    claim: str  # `namespace/name`. Empty for a volume of which each pod has its own


class Storage:
    def __init__(self, objects: catalog.Catalog) -> None:
        self._claims: dict[str, volumes.PersistentVolumeClaim] = objects.by_kind["PersistentVolumeClaim"]
        self._volumes: dict[str, volumes.PersistentVolume] = objects.by_kind["PersistentVolume"]
        self._classes: dict[str, volumes.StorageClass] = objects.by_kind["StorageClass"]
        self.limits: dict[str, dict[str, int]] = {}  # of attached volumes, by driver and Node

    def follow_csi_node(self, name: str, new: volumes.CSINode | None) -> None:
        for by_node in self.limits.values():
            by_node.pop(name, None)
        for driver in (new.spec.drivers if new else None) or ():
            if driver.allocatable.count is not None:
                self.limits.setdefault(driver.name, {})[name] = driver.allocatable.count

    def selectors(self, pod: pod_rules.Traits, *, may_be_made: bool) -> Iterator[tuple[str, pods.NodeSelector]]:
        """Each with what it stands for. With `may_be_made`, the job's controller may create claims when it starts."""
        for name in pod.rules.volume_claims:
            claim = self._claims.get(f"{pod.namespace}/{name}")
            about = f"PersistentVolumeClaim {name}"
            if claim is None or claim.metadata.deletion_timestamp:
                if not may_be_made:
                    yield f"{about}, which does not exist", volumes.NO_NODE
            elif volume := self._volumes.get(claim.spec.volume_name):
                yield from ((about, selector) for selector in volume.node_selectors())
            else:
                yield f"{about}, which is not bound", self._for_unbound(claim)
        for wanted in pod.rules.own_volumes:
            if (storage_class := self._class(wanted)) and (terms := storage_class.node_terms()):
                yield f"StorageClass {storage_class.metadata.name}", pods.NodeSelector(tuple(terms))

    def is_for_many(self, namespace: str, name: str) -> bool:
        claim = self._claims.get(f"{namespace}/{name}")
        return claim is not None and not {"ReadWriteMany", "ReadOnlyMany"}.isdisjoint(claim.spec.access_modes)

    def sole_claims(self, pod: pod_rules.Traits) -> list[str]:
        """Those that only one Pod in the cluster may use."""
        claims = (self._claims.get(f"{pod.namespace}/{name}") for name in pod.rules.volume_claims)
        return [claim.metadata.name for claim in claims if claim and "ReadWriteOncePod" in claim.spec.access_modes]

    def attachments(self, pod: pod_rules.Traits) -> list[Attachment]:
        """Those whose driver has a limit on some node."""
        found = []
        for key in (f"{pod.namespace}/{name}" for name in pod.rules.volume_claims):
            if claim := self._claims.get(key):
                volume = self._volumes.get(claim.spec.volume_name)
                driver = volume.spec.csi.driver if volume else self._provisioner(claim.spec.storage_class_name)
                found.append(Attachment(driver, key))
        found += [Attachment(self._provisioner(wanted), "") for wanted in pod.rules.own_volumes]
        return [attachment for attachment in found if attachment.driver in self.limits]

    def _for_unbound(self, claim: volumes.PersistentVolumeClaim) -> pods.NodeSelector:
        """Unless it waits for its first Pod, that Pod waits for it."""
        storage_class = self._classes.get(claim.spec.storage_class_name)
        if claim.spec.volume_name or not storage_class or storage_class.volume_binding_mode == "Immediate":
            return volumes.NO_NODE
        if node := claim.metadata.annotations.get(volumes.SELECTED_NODE):
            return pods.node_named(node)
        terms = storage_class.node_terms()
        for volume in self._volumes.values() if volumes.EVERY_NODE not in terms else ():
            if _could_serve(volume, claim):
                required = volume.spec.node_affinity.required
                terms += required.node_selector_terms if required else [volumes.EVERY_NODE]
        return pods.NodeSelector(tuple(terms)) if terms else volumes.NO_NODE

    def _class(self, name: str | None) -> volumes.StorageClass | None:
        if name is not None:
            return self._classes.get(name)
        defaults = (
            one for one in self._classes.values() if one.metadata.annotations.get(volumes.DEFAULT_CLASS) == "true"
        )
        return max(defaults, key=lambda one: (one.metadata.creation_timestamp or "", one.metadata.name), default=None)

    def _provisioner(self, class_name: str | None) -> str:
        storage_class = self._class(class_name)
        return storage_class.provisioner if storage_class else ""


def _could_serve(volume: volumes.PersistentVolume, claim: volumes.PersistentVolumeClaim) -> bool:
    if volume.spec.storage_class_name != claim.spec.storage_class_name:
        return False
    if reserved := volume.spec.claim_ref:
        return (reserved.namespace, reserved.name) == (claim.metadata.namespace, claim.metadata.name)
    try:
        size = quantity.nanos(volume.spec.capacity.get("storage", 0))
        wanted = quantity.nanos(claim.spec.resources.requests.get("storage", 0))
    except quantity.QuantityError:
        return False
    return size >= wanted and set(claim.spec.access_modes) <= set(volume.spec.access_modes)
