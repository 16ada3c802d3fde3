"""How far off the run times are that `explain` predicts, on a folder of traces such as `bench.traces` takes.

python -m bench.predictions FOLDER

Each job is predicted at its submission, from those that had ended by then if none had waited. It is predicted again
from the same jobs once it is half way through.
"""

import argparse
import heapq
import statistics
from pathlib import Path

from bench import traces
from sluiceway.api import records
from sluiceway.cli import simulate_files
from sluiceway.simulation import run_times

QUEUE = "all"


def factors(jobs, *, with_users):
    """How many times too long or too short the first prediction is, and the second."""
    history = run_times.RunTimes(())
    running = []
    first = []
    corrected = []
    for place, job in enumerate(sorted(jobs, key=lambda job: job.submit)):
        while running and running[0][0] <= job.submit:
            _, _, record, seconds = heapq.heappop(running)
            history.add(record, QUEUE, seconds)
        record = _record(job, with_users)
        seconds = max(1, job.run_seconds)
        heapq.heappush(running, (job.submit + seconds, place, record, seconds))
        predicted = history.typical(record, QUEUE, None)
        if predicted is None:
            continue
        first.append(_factor(predicted, seconds))
        if later := history.typical(record, QUEUE, seconds / 2):
            corrected.append(_factor(later, seconds))
    return first, corrected


def _record(job, with_users):
    return records.Workload(
        uid="",
        namespace=job.namespace,
        name=job.name,
        version=1,
        created=float(job.submit),
        queue_name=job.queue,
        submitter=job.user if with_users else "",
        pod_sets=job.pod_sets,
    )


def _factor(predicted, true):
    return max(predicted, true) / min(predicted, true)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    print("| Trace | Median factor | Within a factor of 2 | Median factor half way |\n|---|--:|--:|--:|")
    for name, jobs_file in traces.find(parser.parse_args().folder, []).items():
        trace, _ = simulate_files.read(jobs_file, [jobs_file.with_name("cluster.yaml")], [], [], simulate_files.Form())
        for with_users in (False, True) if any(job.user for job in trace.jobs) else (False,):
            first, corrected = factors(trace.jobs, with_users=with_users)
            close = sum(factor <= 2 for factor in first) / len(first)
            cells = f"{statistics.median(first):.1f} | {close:.0%} | {statistics.median(corrected):.1f}"
            print(f"| {name}{', with its users' if with_users else ''} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
