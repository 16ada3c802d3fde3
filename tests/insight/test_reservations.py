"""What `explain`, the estimate, the lists, the usage report and snapshots know of Reservations."""

import json

import pytest

from sluiceway.api import days, names
from sluiceway.insight.reports import overview, reservations, usage
from sluiceway.simulation import replays, snapshots
from tests.core import driver, reserved
from tests.core.reserved import HOUR, LEAD, job, reservation, resumable, teams, until
from tests.insight import scenes


def paper(**spec):
    return reservation("paper", HOUR, 3 * HOUR, 8, **{"clusterQueues": ["vision"]} | spec)


def test_explain_says_what_would_get_a_job_past_it_and_when_it_starts():
    world = teams(paper(), job("long", "speech", 12))
    explained = scenes.explain(world, "long", estimates=True)
    assert (explained.workload.cause, explained.workload.estimated_start.time) == ("Reservation", reserved.at(3 * HOUR))
    assert names.AT_OWN_RISK in scenes.advice(explained)
    assert names.CHECKPOINT in scenes.advice(explained)
    (limit,) = (remedy.value for remedy in explained.remedies if remedy.action == "SetRunTime")
    world.edit("Workload", "long", maximumExecutionTimeSeconds=limit + 1)
    assert not world.running()
    world.edit("Workload", "long", maximumExecutionTimeSeconds=limit)
    assert world.running() == {"long"}


def test_explain_tells_a_running_job_of_its_eviction_and_one_that_is_named_of_its_start():
    world = teams(job("long", "speech", 12), paper(), job("big", "vision", 8))
    assert f"it is evicted at {reserved.at(HOUR - LEAD)}" in " ".join(scenes.explain(world, "long").notes)
    assert scenes.explain(world, "big", estimates=True).workload.estimated_start.time == reserved.at(HOUR)
    until(world, HOUR)
    assert "8 gpu of what it holds are reserved" in " ".join(scenes.explain(world, "big").notes)


def test_an_estimate_ends_although_it_repeats_for_ever():
    world = teams(
        paper(repeat={"every": "Day", "timeZone": "UTC"}),
        resumable(job("endless", "text", 16)),
        job("long", "speech", 12),
    )
    assert scenes.explain(world, "long", estimates=True).workload.estimated_start.time is None


def test_the_lists_show_it_and_queues_name_no_user():
    world = teams(job("long", "speech", 12), paper(users=["ann"]))
    seen = scenes.seen(world)
    (row,) = reservations.report(seen).items
    assert (row.phase, [one.job for one in row.in_the_way]) == ("Upcoming", ["job/long"])
    (sentence,) = next(queue for queue in overview.of(seen) if queue.name == "text").reservations
    assert sentence.startswith("paper has 8 gpu of flavor default for 1 user in vision from")


@pytest.mark.parametrize("upset", [None, "restart", "edit a queue", "stand down"])
def test_used_and_idle_hours_are_counted_once(upset):
    world = teams(paper(), job("theirs", "vision", 6, seconds=HOUR // 2), configuration=driver.USAGE)
    for moment in range(HOUR, 4 * HOUR + 1, 900):
        until(world, moment)
        world.wait(5)
        world.write_usage()
        world.wait(100)
        if upset == "restart":
            world.restart()
        elif upset == "edit a queue":
            world.edit("ClusterQueue", "text", fairSharing={"weight": moment})
        elif upset == "stand down":
            world.manager.stand_down()
            world.manager.lead()
        world.settle()
    today = days.of(world.now)
    report = usage.report(world.manager.ledger.stored(), usage.Period(today - 1, today), ["local_queue"], {}, world.now)
    assert [(row.reservation, row.used_hours, row.idle_hours) for row in report.reservations] == [("paper", 3, 13)]
    assert [(row.local_queue, row.hours) for row in report.items] == [("team/vision", 3)]


def test_a_deleted_one_keeps_its_hours_and_gains_none():
    world = teams(paper(), configuration=driver.USAGE)
    until(world, 2 * HOUR)
    world.delete("Reservation", "paper")
    world.settle()
    until(world, 5 * HOUR)
    world.write_usage()
    world.restart()
    today = days.of(world.now)
    (row,) = usage.report(world.manager.ledger.stored(), usage.Period(today - 1, today), [], {}, world.now).reservations
    assert (row.used_hours, row.idle_hours) == (0, 8)


def test_a_snapshot_keeps_all_that_it_goes_by():
    world = teams(
        paper(), reserved.at_own_risk(job("risky", "speech", 12, grace=200)), job("big", "vision", 8, seconds=60)
    )
    taken = snapshots.take(list(world.objects.values()), world.config, world.now)
    trace, setup = snapshots.read(json.dumps(taken).encode())
    runs = {job.record.name: job.runs for job in replays.from_present(trace.present, setup).jobs}
    assert [run.start - driver.START for run in runs["big"]] == [HOUR]
    assert (runs["risky"][0].end - driver.START, runs["risky"][1].start - driver.START) == (HOUR - 210, 3 * HOUR)
