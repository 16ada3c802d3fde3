"""What the operator and its worker send each other. Nobody else can write to their pipes, so it is pickled."""

import io
import pickle
from collections.abc import Hashable
from typing import Any, NamedTuple

import msgspec

from sluiceway.api import pods
from sluiceway.controller.visibility import inputs

HEADER_BYTES = 4


Changes = dict[Hashable, inputs.Input | None]  # None for what is gone


class Ask(NamedTuple):
    namespace: str
    question: bytes  # JSON from the caller, so the worker is the one to read it
    readable: frozenset[str] | None
    estimates: bool
    everywhere: bool = False  # a list is of all the readable namespaces
    user: str = ""
    now: float = 0.0  # the operator's time, which need not be the machine's


class Reply(NamedTuple):
    status: int
    body: bytes  # a report, or for any other status than 200 a message
    withheld: list[str]  # some of the namespaces that it left out


def frame(message: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(message)
    return buffer.tell().to_bytes(HEADER_BYTES) + buffer.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """Pod specs compare by identity, so the worker must get its one copy of each."""
        return (_pod_spec, (value.encoded,)) if isinstance(value, pods.Spec) else NotImplemented


def _pod_spec(encoded: bytes) -> pods.Spec:
    return pods.read(msgspec.json.decode(encoded))
