"""What an administrator does for a few seconds while the faults strike. None of it counts as a fault."""

import contextlib
import time

from e2e.faults import features, ledger, reading
from e2e.support import manifests, racks
from e2e.support.waiting import wait_for
from sluiceway.api import times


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
        wait_for(is_clear, f"the Reservation to clear {host}", 150)


def cut_a_budget(rig, pick):
    cut = {"name": "cut", "scope": "User", "names": [pick.choice(features.USERS[:-1])], "resource": "cpu"}
    cut |= {"hours": "1m", "whenSpent": pick.choice(("Stop", "Wait"))}
    rig.api.patch("QueuePolicy", features.FULL_POLICY, {"spec": {"budgets": [*features.BUDGETS, cut]}})
    time.sleep(pick.uniform(2, 5))
    rig.api.patch("QueuePolicy", features.FULL_POLICY, {"spec": {"budgets": features.BUDGETS}})


def stop_a_queue(rig, pick):
    kind = pick.choice(("ClusterQueue", "LocalQueue"))
    queue = pick.choice((*features.QUEUES, *features.RACKED_QUEUES, features.FLEXIBLE))
    rig.api.patch(kind, queue, {"spec": {"stopPolicy": "HoldAndDrain"}})
    time.sleep(pick.uniform(0.5, 3))
    rig.api.patch(kind, queue, {"spec": {"stopPolicy": "None"}})


ACTS = (reserve_quota_for_a_queue, take_a_node_down, cut_a_budget, stop_a_queue)
