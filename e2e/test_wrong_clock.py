"""The operator on a machine whose clock is wrong, beside an API server whose clock is right."""

import time

import pytest

from e2e.support import manifests, queueing
from e2e.support.api import condition, holds
from e2e.support.waiting import wait_for
from sluiceway.api import days, times, usage_records

CONFIG = {
    "leaderElection": {"retryPeriod": "50ms"},
    "sluiceway": {"usage": {"enable": True, "flushInterval": "1s"}},
}
WRONG_CLOCK = """
import pathlib, time
true_time, error = time.time, pathlib.Path(__file__).with_name("error")
time.time = lambda: true_time() + int(error.read_text())
"""


@pytest.fixture
def set_clock(tmp_path, monkeypatch):
    """For the operators that start from now on: their machine's clock is ahead by so many days."""

    def set_ahead(by_days):
        (tmp_path / "next").write_text(str(by_days * days.SECONDS))
        (tmp_path / "next").replace(tmp_path / "error")

    set_ahead(0)
    (tmp_path / "sitecustomize.py").write_text(WRONG_CLOCK)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    yield set_ahead
    set_ahead(0)


def test_usage_is_neither_invented_hidden_nor_deleted_and_no_job_ends_early(cluster, api, unique, set_clock):
    queueing.Queue(api, unique, cpu=1)
    month = days.months_later(days.month_of(days.of(time.time())), -1)
    used = {usage_records.Series("earlier", "ada", "earlier", "cpu"): (1, 2, 3)}
    old = api.create(usage_records.UsageRecord(api.namespace, "q", month, (month + 3) * days.SECONDS, used, {}).body())

    def recent():
        own = api.list("UsageRecord", labelSelector=f"sluiceway.dev/namespace={api.namespace}")
        return [record["spec"] for record in own if record["metadata"]["name"] != old["metadata"]["name"]]

    def check_the_next_write(by_days):
        wait_for(lambda: round(cluster.metrics().value("sluiceway_clock_skew_seconds") / days.SECONDS) == by_days)
        since = time.time()
        specs = wait_for(lambda: (found := recent()) and times.seconds(found[-1]["countedUntil"]) > since and found)
        counted_until = times.seconds(specs[-1]["countedUntil"])
        assert counted_until <= time.time()
        total = sum(int(amount) for spec in specs for entry in spec["entries"] for amount in entry["used"])
        assert total == 1000 * (counted_until - admitted_at)
        assert api.get("UsageRecord", old["metadata"]["name"]) == old

    with cluster.reconfigured(CONFIG):
        api.create(manifests.job("long", "q", labels={"kueue.x-k8s.io/max-exec-time-seconds": "3600"}))
        queueing.wait_for_running_pods(api, 1)
        admitted_at = times.seconds(condition(queueing.workload_of(api, "long"), "Admitted")["lastTransitionTime"])
        for by_days in (1, -30, 800):
            set_clock(by_days)
            check_the_next_write(by_days)
        cluster.operator.stop()
        cluster.operator.start()
        check_the_next_write(800)
        set_clock(0)
        check_the_next_write(0)
        assert not holds(queueing.workload_of(api, "long"), "Evicted")
        api.delete("Job", "long")
        wait_for(lambda: not api.list("Workload"))
    api.delete("UsageRecord", labelSelector=f"sluiceway.dev/namespace={api.namespace}")
