"""What an administrator does for a few seconds while the faults strike. None of it counts as a fault."""

import contextlib
import time

from e2e.faults import features, ledger, reading
from e2e.support import manifests, racks
from e2e.support.waiting import wait_for
from sluiceway.api import times

_MOST_SECONDS = 150  # for the operator to follow, while faults keep it from working


@contextlib.contextmanager
def reservation(api, name, spec, *, after_seconds=0):
    start = int(time.time()) + after_seconds
    window = {"start": times.stamp(start), "end": times.stamp(start + 3600)}
    api.create(manifests.manifest(features.OURS, "Reservation", name, spec=window | spec))
    try:
        yield
    finally:
        api.delete("Reservation", name)


def of_quota(cpus):
    return {"flavor": "plain", "resources": {"cpu": cpus}}


def of_a_node(host):
    return {"flavor": "racked", "nodeSelector": {racks.HOSTNAME: host}}


def reserve_quota_for_a_queue(rig, pick):
    queue = pick.choice((*features.QUEUES, features.FLEXIBLE))
    rig.watcher.ledger.reserved.append(ledger.Reserved(queue, 4))
    spec = of_quota(4) | {"clusterQueues": [queue], "lendWhileIdle": pick.random() < 0.5}
    with reservation(rig.api, "deadline", spec, after_seconds=2):
        time.sleep(pick.uniform(3, 6))


def take_a_node_down(rig, pick):
    host = pick.choice(sorted(features.RACKS))

    def is_clear():
        return not any(reading.assigned(workload)[host] for workload in rig.watcher.items("Workload").values())

    with reservation(rig.api, "maintenance", of_a_node(host), after_seconds=2):
        time.sleep(pick.uniform(2, 4))
        wait_for(is_clear, f"the Reservation to clear {host}", _MOST_SECONDS)


def cut_a_budget(rig, pick):
    """That of a user who has something running under the policy, if there is one."""
    time.sleep(pick.uniform(2, 5))  # until the round's first jobs run
    running = [body for queue in features.UNDER_FULL_POLICY for body in _holding(rig, queue)]
    user = pick.choice(sorted({_user(body) for body in running} - {features.SPENDER}) or features.USERS[:1])
    cut = {"name": "cut", "scope": "User", "names": [user], "resource": "cpu", "hours": "1m", "whenSpent": "Stop"}

    def has_stopped():
        return not any(_user(body) == user for queue in features.UNDER_FULL_POLICY for body in _holding(rig, queue))

    rig.api.patch("QueuePolicy", features.FULL_POLICY, {"spec": {"budgets": [*features.BUDGETS, cut]}})
    try:
        wait_for(has_stopped, f"the budget to stop the jobs of {user}", _MOST_SECONDS)
        time.sleep(pick.uniform(1, 4))
    finally:
        rig.api.patch("QueuePolicy", features.FULL_POLICY, {"spec": {"budgets": features.BUDGETS}})


def drain_a_queue(rig, pick):
    kind = pick.choice(("ClusterQueue", "LocalQueue"))
    queue = pick.choice((*features.QUEUES, *features.RACKED_QUEUES, features.FLEXIBLE))

    def is_drained():
        return not any(kind == "ClusterQueue" or body["spec"]["queueName"] == queue for body in _holding(rig, queue))

    time.sleep(pick.uniform(2, 5))  # until the round's first jobs run
    rig.api.patch(kind, queue, {"spec": {"stopPolicy": "HoldAndDrain"}})
    try:
        wait_for(is_drained, f"{kind} {queue} to be drained", _MOST_SECONDS)
    finally:
        rig.api.patch(kind, queue, {"spec": {"stopPolicy": "None"}})


def _holding(rig, queue):
    """The Workloads that hold a ClusterQueue's quota, and have not been told to give it back."""
    workloads = (body for body in rig.watcher.items("Workload").values() if reading.reserved(body))
    staying = (body for body in workloads if not reading.holds(body, "Evicted"))
    return [body for body in staying if body["status"]["admission"]["clusterQueue"] == queue]


def _user(workload):
    return workload["metadata"]["annotations"]["sluiceway.dev/submitter"]


ACTS = (reserve_quota_for_a_queue, take_a_node_down, cut_a_budget, drain_a_queue)
