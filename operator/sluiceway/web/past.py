"""What the page takes from the history. It is asked in the background, and its answers are kept for a while."""

import collections
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import msgspec

from sluiceway.api import days, history_questions, job_names, printable
from sluiceway.cluster import history_reading
from sluiceway.insight import shapes
from sluiceway.insight.explain import timeline
from sluiceway.insight.reports import past_jobs
from sluiceway.kube.blocking import connection
from sluiceway.web import team_charts

LATEST = "*"  # in place of a job's name

_JOBS = 20
_JOBS_FRESH_SECONDS = 10
_TEAMS_FRESH_SECONDS = 60
_AFTER_FAILURE_SECONDS = 5
_WAIT_SECONDS = 0.1
_MOST_KEPT = 200
_MOST_AT_ONCE = 2  # as many as the recorder lets one user ask

Namespaces = frozenset[str] | None


class View(shapes.Shape, frozen=True):
    teams: team_charts.Teams | None  # these two are None until they have come
    jobs: list[shapes.PastJob] | None
    notes: list[str]


@dataclass
class _Answer:
    due: float = 0.0
    asking: bool = False
    value: Any = None
    problem: str = ""


class Past:
    """For one thread at a time. `namespaces` are the viewer's, since the page's own credentials may read more."""

    def __init__(self, cluster: connection.Connection) -> None:
        self._cluster = cluster
        self._answers = collections.OrderedDict[Hashable, _Answer]()

    def view(self, namespaces: Namespaces, name: str) -> View:
        kind, _, name = name.strip().rpartition("/")
        jobs = self._jobs(namespaces, job_names.kind_of(kind), "" if name == LATEST else name, _JOBS)
        teams = self._get(("teams", namespaces), _TEAMS_FRESH_SECONDS, lambda: self._teams(namespaces))
        page: history_questions.JobsReply | None = jobs.value
        notes = list(dict.fromkeys(filter(None, (jobs.problem, teams.problem))))
        if page is None:
            return View(teams.value, None, notes)
        since = (days.of(page.coverage.time) - team_charts.DAYS + 1) * days.SECONDS
        recent = tuple(gap for gap in page.coverage.gaps if gap.end >= since)
        notes += past_jobs.notes(msgspec.structs.replace(page.coverage, gaps=recent, restricted=False), since)
        return View(teams.value, [past_jobs.row(job, page.coverage.time) for job in page.jobs], notes)

    def completing(self, explained: shapes.Explanation | None, key: str) -> shapes.Explanation | None:
        """For a workload that the viewer may read: its explanation if it is gone, or else its whole timeline."""
        if explained and not (explained.timeline and explained.timeline[0].kind == timeline.MISSING):
            return explained
        namespace, _, name = key.partition("/")
        page = self._jobs(frozenset([namespace]), "workload", name, 1).value if name else None
        if not (page and page.jobs):
            return explained
        if explained is None:
            return past_jobs.explanation(page.jobs[0], page.coverage.time)
        return msgspec.structs.replace(explained, timeline=timeline.of_spans(page.jobs[0].spans, page.coverage.time))

    def _jobs(self, namespaces: Namespaces, kind: str, name: str, most: int) -> _Answer:
        asked = history_questions.Jobs(
            namespaces=_listed(namespaces), kind=printable.plain(kind)[:253], name=printable.plain(name)[:253]
        )
        key = namespaces, asked.kind, asked.name, most
        return self._get(key, _JOBS_FRESH_SECONDS, lambda: next(history_reading.pages(self._cluster, asked, most)))

    def _teams(self, namespaces: Namespaces) -> team_charts.Teams:
        today = days.of(time.time())
        first = today - team_charts.DAYS + 1
        own = _listed(namespaces)
        use = history_questions.Use(namespaces=own, first_day=first, last_day=today, by=("namespace", "day"))
        waits = history_questions.Waits(namespaces=own, first_day=first, last_day=today)
        used = history_reading.use(self._cluster, use)
        return team_charts.of(first, used.rows, history_reading.waits(self._cluster, waits).rows)

    def _get(self, key: Hashable, fresh_seconds: float, ask: Callable[[], object]) -> _Answer:
        """What is known so far. Until a new answer comes, the one before stands."""
        answer = self._answers.setdefault(key, _Answer())
        self._answers.move_to_end(key)
        if len(self._answers) > _MOST_KEPT:
            self._answers.popitem(last=False)
        under_way = sum(other.asking for other in self._answers.values())
        if time.monotonic() >= answer.due and not answer.asking and under_way < _MOST_AT_ONCE:
            answer.asking = True
            thread = threading.Thread(target=_fill, args=(answer, fresh_seconds, ask), daemon=True)
            thread.start()
            thread.join(_WAIT_SECONDS if answer.value is None else 0)
        return answer


def _fill(answer: _Answer, fresh_seconds: float, ask: Callable[[], object]) -> None:
    try:
        answer.value = ask()
        answer.problem = ""
    except connection.Failure as failure:
        # The API server's own words are about the page's credentials, which are not the viewer's business.
        known = isinstance(failure, history_reading.NoHistory)
        answer.problem = str(failure) if known else "The history does not answer. `sluiceway history` says why."
        fresh_seconds = _AFTER_FAILURE_SECONDS
    finally:
        answer.due = time.monotonic() + fresh_seconds
        answer.asking = False


def _listed(namespaces: Namespaces) -> tuple[str, ...] | None:
    return None if namespaces is None else tuple(sorted(printable.plain(name)[:253] for name in namespaces))
