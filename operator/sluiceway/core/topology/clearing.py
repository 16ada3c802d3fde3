"""The side of a search for victims that concerns nodes: whether the preemptor has a place, as victims come and go."""

from collections.abc import Callable

from sluiceway.core.topology import cheapest_place, hosts
from sluiceway.core.topology.claims import Claim
from sluiceway.core.topology.node_trial import NodeTrial
from sluiceway.core.topology.placing import Placed, Problem

# Where counting alone cannot tell, a search places the pods this often. From then on it does so ever more rarely.
_FREE_TRIES = 12


class Clearing:
    def __init__(self, problem: Problem, start: Callable[[], NodeTrial]) -> None:
        self.problem, self._start = problem, start
        self.measure = cheapest_place.measure(problem)
        self._pods = [dict(per_pod) for per_pod in {step.workers.per_pod for step in problem.steps}]
        self.start_over()

    def start_over(self) -> None:
        self.trial = self._start()
        self._found: Placed | None = None
        self._doubted: set[hosts.Host] = set()  # hosts of the place that was found, to which a victim has returned
        self._asked = self._tries = 0
        self._failed_at = -1
        self._counted_in_vain_at = -1  # the length of the trial's log

    def remove(self, claim: Claim | None, sign: int = 1) -> None:
        """With -1, put it back."""
        if claim:
            self.trial.release(claim.key, claim.taken(), sign)
            if sign < 0 and self._found:
                self._doubted |= claim.footprint.keys() & self._found.footprint.keys()

    def fits(self, *, insist: bool = False) -> bool:
        trial, found = self.trial, self._found
        if found:
            self._doubted = {
                host for host in self._doubted if not hosts.covers(trial.free(host), found.footprint[host])
            }
            if not self._doubted and self.problem.permits(found, trial):
                return True
        if self._failed_at == len(trial.log) or not self._may_fit():
            return False
        if self.problem.is_simple and found:
            return True
        self._asked += 1
        if not insist and self._tries >= _FREE_TRIES and self._asked < _FREE_TRIES + 2 ** (self._tries - _FREE_TRIES):
            return False
        self._tries += 1
        if placed := self.problem.place(trial):
            self._found, self._doubted = placed, set()
        else:
            self._failed_at = len(trial.log)
        return placed is not None

    def _may_fit(self) -> bool:
        """Most victims leave no room for even one pod, and then nothing need be counted."""
        trial = self.trial
        since = self._counted_in_vain_at
        may_differ = since < 0 or any(map(self.holds_a_pod, map(trial.free, trial.log[since:])))
        if may_differ and self.problem.may_fit(trial):
            self._counted_in_vain_at = -1
            return True
        self._counted_in_vain_at = len(trial.log)
        return False

    def holds_a_pod(self, free: hosts.Amounts) -> bool:
        return any(hosts.covers(free, per_pod) for per_pod in self._pods)

    def placed(self) -> Placed | None:
        """For a search that has succeeded."""
        return self.problem.place(self.trial) or self._found
