import pytest

from sluiceway.api import times
from sluiceway.jobs.planners import suspendable
from tests.jobs.builders import JOB, NOW, PREFIX, Cluster, job, merged, only, template


def plan(cluster, body):
    return suspendable.plan(cluster, JOB, body)


def queued(body):
    return Cluster().create(plan(Cluster(), body))


def step(cluster, body):
    return merged(body, only(plan(cluster, body), "patch", "Job").body)


def running(body, counts=None):
    cluster = queued(body).admit(counts=counts)
    return cluster, step(cluster, body)


def test_a_waiting_job_costs_one_write():
    result = plan(queued(job()), job())
    assert (result.writes, result.reports["w"].ready) == ([], False)


def test_a_start_is_one_small_patch():
    result = plan(queued(job()).admit(), job())
    spec = only(result, "patch", "Job").body["spec"]
    assert (spec["suspend"], spec["template"]["spec"]) == (False, {"nodeSelector": {"tier": "spot"}})
    assert not result.reports["w"].stopped


def test_an_admission_that_the_core_has_not_confirmed_starts_nothing_and_stops_nothing():
    cluster, started = running(job())
    cluster.confirmed = False
    assert plan(cluster, job()).writes == plan(cluster, started).writes == []


def test_a_stop_keeps_the_quota_until_the_pods_are_gone_and_ends_with_the_job_as_it_was():
    original = job(template=template(nodeSelector={"disk": "ssd"}) | {"metadata": {"labels": {"job-name": "a"}}})
    cluster, body = running(original)
    body["status"] = {"active": 1, "startTime": times.stamp(NOW)}
    cluster.admit("Evicted")
    body = step(cluster, body)
    assert body["spec"]["suspend"]
    assert (plan(cluster, body).writes, plan(cluster, body).reports["w"].stopped) == ([], False)

    suspension = {"type": "Suspended", "status": "True", "lastTransitionTime": times.stamp(NOW)}
    body["status"] |= {"active": 0, "terminating": 1, "conditions": [suspension]}
    assert only(plan(cluster, body), "patch", "Job").subresource == "status"
    body = step(cluster, step(cluster, body))
    assert body["spec"] == original["spec"]
    assert (plan(cluster, body).reports["w"].stopped, plan(cluster, body).wake_at) == (False, NOW + 60)
    cluster.now += 60
    assert plan(cluster, body).reports["w"].stopped


@pytest.mark.parametrize("conditions", [(), ("Evicted",)])
@pytest.mark.parametrize("verdict", ["SuccessCriteriaMet", "FailureTarget"])
def test_a_job_that_ends_as_it_is_suspended_has_the_start_time_that_it_needs_to_finish(verdict, conditions):
    cluster, body = running(job())
    cluster.admit(*conditions)
    body["spec"]["suspend"] = True
    body["status"] = {"conditions": [{"type": verdict, "status": "True", "lastTransitionTime": times.stamp(NOW)}]}
    body = step(cluster, body)
    assert (body["status"]["startTime"], plan(cluster, body).writes) == (times.stamp(NOW), [])


def test_a_start_whose_reply_was_lost_is_fenced_off_before_the_quota_is_released():
    cluster = queued(job()).admit("Evicted")
    cluster.doubtful.add("uid-a")
    result = plan(cluster, job())
    assert only(result, "patch", "Job").body["metadata"]["annotations"] == {"sluiceway.dev/fenced-at": "1"}
    assert not result.reports["w"].stopped


def test_a_job_readmitted_before_it_was_restored_gets_only_the_new_flavor():
    cluster, body = running(job())
    body["spec"]["suspend"], cluster.node_labels = True, {"zone": "b"}
    cluster.now = plan(cluster, body).wake_at
    assert step(cluster, body)["spec"]["template"]["spec"]["nodeSelector"] == {"zone": "b"}


def test_a_copy_of_a_started_job_can_be_submitted():
    _, body = running(job())
    body = merged(body, {"metadata": {"name": "copy", "uid": "other"}, "spec": {"suspend": True}})
    _, started = running(body)
    assert started["spec"]["template"]["metadata"]["annotations"][PREFIX + "workload"].startswith("job-copy-")


def test_a_selector_that_contradicts_the_flavor_fails_the_start():
    body = job(template=template(nodeSelector={"tier": "demand"}))
    result = plan(queued(body).admit(), body)
    assert (result.writes, result.reports["w"].finished[0]) == ([], "FailedToStart")


@pytest.mark.parametrize(
    "edited",
    [
        job(parallelism=2),
        job(template=template("2")),
        job(template=template(nodeSelector={"disk": "ssd"})),
        job(labels={"queue-name": "other"}),
        job(labels={"max-exec-time-seconds": "60"}),
    ],
)
def test_an_edit_updates_a_waiting_workload_and_replaces_an_admitted_one(edited):
    cluster = queued(job())
    cluster.workload = merged(cluster.workload, only(plan(cluster, edited), "patch", "Workload").body)
    assert cluster.workload["spec"] == queued(edited).workload["spec"]
    only(plan(queued(job()).admit(), edited), "delete", "Workload")


def test_a_respelt_quantity_is_no_reason_to_stop_a_job():
    cluster, body = running(job(template=template("0.5")))
    cluster.workload["spec"]["podSets"][0]["template"] = template("500m")
    assert plan(cluster, body).writes == []


def test_a_deleted_workload_is_let_go_only_after_its_job_has_stopped():
    cluster, body = running(job())
    cluster.workload["metadata"]["deletionTimestamp"] = times.stamp(NOW)
    body = step(cluster, step(cluster, body))
    cluster.now = plan(cluster, body).wake_at
    assert only(plan(cluster, body), "patch", "Workload").body["metadata"]["finalizers"] == []


def test_partial_admission_shrinks_the_job_until_it_is_stopped():
    annotations = {"job-min-parallelism": "2", "job-completions-equal-parallelism": "true"}
    original = job(annotations=annotations, parallelism=5, completions=5, completionMode="Indexed")
    cluster, body = running(original, counts=2)
    assert (body["spec"]["parallelism"], body["spec"]["completions"], plan(cluster, body).writes) == (2, 2, [])
    grown = merged(body, {"spec": {"parallelism": 4, "completions": 4}})
    assert step(cluster, grown)["spec"]["suspend"]
    body = step(cluster.admit("Evicted"), step(cluster.admit("Evicted"), body))
    assert (body["spec"]["parallelism"], body["spec"]["completions"]) == (5, 5)


@pytest.mark.parametrize(
    ("body", "default", "priority"),
    [
        (job(), "", 0),
        (job(), "usual", 5),
        (job(template=template(priorityClassName="urgent")), "usual", 50),
        (job(labels={"priority-class": "low"}, template=template(priorityClassName="urgent")), "usual", 1),
    ],
)
def test_priority(body, default, priority):
    assert only(plan(Cluster(default_class=default), body), "create", "Workload").body["spec"]["priority"] == priority


def test_the_priority_class_of_a_running_job_can_change():
    cluster, body = running(job(labels={"priority-class": "low"}))
    body["metadata"]["labels"][PREFIX + "priority-class"] = "high"
    assert only(plan(cluster, body), "patch", "Workload").body["spec"]["priority"] == 9


def test_a_job_outside_the_managed_namespaces_is_left_alone():
    assert plan(Cluster(), merged(job(suspend=False), {"metadata": {"namespace": "kube-system"}})).writes == []
