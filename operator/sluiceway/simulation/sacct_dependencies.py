"""What a Slurm job waited for. sacct has no column for that, but SubmitLine has the options that sbatch was given."""

import re
from collections.abc import Mapping

from sluiceway.api import names
from sluiceway.simulation import traces

_KEYS = {"afterok": names.AFTER_SUCCESS, "afternotok": names.AFTER_FAILURE, "afterany": names.AFTER_END}
_DEPENDENCY = re.compile(r"""\s(?:--depend[a-z]*[= ]|-d ?)["']?([^\s"']+)""")
_PART = re.compile(rf"({'|'.join(_KEYS)})((?::[0-9_]+)+)")
_THROTTLE = re.compile(r"""\s(?:--array[= ]|-a ?)["']?[-0-9,:]+%([1-9][0-9]{0,8})\b""")
_ARRAY_TASK = re.compile(r"(job-[0-9]+)_[0-9]+")

_NOT_FOLLOWED = "submitted with a dependency that the file does not let the replay follow"


def apply(trace: traces.Trace, submit_lines: Mapping[int, str]) -> None:
    """`submit_lines` go by the line of the file. A job whose dependencies are followed needs no Eligible time."""
    tasks: dict[str, list[traces.Submission]] = {}
    for job in trace.jobs if submit_lines else ():
        tasks.setdefault(job.name, []).append(job)
        if task := _ARRAY_TASK.fullmatch(job.name):
            tasks.setdefault(task[1], []).append(job)
    for place, job in enumerate(trace.jobs):
        line = submit_lines.get(job.line, "")
        revised = job
        if (task := _ARRAY_TASK.fullmatch(job.name)) and (throttle := _THROTTLE.search(line)):
            revised = revised._replace(sweep=task[1], sweep_limit=int(throttle[1]), not_before=0)
        if dependency := _DEPENDENCY.search(line):
            after = _after(dependency[1], tasks)
            revised = revised._replace(after=after, not_before=0 if after else job.not_before)
            trace.remarks.update([] if after else [_NOT_FOLLOWED])
        trace.jobs[place] = revised


def _after(text: str, tasks: Mapping[str, list[traces.Submission]]) -> tuple[tuple[str, str], ...]:
    """Empty unless all of it can be followed. An array has failed if any of its tasks has."""
    found = []
    for part in map(_PART.fullmatch, text.split(",")):
        if part is None:
            return ()
        key = _KEYS[part[1]]
        for number in part[2][1:].split(":"):
            earlier = tasks.get(f"job-{number}")
            if earlier is None:
                return ()
            by_any = key == names.AFTER_FAILURE and len(earlier) > 1
            found += [(names.AFTER_END if by_any else key, job.name) for job in earlier]
    return tuple(found)
