"""What decisions depend on besides Nodes and Pods, where a flavor has a Topology."""

from sluiceway.api import resources
from sluiceway.api.resources import Resource

_STORAGE = "storage.k8s.io"

VOLUMES = (
    Resource("", "v1", "persistentvolumeclaims", "PersistentVolumeClaim", namespaced=True),
    Resource("", "v1", "persistentvolumes", "PersistentVolume", namespaced=False),
    Resource(_STORAGE, "v1", "storageclasses", "StorageClass", namespaced=False),
    Resource(_STORAGE, "v1", "csinodes", "CSINode", namespaced=False),
)
RESOURCE_CLAIMS = Resource("resource.k8s.io", "v1", "resourceclaims", "ResourceClaim", namespaced=True)
DEVICES = (resources.DEVICE_CLASSES, resources.RESOURCE_SLICES, RESOURCE_CLAIMS)  # Kubernetes has them from 1.34
ALL = (*VOLUMES, *DEVICES)
