"""A victim's Pods are killed at the bound. The operator is installed by the chart, and has only the chart's RBAC."""

import json

import pytest

from e2e.support import commands, deployed, manifests
from e2e.support.api import condition, holds
from e2e.support.queueing import Queue, running_pods, wait_for_running_pods, workload_of
from e2e.support.waiting import wait_for
from sluiceway.api import times

pytestmark = pytest.mark.usefixtures("rbac_refuses_the_operator_nothing")

STOP_WITHIN = 8
YEAR = 365 * 86400
STUBBORN = manifests.pod_template(stop_seconds=2 * YEAR, terminationGracePeriodSeconds=YEAR)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("slow-victims")) as plain:
        yield plain


@pytest.fixture(scope="module")
def release(cluster):
    cluster.api.create(manifests.namespace(deployed.NAMESPACE))
    config = {
        "integrations": {"frameworks": ["batch/job", "pod"]},
        "sluiceway": {"preemptedPodsStopWithin": f"{STOP_WITHIN}s"},
    }
    values = "--set=replicas=1", f"--set-json=config={json.dumps(config)}"
    deployed.helm(cluster, "install", "sluiceway", "charts/sluiceway", *values)
    with deployed.Deployed(cluster) as running:
        running.follow()
        yield running


def stopping_pods(api, count):
    def found():
        pods = [pod for pod in api.list("Pod") if pod["metadata"].get("deletionGracePeriodSeconds")]
        return pods if len(pods) == count else None

    return wait_for(found)


def test_pods_that_do_not_exit_are_killed_at_the_bound_and_the_job_runs_again_later(release, api, unique):
    queue = Queue(api, unique, cpu=3)
    api.create(manifests.job("a", "q", count=2, template=STUBBORN))
    metadata = STUBBORN["metadata"] | {"name": "lone", "labels": {manifests.QUEUE_LABEL: "q"}}
    api.create({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": STUBBORN["spec"]})
    wait_for_running_pods(api, 3)
    queue.preempt(3)
    assert all(pod["metadata"]["deletionGracePeriodSeconds"] <= STOP_WITHIN for pod in stopping_pods(api, 3))
    preempted = times.seconds(condition(workload_of(api, "a"), "Preempted")["lastTransitionTime"])

    release.stop(*release.replicas)
    release.follow()
    wait_for(queue.preemptor_is_admitted)
    assert not [pod for pod in api.list("Pod") if pod["status"]["phase"] == "Running"]
    admitted = times.seconds(condition(api.get("Workload", "urgent"), "Admitted")["lastTransitionTime"])
    assert admitted >= preempted + STOP_WITHIN

    queue.make_way()
    wait_for_running_pods(api, 2)
    assert not api.get("Job", "a")["status"].get("failed")


def test_a_job_that_nobody_preempted_keeps_its_grace_period_and_its_quota(cluster, api, unique):
    """Not even a preemptor that comes later can shorten it, since a kubelet would not heed that."""
    queue = Queue(api, unique, cpu=1)
    api.create(manifests.job("a", "q", template=STUBBORN))
    wait_for(lambda: running_pods(api))
    api.patch("Workload", workload_of(api, "a")["metadata"]["name"], {"spec": {"active": False}})
    stopping_pods(api, 1)
    queue.preempt(1)
    wait_for(lambda: holds(workload_of(api, "a"), "Preempted"))
    explained = commands.run(cluster.kubeconfig, "explain", "workload/urgent", "-n", api.namespace).stdout
    assert "within 36" in " ".join(explained.split())  # days
    (pod,) = stopping_pods(api, 1)
    assert pod["metadata"]["deletionGracePeriodSeconds"] == YEAR
    assert not queue.preemptor_is_admitted()
    api.delete("Pod", pod["metadata"]["name"], gracePeriodSeconds=0)
    wait_for(queue.preemptor_is_admitted)
