"""`python -m e2e.faults.soak`: many faults in a seeded order, and whether memory stays flat through them."""

import argparse
import collections
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from e2e.faults import catalogue, rig

REST_EVERY = 20  # faults
MOST_GROWTH = 1.05


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="fixes the order, not the timing")
    options = parser.parse_args()
    if options.faults < 4:
        parser.error("--faults must be at least 4, since memory is compared by quarters")
    logs, began = Path(tempfile.mkdtemp(prefix="sluiceway-soak-")), time.monotonic()
    print(f"Seed {options.seed}. The logs are in {logs}.")
    faults, memory = _order(options.faults, random.Random(options.seed)), []
    with rig.running(logs, options.seed) as tested:
        for number, fault in enumerate(faults, 1):
            print(f"{number:4} {time.monotonic() - began:5.0f} s  {fault.__name__:22}", end="", flush=True)
            catalogue.strike(tested, fault, random.Random(f"{options.seed}/{number}"))
            if number % REST_EVERY == 0 or number == len(faults):
                tested.verify_at_rest()
            memory.append(tested.replicas.veteran.resident_megabytes())
            print(f"{tested.load.done:6} Jobs done {memory[-1]:7.1f} MiB")
        print(f"\nFaults: {dict(collections.Counter(fault.__name__ for fault in faults).most_common())}")
        print(
            f"Judged: {dict(tested.watcher.ledger.counts)}. No Job started beyond quota, was lost or was left waiting."
        )
        print(f"Clean handovers: {', '.join(f'{seconds:.2f} s' for seconds in sorted(tested.handovers))}")
    quarters = [statistics.median(memory[n * len(memory) // 4 : (n + 1) * len(memory) // 4]) for n in range(4)]
    print(f"Memory of the replica that lived throughout, by quarter: {', '.join(f'{q:.1f}' for q in quarters)} MiB")
    if quarters[3] > quarters[1] * MOST_GROWTH:  # the first quarter is the warm-up
        sys.exit("Memory grew by more than 5% from the second quarter to the last.")


def _order(count, pick):
    """Shuffled decks, so that every fault comes as often as its weight says."""
    deck, order = list(collections.Counter(catalogue.WEIGHTS).elements()), []
    while len(order) < count:
        order += pick.sample(deck, len(deck))
    return order[:count]


if __name__ == "__main__":
    main()
