"""Taking back what a Reservation has set aside, whatever the queue's policy and the minimum run time say."""

from sluiceway.core.preemption import candidates
from sluiceway.core.preemption.candidates import Search, Victim
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.state.access import Access


def victims(search: Search, access: Access, whole: Usage) -> list[Victim]:
    """Its queue must have the quota for the rest: these victims are not there to bring that."""
    tree = search.tree
    if not (access.is_named and tree.planned.fits(search.queue, search.usage)):
        return []
    in_turn = (
        search.victim(workload, tree.by_name[workload.charge.queue], candidates.RESERVATION)
        for workload in access.recallable(whole)
        if workload.charge
    )
    search.heeds_protection = False
    found = search.take_until_it_fits(filter(None, in_turn), may_borrow=True)
    search.heeds_protection = True
    if not found:
        search.start_over()
    elif search.clearing:
        search.placed = search.clearing.placed()
    return found
