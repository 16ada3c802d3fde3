"""Jobs that can resume: who is preempted, who takes turns, and who is moved."""

import pytest

from sluiceway.api import names
from tests.core import builders, driver, racked
from tests.core.builders import owned, policy, queue, workload

TURN = 600
PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}


def resumable(body, checkpoint="10m", restart="0s"):
    said = {names.CHECKPOINT: checkpoint, names.RESTART: restart}
    return owned(driver.merged(body, {"metadata": {"annotations": said}}))


def why_preempted(world, name):
    return [past["reason"] for past in world.status("Workload", name).get("preemptions", [])]


def two_running(older, newer, **rules):
    """They have run for 21 and 8 minutes."""
    world = driver.World(*queue("q", {"cpu": 2}, **PREEMPTS), *([policy("q", **rules)] if rules else []))
    world.apply(older)
    world.wait(13 * 60)
    world.apply(newer)
    world.wait(8 * 60)
    return world


@pytest.mark.parametrize(
    ("older", "newer", "rules", "victim"),
    [
        (("10m", "0s"), None, {}, "newer"),
        (("10m", "0s"), None, {"resumable": {}}, "older"),
        (("OnSIGTERM", "2m"), None, {"resumable": {}}, "older"),
        (("OnSIGTERM", "9m"), None, {"resumable": {}}, "newer"),
        (("11m", "0s"), None, {"resumable": {}}, "newer"),
        (None, None, {"resumable": {"checkpoint": "10m"}}, "older"),
        (("1h", "0s"), None, {"resumable": {"checkpoint": "10m"}}, "newer"),
        (None, ("1h", "99h"), {"resumable": {}}, "newer"),
    ],
)
def test_the_victim_is_the_one_that_loses_least(older, newer, rules, victim):
    declared = {"older": older, "newer": newer}
    bodies = (resumable(workload(name, "q"), *said) if said else workload(name, "q") for name, said in declared.items())
    world = two_running(*bodies, **rules)
    world.apply(workload("urgent", "q", priority=1))
    assert world.running() == {"older", "newer", "urgent"} - {victim}


@pytest.mark.parametrize(("limit", "victim"), [(500, "older"), (600, "newer")])
def test_a_job_near_its_end_is_spared_while_another_will_do(limit, victim):
    newer = workload("newer", "q", maximumExecutionTimeSeconds=limit)
    world = two_running(workload("older", "q"), newer, resumable={})
    world.apply(workload("urgent", "q", priority=1))
    assert world.running() == {"older", "newer", "urgent"} - {victim}
    world.apply(workload("too", "q", priority=1))
    assert world.running() == {"urgent", "too"}


def test_reclaiming_goes_by_least_loss_too():
    reclaims = {"cohortName": "c", "preemption": {"reclaimWithinCohort": "Any"}}
    world = driver.World(*queue("owner", {"cpu": 2}, **reclaims), *queue("q", {"cpu": 0}, **reclaims))
    world.apply(policy("q", resumable={}), resumable(workload("older", "q"), "OnSIGTERM"))
    world.wait(60)
    world.apply(workload("newer", "q"))
    world.wait(60)
    world.apply(workload("mine", "owner"))
    assert world.running() == {"newer", "mine"}


@pytest.mark.parametrize(
    ("own_limit", "can_resume", "runs_for"), [(None, False, 40), (None, True, 14), (40, False, 14), (60, False, 34)]
)
def test_one_that_starts_over_gets_the_whole_of_a_policys_limit_again(own_limit, can_resume, runs_for):
    world = driver.World(*queue("q", {"cpu": 1}, **PREEMPTS), policy("q", runTime={"maxSeconds": 40}))
    body = workload("job", "q", **({"maximumExecutionTimeSeconds": own_limit} if own_limit else {}))
    world.apply(resumable(body) if can_resume else owned(body))
    world.wait(25)
    world.apply(workload("urgent", "q", priority=1))
    world.finish("urgent")
    world.wait(runs_for - 1)
    assert world.running() == {"job"}
    world.wait(1)
    assert not world.running()


def taking_turns(cpus=1, **spec):
    rules = policy("q", resumable={"turnSeconds": TURN})
    return driver.World(*queue("q", {"cpu": cpus}, **spec), rules, **driver.PATIENT)


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("within", ["Never", "LowerOrNewerEqualPriority"])
def test_two_long_jobs_take_ever_longer_turns(within, restarts):
    world = taking_turns(preemption={"withinClusterQueue": within})
    world.apply(resumable(workload("a", "q")), resumable(workload("b", "q")))
    seen = ""
    for _ in range(24):
        seen += "".join(world.running())
        if restarts:
            world.restart()
        world.wait(TURN)
    assert seen == "a" + 16 * "b" + 7 * "a"
    assert set(why_preempted(world, "a")) == {"TakingTurns"}


@pytest.mark.parametrize(
    ("checkpoint", "restart", "seconds"), [("OnSIGTERM", "1m", 660), ("4m", "0s", 720), ("30m", "2m", 1920)]
)
def test_a_turn_ends_at_a_checkpoint(checkpoint, restart, seconds):
    world = taking_turns()
    world.apply(resumable(workload("a", "q"), checkpoint, restart), resumable(workload("b", "q")))
    world.wait(seconds - 2)
    assert world.running() == {"a"}
    world.wait(1)
    assert world.running() == {"b"}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (workload("a", "q"), resumable(workload("b", "q"))),
        (resumable(workload("a", "q")), workload("b", "q")),
        (resumable(workload("a", "q", priority=1)), resumable(workload("b", "q"))),
        (resumable(workload("a", "q")), resumable(workload("b", "q"), "999h")),
        (racked.owned(resumable(workload("a", "q")), "Pod"), resumable(workload("b", "q"))),
    ],
    ids=[
        "the first has not agreed",
        "the second has not",
        "the first has a higher priority",
        "the second never saves",
        "the first is a single Pod",
    ],
)
def test_no_turn_is_taken(first, second):
    world = taking_turns()
    world.apply(first, second)
    world.wait(20 * TURN)
    assert world.running() == {"a"} and not why_preempted(world, "a")


def test_jobs_of_about_one_length_do_not_displace_each_other():
    world = taking_turns()
    world.apply(resumable(workload("a", "q")), resumable(workload("b", "q")))
    world.wait(TURN + 4 * TURN)
    assert world.running() == {"b"} and not why_preempted(world, "b")


def two_teams():
    """Each only borrows, and `long` has had its turn."""
    reclaims = {"cohortName": "c", "preemption": {"reclaimWithinCohort": "Any"}}
    world = driver.World(*queue("owner", {"cpu": 2}, **reclaims), **driver.PATIENT)
    for name in ("q", "other"):
        world.apply(*queue(name, {"cpu": 0}, **reclaims), policy(name, resumable={"turnSeconds": TURN}))
    world.apply(resumable(workload("long", "q")))
    world.wait(TURN + 100)
    return world


def test_reclaiming_takes_one_that_has_had_its_turn_first():
    world = two_teams()
    world.apply(resumable(workload("short", "other")), workload("mine", "owner"))
    world.finish("mine")
    world.apply(workload("again", "owner"))
    assert world.running() == {"short", "again"}


def test_borrowed_quota_goes_to_the_head_that_has_run_least():
    world = two_teams()
    world.apply(workload("mine", "owner"), workload("too", "owner"))
    world.apply(resumable(workload("short", "other")))
    world.finish("mine")
    assert world.running() == {"too", "short"}


def test_one_that_gave_way_stays_ahead_of_newer_ones_that_take_no_turns():
    world = taking_turns()
    world.apply(resumable(workload("long", "q")))
    world.wait(4 * TURN)
    world.apply(workload("plain", "q"), resumable(workload("short", "q")))
    assert world.running() == {"short"}
    world.finish("short")
    assert world.running() == {"long"}


def test_one_that_takes_no_turns_stays_ahead_of_all_newer_ones():
    world = taking_turns()
    world.apply(workload("first", "q"), workload("plain", "q"), resumable(workload("short", "q")))
    world.finish("first")
    assert world.running() == {"plain"}


def scattered(*, gpus=4, quota=99, can_resume=True, priority=0, **request):
    """Each of two nodes is half full, with a job that was placed beside one that has ended."""
    rules = policy("q", resumable={"makeRoom": True})
    world = racked.cluster(*racked.nodes("a1 a2"), rules, quotas={"racked": {"gpu": quota}})
    small = racked.job("small", 1, gpus, priority=priority, **request)
    world.apply(resumable(small) if can_resume else owned(small), racked.job("ended", 1, 8 - gpus, on="a1"))
    world.apply(racked.job("fixed", 1, 4, on="a2"))
    world.finish("ended")
    assert racked.where(world, "small") == {"a1": 1}
    return world


def test_a_job_is_moved_to_free_a_node():
    world = scattered()
    world.apply(racked.job("whole", 1, 8))
    assert (racked.where(world, "whole"), racked.where(world, "small")) == ({"a1": 1}, {"a2": 1})
    assert why_preempted(world, "small") == ["MakingRoom"]


def test_a_peer_is_moved_where_jobs_take_turns_too():
    world = scattered()
    world.patch("QueuePolicy", "q", {"spec": {"resumable": {"turnSeconds": TURN}}})
    world.apply(resumable(racked.job("whole", 1, 8)))
    assert why_preempted(world, "small") == ["MakingRoom"]


def test_jobs_that_could_go_nowhere_do_not_use_up_the_tries():
    """The halves are cheaper to stop than the singles, and only single GPUs are free."""
    world = racked.cluster(policy("q", resumable={"makeRoom": True}), quotas={"racked": {"gpu": 999}})
    for number in range(6):
        world.apply(*racked.nodes(f"a{number}"), *(resumable(racked.job(f"{h}{number}", 1, 4)) for h in "xy"))
    world.apply(*racked.nodes("b1"), *(resumable(racked.job(f"single{number}", 1, 1)) for number in range(8)))
    world.apply(*racked.nodes(" ".join(f"c{number}" for number in range(8)), 1))
    world.apply(racked.job("whole", 1, 8))
    assert racked.where(world, "whole") == {"b1": 1}


@pytest.mark.parametrize(("rules", "starts"), [({}, False), ({"resumable": {}}, True)], ids=["as Kueue", "by place"])
def test_a_team_gets_a_node_back_though_the_newest_borrowers_are_scattered(rules, starts):
    reclaims = {"cohortName": "c", "preemption": {"reclaimWithinCohort": "Any"}}
    world = racked.cluster(*racked.nodes("a1 a2"), quotas={"racked": {"gpu": 8}}, **reclaims)
    world.apply(builders.cluster_queue("other", {"racked": {"gpu": 8}}, **reclaims), builders.local_queue("other"))
    if rules:
        world.apply(policy("q", **rules))
    for name, node in (("old1", "a1"), ("old2", "a2"), ("new1", "a1"), ("new2", "a2")):
        world.apply(driver.merged(racked.job(name, 1, 4, on=node), {"spec": {"queueName": "other"}}))
        world.wait(60)
    world.apply(racked.job("whole", 1, 8))
    assert world.running() == ({"whole", "old1", "new1"} if starts else {"old1", "old2", "new1", "new2"})


@pytest.mark.parametrize("why_not", [{"can_resume": False}, {"gpus": 5}, {"on": "a1"}, {"quota": 15}, {"priority": 1}])
def test_no_job_is_moved(why_not):
    world = scattered(**why_not)
    world.apply(racked.job("whole", 1, 8))
    assert world.running() == {"small", "fixed"} and not why_preempted(world, "small")


@pytest.mark.parametrize(("quota", "more_nodes"), [(99, ""), (16, "b1")], ids=["its place", "its quota"])
def test_nobody_takes_what_a_moved_job_needs_while_it_stops(quota, more_nodes):
    world = scattered(quota=quota)
    world.stubborn = {"small"}
    world.apply(*racked.nodes(more_nodes, 4), racked.job("whole", 1, 8))
    world.apply(racked.job("late", 1, 4))
    world.let_stop("small")
    assert world.running() == {"whole", "small", "fixed"}


def test_a_move_that_is_called_off_leaves_nothing_kept():
    world = scattered(quota=16)
    world.stubborn = {"small"}
    world.apply(racked.job("whole", 1, 8))
    racked.remove(world, "Workload", "whole")
    world.let_stop("small")
    world.apply(racked.job("late", 2, 4))
    assert world.running() == {"small", "fixed", "late"}


def at_own_risk(**passer):
    """`large` has waited long enough, and then `passer` has gone past it."""
    rules = policy("q", backfill={"reserveAfterSeconds": 60, "atOwnRisk": True})
    world = driver.World(*queue("q", {"cpu": 4}), rules, workload("first", "q", 2), **driver.PATIENT)
    world.apply(workload("large", "q", 4))
    world.wait(passer.pop("after", 59))
    world.apply(builders.owned(workload("passer", "q", 2, **passer)))
    assert world.running() == {"first", "passer"}
    return world


@pytest.mark.parametrize("restarts", [False, True])
def test_one_that_went_past_gives_way_only_when_that_helps(restarts):
    world = at_own_risk()
    world.wait(9999)
    if restarts:
        world.restart()
    assert world.running() == {"first", "passer"}
    world.finish("first")
    assert world.running() == {"large"} and why_preempted(world, "passer") == ["HeldQuotaNeeded"]


@pytest.mark.parametrize("passer", [{"after": 58}, {"priority": 1}, {"maximumExecutionTimeSeconds": 100}])
def test_who_runs_at_no_risk(passer):
    world = at_own_risk(**passer)
    world.wait(95)
    world.finish("first")
    assert world.running() == {"passer"}


def test_one_that_lost_its_turn_takes_nothing_from_those_that_started_while_it_ran():
    rules = policy("q", backfill={"reserveAfterSeconds": 60, "atOwnRisk": True}, resumable={"turnSeconds": TURN})
    world = driver.World(*queue("q", {"cpu": 2}), rules, resumable(workload("long", "q")), **driver.PATIENT)
    world.wait(TURN)
    world.apply(owned(workload("plain", "q")), resumable(workload("short", "q")))
    assert world.running() == {"plain", "short"} and not why_preempted(world, "plain")


@pytest.mark.parametrize(("can_resume", "is_held"), [(True, False), (False, True)])
def test_runs_whose_work_is_kept_are_no_part_of_a_wait(can_resume, is_held):
    world = driver.World(*queue("q", {"cpu": 2}, **PREEMPTS), policy("q", backfill={"reserveAfterSeconds": 500}))
    long = workload("long", "q", 2)
    world.apply(resumable(long) if can_resume else owned(long))
    world.wait(900)
    world.apply(workload("urgent", "q", priority=1))
    world.apply(workload("small", "q"))
    assert ("small" not in world.running()) == is_held
