"""Traces as CSV: a header row, then a job a row."""

import csv
import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TypeVar

from sluiceway.api import dependencies, levels, limits, names
from sluiceway.simulation import cells, csv_columns, traces

T = TypeVar("T")

_EMPTY = ("", "-", "na", "n/a", "#n/a", "null", "none", "nan")
_TOTALS = ("total", "totals", "sum", "grand total")
_CONTROLS = frozenset(("after-success", "after-failure", "after-end", "not-before", "fails", "sweep", "sweep-limit"))
_ROWS_ABOVE_HEADER = 20
_LINES_ABOVE_HEADER = 10_000  # blank ones included
_LONGEST_SPAN = 10 * 365 * 86400  # beyond it, numbers are more likely in a smaller unit than seconds
_MOST_GPUS = 10**6


def read(
    content: bytes,
    resources: Collection[str] = (),
    spelling: cells.Reader | None = None,
    labels: Collection[str] = (),
    *,
    mapped: Mapping[str, str] | None = None,
    node_sizes: Mapping[str, int] | None = None,
) -> traces.Trace:
    """`resources` are those that the queues cover, which columns may name. `labels` are the Topologies' levels.

    `mapped` gives the meaning of titles, and `node_sizes` the most that one node has of each resource.
    """
    meanings = csv_columns.Meanings(resources, mapped or {})
    delimiter, header_line, titles = _header(content, meanings)
    columns = meanings.places(titles)
    trace = traces.Trace(warnings=[f"column {title[:40]!r} is ignored" for title in meanings.ignored(titles, columns)])
    wanted = list(filter(meanings.is_resource, columns))
    gpus = None
    if meanings.gpu and csv_columns.TOTAL_GPUS in columns:
        gpus = _Gpus(meanings.gpu, (node_sizes or {}).get(meanings.gpu))
    if not (wanted or gpus):
        raise traces.InputError(
            f"line {header_line}: no column names a resource, such as cpu or nvidia.com/gpu; "
            "say which does, as in --column cores=cpu"
        )
    reader = dataclasses.replace(spelling or cells.Reader(), commas_separate=delimiter == ",")
    level = functools.cache(functools.partial(levels.find, labels=labels))
    kinds_of_time: set[bool] = set()
    moments: list[float] = []
    for line, row in _rows(content, delimiter):
        if line <= header_line or row == titles or (row[0].startswith("#") and not any(row[1:])):
            continue
        if any(row[len(titles) :]):
            raise traces.InputError(f"line {line}: has more cells than the header; quote any that hold {delimiter!r}")
        if row[0].lower() in _TOTALS and _sums_up(row, columns["submit"], moments, reader):
            continue
        job, moment, dated = _Row(line, row, columns).job(reader, wanted, gpus, level)
        moments.append(moment)
        kinds_of_time.add(dated)
        if len(kinds_of_time) > 1:
            raise traces.InputError(f"line {line}: submit mixes dates and seconds")
        trace.jobs.append(job)
    if kinds_of_time == {False} and reader.submit_unit is None:
        _check_seconds(moments, trace)
    return trace


def _sums_up(row: list[str], submit: int, moments: list[float], reader: cells.Reader) -> bool:
    """A job may be called "total" too, but its time of submission is neither empty nor the sum of all before it."""
    if submit == 0 or not any(row[submit : submit + 1]):
        return True
    try:
        number = float(reader.digits(row[submit])) / cells.PER_SECOND[reader.submit_unit or "s"]
    except ValueError:
        return False
    return len(moments) > 1 and math.isclose(number, math.fsum(moments))


def _check_seconds(moments: list[float], trace: traces.Trace) -> None:
    if max(moments) - min(moments) > _LONGEST_SPAN:
        raise traces.InputError("as seconds, submit spans more than ten years; give --submit-unit ms, us or s")
    if all(cells.DAY_NUMBERS[0] <= moment < cells.DAY_NUMBERS[1] for moment in moments):
        if any(moment % 1 for moment in moments):
            raise traces.InputError(
                "submit seems to hold a spreadsheet's day numbers; format it as dates, or round it if it is seconds"
            )
        trace.warnings.append("submit is read as seconds; if it holds a spreadsheet's day numbers, format it as dates")


@dataclasses.dataclass(frozen=True)
class _Gpus:
    resource: str
    on_a_node: int | None

    def pods_for(self, total: int, given: int | None) -> int:
        """The fewest equal pods: at least as many as are given, or else enough for each to fit on a node."""
        if not total:
            return given or 1
        least = min(total, given or math.ceil(total / (self.on_a_node or total)))
        small = [count for count in range(1, math.isqrt(total) + 1) if total % count == 0]
        return min(count for divisor in small for count in (divisor, total // divisor) if count >= least)


class _Row:
    def __init__(self, line: int, row: list[str], columns: dict[str, int]) -> None:
        self._line = line
        self._cells = {name: row[index] for name, index in columns.items() if index < len(row)}
        self._has_controls = not _CONTROLS.isdisjoint(columns)

    def job(
        self, reader: cells.Reader, resources: list[str], gpus: _Gpus | None, level: Callable[[str], str]
    ) -> tuple[traces.Submission, float, bool]:
        submit, dated = self._required("submit", reader.moment)
        requests = tuple((name, size) for name in resources if (size := self._optional(name, reader.amount)))
        count = self._optional("pods", lambda cell: reader.whole(cell, 1))
        total = self._optional(csv_columns.TOTAL_GPUS, lambda cell: reader.whole(cell, 0, _MOST_GPUS)) if gpus else None
        if gpus and total is not None:
            count = gpus.pods_for(total, count)
            requests += ((gpus.resource, str(total // count)),)
        if not requests:
            raise traces.InputError(f"line {self._line}: asks for no {' or '.join(resources) or 'GPUs'}")
        requests = tuple(pair for pair in requests if pair[1] != "0")
        required, preferred = (self._optional(f"{mode}-topology", level) for mode in ("required", "preferred"))
        if required and preferred:
            raise traces.InputError(f"line {self._line}: has both a required and a preferred topology; keep one")
        job = traces.Submission(
            line=self._line,
            name=self._cells.get("name") or f"line-{self._line}",
            submit=int(submit),
            run_seconds=self._required("runtime", reader.duration),
            pod_sets=traces.pod_sets(count or 1, requests, required, preferred),
            queue=self._cells.get("queue", "").lower(),
            namespace=self._cells.get("namespace", "").lower(),
            priority=self._optional("priority", lambda cell: reader.whole(cell, -traces.LONGEST)) or 0,
            limit=self._optional("limit", reader.duration) or None,
            user=self._optional("user", str) or "",
            checkpoint=self._optional("checkpoint", reader.checkpoint),
            restart=self._optional("restart", reader.duration),
        )
        return self._with_controls(job, reader, dated=dated) if self._has_controls else job, submit, dated

    def _with_controls(self, job: traces.Submission, reader: cells.Reader, *, dated: bool) -> traces.Submission:
        after = []
        for key in dependencies.KEYS:
            listed = self._optional(key.removeprefix(names.OWN_PREFIX), str) or ""
            after += [(key, name) for name in listed.replace(",", " ").replace(";", " ").split()]
        not_before, is_dated = self._optional("not-before", reader.moment) or (0, dated)
        if is_dated != dated:
            raise traces.InputError(f"line {self._line}: submit and not-before mix dates and seconds")
        sweep = self._optional("sweep", str) or ""
        sweep_limit = self._optional("sweep-limit", lambda cell: reader.whole(cell, 1))
        if sweep_limit and not sweep:
            raise traces.InputError(f"line {self._line}: has a sweep-limit, and no sweep")
        fails = bool(self._optional("fails", cells.yes_or_no))
        return job._replace(
            after=tuple(after), not_before=int(not_before), sweep=sweep, sweep_limit=sweep_limit, fails=fails
        )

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


def _header(content: bytes, meanings: csv_columns.Meanings) -> tuple[str, int, list[str]]:
    """Whichever delimiter gives a row with both required columns is the file's."""
    likeliest: list[str] = []
    for delimiter in ",;\t|":
        for line, row in itertools.islice(_rows(content, delimiter, _LINES_ABOVE_HEADER), _ROWS_ABOVE_HEADER):
            missing = meanings.missing_from(row)
            if not missing:
                return delimiter, line, row
            if len(missing) < len(csv_columns.REQUIRED):
                likeliest = likeliest or row
    if likeliest:
        meanings.check_mapped(likeliest)
    missing = meanings.missing_from(likeliest)
    raise traces.InputError(
        f"found no header row with a column for {' and '.join(missing)}; "
        f"say which of yours it is with --column TITLE={missing[0]}"
    )
