"""Traces in the Standard Workload Format of the Parallel Workloads Archive: 18 numbers a line, -1 for unknown."""

import math
from collections import Counter

from sluiceway.simulation import traces

_FIELDS = 18
_NUMBER, _SUBMIT, _RUN, _ALLOCATED, _REQUESTED, _LIMIT, _STATUS, _USER, _QUEUE = _READ = 0, 1, 3, 4, 7, 8, 10, 11, 14
_PARTS_OF_A_JOB = (2, 3, 4)  # statuses of the lines that give a preempted or checkpointed job piece by piece

_Fields = dict[int, int]


def read(content: bytes, resource: str = "cpu") -> traces.Trace:
    """Each processor becomes a pod that asks for one of `resource`."""
    trace, whole = traces.Trace(), set[int]()
    in_parts: dict[int, tuple[int, _Fields]] = {}  # by job, its first line and the sum of its parts
    lines_of_parts = Counter[int]()
    # Only the comments hold anything but ASCII, and the archive's are in several encodings.
    for line, text in enumerate(traces.lines(content, only_utf_8=False), 1):
        if not (words := text.partition(";")[0].split()):
            continue
        fields = _numbers(line, words)
        if fields[_STATUS] in _PARTS_OF_A_JOB:
            first, earlier = in_parts.get(fields[_NUMBER], (line, None))
            in_parts[fields[_NUMBER]] = first, _joined(earlier, fields) if earlier else fields
            lines_of_parts[fields[_NUMBER]] += 1
        else:
            whole.add(fields[_NUMBER])
            _add(trace, line, fields, resource)
    for number, (line, fields) in in_parts.items():
        if number in whole:
            trace.remarks["left out as a part of a job that has a line of its own"] += lines_of_parts[number]
        else:
            _add(trace, line, fields, resource)
    trace.jobs.sort(key=lambda job: job.line)
    return trace


def _joined(earlier: _Fields, part: _Fields) -> _Fields:
    joined = {index: part[index] if value < 0 else value for index, value in earlier.items()}
    return joined | {_RUN: min(max(0, earlier[_RUN]) + part[_RUN], traces.LONGEST)} if part[_RUN] >= 0 else joined


def _add(trace: traces.Trace, line: int, fields: _Fields, resource: str) -> None:
    count = fields[_REQUESTED] if fields[_REQUESTED] > 0 else fields[_ALLOCATED]
    if fields[_SUBMIT] < 0 or fields[_RUN] < 0 or count <= 0:
        trace.remarks["left out for want of a submit time, run time or processor count"] += 1
        return
    job = traces.Submission(
        line=line,
        name=f"job-{fields[_NUMBER]}",
        submit=fields[_SUBMIT],
        run_seconds=fields[_RUN],
        pod_sets=traces.pod_sets(count, ((resource, "1"),)),
        queue=str(fields[_QUEUE]),
        limit=fields[_LIMIT] if fields[_LIMIT] > 0 else None,
        user=f"user-{fields[_USER]}" if fields[_USER] >= 0 else "",
    )
    trace.jobs.append(job)


def _numbers(line: int, words: list[str]) -> _Fields:
    if len(words) != _FIELDS:
        hint = "; save the file as UTF-8" if "\0" in "".join(words) else ""
        raise traces.InputError(f"line {line}: has {len(words)} fields, and SWF has {_FIELDS}{hint}")
    fields = {}
    for index in _READ:
        try:
            fields[index] = math.ceil(float(words[index]))
        except (ValueError, OverflowError) as error:
            if index == _USER:  # some logs have names there
                fields[index] = -1
                continue
            raise traces.InputError(f"line {line}: field {index + 1}, {words[index][:40]!r}, is no number") from error
        if index != _USER and fields[index] > (traces.LATEST if index == _SUBMIT else traces.LONGEST):
            raise traces.InputError(f"line {line}: field {index + 1}, {words[index][:40]!r}, is too large")
    return fields
