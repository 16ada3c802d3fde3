"""Traces in the Standard Workload Format of the Parallel Workloads Archive: 18 numbers a line, -1 for unknown."""

import math

from sluiceway.simulation import traces

_FIELDS = 18
_NUMBER, _SUBMIT, _RUN, _ALLOCATED, _REQUESTED, _LIMIT, _STATUS, _QUEUE = 0, 1, 3, 4, 7, 8, 10, 14
_PARTS_OF_A_JOB = (2, 3, 4)  # statuses of lines that repeat a checkpointed job piece by piece


def read(content: bytes, resource: str = "cpu") -> traces.Trace:
    """Each processor becomes a pod that asks for one of `resource`."""
    trace = traces.Trace()
    # Only the comments hold anything but ASCII, and the archive's are in several encodings.
    for line, text in enumerate(traces.lines(content, only_utf_8=False), 1):
        if not (words := text.partition(";")[0].split()):
            continue
        fields = _numbers(line, words)
        count = fields[_REQUESTED] if fields[_REQUESTED] > 0 else fields[_ALLOCATED]
        if fields[_STATUS] in _PARTS_OF_A_JOB:
            trace.remarks["left out as a part of a job that has a line of its own"] += 1
        elif fields[_SUBMIT] < 0 or fields[_RUN] < 0 or count <= 0:
            trace.remarks["left out for want of a submit time, run time or processor count"] += 1
        else:
            job = traces.Submission(
                line=line,
                name=f"job-{fields[_NUMBER]}",
                submit=fields[_SUBMIT],
                run_seconds=fields[_RUN],
                pod_sets=traces.pod_sets(count, ((resource, "1"),)),
                queue=str(fields[_QUEUE]),
                limit=fields[_LIMIT] if fields[_LIMIT] > 0 else None,
            )
            trace.jobs.append(job)
    return trace


def _numbers(line: int, words: list[str]) -> dict[int, int]:
    if len(words) != _FIELDS:
        hint = "; save the file as UTF-8" if "\0" in "".join(words) else ""
        raise traces.InputError(f"line {line}: has {len(words)} fields, and SWF has {_FIELDS}{hint}")
    fields = {}
    for index in (_NUMBER, _SUBMIT, _RUN, _ALLOCATED, _REQUESTED, _LIMIT, _STATUS, _QUEUE):
        try:
            fields[index] = math.ceil(float(words[index]))
        except (ValueError, OverflowError) as error:
            raise traces.InputError(f"line {line}: field {index + 1}, {words[index][:40]!r}, is no number") from error
        if fields[index] > (traces.LATEST if index == _SUBMIT else traces.LONGEST):
            raise traces.InputError(f"line {line}: field {index + 1}, {words[index][:40]!r}, is too large")
    return fields
