"""The present: who is covered by the active Reservations, and what that leaves for all others."""

from collections import Counter
from collections.abc import Callable, Iterable

from sluiceway.core.inputs.reservation_specs import Party
from sluiceway.core.quota.quota_tree import FlavorResource
from sluiceway.core.rules.reservations.entries import Entry, Stage
from sluiceway.core.state.ranking import Ranking
from sluiceway.core.state.workload_state import WorkloadState

Sums = Counter[FlavorResource]
# Hears that so much more of a running workload's usage is covered.
Credit = Callable[[Entry, FlavorResource, int], None]


class Pool:
    """What is set aside of one resource for one party."""

    def __init__(self, party: Party, pair: FlavorResource) -> None:
        self.party = party
        self.pair = pair
        self.size = 0
        self.idle = 0
        self.promised = 0  # to preemptors. It is not idle, and not in use either
        self.is_main = False
        self.members = Ranking[tuple[float, str], WorkloadState]()
        self.covers: dict[WorkloadState, int] = {}


class Cover:
    def __init__(self, pools: Iterable[Pool], entries: dict[WorkloadState, Entry], credit: Credit) -> None:
        """`pools` come by precedence."""
        self.entries = entries
        self._credit = credit
        self.pools: dict[tuple[Party, FlavorResource], Pool] = {}
        self.by_pair: dict[FlavorResource, list[Pool]] = {}
        self.covered: dict[WorkloadState, Sums] = {}
        self.actual = Sums()  # all that is held
        self.planned = Sums()  # the same once the preemptions under way have ended
        self.firm = Sums()  # of that, what firm workloads hold without cover
        self.size = Sums()
        self.kept_size = Sums()  # of the pools that do not lend
        self.kept_idle = Sums()
        self.promised = Sums()
        self._in_several = Sums()  # how many workloads are members of more than one pool
        for pool in pools:
            pool.idle = pool.size
            self.pools[pool.party, pool.pair] = pool
            self.by_pair.setdefault(pool.pair, []).append(pool)
            self.size[pool.pair] += pool.size
            if not pool.party.lends:
                self.kept_size[pool.pair] += pool.size
                self.kept_idle[pool.pair] += pool.size

    def pools_of(self, parties: Iterable[Party], pair: FlavorResource) -> list[Pool]:
        return [self.pools[party, pair] for party in parties if (party, pair) in self.pools]

    def of(self, workload: WorkloadState, pair: FlavorResource) -> int:
        covered = self.covered.get(workload)
        return covered[pair] if covered else 0

    def add(self, workload: WorkloadState, entry: Entry) -> None:
        """It is among the entries already."""
        self._count(entry, 1)
        for pair in entry.usage if entry.parties or entry.partly else ():
            pools = self.pools_of((*entry.parties, *entry.partly), pair)
            self._in_several[pair] += len(pools) > 1
            for pool in pools:
                pool.members.put(workload, (entry.since, workload.uid))
            if len(pools) == 1:
                (pool,) = pools
                wanted = _most(entry, pool)
                if wanted <= pool.idle or pool.members.ascending[-1][1] is workload:
                    self._give(pool, workload, min(wanted, pool.idle))
                    continue
            self._refill(pair, pools)

    def remove(self, workload: WorkloadState, entry: Entry) -> None:
        """It is still among the entries."""
        for pair in entry.usage if entry.parties or entry.partly else ():
            pools = self.pools_of((*entry.parties, *entry.partly), pair)
            self._in_several[pair] -= len(pools) > 1
            others_may_gain = len(pools) > 1 or self._in_several[pair] or any(not pool.idle for pool in pools)
            had_cover = self.of(workload, pair)
            for pool in pools:
                pool.members.put(workload, None)
                self._give(pool, workload, 0)
            if had_cover and others_may_gain:
                self._refill(pair, pools)
        self._count(entry, -1)

    def _refill(self, pair: FlavorResource, pools: list[Pool]) -> None:
        """Each pool in turn covers its oldest members, as far as earlier pools have not."""
        taken = Counter[WorkloadState]()
        for pool in self.by_pair[pair] if pools and self._in_several[pair] else pools:
            covers = {}
            left = pool.size
            for _, workload in pool.members.ascending:
                if not left:
                    break
                entry = self.entries[workload]
                covers[workload] = min(left, _most(entry, pool), entry.usage[pair] - taken[workload])
                taken[workload] += covers[workload]
                left -= covers[workload]
            for workload in [*pool.covers, *covers]:
                self._give(pool, workload, covers.get(workload, 0))

    def _give(self, pool: Pool, workload: WorkloadState, amount: int) -> None:
        more = amount - pool.covers.get(workload, 0)
        if not more:
            return
        pair = pool.pair
        entry = self.entries[workload]
        pool.covers[workload] = amount
        covered = self.covered.setdefault(workload, Sums())
        covered[pair] += more
        if not amount:
            del pool.covers[workload]
        if not any(covered.values()):
            del self.covered[workload]
        pool.idle -= more
        if not pool.party.lends:
            self.kept_idle[pair] -= more
        if _is_firm(entry):
            self.firm[pair] -= more
        if entry.stage is Stage.PREEMPTING:
            pool.promised += more
            self.promised[pair] += more
        else:
            self._credit(entry, pair, more)

    def _count(self, entry: Entry, sign: int) -> None:
        for pair, amount in entry.usage.items():
            if entry.stage is not Stage.PREEMPTING:
                self.actual[pair] += sign * amount
            if entry.stage is not Stage.DISPLACED:
                self.planned[pair] += sign * amount
            if _is_firm(entry):
                self.firm[pair] += sign * amount


def _is_firm(entry: Entry) -> bool:
    return entry.stays and not entry.run.yields


def _most(entry: Entry, pool: Pool) -> int:
    return entry.partly.get(pool.party, entry.usage).get(pool.pair, 0)
