"""Telling the usage ledger how much of each active Reservation those whom it names use, and how much is idle."""

from sluiceway.api import usage_records
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.rules.reservations.books import Books
from sluiceway.core.rules.reservations.entries import Stage
from sluiceway.core.state.bookings import Booking, Metered
from sluiceway.core.usage.ledger import Ledger


def used(books: Books) -> dict[Booking, Usage]:
    """Of the Reservations that share a pool, the first is used first. What is lent counts as idle."""
    left = {key: pool.size - pool.idle - pool.promised for key, pool in books.cover.pools.items()}
    found: dict[Booking, Usage] = {}
    for booking, usage in books.granted.items():
        found[booking] = {}
        for pair, amount in usage.items():
            if amount:
                found[booking][pair] = min(amount, left[booking.party, pair])
                left[booking.party, pair] -= found[booking][pair]
    return found


def follow(books: Books) -> None:
    """Each epoch ends all that is metered, and the next books go on from that time."""
    state = books.state
    ledger = state.ledger
    if ledger is None or books.metered == books.version:
        return
    books.metered = books.version
    now = int(state.clock())
    for booking, in_use in used(books).items():
        if booking.party.is_nobody:
            continue
        before = state.bookings.metered.get((books.tree, booking))
        if before is None:
            _begin(ledger, books, booking, in_use, now)
        elif before.used != in_use:
            _use(ledger, booking, before.used, now, -1)
            _use(ledger, booking, in_use, now, 1)
        state.bookings.metered[books.tree, booking] = Metered(books.granted[booking], in_use)


def _begin(ledger: Ledger, books: Books, booking: Booking, in_use: Usage, now: int) -> None:
    """The ledger adds nothing before the time that it has stored, so a new leader counts nothing twice."""
    since = max(booking.windows[0].start, booking.spec.created, books.state.bookings.metered_until.get(booking.name, 0))
    since = min(int(since), now)
    ledger.step_reservation(booking.name, usage_records.IDLE, books.granted[booking], since, 1)
    for pair, total in in_use.items():
        left = total
        for workload, amount in books.cover.pools[booking.party, pair].covers.items():
            entry = books.entries[workload]
            if left and entry.stage is not Stage.PREEMPTING:
                _use(ledger, booking, {pair: min(left, amount)}, min(now, max(since, int(entry.since))), 1)
                left -= min(left, amount)


def _use(ledger: Ledger, booking: Booking, usage: Usage, moment: int, sign: int) -> None:
    ledger.step_reservation(booking.name, usage_records.IDLE, usage, moment, -sign)
    ledger.step_reservation(booking.name, usage_records.USED, usage, moment, sign)
