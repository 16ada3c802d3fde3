"""Whose turn it is to get a Workload."""

from sluiceway.controller.jobs import submission_order
from sluiceway.controller.jobs.store import Unit


def line_of(count, *, strict=True):
    order = submission_order.SubmissionOrder(lambda name: submission_order.Destination(name, strict))
    units = [Unit("job", str(number)) for number in range(count)]
    for version, unit in reversed(list(enumerate(units))):  # the watches of two kinds keep no order between them
        order.arrive(unit, version, "q")
    return order, units


def test_each_is_woken_when_the_one_before_it_is_done_and_other_queues_do_not_wait():
    order, units = line_of(3)
    order.arrive(Unit("job", "elsewhere"), 9, "other")
    assert order.may_create(Unit("job", "elsewhere"))
    assert [order.may_create(unit) for unit in units] == [True, False, False]
    assert order.looked_at(units[2], again=False) == []
    assert order.looked_at(units[0], again=False) == [units[1]]
    assert order.leave(units[1]) == [units[2]]
    assert order.may_create(units[2])


def test_a_job_that_never_gets_its_workload_holds_the_line_only_for_a_few_looks():
    order, (stuck, behind) = line_of(2)
    assert not order.may_create(behind)
    assert [order.looked_at(stuck, again=True) for _ in range(3)] == [[], [], [behind]]


def test_a_new_leader_waits_for_no_job_that_is_gone():
    order, (_, behind) = line_of(2)
    order.regroup([behind])
    assert order.may_create(behind)


def test_only_a_queue_that_is_not_strict_speeds_up_in_a_flood():
    for strict, at_once in ((True, 1), (False, 16)):
        order, units = line_of(101, strict=strict)
        assert list(filter(order.may_create, units)) == units[:at_once]
