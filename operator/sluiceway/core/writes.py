"""What the manager asks to have written. Every patch is conditional on the version that it was derived from."""

import enum
from dataclasses import dataclass, field
from typing import Any

import msgspec

from sluiceway.api import merge_patches, models


class Action(enum.Enum):
    PATCH_STATUS = enum.auto()
    PATCH = enum.auto()
    CREATE_VARIANT = enum.auto()  # `changes` is its manifest
    DELETE = enum.auto()
    DELETE_OWNERS = enum.auto()


@dataclass(frozen=True, slots=True, eq=False)
class Write:
    kind: str
    uid: str
    namespace: str
    name: str
    version: int
    action: Action
    changes: dict[str, Any] = field(default_factory=dict)
    status: models.WorkloadStatus | None = None  # what a Workload's status will be, so the reply need not carry it
    owners: tuple[models.OwnerReference, ...] = ()

    def patch(self) -> dict[str, Any]:
        return self.changes | {"metadata": self.changes.get("metadata", {}) | {"resourceVersion": str(self.version)}}


def status_changes(old: msgspec.Struct, new: msgspec.Struct) -> dict[str, Any]:
    """A merge patch of the fields that differ."""
    was, now = {}, {}
    for name, key in zip(old.__struct_fields__, old.__struct_encode_fields__, strict=True):
        before, after = getattr(old, name), getattr(new, name)
        if before is not after and before != after:
            was[key], now[key] = before, None if after == () else after
    return merge_patches.between(*msgspec.to_builtins((was, now)))
