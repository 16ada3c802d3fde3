"""What makes a long queue cheap to hold in memory."""

import json

from sluiceway.api import records


def waiting(name, message="Too little is unused", cpu="1"):
    condition = {
        "type": "QuotaReserved",
        "status": "False",
        "reason": "Pending",
        "message": message,
        "lastTransitionTime": "2026-01-01T00:00:00Z",
    }
    status = {"conditions": [condition], "resourceRequests": [{"name": "main", "resources": {"cpu": cpu}}]}
    return records.workload(json.loads(json.dumps({"metadata": {"name": name}, "status": status}))).status


def test_workloads_that_say_the_same_share_it():
    first, second = waiting("first"), waiting("second")
    assert first.conditions[0] is second.conditions[0]
    assert first.resource_requests is second.resource_requests


def test_each_keeps_what_is_its_own():
    waiting("first")
    other = waiting("other", "No node has room", cpu=1)
    assert other.conditions[0].message == "No node has room"
    assert other.resource_requests[0].resources == {"cpu": 1}
