"""Replying to Questions. The operator's leader does that, and the recorder for those about the history.

They need no APIService, which would keep every namespace from being deleted while the operator is down, and no port.
A command follows its Question by a watch, so it sees each part of the reply although the next replaces it.
"""

import asyncio
import contextlib
import logging
import weakref
from collections.abc import Awaitable, Callable
from http import HTTPStatus

import msgspec

from sluiceway.api import resources, sealed_replies
from sluiceway.api.models import question
from sluiceway.controller.visibility import replies
from sluiceway.kube import client, errors, informer, reviews

log = logging.getLogger(__name__)

_AT_ONCE_IN_A_NAMESPACE = 8  # so a flood of Questions holds up only its own namespace
_QUIET_SECONDS = 1.0  # after these, the asker is told that somebody is at work

Answer = Callable[[reviews.User, str, question.Inquiry], Awaitable[bytes]]
"""For a user and a namespace. Raises Refusal or ApiError."""


class StoredQuestions:
    def __init__(
        self, unfenced: client.Client, answer: Answer, is_own: Callable[[str], bool], leading: Callable[[], bool]
    ) -> None:
        """`is_own` is asked about a topic."""
        self._api = unfenced
        self._source = answer
        self._is_own = is_own
        self._leading = leading
        self._waiting: dict[str, client.Object] = {}  # by UID. The rest is read in its turn, since it can be large
        self._taken: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._turns = weakref.WeakValueDictionary[str, asyncio.Semaphore]()

    async def run(self) -> None:
        """Until cancelled."""
        try:
            watch = informer.Informer(self._api, resources.QUESTIONS, {}, informer.Relay(self._put))
            await watch.run(lambda: None, lambda _: None)
        finally:
            for task in self._tasks:
                task.cancel()

    def _put(self, uid: str, body: client.Object | None) -> None:
        if body is None or body["metadata"].get("deletionTimestamp"):
            self._waiting.pop(uid, None)
            self._taken.discard(uid)
        elif uid not in self._taken and self._is_own(body["spec"]["asks"]["topic"]):
            self._waiting[uid] = {key: body["metadata"][key] for key in ("namespace", "name")}
            self.take_those_waiting()

    def take_those_waiting(self) -> None:
        while self._leading() and self._waiting:
            uid, metadata = self._waiting.popitem()
            self._taken.add(uid)
            task = asyncio.create_task(self._serve(metadata["namespace"], metadata["name"], uid))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _serve(self, namespace: str, name: str, uid: str) -> None:
        turn = self._turns.setdefault(namespace, asyncio.Semaphore(_AT_ONCE_IN_A_NAMESPACE))
        async with turn:
            try:
                body = await self._api.get(resources.QUESTIONS, namespace, name)
                if body and body["metadata"]["uid"] == uid:
                    await self._reply(namespace, name, msgspec.convert(body["spec"], question.QuestionSpec))
            except errors.NotFound:  # the asker has given up
                return
            except (errors.ApiError, ValueError) as error:
                log.warning("Could not reply to a Question", extra={"namespace": namespace, "error": str(error)})
            with contextlib.suppress(errors.ApiError):  # the asker deletes it too
                await self._api.delete(resources.QUESTIONS, namespace, name, uid=uid)

    async def _reply(self, namespace: str, name: str, spec: question.QuestionSpec) -> None:
        async def write(**status: int | str) -> None:
            await self._api.patch(resources.QUESTIONS, namespace, name, {"status": status}, subresource="status")

        work = asyncio.create_task(self._answer(namespace, spec))
        await asyncio.wait([work], timeout=_QUIET_SECONDS)
        if not work.done():
            await write(code=HTTPStatus.PROCESSING)
        code, reply = await work
        parts = await asyncio.to_thread(sealed_replies.seal, reply, spec.reply_key)
        for index, data in enumerate(parts):
            await write(code=code, parts=len(parts), index=index, data=data)

    async def _answer(self, namespace: str, spec: question.QuestionSpec) -> tuple[int, bytes]:
        user = reviews.User(spec.user.username, spec.user.groups, spec.user.uid, tuple(sorted(spec.user.extra.items())))
        try:
            with replies.refusing():
                return HTTPStatus.OK, await self._source(user, namespace, spec.asks)
        except replies.Refusal as refusal:
            return refusal.code, str(refusal).encode()
