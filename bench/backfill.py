"""StrictFIFO, BestEffortFIFO and backfill on a seeded mix of small and large jobs, through `sluiceway simulate`.

python bench/backfill.py                       # the table in docs/reference/performance.md
python bench/backfill.py --trace > jobs.csv    # only the first seed's trace
"""

import argparse
import csv
import json
import math
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples" / "simulate"
GPUS, LARGE = 128, 32
SMALL_SIZES, LARGE_SIZES = {1: 40, 2: 25, 4: 20, 8: 11}, {32: 5 / 8, 64: 3 / 8}  # and how common each is
POLICIES = ("BestEffortFIFO", "StrictFIFO", "backfill")
ROUND_LIMITS = [minutes * 60 for minutes in (15, 30, 60, 120, 240, 480, 720, 1440, 2880)]


def write_trace(file, seed: int, count: int, load: float, large_percent: float = 4) -> None:
    """Poisson arrivals and log-normal run times. Users ask for 1 to 4 times what they need, and then round up."""
    rng, jobs = random.Random(seed), []
    shares = {size: share * (100 - large_percent) / sum(SMALL_SIZES.values()) for size, share in SMALL_SIZES.items()}
    shares |= {size: share * large_percent for size, share in LARGE_SIZES.items()}
    for size in rng.choices(list(shares), list(shares.values()), k=count):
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
    parser.add_argument("--large", type=float, nargs="+", default=[4, 1], help="percent of the jobs")
    parser.add_argument("--trace", action="store_true")
    options = parser.parse_args()
    if options.trace:
        write_trace(sys.stdout, 1, options.jobs, options.load, options.large[0])
        return
    print("| Large jobs | Policy | Utilisation | Large: p95 wait | Of BestEffortFIFO's | Small: median | Small: p95 |")
    print("|---|---|---|---|---|---|---|")
    for large in options.large:
        by_seed = []
        for seed in range(1, options.seeds + 1):
            with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
                write_trace(file, seed, options.jobs, options.load, large)
                file.flush()
                by_seed.append(compare(Path(file.name)))
        for place, name in enumerate(POLICIES):
            used, p95, small, small_p95 = map(statistics.mean, zip(*(each[place] for each in by_seed), strict=True))
            ratios = [each[place][1] / each[0][1] for each in by_seed if each[0][1]]
            ratio = f"{min(ratios):.2f} to {max(ratios):.2f}" if place and ratios else ""
            cells = f"{large:g}%", name, f"{used:.1f}%", f"{p95:.1f} h", ratio, f"{small:.1f} h", f"{small_p95:.1f} h"
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
