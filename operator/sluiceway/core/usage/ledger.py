"""The accounts of all LocalQueues, and the writes that keep their UsageRecords up to date."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sluiceway.api import days, limits, settings
from sluiceway.api.usage_records import Series, UsageRecord
from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.usage import account
from sluiceway.core.usage.account import Account
from sluiceway.core.usage.tally import Tally, Window

LAG_SECONDS = 2  # a change bears the time at which it was decided, and is stored a little later
HURRIED_SECONDS = 5.0
OUTAGE_SECONDS = 30


class Holder(NamedTuple):
    local: str
    queue: str
    user: str


class RecordWrite(NamedTuple):
    record: UsageRecord  # it is new unless it has a UID
    delete: bool = False


class Ledger:
    def __init__(self, chosen: settings.Usage, clock: Callable[[], float]) -> None:
        self.settings, self.clock, self.began = chosen, clock, clock()
        self.accounts: dict[str, Account] = {}
        self.due: dict[str, float] = {}  # accounts to write within so many seconds, until the writer takes them
        self._by_queue: dict[str, dict[str, Account]] = {}
        self._tallies: dict[str, dict[Window, Tally]] = {}

    # What is used

    def step(self, holder: Holder, usage: Usage, moment: int, sign: int) -> None:
        """From this moment on, the holder has so much more or less."""
        own = self.account(holder.local, holder.queue)
        tallies = self._tallies.get(holder.queue, {})
        if not own.has_uncounted:
            self.due.setdefault(own.key, self.settings.flush_interval)
        for pair, amount in usage.items():
            series = Series(holder.queue, holder.user, *pair)
            since = max(moment, own.counted_until_for(series))
            own.step(series, since, sign * amount)
            if any(tally.today != days.of(since) for tally in tallies.values()):
                tallies.clear()
            for tally in tallies.values():
                tally.step(own.key, series, since, sign * amount)

    def step_reservation(self, name: str, part: str, usage: Usage, moment: int, sign: int) -> None:
        """`part` says whether it is used or idle. It counts for no ClusterQueue."""
        self.step(Holder(f"/{name}", "", part), usage, moment, sign)
        if sign < 0 and usage:  # no new leader could work out afterwards what has ended
            self.hurry(f"/{name}")

    def lose(self, holder: Holder, usage: Usage, start: int, end: int) -> None:
        """A run has ended in a preemption."""
        own = self.account(holder.local, holder.queue)
        for pair, amount in usage.items():
            own.lose(Series(holder.queue, holder.user, *pair), end, amount * (end - start))

    def hurry(self, key: str) -> None:
        self.due[key] = min(HURRIED_SECONDS, self.settings.flush_interval)

    def tally(self, queue: str, window: Window, now: int) -> Tally:
        tallies = self._tallies.setdefault(queue, {})
        if (found := tallies.get(window)) is None or found.today != days.of(now):
            if any(each.today != days.of(now) for each in tallies.values()):
                tallies.clear()
            found = tallies[window] = Tally(queue, self.of_queue(queue), window, now)
        return found

    def account(self, key: str, *queues: str) -> Account:
        """Opens it if need be, as one that uses these ClusterQueues."""
        found = self.accounts.get(key) or self.accounts.setdefault(key, Account(key))
        for queue in queues:
            self._by_queue.setdefault(queue, {})[key] = found
        return found

    def has_room_for(self, local_key: str, user: str) -> bool:
        """Whether the user may submit more. Whatever has been submitted is counted in any case."""
        own = self.accounts.get(local_key)
        users = own.users(days.month_of(days.of(self.clock()))) if own else set()
        return len(users) < limits.USAGE_USERS or user in users

    def stored(self) -> Iterator[UsageRecord]:
        return (record for each in self.accounts.values() for record in each.records.values())

    def of_queue(self, queue: str) -> Iterable[Account]:
        return self._by_queue.get(queue, {}).values()

    # What is stored

    def lead(self) -> None:
        self.began = self.clock()
        for key, own in self.accounts.items():
            # After an outage, the jobs that ended in it must be heard of before their time is written down.
            since = own.uncounted_since()
            outage = since is not None and self.began - since > self.settings.flush_interval + OUTAGE_SECONDS
            self.due[key] = self.settings.flush_interval if outage else 0.0

    def put(self, old: UsageRecord | None, new: UsageRecord | None) -> set[str]:
        """Returns the ClusterQueues whose sums may have changed. This process's own writes change none."""
        record = new or old
        assert record is not None
        queues = {series.queue for each in (old, new) if each for series in each.used}
        own = self.account(record.local_key, *queues)
        ours = new and new.counted_until == own.proposed_until and (not old or old.counted_until < new.counted_until)
        if new:
            own.put(new)
        else:
            own.remove(record)
        if ours:
            return set()
        for queue in queues:
            self._tallies.pop(queue, None)
        return queues

    def next_write(self, key: str, now: float, *, retiring: bool = True) -> RecordWrite | None:
        """Ask again once it has been stored, or refused and the record read again.

        Without `retiring`, no record is rolled up or deleted, which could not be undone if the time were wrong.
        """
        if (own := self.accounts.get(key)) is None:
            return None
        if counted := own.counted(int(now) - LAG_SECONDS):
            own.proposed_until = max(own.proposed_until, counted.counted_until)
            return RecordWrite(counted)
        if not retiring:
            return None
        for record in own.records.values():
            if self._deleted_at(record) <= now:
                return RecordWrite(record, delete=True)
            if self._rolled_up_at(record) <= now:
                return RecordWrite(account.rolled_up(record))
        return None

    def store_in_memory(self, now: float) -> None:
        """For a simulation, in which every write lands at once."""
        for key, own in self.accounts.items():
            while write := self.next_write(key, now):
                self.put(own.records.get(write.record.place), None if write.delete else write.record)

    def seconds_to_next_write(self, key: str) -> float | None:
        """None if there will be none, in which case the account is dropped."""
        if (own := self.accounts.get(key)) and own.has_uncounted:
            return self.settings.flush_interval
        if own and own.records:
            moments = (min(self._rolled_up_at(each), self._deleted_at(each)) for each in own.records.values())
            return max(min(moments) - self.clock(), self.settings.flush_interval)
        self.accounts.pop(key, None)
        for queue in [queue for queue, each in self._by_queue.items() if each.pop(key, None) and not each]:
            del self._by_queue[queue]
            self._tallies.pop(queue, None)
        return None

    def _deleted_at(self, record: UsageRecord) -> float:
        return days.months_later(record.month, self.settings.keep_months) * days.SECONDS

    @staticmethod
    def _rolled_up_at(record: UsageRecord) -> float:
        return math.inf if record.rolled_up else (days.next_month(record.month) + account.KEPT_DAYS) * days.SECONDS
