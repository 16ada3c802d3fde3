import random

import pytest

from sluiceway.api import config, merge_patches, resources
from sluiceway.jobs import objects, settings, templates
from sluiceway.jobs.webhooks import registration
from sluiceway.jobs.workload import workloads
from tests.jobs.builders import EVERYTHING, JOB, job, merged, template

JOB_SET, RAY_JOB = EVERYTHING.kinds["jobset.x-k8s.io", "JobSet"], EVERYTHING.kinds["ray.io", "RayJob"]
OWN_KIND = {
    "group": "example.com",
    "version": "v1",
    "kind": "Run",
    "plural": "runs",
    "suspend": "spec.paused",
    "podSets": [{"at": "spec"}],
}


def configured(*kinds, **fields):
    return config.Configuration(sluiceway=config.Sluiceway(job_kinds=kinds), **fields)


def ray_job(mode="K8sJobMode", **group):
    cluster = {
        "headGroupSpec": {"template": template()},
        "workerGroupSpecs": [{"groupName": "GPU", "template": template(), **group}],
    }
    return {"spec": {"submissionMode": mode, "rayClusterSpec": cluster}}


@pytest.mark.parametrize(
    ("spec", "status", "needed"),
    [
        ({"parallelism": 3, "completions": 3}, {}, None),
        ({"parallelism": 3, "completions": 10}, {"succeeded": 8}, 2),
        ({"parallelism": 10, "completions": 4}, {"succeeded": 1}, 3),
        ({"parallelism": 3}, {"succeeded": 1}, 2),
        ({"completions": 3, "completionMode": "Indexed"}, {"completedIndexes": "0", "failedIndexes": "2"}, 1),
        ({"completions": 6, "completionMode": "Indexed"}, {"completedIndexes": "0-2,5-9", "failedIndexes": "1-3"}, 1),
    ],
)
def test_pods_a_job_still_needs(spec, status, needed):
    assert JOB.still_needed(job(status=status, **spec)).get("main") == needed


@pytest.mark.parametrize(
    ("group", "count"),
    [
        ({}, 1),
        ({"replicas": 0}, 0),
        ({"replicas": 2, "numOfHosts": 4}, 8),
        ({"replicas": 1, "minReplicas": 5}, 5),
        ({"replicas": 9, "maxReplicas": 3, "numOfHosts": 2}, 6),
        ({"replicas": 4, "minReplicas": 2, "suspend": True}, 0),
        ({"replicas": 4, "suspend": False}, 4),
    ],
)
def test_ray_worker_counts(group, count):
    assert [(s.name, s.count) for s in RAY_JOB.slots(ray_job(**group))] == [
        ("head", 1),
        ("gpu", count),
        ("submitter", 1),
    ]


def test_a_sidecar_submitter_is_charged_to_the_head_and_not_written_into_the_job():
    body = ray_job("SidecarMode")
    head, _ = RAY_JOB.slots(body)
    assert [each["resources"]["requests"]["cpu"] for each in head.template["spec"]["containers"]] == ["1", "500m"]
    assert body == ray_job("SidecarMode")


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ({"groupName": "head"}, "two pod sets are named 'head'"),
        ({"groupName": "a_b"}, "not a DNS label"),
        ({"replicas": -1}, "workerGroupSpecs.0.replicas must be a whole number"),
        ({"replicas": "2"}, "workerGroupSpecs.0.replicas must be a whole number"),
        ({"replicas": 2**20, "numOfHosts": 2**20}, "has more than"),
        ({"template": None}, "no pod template at spec.rayClusterSpec.workerGroupSpecs.0.template"),
    ],
)
def test_a_job_that_cannot_be_read_says_where(group, message):
    with pytest.raises(objects.Unreadable, match=message):
        RAY_JOB.slots(ray_job(**group))


@pytest.mark.parametrize(
    ("policy", "needed"),
    [
        (None, {"w": 4}),
        ({"maxRestarts": 1}, {}),
        ({"rules": [{"action": "RestartJobSetAndIgnoreMaxRestarts"}]}, {}),
    ],
)
def test_a_job_set_gives_back_only_what_no_restart_can_need(policy, needed):
    replicated = {"name": "w", "replicas": 3, "template": {"spec": {"parallelism": 2, "template": template()}}}
    status = {"replicatedJobsStatus": [{"name": "w", "succeeded": 1}]}
    assert (
        JOB_SET.still_needed({"spec": {"replicatedJobs": [replicated], "failurePolicy": policy}, "status": status})
        == needed
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"suspnd": "spec.paused"}, "unknown field `suspnd`"),
        ({"suspend": None}, "missing required field `suspend`"),
        ({"suspend": ".spec.paused"}, r"\$.suspend"),
        ({"podSets": []}, r"\$.podSets"),
        ({"podSets": [{"at": "spec.shards.*", "name": "one"}]}, "for a single pod set"),
        ({"active": [{"in": ["Running"]}]}, r"either `condition` or `path` - at `\$.active\[0\]`"),
        ({"group": "batch", "kind": "Job"}, "Job.batch is enabled already"),
    ],
)
def test_a_wrong_description_is_named(change, message):
    with pytest.raises(settings.InvalidKind, match=rf"sluiceway.jobKinds\[0\].*{message}"):
        settings.read(configured(merged(OWN_KIND, change)))


def test_rules_follow_the_enabled_kinds():
    (webhooks,) = registration.webhook_configurations(configured(OWN_KIND), lambda path: {"url": path})
    assert {each["name"]: [rule["resources"][0] for rule in each["rules"]] for each in webhooks["webhooks"]} == {
        "jobs.sluiceway.dev": ["jobs", "runs"],
        "started-pods.sluiceway.dev": ["pods"],
        "new-pods.sluiceway.dev": ["pods"],
        "extended-copies.sluiceway.dev": ["workloads"],
        "submitters.sluiceway.dev": ["cronjobs"],
        "scale.sluiceway.dev": ["runs/scale"],
        "default-queue.sluiceway.dev": ["jobs", "runs"],
    }
    granted = {each["resources"][0].partition("/")[0] for each in registration.rbac_rules(configured(OWN_KIND))}
    assert granted == {"jobs", "runs", "pods", "subjectaccessreviews"}


@pytest.mark.parametrize("without_queue_name", [False, True])
def test_only_pods_with_our_labels_are_intercepted(without_queue_name):
    everything = config.Integrations(frameworks=config.FRAMEWORKS)
    chosen = configured(integrations=everything, manage_jobs_without_queue_name=without_queue_name)
    (webhooks,) = registration.webhook_configurations(chosen, lambda path: {"url": path})
    for_pods = [each for each in webhooks["webhooks"] if any("pods" in rule["resources"] for rule in each["rules"])]
    assert all(each["objectSelector"]["matchExpressions"][0]["operator"] in ("In", "Exists") for each in for_pods)
    assert len(for_pods) == 6


def test_workload_names():
    # printf 'Job\nbatch\na\nuid-a' | sha1sum
    assert workloads.name_for(resources.JOBS, "a", "uid-a") == "job-a-f805d"
    assert len(workloads.name_for(resources.PODS, "a" * 253, "uid")) == 253


def test_a_merge_patch_leads_from_one_object_to_the_other():
    generator = random.Random(1)

    def value(depth):
        if depth and generator.random() < 0.7:
            return {key: value(depth - 1) for key in generator.sample("abc", generator.randrange(4))}
        return generator.choice([0, "", "x", [], [{"a": 1}]])

    for _ in range(1000):
        old, new = {"root": value(3)}, {"root": value(3)}
        assert merged(old, merge_patches.between(old, new)) == new
        assert merge_patches.between(old, old) == {}


def test_a_pod_level_limit_is_no_request_where_a_container_has_one():
    def demand(container, **pod):
        return templates.demand({"spec": {"containers": [{"resources": container}], "resources": pod}})

    one, eight = {"cpu": 1}, {"cpu": 8}
    assert demand({"requests": one}, limits=eight) != demand({"requests": one}, limits=eight, requests=eight)
    assert demand({}, limits=eight) == demand({}, limits=eight, requests=eight)
