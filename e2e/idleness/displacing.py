"""Plain cases in which a rule of a QueuePolicy lets a waiting workload take the place of running ones."""

import math
import re

from e2e.idleness import stored

UNITS = {"h": 3600, "m": 60, "s": 1}
TURNS_TO_SAVE = 8


def could_take_place(checker, workload):
    policy = checker.policy(workload)
    if "chain of evictions" in workload.message or checker.cluster.all("Topology") or {"budgets", "aging"} & {*policy}:
        return None
    own = [other for other in _exposed(checker, workload) if other.queue == workload.queue]
    for giving_way, fault in (
        (_had_their_turn(checker, workload, own), "it has not run, and others have had their turn"),
        (_went_past(checker, workload, own), "those that went past it at their own risk hold enough"),
    ):
        if giving_way and checker.flavors_with_quota(workload, checker.cluster.held(giving_way), borrowing=False):
            return fault
    return None


def could_move_one(checker, workload):
    """For a workload of one pod, where only one other can resume and has one pod too."""
    cluster = checker.cluster
    resumable = [other for other in cluster.running if resumption(checker.policy(other), other)]
    policies = [body["spec"] for body in cluster.all("QueuePolicy").values()]
    if len(resumable) != 1 or cluster.all("Pod") or any({"backfill", "budgets", "aging"} & {*p} for p in policies):
        return None
    (victim,) = resumable
    if victim not in _exposed(checker, workload) or victim.status.get("preemptions"):
        return None
    for either in (workload, victim):
        if not checker.policy(either).get("resumable", {}).get("makeRoom") or either.least()["pods"] != 1:
            return None
    sizes = workload.least()
    is_smaller = all(size < sizes[name] for name, size in victim.least().items() if name != "pods")
    hosts = victim.hosts()
    for flavor in checker.flavors_with_quota(workload, checker.held):
        if is_smaller and hosts and cluster.root(victim.queue) == cluster.root(workload.queue):
            clears = cluster.has_place(workload, flavor, without=victim, on=hosts.__contains__)
            if clears and cluster.has_place(victim, flavor, on=lambda host: host not in hosts):
                return f"it has a place once {victim.name} has moved"
    return None


def _exposed(checker, workload):
    """One with a run-time limit may be near its end."""
    return [
        other
        for other in checker.cluster.running
        if checker.is_exposed(other)
        and other.priority <= workload.priority
        and not other.status.get("grantedRunTimeSeconds")
    ]


def _had_their_turn(checker, workload, running):
    policy = checker.policy(workload)
    turn = policy.get("resumable", {}).get("turnSeconds")

    def seconds_to_save(other):
        checkpoint, restart = resumption(policy, other) or (math.inf, 0)
        if checkpoint + restart > TURNS_TO_SAVE * turn:
            return math.inf
        return restart + (math.ceil(turn / checkpoint) * checkpoint if checkpoint else turn)

    if not turn or seconds_to_save(workload) == math.inf or "accumulatedPastExecutionTimeSeconds" in workload.status:
        return []
    return [other for other in running if _since(other, "Admitted") + seconds_to_save(other) <= checker.now]


def _went_past(checker, workload, running):
    """The only one that waits in its queue has the reservation."""
    policy = checker.policy(workload)
    is_alone = all(other is workload or other.queue != workload.queue for other in checker.waiting)
    if not (policy.get("backfill", {}).get("atOwnRisk") and is_alone) or {"fairShare", "resumable"} & {*policy}:
        return []
    since = workload.created + policy["backfill"]["reserveAfterSeconds"]
    return [other for other in running if other.created > workload.created and _since(other, "QuotaReserved") >= since]


def resumption(policy, workload):
    """The seconds between checkpoints, and those of a restart."""
    defaults = policy.get("resumable", {})
    texts = [workload.annotations.get(f"sluiceway.dev/{key}", defaults.get(key)) for key in ("checkpoint", "restart")]
    if texts[0] is None:
        return None
    parts = (re.findall(r"(\d+)([hms])", text or "") for text in texts)
    return tuple(sum(int(number) * UNITS[unit] for number, unit in found) for found in parts)


def _since(workload, condition):
    return stored.seconds(workload.true[condition]["lastTransitionTime"])
