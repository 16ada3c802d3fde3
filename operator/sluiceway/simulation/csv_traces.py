"""Traces as CSV: a header row, then a job a row."""

import csv
import dataclasses
import functools
import itertools
import re
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

from sluiceway.api import levels, limits
from sluiceway.simulation import cells, traces

T = TypeVar("T")

_SPELLINGS = {
    "name": ("job", "jobname", "id", "jobid"),
    "submit": ("submittime", "submitted", "arrival"),
    "runtime": ("duration", "elapsed"),
    "limit": ("timelimit",),
    "queue": ("localqueue",),
    "namespace": (),
    "user": ("username", "submitter"),
    "priority": (),
    "pods": ("count",),
    "cpu": ("cpus",),
    "memory": ("mem",),
    "required-topology": ("requiredtopology", "podsetrequiredtopology", "kueue.xk8s.io/podsetrequiredtopology"),
    "preferred-topology": ("preferredtopology", "podsetpreferredtopology", "kueue.xk8s.io/podsetpreferredtopology"),
}
_COLUMNS = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}
_RESOURCE = re.compile(r"cpu|memory|ephemeral-storage|hugepages-\w+|[a-z0-9-]+(\.[a-z0-9-]+)+/[\w.-]+")
_EMPTY = ("", "-", "na", "n/a", "#n/a", "null", "none", "nan")
_ROWS_ABOVE_HEADER = 20
_LINES_ABOVE_HEADER = 10_000  # blank ones included


def read(
    content: bytes, resources: Collection[str] = (), spelling: cells.Reader | None = None, labels: Collection[str] = ()
) -> traces.Trace:
    """`resources` are those that the queues cover, which columns may name. `labels` are the Topologies' levels."""
    trace = traces.Trace()
    delimiter, header_line, titles = _header(content)
    columns = _columns(titles, resources, trace)
    wanted = [name for name in columns if name in resources or _RESOURCE.fullmatch(name)]
    wanted = [name for name in wanted if name != "pods"]
    if not wanted:
        raise traces.InputError(f"line {header_line}: no column names a resource, such as cpu or nvidia.com/gpu")
    reader = dataclasses.replace(spelling or cells.Reader(), commas_separate=delimiter == ",")
    level = functools.cache(functools.partial(levels.find, labels=labels))
    kinds_of_time, moments = set(), []
    for line, row in _rows(content, delimiter):
        if line <= header_line or row == titles or (row[0].startswith("#") and not any(row[1:])):
            continue
        if any(row[len(titles) :]):
            raise traces.InputError(f"line {line}: has more cells than the header; quote any that hold {delimiter!r}")
        if row[0].lower() in ("total", "totals") and not all(row[columns["submit"] :][:1]):
            continue
        job, moment, dated = _Row(line, row, columns).job(reader, wanted, level)
        moments.append(moment)
        kinds_of_time.add(dated)
        if len(kinds_of_time) > 1:
            raise traces.InputError(f"line {line}: submit mixes dates and seconds")
        trace.jobs.append(job)
    if kinds_of_time == {False} and all(cells.DAY_NUMBERS[0] <= moment < cells.DAY_NUMBERS[1] for moment in moments):
        if any(moment % 1 for moment in moments):
            raise traces.InputError(
                "submit seems to hold a spreadsheet's day numbers; format it as dates, or round it if it is seconds"
            )
        trace.warnings.append("submit is read as seconds; if it holds a spreadsheet's day numbers, format it as dates")
    return trace


class _Row:
    def __init__(self, line: int, row: list[str], columns: dict[str, int]) -> None:
        self._line = line
        self._cells = {name: row[index] for name, index in columns.items() if index < len(row)}

    def job(
        self, reader: cells.Reader, resources: list[str], level: Callable[[str], str]
    ) -> tuple[traces.Submission, float, bool]:
        submit, dated = self._required("submit", reader.moment)
        requests = tuple((name, size) for name in resources if (size := self._optional(name, reader.amount)))
        if not requests:
            raise traces.InputError(f"line {self._line}: asks for no {' or '.join(resources)}")
        count = self._optional("pods", lambda cell: reader.whole(cell, 1)) or 1
        required, preferred = (self._optional(f"{mode}-topology", level) for mode in ("required", "preferred"))
        if required and preferred:
            raise traces.InputError(f"line {self._line}: has both a required and a preferred topology; keep one")
        job = traces.Submission(
            line=self._line,
            name=self._cells.get("name") or f"line-{self._line}",
            submit=int(submit),
            run_seconds=self._required("runtime", reader.duration),
            pod_sets=traces.pod_sets(count, tuple(each for each in requests if each[1] != "0"), required, preferred),
            queue=self._cells.get("queue", "").lower(),
            namespace=self._cells.get("namespace", "").lower(),
            priority=self._optional("priority", lambda cell: reader.whole(cell, -traces.LONGEST)) or 0,
            limit=self._optional("limit", reader.duration) or None,
            user=self._optional("user", str) or "",
        )
        return job, submit, dated

    def _optional(self, column: str, parse: Callable[[str], T]) -> T | None:
        return None if self._cells.get(column, "").lower() in _EMPTY else self._required(column, parse)

    def _required(self, column: str, parse: Callable[[str], T]) -> T:
        if not (cell := self._cells.get(column)):
            raise traces.InputError(f"line {self._line}: {column} is empty")
        try:
            return parse(cell)
        except ValueError as error:
            raise traces.InputError(f"line {self._line}: {column} {cell[:40]!r} {error}") from error


def _rows(content: bytes, delimiter: str, most_lines: int | None = None) -> Iterator[tuple[int, list[str]]]:
    """Those that are not blank, each with the line on which it starts."""
    line, row_length = 1, 0

    def lines() -> Iterator[str]:
        nonlocal row_length
        for text in itertools.islice(traces.lines(content, only_utf_8=True), most_lines):
            if (row_length := row_length + len(text)) > limits.ROW_CHARACTERS:
                raise csv.Error(f"its row is longer than {limits.ROW_CHARACTERS:,} characters")
            yield text

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if any(row) and any(row := [cell.strip() for cell in row]):
                yield line, row
            line, row_length = reader.line_num + 1, 0
    except csv.Error as error:
        raise traces.InputError(f"line {line}: {error}; is a quote left open?") from error


def _header(content: bytes) -> tuple[str, int, list[str]]:
    """Whichever delimiter gives a row with both required columns is the file's."""
    for delimiter in ",;\t|":
        for line, row in itertools.islice(_rows(content, delimiter, _LINES_ABOVE_HEADER), _ROWS_ABOVE_HEADER):
            if {"submit", "runtime"} <= {_COLUMNS.get(_squeezed(title)) for title in row}:
                return delimiter, line, row
    raise traces.InputError("found no header row with the columns submit and runtime")


def _columns(titles: list[str], resources: Collection[str], trace: traces.Trace) -> dict[str, int]:
    known = {name.lower(): name for name in resources}
    if len(gpus := [name for name in resources if name.endswith("/gpu")]) == 1:
        known = {"gpu": gpus[0], "gpus": gpus[0]} | known
    columns: dict[str, int] = {}
    for index, title in enumerate(titles):
        lower = title.lower()
        name = _COLUMNS.get(_squeezed(title)) or known.get(lower) or (lower if _RESOURCE.fullmatch(lower) else "")
        if name in columns and name not in ("name", "user"):
            raise traces.InputError(f"the columns {titles[columns[name]]!r} and {title!r} both give the {name}")
        if name:
            columns.setdefault(name, index)
        elif title:
            trace.warnings.append(f"column {title[:40]!r} is ignored")
    return columns


def _squeezed(title: str) -> str:
    return re.sub(r"[\s_-]+|\((s|seconds)\)|seconds$", "", title.lower())
