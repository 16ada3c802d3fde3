"""Replying to Questions about the history. An asker gets the namespaces in which they may list Workloads."""

import asyncio
import concurrent.futures
import logging
from collections.abc import Callable, Collection
from typing import TypeVar

import msgspec
import sqlalchemy as sa

from sluiceway.api import config, days, history_questions, resources
from sluiceway.api.models import question
from sluiceway.controller.visibility import callers, limits, replies
from sluiceway.history import recorder, searching, totals
from sluiceway.history.database import Database, Unavailable
from sluiceway.kube import clock, reviews

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_READERS = 3
_LISTING = reviews.Access("list", resources.WORKLOADS.group, resources.WORKLOADS.plural)


class Answers:
    def __init__(
        self, settings: config.Configuration, reviewer: reviews.Reviewer, database: Database, source: recorder.Recorder
    ) -> None:
        self._settings = settings
        self._reviewer = reviewer
        self._database = database
        self._recorder = source
        # Threads of their own, so that no question holds up the recording. One user can never have them all.
        self._threads = concurrent.futures.ThreadPoolExecutor(_READERS)
        self._limiter = limits.Limiter(per_second=10, burst=50, each_at_once=_READERS - 1, all_at_once=32)

    async def answer(self, user: reviews.User, _namespace: str, inquiry: question.Inquiry) -> bytes:
        """Raises Refusal or ApiError."""
        with self._limiter.letting_in(user.name):
            try:
                asked: history_questions.Question = msgspec.json.decode(
                    inquiry.history, type=history_questions.Question
                )
            except (msgspec.DecodeError, RecursionError) as error:
                raise replies.Refusal(400, f"The question cannot be read: {error}") from error
            namespaces = await self._readable(user, asked.namespaces)
            return await self._read(lambda connection: self._reply(connection, asked, namespaces))

    async def _readable(self, user: reviews.User, asked: Collection[str] | None) -> Collection[str] | None:
        if await self._reviewer.allows(user, _LISTING):
            return asked
        if asked is None:
            return (await self._reviewer.reader(user, await self._read(searching.namespaces_in))).namespaces
        for namespace in asked:
            await callers.authorise(self._reviewer, user, _LISTING._replace(namespace=namespace))
        return asked

    async def _read(self, query: Callable[[sa.Connection], Result]) -> Result:
        def run() -> Result:
            with self._database.reading() as connection:
                return query(connection)

        try:
            if not self._recorder.migrated:
                raise Unavailable(self._recorder.problem or "it is being opened")
            return await asyncio.get_running_loop().run_in_executor(self._threads, run)
        except totals.Unanswerable as error:
            raise replies.Refusal(400, str(error)) from error
        except Unavailable as error:  # its text can name the database's host and user
            log.warning("Could not read the database", extra={"error": str(error)})
            raise replies.Refusal(503, "its database does not answer. The recorder's log says why") from error

    def _reply(
        self, connection: sa.Connection, asked: history_questions.Question, namespaces: Collection[str] | None
    ) -> bytes:
        now = int(clock.now())
        since = asked.since if isinstance(asked, history_questions.Jobs) else asked.first_day * days.SECONDS
        coverage = history_questions.Coverage(
            time=now,
            begins=max(searching.beginning(connection) or now, self._recorder.first_day * days.SECONDS),
            labels=self._settings.recorded_labels,
            gaps=searching.gaps_since(connection, since),
            behind=self._recorder.behind,
            restricted=asked.namespaces is None and namespaces is not None,
        )
        return reply_to(connection, asked, namespaces, coverage)


def reply_to(
    connection: sa.Connection,
    asked: history_questions.Question,
    namespaces: Collection[str] | None,
    coverage: history_questions.Coverage,
) -> bytes:
    if isinstance(asked, history_questions.Jobs):
        found, following = searching.find(connection, asked, namespaces)
        return msgspec.json.encode({"coverage": coverage, "jobs": list(map(msgspec.Raw, found)), "next": following})
    if isinstance(asked, history_questions.Use):
        used = totals.use(connection, asked, namespaces, coverage.time)
        return msgspec.json.encode(history_questions.UseReply(coverage=coverage, rows=used))
    waited = totals.waits(connection, asked, namespaces, coverage.time)
    return msgspec.json.encode(history_questions.WaitsReply(coverage=coverage, rows=waited))
