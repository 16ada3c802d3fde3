"""Faults under a load of jobs. After them: no Pod beyond quota, no job lost, doubled or stuck, and true numbers."""

import contextlib

import pytest

from e2e.faults import catalogue, ledger, prerequisites, proxy, replicas, submissions
from e2e.faults import rig as rigs
from e2e.support import manifests
from e2e.support.api import holds
from e2e.support.waiting import wait_for
from sluiceway.sandbox import pods

pytestmark = [
    pytest.mark.sandbox,
    # The ssl module leaves a socket unclosed if the peer resets it just before the handshake, as a killed one does.
    pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning"),
]

SEED = 5


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    with rigs.running(tmp_path_factory.mktemp("faults"), SEED) as running:
        yield running


@pytest.fixture
def queue(rig, unique):
    """A queue of one CPU, with no load on the others."""
    rig.load.arriving = False
    rig.add_queue(unique("q"), 1)
    yield unique("q")
    rig.remove(unique("q"))


@pytest.mark.parametrize("half", [0, 1])
def test_pods_stay_within_quota_and_jobs_finish(rig, half):
    upheavals, nuisances = list(catalogue.UPHEAVALS)[half::2], list(catalogue.NUISANCES)
    catalogue.strike(rig, upheavals, (nuisances[::-1] if half else nuisances) * 2, f"{SEED}/{half}")
    rig.verify_at_rest()


def test_an_idle_operator_writes_nothing_but_its_lease(rig):
    rig.verify_at_rest()
    with rig.proxy.spoiling(lambda call: call.method != "GET", proxy.Proxy.forward) as writes:
        # The last Events may still be going out, so this waits for a long enough run of renewals.
        wait_for(lambda: sum("/leases/" in call.path for call in writes.hits[-12:]) == 12)


def test_an_eviction_whose_first_write_fails_is_counted_once(rig, queue):
    def counted():
        scrape = rig.metrics()
        return [
            scrape.value("kueue_evicted_workloads_total", cluster_queue=queue),
            scrape.value("kueue_evicted_workloads_once_total", cluster_queue=queue),
            scrape.value("kueue_preempted_workloads_total", preempting_cluster_queue=queue),
        ]

    rig.submit("victim", queue)
    rig.wait_until_running("victim")
    with rig.proxy.spoiling(lambda call: b'"Evicted"' in call.body, proxy.reply(500), times=1) as failure:
        rig.submit("preemptor", queue, urgent=True)
        rig.wait_until_running("preemptor")
    assert failure.hits
    rig.verify_at_rest("victim", "preemptor")
    assert counted() == [1, 1, 1]


def test_a_write_that_waits_to_be_sent_again_is_in_the_backlog(rig, queue):
    def backlog():
        return rig.metrics().value("sluiceway_write_backlog", work="workloads")

    with rig.proxy.spoiling(lambda call: call.writes and "/workloads/job-stuck" in call.path, proxy.reply(500)) as rule:
        rig.submit("stuck", queue)
        wait_for(lambda: rule.hits and backlog() == 1)
    rig.wait_until_running("stuck")
    wait_for(lambda: backlog() == 0)


def test_a_404_from_a_proxy_does_not_make_a_workload_be_forgotten(rig, queue):
    with rig.proxy.spoiling(lambda call: "/workloads/job-misrouted" in call.path, proxy.reply(404), times=2) as missed:
        rig.submit("misrouted", queue)
        rig.wait_until_running("misrouted")
    assert len(missed.hits) == 2
    rig.verify_at_rest("misrouted")


def test_a_job_that_is_deleted_before_it_gets_its_finalizer_has_ended(rig, queue):
    with rig.proxy.spoiling(lambda call: call.writes and "/jobs/earlier" in call.path, proxy.reply(500)) as rule:
        rig.submit("later", queue, annotations={prerequisites.AFTER_END: "job/earlier"})
        rig.submit("earlier", queue)
        wait_for(lambda: any(b"sluiceway.dev/awaited" in call.body for call in rule.hits))
        rig.api.delete("Job", "earlier", propagationPolicy="Background")
    rig.wait_until_running("later")
    rig.verify_at_rest("later")


@pytest.mark.parametrize("effect", [proxy.drop, proxy.reply(503)], ids=["broken", "refused"])
def test_a_replica_whose_watch_on_pods_is_down_lets_none_pass(rig, queue, effect):
    def watches_pods(call):
        return call.watches and call.path.endswith("/pods")

    with rig.proxy.spoiling(watches_pods, effect) as cut:
        rig.proxy.end_watches(watches_pods)
        wait_for(lambda: len({call.replica for call in cut.hits}) == 2, "both replicas to try again")
        rig.submit(f"{queue}-a", queue)
        (pod,) = wait_for(lambda: rig.watcher.of(f"{queue}-a", "Pod"))
        assert pod["spec"].get("schedulingGates") == [{"name": "sluiceway.dev/quota"}]
    rig.wait_until_running(f"{queue}-a")


def test_the_checker_notices_a_pod_that_runs_beyond_quota(rig, queue):
    rig.submit("entitled", queue)
    rig.wait_until_running("entitled")
    unqueued = submissions.template("intruder", queue, 1, disturbed=True)
    rig.api.create(manifests.manifest("v1", "Pod", "intruder", unqueued["metadata"]["labels"], spec=unqueued["spec"]))
    rig.api.delete("Pod", "intruder")
    beyond, uncharged = rig.findings()
    assert (beyond.rule, uncharged.rule) == (ledger.BEYOND_QUOTA, ledger.UNCHARGED)
    assert beyond.detail.endswith(f"{queue} uses 2 of 1")


def test_a_foreign_admission_beyond_quota_is_revoked_before_its_job_starts(rig, queue):
    admit_a_second_job(rig, queue)
    assert_revoked(rig, queue)


def test_a_foreign_admission_is_revoked_by_the_next_leader_if_this_one_could_not(rig, queue):
    leader, successor = rig.replicas.leader(), rig.replicas.standby()
    with contextlib.ExitStack() as stack:
        admit_a_second_job(rig, queue, just_before=lambda: stack.enter_context(silenced(rig, leader)))
        wait_for(lambda: rig.replicas.leader() is successor)
    assert_revoked(rig, queue)


def test_a_former_leaders_start_cannot_land_once_the_quota_has_gone_to_another(rig, queue):
    leader, successor = rig.replicas.leader(), rig.replicas.standby()
    with rig.proxy.spoiling(
        lambda call: call.path.endswith("/jobs/overtaken") and b'"suspend":false' in call.body, proxy.drop
    ) as starts:
        rig.submit("overtaken", queue)
        wait_for(lambda: starts.hits)
        with silenced(rig, leader):
            name = rig.workload_of("overtaken")["metadata"]["name"]
            rig.api.patch("Workload", name, {"spec": {"active": False}})
            rig.submit("overtaker", queue)
            wait_for(lambda: rig.replicas.leader() is successor)
        rig.wait_until_running("overtaker")
    assert rig.proxy.deliver(starts.hits[0]) == 409
    rig.verify_at_rest("overtaken", "overtaker")


def test_after_a_restart_finished_and_deactivated_workloads_hold_nothing(rig, queue):
    rig.api.patch("ClusterQueue", queue, {"spec": manifests.cluster_queue(queue, {"plain": {"cpu": 2}})["spec"]})
    for name in ("finished", "deactivated"):
        rig.submit(name, queue)
        rig.wait_until_running(name)
    rig.submit("needs-both", queue, cpus=2)
    rig.wait_until_it_waits("needs-both")

    standby, leader = rig.replicas.standby(), rig.replicas.leader()
    assert standby.stop() == 0
    assert leader.stop() == 0
    assert not rig.api.within("kube-system").get("Lease", replicas.LEASE)["spec"].get("holderIdentity")
    assert all(
        "Traceback" not in each.process.log.read_text().rpartition('"Stopping"')[2] for each in (standby, leader)
    )
    (pod,) = rig.watcher.of("finished", "Pod")
    rig.api.patch("Pod", pod["metadata"]["name"], {"metadata": {"annotations": {pods.RUN_SECONDS: "0"}}})
    wait_for(lambda: holds(rig.api.get("Job", "finished"), "Complete"))
    rig.api.patch("Workload", rig.workload_of("deactivated")["metadata"]["name"], {"spec": {"active": False}})
    rig.replicas.start()

    rig.wait_until_running("needs-both")
    rig.verify_at_rest("finished", "deactivated", "needs-both")
    assert rig.metrics().value("kueue_admitted_active_workloads", cluster_queue=queue) == 1


def test_ten_jobs_start_in_the_order_of_submission_across_a_change_of_leader(rig, queue):
    rig.api.patch("ClusterQueue", queue, {"spec": {"queueingStrategy": "StrictFIFO"}})
    jobs = [f"in-order-{digit}" for digit in "3071958246"]
    leader, successor = rig.replicas.leader(), rig.replicas.standby()
    first_creation = f'"job-{jobs[0]}-'.encode()
    with rig.proxy.spoiling(
        lambda call: call.replica == successor.name and call.method == "POST" and first_creation in call.body,
        proxy.reply(500),
        times=1,
    ) as failure:
        with silenced(rig, leader):  # so that the successor finds them all without a Workload
            for job in jobs:
                rig.submit(job, queue)
            wait_for(lambda: rig.replicas.leader() is successor)
        rig.wait_until_it_waits(jobs[-1])
    assert failure.hits
    assert successor.stop() == 0
    successor.start_again()
    for job in jobs:
        running = wait_for(lambda: [one for one in rig.api.list("Job") if _runs_in(one, queue)])
        assert [one["metadata"]["name"] for one in running] == [job]
        rig.api.delete("Job", job)
    rig.verify_at_rest()


def _runs_in(job, queue):
    in_queue = job["metadata"]["labels"].get(manifests.QUEUE_LABEL) == queue
    return in_queue and not job["spec"]["suspend"] and "deletionTimestamp" not in job["metadata"]


def test_after_kopf_has_failed_no_watch_is_doubled_and_the_exit_is_clean(rig):
    standby = rig.replicas.standby()

    def its_watch(call):
        return call.replica == standby.name and call.watches and call.path.endswith("/cohorts")

    def restarts():
        return standby.process.log.read_text().count("The watches ended")

    before = restarts()
    with rig.proxy.spoiling(its_watch, proxy.reply(400), times=1):
        rig.proxy.end_watches(its_watch)
        wait_for(lambda: restarts() > before)
    wait_for(lambda: any(map(its_watch, rig.proxy.open_watches())))
    wait_for(lambda: sum(c.replica == standby.name and "/workloads" in c.path for c in rig.proxy.open_watches()) == 1)
    assert standby.stop() == 0


def silenced(rig, replica):
    """None of its writes arrive, so it loses the Lease."""
    return rig.proxy.spoiling(lambda call: call.replica == replica.name and call.method != "GET", proxy.drop)


def admit_a_second_job(rig, queue, just_before=lambda: None):
    rig.submit(f"{queue}-first", queue)
    rig.wait_until_running(f"{queue}-first")
    rig.submit(f"{queue}-second", queue)
    rig.wait_until_it_waits(f"{queue}-second")
    just_before()
    admitted = rig.workload_of(f"{queue}-first")["status"]
    rig.api.patch_status("Workload", rig.workload_of(f"{queue}-second")["metadata"]["name"], admitted)


def assert_revoked(rig, queue):
    second = rig.workload_of(f"{queue}-second")["metadata"]["name"]
    wait_for(lambda: not holds(rig.api.get("Workload", second), "QuotaReserved"))
    assert [each.rule for each in rig.findings()] == [ledger.OVERDRAFT], "the forged admission, and no Pod on it"
    assert not rig.api.get("Job", f"{queue}-first")["spec"]["suspend"]
    rig.api.delete("Job", f"{queue}-first")
    rig.wait_until_running(f"{queue}-second")
    rig.verify_at_rest(f"{queue}-second")
