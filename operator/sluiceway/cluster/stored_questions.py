"""Asking the operator: a Question is created, and watched until the reply has come through its status."""

import contextlib
import time
from collections.abc import Iterator
from http import HTTPStatus

import msgspec

from sluiceway.api import nesting, resources, sealed_replies
from sluiceway.api.models import question
from sluiceway.kube.blocking import connection
from sluiceway.kube.blocking.connection import Failure

FIRST_SIGN_SECONDS = 10
_REPLY_SECONDS = 50  # with the first, more than the operator takes before it gives up
_TRIES_WHILE_BUSY = 10


class Unanswerable(Failure):
    """The operator has read the question, and says what is wrong with it."""


def ask(cluster: connection.Connection, namespace: str, inquiry: question.Inquiry) -> connection.Body:
    """Raises Failure."""
    return dict(nesting.decode(reply_to(cluster, namespace, inquiry)))


def reply_to(cluster: connection.Connection, namespace: str, inquiry: question.Inquiry) -> bytes:
    """The same, as JSON."""
    size = len(inquiry.proposal.encode())
    if size > question.PROPOSAL_BYTES:
        raise Unanswerable(f"These jobs are {size:,} bytes, and the operator takes {question.PROPOSAL_BYTES:,}", 400)
    code, reply = _exchange(cluster, namespace, inquiry)
    for _ in range(_TRIES_WHILE_BUSY - 1):
        if code == HTTPStatus.TOO_MANY_REQUESTS:
            time.sleep(1)
            code, reply = _exchange(cluster, namespace, inquiry)
    if code in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND):
        raise Unanswerable(reply.decode(), code)
    if code != HTTPStatus.OK:
        raise Failure(reply.decode(), code)
    return reply


def why_not(failure: Failure) -> str:
    """For the middle of a sentence."""
    return "this cluster does not serve its answers" if failure.status == 404 else str(failure).rstrip(".")


def _exchange(cluster: connection.Connection, namespace: str, inquiry: question.Inquiry) -> tuple[int, bytes]:
    recipient = sealed_replies.Recipient()
    body = {
        "apiVersion": resources.QUESTIONS.api_version,
        "kind": resources.QUESTIONS.kind,
        "metadata": {"generateName": "question-"},
        "spec": {"user": cluster.user_info(), "asks": inquiry, "replyKey": recipient.reply_key},
    }
    metadata = cluster.post(resources.QUESTIONS.path(namespace), msgspec.json.encode(body))["metadata"]
    try:
        parts: list[str] = []
        for status in _statuses(cluster, metadata):
            parts[status.index :] = [status.data]  # a new leader starts again from the first
            if len(parts) == status.parts:
                return status.code, recipient.open(parts)
        raise Failure("it did not finish its reply")
    except BaseException:  # also Ctrl-C. After a reply, the operator deletes it
        with contextlib.suppress(Failure):
            cluster.delete(resources.QUESTIONS.path(namespace, metadata["name"]))
        raise


def _statuses(cluster: connection.Connection, metadata: connection.Body) -> Iterator[question.QuestionStatus]:
    """Each that is written. An operator that is down is not waited for as long as one that is at work."""

    def changes(seconds: int) -> Iterator[tuple[str, connection.Body]]:
        where = resources.QUESTIONS, metadata["namespace"], metadata["resourceVersion"]
        return cluster.watch(*where, name=metadata["name"], seconds=seconds)

    at_work = False
    for seconds in (FIRST_SIGN_SECONDS, _REPLY_SECONDS):
        for change, body in changes(seconds):
            if change == "DELETED":
                return
            if "status" in body:
                at_work = True
                yield msgspec.convert(body["status"], question.QuestionStatus)
        if not at_work:
            raise Failure(f"it did not reply within {seconds} s, and may be down")
