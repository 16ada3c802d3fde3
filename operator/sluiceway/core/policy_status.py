"""Where a QueuePolicy applies, and which of its parts have no effect."""

from typing import NamedTuple

from sluiceway.api import models, nearest, policy_names
from sluiceway.core.inputs import policy_specs, specs
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.queues import ClusterQueueState, Inactive
from sluiceway.core.sync import policy_choice

_MOST_NAMED = 5


class Reach(NamedTuple):
    applies_to: list[ClusterQueueState]
    overridden_in: list[ClusterQueueState]

    @property
    def sentence(self) -> str:
        return ". ".join(filter(None, [self._applies, self.exceptions and f"It does not apply to {self.exceptions}"]))

    @property
    def exceptions(self) -> str:
        return _listed([f"{queue.name} (it has QueuePolicy {queue.policy.name})" for queue in self.overridden_in])

    @property
    def _applies(self) -> str:
        names = [queue.name for queue in self.applies_to]
        return f"Applies to ClusterQueue{'s' * (len(names) != 1)} {_listed(names)}"


def reach(state: ClusterState, stored: models.QueuePolicy) -> Reach:
    found = Reach([], [])
    for name in policy_choice.wanted_by(state, stored):
        queue = state.forest.queues[name]
        if queue.model:
            (found.applies_to if queue.policy.name == stored.metadata.name else found.overridden_in).append(queue)
    return found


def fault(state: ClusterState, stored: models.QueuePolicy, reached: Reach) -> Inactive | None:
    """A policy is Active only if every part of it has an effect."""
    if whole := _why_no_effect(state, stored, reached):
        return whole
    parts = _idle_parts(state, stored, reached)
    return (
        Inactive(parts[0].reason, f"{'; '.join(part.message for part in parts)}. The rest applies") if parts else None
    )


def remarks(state: ClusterState, name: str) -> list[str]:
    """What has no effect, in sentences that name the policy."""
    stored = state.catalog.policies.get(name)
    if stored is None:
        return []
    reached = reach(state, stored)
    if whole := _why_no_effect(state, stored, reached):
        return [f"QueuePolicy {name} has no effect: {whole.message}"]
    return [f"in QueuePolicy {name}, {part.message}" for part in _idle_parts(state, stored, reached)]


def _why_no_effect(state: ClusterState, stored: models.QueuePolicy, reached: Reach) -> Inactive | None:
    name = stored.metadata.name
    if problem := _problem(state, stored, reached):
        return Inactive("Invalid", f"it is invalid: {problem}")
    if reached.applies_to:
        return None
    if reached.overridden_in:
        return Inactive("Overridden", f"each ClusterQueue that it selects has another policy: {reached.exceptions}")
    if stored.spec.cluster_queue_selector is not None:
        return Inactive("ClusterQueueDoesNotExist", "spec.clusterQueueSelector matches no ClusterQueue")
    hint = nearest.hint(name, state.catalog.cluster_queues)
    return Inactive("ClusterQueueDoesNotExist", f"there is no ClusterQueue named {name}{hint}")


def _idle_parts(state: ClusterState, stored: models.QueuePolicy, reached: Reach) -> list[Inactive]:
    queues = reached.applies_to
    local_queues = {key for queue in queues for key, local in queue.local_queues.items() if local.model}
    unknown = policy_names.unmatched(stored.spec, [queue.spec for queue in queues], local_queues)
    parts = [Inactive("UnknownName", sentence) for sentence in unknown]
    if state.ledger is None and policy_specs.asks_for_ledger(stored.spec):
        parts.append(Inactive("LedgerIsOff", policy_specs.WITHOUT_LEDGER))
    # Only the order of the names has decided there, which nobody is likely to have meant.
    own = policy_choice.requirements(stored)
    tied = [
        q for q in reached.overridden_in if policy_choice.requirements(state.catalog.policies[q.policy.name]) == own
    ]
    if tied:
        where = Reach([], tied).exceptions
        parts.append(Inactive("Overlap", f"a selector with as many requirements and an earlier name takes {where}"))
    return parts


def _problem(state: ClusterState, stored: models.QueuePolicy, reached: Reach) -> str:
    if problem := state.catalog.problems.get(("QueuePolicy", stored.metadata.name)):
        return problem
    try:
        policy_specs.read(stored.spec)
    except specs.InvalidSpecError as error:
        return str(error)
    for queue in reached.applies_to:
        if queue.policy_problem:
            return queue.policy_problem + policy_names.hint_for_node_shares(stored.spec, queue.spec)
    return ""


def _listed(items: list[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
