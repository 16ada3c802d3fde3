"""Kueue's placement against the Compact packing, on a seeded month of jobs of 1 to 256 GPUs, in the simulator.

python -m bench.packing                       # the table in docs/guides/racks.md
python -m bench.packing --trace > month.csv   # only the first seed's trace
"""

import argparse
import csv
import io
import math
import random
import statistics
import sys

from bench import backfill, load
from sluiceway.api import names, resources
from sluiceway.simulation import csv_traces, racks, replays, setups, summaries

GPU, BLOCK, RACK, POOL = "nvidia.com/gpu", "example.com/block", "example.com/rack", {"example.com/pool": "gpu"}
BLOCKS, RACKS, NODES, NODE_GPUS = 2, 8, 8, 8  # each in one of those before
RACK_GPUS = NODES * NODE_GPUS
GPUS, LARGE = BLOCKS * RACKS * RACK_GPUS, 64
SIZES = {1: 45, 2: 15, 4: 14, 8: 14, 16: 5, 32: 3.5, 64: 2, 128: 1, 256: 0.5}  # percent of the jobs
DAY = 86400

_COMPACT, _BACKFILL = {"placement": {"packing": "Compact"}}, {"backfill": {"reserveAfterSeconds": 600}}
POLICIES = {
    "BestFit": {},
    "Compact": _COMPACT,
    "BestFit, backfill": _BACKFILL,
    "Compact, backfill": _COMPACT | _BACKFILL,
}


def write_trace(file, seed, offered, days):
    """Poisson arrivals and log-normal run times. A job of several nodes requires a rack, or else a block."""
    rng, jobs, work = random.Random(seed), [], 0
    while work < offered * GPUS * days * DAY:
        (size,) = rng.choices(list(SIZES), list(SIZES.values()))
        median = 4 * 3600 if size >= LARGE else 2 * 3600
        seconds = min(2 * DAY, math.ceil(rng.lognormvariate(math.log(median), 1)))
        asked = seconds * rng.uniform(1, 4)
        limit = next((each for each in backfill.ROUND_LIMITS if each >= asked), backfill.ROUND_LIMITS[-1])
        jobs.append((rng.randrange(days * DAY), size, seconds, limit))
        work += size * seconds
    rows = csv.writer(file, lineterminator="\n")
    rows.writerow(["name", "submit", "runtime", "limit", "pods", "gpu", "required-topology"])
    for number, (submit, size, seconds, limit) in enumerate(sorted(jobs), 1):
        pods = math.ceil(size / NODE_GPUS)
        level = "" if pods == 1 else RACK if size <= RACK_GPUS else BLOCK
        rows.writerow([f"job-{number}", submit, seconds, limit, pods, size // pods, level])


def setup(policy):
    """One BestEffortFIFO queue whose quota is all the GPUs, with no preemption."""
    levels = [{"nodeLabel": BLOCK, "count": BLOCKS}, {"nodeLabel": RACK, "count": RACKS}]
    specs = {
        resources.TOPOLOGIES: {"levels": [{"nodeLabel": each} for each in (BLOCK, RACK, names.HOSTNAME)]},
        resources.RESOURCE_FLAVORS: {"nodeLabels": POOL, "topologyName": "default"},
        resources.CLUSTER_QUEUES: {"namespaceSelector": {}} | load.quota(GPUS, GPU),
        resources.QUEUE_POLICIES: policy,
    }
    described = {"kind": racks.KIND, "levels": levels, "nodes": NODES, "allocatable": {GPU: NODE_GPUS}, "labels": POOL}
    manifests = [load.manifest(kind, "default", spec) for kind, spec in specs.items()]
    return setups.Setup().with_documents([described, *manifests])


def replay(seed, offered, days, policy):
    """Utilisation during the month in percent, and in hours the large jobs' mean and p95 wait and the others' p95."""
    write_trace(file := io.StringIO(), seed, offered, days)
    done = replays.run(csv_traces.read(file.getvalue().encode(), [GPU], labels=(BLOCK, RACK)), setup(policy))
    waits = {True: [], False: []}
    for job, request in zip(done.jobs, done.requests, strict=True):
        waits[request[GPU] >= LARGE].append(summaries.wait_of(job) / 3600)
    used = 100 * summaries.of([done])[0].utilisation_while_submitting[GPU]
    return used, statistics.mean(waits[True]), *(backfill.percentile(waits[large], 95) for large in (True, False))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--load", type=float, nargs="+", default=[0.8], help="what the jobs ask of the GPUs' time")
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--policies", nargs="+", choices=POLICIES, default=list(POLICIES), help="the first is the base")
    parser.add_argument("--trace", action="store_true")
    options = parser.parse_args()
    if options.trace:
        write_trace(sys.stdout, options.seeds[0], options.load[0], options.days)
        return
    print("| Load | Policy | Utilisation | Large: mean wait | Large: p95 | Of the first's, by seed | Others: p95 |")
    print("|---|---|---|---|---|---|---|")
    for offered in options.load:
        base = None
        for name in options.policies:
            by_seed = [replay(seed, offered, options.days, POLICIES[name]) for seed in options.seeds]
            used, *hours = map(statistics.mean, zip(*by_seed, strict=True))
            ratios = [f"{own[2] / first[2]:.2f}" for own, first in zip(by_seed, base or (), strict=False) if first[2]]
            mean, p95, others = (f"{each:.1f} h" for each in hours)
            cells = f"{offered:.0%}", name, f"{used:.1f}%", mean, p95, ", ".join(ratios), others
            print(f"| {' | '.join(cells)} |", flush=True)
            base = base or by_seed


if __name__ == "__main__":
    main()
