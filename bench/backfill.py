"""StrictFIFO, BestEffortFIFO and backfill on a seeded mix of small and large jobs, through `sluiceway simulate`.

python bench/backfill.py                       # the table in docs/policies.md
python bench/backfill.py --trace > jobs.csv    # only the first seed's trace
"""

import argparse
import csv
import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples" / "simulate"
GPUS, LARGE = 128, 32
SHARE_OF_SIZE = {1: 40, 2: 25, 4: 20, 8: 11, 32: 2.5, 64: 1.5}
ROUND_LIMITS = [minutes * 60 for minutes in (15, 30, 60, 120, 240, 480, 720, 1440, 2880)]


def write_trace(file, seed: int, count: int, load: float) -> None:
    """Poisson arrivals and log-normal run times. Users ask for 1 to 4 times what they need, and then round up."""
    rng, jobs = random.Random(seed), []
    for size in rng.choices(list(SHARE_OF_SIZE), list(SHARE_OF_SIZE.values()), k=count):
        median = 3600 if size >= LARGE else 1800
        seconds = min(86400, math.ceil(rng.lognormvariate(math.log(median), 1)))
        asked = seconds * rng.uniform(1, 4)
        jobs.append((size, seconds, next((limit for limit in ROUND_LIMITS if limit >= asked), ROUND_LIMITS[-1])))
    mean_gap, now = sum(size * seconds for size, seconds, _ in jobs) / (GPUS * load * count), 0.0
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(["name", "queue", "submit", "runtime", "limit", "gpu"])
    for number, (size, seconds, limit) in enumerate(jobs, 1):
        rows.writerow([f"job-{number}", rng.choice(["vision", "speech"]), int(now), seconds, limit, size])
        now += rng.expovariate(1 / mean_gap)


def compare(trace: Path) -> list[tuple[float, float, float, float]]:
    """For each policy: utilisation, the large jobs' p95 wait, and the small jobs' median and p95, in hours."""
    options = ["-f", "best-effort.yaml", "--what-if", "strict.yaml", "--what-if", "backfill.yaml", "--each-job"]
    command = [sys.executable, "-m", "sluiceway", "simulate", str(trace), *options, "-o", "json"]
    report = json.loads(subprocess.run(command, cwd=EXAMPLES, check=True, stdout=subprocess.PIPE).stdout)
    with trace.open() as file:
        large = {row["name"] for row in csv.DictReader(file) if int(row["gpu"]) >= LARGE}
    results = []
    for summary, jobs in zip(report["configurations"], report["jobs"], strict=True):
        waits = {True: [], False: []}
        for job in jobs:
            waits[job["name"] in large].append((job["start"] - job["submit"]) / 3600)
        used = 100 * summary["utilisationWhileSubmitting"]["nvidia.com/gpu"]
        results.append((used, percentile(waits[True], 95), percentile(waits[False], 50), percentile(waits[False], 95)))
    return results


def percentile(values: list[float], percent: int) -> float:
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--jobs", type=int, default=10_000)
    parser.add_argument("--load", type=float, default=0.9)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--trace", action="store_true")
    options = parser.parse_args()
    if options.trace:
        write_trace(sys.stdout, 1, options.jobs, options.load)
        return
    print("| Seed | Policy | Utilisation | Large jobs, p95 wait | Small jobs, median | Small jobs, p95 |")
    print("|---|---|---|---|---|---|")
    for seed in range(1, options.seeds + 1):
        with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
            write_trace(file, seed, options.jobs, options.load)
            file.flush()
            results = compare(Path(file.name))
        for name, (used, *waits) in zip(("BestEffortFIFO", "StrictFIFO", "backfill"), results, strict=True):
            print(f"| {seed} | {name} | {used:.1f}% | {' | '.join(f'{hours:.1f} h' for hours in waits)} |", flush=True)


if __name__ == "__main__":
    main()
