"""Following the ledger: UsageRecords that change, and the rules that go by them."""

from sluiceway.api import usage_records
from sluiceway.core.inputs import catalog
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.workload_state import WorkloadState


def follow_record(state: ClusterState, change: catalog.Change) -> None:
    if (ledger := state.ledger) is None:
        return
    old, new = (model and usage_records.read(model) for model in (change.old, change.new))
    if not (record := new or old):
        return
    for name in ledger.put(old, new):
        tell_rules(state, name, None, 0)
    awaiting = ledger.accounts[record.local_key].awaited_by
    state.due_writes.update(dict.fromkeys(awaiting))
    awaiting.clear()


def tell_rules(state: ClusterState, name: str, workload: WorkloadState | None, since: int) -> None:
    queue = state.forest.queues.get(name)
    if queue and queue.policy.needs_ledger:
        for rule in queue.rules:
            rule.usage_changed(queue, workload, since)
        state.mark_dirty(queue)
