"""`python -m bench.history`: the recorder on a database of five million jobs, behind a real API server.

The database is made once and kept. The same steps then run on an empty one, to compare the recorder's memory.
"""

import argparse
import contextlib
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import contenders, history_jobs, load
from sluiceway.api import days, history_questions, job_records, names, resources
from sluiceway.cluster import history_reading
from sluiceway.kube.blocking import connection
from sluiceway.sandbox import control_plane, installation, local_history

RUNS = 5
RUNNING = 500
BATCHES, JOBS_IN_A_BATCH = 40, 500
BUSY_USER, TEAM = "user-10@example.com", "team-1"
CONFIG = """
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
sluiceway: {history: {enable: true, keepDays: 36500}}
"""


def questions(cluster, today):
    """Each returns how many rows it got."""
    month = {"first_day": today - 31, "last_day": today - 1}

    def jobs(**filters):
        return sum(len(page.jobs) for page in history_reading.pages(cluster, history_questions.Jobs(**filters)))

    def use(*by):
        return len(history_reading.use(cluster, history_questions.Use(namespaces=None, by=by, **month)).rows)

    def waits():
        return len(history_reading.waits(cluster, history_questions.Waits(namespaces=None, **month)).rows)

    def days_ago(first, last):
        return {"since": (today - first) * days.SECONDS, "until": (today - last) * days.SECONDS}

    return {
        "One user's last week": lambda: jobs(namespaces=(TEAM,), user="user-11@example.com", **days_ago(7, 0)),
        "The same for one of the busiest users": lambda: jobs(namespaces=None, user=BUSY_USER, **days_ago(7, 0)),
        "The same, a year ago": lambda: jobs(namespaces=None, user=BUSY_USER, **days_ago(372, 365)),
        "A job by a name that none has": lambda: jobs(namespaces=(TEAM,), name="typo"),
        "A month's use by project": lambda: use("label:project"),
        "A month's use by user and project": lambda: use("user", "label:project"),
        "A month's use by namespace and day": lambda: use("namespace", "day"),
        "A month's waits by namespace and day": waits,
        "All of one namespace's jobs of a month": lambda: jobs(namespaces=(TEAM,), **days_ago(31, 0)),
    }


def timed(stage, title, work, runs=RUNS):
    """The recorder's CPU time is its mean, since the kernel counts it in hundredths of a second."""
    before = stage.cpu_seconds("history")
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        rows = work()
        seconds.append(time.perf_counter() - started)
    cpu = (stage.cpu_seconds("history") - before) / runs
    figures = f"{1000 * statistics.median(seconds):9.0f}{1000 * seconds[0]:9.0f}{1000 * cpu:9.0f}"
    print(f"{title:52}{rows:9,}{figures}", flush=True)
    return statistics.median(seconds)


def command(plane, *arguments):
    program = sys.executable, "-m", "sluiceway", *arguments, f"--kubeconfig={plane.kubeconfig}", "-o", "csv"
    return subprocess.run(program, capture_output=True, check=True).stdout.count(b"\n") - 1


def add_running_jobs(plane):
    assignment = {"flavors": {"cpu": "default"}, "resourceUsage": {"cpu": "1"}, "count": 1}
    status = {
        "admission": {"clusterQueue": "q", "podSetAssignments": [assignment]},
        "conditions": [load.condition(kind, kind) for kind in ("QuotaReserved", "Admitted")],
    }
    for number in range(RUNNING):
        plane.client.create(load.workload(f"running-{number}", "q"))
        plane.client.patch_status("Workload", f"running-{number}", status)


def batches(now):
    pick = random.Random()
    for _ in range(BATCHES):
        jobs = (history_jobs.job(pick, now, f"{pick.getrandbits(48):012x}") for _ in range(JOBS_IN_A_BATCH))
        data = job_records.packed(map(job_records.encode, jobs))
        spec = {"format": job_records.FORMAT, "jobs": JOBS_IN_A_BATCH, "data": data}
        annotations = {names.BATCH_BYTES: str(len(data))}
        yield load.manifest(resources.HISTORY_BATCHES, f"jobs-{pick.getrandbits(48)}", spec, annotations=annotations)


def measure(plane, config_file, path, today, runs):
    stage = contenders.Stage(plane, contenders.SLUICEWAY, 1, 0)
    recorder = local_history.LocalHistory(plane, config_file, str(path))
    recorder.start()
    with contextlib.closing(connection.Connection(plane.kubeconfig)) as cluster:
        any_job = history_questions.Jobs(namespaces=(load.NAMESPACE,))
        plane.processes.wait_until(
            lambda: not next(history_reading.pages(cluster, any_job, 1)).coverage.behind, "the recorder"
        )
        print(f"\n{path.name:52}{'rows':>9}{'ms':>9}{'first':>9}{'its CPU':>9}")
        for title, work in questions(cluster, today).items():
            timed(stage, title, work, runs)
        week = f"--period={days.date(today - 7)}..{days.date(today - 1)}"
        month = f"--period={days.date(today - 31)}..{days.date(today - 1)}"
        for arguments in (
            ("history", "-A", f"--user={BUSY_USER}", week),
            ("usage", "-A", "--by=project", month),
            ("usage", "-n", TEAM, "--by=job", month),
        ):
            title = f"The whole of `sluiceway {' '.join(arguments[:-1])}`"[:52]
            timed(stage, title, lambda arguments=arguments: command(plane, *arguments), min(runs, 3))

    # They are submitted on the day after those that are asked about, so that a second run asks about the same.
    made = list(batches(today * days.SECONDS))

    def record():
        for batch in made:
            plane.client.create(batch)
        listing = {"limit": 1}
        plane.processes.wait_until(lambda: not plane.client.list("HistoryBatch", **listing), "the batches", 600)
        return BATCHES * JOBS_IN_A_BATCH

    seconds = timed(stage, "Recording", record, 1)
    size = sum(len(batch["spec"]["data"]) for batch in made) / BATCHES / JOBS_IN_A_BATCH
    rate = BATCHES * JOBS_IN_A_BATCH / seconds
    print(f"Jobs recorded a second: {rate:,.0f}. In a full batch each has {size:.0f} bytes.")
    print(f"The recorder's memory: {stage.resident_megabytes('history'):.0f} MB")
    recorder.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dir", type=Path, required=True, help="where the database is kept. It needs 8 GB")
    parser.add_argument("--jobs", type=int, default=5_000_000)
    parser.add_argument("--only-generate", action="store_true")
    options = parser.parse_args()
    options.dir.mkdir(parents=True, exist_ok=True)
    path = next(options.dir.glob(f"{options.jobs}-until-*.db"), None)
    if path is None:
        path = options.dir / f"{options.jobs}-until-{days.of(time.time())}.db"
        history_jobs.generate(path, options.jobs, time.time())
    print(f"{path} has {path.stat().st_size / 1e9:.2f} GB")
    if options.only_generate:
        return
    today = int(path.stem.rpartition("-")[2])
    with (
        tempfile.TemporaryDirectory(dir=options.dir) as logs,
        control_plane.running(Path(logs), controllers=False, with_nodes=False) as plane,
    ):
        installation.install(plane)
        config_file = Path(logs, "config.yaml")
        config_file.write_text(CONFIG)
        add_running_jobs(plane)
        measure(plane, config_file, path, today, RUNS)
        measure(plane, config_file, Path(logs, "empty.db"), today, 1)


if __name__ == "__main__":
    main()
