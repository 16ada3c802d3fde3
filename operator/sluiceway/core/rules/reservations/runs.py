"""What Reservations need to know of one workload: how long it may hold on, and whether it gives way."""

import math
from typing import NamedTuple

from sluiceway.api import grace_periods, records
from sluiceway.core import run_time
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState

SLACK_SECONDS = 10  # for an eviction to reach the Pods, and for them to be seen gone


class Run(NamedTuple):
    end: float  # by when its Pods are gone
    yields: bool  # it can resume, or accepts the risk
    lead: float  # how long before a start it is evicted


def of(queue: ClusterQueueState, workload: WorkloadState, now: float) -> Run:
    """One that holds no quota is taken to start now, with the slack to spare."""
    record = workload.record
    charge = workload.charge
    grace = grace_periods.longest(record)
    if charge is None:
        end = now + run_time.promised(queue, record) + grace + SLACK_SECONDS
    elif charge.admitted_at is None:
        end = math.inf
    else:
        end = charge.admitted_at + run_time.left(queue, record) + grace
    stop_within = queue.tree.stop_within if queue.tree else math.inf
    return Run(end, yields(queue, record), min(grace, stop_within) + SLACK_SECONDS)


def yields(queue: ClusterQueueState, record: records.Workload) -> bool:
    return record.accepts_risk or run_time.resumption(queue, record) is not None


def seconds_to_clear(record: records.Workload) -> int:
    """How long before a start its limit must end."""
    return grace_periods.longest(record) + SLACK_SECONDS
