"""The process that works answers out. It reads only what the operator sends it, and ends when its input does."""

import contextlib
import logging
import os
import pickle
import signal
import sys
import time
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import BinaryIO

import msgspec

from sluiceway.api import config, nesting, records, resources
from sluiceway.controller import gc_tuning, logs
from sluiceway.controller.visibility import inputs, messages
from sluiceway.insight import questions, readers, situation
from sluiceway.simulation import estimate

log = logging.getLogger(__name__)

ESTIMATE_SECONDS = 10.0
MOST_DOCUMENTS = 100
MOST_WITHHELD = 20  # each costs the API server a review

_NICENESS = 5  # much more, and a busy machine leaves it no time at all
_REST_FACTOR = 10  # a situation serves for this many times as long as it took to make
_OLDEST_SECONDS = 30.0
_LOAD_ORDER = {resource.kind: place for place, resource in enumerate(resources.DECISION_INPUTS)}


class Answerer:
    def __init__(self, settings: config.Configuration) -> None:
        self._settings = settings
        self._bodies: dict[Hashable, situation.Body] = {}
        self._workloads: dict[Hashable, records.Workload] = {}
        self._seen: situation.Situation | None = None
        self._serves_until = 0.0
        self._changed: set[str] = set()  # namespaces

    def take(self, changes: messages.Changes) -> None:
        for key, new in changes.items():
            if isinstance(new, records.Workload):
                self._workloads[key] = new
                self._changed.add(new.namespace)
            elif new:
                self._bodies[key] = inputs.body(key, new)
            elif key in self._workloads:
                self._changed.add(self._workloads.pop(key).namespace)
            else:
                del self._bodies[key]

    def answer(self, ask: messages.Ask) -> messages.Reply:
        reader = readers.Reader(ask.readable)
        try:
            question = nesting.decode(ask.question, questions.Question)
            if isinstance(question, questions.Proposed) and len(question.documents) > MOST_DOCUMENTS:
                raise questions.Unanswerable(f"The operator checks at most {MOST_DOCUMENTS} objects at a time.")
            if isinstance(question, questions.Proposed):
                question = msgspec.structs.replace(question, user=ask.user)
            seen = self._situation(ask.namespace, ask.now).read_by(reader)
            seen.estimator = _estimates_in_time if ask.estimates else None
            status, body = (
                200,
                msgspec.json.encode(questions.answer(seen, None if ask.everywhere else ask.namespace, question)),
            )
        except msgspec.DecodeError as error:
            status, body = 400, f"The question cannot be read: {error}".encode()
        except questions.Unanswerable as error:
            status, body = 404 if isinstance(error, questions.NotFound) else 400, str(error).encode()
        except readers.Hidden:
            status, body = 403, b"You may not list workloads in every namespace that the jobs name."
        except Exception:
            log.exception("Could not answer a question", extra={"namespace": ask.namespace})
            status, body, self._seen = 500, b"The operator could not work it out. Its log says why.", None
        return messages.Reply(status, body, list(reader.withheld)[:MOST_WITHHELD])

    def _situation(self, namespace: str, now: float) -> situation.Situation:
        """The asker's own Workloads are never out of date. In a large cluster, the rest can be some seconds old."""
        began, seen = time.monotonic(), self._seen
        if seen is None or seen.proposed or namespace in self._changed or began > self._serves_until:
            seen = self._seen = None  # so that two are never held at once
            bodies = sorted(self._bodies.values(), key=lambda body: _LOAD_ORDER.get(body["kind"], 0))
            seen = self._seen = situation.Situation([*bodies, *self._workloads.values()], self._settings, now)
            seen.line("")  # which brings it to rest
            self._changed.clear()
            self._serves_until = time.monotonic() + min((time.monotonic() - began) * _REST_FACTOR, _OLDEST_SECONDS)
        return seen


def _estimates_in_time(
    objects: list[situation.Stored], settings: config.Configuration, now: float, only: set[str] | None
) -> Mapping[str, situation.Estimate]:
    """The estimate runs a manager of its own, so it can be broken off anywhere."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, ESTIMATE_SECONDS)
        try:
            return estimate.starts(objects, settings, now, only)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        return dict.fromkeys(only or (), estimate.Estimate(None, "Too much is ahead of it to work that out in time."))


def serve(incoming: BinaryIO, outgoing: BinaryIO) -> None:
    """The Configuration comes first, and then changes and questions in any order."""
    answerer = None
    while header := incoming.read(messages.HEADER_BYTES):
        message = pickle.loads(incoming.read(int.from_bytes(header)))
        if answerer is None:
            answerer = Answerer(message)
        elif isinstance(message, messages.Ask):
            outgoing.write(messages.frame(answerer.answer(message)))
            outgoing.flush()
        else:
            answerer.take(message)


if __name__ == "__main__":
    os.nice(_NICENESS)
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # short of memory, the kernel is to take this one first
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logs.configure("info")
    gc_tuning.collect_seldom()
    serve(sys.stdin.buffer, sys.stdout.buffer)
