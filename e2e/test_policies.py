"""Each part of a QueuePolicy on the real API server. tests/core has the rules in detail."""

import pytest

from e2e.support import elastic, manifests
from e2e.support.api import ApiError, condition, holds
from e2e.support.queueing import PREFIX, Queue, workload_of
from e2e.support.scraping import Scrape
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import names, times


def policy(name, **spec):
    return manifests.manifest("sluiceway.dev/v1alpha1", "QueuePolicy", name, spec=spec)


def enact(api, queue, **spec):
    api.create(policy(queue.name, **spec))
    wait_for(lambda: holds(api.get("QueuePolicy", queue.name), "Active"))


def submit(api, name, cpu=1, seconds=None, queue="q"):
    """Returns once the operator has decided. Priorities fall, so that the order holds within one second too."""
    limit = {"maximumExecutionTimeSeconds": seconds} if seconds else {}
    api.create(manifests.workload(name, queue, {"cpu": cpu}, priority=-len(api.list("Workload")), **limit))
    return wait_for(lambda: condition(api.get("Workload", name), "QuotaReserved"))["message"]


def admitted(api):
    return {each["metadata"]["name"] for each in api.list("Workload") if holds(each, "Admitted")}


def moment(workload, kind):
    return times.seconds(condition(workload, kind)["lastTransitionTime"])


@pytest.mark.sandbox
def test_backfill_holds_quota_for_a_large_workload_across_a_restart(api, unique, cluster):
    queue = Queue(api, unique, cpu=10)
    enact(api, queue, backfill={"reserveAfterSeconds": 0})
    submit(api, "old", 6, 3600)
    submit(api, "big", 8, 3600)
    assert "reserved for an earlier workload" in submit(api, "long", 4, 7200)

    cluster.operator.stop()
    cluster.operator.start()
    submit(api, "short", 4, 600)
    assert admitted(api) == {"old", "short"}
    wait_for_equal(
        lambda: Scrape(cluster.operator.metrics_url).value(
            "sluiceway_backfill_start_time_seconds", cluster_queue=queue.name
        ),
        moment(api.get("Workload", "old"), "Admitted") + 3600,
    )
    api.delete("Workload", "short")
    api.delete("Workload", "old")
    wait_for_equal(lambda: admitted(api), {"big"})


def test_a_job_fails_at_the_policys_limit_and_is_only_deactivated_at_its_own(api, unique):
    enact(api, Queue(api, unique, cpu=9), runTime={"defaultSeconds": 2})
    api.create(manifests.job("own-limit", "q", labels={names.MAX_EXEC_TIME: "1"}))
    api.create(manifests.job("endless", "q"))
    api.create(manifests.job("tidy", "q", ttlSecondsAfterFinished=0))
    elastic_job = manifests.job("elastic", "q", count=2)
    elastic_job["metadata"]["annotations"] = elastic.ELASTIC
    api.create(elastic_job)
    for name in ("endless", "elastic"):
        failed = wait_for(lambda name=name: condition(api.get("Job", name), "Failed"))
        assert failed["reason"] == "DeadlineExceeded" and "2 s, which QueuePolicy" in failed["message"]
        assert wait_for(lambda name=name: condition(workload_of(api, name), "Finished"))["reason"] == "Failed"
    wait_for(lambda: not api.find("Job", "tidy"))
    wait_for(lambda: not api.list("Pod"))
    assert workload_of(api, "own-limit")["spec"]["active"] is False
    assert [found["type"] for found in api.get("Job", "own-limit")["status"]["conditions"]] == ["Suspended"]


def test_a_preemptor_wakes_by_itself_after_the_minimum_run_time(api, unique):
    queue = Queue(api, unique, cpu=1)
    enact(api, queue, runTime={"minSeconds": 3600})
    api.create(manifests.job("low", "q"))
    wait_for(lambda: holds(workload_of(api, "low"), "Admitted"))
    began = moment(workload_of(api, "low"), "Admitted")
    api.create(manifests.job("high", "q", labels={PREFIX + "priority-class": queue.urgent}))
    wait_for(lambda: "minimum run time" in condition(workload_of(api, "high"), "QuotaReserved")["message"])

    protection = int(moment(workload_of(api, "high"), "QuotaReserved") - began) + 3
    api.patch("QueuePolicy", queue.name, {"spec": {"runTime": {"minSeconds": protection}}})
    wait_for(lambda: holds(workload_of(api, "high"), "Admitted"))
    assert moment(workload_of(api, "low"), "Evicted") >= began + protection


def test_limits_keep_one_team_from_filling_the_queue_and_follow_edits(api, unique):
    queue = Queue(api, unique, cpu=100)
    api.create(manifests.local_queue("other", queue.name))
    enact(api, queue, limits={"queue": {"resources": {"cpu": 3}}, "perLocalQueue": {"runningWorkloads": 1}})
    submit(api, "first")
    assert submit(api, "second") == "LocalQueue q is at its limit of 1 running workload"
    assert submit(api, "wide", 3, queue="other") == f"ClusterQueue {queue.name} would go over its limit of 3 cpu"
    submit(api, "narrow", queue="other")
    assert admitted(api) == {"first", "narrow"}

    api.patch("QueuePolicy", queue.name, {"spec": {"limits": {"perLocalQueue": None}}})
    wait_for_equal(lambda: admitted(api), {"first", "second", "narrow"})
    api.delete("QueuePolicy", queue.name)
    wait_for(lambda: "wide" in admitted(api))


def test_a_name_that_matches_nothing_is_reported_until_it_does(api, unique):
    queue = Queue(api, unique, cpu=1)
    budget = {"name": "b", "scope": "LocalQueue", "names": [f"{api.namespace}/qq"], "resource": "cpu", "hours": 1}
    api.create(policy(queue.name, limits={"queue": {"resources": {"cpus": 1}}}, budgets=[budget]))

    def active():
        return condition(api.get("QueuePolicy", queue.name), "Active")

    wait_for_equal(lambda: (active()["status"], active()["reason"]), ("False", "UnknownName"))
    assert "no quota for cpus (did you mean cpu?)" in active()["message"]
    assert f"(did you mean {api.namespace}/q?)" in active()["message"]
    api.create(manifests.local_queue("qq", queue.name))
    wait_for(lambda: "LocalQueue" not in active()["message"])
    api.patch("QueuePolicy", queue.name, {"spec": {"limits": None}})
    wait_for_equal(lambda: active()["reason"], "LedgerIsOff")


def test_without_the_ledger_nobody_can_store_a_submitter_for_it_to_believe_later(api):
    forged = {"annotations": {names.SUBMITTER: "somebody-else"}}
    job = manifests.job("job", "q")
    schedule = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": job["spec"]}}
    for manifest in (job, manifests.manifest("batch/v1", "CronJob", "cron", spec=schedule)):
        created = api.create(manifest | {"metadata": manifest["metadata"] | forged})
        edited = api.patch(manifest["kind"], manifest["metadata"]["name"], {"metadata": forged})
        assert all(names.SUBMITTER not in stored["metadata"].get("annotations", {}) for stored in (created, edited))


def test_a_policy_is_refused_with_its_cause_or_says_whether_it_applies(api, unique):
    name = unique("cq")
    with pytest.raises(ApiError, match=r"spec\.runTime\.defaultSeconds.*must not exceed maxSeconds"):
        api.create(policy(name, runTime={"defaultSeconds": 2, "maxSeconds": 1}))
    api.create(policy(name))

    def reason():
        return condition(api.get("QueuePolicy", name), "Active")["reason"]

    wait_for_equal(reason, "ClusterQueueDoesNotExist")
    api.create(manifests.cluster_queue(name, {}))
    wait_for_equal(reason, "Ready")
    api.delete("ClusterQueue", name)
    wait_for_equal(reason, "ClusterQueueDoesNotExist")
