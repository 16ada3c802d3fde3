"""What a job's annotations say about when it may run. Its Workload carries the same annotations."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import TypeVar

import msgspec

from sluiceway.api import dependencies, limits, names, times
from sluiceway.api.dependencies import Dependency

BEFORE_THE_START = (*dependencies.KEYS, names.NOT_BEFORE)
OF_ADMINISTRATORS = (names.ADMIN_HOLD, names.ALLOWED_RUN)
STOPPING = (names.HOLD, names.ADMIN_HOLD, names.REQUEUE)
ON_JOBS = (*BEFORE_THE_START, names.EARLIER_JOBS, *STOPPING, names.ALLOWED_RUN, names.SWEEP, names.SWEEP_LIMIT)
KEYS = frozenset((*ON_JOBS, names.ELIGIBLE_AT, names.REQUEUE_AFTER))

_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})")
_LABEL_VALUE = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")

_T = TypeVar("_T")


class Controls(msgspec.Struct, frozen=True, gc=False, kw_only=True):
    written: dict[str, str]  # the annotations that all this was read from
    after: tuple[Dependency, ...] = ()
    not_before: float = 0.0
    hold: str = ""  # "true", or a reason
    admin_hold: str = ""
    sweep: str = ""
    sweep_limit: int | None = None
    allowed_run_seconds: int | None = None
    eligible_at: float = 0.0
    requeue_after: int | None = None
    problem: str = ""  # why some annotation could not be read

    @property
    def unmet(self) -> list[Dependency]:
        return [dependency for dependency in self.after if not dependency.is_met]

    @property
    def in_line_since(self) -> float:
        """The time that a job spends out of its queue does not count towards its age."""
        return max(self.eligible_at, self.not_before)

    def keeps_out(self, now: float) -> bool:
        return bool(self.hold or self.admin_hold or self.problem or self.unmet or self.not_before > now)


def read(annotations: Mapping[str, str]) -> Controls | None:
    """None if it has none of these. An empty value, as a Helm template leaves it, counts as none."""
    if KEYS.isdisjoint(annotations):
        return None
    written = {key: annotations[key] for key in KEYS if annotations.get(key)}
    problems: list[str] = []

    def value(key: str, parse: Callable[[str], _T]) -> _T | None:
        try:
            return parse(written[key]) if key in written else None
        except ValueError as error:
            problems.append(f"{key} {error}, not {written[key][:40]!r}")
            return None

    after: tuple[Dependency, ...] = ()
    try:
        after = dependencies.read(written)
    except ValueError as error:
        problems.append(str(error))
    if names.SWEEP_LIMIT in written and names.SWEEP not in written:
        problems.append(f"{names.SWEEP_LIMIT} needs the label {names.SWEEP}, which says what jobs it counts")
    value(names.REQUEUE, _short)
    found = Controls(
        written=written,
        after=after,
        not_before=value(names.NOT_BEFORE, _moment) or 0.0,
        hold=value(names.HOLD, _hold) or "",
        admin_hold=value(names.ADMIN_HOLD, _hold) or "",
        sweep=value(names.SWEEP, _name) or "",
        sweep_limit=value(names.SWEEP_LIMIT, _positive),
        allowed_run_seconds=value(names.ALLOWED_RUN, _positive),
        eligible_at=value(names.ELIGIBLE_AT, _moment) or 0.0,
        requeue_after=value(names.REQUEUE_AFTER, int),
    )
    return msgspec.structs.replace(found, problem=problems[0]) if problems else found


def changes(present: Controls | None, wanted: Mapping[str, str | None], now: float) -> dict[str, str | None]:
    """The merge patch after which a Workload's annotations say this. It notes when that lets the Workload in."""
    written = present.written if present else {}
    patch = {key: text or None for key, text in wanted.items() if (text or None) != written.get(key)}
    if patch and present and present.keeps_out(now):
        after = read({key: text for key, text in (written | patch).items() if text})
        if after is None or not after.keeps_out(max(now, after.not_before)):
            patch[names.ELIGIBLE_AT] = times.stamp(now)
    return patch


def _moment(text: str) -> float:
    """Nothing could tell which zone a time without one means."""
    try:
        if _TIME.fullmatch(text) and datetime.fromisoformat(text):
            return times.seconds(text)
    except ValueError:
        pass
    raise ValueError("must be a time with a zone, such as 2027-03-05T18:00:00Z or 2027-03-05T19:00:00+01:00")


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= 10 and 0 < int(text) < 2**31):
        raise ValueError(f"must be a whole number from 1 to {2**31 - 1}")
    return int(text)


def _name(text: str) -> str:
    if not _LABEL_VALUE.fullmatch(text):
        raise ValueError("must be a name of up to 63 letters, digits, '-', '_' and '.'")
    return text


def _short(text: str) -> str:
    if len(text) > limits.HOLD_CHARACTERS or not text.isprintable():
        raise ValueError(f"must be one line of up to {limits.HOLD_CHARACTERS} characters")
    return text


def _hold(text: str) -> str:
    return "" if text.lower() == "false" else _short(text)
