"""Replaying what the history has."""

import random

import pytest

from sluiceway.api import job_records, models
from sluiceway.api.job_records import State
from sluiceway.simulation import recorded, replays, setups, summaries
from tests.core import builders as make
from tests.core import test_history
from tests.history.samples import GPU, START, job

NOW = START + 10_000


def queues(cpus):
    return make.queue("q", {"cpu": cpus}, **test_history.PREEMPTS)


def replay(seen, cpus):
    documents = [body | {"apiVersion": "kueue.x-k8s.io/v1beta2"} for body in (make.flavor(), *queues(cpus))]
    return replays.run(seen.trace, setups.Setup().with_documents(documents))


@pytest.mark.parametrize("seed", range(3))
def test_a_recorded_run_replays_with_the_waits_that_were_seen_and_more_quota_shortens_them(seed):
    pick = random.Random(seed)
    world = test_history.World(*queues(8))
    began = int(world.now)
    needs = {}
    since = {}
    while len(needs) < 25 or world.running():
        if len(needs) < 25 and world.now % 7 == 0:
            name = f"j{len(needs)}"
            needs[name] = 7 * pick.randint(1, 9) + 3
            world.create(test_history.job(name, pick.randint(1, 4), priority=pick.randrange(2)))
        world.finish(*(name for name in world.running() if world.now - since[name] >= needs[name]))
        since = {name: since.get(name, world.now) for name in world.running()}
        world.hand_over()
        world.wait(1)
    seen = recorded.of(world.recorded.values(), began, int(world.now))
    assert {submission.name: submission.run_seconds for submission in seen.trace.jobs} == needs
    error = recorded.error(seen, replay(seen, 8))
    assert (error.jobs, error.never_started, error.mean_error) == (25, 0, 0)
    assert error.seen_mean > 10
    (with_more,) = summaries.of([replay(seen, 64)])
    assert with_more.waits.longest == 0
    assert recorded.error(seen, replay(seen, 64)).mean_error == error.seen_mean


def test_a_period_begins_with_what_ran_and_waited_then():
    never_ran = (models.Span(start=START, end=START + 500, cause="NeverFits"),)
    jobs = [
        job("inside", START + 300, wait=20, run=50),
        job("waited", START - 50, wait=400, run=70),
        job("ran", START, wait=10, run=200),
        job("runs", START + 400, wait=0, run=None),
        job("never", state=State.DELETED, spans=never_ran),
    ]
    seen = recorded.of(jobs, START + 100, NOW)
    assert [(found.name, found.submit - START, found.run_seconds) for found in seen.trace.jobs] == [
        ("ran", 99, 110),
        ("waited", 100, 70),
        ("inside", 300, 50),
        ("runs", 400, 9600),
    ]
    assert seen.waits == [None, None, 20, 0]
    assert sorted(seen.trace.remarks.values()) == [1, 1]


def test_a_job_that_resumed_needs_its_last_run_and_what_it_had_saved():
    run = {"cluster_queue": "cq", "usage": {"a100": {GPU: 1}}}
    evicted = models.SpanEviction(reason="Preempted", lost_seconds=10)
    spans = (
        models.Span(start=START, end=START + 500, cause="Deactivated"),
        models.Span(index=1, start=START + 500, end=START + 570, eviction=evicted, **run),
        models.Span(index=2, start=START + 570, end=START + 600, ran_on=True, **run),
        models.Span(index=3, start=START + 600, end=START + 610, **run),
    )
    wish = job_records.PodSet(name="main", count=2, topology=models.TopologyRequest(required="rack"))
    seen = recorded.of([job("a", spans=spans, pod_sets=(wish,))], START, NOW)
    (found,) = seen.trace.jobs
    assert (found.submit, found.run_seconds, seen.waits) == (START + 500, 100, [0])
    assert (found.pod_sets[0].count, found.pod_sets[0].topology.required) == (2, "rack")


def test_the_jobs_of_a_sweep_arrive_as_its_limit_let_them():
    spans = (
        models.Span(start=START, end=START + 500, cause="SweepLimit"),
        models.Span(index=1, start=START + 500, end=START + 520, cause="InsufficientQuota"),
        models.Span(index=2, start=START + 520, end=START + 600, cluster_queue="cq", usage={"a100": {GPU: 1}}),
    )
    seen = recorded.of([job("a", spans=spans)], START, NOW)
    assert (seen.trace.jobs[0].submit, seen.waits) == (START + 500, [20])
