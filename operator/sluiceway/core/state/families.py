"""Which variants each Workload has. See `api.variants`."""

from sluiceway.api import records, variants
from sluiceway.core.state.workload_state import WorkloadState

MOST_VARIANTS = 64  # as many as a resource group has flavors. Any more take no part, and so are deleted


class Families:
    def __init__(self) -> None:
        self.by_parent: dict[str, dict[str, WorkloadState]] = {}
        self.asked_at: dict[str, dict[str, float]] = {}  # by parent and flavor, for variants that are yet to be seen
        self._parent_of: dict[str, str] = {}
        self._told: dict[str, tuple[records.Workload, bool]] = {}

    def variants_of(self, uid: str) -> list[WorkloadState]:
        return list(self.by_parent.get(uid, {}).values())

    def has(self, uid: str) -> bool:
        return uid in self._parent_of or uid in self.by_parent

    def put(self, workload: WorkloadState) -> None:
        parent = variants.parent_uid(workload.record)
        if parent != self._parent_of.get(workload.uid):
            self._unlink(workload.uid)
            if parent is not None and len(self.by_parent.get(parent, ())) < MOST_VARIANTS:
                self._parent_of[workload.uid] = parent
                self.by_parent.setdefault(parent, {})[workload.uid] = workload

    def remove(self, uid: str) -> None:
        self._unlink(uid)
        self._told.pop(uid, None)
        self.asked_at.pop(uid, None)

    def is_news(self, workload: WorkloadState) -> bool:
        """Whether its relatives have yet to hear of how it stands."""
        standing = workload.record, workload.charge is not None
        told = self._told.get(workload.uid)
        self._told[workload.uid] = standing
        return told != standing

    def _unlink(self, uid: str) -> None:
        parent = self._parent_of.pop(uid, None)
        if parent is not None:
            del self.by_parent[parent][uid]
            if not self.by_parent[parent]:
                del self.by_parent[parent]
