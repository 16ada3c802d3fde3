"""How far scheduling has come in one cohort tree. Only `ceilings` means anything once the tree is at rest."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sluiceway.core.quota.quota_tree import Usage
from sluiceway.core.state.rule import Rule

Queue = TypeVar("Queue")

_FIRST_VERSIONS = itertools.count(0, 2**64)  # so that no tree has a version of the one that it replaces


@dataclass(slots=True)
class CycleState(Generic[Queue]):
    due: bool = False  # something has changed since the last round began
    freed: bool = False  # quota was freed, and the preemptors have not been offered it yet
    # It rises with whatever could let a workload start that could not.
    version: int = field(default_factory=lambda: next(_FIRST_VERSIONS))
    inputs: int = 0  # rises with any change at all
    stops: int = 0  # rises when an evicted workload has stopped, and waits again
    touched_rules: dict[Rule[Queue], None] = field(default_factory=dict)
    with_firsts: dict[Queue, None] = field(default_factory=dict)  # queues with workloads that go ahead of a pass
    # The most that a queue may ask for, while blocked heads of other queues keep the rest.
    ceilings: dict[Queue, Usage] = field(default_factory=dict)
    unexplained: dict[Queue, None] = field(default_factory=dict)
    remainder: Iterator[None] | None = None  # of a pass that has paused
    reviewed: int = 0  # `inputs`, when the latest review of reasons began

    def clear_ceilings(self) -> None:
        if self.ceilings:
            self.ceilings = {}
            self.version += 1
