"""Each namespace's use and waits on the last days, from the history."""

import collections
from collections.abc import Iterable

from sluiceway.api import days, history_questions
from sluiceway.insight import shapes
from sluiceway.insight.explain import timeline
from sluiceway.insight.text import words

DAYS = 30
MOST_TEAMS = 50


class Team(shapes.Shape, frozen=True):
    """Each list has a value for each day."""

    namespace: str
    hours: dict[str, list[float]]  # by resource
    starts: list[int]
    seconds_to_start: list[int]  # that the jobs which started had waited, together
    seconds_waited: list[int]  # by all its jobs, also those that have not started


class Teams(shapes.Shape, frozen=True):
    days: list[str]
    units: dict[str, str]  # by resource, GPUs first
    teams: list[Team]  # those that used most of the first resource come first
    left_out: int


def of(first_day: int, used: Iterable[history_questions.Used], waited: Iterable[history_questions.Waited]) -> Teams:
    dates = {days.date(first_day + place).isoformat(): place for place in range(DAYS)}
    hours = collections.defaultdict[str, dict[str, list[float]]](dict)
    for use in used:
        namespace, date = use.group
        own = hours[namespace].setdefault(use.resource, [0.0] * DAYS)
        own[dates[date]] += use.used / words.hour_unit(use.resource)[1]
    waits = collections.defaultdict[str, list[list[int]]](lambda: [[0] * DAYS for _ in range(3)])
    for row in waited:
        for by_day, figure in zip(waits[row.namespace], (row.starts, row.seconds_to_start, row.seconds), strict=True):
            by_day[row.day - first_day] += figure
    resources = sorted({name for by_resource in hours.values() for name in by_resource})
    resources.sort(key=lambda name: not timeline.is_gpu(name))
    teams = [Team(namespace, _rounded(hours[namespace]), *waits[namespace]) for namespace in sorted({*hours, *waits})]
    if resources:
        teams.sort(key=lambda team: -sum(team.hours.get(resources[0], ())))
    units = {resource: words.hour_unit(resource)[0] for resource in resources}
    return Teams(list(dates), units, teams[:MOST_TEAMS], max(0, len(teams) - MOST_TEAMS))


def _rounded(hours: dict[str, list[float]]) -> dict[str, list[float]]:
    return {resource: [round(value, 4) for value in by_day] for resource, by_day in hours.items()}
