"""Keeping the Reservations' statuses fresh, and the Events that follow from them."""

from sluiceway.api import conditions, models, resources
from sluiceway.controller import runtime
from sluiceway.controller.write import alarms, events
from sluiceway.core import reservation_status
from sluiceway.core.inputs import catalog

# What is used of one and what is in its way change with every job, so they are looked at only this often.
REFRESH_SECONDS = 10.0
REFRESHED_AT_A_TIME = 100
_WARNINGS = (
    (reservation_status.READY, "False"),
    (reservation_status.OVERBOOKED, "True"),
)


def start(running: runtime.Runtime) -> None:
    reports = _Reports(running)
    running.on_catalog(reports.follow)
    running.on_leading(reports.refresh)


class _Reports:
    def __init__(self, running: runtime.Runtime) -> None:
        self._runtime = running
        self._manager = running.manager
        self._alarm = alarms.Alarm(self.refresh)
        self._turns: list[str] = []

    def refresh(self) -> None:
        if not (self._manager.leading and self._manager.bookings.in_force):
            return
        self._turns = self._turns or [booking.name for booking in self._manager.bookings.in_force if booking.windows]
        self._manager.due_statuses.update({("Reservation", name): None for name in self._turns[:REFRESHED_AT_A_TIME]})
        del self._turns[:REFRESHED_AT_A_TIME]
        self._alarm.ring_within(REFRESH_SECONDS)
        self._runtime.kick()

    def follow(self, change: catalog.Change) -> None:
        if change.kind != "Reservation" or not self._manager.leading:
            return
        self._alarm.ring_within(REFRESH_SECONDS)
        if change.old and change.new:
            self._tell_of(change.new, change.old.status)
            self._warn_workloads(change.new, change.old.status)

    def _tell_of(self, stored: models.Reservation, before: models.ReservationStatus) -> None:
        status = stored.status
        subject = events.Subject(resources.RESERVATIONS, "", stored.metadata.name, stored.metadata.uid)
        post = self._runtime.events.post
        if (
            before.phase == "Active"
            and status.phase != "Invalid"
            and (status.phase, status.start) != ("Active", before.start)
        ):
            post(subject, "Ended", "Its quota and nodes are no longer set aside")
        if status.phase == "Active" and (before.phase, before.start) != ("Active", status.start):
            post(subject, "Started", f"It is active until {status.end}")
        for kind, bad in _WARNINGS if status.phase != "Ended" else ():
            now, earlier = (conditions.find(one.conditions, kind) for one in (status, before))
            if now and now.status == bad and not (earlier and earlier.reason == now.reason):
                post(subject, now.reason, now.message, warning=True)
        if status.workloads_in_the_way and not before.workloads_in_the_way:
            message = (
                f"Running workloads that would be evicted for it: {status.workloads_in_the_way}. See status.inTheWay"
            )
            post(subject, "WorkloadsInTheWay", message, warning=True)

    def _warn_workloads(self, stored: models.Reservation, before: models.ReservationStatus) -> None:
        """Their owners may not read the Reservation."""
        warned = {(one.namespace, one.name, one.evict_at) for one in before.in_the_way}
        for one in stored.status.in_the_way:
            workload = self._manager.named(one.namespace, one.name)
            if workload and (one.namespace, one.name, one.evict_at) not in warned:
                subject = events.Subject(resources.WORKLOADS, one.namespace, one.name, workload.uid)
                message = (
                    f"If it still runs at {one.evict_at}, it may be evicted for Reservation {stored.metadata.name}"
                )
                self._runtime.events.post(subject, "InTheWayOfReservation", message, warning=True)
