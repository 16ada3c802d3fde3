"""A QueuePolicy's limits on running workloads and resources."""

from sluiceway.api import quantity
from sluiceway.core import charges, demands, queues, specs, totals, waits


def never_allowed(queue: queues.Queue, demand: demands.Demand, counts: tuple[int, ...]) -> waits.Wait | None:
    for limit in filter(None, (queue.policy.queue_limit, queue.policy.local_limit)):
        if limit.running < 1:
            return waits.never_fits(queue.name, "its QueuePolicy allows no running workloads")
        for name, amount in _wanted(demand, counts).items():
            if amount > limit.resources.get(name, amount):
                needs, allowed = quantity.text(name, amount), quantity.text(name, limit.resources[name])
                return waits.never_fits(queue.name, f"it needs {needs} {name}, and its QueuePolicy allows {allowed}")
    return None


def reached_by_queue(queue: queues.Queue, demand: demands.Demand, counts: tuple[int, ...]) -> waits.Wait | None:
    if queue.policy.queue_limit is None:
        return None
    holding = [hold.entry.demand for hold in queue.holds.values()]
    return _reached(f"ClusterQueue {queue.name}", queue.policy.queue_limit, queue.totals, holding, demand, counts)


def reached_by_local(
    queue: queues.Queue, local: queues.Local, demand: demands.Demand, counts: tuple[int, ...]
) -> waits.Wait | None:
    if queue.policy.local_limit is None:
        return None
    holding = [hold.entry.demand for uid, hold in queue.holds.items() if uid in local.entries]
    return _reached(f"LocalQueue {local.name}", queue.policy.local_limit, local.totals, holding, demand, counts)


def _reached(
    who: str,
    limit: specs.Limit,
    held: totals.Totals,
    preemptors: list[demands.Demand | None],
    demand: demands.Demand,
    counts: tuple[int, ...],
) -> waits.Wait | None:
    if held.reserving + len(preemptors) >= limit.running:
        return waits.Wait(waits.Cause.LIMIT_REACHED, f"{who} is at its limit of {limit.running} running workloads")
    used = charges.by_resource(held.reserved_usage) | {"pods": held.reserved_pods}
    for other in filter(None, preemptors):
        totals.bump_all(used, _wanted(other, other.counts), 1)
    for name, amount in _wanted(demand, counts).items():
        if amount and name in limit.resources and used.get(name, 0) + amount > limit.resources[name]:
            allowed = quantity.text(name, limit.resources[name])
            return waits.Wait(waits.Cause.LIMIT_REACHED, f"{who} would go over its limit of {allowed} {name}")
    return None


def _wanted(demand: demands.Demand, counts: tuple[int, ...]) -> dict[str, int]:
    return demand.total_at(counts) | {"pods": sum(counts)}
