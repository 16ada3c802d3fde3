"""The manual's `helm upgrade`, from each earlier release's chart and image.

The image of 0.1.0 never gets ready on port 443, so a cluster has it either stuck, or working through another port.
"""

import concurrent.futures
import datetime as dt
import itertools
import json
import re
import shlex
import threading

import pytest

import sluiceway
from e2e.image import build, traffic
from e2e.support import commands, deployed, guides, manifests, queueing
from e2e.support.api import ApiError, holds
from e2e.support.waiting import wait_for, wait_for_equal

KINDS = "--set=config.integrations.frameworks={batch/job,pod,statefulset}"
LEDGER = "--set=config.sluiceway.usage.enable=true"
# The ledger reads times in whole seconds, and the stopwatch hears of each change a little later.
SLACK_SECONDS = 2


def install(cluster, version, *values):
    chart = build.source_of(version) / "charts/sluiceway"
    deployed.helm(cluster, "install", "sluiceway", chart, "--create-namespace", *values)


def through(port):
    variable = {"name": "KUBERNETES_SERVICE_PORT", "value": str(port)}
    return f"--set-json=env={json.dumps([variable])}"


def helm_upgrade(cluster, *values):
    page = (build.ROOT / "docs/operate/upgrading.md").read_text()
    (command,) = re.findall(r"^helm (upgrade .*)", page, re.MULTILINE)
    deployed.helm(cluster, *shlex.split(command), *values)


def versions(release):
    return sorted(replica.version for replica in release.replicas.values())


def upgrade(cluster, release):
    helm_upgrade(cluster)
    release.follow()
    assert versions(release) == [sluiceway.__version__] * 2


@pytest.mark.usefixtures("storage")
@pytest.mark.parametrize("version", build.RELEASES)
def test_under_load_nothing_is_evicted_or_beyond_quota_and_no_usage_is_lost(cluster, api, release, port_6443, version):
    """0.1.0 has no ledger, so the upgrade turns it on, and it counts the Workloads that are still there."""
    first = version == "0.1.0"
    install(cluster, version, KINDS, through(port_6443) if first else LEDGER)
    # Or the garbage collector would not know of Workloads for half a minute.
    cluster.plane.processes.running()["kube-controller-manager"].kill()
    cluster.plane.start_controller_manager()
    release.follow()
    with traffic.Traffic(cluster, api, all_features=not first) as load:
        load.let_jobs_pass()
        lasting = load.lasting_pods()
        old_leader = release.leader()

        helm_upgrade(cluster, LEDGER)
        load.let_jobs_pass()  # the old replicas, with the new CRDs, policies, roles and webhook entries
        release.start_component("history")
        one, other = release.start()
        release.add(one)
        (standby,) = (name for name in release.replicas if name != one.name and not old_leader.startswith(name))
        release.stop(standby)
        assert (versions(release), release.leader()) == ([version, sluiceway.__version__], old_leader)
        if not first:
            load.grow()
        load.let_jobs_pass()  # either release answers the webhook
        release.wait_until_ready(other)
        assert versions(release) == [sluiceway.__version__] * 2
        load.let_jobs_pass()
        assert lasting <= load.lasting_pods()

        # The new release looks after what the old one started.
        load.lose_a_pod("lasting")
        load.lose_a_pod("server")
        if not first:
            assert load.hosts("racked") == load.lose_a_pod("racked")
            load.grow()
        load.wind_down()

    checker = load.watcher.ledger
    assert checker.findings == []
    assert load.evicted == set()
    wait_for(lambda: the_ledger_agrees(cluster, load), "the ledger", timeout=30)
    print(f"{load.ended.total()} jobs passed: {dict(checker.counts)}")
    assert checker.counts["growths"] == (0 if first else 3)
    if not first:
        assert load.stopwatches.keys() >= {"lasting", "server", "racked", "elastic", "job-0-0", "group-2-0", "pod-3-0"}
    recorded = commands.data(cluster.kubeconfig, "history", "-A", "--limit=0")["items"]
    assert {"job/lasting", "job/sweep"} <= {job["job"] for job in recorded}
    new = [replica for replica in release.started if replica.version == sluiceway.__version__]
    logged = [json.loads(line) for replica in new for line in replica.process.log.read_text().splitlines()]
    assert [line for line in logged if line["level"] != "INFO"] == []


def the_ledger_agrees(cluster, load):
    rows = commands.data(cluster.kubeconfig, "usage", "-A", "--period=2d", "--by=user", "--resource=cpu")["items"]
    booked = {row["user"]: row["hours"] * 3600 for row in rows}
    counted = {user: watch.used.total() for user, watch in load.stopwatches.items() if watch.runs}
    print(f"CPU-seconds in the ledger: {sum(booked.values()):.0f}. By the stopwatch: {sum(counted.values()):.0f}")
    assert booked.keys() == counted.keys(), f"only one has {booked.keys() ^ counted.keys()}"
    wrong = [
        f"{user!r} used {seconds:.1f}, and is charged {booked[user]:.1f}"
        for user, seconds in counted.items()
        if abs(booked[user] - seconds) > SLACK_SECONDS * sum(load.most_cpus[user].values())
    ]
    assert not wrong, "; ".join(wrong)
    assert sum(booked.values()) == pytest.approx(sum(counted.values()), rel=0.03)
    return True


def test_an_install_without_helm_is_upgraded_with_kubectl(cluster, api, unique, release):
    source = build.source_of("0.2.0")
    apply = "kubectl apply -f crds/ -f manifests/"
    in_scratch = f"KUBECACHEDIR={cluster.plane.state}/kubectl-cache"
    guides.shell(f"{in_scratch} {apply}", api.kubeconfig, source)
    release.follow()
    queueing.Queue(api, unique, cpu=2)
    api.create(manifests.job("running", "q", count=2))
    queueing.wait_for_running_pods(api, 2)
    before = what_runs(api)

    (step,) = (text for _, text in guides.blocks("../CHANGELOG.md") if "apiservices" in text)
    guides.shell(step, api.kubeconfig, cluster.plane.state)
    guides.shell(f"{in_scratch} {apply}", api.kubeconfig, build.ROOT)
    release.follow()
    assert versions(release) == [sluiceway.__version__] * 2
    join_the_queue(api, "next")
    assert what_runs(api) == before
    api.create(manifests.namespace("passing"))
    api.delete("Namespace", "passing")
    wait_for(lambda: not api.find("Namespace", "passing"))


def test_an_install_that_is_stuck_on_port_443_is_mended(cluster, api, unique, release):
    install(cluster, "0.1.0")
    stuck = release.start()
    queueing.Queue(api, unique, cpu=1)
    api.create(manifests.workload("stranded", "q"))
    renewals = set()
    wait_for(lambda: renewals.add(renewal_of_the_lease(release)) or len(renewals) > 5)  # ten seconds of leading
    for replica in stuck:
        with pytest.raises(OSError, match="503"):
            replica.passes("readinessProbe")
    with pytest.raises(ApiError, match="failed calling webhook"):
        api.create(manifests.job("job", "q"))
    assert "status" not in api.get("Workload", "stranded")

    upgrade(cluster, release)
    assert [replica.stop() for replica in stuck] == [0, 0]
    wait_for(lambda: holds(api.get("Workload", "stranded"), "Admitted"))
    api.delete("Workload", "stranded")
    api.create(manifests.job("job", "q", run_seconds=0))
    wait_for(lambda: holds(api.get("Job", "job"), "Complete"))


def test_jobs_that_the_release_admitted_run_on_and_its_queue_keeps_its_order(cluster, api, unique, release, port_6443):
    install(cluster, "0.1.0", through(port_6443))
    release.follow()
    queue = queueing.Queue(api, unique, cpu=2)
    api.create(manifests.job("running", "q", count=2))
    queueing.wait_for_running_pods(api, 2)
    for name in ("next", "then"):
        join_the_queue(api, name)
    before, leader = what_runs(api), release.leader()

    upgraded = threading.Event()
    with concurrent.futures.ThreadPoolExecutor() as pool:
        submitting = pool.submit(submit_until, upgraded, api)
        try:
            upgrade(cluster, release)
        finally:
            upgraded.set()
    # A call can be on its way over an open connection at the moment that an old replica stops.
    outcomes = submitting.result()
    assert outcomes.count(True) > 2 and outcomes.count(False) <= 2
    assert release.leader() != leader

    join_the_queue(api, "last")  # so the new leader has been through the queue
    assert what_runs(api) == before
    queue.wait_for_usage(2)
    for leaving, coming in itertools.pairwise(("running", "next", "then", "last")):
        api.delete("Job", leaving)
        wait_for_equal(lambda: [job for job, _ in what_runs(api)[0]], [coming] * 2)


def join_the_queue(api, name):
    """Kubernetes stamps whole seconds, so this returns only once a later Job would be seen to be later."""
    api.create(manifests.job(name, "q", count=2))
    queueing.wait_until_it_waits(api, name)
    created = dt.datetime.fromisoformat(queueing.workload_of(api, name)["metadata"]["creationTimestamp"])
    wait_for(lambda: dt.datetime.now(dt.UTC) - created > dt.timedelta(seconds=1))


def renewal_of_the_lease(release):
    return (release.api.find("Lease", "sluiceway") or {})["spec"]["renewTime"]


def what_runs(api):
    """The running Pods, and the admissions."""
    pods = [(pod["metadata"]["labels"]["job-name"], pod["metadata"]["uid"]) for pod in queueing.running_pods(api)]
    admitted = [workload for workload in api.list("Workload") if holds(workload, "Admitted")]
    return pods, [(workload["metadata"]["uid"], workload["status"]["admission"]) for workload in admitted]


def submit_until(done, api):
    """Whether the webhook answered, for each of a stream of Jobs."""
    outcomes = []
    while not done.wait(0.2):
        try:
            outcomes.append(api.create(manifests.job("meanwhile", "q"), dryRun="All")["spec"]["suspend"])
        except ApiError:
            outcomes.append(False)
    return outcomes
