"""Reservations that have not ended."""

from sluiceway.metrics import families, kueue_gauges
from sluiceway.metrics.families import Rows
from sluiceway.metrics.snapshots import Snapshot

TABLE = families.Table("Reservations", leader_only=True)


@TABLE.reads("sluiceway_reserved_from_timestamp_seconds", "reservation")
def _start(seen: Snapshot) -> Rows:
    """When a Reservation next starts, or started if it is active."""
    return (((booked.name,), booked.start) for booked in seen.booked)


@TABLE.reads("sluiceway_reserved_until_timestamp_seconds", "reservation")
def _end(seen: Snapshot) -> Rows:
    """When it then ends."""
    return (((booked.name,), booked.end) for booked in seen.booked)


@TABLE.reads("sluiceway_reserved_amount", "reservation flavor resource state")
def _amount(seen: Snapshot) -> Rows:
    """The quota that an active Reservation sets aside. `state` is `used` by those whom it names, or `idle`."""
    for booked in seen.booked:
        for (flavor, resource), total in booked.total.items():
            used = booked.used.get((flavor, resource), 0)
            yield (booked.name, flavor, resource, "used"), kueue_gauges.natural(resource, used)
            yield (booked.name, flavor, resource, "idle"), kueue_gauges.natural(resource, total - used)


@TABLE.reads("sluiceway_reserved_workloads_in_the_way", "reservation")
def _in_the_way(seen: Snapshot) -> Rows:
    """The running workloads that would be evicted for it, as its status last said."""
    return (((booked.name,), booked.in_the_way) for booked in seen.booked)


@TABLE.reads("sluiceway_reserved_problem", "reservation problem")
def _problem(seen: Snapshot) -> Rows:
    """1 for a Reservation that cannot be kept in full. `problem` is `NotReady` or `Overbooked`."""
    return (((booked.name, problem), 1) for booked in seen.booked for problem in booked.problems)
