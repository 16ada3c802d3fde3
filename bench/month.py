"""A seeded month through `sluiceway simulate`, with each policy of examples/usage, as a table for the docs."""

import argparse
import csv
import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.backfill import percentile

EXAMPLES = Path(__file__).parents[1] / "examples" / "usage"
POLICIES = "budget-wait", "budget-idle", "user-limit", "user-turns", "past-borrowing", "aging"
START, DAY, DAYS = 1_780_272_000, 86400, 30  # June 2026
SWEEPER = "sweeper"
COLUMNS = "name", "queue", "user", "submit", "runtime", "priority", "gpu"


def trace(seed):
    """One user sends a sweep every morning. The second team is idle for the first half of the month."""
    rng, jobs = random.Random(seed), []

    def submit(queue, user, moment, gpus):
        seconds, priority = math.ceil(rng.lognormvariate(math.log(5400), 0.7)), 0 if rng.random() < 0.1 else 100
        jobs.append(
            dict(zip(COLUMNS, (f"job-{len(jobs)}", queue, user, START + moment, seconds, priority, gpus), strict=True))
        )

    for day in range(DAYS):
        for number in range(100):
            submit("vision", SWEEPER, day * DAY + 8 * 3600 + number, 4)
        for queue, count in (("vision", 40), ("speech", 75 * (day >= DAYS // 2))):
            for _ in range(count):
                submit(queue, f"{queue}-{rng.randint(1, 4)}", day * DAY + rng.randrange(DAY), rng.choice((1, 2, 4, 8)))
    return sorted(jobs, key=lambda job: job["submit"])


def row(name, jobs, summary, outcomes):
    by_name = {each["name"]: each for each in outcomes}

    def p95(chosen):
        waits = [by_name[job["name"]]["start"] - job["submit"] for job in jobs if chosen(job)]
        return f"{percentile(waits, 95) / 3600:.1f} h"

    swept = [job for job in jobs if job["user"] == SWEEPER and by_name[job["name"]]["end"] <= START + DAYS * DAY]
    return (
        name,
        f"{summary['utilisationWhileSubmitting']['nvidia.com/gpu']:.0%}",
        f"{sum(job['gpu'] * job['runtime'] for job in swept) / 3600:,.0f}",
        p95(lambda job: job["priority"] and job["user"] == SWEEPER),
        p95(lambda job: job["priority"] and job["user"].startswith("vision")),
        p95(lambda job: job["priority"] and job["queue"] == "speech"),
        p95(lambda job: not job["priority"]),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    jobs = trace(parser.parse_args().seed)
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(jobs)
        file.flush()
        options = "-f", "queues.yaml", *(f"--what-if={name}.yaml" for name in POLICIES), "--each-job", "-o", "json"
        command = [sys.executable, "-m", "sluiceway", "simulate", file.name, *options]
        report = json.loads(subprocess.run(command, cwd=EXAMPLES, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{len(jobs):,} jobs\n")
    print("| Policy | Utilisation | The sweeper's GPU-hours | Sweeper | Its teammates | Other team | Low priority |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    names = "None", *(f"`{name}`" for name in POLICIES)
    for name, summary, outcomes in zip(names, report["configurations"], report["jobs"], strict=True):
        print(f"| {' | '.join(row(name, jobs, summary, outcomes))} |")


if __name__ == "__main__":
    main()
