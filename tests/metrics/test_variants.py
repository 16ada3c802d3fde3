"""A job counts once, however many flavors it tries."""

from sluiceway.insight.reports import overview
from tests.core import builders
from tests.core.test_other_flavors import PREEMPTS, answer, cluster, full, job, tries
from tests.insight import scenes
from tests.metrics import reading


def totals(world, *names):
    scraped = reading.scrape(world)
    return [sum(scraped[name].values()) for name in names]


def test_a_job_that_runs_does_not_wait_for_the_flavors_that_it_prefers():
    world = full(cluster())
    world.apply(job("late"))
    world.wait(2)
    assert len(tries(world, "w")) == 2
    assert [world.status(kind, "q")["pendingWorkloads"] for kind in ("ClusterQueue", "LocalQueue")] == [1, 1]
    scraped = reading.scrape(world)
    assert reading.nonzero(scraped["kueue_pending_workloads"]) == {("q", "inadmissible"): 1}
    assert totals(world, "kueue_local_queue_pending_workloads", "kueue_unadmitted_workloads") == [1, 1]
    assert sum(world.manager.forest.queues["q"].totals.states.values()) == 4
    (queue,) = (row for row in overview.of(scenes.seen(world)) if row.kind == "ClusterQueue")
    assert (queue.running, queue.waiting) == (3, 1)


def test_nor_while_it_is_yet_to_be_tried_there_or_preempts_there():
    world = cluster(**PREEMPTS)
    world.stubborn.add("first")
    world.apply(job("first", "reserved"), job("w", priority=5))
    assert world.evictions == {"first": 1}
    assert not reading.nonzero(reading.scrape(world)["kueue_pending_workloads"])
    world.apply(builders.policy("q", runTime={"maxSeconds": 9999}))
    world.manager = world.new_manager()
    assert not reading.nonzero(reading.scrape(world)["kueue_pending_workloads"])


def test_a_variant_is_neither_submitted_nor_finished():
    world = cluster(checked=["reserved", "on-demand"])
    world.apply(job("w"))
    answer(world, tries(world, "w")["reserved"], "Ready")
    assert totals(world, "kueue_finished_workloads", "kueue_finished_workloads_total") == [0, 0]
    submissions = reading.scrape(world)["yunikorn_scheduler_application_submission_total"]
    assert reading.nonzero(submissions) == {("new",): 1, ("accepted",): 1}
