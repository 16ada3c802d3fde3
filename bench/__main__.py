"""Run scenarios against Sluiceway, and against a peer if one is given. See docs/reference/performance.md."""

import argparse
import compileall
import functools
import json
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import uvloop

import sluiceway
from bench import answering, chart, contenders, dispatch, peer_runner, placing, scenarios, sharing
from sluiceway.kube import client, credentials

BOTH = contenders.SLUICEWAY, contenders.PEER
ONLY_WHEN_NAMED = "crowd", "large-scale", "foreign-pods"
RUNNER_CONFIGS = {"runner": "baseline", "large-scale": "large-scale", "runner-racks": "tas"}


class Scenario(NamedTuple):
    run: Callable
    entrants: tuple[str, ...] = BOTH
    fair_sharing: bool = False
    lease: bool = False
    visibility: bool = False


def all_scenarios(runner):
    with_limit, alone = (*BOTH, contenders.LIMIT), (contenders.SLUICEWAY,)
    found = {
        "drain-30": Scenario(functools.partial(scenarios.drain, queues=30), with_limit),
        "drain-1": Scenario(functools.partial(scenarios.drain, queues=1), with_limit),
        "latency": Scenario(scenarios.latency),
        "jobs": Scenario(scenarios.jobs),
        "backlog": Scenario(scenarios.backlog),
        "tree": Scenario(sharing.tree, fair_sharing=True),
        "tree-1": Scenario(functools.partial(sharing.tree, finishes=60, pace=1), fair_sharing=True),
        "tree-10": Scenario(functools.partial(sharing.tree, pace=10), fair_sharing=True),
        "churn": Scenario(sharing.churn, fair_sharing=True),
        "stall": Scenario(sharing.stall, alone, fair_sharing=True, lease=True),
        "answers": Scenario(answering.answers, alone, visibility=True),
        "dispatch": Scenario(dispatch.to_two_workers),
        "crowd": Scenario(scenarios.crowd, alone, lease=True),
        "rack-victims": Scenario(placing.preemption, lease=True),
        "foreign-pods": Scenario(placing.foreign_pods, alone),
    }
    for name, config in RUNNER_CONFIGS.items() if runner else ():
        found[name] = Scenario(functools.partial(peer_runner.scalability, command=runner, config=config))
    return found


def measure(scenario, contender, options):
    async def run(stage):
        async with client.Client(credentials.load(stage.plane.kubeconfig), timeout=120) as api:
            return await scenario.run(stage, api)

    with contenders.staged(
        contender, options, fair_sharing=scenario.fair_sharing, lease=scenario.lease, visibility=scenario.visibility
    ) as stage:
        return uvloop.run(run(stage))


def medians(results):
    """{(scenario, figure): {contender: median}}"""
    table = {}
    for scenario, by_contender in results.items():
        for contender, runs in by_contender.items():
            for figure in runs[0]:
                values = [run[figure] for run in runs if figure in run]
                table.setdefault((scenario, figure), {})[contender] = statistics.median(values)
    return table


def report(table):
    print(f"\n{'':56}{'Sluiceway':>11}{'peer':>10}{'ours/peer':>11}{'limit':>9}{'ours/limit':>12}")
    for (scenario, figure), row in table.items():
        ours, cells = row.get(contenders.SLUICEWAY), []
        for other, width in ((contenders.PEER, 10), (contenders.LIMIT, 9)):
            ratio = f"{ours / row[other]:.2f}" if ours and row.get(other) else ""
            cells += [f"{row[other]:{width}.1f}" if other in row else " " * width, f"{ratio:>11}"]
        print(f"{scenario:14}{figure:42}{'' if ours is None else f'{ours:.1f}':>11}{''.join(cells)}")


def report_ranges(results):
    print("\nFrom the least to the most of several runs:")
    for scenario, by_contender in results.items():
        for contender, runs in by_contender.items():
            for figure in runs[0] if len(runs) > 1 else ():
                values = [run[figure] for run in runs if figure in run]
                print(f"{scenario:14}{contender:11}{figure:42}{min(values):10.1f}{max(values):10.1f}")


def main():
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"default: all but {', '.join(ONLY_WHEN_NAMED)}")
    parser.add_argument(
        "--peer",
        default="",
        help="installs the peer into $KUBECONFIG's cluster, then becomes it; --fair-sharing may be added",
    )
    parser.add_argument(
        "--runner",
        default="",
        help="starts Kueue's scalability runner in its repository; --generatorConfig and -o are added",
    )
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--scale", type=float, default=1, help="multiplies the sizes, for a quick try; not the runner's"
    )
    parser.add_argument(
        "--cap", type=float, default=3600, help="end tree and the runner's scenarios after these seconds"
    )
    parser.add_argument("--only", choices=[*BOTH, contenders.LIMIT], help="run just this contender")
    parser.add_argument("--usage", metavar="INTERVAL", help="keep the usage ledger, with a flushInterval such as 60s")
    parser.add_argument("--history", action="store_true", help="keep a history, with its recorder running")
    parser.add_argument("--results", type=Path, help="a JSON file of runs to add to, so that a long job can be split")
    parser.add_argument("--chart", type=Path, help="where to write an SVG chart of the ratios")
    options = parser.parse_args()
    known = all_scenarios(options.runner)
    if unknown := set(options.scenarios) - known.keys():
        parser.error(f"no scenario {', '.join(sorted(unknown))}; there are {', '.join(known)} (and more with --runner)")
    compileall.compile_dir(Path(sluiceway.__file__).parent, quiet=1)  # as in the image, or a restart would compile
    results = json.loads(options.results.read_text()) if options.results and options.results.exists() else {}
    for name in options.scenarios or [name for name in known if name not in ONLY_WHEN_NAMED]:
        for contender in known[name].entrants * options.runs:
            if (contender != contenders.PEER or options.peer) and options.only in (None, contender):
                figures = measure(known[name], contender, options)
                print(name, contender, {figure: round(value, 2) for figure, value in figures.items()}, flush=True)
                results.setdefault(name, {}).setdefault(contender, []).append(figures)
                if options.results:
                    options.results.write_text(json.dumps(results, indent=1))
    report(medians(results))
    report_ranges(results)
    if options.chart:
        options.chart.write_text(chart.svg(medians(results)))


if __name__ == "__main__":
    main()
