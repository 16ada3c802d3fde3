"""The operator's time beside clocks that are wrong."""

import pytest

from sluiceway.kube import clock

DAY = 86400
START = 1_800_000_000.0
ERRORS = [sign * size for size in (30, DAY, 30 * DAY, 800 * DAY) for sign in (1, -1)]


class Machine:
    def __init__(self, local=0, server=0, voters=()):
        self.true, self.local, self.server, self.lost = START, local, server, 0
        self.clock = clock.Clock(lambda: self.true + self.local, lambda: self.true - START - self.lost)
        self.clock.start(self.true + self.server, [self.true + error - 5 for error in voters])

    def errors_over(self, seconds):
        """Those that its time has had, to the second. It is read both before and after each look at the server."""
        seen = set()
        for _ in range(seconds // 10):
            self.true += 10
            seen.add(round(self.clock.now() - self.true))
            self.clock.witness(self.true + self.server)
            seen.add(round(self.clock.now() - self.true))
        return seen


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("wrong", ["local", "server"])
def test_one_clock_that_jumps_moves_nothing_however_long_it_stays_wrong(wrong, error):
    machine = Machine()
    setattr(machine, wrong, error)
    assert machine.errors_over(3600) == {0}
    assert machine.clock.doubted == (abs(error) >= DAY)
    assert machine.clock.skew == (error if wrong == "local" else -error)
    setattr(machine, wrong, 0)
    assert machine.errors_over(60) == {0} and not machine.clock.doubted


@pytest.mark.parametrize("error", ERRORS[2:])
@pytest.mark.parametrize(
    ("wrong", "right_leases", "wrong_leases"), [("local", 0, 0), ("local", 1, 1), ("local", 3, 1), ("server", 3, 1)]
)
def test_a_process_that_starts_beside_a_wrong_clock_goes_by_the_leases(error, wrong, right_leases, wrong_leases):
    machine = Machine(**{wrong: error}, voters=[0] * right_leases + [error] * wrong_leases)
    assert machine.errors_over(120) == {0} and machine.clock.doubted
    setattr(machine, wrong, 0)
    assert machine.errors_over(120) == {0} and not machine.clock.doubted


def test_a_wrong_start_is_doubted_and_put_right_as_soon_as_the_witnesses_agree():
    machine = Machine(server=DAY)
    assert machine.errors_over(10) == {DAY} and machine.clock.doubted
    machine.server = 0
    assert machine.errors_over(10) == {DAY, 0}


@pytest.mark.parametrize("error", ERRORS[2:])
def test_a_leap_of_both_counts_only_once_it_has_lasted(error):
    machine = Machine()
    for _ in range(10):
        machine.local = machine.server = error
        assert machine.errors_over(120) == {0} and machine.clock.doubted
        machine.local = machine.server = 0
        assert machine.errors_over(10) == {0}
    machine.lost = DAY  # as when a virtual machine was paused
    assert machine.errors_over(900) == {-DAY}
    machine.errors_over(10)
    assert machine.errors_over(10) == {0}


def test_the_api_server_keeps_it_true_on_a_machine_whose_clock_stays_wrong():
    machine = Machine(local=DAY)
    for _ in range(100):
        machine.lost += 1
        assert max(map(abs, machine.errors_over(10))) <= 4
