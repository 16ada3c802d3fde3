"""A rolling `helm upgrade` from the released chart and image.

That image never gets ready on port 443, so a cluster has it either stuck, or working through another port.
"""

import concurrent.futures
import datetime as dt
import itertools
import json
import threading

import pytest

from e2e.image import build
from e2e.support import deployed, manifests, queueing
from e2e.support.api import ApiError, holds
from e2e.support.waiting import wait_for, wait_for_equal


def install_the_release(cluster, *values):
    chart, tag = build.RELEASED_SOURCE / "charts/sluiceway", f"--set-string=image.tag={build.RELEASED}"
    deployed.helm(cluster, "install", "sluiceway", chart, "--create-namespace", tag, *values)


def upgrade(cluster, release):
    deployed.helm(cluster, "upgrade", "sluiceway", "charts/sluiceway", "--reset-values")
    release.follow()
    assert [build.RELEASED in replica.spec["image"] for replica in release.replicas.values()] == [False, False]


def test_an_install_that_is_stuck_on_port_443_is_mended(cluster, api, unique, release):
    install_the_release(cluster)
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
    variable = {"name": "KUBERNETES_SERVICE_PORT", "value": str(port_6443)}
    install_the_release(cluster, f"--set-json=env={json.dumps([variable])}")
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
    admitted = [each for each in api.list("Workload") if holds(each, "Admitted")]
    return pods, [(each["metadata"]["uid"], each["status"]["admission"]) for each in admitted]


def submit_until(done, api):
    """Whether the webhook answered, for each of a stream of Jobs."""
    outcomes = []
    while not done.wait(0.2):
        try:
            outcomes.append(api.create(manifests.job("meanwhile", "q"), dryRun="All")["spec"]["suspend"])
        except ApiError:
            outcomes.append(False)
    return outcomes
