"""The Events that warn of a budget running out."""

from sluiceway.api import resources
from sluiceway.controller import runtime
from sluiceway.controller.write import events
from sluiceway.core.state import commitments, observers


class BudgetEvents(observers.Observer):
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running

    def budget_is_low(self, queue: str, balance: commitments.Balance) -> None:
        """A LocalQueue's goes on the LocalQueue, where its team can read it."""
        budget, catalog = balance.budget, self._runtime.manager.catalog
        local = catalog.local_queues.get(balance.subject) if budget.scope == "LocalQueue" else None
        if (about := local or catalog.cluster_queues.get(queue)) is None:
            return
        resource, metadata = resources.LOCAL_QUEUES if local else resources.CLUSTER_QUEUES, about.metadata
        subject = events.Subject(resource, metadata.namespace, metadata.name, metadata.uid)
        state = "spent" if balance.is_spent else f"{100 * balance.used // budget.limit}% used"
        message = f"Budget {budget.name} of {balance.owner}, for {budget.resource}, is {state}"
        self._runtime.events.post(subject, "BudgetSpent" if balance.is_spent else "BudgetLow", message, warning=True)
