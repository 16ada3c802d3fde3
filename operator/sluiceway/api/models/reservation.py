"""Reservation: quota or nodes that are set aside for some time."""

from typing import Annotated, Literal

from sluiceway.api.models.common import Conditions, ObjectMeta
from sluiceway.api.models.schema import (
    UNIQUE,
    Count,
    LabelValue,
    Model,
    Name,
    Quantity,
    ReportedQuantity,
    Time,
    doc,
    limits,
    rule,
)

Weekday = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
RESERVATIONS_LISTED = 50  # workloads, or other Reservations, in a status


class Repeat(Model, frozen=True, kw_only=True):
    every: Annotated[Literal["Day", "Week"], doc("It starts and ends again at the same times on the clock.")]
    days: Annotated[tuple[Weekday, ...], UNIQUE, doc("With Day: it starts only on these.", maxItems=7)] = ()
    time_zone: Annotated[
        str,
        doc("Whose clock that is, such as Europe/Berlin or UTC.", maxLength=64, pattern="^[A-Z][-+_/A-Za-z0-9]*$"),
        rule(
            "self != 'Local' && timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0",
            "must be a time zone such as Europe/Berlin",
        ),
    ]
    until: Annotated[Time | None, doc("It does not start again after this time.")] = None


class ReservationSpec(Model, frozen=True, kw_only=True):
    start: Annotated[Time, doc("When it begins.")]
    end: Annotated[Time, doc("When it ends.")]
    repeat: Annotated[Repeat | None, doc("Makes start and end the first of many.")] = None
    flavor: Annotated[Name | None, doc("The ResourceFlavor. Beside nodeSelector, only its nodes are meant.")] = None
    resources: Annotated[
        dict[str, Quantity],
        doc("How much of the flavor's quota. Devices bring their share of its cpu and memory.", maxProperties=16),
    ] = {}
    node_selector: Annotated[
        dict[str, LabelValue], doc("In place of resources: the nodes that have these labels.", maxProperties=16)
    ] = {}
    cluster_queues: Annotated[
        tuple[Name, ...], UNIQUE, doc("Whose jobs may use it. With no users either, it is maintenance.", maxItems=64)
    ] = ()
    users: Annotated[
        tuple[Annotated[str, limits(minLength=1, maxLength=253)], ...],
        UNIQUE,
        doc("Whose jobs may use it. Beside clusterQueues, only in those.", maxItems=256),
    ] = ()
    lend_while_idle: Annotated[
        bool, doc("Jobs that can resume or accept the risk may use what is idle, until it is needed.")
    ] = False
    at_end: Annotated[
        Literal["Continue", "Evict"],
        doc("Its jobs run on, in their queue's name. Evict stops those that are beyond its nominal quota."),
    ] = "Continue"


class ReservedAmount(Model, frozen=True, kw_only=True):
    flavor: Annotated[str, doc("The ResourceFlavor.", maxLength=253)]
    resource: Annotated[str, doc("The resource.", maxLength=317)]
    total: Annotated[ReportedQuantity, doc("What is set aside.")]
    used: Annotated[ReportedQuantity | None, doc("What those named use of it, while it is active.")] = None


class WorkloadInTheWay(Model, frozen=True, kw_only=True):
    namespace: Annotated[str, doc("The Workload's namespace.", maxLength=63)]
    name: Annotated[str, doc("The Workload.", maxLength=253)]
    job: Annotated[str | None, doc("Its job, as kind/name.", maxLength=320)] = None
    resumes: Annotated[bool, doc("Whether it keeps its work.")] = False
    evict_at: Annotated[Time, doc("When it is evicted, if nothing has ended by then.")]


class ReservationStatus(Model, frozen=True, kw_only=True):
    conditions: Annotated[
        Conditions, doc("Ready says whether it is enforced, and Active whether it has begun. Overbooked, Overlapping.")
    ] = ()
    phase: Annotated[Literal["Upcoming", "Active", "Ended", "Invalid"] | None, doc("Where it stands.")] = None
    start: Annotated[Time | None, doc("Of the present or the next time.")] = None
    end: Annotated[Time | None, doc("Of the present or the next time.")] = None
    reserved: Annotated[tuple[ReservedAmount, ...], doc("The quota that it sets aside.")] = ()
    nodes: Annotated[Count | None, doc("How many nodes it selects.")] = None
    workloads_in_the_way: Annotated[Count | None, doc("How many would be evicted for it, as things stand.")] = None
    in_the_way: Annotated[tuple[WorkloadInTheWay, ...], doc("The first of those.", maxItems=RESERVATIONS_LISTED)] = ()
    overlaps: Annotated[
        tuple[str, ...],
        doc("Reservations that want the same quota or nodes at the same time.", maxItems=RESERVATIONS_LISTED),
    ] = ()


# These cannot see `resources`, whose quantities have no type, so an admission policy has the rules for that.
_NAMES_SOMEBODY = (
    "(has(self.clusterQueues) && size(self.clusterQueues) > 0) || (has(self.users) && size(self.users) > 0)"
)
_PERIOD = "duration(self.repeat.every == 'Day' ? '24h' : '168h')"
_RULES = (
    ("self.start < self.end", "must be after start", ".end"),
    (
        f"!has(self.lendWhileIdle) || !self.lendWhileIdle || {_NAMES_SOMEBODY}",
        "needs clusterQueues or users: maintenance lends nothing",
        ".lendWhileIdle",
    ),
    (
        f"!has(self.repeat) || self.end <= self.start + {_PERIOD}",
        "must not be further from start than repeat.every",
        ".end",
    ),
    (
        "!has(self.repeat) || !has(self.repeat.days) || self.repeat.every == 'Day'",
        "needs every: Day",
        ".repeat.days",
    ),
    (
        "!has(self.repeat) || !has(self.repeat.until) || self.repeat.until >= self.start",
        "must not be before start",
        ".repeat.until",
    ),
)
_CHECKED = limits(
    **{"x-kubernetes-validations": [{"rule": cel, "message": text, "fieldPath": field} for cel, text, field in _RULES]}
)


class Reservation(Model, frozen=True, kw_only=True):
    """Sets quota or nodes aside for some time: for ClusterQueues, for users, or for maintenance."""

    metadata: ObjectMeta
    spec: Annotated[ReservationSpec, doc("What is set aside, when, and for whom."), _CHECKED]
    status: Annotated[ReservationStatus, doc("Where it stands, and what is in its way.")] = ReservationStatus()
