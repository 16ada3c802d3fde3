"""How much sooner jobs end with a policy than with none, on a folder of traces, in the simulator.

python -m bench.traces FOLDER [--only NAME...] [--policy FILE...] [--plot FILE.svg]

Each trace is a folder in FOLDER that holds jobs.csv or jobs.csv.gz, and cluster.yaml.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

from bench import trace_figures, trace_plot
from sluiceway.cli import simulate_files
from sluiceway.kube.blocking import connection
from sluiceway.simulation import replays

RECOMMENDED = Path(__file__).parents[1] / "examples" / "policies" / "recommended.yaml"
CHECKPOINT_SECONDS = 1800
RESTART_SECONDS = 120
MEAN = "Geometric mean"


def find(folder, only):
    """The file of jobs of each trace, by the trace's name."""
    files = (path for pattern in ("*/jobs.csv", "*/jobs.csv.gz") for path in folder.glob(pattern))
    found = {path.parent.name: path for path in sorted(files)}
    if not found:
        raise connection.Failure(f"{folder}: none of its folders holds jobs.csv or jobs.csv.gz")
    for name in only:
        if name not in found:
            raise connection.Failure(f"{folder}: has no trace {name}, only {', '.join(found)}")
    return {name: found[name] for name in only or found}


def measure(jobs_file, policies, *, checkpoints):
    manifests = [jobs_file.with_name("cluster.yaml"), *policies]
    trace, (setup,) = simulate_files.read(jobs_file, manifests, [], [], simulate_files.Form())
    if checkpoints:
        trace.assume_resuming(CHECKPOINT_SECONDS, RESTART_SECONDS)
    began = time.process_time()
    with simulate_files.blaming(jobs_file):
        replay = replays.run(trace, setup)
    cpu_seconds = time.process_time() - began
    for warning in replay.warnings:
        print(f"warning: {jobs_file.parent.name}: {warning}", file=sys.stderr)
    return trace_figures.of(replay, cpu_seconds)


def replay_all(traces, policies):
    """By trace and case, the figures against no policy. Each row is printed as soon as it is known."""
    cases = {"Policy": False, "Policy, checkpoints": True}
    compared = {}
    _heading("Trace", [f"{figure.title} ({figure.unit})" for figure in trace_figures.ALL])
    for name, jobs_file in traces.items():
        baseline = measure(jobs_file, [], checkpoints=False)
        _row(name, "No policy", [figure.text(baseline[figure]) for figure in trace_figures.ALL])
        compared[name] = {}
        for case, checkpoints in cases.items():
            figures = measure(jobs_file, policies, checkpoints=checkpoints)
            _row(name, case, [figure.text(figures[figure]) for figure in trace_figures.ALL])
            compared[name][case] = {figure: figure.against(figures[figure], baseline[figure]) for figure in figures}
    return compared


def means(compared):
    """By case. A trace that has no ratio for a figure is left out of its mean."""
    traces = list(compared.values())
    return {
        case: {figure: _mean(figure, [trace[case][figure] for trace in traces]) for figure in trace_figures.ALL}
        for case in traces[0]
    }


def _mean(figure, values):
    known = [value for value in values if value is not None]
    if not known:
        return None
    if not figure.is_ratio:
        return statistics.fmean(known)
    return statistics.geometric_mean(known) if all(known) else 0.0


def _heading(first, titles):
    _row(first, "Case", titles)
    print("|---|---|" + "--:|" * len(titles))


def _row(name, case, cells):
    print("| " + " | ".join([name, case, *cells]) + " |", flush=True)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="the traces to replay")
    parser.add_argument(
        "--policy", nargs="+", type=Path, default=[RECOMMENDED], metavar="FILE", help="applied together"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    options = parser.parse_args(arguments)
    for path in [*options.policy, *([options.plot.parent] if options.plot else [])]:
        if not path.exists():
            parser.error(f"{path} does not exist")
    try:
        compared = replay_all(find(options.folder, options.only), options.policy)
    except connection.Failure as failure:
        sys.exit(f"error: {failure}")
    compared[MEAN] = means(compared)
    print("\nAs ratios to no policy. Percentages are as they were measured, and their mean is arithmetic.\n")
    _heading("Trace", [figure.title for figure in trace_figures.ALL])
    for name, cases in compared.items():
        for case, values in cases.items():
            _row(name, case, [figure.compared_text(values[figure]) for figure in trace_figures.ALL])
    if options.plot:
        options.plot.write_text(trace_plot.svg(compared), encoding="utf-8")


if __name__ == "__main__":
    main()
