"""The answers as data. `-o json` prints these, so a field may be added, and never renamed or given a new meaning.

Every field is always present. Times are RFC 3339, and None stands for "unknown" or "does not apply".
"""

import enum
from typing import Generic, TypeVar

import msgspec

Item = TypeVar("Item")


class Shape(msgspec.Struct, rename="camel", frozen=True):
    pass


class Report(Shape, Generic[Item], frozen=True, kw_only=True):
    api_version: str = "cli.sluiceway.dev/v1"
    kind: str
    time: str
    hidden: list[str]  # what the user may not read
    notes: list[str]
    items: list[Item]


class Amount(Shape, frozen=True):
    value: int | float  # cores, bytes or devices
    text: str


# Queues


class Use(Shape, frozen=True):
    flavor: str
    resource: str
    quota: Amount | None
    used: Amount
    borrowed: Amount | None
    free: Amount | None  # what could still be taken, borrowing included


class Queue(Shape, frozen=True, kw_only=True):
    kind: str  # Cohort, ClusterQueue or LocalQueue
    name: str
    namespace: str | None = None
    parent: str | None  # the cohort, or a LocalQueue's ClusterQueue
    depth: int
    problem: str | None = None
    strategy: str | None = None
    policy: list[str] = []
    reservations: list[str] = []  # the next that bear on it
    running: int  # workloads that hold quota
    waiting: int
    share: int | None = None  # with fair sharing, as status.fairSharing.weightedShare
    resources: list[Use]


# Topologies


class Capacity(Shape, frozen=True):
    resource: str
    allocatable: Amount
    free: Amount


class Room(Shape, frozen=True):
    resource: str
    unused_domains: int
    most_free: Amount  # in one domain
    most_in_whole_nodes: Amount


class Level(Shape, frozen=True):
    label: str
    name: str
    domains: int
    pods_that_fit: int | None  # in one domain, of the pod that was asked about
    resources: list[Room]


class Domain(Shape, frozen=True):
    level: str
    path: list[str]
    nodes: int
    resources: list[Capacity]


class AvoidedNode(Shape, frozen=True, kw_only=True):
    """Several jobs failed on it in a row."""

    name: str
    namespace: str | None  # if only its jobs did, and are kept off the node
    until: str


class LeftOut(Shape, frozen=True):
    """Nodes that have a flavor's labels, and do not count."""

    cause: str  # such as "cordoned"
    count: int
    first: list[str]


class Topology(Shape, frozen=True, kw_only=True):
    """The usable nodes of one flavor."""

    flavor: str
    topology: str
    resource: str  # the one to show first
    nodes: int
    resources: list[Capacity]
    pods_that_fit: int | None
    levels: list[Level]
    domains: list[Domain]
    avoided_nodes: list[AvoidedNode] = []
    left_out: list[LeftOut] = []
    shared_taints: list[str] = []  # the keys of those that all its nodes have, and that jobs must tolerate


# Usage


class UsageRow(Shape, frozen=True, kw_only=True):
    """What the report is not grouped by is None."""

    day: str | None = None  # or the month, where that is rolled up
    month: str | None = None
    cluster_queue: str | None = None
    namespace: str | None = None
    local_queue: str | None = None  # as namespace/name
    user: str | None = None  # empty if unknown
    flavor: str | None = None
    job: str | None = None  # as namespace/job/train
    labels: dict[str, str] | None = None  # a value is empty for the jobs without that label
    resource: str
    unit: str  # hours, or GiB-hours
    hours: float
    preempted_hours: float
    cost: float | None  # None if nothing in it has a price


class ReservedRow(Shape, frozen=True, kw_only=True):
    reservation: str
    flavor: str
    resource: str
    unit: str
    used_hours: float  # by those whom it names, in whose own usage they are too
    idle_hours: float


class UsageReport(Report[UsageRow], frozen=True, kw_only=True):
    first_day: str
    last_day: str
    reservations: list[ReservedRow] = []


# Workloads


class State(enum.StrEnum):
    STARTING = "Starting"
    WAITING = "Waiting"  # for its turn, which comes by itself
    BLOCKED = "Blocked"  # until somebody changes something
    UNKNOWN = "Unknown"
    PODS_NOT_READY = "PodsNotReady"  # it is admitted, and holds its quota
    RUNNING = "Running"
    STOPPING = "Stopping"
    FINISHED = "Finished"
    NOT_QUEUED = "NotQueued"


class Start(Shape, frozen=True):
    time: str | None
    basis: str


class Workload(Shape, frozen=True, kw_only=True):
    namespace: str
    name: str | None  # None where a job has no Workload
    job: str | None  # as kubectl names it: job/train
    local_queue: str | None = None
    cluster_queue: str | None = None
    priority: int | None = None
    state: State
    cause: str | None = None
    reason: str
    position: int | None = None
    created: str | None = None
    requests: dict[str, Amount] = {}
    ends_by: str | None = None
    estimated_start: Start | None = None
    ready_by: str | None = None  # it is evicted unless its Pods are ready by then
    preempted: int = 0  # how often
    worker: str | None = None  # the cluster that MultiKueue has sent it to


# The history


class Eviction(Shape, frozen=True, kw_only=True):
    reason: str
    detail: str | None  # why a preemption was allowed
    by_workload: str | None  # only one of the same namespace
    by_cluster_queue: str | None
    lost_seconds: int  # of work that must be done again
    lost_hours: dict[str, float]


class TimelineEntry(Shape, frozen=True, kw_only=True):
    kind: str  # Wait, Run, or Missing where some are left out
    start: str
    end: str | None  # None while it lasts
    seconds: int
    cause: str | None = None
    cluster_queue: str | None = None
    flavors: list[str] = []
    nodes: list[str] = []
    hours: dict[str, float] = {}  # by resource, in the units of `usage`
    eviction: Eviction | None = None
    text: str


class PastJob(Shape, frozen=True, kw_only=True):
    uid: str  # its Workload's
    namespace: str
    job: str  # as `explain` takes it
    workload: str
    user: str  # empty if unknown
    labels: dict[str, str]
    local_queue: str
    cluster_queue: str | None
    worker: str | None
    priority: int
    priority_class: str | None
    requests: dict[str, Amount]
    pods: int
    state: str
    reason: str | None
    submitted: str
    started: str | None
    ended: str | None
    wait_seconds: int
    run_seconds: int
    hours: dict[str, float]
    gpu_hours: float
    evictions: int
    lost_seconds: int
    timeline: list[TimelineEntry]


# Explanations


class Held(Shape, frozen=True):
    cluster_queue: str
    amount: Amount


class Need(Shape, frozen=True, kw_only=True):
    resource: str
    needed: Amount
    free: Amount
    reserved: Amount  # the part of `free` that is kept for an earlier workload
    short: Amount
    most: Amount  # what the queue could use if nothing else ran
    held_by: list[Held]


class Option(Shape, frozen=True, kw_only=True):
    """One flavor for some pod sets."""

    pod_sets: list[str]
    flavor: str
    fits: bool
    objection: str | None
    resources: list[Need]


class Others(Shape, frozen=True):
    """The sum of a ClusterQueue's workloads in namespaces that the reader may not read."""

    cluster_queue: str
    count: int
    requests: dict[str, Amount]


class Some(Shape, frozen=True):
    count: int = 0  # `others` included
    first: list[Workload] = []
    others: list[Others] = []


class Preemption(Shape, frozen=True):
    summary: str
    victims: Some = Some()
    candidates: Some = Some()
    protected: Some = Some()


class Spread(Shape, frozen=True):
    level: str
    count: int  # of the level's domains that have any of the pods
    first: list[str]


class Placed(Shape, frozen=True, kw_only=True):
    pod_set: str
    flavor: str
    pods: int
    levels: list[Spread]
    summary: str


class NoRoom(Shape, frozen=True, kw_only=True):
    """Why the nodes of one flavor cannot take a pod set now."""

    pod_set: str
    flavor: str
    level: str | None  # of which one domain must hold it all
    pods: int
    fit: int  # in the best domain
    fits_when_empty: bool
    best_domain: list[str]
    lacking: dict[str, Amount]
    holders: Some
    other_pods: dict[str, Amount]  # taken there by Pods that belong to no Workload
    ruled_out: dict[str, int]  # nodes, by the cause
    rules: list[str] = []  # those between pods that keep it from room that is there
    nodes_to_clear: list[str] = []  # the cheapest, if it lacks only a place
    summary: str


class Action(enum.StrEnum):
    WAIT = "Wait"
    FIX = "Fix"
    RAISE_QUOTA = "RaiseQuota"
    USE_QUEUE = "UseQueue"
    USE_PRIORITY_CLASS = "UsePriorityClass"
    SET_POD_COUNT = "SetPodCount"
    SET_RUN_TIME = "SetRunTime"


class Remedy(Shape, frozen=True):
    action: Action
    text: str
    value: str | int | None = None


class Explanation(Shape, frozen=True, kw_only=True):
    workload: Workload
    source: str  # Computed; Operator where the reason is the one stored in the Workload; History if that is gone
    flavors: list[Option] = []
    placement: list[Placed] = []
    topology: list[NoRoom] = []
    holders: Some = Some()
    ahead: Some = Some()
    preemption: Preemption | None = None
    policy: list[str] = []
    pods: list[str] = []  # why they are not ready
    history: list[str] = []  # of its preemptions
    timeline: list[TimelineEntry] = []  # if a history is kept
    remedies: list[Remedy] = []
    notes: list[str] = []
