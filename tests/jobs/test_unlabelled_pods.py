import asyncio
import dataclasses

import pytest

from sluiceway.api import resources
from sluiceway.controller.jobs import ancestry, store
from sluiceway.jobs import objects
from sluiceway.jobs.pods import pods
from sluiceway.jobs.webhooks import webhook_rules
from tests.jobs.builders import EVERYTHING, PREFIX, merged, metadata, template


def owner(api_version, kind, name):
    return {
        "ownerReferences": [
            {"apiVersion": api_version, "kind": kind, "name": name, "uid": f"uid-{name}", "controller": True}
        ]
    }


def bare(name="a", **fields):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata(name) | {"labels": {}} | fields, **template()}


@pytest.mark.parametrize(
    ("asked", "pod", "queue"),
    [
        (True, bare(), "default"),
        (False, bare(), None),
        (True, bare(**owner("argoproj.io/v1alpha1", "Workflow", "w")), "default"),
        (True, bare(**owner("batch/v1", "Job", "j")), None),
        (True, merged(bare(), {"spec": {"nodeName": "node"}}), None),
    ],
)
def test_the_default_queue_takes_a_pod_only_if_the_admin_asks(asked, pod, queue):
    review = webhook_rules.Review(objects.copy(pod), has_default_queue=True)
    webhook_rules.pod(dataclasses.replace(EVERYTHING, unlabelled_pods=asked), review)
    assert (objects.labels(review.new).get(PREFIX + "queue-name"), pods.gated(review.new)) == (queue, bool(queue))


@pytest.mark.parametrize(
    ("job", "bound_to", "believed"),
    [
        (("sparkoperator.k8s.io", "SparkApplication"), "uid-driver", True),
        (("sparkoperator.k8s.io", "SparkApplication"), "uid-another", False),
        (("batch", "Job"), "uid-driver", False),
    ],
)
def test_only_a_spark_driver_may_put_pods_on_its_jobs_quota(job, bound_to, believed):
    known, resource = store.Store(), EVERYTHING.kinds[job].resource
    known.put(resource, {"metadata": metadata("job")})
    known.put(resources.PODS, bare("driver", **owner(resource.api_version, resource.kind, "job")))
    user = {"extra": {"authentication.kubernetes.io/pod-uid": [bound_to]}}
    question = ancestry.Ancestry(EVERYTHING, known, None).is_owners_controller(
        user, bare(**owner("v1", "Pod", "driver"))
    )
    assert asyncio.run(question) == believed
