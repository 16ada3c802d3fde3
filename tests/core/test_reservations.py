"""Reservations of quota: before, during and after, and beside the other rules."""

import pytest

from sluiceway.api import limits, names
from sluiceway.core import caps
from tests.core import builders, driver, reserved
from tests.core.reserved import HOUR, LEAD, at_own_risk, cause, job, reservation, resumable, teams, until

PREEMPTS = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}
DAILY = {"every": "Day", "timeZone": "UTC"}


def paper(gpus=8, start=HOUR, end=3 * HOUR, **spec):
    return reservation("paper", start, end, gpus, **{"clusterQueues": ["vision"]} | spec)


def active(gpus=8, **spec):
    return paper(gpus, start=0, **spec)


@pytest.fixture(params=["few queues", "many queues"], autouse=True)
def _any_size_of_tree(request, monkeypatch):
    if request.param == "many queues":
        monkeypatch.setattr(caps, "FEW_QUEUES", 1)


def test_those_named_use_it_beyond_their_quota_and_nobody_else_does():
    world = teams(
        active(), job("others", "speech", 9), job("big", "vision", 12), job("rest", "text", 4), job("more", "text", 1)
    )
    assert world.running() == {"big", "rest"}
    assert (cause(world, "others"), cause(world, "more")) == ("Reservation", "Reservation")
    assert reserved.status(world, "paper")["reserved"] == [
        {"flavor": "default", "resource": "gpu", "total": "8", "used": "8"}
    ]


def test_a_job_too_large_for_its_queue_waits_for_the_start():
    world = teams(paper(), job("big", "vision", 8), job("huge", "vision", 13), job("small", "vision", 1, seconds=60))
    assert (cause(world, "big"), cause(world, "huge")) == ("Reservation", "NeverFits")
    until(world, HOUR - 1)
    assert world.admissions == ["small"]
    until(world, HOUR)
    assert world.running() == {"big"}


@pytest.mark.parametrize(
    ("workload", "starts"),
    [
        (job("w", "speech", 12), False),
        (job("w", "speech", 8), True),
        (job("w", "speech", 12, seconds=HOUR - LEAD - 2), True),
        (job("w", "speech", 12, seconds=HOUR - LEAD - 1), False),
        (job("w", "speech", 12, seconds=HOUR - 600, grace=600), False),
        (resumable(job("w", "speech", 12)), True),
        (at_own_risk(job("w", "speech", 12)), True),
    ],
)
def test_who_may_use_it_until_the_start(workload, starts):
    world = teams(paper(), workload)
    assert bool(world.running()) == starts
    assert starts or "Reservation paper needs gpu of flavor default from" in world.reason("w")
    until(world, 3 * HOUR)
    assert world.admissions[0] == "w"


def test_what_is_in_the_way_is_named_and_evicted_in_time_for_its_grace_period():
    running = (
        resumable(job("slow", "speech", 4, grace=120)),
        job("firm", "text", 6),
        at_own_risk(job("quick", "speech", 4)),
    )
    world = teams(*running, job("ends", "vision", 2, seconds=600), paper())
    listed = reserved.status(world, "paper")["inTheWay"]
    assert [(one["job"], one.get("resumes", False), one["evictAt"]) for one in listed] == [
        ("job/slow", True, reserved.at(HOUR - 130)),
        ("job/quick", False, reserved.at(HOUR - LEAD)),
    ]
    for moment, evicted in ((131, set()), (130, {"slow"}), (LEAD + 1, {"slow"}), (LEAD, {"slow", "quick"})):
        until(world, HOUR - moment)
        assert world.evictions.keys() - {"ends"} == evicted
    assert driver.condition(world.workload("slow"), "Preempted")["reason"] == "Reservation"
    until(world, 3 * HOUR - 1)
    assert (world.running(), world.evictions["slow"], world.evictions["quick"]) == ({"firm"}, 1, 1)
    until(world, 3 * HOUR)
    assert world.running() == {"firm", "slow", "quick"}


def test_no_grace_period_counts_for_more_than_preempted_pods_get():
    world = teams(job("stubborn", "speech", 12, grace=10**6), paper())
    assert reserved.status(world, "paper")["inTheWay"][0]["evictAt"] == reserved.at(HOUR - 310)


def test_borrowers_go_first_and_no_more_than_must():
    world = teams(
        job("a", "speech", 5), job("b", "speech", 4), job("own", "text", 3), job("tiny", "speech", 1), paper()
    )
    until(world, HOUR)
    assert world.running() == {"a", "own"}


def test_running_jobs_of_those_named_move_into_it():
    world = teams(job("theirs", "vision", 4), job("others", "speech", 8), paper(), job("next", "vision", 4))
    until(world, HOUR)
    assert (world.running(), world.evictions) == ({"theirs", "others", "next"}, {})


def test_those_named_may_start_long_jobs_on_it_beforehand():
    world = teams(paper(), job("others", "speech", 8), job("theirs", "vision", 4), job("third", "text", 1))
    assert world.running() == {"others", "theirs"}


def test_the_total_holds_while_those_in_the_way_are_slow_to_stop():
    world = teams(job("slow", "speech", 12))
    world.stubborn.add("slow")
    world.apply(active(), job("small", "vision", 4), job("big", "vision", 8))
    assert world.running() == {"small"}
    world.let_stop("slow")
    assert world.running() == {"small", "big"}


def test_lending_limits_keep_nothing_from_it():
    world = teams(
        job("a", "speech", 6),
        job("b", "text", 6),
        active(),
        job("big", "vision", 8),
        quotas={"vision": (4, 0, 0), "speech": (6, 0, 0), "text": (6, 0, 0)},
    )
    assert world.running() == {"a", "big"}


def test_maintenance_is_for_nobody():
    world = teams(job("a", "vision", 4), reservation("down", 0, HOUR, 16), job("b", "text", 1))
    assert not world.running()
    assert "Reservation down (maintenance) has set gpu of flavor default aside until" in world.reason("b")
    until(world, HOUR)
    assert world.running() == {"a", "b"}


@pytest.mark.parametrize("strategy", ["BestEffortFIFO", "StrictFIFO"])
def test_a_user_gets_it_in_any_queue_and_past_a_blocked_head(strategy):
    waiting = (
        job("runs", "speech", 6, user="bob"),
        job("head", "speech", 6, user="bob"),
        job("hers", "speech", 6, user="ann"),
    )
    world = teams(
        active(clusterQueues=[], users=["ann"]), *waiting, job("too", "text", 2, user="ann"), queueingStrategy=strategy
    )
    assert world.running() == {"runs", "hers", "too"}


def test_users_beside_queues_are_named_only_there():
    jobs = (
        job("bobs", "vision", 8, user="bob"),
        job("elsewhere", "text", 9, user="ann"),
        job("hers", "vision", 8, user="ann"),
    )
    world = teams(active(users=["ann"]), *jobs)
    assert (world.running(), cause(world, "bobs")) == ({"hers"}, "NeverFits")


def test_a_strict_head_that_must_wait_for_its_end_lets_short_jobs_pass():
    world = teams(
        paper(), job("head", "speech", 12), job("short", "speech", 12, seconds=600), queueingStrategy="StrictFIFO"
    )
    assert world.running() == {"short"}


def test_devices_bring_their_share_of_cpu():
    quotas = {"vision": {"gpu": (4, 0), "cpu": (40, 0)}, "speech": {"gpu": 12, "cpu": 120}}
    world = teams(
        active(), job("cpus", "speech", {"cpu": 81}), job("big", "vision", {"gpu": 8, "cpu": 80}), quotas=quotas
    )
    assert world.running() == {"big"}
    world.edit("Reservation", "paper", resources={"cpu": 0})
    assert [one["resource"] for one in reserved.status(world, "paper")["reserved"]] == ["gpu"]


def test_it_lends_only_to_those_that_give_way_and_takes_back_what_is_needed():
    lent = [resumable(job(f"lent{number}", "text", 4)) for number in (1, 2)]
    policy = builders.policy("text", runTime={"minSeconds": HOUR})
    world = teams(policy, active(lendWhileIdle=True), job("firm", "speech", 8), job("no", "speech", 1), *lent)
    assert world.running() == {"firm", "lent1", "lent2"}
    world.apply(job("theirs", "vision", 3))
    assert world.running() == {"firm", "lent1", "theirs"}
    assert driver.condition(world.workload("lent2"), "Preempted")["reason"] == "Reservation"
    world.finish("theirs")
    assert world.running() == {"firm", "lent1", "lent2"}


def test_nobody_is_evicted_at_the_start_of_one_that_lends():
    world = teams(resumable(job("lent", "text", 16)), paper(lendWhileIdle=True))
    until(world, 2 * HOUR)
    assert not world.evictions


@pytest.mark.parametrize("configuration", [driver.PATIENT, driver.PATIENT | driver.FAIR])
def test_what_it_covers_is_not_borrowed_and_the_others_still_reclaim_from_each_other(configuration):
    running = job("theirs", "vision", 8), job("b1", "speech", 4), job("b2", "speech", 4)
    world = teams(
        active(), *running, job("own", "text", 4, priority=9), preemption=PREEMPTS, configuration=configuration
    )
    assert world.running() == {"theirs", "b1", "own"}


def test_priorities_count_within_it():
    running = job("others", "speech", 8), job("low1", "vision", 4), job("low2", "vision", 4)
    world = teams(active(), *running, preemption={"withinClusterQueue": "LowerPriority"})
    world.stubborn.add("low2")
    world.apply(job("high", "vision", 8, priority=9))
    assert world.running() == {"others"}
    world.let_stop("low2")
    assert (world.running(), world.evictions) == ({"others", "high"}, {"low1": 1, "low2": 1})


def test_a_preemptor_that_outlasts_the_start_evicts_those_that_do_too():
    running = job("firm", "speech", 8), job("short", "speech", 8, seconds=600)
    world = teams(
        paper(), *running, job("high", "speech", 8, priority=9), preemption=PREEMPTS, quotas={"vision": 0, "speech": 16}
    )
    assert world.running() == {"short", "high"}


def test_a_preemptor_does_not_spare_its_victims_merely_because_the_quota_is_free():
    world = teams(paper(), job("low", "speech", 8), preemption=PREEMPTS, quotas={"vision": 0, "speech": 16})
    world.create(job("high", "speech", 8, priority=9))
    world.deliver()
    world.decide()
    world.manager.mark_dirty(world.manager.forest.queues["speech"], freed=True)
    world.settle()
    assert world.running() == {"high"}


def test_backfill_holds_nothing_for_a_job_that_it_keeps_out():
    policy = builders.policy("speech", backfill={"reserveAfterSeconds": 0})
    world = teams(policy, active(), job("big", "speech", 12), job("small", "speech", 4))
    assert world.running() == {"small"}


def test_backfill_holds_its_quota_for_a_large_job_of_those_named():
    policy = builders.policy("vision", backfill={"reserveAfterSeconds": 0})
    running = job("others", "speech", 8), job("first", "vision", 4, seconds=600)
    world = teams(
        policy,
        active(),
        *running,
        job("big", "vision", 8),
        job("long", "vision", 2),
        job("short", "vision", 2, seconds=60),
    )
    assert (world.running(), cause(world, "long")) == ({"others", "first", "short"}, "HeldForAnother")
    until(world, 700)
    assert "big" in world.running()


def test_limits_still_apply_to_those_named():
    policy = builders.policy("vision", limits={"queue": {"runningWorkloads": 1}})
    world = teams(policy, active(), job("one", "vision", 1), job("two", "vision", 1))
    assert cause(world, "two") == "LimitReached"


def test_a_job_whose_checks_may_take_any_time_does_not_count_as_short():
    check = builders.manifest("AdmissionCheck", "c", spec={"controllerName": "x"})
    world = teams(check, paper(), admissionChecksStrategy={"admissionChecks": [{"name": "c"}]})
    world.set_condition("AdmissionCheck", "c", "Active")
    world.apply(job("short", "speech", 12, seconds=60))
    assert cause(world, "short") == "Reservation"


@pytest.mark.parametrize(("at_end", "left"), [("Continue", {"a", "b", "c"}), ("Evict", {"a"})])
def test_at_the_end(at_end, left):
    world = teams(active(atEnd=at_end), *(job(name, "vision", 4) for name in "abc"))
    until(world, 3 * HOUR - 1)
    assert not world.evictions
    until(world, 4 * HOUR)
    assert (world.running(), reserved.status(world, "paper")["phase"]) == (left, "Ended")


@pytest.mark.parametrize("change", ["delete", "shrink", "postpone", "give away"])
def test_an_edit_under_its_jobs_evicts_only_for_somebody_else(change):
    world = teams(active(), job("big", "vision", 12), job("waits", "speech", 8))
    if change == "delete":
        world.delete("Reservation", "paper")
    else:
        specs = {
            "shrink": {"resources": {"gpu": 1}},
            "postpone": {"start": reserved.at(HOUR)},
            "give away": {"clusterQueues": ["speech"]},
        }
        world.patch("Reservation", "paper", {"spec": specs[change]})
    world.wait(60)
    assert world.running() == ({"waits"} if change == "give away" else {"big"})


def test_one_follows_another_with_no_evictions_in_circles():
    later = reservation("later", 3 * HOUR, 4 * HOUR, 16, clusterQueues=["text"])
    world = teams(active(), later, job("first", "vision", 8), job("second", "text", 16))
    assert world.running() == {"first"}
    until(world, 3 * HOUR)
    assert (world.running(), world.evictions) == ({"second"}, {"first": 1})


def test_it_repeats():
    world = teams(paper(repeat=DAILY), resumable(job("lent", "text", 16)), job("firm", "speech", 9))
    until(world, 72 * HOUR)
    assert (world.running(), world.evictions) == ({"lent"}, {"lent": 3})
    assert reserved.status(world, "paper")["start"] == reserved.at(73 * HOUR)


@pytest.mark.parametrize("moment", [HOUR - LEAD - 1, HOUR - LEAD, HOUR - 1, HOUR, HOUR + 1, 3 * HOUR])
def test_a_new_leader_at_any_moment_does_the_same(moment):
    world = teams(job("firm", "text", 6), resumable(job("lent", "speech", 10)), paper(), job("big", "vision", 10))
    until(world, moment - 1)
    world.now += 1
    world.restart()
    world.settle()
    for uid, workload in world.manager.workloads.items():
        if workload.charge and moment < 3 * HOUR:
            world.manager.recheck(uid)
    until(world, 4 * HOUR)
    assert (world.admissions, world.evictions) == (["firm", "lent", "big"], {"lent": 1})


def test_a_stranger_s_admission_beyond_the_total_is_revoked():
    world = teams(active(), job("big", "vision", 12), job("late", "speech", 6))
    admission = {
        "clusterQueue": "speech",
        "podSetAssignments": [{"flavors": {"gpu": "default"}, "resourceUsage": {"gpu": "6"}, "count": 1}],
    }
    world.set_condition("Workload", "late", "QuotaReserved", admission=admission)
    world.settle()
    assert not driver.holds(world.workload("late"), "QuotaReserved")
    assert not world.evictions


def test_overlaps_and_overbooking_are_reported_and_the_older_comes_first():
    second = reservation("second", 2 * HOUR, 4 * HOUR, 12, clusterQueues=["text"])
    world = teams(paper(), reservation("apart", 5 * HOUR, 6 * HOUR, 16), second)
    assert world.status("Reservation", "paper")["overlaps"] == ["second"]
    assert [reserved.verdict(world, name, "Overbooked")[0] for name in ("paper", "second", "apart")] == [
        "True",
        "True",
        "False",
    ]
    assert "20 gpu of flavor default are reserved, and Cohort all has 16" in str(world.status("Reservation", "paper"))
    until(world, 2 * HOUR)
    world.apply(job("theirs", "text", 12), job("older", "vision", 8))
    assert world.running() == {"older"}
    world.delete("Reservation", "second")
    world.settle()
    assert driver.condition(world.objects["Reservation", "paper"], "Overlapping")["status"] == "False"


def test_a_far_one_is_seen_to_meet_one_that_repeats():
    far = reservation("far", 2401 * HOUR, 2402 * HOUR, 9)
    world = teams(paper(repeat=DAILY), far)
    assert (reserved.status(world, "far")["overlaps"], reserved.verdict(world, "far", "Overbooked")[0]) == (
        ["paper"],
        "True",
    )


def test_trees_give_in_proportion_to_their_totals():
    world = teams(*builders.queue("alone", {"gpu": 8}), reservation("down", 0, HOUR, 12))
    world.apply(job("a", "alone", 5), job("b", "alone", 4), job("c", "text", 9), job("d", "text", 8))
    assert world.running() == {"b", "d"}


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"flavor": "none"}, "NoFlavor"),
        ({"clusterQueues": ["none"]}, "NoQueue"),
        ({"resources": {"tpu": 1}}, "NoQuota"),
        ({"users": ["ann"], "flavor": "spare"}, "NoSubmitters"),
        ({"resources": {"gpu": "many"}}, "Invalid"),
        ({"end": "soon"}, "Invalid"),
        ({"start": 7}, "Invalid"),
        ({"repeat": {"every": "Day", "timeZone": "Mars/Olympus"}}, "Invalid"),
    ],
)
def test_one_that_cannot_be_kept_says_so_and_stops_nobody(spec, reason):
    made = active()
    world = teams(builders.flavor("spare"), made | {"spec": made["spec"] | spec}, job("all", "text", 16))
    assert (reserved.verdict(world, "paper", "Ready"), world.running()) == (("False", reason), {"all"})


def test_beyond_the_limit_the_newest_wait_for_others_to_end(monkeypatch):
    monkeypatch.setattr(limits, "RESERVATIONS", 1)
    world = teams(reservation("first", 0, 60, 1), active())
    assert reserved.verdict(world, "paper", "Ready") == ("False", "TooMany")
    until(world, 60)
    assert world.status("Reservation", "paper")["phase"] == "Active"


def test_a_tree_that_it_does_not_concern_has_no_rule():
    world = teams(builders.flavor("other"), *builders.queue("apart", {"other": {"gpu": 1}}), active())
    assert [bool(world.manager.forest.queues[name].tree.rules) for name in ("vision", "apart")] == [True, False]
    until(world, 3 * HOUR)
    assert not world.manager.forest.queues["vision"].rules


def test_an_elastic_job_grows_into_it():
    def size(name, count, annotations):
        made = job(name, "vision", 1, count=count)
        return driver.merged(made, {"metadata": {"annotations": {names.ELASTIC_JOB: "true"} | annotations}})

    world = teams(size("small", 4, {}), job("others", "speech", 6), paper())
    world.apply(size("large", 10, {names.SLICE_REPLACEMENT_FOR: "team/small", names.SLICE_NAME: "small"}))
    assert world.running() == {"small", "others"}
    until(world, HOUR)
    assert (world.running(), world.evictions) == ({"large", "others"}, {})


@pytest.mark.parametrize("lends", [False, True])
@pytest.mark.parametrize("has_stopped", [False, True])
def test_larger_pods_get_what_is_set_aside_only_once_it_is_free(lends, has_stopped):
    world = teams(job("mine", "vision", 4), job("speech", "speech", 6), job("text", "text", 6))
    world.stubborn = {"speech", "text"}
    world.apply(active(8, lendWhileIdle=lends))
    if has_stopped:
        world.finish("speech", "text")
    world.patch("Workload", "mine", {"metadata": {"annotations": {names.POD_REQUESTS: '{"main": {"gpu": "5"}}'}}})
    world.settle()
    evictions = world.status("Workload", "mine").get("schedulingStats", {}).get("evictions", [])
    assert [each["reason"] for each in evictions] == ([] if has_stopped else ["PodsOutgrewQuota"])
