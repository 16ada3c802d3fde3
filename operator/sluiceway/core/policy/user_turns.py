"""How much each user has had of a ClusterQueue lately. Among equal priorities, whoever has had less goes first."""

from sluiceway.api import days
from sluiceway.core.requests import charges
from sluiceway.core.state.queues import ClusterQueueState
from sluiceway.core.usage import tally

# What a user holds now counts as if for this much longer. Otherwise the first of two equals would get all that is free.
HELD_SECONDS = 3600


def recent_usage(queue: ClusterQueueState, user: str) -> float:
    """In seconds of the whole queue, by the resource of which the user has had the largest part."""
    assert queue.ledger is not None
    now, policy = int(queue.ledger.clock()), queue.policy
    window = tally.Window("User", policy.remembers_from(days.of(now)), policy.half_life)
    used, holding = queue.ledger.tally(queue.name, window, now), queue.by_user.get(user)
    held = charges.by_resource(holding.reserved_usage) if holding else {}
    parts = (
        (used.used((user, resource), now) + held.get(resource, 0) * HELD_SECONDS) / whole
        for resource, whole in queue.lendable.items()
        if whole
    )
    return max(parts, default=0.0)
