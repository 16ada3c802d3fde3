"""Asking the history, with the user's own rights. Each function raises Failure."""

from collections.abc import Iterator
from typing import TypeVar

import msgspec

from sluiceway.api import history_questions, printable
from sluiceway.api.job_records import State
from sluiceway.api.models import question
from sluiceway.cluster import stored_questions
from sluiceway.kube.blocking import connection
from sluiceway.kube.blocking.connection import Failure

Reply = TypeVar("Reply")


class NoHistory(Failure):
    """The cluster keeps none."""


def pages(
    cluster: connection.Connection, asked: history_questions.Jobs, most: int | None = None
) -> Iterator[history_questions.JobsReply]:
    """At least one. The last has a `next` only if `most` jobs were not all."""
    while True:
        limit = history_questions.MOST_JOBS if most is None else min(most, history_questions.MOST_JOBS)
        page = _ask(cluster, msgspec.structs.replace(asked, limit=limit), history_questions.JobsReply)
        yield page
        if most is not None:
            most -= len(page.jobs)
        if page.next is None or most == 0:
            return
        asked = msgspec.structs.replace(asked, after=page.next)


def latest(cluster: connection.Connection, namespace: str, kind: str, name: str) -> history_questions.JobsReply:
    """The last job of this name. Growth that was withdrawn came later than the record that has the job's end."""
    asked = history_questions.Jobs(
        namespaces=(namespace,),
        kind=printable.plain(kind)[:253],
        name=printable.plain(name)[:253],
        states=() if kind == "workload" else tuple(state for state in State if state is not State.WITHDRAWN),
    )
    return next(pages(cluster, asked, 1))


def use(cluster: connection.Connection, asked: history_questions.Use) -> history_questions.UseReply:
    return _ask(cluster, asked, history_questions.UseReply)


def waits(cluster: connection.Connection, asked: history_questions.Waits) -> history_questions.WaitsReply:
    return _ask(cluster, asked, history_questions.WaitsReply)


def _ask(cluster: connection.Connection, asked: history_questions.Question, shape: type[Reply]) -> Reply:
    inquiry = question.Inquiry(topic="History", history=msgspec.json.encode(asked).decode())
    try:
        return msgspec.json.decode(_reply(cluster, asked.namespaces or (), inquiry), type=shape)
    except msgspec.DecodeError as error:
        raise Failure(f"The history's answer is not one that this version can read ({error}).") from error
    except stored_questions.Unanswerable as failure:
        raise (NoHistory if failure.status == 404 else Failure)(str(failure)) from failure
    except Failure as failure:
        raise Failure(f"The history could not be asked: {stored_questions.why_not(failure)}.") from failure


def _reply(cluster: connection.Connection, namespaces: tuple[str, ...], inquiry: question.Inquiry) -> bytes:
    """A Question needs a namespace, and the one that it is about may have been deleted."""
    if len(namespaces) == 1 and namespaces[0] != cluster.namespace:
        try:
            return stored_questions.reply_to(cluster, namespaces[0], inquiry)
        except Failure as failure:
            if isinstance(failure, stored_questions.Unanswerable) or failure.status not in (403, 404):
                raise
    return stored_questions.reply_to(cluster, cluster.namespace, inquiry)
