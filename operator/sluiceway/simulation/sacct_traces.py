"""Traces as Slurm's `sacct --parsable2` prints them: a header, and then a job or one of its steps on each line."""

import csv
import dataclasses
import functools
import itertools
import math
import re
from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from typing import NamedTuple, TypeVar

from sluiceway.simulation import cells, sacct_dependencies, traces

T = TypeVar("T")

_TRES, _CPUS = ("alloctres", "reqtres"), ("alloccpus", "ncpus", "reqcpus")
_ID, _SUBMIT, _NODES = ("jobid", "jobidraw"), ("submit", "eligible"), ("allocnodes", "nnodes", "reqnodes")
_RUN = "elapsedraw", "elapsed", "end"
_READ = {
    *_TRES,
    *_CPUS,
    *_ID,
    *_SUBMIT,
    *_NODES,
    *_RUN,
    "start",
    "state",
    "timelimit",
    "timelimitraw",
    "user",
    "account",
    "partition",
}
_FREE_TEXT = ("jobname", "comment", "admincomment", "systemcomment", "constraints", "extra", "submitline", "workdir")
_OF_OUR_CSV = re.compile(r"cpus?|gpus?|mem|memory|runtime|.*/.*")
_UNSET = ("", "unknown", "none", "unlimited", "partition_limit", "invalid")
_CLOCK = re.compile(r"(?:([0-9]{1,5})-)?(?:([0-9]{1,5}):)?([0-9]{1,2}):([0-9]{2})(?:\.[0-9]+)?")
_SIZE = re.compile(r"([0-9]{1,15}(?:\.[0-9]{1,6})?)([KMGTP]?)")
_LINES_ABOVE_HEADER = 20
_COMMAND = "sacct --allusers --parsable2 --format=JobID,User,Account,Submit,Start,End,Elapsed,Timelimit,AllocTRES"


def recognises(content: bytes) -> bool:
    return _header(content) is not None


def read(content: bytes, covered: Collection[str], spelling: cells.Reader) -> traces.Trace:
    """Only the resources that the queues cover are asked for. An account, or else a partition, names the queue."""
    header = _header(content)
    assert header is not None
    for needed in _ID, _SUBMIT, _RUN:
        if not set(needed) & set(header.titles) - (set() if "start" in header.titles else {"end"}):
            name = {_ID[0]: "JobID", _SUBMIT[0]: "Submit", _RUN[0]: "Elapsed"}[needed[0]]
            raise traces.InputError(f"line {header.line}: has no column {name}; make the file with: {_COMMAND}")
    gpus = [name for name in covered if name.endswith("/gpu")]
    names = {"cpu": "cpu", "mem": "memory", "gres/gpu": gpus[0] if len(gpus) == 1 else "nvidia.com/gpu"}
    trace, ignored = traces.Trace(foreign_queues=True), set[str]()
    reader = dataclasses.replace(spelling, decimal_mark=".")
    jobs: dict[tuple[str, ...], tuple[traces.Submission | None, str]] = {}
    submit_lines: dict[int, str] = {}
    for row in _rows(content, header):
        if "." not in row.text(*_ID):  # or it is a step, which runs within its job's allocation
            asked = {names[name]: amount for name, amount in row.amounts().items() if amount and name in names}
            ignored |= asked.keys() - covered
            # Files for two periods both list a job that spans them, and the later one knows how it ended.
            key = row.text(*_ID), row.text(*_SUBMIT), row.text("cluster")
            jobs[key] = row.job({name: asked[name] for name in asked if name in covered}, reader)
            if row.text("submitline"):
                submit_lines[row.line] = row.text("submitline")
    trace.jobs += [job for job, _ in jobs.values() if job]
    sacct_dependencies.apply(trace, submit_lines)
    trace.remarks.update(remark for _, remark in jobs.values() if remark)
    trace.warnings += [f"no queue covers {name}, so the jobs' requests for it are ignored" for name in sorted(ignored)]
    return trace


class _Row:
    def __init__(self, line: int, by_title: dict[str, str]) -> None:
        self.line = line
        self._cells = by_title

    def text(self, *titles: str) -> str:
        return next(filter(None, map(self._cells.get, titles)), "")

    def amounts(self) -> dict[str, int]:
        """For the whole job, by Slurm's names."""
        plain = {"cpu": self._value(_CPUS, _size) or 0, "node": self._value(_NODES, _size) or 0}
        return plain | (self._value(_TRES, _tres) or {})

    def job(self, asked: dict[str, int], reader: cells.Reader) -> tuple[traces.Submission | None, str]:
        """With a remark on what was left out or assumed."""

        def moment(*titles: str) -> int | None:
            return self._value(titles, functools.partial(_moment, reader))

        start, end, state = moment("start"), moment("end"), self.text("state").upper()
        seconds = self._value(("elapsedraw",), lambda cell: reader.whole(cell, 0))
        seconds = self._value(("elapsed",), _duration) if seconds is None else seconds
        if seconds is None and start is not None and end is not None:
            seconds = min(max(0, end - start), traces.LONGEST)
        unallocated = "alloctres" in self._cells and not self.text("alloctres")
        if ("start" in self._cells and start is None) or (
            not seconds and (unallocated or state.startswith(("PENDING", "CANCELLED")))
        ):
            return None, "left out as never started"
        if (submit := moment(*_SUBMIT)) is None or seconds is None:
            return None, "left out for want of a submit time or run time"
        if not asked:
            return None, "left out as asking for nothing that the queues cover"
        minutes = self._value(("timelimitraw",), lambda cell: reader.whole(cell, 0))
        job = traces.Submission(
            line=self.line,
            name=f"job-{self.text(*_ID)}",
            submit=submit,
            run_seconds=seconds,
            pod_sets=traces.pod_sets(*_pods(asked, self.amounts()["node"])),
            queue=self.text("account", "partition").lower(),
            limit=(min(60 * minutes, traces.LONGEST) if minutes else self._value(("timelimit",), _duration)) or None,
            user=self.text("user", "uid"),
            not_before=eligible if (eligible := moment("eligible") or 0) > submit else 0,
            fails=bool(state) and not state.startswith(("COMPLETED", "RUNNING")),
        )
        running = state.startswith("RUNNING") or ("end" in self._cells and end is None)
        return job, "still running, so taken to end when sacct was run" * running

    def _value(self, titles: tuple[str, ...], parse: Callable[[str], T]) -> T | None:
        """Of the first of these columns that has one."""
        for title in titles:
            if (cell := self._cells.get(title, "")).lower() not in _UNSET:
                try:
                    return parse(cell)
                except ValueError as error:
                    raise traces.InputError(f"line {self.line}: {title} {cell[:40]!r} {error}") from error
        return None


def _pods(asked: dict[str, int], nodes: int) -> tuple[int, tuple[tuple[str, str], ...]]:
    """One for each node, unless that would split a CPU or a GPU."""
    even = 1 < nodes <= traces.LONGEST and not any(amount % nodes for name, amount in asked.items() if name != "memory")
    count = nodes if even else 1
    return count, tuple((name, str(-(-amount // count))) for name, amount in asked.items())


def _tres(cell: str) -> dict[str, int]:
    """Such as billing=8,cpu=8,gres/gpu:a100=2,gres/gpu=2,mem=64G,node=1."""
    pairs = [part.strip().partition("=") for part in cell.split(",")]
    if not all(name and equals for name, equals, _ in pairs):
        raise ValueError("is not a list such as cpu=8,mem=64G,node=1")
    given = {name.lower(): amount for name, _, amount in pairs}
    typed = sum(_size(amount) for name, amount in given.items() if name.startswith("gres/gpu:"))
    found = {name: _size(given[name]) for name in ("cpu", "node", "gres/gpu") if name in given}
    return {"gres/gpu": typed, "mem": _size(given.get("mem", "0"), "M")} | found


def _size(cell: str, usual_unit: str = "") -> int:
    if not (size := _SIZE.fullmatch(cell.upper())):
        raise ValueError("holds no amount such as 8 or 64G")
    return math.ceil(Fraction(size[1]) * (1 << 10 * " KMGTP".index(size[2] or usual_unit or " ")))


def _moment(reader: cells.Reader, cell: str) -> int:
    seconds, dated = reader.moment(cell)
    if not dated and cells.DAY_NUMBERS[0] <= seconds < cells.DAY_NUMBERS[1]:
        raise ValueError("seems to be a spreadsheet's day number; format it as a date")
    return int(seconds)


def _duration(cell: str) -> int:
    if not (clock := _CLOCK.fullmatch(cell)):
        raise ValueError("is not a time such as 05:00, 1:30:00 or 2-00:00:00")
    seconds = sum(int(part or 0) * unit for part, unit in zip(clock.groups(), (86400, 3600, 60, 1), strict=True))
    return min(seconds, traces.LONGEST)


class _Header(NamedTuple):
    line: int
    titles: list[str]
    split: Callable[[str], list[str]]


def _header(content: bytes) -> _Header | None:
    for line, text in enumerate(itertools.islice(traces.lines(content, only_utf_8=False), _LINES_ABOVE_HEADER), 1):
        for delimiter in "|;\t,":
            split = functools.partial(_cells, delimiter=delimiter, quoted=delimiter != "|" or text.startswith('"'))
            titles = _titles(split(text))
            if len(titles) > 1 and {*_TRES, *_CPUS} & set(titles):
                return None if any(map(_OF_OUR_CSV.fullmatch, titles)) else _Header(line, titles, split)
        if {"jobid"} < (words := set(text.lower().split())) and {*_TRES, *_CPUS} & words:
            raise traces.InputError(
                f"line {line}: sacct cuts its columns short in this form; make the file with: {_COMMAND}"
            )
    return None


def _rows(content: bytes, header: _Header) -> Iterator[_Row]:
    """sacct does not escape a bar in free text, so the columns after that are counted from the end."""
    titles = header.titles
    free = [place for place, title in enumerate(titles) if title in _FREE_TEXT]
    can_tell = free and not _READ.intersection(titles[free[0] : free[-1]])
    for line, text in enumerate(traces.lines(content, only_utf_8=False), 1):
        row = header.split(text)
        if line <= header.line or not any(row) or row[0].startswith("#"):
            continue
        if len(row) > len(titles) and can_tell and "|" in text:
            del row[free[0] : free[0] + len(row) - len(titles)]
        if len(row) != len(titles):
            hint = f"; leave {titles[free[0]]} out of --format, since it can hold a | or a line break" if free else ""
            raise traces.InputError(f"line {line}: has {len(row)} fields, and the header has {len(titles)}{hint}")
        if _titles(row[:2]) != titles[:2]:
            yield _Row(line, dict(zip(titles, row, strict=True)))


def _cells(text: str, delimiter: str, *, quoted: bool) -> list[str]:
    """sacct quotes nothing, but a spreadsheet that saves its output does."""
    try:
        row = next(csv.reader([text], delimiter=delimiter), []) if quoted else text.split(delimiter)
    except csv.Error:
        return [text]
    return [cell.strip() for cell in row]


def _titles(row: list[str]) -> list[str]:
    return [re.sub(r"[\s_]", "", cell.lower()) for cell in row]
