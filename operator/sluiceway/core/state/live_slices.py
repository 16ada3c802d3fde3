"""The unfinished slices of elastic jobs, and which replaces which."""

from typing import NamedTuple

from sluiceway.api import conditions, names, records, slices
from sluiceway.core.pending_reasons import Cause, PendingReason
from sluiceway.core.requests import charges, growth
from sluiceway.core.requests.workload_requests import WorkloadRequests
from sluiceway.core.state.queues import LocalQueueState
from sluiceway.core.state.workload_state import WorkloadState

_NOT_RUNNING = PendingReason(Cause.ON_HOLD, "The job grows only while the slice that this one replaces is admitted")


class _Known(NamedTuple):
    record: records.Workload
    charged: bool


class LiveSlices:
    def __init__(self) -> None:
        self._known: dict[str, _Known] = {}
        self._by_key: dict[str, WorkloadState] = {}
        self._replacing: dict[str, dict[str, WorkloadState]] = {}

    def replaced_by(self, record: records.Workload) -> WorkloadState | None:
        """The unfinished slice that this one is to replace."""
        found = self._by_key.get(record.annotations.get(names.SLICE_REPLACEMENT_FOR, ""))
        return found if found and slices.replaces(record, found.record) else None

    def replacements(self, record: records.Workload) -> list[WorkloadState]:
        found = self._replacing.get(record.key) if self._replacing else None
        return [each for each in found.values() if slices.replaces(each.record, record)] if found else []

    def requests(self, workload: WorkloadState, whole: WorkloadRequests, local: LocalQueueState) -> WorkloadRequests:
        """What a waiting workload asks for. It stays the same object for as long as it asks for the same."""
        running = self.replaced_by(workload.record)
        if running is None or whole.refusal:
            return whole
        held, record = running.charge, running.record
        stopping = record.is_true(conditions.EVICTED) or record.deleting or not record.active
        if held is None or held.assumed or held.admitted_at is None or stopping:
            return WorkloadRequests(refusal=_NOT_RUNNING)
        if local.queue and local.queue.name != held.queue:
            why = f"The job runs in ClusterQueue {held.queue}, and cannot grow while its LocalQueue leads to another"
            return WorkloadRequests(refusal=PendingReason(Cause.ON_HOLD, why))
        added, before = growth.requests(whole, workload.record, running.record), workload.requests
        return before if before and (before.pod_sets, before.fault) == (added.pod_sets, added.fault) else added

    def charge(self, workload: WorkloadState, whole: charges.Charge) -> charges.Charge:
        running = self.replaced_by(workload.record)
        held = charges.of_record(running.record) if running and running.charge and not running.assumed else None
        return growth.charge(whole, held) if held and held.queue == whole.queue else whole

    def note(self, workload: WorkloadState, *, gone: bool = False) -> list[WorkloadState]:
        """Take in a workload's new state. Returns the replacements whose requests or charge may have changed."""
        record, before = workload.record, self._known.get(workload.uid)
        live = not gone and slices.is_slice(record) and not record.is_true(conditions.FINISHED)
        after = _Known(record, workload.charge is not None and workload.assumed is None) if live else None
        if before == after:
            return []
        if before:
            self._remove(workload, before.record)
        if after:
            self._known[workload.uid], self._by_key[record.key] = after, workload
            if replaced := record.annotations.get(names.SLICE_REPLACEMENT_FOR):
                self._replacing.setdefault(replaced, {})[workload.uid] = workload
        return self.replacements(record)

    def _remove(self, workload: WorkloadState, record: records.Workload) -> None:
        del self._known[workload.uid]
        if self._by_key.get(record.key) is workload:
            del self._by_key[record.key]
        if replaced := record.annotations.get(names.SLICE_REPLACEMENT_FOR):
            del self._replacing[replaced][workload.uid]
            if not self._replacing[replaced]:
                del self._replacing[replaced]
