"""`python -m e2e.faults.soak`: many faults in a seeded order, and whether memory stays flat through them."""

import argparse
import collections
import itertools
import math
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from e2e.faults import catalogue, jam, rig

ROUND = 25  # faults
UPHEAVALS_IN_A_ROUND = 4
MOST_GROWTH = 1.05


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=1000, help=f"in rounds of {ROUND}")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="fixes the order, not the timing")
    options = parser.parse_args()
    if options.faults < 1:
        parser.error("--faults must be at least 1")
    logs = Path(tempfile.mkdtemp(prefix="sluiceway-soak-"))
    print(f"Seed {options.seed}. The logs are in {logs}.")
    with rig.running(logs, options.seed, placed=True) as tested:
        struck, found, memory = _soak(tested, options.faults, options.seed)
        for title, counts in (
            ("Faults", struck),
            ("Jobs", tested.load.done),
            ("Edits", tested.load.edits),
            ("Judged", tested.watcher.ledger.counts),
        ):
            print(f"{title}: {_listed(counts)}")
        print(f"Longest that an admitted job was short of bound Pods: {tested.watcher.ledger.binding.longest:.0f} s")
        print(f"Clean handovers: {', '.join(f'{seconds:.2f} s' for seconds in sorted(tested.handovers))}")
    failures = [f"Found: {_listed(found)}"] if found else []
    if len(memory) >= 4:
        quarters = [statistics.median(memory[n * len(memory) // 4 : (n + 1) * len(memory) // 4]) for n in range(4)]
        print(f"Memory of the replica that lived throughout, by quarter: {', '.join(f'{q:.1f}' for q in quarters)} MiB")
        if quarters[3] > quarters[1] * MOST_GROWTH:  # the first quarter is the warm-up
            failures.append("Memory grew by more than 5% from the second quarter to the last.")
    if failures:
        sys.exit("\n".join(failures))
    print("No Pod ran beyond quota, no node was over-committed, and no job was lost, stuck or left unbound.")
    print("At rest, no workload waited that could have started.")


def _soak(tested, faults, seed):
    pick, began = random.Random(seed), time.monotonic()
    upheavals, nuisances = (
        _dealt(catalogue.SOAK_UPHEAVALS, pick),
        _dealt(catalogue.NUISANCES | catalogue.NODE_FAILURES, pick),
    )
    struck, found, memory = collections.Counter(), collections.Counter(), []
    while struck.total() < faults:
        size = min(ROUND, faults - struck.total())
        heavy = list(itertools.islice(upheavals, math.ceil(size * UPHEAVALS_IN_A_ROUND / ROUND)))
        light = list(itertools.islice(nuisances, size - len(heavy)))
        try:
            catalogue.strike(tested, heavy, light, f"{seed}/{struck.total()}")
            tested.come_to_rest()
            for fault in jam.idleness(tested, f"{seed}/{struck.total()}"):
                found["idleness"] += 1
                print(f"  idleness: {fault}")
            tested.come_to_rest()
        except rig.Stuck as stuck:
            found["round with a stuck job"] += 1
            print(f"  Stuck:{stuck}")
            for job in list(tested.load.open.values()):
                job.withdraw()
            tested.come_to_rest()
        finally:
            for finding in tested.findings():
                found[finding.rule] += 1
                print(f"  {finding.rule}: {finding.detail}")
        struck.update(fault.__name__ for fault in heavy + light)
        memory.append(tested.replicas.veteran.resident_megabytes())
        seconds, done = time.monotonic() - began, tested.load.done.total()
        print(f"{struck.total():5} faults {seconds:5.0f} s {done:6} jobs done {memory[-1]:7.1f} MiB", flush=True)
    return struck, found, memory


def _dealt(weights, pick):
    """From shuffled decks, so that every fault comes as often as its weight says."""
    deck = list(collections.Counter(weights).elements())
    while True:
        yield from pick.sample(deck, len(deck))


def _listed(counts):
    return ", ".join(f"{count} {name}" for name, count in sorted(counts.items()))


if __name__ == "__main__":
    main()
