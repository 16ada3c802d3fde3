"""A copy of every number that a scrape reports, made in one step of the event loop so that it holds no half change.

Copying is all that happens here, at a cost per queue, and with a Topology per node.
Series are made from the copy, while admissions go on.
"""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass, field
from typing import Any

import msgspec

from sluiceway.api import limits, selectors
from sluiceway.core import view
from sluiceway.metrics import ledger, lineage, reservation_snapshots, usage_snapshots

# For each queue and cohort, the resources whose quota and whose use scrapes have reported. It outlives a snapshot.
Reported = dict[str, tuple[dict[str, int], dict[str, int]]]

_NOTHING: dict[Any, int] = {}


class Counts(msgspec.Struct, gc=False):
    """A copy of `view.Totals`."""

    active: int
    inadmissible: int
    reserving: int
    admitted: int
    finished: int
    states: dict[view.Phase, int]
    causes: dict[view.Cause, int]
    unadmitted: dict[tuple[str, str], int]
    pending_requests: dict[str, int]
    reserved_usage: view.Usage
    admitted_usage: view.Usage
    preempting_usage: view.Usage
    pending_pods: int
    reserved_pods: int
    preempting_pods: int
    longest_wait: float


class Member(msgspec.Struct, gc=False):
    """The quota mappings are shared with the manager, which replaces them and never edits them."""

    name: str
    uid: str  # empty for a cohort that has no object
    above: tuple[str, ...]
    quotas: dict[view.FlavorResource, view.Quota]
    subtree: view.Usage
    cap: view.Usage
    share: float | None  # None without fair sharing

    @property
    def identity(self) -> str:
        return self.uid or f"cohort/{self.name}"

    @property
    def cohort(self) -> str:
        return self.above[0] if self.above else ""


class Queue(Member, gc=False):
    leaf_name: str
    counts: Counts
    terminating: bool
    active: bool  # as in its Active condition
    inactive_reason: str
    preemption_skips: int
    active_shapes: int
    inadmissible_shapes: int
    policy: view.Policy


class Local(msgspec.Struct, gc=False):
    name: str
    namespace: str
    key: str
    queue: Queue | None  # None unless its ClusterQueue exists
    counts: Counts
    active: bool
    selected: bool  # by metrics.localQueueMetrics
    consumption: view.Consumption
    recent_usage: float | None  # None without admission fair sharing


@dataclass(frozen=True)
class Worker:
    name: str
    connected: bool
    pending: int
    admitted: int
    queues: list[str] = field(default_factory=list)  # the ClusterQueues that send to it


@dataclass(frozen=True)
class History:
    backlog_jobs: int
    backlog_ratio: float
    oldest: float | None
    dropped_jobs: int


@dataclass
class Health:
    """What the process around the manager says of itself."""

    elected: bool = True
    synced: bool = True
    synced_once: bool = True
    acting: bool = True
    backlog: dict[str, int] = field(default_factory=dict)
    in_flight: int = 0
    dropped_events: int = 0
    clock_skew: float = 0.0
    requests: dict[str, int] = field(default_factory=dict)
    errors: dict[tuple[str, str], int] = field(default_factory=dict)
    workers: list[Worker] = field(default_factory=list)
    history: History | None = None


@dataclass
class Snapshot:
    now: float
    leading: bool
    health: Health
    counted: ledger.Values
    queues: list[Queue]
    cohorts: list[Member]
    all_locals: list[Local]
    unplaced: Counts
    reservations: list[tuple[str, float, view.Usage]]  # ClusterQueue, start, amounts
    with_quota: set[str]  # the resources that any queue or cohort covers. Only an admin can add to them.
    reported: Reported
    headroom: dict[str, view.Headroom]  # by topology flavor
    usage: usage_snapshots.Usage
    booked: list[reservation_snapshots.Booked]

    @functools.cached_property
    def local_queues(self) -> list[Local]:
        return [local for local in self.all_locals if local.selected]

    @functools.cached_property
    def local_names(self) -> set[tuple[str, str]]:
        return {(local.name, local.namespace) for local in self.local_queues}

    @functools.cached_property
    def queues_below(self) -> dict[str, list[Queue]]:
        below: dict[str, list[Queue]] = {cohort.name: [] for cohort in self.cohorts}
        for queue in self.queues:
            for name in queue.above:
                below[name].append(queue)
        return below


def take(world: view.ClusterState, health: Health, counted: ledger.Values, reported: Reported) -> Snapshot:
    """The manager must be settled."""
    now, forest = world.clock(), world.forest
    members = (*forest.queues.values(), *forest.cohorts.values())
    with_quota = {resource for member in members for _, resource in member.quotas}
    copies = {name: _queue(world, queue, now, with_quota) for name, queue in forest.queues.items() if queue.model}
    trees = dict.fromkeys(queue.tree for queue in forest.queues.values() if queue.tree and world.leading)
    slots = [hold for tree in trees for hold in view.reservations(tree)]
    foremost = {each.queue.name: each for each in reversed(slots)}  # a queue can have one per LocalQueue
    return Snapshot(
        now,
        world.leading,
        health,
        counted,
        list(copies.values()),
        [Member(*_member(world, cohort)) for cohort in forest.cohorts.values()],
        [_local(world, local, copies, now) for local in world.local_queues.values() if local.model],
        _counts(world.unplaced, 0, now, with_quota),
        [(name, each.start, dict(each.usage)) for name, each in foremost.items()],
        with_quota,
        reported,
        view.headroom(world),
        usage_snapshots.take(world, now),
        reservation_snapshots.take(world),
    )


def _member(
    world: view.ClusterState, member: view.ClusterQueueState | view.Cohort
) -> tuple[
    str,
    str,
    tuple[str, ...],
    dict[view.FlavorResource, view.Quota],
    view.Usage,
    view.Usage,
    float | None,
]:
    uid = member.model.metadata.uid if member.model else ""
    share = view.share_of(member).value if world.config.fair_sharing else None
    return member.name, uid, lineage.cohorts_above(member), member.quotas, member.subtree, member.cap, share


def _queue(world: view.ClusterState, queue: view.ClusterQueueState, now: float, with_quota: set[str]) -> Queue:
    member = _member(world, queue)
    why = queue.inactive or (queue.tree.fault if queue.tree else None)
    active_shapes = 0 if queue.halted else queue.pending.active_classes
    return Queue(
        *member,
        lineage.leaf_name(queue, member[2], world.forest),
        _counts(queue.totals, queue.active_pending(), now, with_quota),
        bool(queue.model and queue.model.metadata.deletion_timestamp),
        why is None,
        why.reason if why else "",
        queue.preemption_skips if queue.totals.pending else 0,
        active_shapes,
        sum(len(lane.classes) for lane in queue.pending.lanes.values()) - active_shapes,
        queue.policy,
    )


def _local(world: view.ClusterState, local: view.LocalQueueState, copies: dict[str, Queue], now: float) -> Local:
    assert local.model is not None
    wanted = world.config.metrics.local_queue_metrics
    selector = wanted.local_queue_selector
    return Local(
        local.name,
        local.namespace,
        local.key,
        copies.get(local.queue.name) if local.queue else None,
        _counts(local.totals, local.active_pending(), now),
        view.local_inactive(local) is None,
        wanted.enable and (selector is None or selectors.matches(selector, local.model.metadata.labels)),
        local.totals.consumption,
        local.queue.recent_usage(local.key) if local.queue and local.queue.orders_by_usage else None,
    )


def _counts(live: view.Totals, active: int, now: float, with_quota: set[str] | None = None) -> Counts:
    """No series of a LocalQueue tells of phases or pending requests, so those are copied only given `with_quota`."""
    oldest = live.oldest_waiting()
    return Counts(
        active,
        live.pending - active,
        live.reserving,
        live.admitted,
        live.finished,
        _NOTHING if with_quota is None else live.states.copy(),
        live.causes.copy(),
        live.unadmitted.copy() if live.unadmitted else _NOTHING,
        _NOTHING if with_quota is None else _requests(live.pending_requests, with_quota),
        live.reserved_usage.copy(),
        live.admitted_usage.copy(),
        live.preempting_usage.copy() if live.preempting_usage else _NOTHING,
        live.pending_pods,
        live.reserved_pods,
        live.preempting_pods,
        0.0 if oldest is None else max(0.0, now - oldest),
    )


def _requests(pending: dict[str, int], with_quota: set[str]) -> dict[str, int]:
    """A job can name any resource, so only the first few that no quota covers get series."""
    if len(pending) <= limits.SERIES_WITHOUT_QUOTA:
        return pending.copy()
    others = itertools.islice((name for name in pending if name not in with_quota), limits.SERIES_WITHOUT_QUOTA)
    return {name: pending[name] for name in (*sorted(pending.keys() & with_quota), *others)}
