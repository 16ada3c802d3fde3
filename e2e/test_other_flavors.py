"""A concurrentAdmissionPolicy and a job's own readiness time-out, with real Jobs and Pods."""

import pytest

from e2e.support import commands, manifests, queueing
from e2e.support.api import ApiError, condition
from e2e.support.waiting import wait_for, wait_for_equal

POLICY = {"concurrentAdmissionPolicy": {"migration": {"mode": "TryPreferredFlavors"}}}


def test_a_job_starts_on_spot_nodes_and_moves_once_the_reserved_ones_are_free(api, cluster, unique):
    reserved, spot = unique("reserved"), unique("spot")
    api.create_all(
        *(manifests.flavor(name, tolerations=[{"key": name, "operator": "Exists"}]) for name in (reserved, spot)),
        manifests.cluster_queue(unique("cq"), {reserved: {"cpu": 2}, spot: {"cpu": 2}}, **POLICY),
        manifests.local_queue("q", unique("cq")),
        manifests.job("first", "q", count=2),
    )

    def flavors():
        pods = queueing.running_pods(api, "job-name=second")
        return [one["key"] for pod in pods for one in pod["spec"]["tolerations"] if one["key"] in (reserved, spot)]

    queueing.wait_for_running_pods(api, 2)
    api.create(manifests.job("second", "q", count=2))
    wait_for_equal(flavors, [spot, spot])
    explained = commands.run(cluster.kubeconfig, "explain", "job/second", "-n", api.namespace).stdout
    assert f"It also tries flavor {reserved}" in " ".join(explained.split())

    api.delete("Job", "first")
    wait_for_equal(flavors, [reserved, reserved])
    wait_for_equal(lambda: len(api.list("Workload")), 1)
    assert "It moves to flavor" in condition(queueing.workload_of(api, "second"), "Evicted")["message"]


def test_a_job_is_evicted_after_its_own_time_for_pods_to_become_ready(api, unique):
    def job(seconds):
        made = manifests.job("slow", "q", template=manifests.pod_template(nodeSelector={"pool": "none"}))
        made["metadata"]["annotations"] = {queueing.PREFIX + "wait-for-pods-ready": f'{{"timeoutSeconds": {seconds}}}'}
        return made

    queueing.Queue(api, unique, 1)
    with pytest.raises(ApiError, match="at most 7200 seconds"):
        api.create(job(7201))
    api.create(job(1))
    wait_for(lambda: "ready within 1 s" in condition(queueing.workload_of(api, "slow"), "Evicted")["message"])
