"""Reservations on the real API server: the two guides word for word, with the leader killed at the start."""

import contextlib
import datetime as dt
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from e2e.faults import replicas
from e2e.idleness import checker
from e2e.support import commands, deployed, manifests, queueing
from e2e.support.api import ApiError, condition
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.sandbox import local_operator, programs
from sluiceway.simulation import racks, setups

pytestmark = pytest.mark.sandbox
CONFIG = {key: replicas.CONFIG[key] for key in ("namespace", "leaderElection")} | {
    "sluiceway": {"usage": {"enable": True, "flushInterval": "1s"}}
}
RACK_1 = {f"node-0{number}" for number in (1, 2, 3, 4)}
ADMIN_ROLES = "sluiceway-batch-admin", "sluiceway-viewer"


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    made = make_module_cluster(CONFIG, start_operator=False)
    described = setups.documents((deployed.ROOT / "examples/topology/racks.yaml").read_bytes())
    made.api.create_all(*racks.nodes(racks.read(described)))
    for role in ADMIN_ROLES:
        made.api.kubectl("create", "clusterrolebinding", f"ada-{role}", "--clusterrole", role, "--user", "ada")
    made.api.kubectl("create", "rolebinding", "ann", "--clusterrole", "sluiceway-batch-user", "--user", "ann")
    made.operator.flags = ()
    return made


@pytest.fixture
def leader(cluster):
    """The operator that leads. The cluster's own is the standby, and serves the webhooks."""
    cluster.operator.stop()
    first = local_operator.LocalOperator(cluster.plane, cluster.operator.config_file, name="leader", flags=())
    first.spawn()
    wait_for(lambda: leads(first), "the first operator to lead")
    cluster.operator.start()
    yield first
    first.stop(signal.SIGKILL)
    cluster.api.kubectl("delete", "jobs,reservations", "--all")
    wait_for(lambda: not cluster.api.list("Pod") and not cluster.api.list("Workload"))


def leads(operator):
    with contextlib.suppress(OSError):
        return 'replica_role="leader"' in local_operator.fetch(operator.metrics_url)
    return False


class Guide:
    """Runs the blocks of commands of a guide, in turn."""

    def __init__(self, cluster, name, directory):
        self._blocks = re.findall(r"```sh\n(.*?)```", (deployed.ROOT / "docs/guides" / name).read_text(), re.DOTALL)
        self._cluster = cluster
        self._directory = directory
        (directory / "examples").symlink_to(deployed.ROOT / "examples")

    def kubeconfig(self, user):
        path = self._directory / f"{user}.kubeconfig"
        if not path.exists():
            path.write_text(self._cluster.kubeconfig.read_text())
            context = self._cluster.api.kubectl("config", "current-context").stdout.strip()
            self._cluster.api.kubectl(f"--kubeconfig={path}", "config", "set", f"users.{context}.act-as", user)
        return path

    def begin(self, user="ada"):
        folders = Path(sys.executable).parent, Path(programs.kubectl()).parent, os.environ["PATH"]
        environment = commands.environment(self.kubeconfig(user)) | {"PATH": os.pathsep.join(map(str, folders))}
        environment |= {"NO_PROXY": "*", "KUBECACHEDIR": str(self._directory / "cache")}
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(["bash", "-ec", self._blocks.pop(0)], cwd=self._directory, env=environment, **output)

    def run(self, user="ada"):
        return finish(self.begin(user))

    @property
    def is_done(self):
        return not self._blocks


def finish(process):
    with process:
        output, _ = process.communicate(timeout=180)
    assert process.returncode == 0, output
    return output


def kill_at_the_start(cluster, name, leader):
    """Returns the start, once it has been moved. Whatever was in the way has gone by then, or never."""

    def moved():
        start = dt.datetime.fromisoformat(cluster.api.get("Reservation", name)["spec"]["start"]).timestamp()
        return start < time.time() + 60 and start

    start = wait_for(moved)
    wait_for(lambda: time.time() >= start, "the start")
    assert leads(leader)
    leader.stop(signal.SIGKILL)
    # A quick leader has done all that the start needs, and the checks that follow are of its successor.
    wait_for(lambda: leads(cluster.operator), "the standby to lead")
    return start


def hosts(api, job):
    return {pod["spec"]["nodeName"] for pod in queueing.running_pods(api, f"job-name={job}")}


def evictions(api, job):
    stats = queueing.workload_of(api, job)["status"].get("schedulingStats", {})
    return sum(counted["count"] for counted in stats.get("evictions", []))


def assert_nothing_idles(api):
    kinds = "Topology", "ResourceFlavor", "ClusterQueue", "LocalQueue", "Reservation", "Workload", "Node"
    wait_for_equal(
        lambda: checker.faults([{"kind": kind} | body for kind in kinds for body in api.list(kind)], time.time()), []
    )


def test_take_a_rack_down_on_thursday(cluster, leader, tmp_path):
    api = cluster.api
    guide = Guide(cluster, "take-a-rack-down.md", tmp_path)
    guide.run()
    assert hosts(api, "long") <= RACK_1
    assert re.search(r"default +job/long +\S+T07:59:48Z +starts over", guide.run())
    assert not api.list("Reservation")

    guide.run()
    assert [one["job"] for one in api.get("Reservation", "thursday")["status"]["inTheWay"]] == ["job/long"]
    wait_for(
        lambda: (
            "InTheWayOfReservation" in api.kubectl(f"--kubeconfig={guide.kubeconfig('ann')}", "get", "events").stdout
        )
    )
    explained = guide.run("ann")
    assert "Reservation thursday (maintenance) takes nodes that it needs" in explained
    assert "max-exec-time-seconds" in explained
    guide.run("ann")
    assert hosts(api, "pinned") <= RACK_1

    on_the_day = guide.begin()
    start = kill_at_the_start(cluster, "thursday", leader)
    finish(on_the_day)
    assert (
        dt.datetime.fromisoformat(
            condition(queueing.workload_of(api, "pinned"), "Evicted")["lastTransitionTime"]
        ).timestamp()
        < start
    )
    wait_for(lambda: len(hosts(api, "long") - RACK_1) == 2 and not hosts(api, "pinned"))
    assert (evictions(api, "long"), evictions(api, "pinned")) == (1, 1)
    assert_nothing_idles(api)
    guide.run()
    assert guide.is_done


def test_guarantee_gpus_for_a_deadline(cluster, leader, tmp_path):
    api = cluster.api
    guide = Guide(cluster, "guarantee-gpus.md", tmp_path)
    guide.run()
    assert re.search(r"default +job/resumes +\S+T08:59:48Z +resumes", guide.run())
    assert "waits for Reservation paper" in guide.run("ann")
    assert "may not list reservations" in commands.run(guide.kubeconfig("ann"), "reservations", status=1).stderr
    assert "Reservation: paper has 64" in commands.run(guide.kubeconfig("ann"), "queues").stdout

    at_the_start = guide.begin()
    kill_at_the_start(cluster, "paper", leader)
    assert "64 nvidia.com/gpu (64 used)" in finish(at_the_start)
    assert [evictions(api, job) for job in ("steady", "resumes", "final")] == [0, 1, 0]
    assert_nothing_idles(api)
    wait_for_equal(lambda: cluster.metrics().value("sluiceway_reserved_amount", state="used"), 64)

    wait_for(lambda: commands.data(guide.kubeconfig("ada"), "usage", "--reservations")["reservations"][0]["usedHours"])
    guide.run()
    assert re.search(r"paper +gpu +nvidia.com/gpu", guide.run())
    assert (len(hosts(api, "final")), guide.is_done) == (8, True)


START, END = "2027-03-05T09:00:00Z", "2027-03-05T18:00:00Z"
DAILY = {"every": "Day", "timeZone": "Europe/Berlin"}


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({}, None),
        (
            {
                "resources": {"cpu": 0.5},
                "users": ["ann"],
                "lendWhileIdle": True,
                "repeat": DAILY | {"days": ["Friday"]},
            },
            None,
        ),
        ({"resources": None, "nodeSelector": {"example.com/rack": "a"}, "start": "2027-03-05T10:00:00+01:00"}, None),
        ({"end": START}, "spec.end"),
        ({"start": "Thursday"}, "spec.start"),
        ({"start": None}, "spec.start"),
        ({"flavor": None}, "spec.flavor"),
        ({"resources": None}, "spec.resources"),
        ({"nodeSelector": {"rack": "a"}}, "spec.resources"),
        ({"resources": {"cpu": "many"}}, "spec.resources"),
        ({"resources": {"cpu": -1}}, "spec.resources[cpu]"),
        ({"resources": {"not a name": 1}}, "spec.resources"),
        ({"resources": None, "nodeSelector": {"not a key": "a"}}, "spec.nodeSelector"),
        ({"clusterQueues": ["Not_a_name"]}, "spec.clusterQueues"),
        ({"lendWhileIdle": True}, "spec.lendWhileIdle"),
        ({"atEnd": "Delete"}, "spec.atEnd"),
        ({"repeat": {"every": "Day"}}, "spec.repeat.timeZone"),
        ({"repeat": DAILY | {"timeZone": "Mars/Olympus"}}, "spec.repeat.timeZone"),
        ({"repeat": DAILY | {"timeZone": "Local"}}, "spec.repeat.timeZone"),
        ({"repeat": DAILY | {"every": "Week", "days": ["Friday"]}}, "spec.repeat.days"),
        ({"repeat": DAILY | {"until": "2020-01-01T00:00:00Z"}}, "spec.repeat.until"),
        ({"repeat": DAILY, "end": "2027-03-06T09:00:01Z"}, "spec.end"),
    ],
)
def test_a_refusal_names_the_field(cluster, changes, field):
    spec = {"start": START, "end": END, "flavor": "gpu", "resources": {"nvidia.com/gpu": 8}} | changes
    given = {key: value for key, value in spec.items() if value is not None}
    body = manifests.manifest("sluiceway.dev/v1alpha1", "Reservation", "subject", spec=given)
    with pytest.raises(ApiError, match=re.escape(field)) if field else contextlib.nullcontext():
        cluster.api.create(body, dryRun="All")
