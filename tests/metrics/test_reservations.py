"""The series of Reservations."""

from tests.core import driver, reserved
from tests.core.reserved import HOUR, job, reservation
from tests.metrics import reading


def test_they_follow_a_reservation_from_its_creation_to_its_end():
    paper = reservation("paper", HOUR, 2 * HOUR, 8, clusterQueues=["vision"])
    late = reservation("late", 3 * HOUR, 4 * HOUR, 99)
    world = reserved.teams(
        job("long", "speech", 12), paper, late, job("theirs", "vision", 6), configuration=driver.USAGE
    )
    found = reading.scrape(world)
    assert found["sluiceway_reserved_from_timestamp_seconds"][("paper",)] == driver.START + HOUR
    assert found["sluiceway_reserved_workloads_in_the_way"] == {("paper",): 1, ("late",): 1}
    assert found["sluiceway_reserved_problem"] == {("late", "Overbooked"): 1}
    reserved.until(world, 1.5 * HOUR)
    world.write_usage()
    world.settle()
    found = reading.scrape(world)
    labels = "paper", "default", "gpu"
    assert found["sluiceway_reserved_amount"] == {(*labels, "used"): 6, (*labels, "idle"): 2}
    assert {labels[1] for labels in found["sluiceway_usage_month_hours"]} == {"team/speech", "team/vision"}
    reserved.until(world, 2 * HOUR)
    assert reading.scrape(world)["sluiceway_reserved_until_timestamp_seconds"].keys() == {("late",)}
