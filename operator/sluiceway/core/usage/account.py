"""One LocalQueue's usage: its UsageRecords, and what has happened since the latest of them was written.

Nothing is counted twice, because a record says until when it has counted, and gets its new amounts and its new time in
one conditional write. Whoever writes next, in any process, adds only what came after that time.
"""

import dataclasses
import itertools
from collections.abc import Iterator

from sluiceway.api import days, limits
from sluiceway.api.usage_records import OTHERS, ByDay, Series, UsageRecord

KEPT_DAYS = 90  # a month keeps its days for this long after its end, and older use is not counted afresh

_Changes = dict[Series, dict[int, int]]  # by the second


class Account:
    def __init__(self, key: str) -> None:
        self.key = key
        self.records: dict[int, UsageRecord] = {}  # by month
        self.counted_until = 0
        self.proposed_until = 0  # by this process's latest write, which may not have landed
        self.awaited_by: set[str] = set()  # UIDs of Workloads that are kept until they are counted
        self._steps: _Changes = {}  # in the amounts that are held
        self._losses: _Changes = {}

    @property
    def has_uncounted(self) -> bool:
        return bool(self._steps or self._losses)

    def step(self, series: Series, moment: int, change: int) -> None:
        _add(self._steps, series, max(moment, self.counted_until), change)

    def lose(self, series: Series, moment: int, amount: int) -> None:
        if moment > self.counted_until:
            _add(self._losses, series, moment, amount)

    def put(self, month: int, record: UsageRecord | None) -> None:
        self.records.pop(month, None)
        if record:
            self.records[month] = record
            self._forget_until(record.counted_until)

    def uncounted_since(self) -> int | None:
        starts = (min(steps) for steps in self._steps.values())
        return min(itertools.chain(starts, (min(each) - 1 for each in self._losses.values())), default=None)

    def counted(self, until: int) -> UsageRecord | None:
        """The earliest record that lacks something from before this time, with that added."""
        self._forget_until((days.of(until) - KEPT_DAYS) * days.SECONDS)
        if (since := self.uncounted_since()) is None or since >= until:
            return None
        month, (namespace, name) = days.month_of(days.of(since)), self.key.split("/")
        until = min(until, days.next_month(month) * days.SECONDS)
        record = self.records.get(month) or UsageRecord(namespace, name, month, 0, {}, {})
        used, preempted = dict(record.used), dict(record.preempted)

        def entry(series: Series) -> Series:
            if series not in used and len(used) >= limits.USAGE_ENTRIES:
                series = series._replace(user=OTHERS)
            used.setdefault(series, ())
            return series

        for series, steps in self._steps.items():
            for day, amount in _by_day(steps, until):
                _add_to_day(used, entry(series), 0 if record.rolled_up else day - month, amount)
        for series, losses in self._losses.items():
            for moment, amount in losses.items():
                if moment <= until:
                    index = 0 if record.rolled_up else days.of(moment - 1) - month
                    _add_to_day(preempted, entry(series), index, amount)
        return dataclasses.replace(record, counted_until=until, used=used, preempted=preempted)

    def by_day(self, queue: str, first_day: int, now: int) -> Iterator[tuple[Series, int, tuple[int, ...]]]:
        """All that was used of one ClusterQueue from that day until now: the first of some days, and their amounts."""
        for month, record in self.records.items():
            if days.next_month(month) > first_day:
                start = max(month, first_day)
                yield from ((s, start, used[start - month :]) for s, used in record.used.items() if s.queue == queue)
        for series, steps in self._steps.items():
            if series.queue == queue:
                yield from ((series, day, (amount,)) for day, amount in _by_day(steps, now) if day >= first_day)

    def held(self, queue: str) -> Iterator[tuple[Series, int]]:
        return ((series, sum(steps.values())) for series, steps in self._steps.items() if series.queue == queue)

    def _forget_until(self, moment: int) -> None:
        if moment <= self.counted_until:
            return
        self.counted_until = moment
        for series, steps in list(self._steps.items()):
            held = sum(steps.pop(earlier) for earlier in [each for each in steps if each < moment])
            _add(self._steps, series, moment, held)
        later = ((s, {at: n for at, n in losses.items() if at > moment}) for s, losses in self._losses.items())
        self._losses = {series: losses for series, losses in later if losses}


def rolled_up(record: UsageRecord) -> UsageRecord:
    used, preempted = ({s: (sum(amounts),) for s, amounts in each.items()} for each in (record.used, record.preempted))
    return dataclasses.replace(record, used=dict(used), preempted=dict(preempted), rolled_up=True)


def _add(changes: _Changes, series: Series, moment: int, change: int) -> None:
    by_moment = changes.setdefault(series, {})
    if total := by_moment.pop(moment, 0) + change:
        by_moment[moment] = total
    elif not by_moment:
        del changes[series]


def _by_day(steps: dict[int, int], until: int) -> Iterator[tuple[int, int]]:
    held, by_day = 0, dict[int, int]()
    for start, end in itertools.pairwise([*sorted(moment for moment in steps if moment < until), until]):
        held += steps[start]
        for day in range(days.of(start), days.of(end - 1) + 1) if held > 0 else ():
            seconds = min(end, (day + 1) * days.SECONDS) - max(start, day * days.SECONDS)
            by_day[day] = by_day.get(day, 0) + held * seconds
    return iter(by_day.items())


def _add_to_day(amounts: ByDay, series: Series, index: int, amount: int) -> None:
    before = amounts.get(series, ())
    before += (0,) * (index + 1 - len(before))
    amounts[series] = (*before[:index], before[index] + amount, *before[index + 1 :])
