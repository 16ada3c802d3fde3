"""Elastic Jobs under the real Job controller. Ray is in test_job_kinds.py."""

import os

import pytest

from e2e.faults import resizing
from e2e.support import commands, manifests, racks
from e2e.support.api import ApiError, condition, holds
from e2e.support.elastic import ELASTIC, gated_pods, live_slices, names
from e2e.support.queueing import PREFIX, Queue, running_pods, wait_for_running_pods
from e2e.support.waiting import wait_for, wait_for_equal


def elastic_job(count, annotations=None, **spec):
    job = manifests.job("a", "q", count=count, **{"completions": 100, "backoffLimit": 99} | spec)
    job["metadata"]["annotations"] = ELASTIC | (annotations or {})
    return job


def resize(api, count):
    assert not api.patch("Job", "a", {"spec": {"parallelism": count}})["spec"]["suspend"]


def test_a_job_grows_when_there_is_quota_and_none_of_its_pods_restarts(api, unique, cluster):
    queue = Queue(api, unique, cpu=4)
    api.create(manifests.workload("other", "q", {"cpu": 1}))
    api.create(elastic_job(2))
    wait_for_running_pods(api, 2)
    first_pods, (first,) = names(running_pods(api)), api.workloads_of("a")

    resize(api, 4)
    wait_for_equal(lambda: (live_slices(api), len(gated_pods(api))), ([([2], True), ([4], False)], 2))
    with pytest.raises(ApiError, match="is taken off once the job has quota"):
        api.patch("Pod", names(gated_pods(api)).pop(), {"spec": {"schedulingGates": None}})
    explained = commands.run(cluster.kubeconfig, "explain", "job/a", "-n", api.namespace).stdout
    assert "runs with 2 pods, and waits for quota for 2 more" in explained

    api.delete("Workload", "other")
    wait_for_running_pods(api, 4)
    assert first_pods < names(running_pods(api)) and live_slices(api) == [([4], True)]
    name = first["metadata"]["name"]
    assert condition(api.get("Workload", name), "Finished")["reason"] == "WorkloadSliceReplaced"
    (second,) = (each for each in api.workloads_of("a") if not holds(each, "Finished"))
    assert second["metadata"]["annotations"] == ELASTIC | {
        PREFIX + "workload-slice-name": name,
        PREFIX + "workload-slice-replacement-for": f"{api.namespace}/{name}",
    }
    queue.wait_for_usage(4)

    api.delete("Workload", name)  # as retention would
    api.delete("Pod", first_pods.pop())
    wait_for(lambda: len(names(running_pods(api)) - first_pods) == 3)
    assert cluster.metrics().value("kueue_replaced_workload_slices_total", cluster_queue=queue.name) == 1


def test_a_pod_that_waited_at_the_gate_through_a_restart_starts(api, unique, cluster):
    Queue(api, unique, cpu=2)
    api.create(manifests.workload("other", "q", {"cpu": 1}))
    api.create(elastic_job(1))
    wait_for_running_pods(api, 1)
    resize(api, 2)
    wait_for_equal(lambda: (live_slices(api), len(gated_pods(api))), ([([1], True), ([2], False)], 1))
    cluster.operator.stop()
    cluster.operator.start()
    api.delete("Workload", "other")
    wait_for_running_pods(api, 2)


def test_shrinking_frees_quota_only_once_the_pods_are_gone(api, unique):
    queue = Queue(api, unique, cpu=3)
    api.create(elastic_job(3, template=manifests.pod_template(stop_seconds=600, terminationGracePeriodSeconds=600)))
    wait_for_running_pods(api, 3)
    api.create(manifests.workload("next", "q", {"cpu": 1}))
    resize(api, 1)
    wait_for_running_pods(api, 1)
    one, other = names(api.list("Pod")) - names(running_pods(api))
    assert live_slices(api) == [([3], True)] and not holds(api.get("Workload", "next"), "Admitted")

    api.delete("Pod", one, gracePeriodSeconds=0)
    wait_for(lambda: holds(api.get("Workload", "next"), "Admitted"))
    assert live_slices(api) == [([2], True)]
    queue.wait_for_usage(3)
    for name in (other, *names(running_pods(api))):
        api.delete("Pod", name, gracePeriodSeconds=0)


def test_a_job_that_opts_in_takes_what_fits_and_comes_back_from_a_preemption(api, unique):
    queue = Queue(api, unique, cpu=3)
    api.create(elastic_job(1, {"sluiceway.dev/partial-growth": "true"}))
    wait_for_running_pods(api, 1)
    resize(api, 5)
    wait_for_running_pods(api, 3)
    wait_for_equal(lambda: (live_slices(api), len(gated_pods(api))), ([([3], True), ([5], False)], 2))

    queue.preempt(cpu=3)
    wait_for(queue.preemptor_is_admitted)
    assert not running_pods(api) and live_slices(api) == [([3], False)]
    queue.make_way()
    wait_for_running_pods(api, 3)
    queue.set_quota(5)
    wait_for_running_pods(api, 5)


def test_a_job_gives_quota_back_as_it_nears_its_end(api, unique):
    queue = Queue(api, unique, cpu=2)
    api.create(elastic_job(2, completions=3, template=manifests.pod_template(run_seconds=0.2)))
    wait_for(lambda: holds(api.get("Job", "a"), "Complete"))
    wait_for_equal(lambda: [condition(each, "Finished").get("reason") for each in api.workloads_of("a")], ["Succeeded"])
    queue.wait_for_usage(0)


@pytest.mark.sandbox
# The ssl module leaves a socket unclosed if the peer resets it just before the handshake, as a killed one does.
@pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning")
@pytest.mark.parametrize("seed", os.environ.get("SLUICEWAY_RESIZE_SEEDS", "1").split())
def test_no_pod_is_beyond_quota_whichever_write_of_a_resize_is_the_operators_last(cluster, api, unique, seed):
    with resizing.Resizing(cluster, api, unique, seed) as jobs:
        with jobs.going_on():
            for write in resizing.WRITES:
                jobs.kill_at(write)
        jobs.settle_at(2, 4)
        assert jobs.findings() == []
        assert jobs.watcher.ledger.counts["growths"] >= 2


def test_a_job_in_a_rack_grows_there_and_gives_back_the_nodes_that_it_leaves(api, unique, cluster):
    rack = racks.Racks(api, unique, a1=1, a2=1, a3=1, b1=1)
    job = racks.job("a", 2)
    job["metadata"]["annotations"] = ELASTIC
    job["spec"]["completions"] = 100
    api.create(job)
    wait_for_equal(lambda: rack.running("job-name=a"), ["a1", "a2"])
    first_pods = names(running_pods(api))

    resize(api, 4)
    wait_for_equal(lambda: (live_slices(api), len(gated_pods(api))), ([([2], True), ([4], False)], 2))
    wait_for(lambda: racks.RACK in commands.run(cluster.kubeconfig, "explain", "job/a", "-n", api.namespace).stdout)
    resize(api, 3)
    wait_for_equal(lambda: rack.running("job-name=a"), ["a1", "a2", "a3"])
    assert first_pods < names(running_pods(api))

    resize(api, 1)
    api.create(racks.job("b", 2))
    wait_for_running_pods(api, 2, "job-name=b")
    assert sorted(rack.running("job-name=a") + rack.running("job-name=b")) == ["a1", "a2", "a3"]
