import pytest

from sluiceway.jobs import objects
from sluiceway.jobs.webhooks import webhook_rules
from tests.jobs.builders import EVERYTHING, JOB, PREFIX, job, merged, metadata, pod, template

UNVERIFIED = "sluiceway.dev/owner-unverified"
OWNER = {"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet", "name": "p", "uid": "p", "controller": True}


def reviewed(new, old=None, **facts):
    review = webhook_rules.Review(objects.copy(new), old, **facts)
    if new["kind"] == "Job":
        webhook_rules.job(EVERYTHING, JOB, review)
    elif new["kind"] == "Pod":
        webhook_rules.pod(EVERYTHING, review)
    else:
        webhook_rules.pod_parent(EVERYTHING, review)
    return review


def unlabelled(body):
    return merged(body, {"metadata": {"labels": None}})


def child(body):
    return merged(body, {"metadata": {"ownerReferences": [OWNER]}})


def running(**fields):
    return job(suspend=False, **fields)


def stateful_set(replicas, cpu="1"):
    spec = {"replicas": replicas, "template": template(cpu)}
    return reviewed({"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": metadata(), "spec": spec}).new


@pytest.mark.parametrize(
    ("old", "new", "suspended"),
    [
        (None, running(), True),
        (None, unlabelled(running()), False),
        (None, running(labels={"queue-name": ""}), False),
        (job(), running(), True),
        (running(), running(parallelism=2), True),
        (running(), running(template=template("2")), True),
        (running(template=template(nodeSelector={"tier": "spot"})), running(), True),
        (running(parallelism=2), running(), False),
        (running(), running(ttlSecondsAfterFinished=5), False),
    ],
)
def test_what_would_start_pods_is_suspended(old, new, suspended):
    assert reviewed(new, old).new["spec"]["suspend"] is suspended


def test_the_default_queue_takes_jobs_but_not_children():
    taken = reviewed(unlabelled(running()), has_default_queue=True).new
    assert (taken["metadata"]["labels"], taken["spec"]["suspend"]) == ({PREFIX + "queue-name": "default"}, True)
    body = child(unlabelled(running()))
    assert reviewed(body, has_default_queue=True).new == body


def test_only_its_parents_controller_makes_a_job_a_child():
    body = child(running())
    assert reviewed(body, queued_ancestor=True, by_owners_controller=True).new == body
    for old in (None, job()):
        forged = reviewed(body, old, queued_ancestor=True).new
        assert forged["spec"]["suspend"] and UNVERIFIED in forged["metadata"]["annotations"]
    assert reviewed(body, forged, queued_ancestor=True).new == forged
    with pytest.raises(objects.Unreadable, match="only its parent"):
        reviewed(child(running(parallelism=9)), body, queued_ancestor=True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (None, job(labels={"queue-name": "Team_A"}), "queue-name must be a name"),
        (None, job(labels={"max-exec-time-seconds": "0"}), "must be a whole number"),
        (None, job(annotations={"job-min-parallelism": "2"}, parallelism=2), "less than the Job's 2 pods"),
        (None, job(annotations={"job-min-parallelism": "two"}), "not 'two'"),
        (None, job(annotations={"job-completions-equal-parallelism": "true"}), "needs an Indexed Job"),
        (None, job(annotations={"admission-gated-by": "a.io/x,a.io/x"}), "distinct names"),
        (job(), job(annotations={"admission-gated-by": "a.io/x"}), "can only be removed"),
        (running(), unlabelled(running()), "queue-name cannot be set or changed"),
        (job(), unlabelled(running()), "queue-name cannot be set or changed"),
        (running(), running(labels={"priority-class": "high"}), "priority-class cannot be set"),
        (job(labels={"priority-class": "high"}), job(), "changed but not removed"),
        (
            merged(running(), {"metadata": {"labels": {PREFIX + "max-exec-time-seconds": "9"}}}),
            job(labels={"max-exec-time-seconds": "5"}),
            "max-exec-time-seconds can only be raised",
        ),
        (None, pod(annotations={"pod-group-name": "g"}), "go together"),
        (None, pod(gated=False), "nodeName"),
        (pod(), pod(annotations={"pod-group-name": "g"}), "cannot be changed on a queued Pod"),
        (pod(annotations={"retriable-in-group": "false"}), pod(), "cannot be taken back"),
        (unlabelled(pod()), pod(), "cannot be added"),
        (stateful_set(2), stateful_set(3), "only to or from 0"),
        (stateful_set(2), stateful_set(2, cpu="2"), "only at 0 replicas"),
        (stateful_set(2), unlabelled(stateful_set(2)), "cannot be removed"),
    ],
)
def test_refusals(old, new, message):
    with pytest.raises(objects.Unreadable, match=message):
        reviewed(new, old)


def test_a_pod_keeps_its_gate_and_its_label():
    stripped = merged(pod(), {"metadata": {"labels": {PREFIX + "managed": None}}, "spec": {"schedulingGates": None}})
    assert reviewed(stripped, pod()).new == pod()


def test_what_has_no_effect_is_named():
    assert reviewed(pod(annotations={"elastic-job": "true"})).warnings == [
        f"{PREFIX}elastic-job has no effect on a Pod"
    ]


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        (None, job(), "default"),
        (None, pod(), "default"),
        (unlabelled(job()), job(), "default"),
        (None, job(labels={"priority-class": "high"}), "high"),
        (job(), job(), None),
        (None, unlabelled(job()), None),
        (None, job(labels={"prebuilt-workload-name": "w"}), None),
    ],
)
def test_a_job_that_names_no_class_gets_the_default_as_it_joins_a_queue(old, new, named):
    assert objects.labels(reviewed(new, old, has_default_class=True).new).get(PREFIX + "priority-class") == named
    assert objects.labels(reviewed(new, old).new).get(PREFIX + "priority-class") != "default"
