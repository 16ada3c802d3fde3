"""Run scenarios against Sluiceway, and against a peer if one is given. See docs/performance.md."""

import argparse
import functools
import json
import statistics
from pathlib import Path

import uvloop

from bench import chart, contenders, peer_runner, scenarios
from sluiceway.kube import client, credentials

BOTH = contenders.SLUICEWAY, contenders.PEER


def all_scenarios(runner):
    with_limit = *BOTH, contenders.LIMIT
    found = {
        "drain-30": (functools.partial(scenarios.drain, queues=30), with_limit),
        "drain-1": (functools.partial(scenarios.drain, queues=1), with_limit),
        "latency": (scenarios.latency, BOTH),
        "jobs": (scenarios.jobs, BOTH),
        "backlog": (scenarios.backlog, BOTH),
        "crowd": (scenarios.crowd, (contenders.SLUICEWAY,)),
    }
    return found | ({"runner": (functools.partial(peer_runner.scalability, command=runner), BOTH)} if runner else {})


def measure(scenario, contender, peer):
    async def run(stage):
        async with client.Client(credentials.load(stage.plane.kubeconfig), timeout=120) as api:
            return await scenario(stage, api)

    with contenders.staged(contender, peer) as stage:
        return uvloop.run(run(stage))


def medians(results):
    """{(scenario, figure): {contender: median}}"""
    table = {}
    for scenario, by_contender in results.items():
        for contender, runs in by_contender.items():
            for figure in runs[0]:
                table.setdefault((scenario, figure), {})[contender] = statistics.median(run[figure] for run in runs)
    return table


def report(table):
    print(f"\n{'':52}{'Sluiceway':>11}{'peer':>10}{'ours/peer':>11}{'limit':>9}{'ours/limit':>12}")
    for (scenario, figure), row in table.items():
        ours, cells = row.get(contenders.SLUICEWAY), []
        for other, width in ((contenders.PEER, 10), (contenders.LIMIT, 9)):
            ratio = f"{ours / row[other]:.2f}" if ours and row.get(other) else ""
            cells += [f"{row[other]:{width}.1f}" if other in row else " " * width, f"{ratio:>11}"]
        print(f"{scenario:10}{figure:42}{f'{ours:.1f}' if ours else '':>11}{''.join(cells)}")


def main():
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("scenarios", nargs="*", help="default: all but crowd")
    parser.add_argument("--peer", default="", help="installs the peer into $KUBECONFIG's cluster, then becomes it")
    parser.add_argument("--runner", default="", help="starts Kueue's scalability runner; -o DIR is added")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=[*BOTH, contenders.LIMIT], help="run just this contender")
    parser.add_argument("--results", type=Path, help="a JSON file of runs to add to, so that a long job can be split")
    parser.add_argument("--chart", type=Path, help="where to write an SVG chart of the ratios")
    options = parser.parse_args()
    known = all_scenarios(options.runner)
    if unknown := set(options.scenarios) - known.keys():
        parser.error(f"no scenario {', '.join(sorted(unknown))}; there are {', '.join(known)} (runner needs --runner)")
    results = json.loads(options.results.read_text()) if options.results and options.results.exists() else {}
    for name in options.scenarios or [name for name in known if name != "crowd"]:
        scenario, entrants = known[name]
        for contender in entrants * options.runs:
            if (contender != contenders.PEER or options.peer) and options.only in (None, contender):
                figures = measure(scenario, contender, options.peer)
                print(name, contender, {figure: round(value, 2) for figure, value in figures.items()}, flush=True)
                results.setdefault(name, {}).setdefault(contender, []).append(figures)
                if options.results:
                    options.results.write_text(json.dumps(results, indent=1))
    report(medians(results))
    if options.chart:
        options.chart.write_text(chart.svg(medians(results)))


if __name__ == "__main__":
    main()
