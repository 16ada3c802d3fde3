"""A list is read in part, and a watch whole. The same version of an object must come out the same from both."""

import msgspec

from sluiceway.jobs import keys, started_pods
from sluiceway.kube import informer


def test_a_listed_pod_is_the_watched_one():
    metadata = {"namespace": "team", "name": "a-x", "generateName": "a-", "uid": "1", "resourceVersion": "7"}
    metadata |= {"generation": 1, "creationTimestamp": "2027-01-01T00:00:00Z", "labels": {keys.POD_SET: "main"}}
    metadata |= {"finalizers": ["batch.kubernetes.io/job-tracking"], "annotations": {}, "ownerReferences": []}
    spec = {"containers": [{"name": "main"}], "schedulingGates": [{"name": keys.ELASTIC_GATE}]}
    watched = {"metadata": metadata | {"managedFields": [{}]}, "spec": spec, "status": {"phase": "Pending"}}
    listed = msgspec.json.decode(msgspec.json.encode(watched), type=informer.Lean)
    assert listed["metadata"] == metadata
    assert started_pods.read(listed) == started_pods.read(watched)
