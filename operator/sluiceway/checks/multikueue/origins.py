"""Which objects on a worker are this manager's. It deletes those of them that it no longer needs.

Every manager has the same origin label unless somebody chooses another. So a manager with that default also marks
what it creates with its cluster's identity, and leaves alone what bears another.
"""

from typing import NamedTuple

from sluiceway.api import config, names
from sluiceway.core.inputs.catalog import Catalog
from sluiceway.jobs import objects

MANAGER_UID = "sluiceway.dev/manager-uid"


class Origin(NamedTuple):
    label: str
    cluster_uid: str  # empty where the label was chosen, so that a manager that is built anew can go on under it

    def mark(self, body: objects.Object) -> None:
        objects.set_annotation(body, MANAGER_UID, self.cluster_uid or None)

    def made(self, body: objects.Object) -> bool:
        if objects.labels(body).get(names.MULTIKUEUE_ORIGIN) != self.label:
            return False
        return not self.cluster_uid or objects.annotations(body).get(MANAGER_UID) in (None, self.cluster_uid)


def of(settings: config.Configuration, catalog: Catalog) -> Origin:
    """`kube-system` cannot be deleted, so its UID lasts as long as the cluster."""
    label = settings.multi_kueue.origin
    is_default = label == config.Configuration().multi_kueue.origin
    return Origin(label, catalog.namespaces["kube-system"].metadata.uid if is_default else "")
