"""The gauges and counters, through the real /metrics. The cluster is this module's own, so that totals are exact."""

import collections
import signal
import subprocess
import sys

import pytest

from e2e.support import clusters, manifests
from e2e.support.api import holds
from e2e.support.waiting import wait_for, wait_for_equal

pytestmark = pytest.mark.sandbox

HEAD_COUNTS = ("new", "accepted", "running", "resuming", "completing", "failing")


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(controllers=False, with_nodes=False)
    cluster.api.create(manifests.flavor("default"))
    return cluster


@pytest.fixture(autouse=True)
def _earlier_tests_have_left_nothing(cluster):
    def empty():
        scraped = cluster.metrics()
        live = [scraped.value("yunikorn_queue_app", state=state) for state in HEAD_COUNTS]
        return live == [0] * len(HEAD_COUNTS) and not scraped.samples("kueue_cluster_queue_info")

    wait_for(empty)


def make_queue(api, name, quotas, **spec):
    api.create_all(manifests.cluster_queue(name, {"default": quotas}, **spec), manifests.local_queue(name, name))


def admit(api, name, queue, requests=None, **spec):
    api.create(manifests.workload(name, queue, requests, **spec))
    wait_for(lambda: holds(api.get("Workload", name), "Admitted"))


def finish(api, name, reason):
    workload = api.get("Workload", name)
    done = {"type": "Finished", "status": "True", "reason": reason, "message": ""}
    stamp = {"lastTransitionTime": workload["metadata"]["creationTimestamp"]}
    api.patch_status("Workload", name, {"conditions": [*workload["status"]["conditions"], done | stamp]})


def by(label, scraped, name, **labels):
    sums = collections.Counter()
    for sample in scraped.samples(name, **labels):
        sums[sample.labels[label]] += sample.value
    return dict(sums)


def test_pending_rises_and_falls_up_the_tree_with_no_admission(cluster, api):
    api.create(manifests.manifest(manifests.KUEUE, "Cohort", "eng", spec={"parentName": "all"}))
    make_queue(api, "full", {"cpu": 2}, cohortName="eng")
    admit(api, "filler", "full", {"cpu": 2})
    paths = "root", "root.all", "root.all.eng", "root.all.eng.full"

    def pending(resource):
        amounts = by("queue", cluster.metrics(), "yunikorn_queue_resource", state="pending", resource=resource)
        return [amounts[path] for path in paths]

    api.create(manifests.workload("waits", "full", {"cpu": "500m"}, count=3))
    wait_for_equal(lambda: pending("vcore"), [1500] * 4)
    assert pending("pods") == [3] * 4
    api.delete("Workload", "waits")
    wait_for_equal(lambda: pending("vcore"), [0] * 4)
    assert cluster.metrics().value("kueue_admitted_workloads_total", cluster_queue="full") == 1


def test_quota_that_is_taken_away_reads_zero(cluster, api):
    def limits():
        scraped = cluster.metrics()
        where = ("root.shrinks", "guaranteed"), ("root.shrinks", "max"), ("root", "max")
        return [
            [scraped.value("yunikorn_queue_resource", queue=path, state=state, resource=each) for path, state in where]
            for each in ("vcore", "memory")
        ]

    make_queue(api, "shrinks", {"cpu": 2, "memory": "1Ki"})
    wait_for_equal(limits, [[2000] * 3, [1024] * 3])
    for quotas, cpu in (({"default": {"cpu": 2}}, 2000), ({}, 0)):
        api.patch("ClusterQueue", "shrinks", {"spec": manifests.cluster_queue("shrinks", quotas)["spec"]})
        wait_for_equal(limits, [[cpu] * 3, [0] * 3])


def test_each_workload_is_in_one_state_and_ends_once(cluster, api):
    def states():
        return {
            state: n
            for state, n in by("state", cluster.metrics(), "yunikorn_queue_app", queue="root.ends").items()
            if n
        }

    def submissions():
        return by("result", cluster.metrics(), "yunikorn_scheduler_application_submission_total")

    before = submissions()
    make_queue(api, "ends", {"cpu": 3})
    for name in ("succeeds", "fails", "fails-too"):
        admit(api, name, "ends")
    api.create(manifests.workload("never-queued", "ends", active=False))
    wait_for_equal(states, {"running": 3, "new": 1})
    for name, reason in (("succeeds", "Succeeded"), ("fails", "Failed"), ("fails-too", "Failed")):
        finish(api, name, reason)
    for name in ("succeeds", "never-queued"):
        api.delete("Workload", name)
    ended = {"completed": 1, "failed": 2, "rejected": 1}
    wait_for_equal(states, ended)
    assert {result: n - before[result] for result, n in submissions().items()} == {
        "new": 4,
        "accepted": 3,
        "rejected": 1,
    }

    api.delete("ClusterQueue", "ends")
    wait_for(lambda: not cluster.metrics().samples("yunikorn_queue_app", queue="root.ends"))
    assert by("state", cluster.metrics(), "yunikorn_queue_app_total", queue="root.ends") == ended


def test_a_blocked_head_stands_still(cluster, api):
    def seen():
        scraped = cluster.metrics()
        split = by("status", scraped, "kueue_pending_workloads", cluster_queue="strict")
        assert split == by("status", scraped, "sluiceway_pending_workloads", queue=f"{api.namespace}/strict")
        return split["active"], split["inadmissible"], api.get("ClusterQueue", "strict")["status"]["pendingWorkloads"]

    make_queue(api, "strict", {"cpu": 1})
    api.create(manifests.workload("too-big", "strict", {"cpu": 2}))
    wait_for_equal(seen, (0, 1, 1))
    assert by("reason", cluster.metrics(), "sluiceway_waiting_workloads") == {"NeverFits": 1}
    api.patch("ClusterQueue", "strict", {"spec": {"queueingStrategy": "StrictFIFO"}})
    wait_for_equal(seen, (1, 0, 1))
    for turn in range(200):
        if turn % 10 == 0:  # an edit gives the head another try
            api.patch("ClusterQueue", "strict", {"spec": {"fairSharing": {"weight": str(turn + 1)}}})
        assert seen() == (1, 0, 1)


def test_gauges_status_and_a_fresh_count_agree_after_a_history(cluster, api):
    def agree(expected):
        """`expected` is each queue's (pending, admitted)."""

        def views():
            scraped, counted = cluster.metrics(), {name: [0, 0] for name in expected}
            for workload in api.list("Workload"):
                counted.get(workload["spec"]["queueName"], [0, 0])[holds(workload, "Admitted")] += 1
            admitted = by("cluster_queue", scraped, "kueue_admitted_active_workloads")
            gauges = [
                {name: [n, admitted[name]] for name, n in by("cluster_queue", scraped, family).items()}
                for family in ("kueue_pending_workloads", "sluiceway_pending_workloads")
            ]
            statuses = {
                each["metadata"]["name"]: [each["status"].get(f"{n}Workloads", 0) for n in ("pending", "admitted")]
                for each in api.list("ClusterQueue")
            }
            return [*gauges, statuses, counted]

        wait_for_equal(views, [expected] * 4)

    make_queue(api, "left", {"cpu": 1})
    make_queue(api, "right", {"cpu": 0})
    admit(api, "runs", "left")
    api.create_all(*(manifests.workload(f"w{n}", queue) for n, queue in enumerate(("left", "left", "right", "typo"))))
    agree({"left": [2, 1], "right": [1, 0]})
    assert "typo" not in cluster.metrics().text

    api.patch("Workload", "w0", {"spec": {"queueName": "right"}})
    api.delete("ClusterQueue", "right")
    agree({"left": [1, 1]})
    assert cluster.metrics().value("sluiceway_waiting_workloads", reason="NoQueue") == 3
    api.create(manifests.cluster_queue("right", {"default": {"cpu": 1}}))
    agree({"left": [1, 1], "right": [1, 1]})

    cluster.operator.stop(signal.SIGKILL)
    api.delete("Workload", "runs")
    cluster.operator.start()
    agree({"left": [0, 1], "right": [1, 1]})
    wait_for_equal(lambda: by("cluster_queue", cluster.metrics(), "kueue_admitted_workloads_total"), {"left": 1})


def test_an_unknown_family_stops_the_operator(cluster, tmp_path):
    path = clusters.config_file({"sluiceway": {"metrics": {"disabledFamilies": ["kueue_pending"]}}}, tmp_path)
    operator, anywhere = cluster.operator, "127.0.0.1:0"
    result = subprocess.run(
        [
            *(sys.executable, "-m", "sluiceway", "run", f"--kubeconfig={operator.kubeconfig}", f"--config={path}"),
            *(f"--{name}-address={anywhere}" for name in ("metrics", "health", "webhook")),
            f"--cert-dir={cluster.plane.credentials.write_serving_certificate(tmp_path / 'certificates')}",
        ],
        capture_output=True,
        text=True,
        check=False,
        timeout=120,
    )
    assert result.returncode == 1 and "no metric family is named 'kueue_pending'" in result.stderr
