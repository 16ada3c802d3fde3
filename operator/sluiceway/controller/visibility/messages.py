"""What the operator and its worker send each other. Nobody else can write to their pipes, so it is pickled."""

import io
import pickle
from collections.abc import Hashable
from typing import Any, NamedTuple

import msgspec

from sluiceway.api import pods, records
from sluiceway.core import manager
from sluiceway.insight import situation

HEADER_BYTES = 4


class Input(NamedTuple):
    """A stored object other than a Workload, as the manager holds it."""

    kind: str
    model: Any
    broken: bool  # it does not follow its schema

    def body(self) -> situation.Body:
        fields = msgspec.json.decode(msgspec.json.encode(self.model))
        return {"kind": self.kind, **fields} | ({"spec": "unreadable"} if self.broken else {})


Stored = records.Workload | Input
Changes = dict[Hashable, Stored | None]  # None for what is gone


class Ask(NamedTuple):
    namespace: str
    question: bytes  # JSON from the caller, so the worker is the one to read it
    readable: frozenset[str] | None
    estimates: bool


class Reply(NamedTuple):
    status: int
    body: bytes  # a report, or for any other status than 200 a message
    withheld: list[str]  # some of the namespaces that it left out


def stored(world: manager.Manager) -> dict[Hashable, Any]:
    """All that a decision depends on, at this moment. Each object is immutable, so a changed one is another object."""
    found: dict[Hashable, Any] = {uid: entry.record for uid, entry in world.workloads.items()}
    for kind, by_key in world.catalog.by_kind.items():
        found.update({(kind, key): model for key, model in by_key.items()})
    return found


def wrapped(world: manager.Manager, key: Any, held: object) -> Stored:
    """One item of `stored`, as it is sent."""
    return held if isinstance(held, records.Workload) else Input(key[0], held, broken=key in world.catalog.problems)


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
