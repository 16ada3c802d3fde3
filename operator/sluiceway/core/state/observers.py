"""How counters, Events and job controllers hear of what happens in the manager."""

from dataclasses import dataclass

from sluiceway.api import conditions, models, records
from sluiceway.core.inputs import catalog
from sluiceway.core.state import totals, workload_state
from sluiceway.core.state.workload_state import WorkloadState


@dataclass(frozen=True, slots=True)
class Transition:
    """A stored Workload moved from one version to another.

    It is reported once, whether the manager learnt of it from the watch or from the reply to its own write, and however
    often that write was sent. So whatever is counted from transitions is counted once.
    """

    old: records.Workload | None
    new: records.Workload | None
    workload: WorkloadState
    preemption: workload_state.Preemption | None  # the decision that this transition stores

    def became(self, kind: str) -> models.Condition | None:
        """The condition, if it is True now and was not before. First sight of a Workload is no change."""
        if self.old is None or self.new is None or self.old.is_true(kind):
            return None
        return self.new.is_true(kind)

    @property
    def released(self) -> bool:
        reserved = conditions.QUOTA_RESERVED
        return bool(self.old and self.new and self.old.is_true(reserved) and not self.new.is_true(reserved))


class Observer:
    """Observers must not change the manager from within these calls."""

    def workload_changed(self, transition: Transition) -> None:
        pass

    def counted_changed(self, uid: str, old: totals.Counted | None, new: totals.Counted | None) -> None:
        """This includes decisions that are not stored yet, and may be taken back."""

    def catalog_changed(self, change: catalog.Change) -> None:
        pass

    def second_pass_failed(self, workload: WorkloadState, message: str) -> None:
        """Its checks are Ready, and it has no place yet. This is said again only if the message changes."""

    def rule_warns(self, queue: str, local: str, reason: str, message: str) -> None:
        """About the LocalQueue with this key, or with none about the ClusterQueue. A new leader says so again."""

    def cycle_ended(self, admitted: bool, seconds: float) -> None:
        pass

    def preemption_tried(self, seconds: float) -> None:
        pass
