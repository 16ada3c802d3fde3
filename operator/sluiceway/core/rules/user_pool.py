"""What each user holds and has used over all the queues of one policy. Those queues have this one rule in common.

It only keeps the books and passes news between the queues. `Limits` and `Budgets` decide by it.
"""

from collections.abc import Callable

from sluiceway.api import days
from sluiceway.core.inputs.policy_specs import Policy
from sluiceway.core.rules.budgets.balances import Commitments
from sluiceway.core.rules.holdings import Holdings
from sluiceway.core.state import totals
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, QueueRule
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.usage import tally


def join(state: ClusterState, queue: ClusterQueueState) -> "UserPool":
    """The pool then hears of each of the queue's workloads, as any new rule does."""
    pool = state.user_pools.get(queue.policy.name)
    if not (isinstance(pool, UserPool) and pool.policy == queue.policy):
        pool = state.user_pools[queue.policy.name] = UserPool(state, queue.policy)
    pool.add(queue)
    return pool


class UserPool(QueueRule):
    def __init__(self, state: ClusterState, policy: Policy) -> None:
        self._state = state
        self.policy = policy
        self.queues: dict[str, ClusterQueueState] = {}
        self.holdings = Holdings()  # by user
        self.commitments = Commitments()
        # By queue: who is to hear that a user's balances have changed, or with None anybody's.
        self.reviewers: dict[str, Callable[[str | None], None]] = {}
        # Workloads that wait or hold quota: their users by queue and UID, and their number by user and queue.
        self._users_in: dict[str, dict[str, str]] = {}
        self._queues_of: dict[str, dict[str, int]] = {}
        # By user. The sum at a time is the first number, plus the second times that time.
        self._sums: dict[str, dict[tuple[tally.Window, str], tuple[int, int]]] = {}
        self._summed_on = 0

    def add(self, queue: ClusterQueueState) -> None:
        self.queues[queue.name] = queue
        self._all_changed()

    def remove(self, queue: ClusterQueueState) -> None:
        del self.queues[queue.name]
        self.reviewers.pop(queue.name, None)
        for uid in list(self._users_in.get(queue.name, ())):
            self._forget(queue, uid)
            self.holdings.forget(uid)
            self.commitments.put(uid, None)
        if self._state.user_pools.get(self.policy.name) is not self:
            return  # the policy was edited, and all its queues are leaving
        self._all_changed()
        if not self.queues:
            del self._state.user_pools[self.policy.name]

    def changed(self, queue: ClusterQueueState, workload: WorkloadState, now: float) -> bool:
        user = workload.record.submitter
        self._forget(queue, workload.uid)
        holding = workload.held_quota or workload.charge
        holds = holding is not None and holding.queue == queue.name
        if holds or (workload.equivalence_class and workload.equivalence_class.lane.owner is queue.pending):
            self._users_in.setdefault(queue.name, {})[workload.uid] = user
            totals.bump(self._queues_of.setdefault(user, {}), queue.name, 1)
        if self.holdings.follow(queue, workload, [user]):
            self.user_changed(user, queue)
        return False

    def usage_changed(self, queue: ClusterQueueState, workload: WorkloadState | None, since: int) -> None:
        if workload is None:
            self._all_changed()
            return
        self._sums.pop(workload.record.submitter, None)
        self.user_changed(workload.record.submitter, queue)

    def user_changed(self, user: str, source: ClusterQueueState) -> None:
        """Only the queues in which the user has something can be affected."""
        for name in self._queues_of.get(user, ()):
            if reviewer := self.reviewers.get(name):
                reviewer(user)
            if name != source.name:
                self._state.mark_dirty(self.queues[name])

    def used(self, window: tally.Window, user: str, resource: str, now: int) -> tuple[int, int]:
        """So far, and how much more with each second."""
        ledger = self._state.ledger
        assert ledger is not None
        if self._summed_on != days.of(now):
            self._summed_on = days.of(now)
            self._sums.clear()
        sums = self._sums.setdefault(user, {})
        if (window, resource) not in sums:
            key = user, resource
            tallies = [ledger.tally(name, window, now) for name in self.queues]
            held = sum(in_queue.held.get(key, 0) for in_queue in tallies)
            sums[window, resource] = sum(in_queue.used(key, now) for in_queue in tallies) - held * now, held
        base, held = sums[window, resource]
        return base + held * now, held

    def _all_changed(self) -> None:
        self._sums.clear()
        for name in self._users_in:
            if reviewer := self.reviewers.get(name):
                reviewer(None)
            self._state.mark_dirty(self.queues[name])

    def _forget(self, queue: ClusterQueueState, uid: str) -> None:
        users = self._users_in.get(queue.name, {})
        if uid not in users:
            return
        user = users.pop(uid)
        totals.bump(self._queues_of[user], queue.name, -1)
        if not self._queues_of[user]:
            del self._queues_of[user]
        if not users:
            del self._users_in[queue.name]
