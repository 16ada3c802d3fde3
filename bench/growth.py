"""How the core's cost grows in one cohort tree, with no API server: `python -m bench.growth`.

Steps are counted by the scheduler itself (`core/state/effort.py`), so they are the same on every run.
"""

import argparse
import gc

from bench import core_cluster

SIZES = (10, 1000), (100, 1000), (1000, 50_000)
PREEMPTING = "classic", "fair sharing"


def table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
        gc.collect()


def one_tree(turns, sizes, modes, **shape):
    for mode in modes:
        for queues, waiting in sizes:
            filling, cost = core_cluster.one_tree(mode, queues, waiting, turns, **shape)
            yield (
                f"{mode}, {queues:,} / {waiting:,}",
                f"{1000 * cost.seconds / turns:.1f} ms",
                f"{cost.decisions / turns:.1f}",
                f"{1000 * cost.seconds / cost.decisions:.2f} ms",
                round(cost.steps / cost.decisions),
                f"{1000 * max(filling.longest_seconds, cost.longest_seconds):.0f} ms",
            )


def hard_inputs():
    for scenario in (
        core_cluster.elastic_crowd,
        core_cluster.all_reclaim,
        core_cluster.one_huge,
        core_cluster.mass_edit,
        core_cluster.high_turnover,
    ):
        for mode in PREEMPTING:
            cost = scenario(mode)
            name = f"{scenario.__name__}, {mode}"
            yield name, f"{cost.seconds:.2f} s", cost.searches, cost.evictions, f"{1000 * cost.longest_seconds:.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=300, help="how many times one workload finishes and one arrives")
    parser.add_argument("--small", action="store_true", help="leave out the largest tree")
    options = parser.parse_args()
    turns, sizes = options.turns, SIZES[:2] if options.small else SIZES
    gc.disable()  # its pauses are the operator's matter, and the live scenarios include them
    header = "Mode, queues / waiting", "A finish and an arrival", "Decisions", "Each", "Steps each", "Longest call"
    table("One cohort", header, one_tree(turns, sizes, core_cluster.MODES))
    table("Cohorts of 10 under one root", header, one_tree(turns, sizes[1:], PREEMPTING, per_cohort=10))
    table("32 flavors", header, one_tree(turns, sizes[:1], PREEMPTING, flavors=32))
    table("StrictFIFO", header, one_tree(turns // 10, sizes[1:], ["classic"], queueingStrategy="StrictFIFO"))
    table("Hard inputs", ("Scenario", "CPU", "Searches", "Evictions", "Longest call"), hard_inputs())


if __name__ == "__main__":
    main()
