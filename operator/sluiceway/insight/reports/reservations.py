"""The Reservations: what each sets aside, for whom, and which running workloads are in its way."""

from collections.abc import Collection, Iterable

from sluiceway.api import models, quantity, times
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.text import naming, words

_SHOWN_FOR_A_QUEUE = 3


class SetAside(shapes.Shape, frozen=True):
    flavor: str
    resource: str
    total: shapes.Amount
    used: shapes.Amount | None  # until it is active


class InTheWay(shapes.Shape, frozen=True, kw_only=True):
    namespace: str
    name: str
    job: str | None
    resumes: bool
    evict_at: str


class Reservation(shapes.Shape, frozen=True, kw_only=True):
    name: str
    phase: str | None  # None until the operator has seen it
    start: str | None
    end: str | None
    repeats: str | None
    cluster_queues: list[str]
    users: list[str]
    reserved: list[SetAside]
    nodes: int | None
    problems: list[str]
    overlaps: list[str]
    workloads_in_the_way: int
    in_the_way: list[InTheWay]


def report(
    seen: situation.Situation, names: Collection[str] = (), notes: Iterable[str] = ()
) -> shapes.Report[Reservation]:
    """All of them, or those named. With too little to decide on, it goes by their stored statuses."""
    stored = [one for name, one in seen.decided.catalog.reservations.items() if not names or name in names]
    rows = sorted(
        (_row(seen, one) for one in stored), key=lambda row: (row.phase == "Ended", row.start or "", row.name)
    )
    return seen.report("ReservationList", rows, notes)


def of_queue(seen: situation.Situation, queue: view.ClusterQueueState) -> list[str]:
    """The next few that bear on it, each in a sentence that names no user."""
    world = seen.world
    if not world.bookings.in_force:
        return []

    def bears_on_it(booking: view.Booking) -> bool:
        if booking.party.selector:
            return not world.bookings.flavors.isdisjoint(queue.flavors)
        trees = {world.forest.queues[name].tree for name in booking.party.queues if name in world.forest.queues}
        return booking.spec.flavor in queue.flavors and (not booking.party.queues or queue.tree in trees)

    found = [booking for booking in world.bookings.in_force if booking.windows and bears_on_it(booking)]
    found.sort(key=lambda booking: booking.windows[0])
    more = [f"{len(found) - _SHOWN_FOR_A_QUEUE} more after those"] * (len(found) > _SHOWN_FOR_A_QUEUE)
    return [sentence(booking) for booking in found[:_SHOWN_FOR_A_QUEUE]] + more


def sentence(booking: view.Booking) -> str:
    party = booking.party
    amounts = [f"{words.amount(name, size).text} {name}" for name, size in booking.spec.amounts.items()]
    labels = ", ".join(f"{key}={value}" for key, value in sorted(booking.spec.party.selector))
    what = f"the nodes with {labels}" if labels else f"{words.listed(amounts)} of flavor {booking.spec.flavor}"
    whom = [words.counted(len(party.users), "user")] if party.users else []
    whom += [words.listed(sorted(party.queues))] if party.queues else []
    start, end = map(times.stamp, booking.windows[0])
    when = f"until {end}" if booking.is_active else f"from {start} to {end}"
    return f"{booking.name} has {what} for {' in '.join(whom) or 'maintenance'} {when}"


def _row(seen: situation.Situation, stored: models.Reservation) -> Reservation:
    status = view.reservation_status(seen.world, stored) if seen.complete else stored.status
    troubles = {("Ready", "False"), ("Overbooked", "True")} if status.phase != "Ended" else set()
    return Reservation(
        name=stored.metadata.name,
        phase=status.phase,
        start=status.start,
        end=status.end,
        repeats=_repeats(stored.spec.repeat),
        cluster_queues=list(stored.spec.cluster_queues),
        users=list(stored.spec.users),
        reserved=[_set_aside(amount) for amount in status.reserved],
        nodes=status.nodes,
        problems=[one.message for one in status.conditions if (one.type, one.status) in troubles],
        overlaps=list(status.overlaps),
        workloads_in_the_way=status.workloads_in_the_way or 0,
        in_the_way=_in_the_way(seen, stored.metadata.name, status),
    )


def _in_the_way(seen: situation.Situation, name: str, status: models.ReservationStatus) -> list[InTheWay]:
    """All of them, where a status lists only the first."""
    if not (seen.complete and status.workloads_in_the_way):
        return [
            InTheWay(namespace=one.namespace, name=one.name, job=one.job, resumes=one.resumes, evict_at=one.evict_at)
            for one in status.in_the_way
        ]
    found = []
    for entry, moment in view.in_the_way_of(seen.world, name).items():
        record = entry.record
        queue = seen.queue_of(entry)
        resumes = queue is not None and view.resumption(queue, record) is not None
        if seen.may_read(record.namespace) and not entry.assumed:
            evict_at = times.stamp(max(moment, seen.now))
            job = naming.job_of(record)
            found.append(
                InTheWay(namespace=record.namespace, name=record.name, job=job, resumes=resumes, evict_at=evict_at)
            )
    return found


def _set_aside(stored: models.ReservedAmount) -> SetAside:
    def amount(value: models.Quantity) -> shapes.Amount:
        return words.amount(stored.resource, quantity.amount(stored.resource, value))

    return SetAside(
        stored.flavor, stored.resource, amount(stored.total), None if stored.used is None else amount(stored.used)
    )


def _repeats(repeat: models.Repeat | None) -> str | None:
    if repeat is None:
        return None
    return f"every {words.listed(list(repeat.days), 7) or repeat.every.lower()} ({repeat.time_zone})"
