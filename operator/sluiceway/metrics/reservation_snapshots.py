"""The part of a scrape's snapshot that is about Reservations."""

from typing import NamedTuple

from sluiceway.api import conditions
from sluiceway.core import view


class Booked(NamedTuple):
    name: str
    start: float
    end: float
    total: view.Usage  # these two are empty until it is active
    used: view.Usage
    in_the_way: int  # these are as in its status
    problems: list[str]


def take(world: view.ClusterState) -> list[Booked]:
    if not (world.leading and world.bookings.in_force):
        return []
    amounts = view.reserved_amounts(world)
    found = []
    for booking in world.bookings.in_force:
        if booking.windows:
            status = world.catalog.reservations[booking.name].status
            ready = conditions.find(status.conditions, "Ready")
            problems = ["NotReady"] if ready and ready.status == "False" else []
            problems += ["Overbooked"] if conditions.true(status.conditions, "Overbooked") else []
            total, used = amounts.get(booking.name, ({}, {}))
            found.append(
                Booked(booking.name, *booking.windows[0], total, used, status.workloads_in_the_way or 0, problems)
            )
    return found
