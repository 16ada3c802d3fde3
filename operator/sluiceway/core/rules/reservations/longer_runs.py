"""A firm workload that raises its limit must fit beside each start that it then outlasts, as at its admission."""

from sluiceway.api import grace_periods
from sluiceway.core.rules.reservations import runs
from sluiceway.core.rules.reservations.books import Books
from sluiceway.core.state.bookings import Booking
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.state.workload_state import WorkloadState


def objection(books: Books, queue: ClusterQueueState, workload: WorkloadState, end: float, now: float) -> str:
    run = runs.of(queue, workload, now)
    if run.yields:
        return ""
    longer = run._replace(end=end + grace_periods.longest(workload.record))
    booking = _for_quota(books, workload, run, longer) or _for_nodes(books, queue, workload, run, longer)
    return f"it would be in the way of Reservation {booking.name}" if booking else ""


def _for_quota(books: Books, workload: WorkloadState, run: runs.Run, longer: runs.Run) -> Booking | None:
    entry = books.entries.get(workload)
    if entry is None:
        return None
    for moment in books.moments[books.outlasted(run.end) : books.outlasted(longer.end)]:
        load = moment.firm.trial()
        load.add(entry.parties, entry.usage, 1)
        for pair, (_, booking) in moment.blamed.items():
            if load.total[pair] > max(books.total[pair], moment.firm.total[pair]):
                return booking
    return None


def _for_nodes(
    books: Books, queue: ClusterQueueState, workload: WorkloadState, run: runs.Run, longer: runs.Run
) -> Booking | None:
    nodes = books.nodes
    hosts = {host.name for host in workload.claim.footprint} if workload.claim else set()
    own = nodes.own(queue.name, workload.record.submitter)
    for booking in nodes.bookings:
        if nodes.is_in_the_way(booking, own, longer, hosts) and not nodes.is_in_the_way(booking, own, run, hosts):
            return booking
    return None
