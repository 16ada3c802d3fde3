"""One LocalQueue's usage: its UsageRecords, and what has happened since the latest of them was written.

Nothing is counted twice, because a record says until when it has counted, and gets its new amounts and its new time in
one conditional write. Whoever writes next, in any process, adds only what came after that time.

A month with many users has several parts. A series stays in the part that first had room for it, and that part's time
speaks for it. The first part is written last, so its time also speaks for every series that no part lists yet.
"""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator

from sluiceway.api import days, limits
from sluiceway.api.usage_records import ByDay, Series, UsageRecord

KEPT_DAYS = 90  # a month keeps its days for this long after its end, and older use is not counted afresh

_Changes = dict[Series, dict[int, int]]  # by the second


class Account:
    def __init__(self, key: str) -> None:
        self.key = key
        self.records: dict[tuple[int, int], UsageRecord] = {}  # by month and part
        self.counted_until = 0
        self.proposed_until = 0  # by this process's latest write, which may not have landed
        self.awaited_by: set[str] = set()  # UIDs of Workloads that are kept until they are counted
        self._ahead: dict[Series, int] = {}  # those whose part has counted for longer than the first
        self._steps: _Changes = {}  # in the amounts that are held
        self._losses: _Changes = {}
        self._users: dict[int, set[str]] = {}  # by month, once somebody has asked

    @property
    def has_uncounted(self) -> bool:
        return bool(self._steps or self._losses or self._ahead)

    def counted_until_for(self, series: Series) -> int:
        return self._ahead.get(series, self.counted_until)

    def step(self, series: Series, moment: int, change: int) -> None:
        _add(self._steps, series, max(moment, self.counted_until_for(series)), change)

    def lose(self, series: Series, moment: int, amount: int) -> None:
        if moment > self.counted_until_for(series):
            _add(self._losses, series, moment, amount)

    def remove(self, record: UsageRecord) -> None:
        self.records.pop(record.place, None)
        self._users.pop(record.month, None)

    def put(self, record: UsageRecord) -> None:
        self.records[record.place] = record
        if record.month in self._users:
            self._users[record.month].update(series.user for series in record.used)
        if record.part == 0:
            self._forget_until(record.counted_until)
            return
        for series in record.used:
            if record.counted_until > self.counted_until_for(series):
                self._ahead[series] = record.counted_until
                self._forget_series_until(series, record.counted_until)

    def of_month(self, month: int) -> list[UsageRecord]:
        return [record for record in self.records.values() if record.month == month]

    def users(self, month: int) -> set[str]:
        if month not in self._users:
            self._users = {month: {series.user for record in self.of_month(month) for series in record.used}}
        return self._users[month]

    def uncounted_since(self) -> int | None:
        starts = map(min, self._steps.values())
        ends = itertools.chain(map(min, self._losses.values()), set(self._ahead.values()))
        return min(itertools.chain(starts, (end - 1 for end in ends)), default=None)

    def counted(self, until: int) -> UsageRecord | None:
        """The next record that lacks something from before this time, with that added."""
        self._forget_until((days.of(until) - KEPT_DAYS) * days.SECONDS)
        since = self.uncounted_since()
        if since is None or since >= until:
            return None
        month = days.month_of(days.of(since))
        until = min(until, days.next_month(month) * days.SECONDS)
        due = {series for series, steps in self._steps.items() if min(steps) < until}
        due.update(series for series, losses in self._losses.items() if min(losses) <= until)
        parts = self.of_month(month)
        first = self._part(month, 0, since)

        if unlisted := due.difference(*(record.used for record in parts)):
            candidates = (self._part(month, part, since) for part in itertools.count())
            record = next(record for record in candidates if len(record.used) < limits.USAGE_ENTRIES)
            joining = sorted(unlisted)[: limits.USAGE_ENTRIES - len(record.used)]
            record = dataclasses.replace(record, used=record.used | dict.fromkeys(joining, ()))
            if record.part:
                return self._add_amounts(record, due, until)
            if len(joining) < len(unlisted):
                return record  # once it is stored full, every process looks for room in the next part
            first = record

        lacking = (record for record in parts if record.part and not due.isdisjoint(record.used))
        return self._add_amounts(next(lacking, first), due, until)

    def by_day(self, queue: str, first_day: int, now: int) -> Iterator[tuple[Series, int, tuple[int, ...]]]:
        """All that was used of one ClusterQueue from that day until now: the first of some days, and their amounts."""
        for record in self.records.values():
            if days.next_month(record.month) > first_day:
                start = max(record.month, first_day)
                skipped = start - record.month
                yield from ((s, start, used[skipped:]) for s, used in record.used.items() if s.queue == queue)
        for series, steps in self._steps.items():
            if series.queue == queue:
                yield from ((series, day, (amount,)) for day, amount in _by_day(steps, now) if day >= first_day)

    def held(self, queue: str) -> Iterator[tuple[Series, int]]:
        return ((series, sum(steps.values())) for series, steps in self._steps.items() if series.queue == queue)

    def _part(self, month: int, part: int, since: int) -> UsageRecord:
        namespace, name = self.key.split("/")
        return self.records.get((month, part)) or UsageRecord(namespace, name, month, since, {}, {}, part=part)

    def _add_amounts(self, record: UsageRecord, due: set[Series], until: int) -> UsageRecord | None:
        if until < record.counted_until:
            return None  # another process has been further, and a record's time never goes back
        used = dict(record.used)
        preempted = dict(record.preempted)
        for series in filter(due.__contains__, record.used):
            _add_days(used, record, series, _by_day(self._steps.get(series, {}), until))
            losses = self._losses.get(series, {}).items()
            _add_days(preempted, record, series, ((days.of(end - 1), lost) for end, lost in losses if end <= until))
        return dataclasses.replace(record, counted_until=until, used=used, preempted=preempted)

    def _forget_until(self, moment: int) -> None:
        if moment <= self.counted_until:
            return
        self.counted_until = moment
        for series in self._steps.keys() | self._losses.keys():
            if self._ahead.get(series, 0) < moment:
                self._forget_series_until(series, moment)
        self._ahead = {series: until for series, until in self._ahead.items() if until > moment}

    def _forget_series_until(self, series: Series, moment: int) -> None:
        if steps := self._steps.get(series):
            held = sum(steps.pop(earlier) for earlier in list(steps) if earlier < moment)
            _add(self._steps, series, moment, held)
        losses = self._losses.pop(series, {})
        if later := {end: lost for end, lost in losses.items() if end > moment}:
            self._losses[series] = later


def rolled_up(record: UsageRecord) -> UsageRecord:
    return dataclasses.replace(record, used=_totals(record.used), preempted=_totals(record.preempted), rolled_up=True)


def _totals(by_day: ByDay) -> ByDay:
    return {series: (sum(amounts),) for series, amounts in by_day.items()}


def _add(changes: _Changes, series: Series, moment: int, change: int) -> None:
    by_moment = changes.setdefault(series, {})
    if total := by_moment.pop(moment, 0) + change:
        by_moment[moment] = total
    elif not by_moment:
        del changes[series]


def _by_day(steps: dict[int, int], until: int) -> Iterator[tuple[int, int]]:
    held = 0
    by_day: dict[int, int] = {}
    for start, end in itertools.pairwise([*sorted(moment for moment in steps if moment < until), until]):
        held += steps[start]
        if held <= 0:
            continue
        for day in range(days.of(start), days.of(end - 1) + 1):
            seconds = min(end, (day + 1) * days.SECONDS) - max(start, day * days.SECONDS)
            by_day[day] = by_day.get(day, 0) + held * seconds
    return iter(by_day.items())


def _add_days(amounts: ByDay, record: UsageRecord, series: Series, added: Iterable[tuple[int, int]]) -> None:
    for day, amount in added:
        index = 0 if record.rolled_up else day - record.month
        before = amounts.get(series, ())
        before += (0,) * (index + 1 - len(before))
        amounts[series] = (*before[:index], before[index] + amount, *before[index + 1 :])
