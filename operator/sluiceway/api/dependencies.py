"""The jobs that a job waits for, and how each of them has ended."""

import enum
import re
import sys
from collections.abc import Mapping

import msgspec

from sluiceway.api import job_names, limits, names

_ENTRY = re.compile(r"([A-Za-z][-A-Za-z0-9.]{0,316})/([a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?)")


class Outcome(enum.StrEnum):
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    DELETED = "Deleted"  # before it ended
    NOT_FOUND = "NotFound"


_MET_BY = {
    names.AFTER_SUCCESS: (Outcome.SUCCEEDED,),
    names.AFTER_FAILURE: (Outcome.FAILED, Outcome.DELETED),
    names.AFTER_END: (Outcome.SUCCEEDED, Outcome.FAILED, Outcome.DELETED),
}
_VERBS = {names.AFTER_SUCCESS: "succeed", names.AFTER_FAILURE: "fail", names.AFTER_END: "end"}
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}

KEYS = tuple(_MET_BY)


class Dependency(msgspec.Struct, frozen=True, gc=False):
    key: str  # the annotation that lists it
    job: str  # such as job/prepare
    outcome: Outcome | None = None  # as far as it is recorded

    @property
    def is_met(self) -> bool:
        return self.outcome in _MET_BY[self.key]

    @property
    def is_ruled_out(self) -> bool:
        """Until another job takes that name."""
        return self.outcome not in (None, Outcome.NOT_FOUND) and not self.is_met

    @property
    def awaited(self) -> str:
        return f"{self.job} to {_VERBS[self.key]}"


def read(annotations: Mapping[str, str]) -> tuple[Dependency, ...]:
    """Raises ValueError, whose text names the annotation."""
    outcomes = recorded(annotations)
    found: dict[str, Dependency] = {}
    for key in KEYS:
        for job in _listed(key, annotations.get(key, "")):
            first = found.setdefault(job, Dependency(key, job, outcomes.get(job)))
            if (first.key, key) == (names.AFTER_SUCCESS, names.AFTER_FAILURE):
                raise ValueError(f"{key} and {first.key} both name {job}: for either outcome, use {names.AFTER_END}")
        if len(found) > limits.DEPENDENCIES:
            raise ValueError(_too_many(key))
    return tuple(found.values())


def recorded(annotations: Mapping[str, str]) -> dict[str, Outcome]:
    entries = annotations.get(names.EARLIER_JOBS, "").split(",", limits.DEPENDENCIES)
    pairs = (entry.partition("=") for entry in entries)
    return {job: _OUTCOMES[outcome] for job, _, outcome in pairs if outcome in _OUTCOMES}


def record(outcomes: Mapping[str, Outcome | None]) -> str | None:
    """The value of the annotation that `recorded` reads."""
    return ",".join(f"{job}={outcome}" for job, outcome in sorted(outcomes.items()) if outcome) or None


def _listed(key: str, text: str) -> list[str]:
    """A list in YAML's block style has line breaks, and one that a template makes often ends with a comma."""
    if len(text) > limits.DEPENDENCY_CHARACTERS:
        raise ValueError(f"{key} is longer than {limits.DEPENDENCY_CHARACTERS:,} characters")
    entries = text.replace(",", " ").split()
    if len(entries) > limits.DEPENDENCIES:
        raise ValueError(_too_many(key))
    jobs = []
    for entry in entries:
        match = _ENTRY.fullmatch(entry)
        if match is None:
            raise ValueError(f"{key} must list jobs such as job/prepare,jobset/train, and has {entry[:80]!r}")
        jobs.append(sys.intern(job_names.of(match[1], match[2])))
    return jobs


def _too_many(key: str) -> str:
    return f"{key} names too many jobs: one job can wait for {limits.DEPENDENCIES}"
