"""The cause of a wait is stored beside its sentence, and the sentences of format version 1 are still understood."""

import pytest

from sluiceway.api import records
from sluiceway.core import pending_reasons
from tests.core import driver
from tests.core.builders import queue, workload

VERSION_1 = {
    "Can never fit in ClusterQueue q as it is set up: it has no quota for gpu": "NeverFits",
    "ClusterQueue q has too little unused quota: cpu in flavor default": "InsufficientQuota",
    "Behind a blocked workload at the head of ClusterQueue q, which is StrictFIFO": "BehindBlockedHead",
    "Waiting for preempted workloads to stop: team/a, team/b": "Preempting",
    "The free quota is held for a workload that is ahead in the cohort": "HeldForAnother",
    "LocalQueue a is at its limit of 2 running workloads": "LimitReached",
    "Waiting until the pods of every admitted workload are ready": "PodsNotReady",
    "An admission check is in state Retry or Rejected": "AdmissionChecks",
    "Backing off after an eviction until 2027-01-01T00:00:00Z": "BackingOff",
    "LocalQueue a does not exist in team": "NoQueue",
    "ClusterQueue q admits nothing: it is being deleted": "QueueInactive",
    "The namespaceSelector of ClusterQueue q does not match namespace team": "NamespaceMismatch",
    "The workload is invalid: it has no pod sets": "Invalid",
    "The workload asks for elastic resizing, which Sluiceway does not support": "Unsupported",
    "Admission is gated by a (annotation b)": "Gated",
    "The workload's owner wants no pods for now": "OnHold",
    "The workload is deactivated. Set spec.active to true to queue it again": "Deactivated",
    "couldn't assign flavors to pod set main": "NotTried",
}


def stored(message, **status):
    world = driver.World(workload("w", "q"))
    world.set_condition("Workload", "w", "QuotaReserved", "False", pendingCause=None)
    conditions = [each | {"message": message} for each in world.status("Workload", "w")["conditions"]]
    return records.workload(world.workload("w") | {"status": {"conditions": conditions} | status})


@pytest.mark.parametrize(("message", "cause"), VERSION_1.items(), ids=VERSION_1.values())
def test_a_sentence_of_version_1_gives_its_cause(message, cause):
    assert pending_reasons.stored(stored(message)).cause == cause


@pytest.mark.parametrize("cause", [*pending_reasons.Cause, "FromALaterRelease"])
def test_a_stored_cause_counts_whatever_the_sentence_says(cause):
    record = stored("Waiting for preempted workloads to stop: team/a", pendingCause=str(cause))
    assert pending_reasons.stored(record).cause == ("NotTried" if cause == "FromALaterRelease" else cause)


def test_a_missing_cause_is_written_once_and_goes_with_the_admission():
    world = driver.World(*queue("q", {"cpu": 1}), workload("first", "q"), workload("next", "q"))
    assert world.status("Workload", "next")["pendingCause"] == "InsufficientQuota"
    world.patch("Workload", "next", {"status": {"pendingCause": None}})
    writes = world.writes
    for _ in range(2):
        world.restart()
        world.settle()
        assert world.status("Workload", "next")["pendingCause"] == "InsufficientQuota"
        assert world.writes == writes + 1
    world.apply(workload("last", "q"))
    world.finish("first", "next")
    assert world.running() == {"last"} and "pendingCause" not in world.status("Workload", "last")


def test_the_stored_requests_follow_an_edit_that_leaves_the_reason_as_it_is():
    world = driver.World(*queue("q", {"cpu": 5}), workload("first", "q", 5), workload("next", "q", 1))
    world.edit("Workload", "next", podSets=workload("next", "q", 3)["spec"]["podSets"])
    assert world.status("Workload", "next")["resourceRequests"] == [{"name": "main", "resources": {"cpu": "3"}}]
