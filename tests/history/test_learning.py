"""Predictions go by the history, also in a process that has seen none of its jobs."""

import contextlib
import json

import pytest

from sluiceway.core import run_time
from sluiceway.history import learning, storing
from sluiceway.history.database import Database
from sluiceway.simulation import estimate, snapshots
from tests.core import builders as make
from tests.core import driver, test_history


def job(name, user, cpu=2):
    return test_history.job(name, cpu, {"annotations": {"sluiceway.dev/submitter": user}})


@pytest.fixture
def summary(tmp_path):
    """Ada's jobs take about 1,000 s, and Bob's take 300."""
    world = test_history.World(*make.queue("q", {"cpu": 2}))
    for number, (user, seconds) in enumerate([("ada", 900), ("bob", 300), ("ada", 1000), ("ada", 5000)]):
        world.apply(job(f"j{number}", user))
        world.wait(seconds)
        world.finish(f"j{number}")
        world.hand_over()
    world.apply(job("cancelled", "bob"))
    world.vacate("cancelled")
    world.hand_over()
    with contextlib.closing(Database(str(tmp_path / "history.db"))) as database:
        database.migrate()
        storing.store(database, list(world.recorded.values()))
        with database.reading() as connection:
            found = learning.summary(connection, int(world.now))
    assert "ada" not in str(found) and make.NAMESPACE not in str(found)
    return make.manifest("RunTimeSummary", "history", spec={"clusterQueues": json.loads(json.dumps(found))})


@pytest.mark.parametrize(("user", "seconds"), [("ada", 1000), ("bob", 300), ("new", 1000)])
def test_estimates_and_snapshots_go_by_it(summary, user, seconds):
    world = driver.World(*make.queue("q", {"cpu": 2}), job("runs", user), **driver.PATIENT)
    started = world.now
    world.apply(job("waits", "bob"))

    def start():
        (found,) = estimate.starts(list(world.objects.values()), world.config, world.now).values()
        return found.start

    assert start() is None
    world.apply(summary)
    assert start() == started + seconds
    taken = snapshots.take(list(world.objects.values()), world.config, world.now)
    trace, _ = snapshots.read(json.dumps(taken).encode())
    assert [needed for _, needed in trace.present.workloads] == [seconds, 300]


@pytest.mark.parametrize("comes_first", [True, False])
def test_backfill_goes_by_it_after_a_restart(summary, comes_first):
    policy = make.policy("q", backfill={"reserveAfterSeconds": 0, "predictRunTimes": True})
    others = *make.queue("q", {"cpu": 1}), policy, job("a", "ada")
    world = driver.World(*(summary, *others) if comes_first else (*others, summary), **driver.PATIENT)

    def predicted():
        return run_time.predicted(world.manager.forest.queues["q"], world.manager.named(make.NAMESPACE, "a").record)

    world.restart()
    assert predicted() == 1000
    world.delete("RunTimeSummary", "history")
    world.settle()
    assert predicted() is None


def test_many_run_times_are_thinned_to_their_quantiles():
    assert learning._evenly([7, 9]) == (7, 9)
    assert learning._evenly(list(range(2400))) == tuple(range(50, 2400, 100))
