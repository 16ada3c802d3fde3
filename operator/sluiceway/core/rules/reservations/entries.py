"""One workload that holds quota, or for which quota is held, as it stands in the books."""

import enum
from typing import NamedTuple

from sluiceway.core.inputs.reservation_specs import Party
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.rules.reservations.runs import Run
from sluiceway.core.state.queues import ClusterQueueState


class Stage(enum.Enum):
    RUNNING = enum.auto()
    LEAVING = enum.auto()
    DISPLACED = enum.auto()  # it is leaving, and what it holds is planned for a preemptor
    PREEMPTING = enum.auto()


class Entry(NamedTuple):
    queue: ClusterQueueState
    usage: Usage  # only of what some Reservation is about
    run: Run
    stage: Stage
    priority: int
    since: float
    parties: tuple[Party, ...]  # those that name it, and on whose nodes it is, if they have any
    # Of those whose nodes it is only partly on, what it takes there.
    partly: dict[Party, Usage]

    @property
    def stays(self) -> bool:
        return self.stage in (Stage.RUNNING, Stage.PREEMPTING)
