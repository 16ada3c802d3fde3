import copy

import msgspec
import pytest

from sluiceway.api import models
from sluiceway.api.models import spellings

SOURCE = "scheduling.k8s.io/priorityclass"
REF = {"group": "scheduling.k8s.io", "kind": "PriorityClass", "name": "high"}
USAGE = [{"name": "f", "resources": [{"name": "cpu", "total": "1"}]}]
HISTORY = {"consumedResources": {}, "lastUpdate": "2025-01-01T00:00:00Z"}


def body(**parts):
    return {"metadata": {"name": "a"}, **parts}


def placed(**topology):
    assignment = {"name": "main", "topologyAssignment": {"levels": ["rack", "host"], **topology}}
    return {"admission": {"clusterQueue": "q", "podSetAssignments": [assignment]}}


DOMAINS = [{"values": ["r1", "h1"], "count": 2}, {"values": ["r1", "h2"], "count": 3}]
SLICE = {
    "domainCount": 2,
    "valuesPerLevel": [{"individual": {"roots": ["r1", "r1"]}}, {"individual": {"roots": ["h1", "h2"]}}],
    "podCounts": {"individual": [2, 3]},
}


@pytest.mark.parametrize(
    ("kind", "part", "v1beta1", "v1beta2"),
    [
        ("ClusterQueue", "spec", {"cohort": "c"}, {"cohortName": "c"}),
        ("ClusterQueue", "spec", {"cohort": "c", "cohortName": "c"}, {"cohortName": "c"}),
        ("ClusterQueue", "spec", {"admissionChecks": []}, {}),
        (
            "ClusterQueue",
            "spec",
            {"admissionChecks": ["a", "b", "a"]},
            {"admissionChecksStrategy": {"admissionChecks": [{"name": "a"}, {"name": "b"}]}},
        ),
        (
            "ClusterQueue",
            "spec",
            {"flavorFungibility": {"whenCanBorrow": "Borrow", "whenCanPreempt": "Preempt"}},
            {"flavorFungibility": {"whenCanBorrow": "MayStopSearch", "whenCanPreempt": "MayStopSearch"}},
        ),
        ("ClusterQueue", "status", {"pendingWorkloadsStatus": {}, "pendingWorkloads": 0}, {"pendingWorkloads": 0}),
        (
            "Cohort",
            "status",
            {"fairSharing": {"weightedShare": 1, "admissionFairSharingStatus": HISTORY}},
            {"fairSharing": {"weightedShare": 1}},
        ),
        ("LocalQueue", "status", {"flavorUsage": USAGE, "flavors": [{"name": "f"}]}, {"flavorsUsage": USAGE}),
        ("LocalQueue", "status", {"flavorUsage": [], "flavorsUsage": USAGE}, {"flavorsUsage": USAGE}),
        ("AdmissionCheck", "spec", {"controllerName": "c", "retryDelayMinutes": 15}, {"controllerName": "c"}),
        ("Workload", "spec", {"priorityClassName": "high", "priorityClassSource": SOURCE}, {"priorityClassRef": REF}),
        ("Workload", "spec", {"priorityClassName": "high", "priorityClassSource": ""}, {}),
        ("Workload", "status", {"accumulatedPastExexcutionTimeSeconds": 5}, {"accumulatedPastExecutionTimeSeconds": 5}),
        ("Workload", "status", placed(domains=DOMAINS), placed(slices=[SLICE])),
    ],
)
def test_v1beta1_spellings(kind, part, v1beta1, v1beta2):
    old, new = body(**{part: v1beta1}), body(**{part: v1beta2})
    untouched = copy.deepcopy(old)
    assert spellings.merged(old, models.normalising_patch(kind, old)) == new
    assert models.normalising_patch(kind, new) == {}
    assert models.read(kind, old) == models.read(kind, new)
    assert old == untouched


def test_defaults_read_without_the_api_server():
    queue = models.read("ClusterQueue", body())
    assert queue.spec.preemption.borrow_within_cohort.policy == "Never"
    assert queue.spec.flavor_fungibility.when_can_borrow == "MayStopSearch"
    assert queue.spec.namespace_selector is None
    workload = models.read("Workload", body(spec={"podSets": [{"template": {}}]}))
    assert (workload.spec.active, workload.spec.pod_sets[0].name, workload.spec.pod_sets[0].count) == (True, "main", 1)


def test_a_status_list_is_written_back_whole():
    condition = {"type": "A", "status": "True", "reason": "R", "message": "", "lastTransitionTime": "t"}
    update = {"name": "main", "tolerations": [{"operator": "Exists", "tolerationSeconds": 0}]}
    check = {"name": "a", "state": "Retry", "message": "", "lastTransitionTime": "t", "retryCount": 0}
    status = {
        "conditions": [condition | {"observedGeneration": 0}],
        "admissionChecks": [check | {"podSetUpdates": [update]}],
        "schedulingStats": {"evictions": [{"reason": "Preempted", "underlyingCause": "", "count": 1}]},
    }
    assert msgspec.json.decode(msgspec.json.encode(models.read("Workload", body(status=status)).status)) == status


@pytest.mark.parametrize(
    ("kind", "parts", "named"),
    [
        ("ClusterQueue", {"spec": {"queueingStrategy": "LIFO"}}, "queueingStrategy"),
        ("Cohort", {"spec": {"fairSharing": {"weight": True}}}, "weight"),
        ("Workload", {"status": placed(domains=[{"count": 1}])}, "domains"),
        ("Workload", {"status": placed(domains=7)}, "domains"),
    ],
)
def test_a_bad_object_raises_one_kind_of_error(kind, parts, named):
    with pytest.raises(msgspec.ValidationError, match=named):
        models.read(kind, body(**parts))
