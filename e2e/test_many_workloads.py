"""A new leader among so many Workloads that it takes them from the API server's cache, and takes no census."""

import contextlib
import signal
from concurrent import futures

import pytest

from e2e.faults import proxy as proxies
from e2e.faults import replicas
from e2e.support import clusters, manifests
from e2e.support.api import holds
from e2e.support.waiting import wait_for
from sluiceway.controller.watch import workload_stream

pytestmark = [pytest.mark.sandbox, pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket:ResourceWarning")]


def lists_workloads(call):
    is_list = call.method == "GET" and call.path.endswith("/workloads") and "watch" not in call.query
    return is_list and call.query.get("limit") != "1"


def marks(call):
    return b"censusMark" in call.body


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    logs = tmp_path_factory.mktemp("many")
    with clusters.private(logs, start_operator=False, controllers=False, with_nodes=False) as private:
        crowd = private.api.within("kube-public")
        crowd.create_all(manifests.flavor("plain"))
        waiting = [manifests.workload(f"w{number}", "nowhere") for number in range(workload_stream.MANY)]
        with futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(crowd.create, waiting))
        yield private


@pytest.fixture(scope="module")
def proxy(cluster):
    with contextlib.closing(proxies.Proxy(cluster.plane)) as running:
        yield running


@pytest.fixture(scope="module")
def pair(cluster, proxy):
    with contextlib.closing(replicas.Replicas(cluster.plane, proxy, {})) as both:
        wait_for(lambda: "arrivalVersion" in cluster.api.within("kube-public").get("Workload", "w0").get("status", {}))
        yield both


@pytest.fixture
def queue(api, unique, pair):
    """Of one CPU."""
    api.create_all(
        manifests.cluster_queue(unique("cq"), {"plain": {"cpu": 1}}), manifests.local_queue("q", unique("cq"))
    )
    wait_for(lambda: holds(api.get("LocalQueue", "q"), "Active"))
    yield
    for replica in pair.both:
        if not replica.serving:
            replica.start_again()


def admit(api, name):
    api.create(manifests.workload(name, "q", {"cpu": 1}))
    wait_for(lambda: holds(api.get("Workload", name), "Admitted"))


def assert_quota_is_known_to_be_taken(api):
    api.create(manifests.workload("late", "q", {"cpu": 1}, priority=1))
    wait_for(lambda: api.get("Workload", "late").get("status", {}).get("conditions"))
    assert not holds(api.get("Workload", "late"), "QuotaReserved")


@pytest.mark.usefixtures("queue")
@pytest.mark.parametrize("restarts", [False, True], ids=["a standby", "a new process"])
def test_one_write_proves_that_the_watch_is_current(api, proxy, pair, restarts):
    admit(api, "first")
    leader, standby = pair.leader(), pair.standby()
    with proxy.spoiling(lists_workloads, proxies.Proxy.forward) as lists:
        with proxy.spoiling(marks, proxies.Proxy.forward) as marked:
            if restarts:
                standby.stop()
            leader.stop()
            if restarts:
                standby.start_again()
            assert_quota_is_known_to_be_taken(api)
        assert marked.hits and not lists.hits


@pytest.mark.usefixtures("queue")
def test_a_leader_whose_watch_lags_takes_a_census(api, proxy, pair):
    leader = pair.leader()
    with proxy.lagging("/workloads"), proxy.spoiling(lists_workloads, proxies.Proxy.forward) as lists:
        api.create(manifests.workload("unseen", "q", {"cpu": 1}))
        leader.stop(signal.SIGKILL)
        wait_for(lambda: holds(api.get("Workload", "unseen"), "Admitted"))
    assert lists.hits


@pytest.mark.usefixtures("queue")
def test_a_watch_that_breaks_among_its_first_objects_is_made_up_for(api, proxy, pair):
    admit(api, "first")
    for replica in pair.both:
        replica.stop()
    newest = api.create(manifests.workload("newest", "nowhere"))

    def begins_with_all(call):
        return call.path.endswith("/workloads") and call.query.get("resourceVersion") == "0"

    async def send_one(proxy, call):
        return proxies.web.json_response({"type": "ADDED", "object": newest})

    with proxy.spoiling(begins_with_all, send_one, times=1) as broken:
        pair.veteran.start_again()
        assert_quota_is_known_to_be_taken(api)
    assert broken.hits
