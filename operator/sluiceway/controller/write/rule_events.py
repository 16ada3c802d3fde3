"""The Events with which a rule warns, such as of a budget running out."""

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.write import events
from sluiceway.core.state import observers


class RuleEvents(observers.Observer):
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running

    def rule_warns(self, queue: str, local: str, reason: str, message: str) -> None:
        """A LocalQueue's goes on the LocalQueue, where its team can read it."""
        catalog = self._runtime.manager.catalog
        local_queue = catalog.local_queues.get(local)
        about = local_queue or catalog.cluster_queues.get(queue)
        if about is None:
            return
        resource = resources.LOCAL_QUEUES if local_queue else resources.CLUSTER_QUEUES
        subject = events.Subject(resource, about.metadata.namespace, about.metadata.name, about.metadata.uid)
        self._runtime.events.post(subject, reason, message, warning=True)
