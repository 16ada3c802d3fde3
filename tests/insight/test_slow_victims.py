"""What `explain` and the estimate say while Pods are stopping, and about damping."""

import pytest

from sluiceway.api import times
from sluiceway.core import view
from tests.core import driver, test_share_damping
from tests.core.builders import NAMESPACE, owned, queue, workload
from tests.core.test_slow_victims import RECLAIMS
from tests.insight import scenes

DAY = 86400


def lent_out(grace, loans=2):
    """The newest borrower is preempted first, and never stops."""
    quota = {"cpu": 2 * loans}
    world = driver.World(*queue("owner", quota, **RECLAIMS), *queue("b", {"cpu": 0}, **RECLAIMS))
    for number in range(loans):
        loan = owned(workload(f"loan{number}", "b", 2))
        loan["spec"]["podSets"][0]["template"]["spec"]["terminationGracePeriodSeconds"] = grace
        world.apply(loan)
    world.stubborn = {f"loan{loans - 1}"}
    return world


def explained(world):
    found = scenes.explain(world, "mine", estimates=True)
    start = found.workload.estimated_start.time
    return found, start and times.seconds(start) - world.now


@pytest.mark.parametrize(
    ("grace", "waited", "left", "text"),
    [(30, 0, 30, "30s"), (120, 20, 100, "1m40s"), (DAY, 60, 240, "4m"), (30, 40, 20, "20s")],
)
def test_a_preemptor_starts_by_the_end_of_the_grace_period_or_the_bound(grace, waited, left, text):
    world = lent_out(grace)
    world.apply(workload("mine", "owner", 2))
    world.wait(waited)
    found, starts_in = explained(world)
    assert starts_in == left
    assert "Pods that are stopping" in found.workload.estimated_start.basis
    assert found.preemption.summary.endswith(f"That will be within {text}.")


def test_a_victim_that_was_stopping_already_is_waited_for_until_it_is_given_up():
    world = lent_out(DAY)
    world.edit("Workload", "loan1", active=False)
    world.apply(workload("mine", "owner", 2))
    found, starts_in = explained(world)
    assert starts_in == 330
    assert found.preemption.summary.endswith("within 23h59m. If it still waits in 5m30s, it looks for other victims.")


@pytest.mark.parametrize(("already_stopping", "left"), [(True, DAY - 401), (False, None)])
def test_a_victim_that_was_given_up_is_named_and_is_no_candidate(already_stopping, left):
    world = lent_out(DAY, loans=1)
    if already_stopping:
        world.edit("Workload", "loan0", active=False)
    world.apply(workload("mine", "owner", 2))
    world.wait(400)
    found, starts_in = explained(world)
    assert starts_in == left
    assert found.preemption.summary == "It may preempt nobody in place of those that are slow to stop."
    assert scenes.names(found.preemption.candidates) == []
    (note,) = found.notes
    assert "loan0 did not stop within 5m of being preempted" in note


def test_quota_of_a_workload_that_nobody_preempted_is_back_after_its_grace_period():
    world = lent_out(3600, loans=1)
    world.edit("Workload", "loan0", active=False)
    world.apply(workload("mine", "b", 2))
    world.wait(599)  # the arrival took a second
    found, starts_in = explained(world)
    assert starts_in == 3000
    assert found.notes[0].endswith("have stopped. That will be within 50m.")


@pytest.mark.parametrize(("damping", "blamed"), [("Always", True), ("Never", False)])
def test_damping_is_named_only_where_it_is_why(damping, blamed):
    world = test_share_damping.sharing(2, damping=damping)
    test_share_damping.submit(world, "q0", 60)
    test_share_damping.submit(world, "q1", 60)
    name = next(name for name in world.workloads() if name.startswith("q1") and name not in world.running())
    assert ("damped" in scenes.explain(world, name).preemption.summary) == blamed
    seen = scenes.seen(world)
    entry = seen.decided.named(NAMESPACE, name)
    view.start_undamped(seen.world, entry, seen.now)
    assert view.start_with(seen.world, entry, seen.now) is None


def test_damping_is_not_blamed_for_a_workload_that_is_too_large_for_its_share():
    world = test_share_damping.sharing(2, damping="Always")
    test_share_damping.submit(world, "q0", 60)
    world.apply(workload("big", "q1", 50))
    assert "damped" not in scenes.explain(world, "big").preemption.summary
