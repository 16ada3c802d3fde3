"""What the operator remembers is newer than anything in a cluster that was restored from a snapshot."""

import shutil

from e2e.support import manifests, queueing
from e2e.support.api import holds
from e2e.support.waiting import TIMEOUT, wait_for


def stop_etcd(plane):
    plane.processes.running()["etcd"].stop(grace=10)
    for socket in plane.state.glob("*:0"):
        socket.unlink()


def test_the_operator_starts_afresh_once_etcd_has_gone_back(make_cluster, unique):
    cluster = make_cluster({"sluiceway": {"censusInterval": "500ms"}}, controllers=False, with_nodes=False)
    api, plane = cluster.api, cluster.plane
    queue = queueing.Queue(api, unique, cpu=1)
    api.create(manifests.workload("first", "q"))
    wait_for(lambda: holds(api.get("Workload", "first"), "Admitted"))
    stop_etcd(plane)
    snapshot = shutil.copytree(plane.state / "etcd", plane.state / "snapshot")
    plane.start_etcd()

    queue.set_quota(2)
    api.create(manifests.workload("second", "q"))
    wait_for(lambda: holds(api.get("Workload", "second"), "Admitted"))
    operator = cluster.operator.process
    assert operator.popen.poll() is None
    operator.stopped = True  # it is expected to end
    plane.stop_api_server()
    stop_etcd(plane)
    shutil.rmtree(plane.state / "etcd")
    snapshot.rename(plane.state / "etcd")
    plane.start_etcd()
    plane.start_api_server()
    assert operator.popen.wait(TIMEOUT) == 1
    assert "etcd was restored" in operator.last_words()
