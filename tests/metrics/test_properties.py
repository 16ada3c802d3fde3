"""What the metrics must say after any history."""

import itertools
from collections import Counter

import pytest

from sluiceway.metrics import collector, snapshots
from tests.core import driver, histories
from tests.metrics import reading, recount

KINDS = {"lone queues": {"sharing": False}, "cohorts": {}, "fair sharing": {"fair": True}}
ENDS = ("completed", "failed", "rejected")
# The stored objects do not tell how these split by their last label, so only their sums are recounted.
SUMMED = {
    "kueue_pending_workloads",
    "kueue_local_queue_pending_workloads",
    "sluiceway_pending_workloads",
    "sluiceway_waiting_workloads",
    "sluiceway_local_queue_waiting_workloads",
}
# The histories have no policies and no admission fair sharing, and skips are not stored. test_series.py has these.
NOT_RECOUNTED = {
    "kueue_admission_cycle_preemption_skips",
    "kueue_pending_scheduling_hashes",
    "kueue_local_queue_admission_fair_sharing_usage",
    "sluiceway_running_workloads_limit",
    "sluiceway_resource_limit",
    "sluiceway_backfill_start_time_seconds",
    "sluiceway_backfill_reserved_resources",
}
GAUGES = [
    family.name
    for table in collector.TABLES
    for family in table.families
    if table.needs_sync and family.type == "gauge" and family.name not in NOT_RECOUNTED
]


def summed(series, key=lambda labels: labels[:-1]):
    sums = Counter()
    for labels, value in series.items():
        sums[key(labels)] += value
    return dict(sums)


def assert_gauges_are_true(world):
    scraped, expected = reading.scrape(world), recount.Recount(world)
    for name in GAUGES:
        series = summed(scraped[name]) if name in SUMMED else scraped[name]
        if name in ("yunikorn_queue_app", "yunikorn_scheduler_application_total"):
            series = {labels: value for labels, value in series.items() if labels[-1] not in ENDS}
        assert reading.nonzero(series) == pytest.approx(reading.nonzero(expected.series[name]), nan_ok=True), name
    for name, body in expected.queues.items():
        pending = summed(scraped["kueue_pending_workloads"])[name,]
        assert body["status"].get("pendingWorkloads", 0) == pending
        assert body["status"].get("admittedWorkloads", 0) == scraped["kueue_admitted_active_workloads"][name,]
        # With several flavors, a workload whose search through them never ends is active too.
        if body["spec"]["queueingStrategy"] == "BestEffortFIFO" and len(body["status"]["flavorsUsage"]) == 1:
            reasons = scraped["sluiceway_waiting_workloads"]
            preemptors, outbid = (reasons.get((name, reason), 0) for reason in ("Preempting", "HeldForAnother"))
            assert preemptors <= scraped["kueue_pending_workloads"][name, "active"] <= preemptors + outbid
    assert {name for (name,) in scraped["kueue_finished_workloads"]} == set(expected.queues)
    assert {name for name, _ in scraped["kueue_local_queue_finished_workloads"]} == set(expected.local_queues)
    for name in expected.queues:
        for status in ("active", "inadmissible"):
            assert scraped["kueue_pending_scheduling_hashes"][name, status] >= 0
            assert (
                scraped["kueue_pending_scheduling_hashes"][name, status]
                <= scraped["kueue_pending_workloads"][name, status]
            )
    assert all(reason != "NotTried" for _, reason in scraped["sluiceway_waiting_workloads"])


@pytest.mark.parametrize(("kind", "seed"), list(itertools.product(KINDS, range(8))))
def test_every_gauge_equals_a_recount(kind, seed):
    history = histories.History(seed, **KINDS[kind])
    world = history.world
    for step, _ in enumerate(history.steps(400), 1):
        if step % 25 == 0:
            # Some victims are slow to stop, so that a recount also meets quota on its way back.
            world.stubborn = {name for name in world.workloads() if history.random.random() < 0.3}
            if step % 150 == 0:
                world.restart()
            world.wait(61)
            assert_gauges_are_true(world)


@pytest.mark.parametrize("seed", range(3))
def test_a_scrape_in_mid_change_adds_up(seed):
    history = histories.History(seed)
    for _ in itertools.islice(history.steps(400), 0, None, 4):
        scraped = reading.scrape(history.world)
        pending = scraped["kueue_pending_workloads"]
        by_local = summed(scraped["sluiceway_pending_workloads"], lambda labels: (labels[0], labels[2]))
        assert reading.nonzero(by_local) == reading.nonzero(pending)
        assert all(value >= 0 for series in scraped.values() for value in series.values())
        live = [each for each in history.world.manager.workloads.values() if each.counted.state not in ENDS]
        assert sum(n for (_, state), n in scraped["yunikorn_queue_app"].items() if state not in ENDS) == len(live)


@pytest.mark.parametrize("seed", range(3))
def test_what_happens_while_a_scrape_is_written_does_not_show_in_it(seed):
    history = histories.History(seed, fair=True)
    steps = history.steps(10_000)
    for _ in range(4):
        manager = history.world.manager
        expected, written = reading.text(manager), []
        for piece in manager.collector.scrape(snapshots.Health()):
            written.append(piece)
            next(steps), next(steps)
        assert "".join(written).split("# HELP process_")[0] == expected.split("# HELP process_")[0]


class LastingQueues(histories.History):
    """Deleting a queue removes its counters."""

    def recreate(self):
        pass


@pytest.mark.parametrize("seed", range(6))
def test_counters_never_fall_and_count_each_stored_change_once(seed):
    history, before = LastingQueues(seed), {}
    world = history.world
    for _ in itertools.islice(history.steps(600), 0, None, 10):
        scraped = reading.scrape(world)
        for name, series in before.items():
            assert all(scraped[name].get(labels, 0) >= value for labels, value in series.items()), name
        before = {name: series for name, series in scraped.items() if _only_rises(name)}
    world.wait(61)
    scraped = reading.scrape(world)

    def total(name):
        return sum(scraped[name].values())

    for twin in ("kueue", "kueue_local_queue"):
        for name in ("quota_reserved_workloads_total", "admitted_workloads_total", "admission_wait_time_seconds_count"):
            assert total(f"{twin}_{name}") == len(world.admissions) > 0
        assert total(f"{twin}_evicted_workloads_total") == world.evictions.total()
    victims = summed(scraped["kueue_evicted_workloads_total"], lambda labels: labels[1]).get("Preempted", 0)
    assert total("kueue_preempted_workloads_total") == victims

    unfinished = [body for body in world.workloads().values() if not driver.holds(body, "Finished")]
    assert total("yunikorn_queue_app") == total("yunikorn_queue_app_total") + len(unfinished)
    assert total("yunikorn_queue_app") == scraped["yunikorn_scheduler_application_submission_total"]["new",]
    pods = scraped["yunikorn_scheduler_container_allocation_attempt_total"]
    assert pods["allocated",] - pods["released",] == scraped["yunikorn_queue_resource"]["root", "allocated", "pods"]


def _only_rises(name):
    family = collector.FAMILIES.get(name)
    return family.type == "counter" if family else name.endswith(("_bucket", "_count", "_sum"))
