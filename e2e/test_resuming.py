"""Turns, moves and held quota with real Jobs, under the chart, against what the simulator foretells."""

import contextlib

import pytest

from e2e.support import deployed, manifests, queueing, racks
from e2e.support.api import Api, ApiError, holds
from e2e.support.racks import GPU
from e2e.support.waiting import wait_for, wait_for_equal
from sluiceway.api import checkpoints
from sluiceway.simulation import csv_traces, engine, replays, setups

RBAC = "rbac.authorization.k8s.io"
HEADER = "name,submit,runtime,nvidia.com/gpu,checkpoint\n"
NODES = [racks.node(name, {racks.RACK: "a", "pool": "racked"}, {GPU: 4}) for name in ("a1", "a2")]
PLAIN_NODE = racks.node("plain", {"pool": "plain"}, {GPU: 100})
FLAVORS = [
    racks.topology("racks"),
    manifests.flavor("racked", nodeLabels={"pool": "racked"}, topologyName="racks"),
    manifests.flavor("plain", nodeLabels={"pool": "plain"}),
]

# By the reason of the one preemption: the quota, the policy, the jobs, and who is preempted by whom.
CASES = {
    # `short` would give way only at its first checkpoint, so a slow machine adds no turn.
    "TakingTurns": (
        {"plain": {GPU: 2}},
        {"resumable": {"turnSeconds": 4}},
        "unwilling,0,60,1,\nlong,1,100,1,OnSIGTERM\nshort,2,10,1,32s\n",
        ("long", "short"),
    ),
    "MakingRoom": (
        {"racked": {GPU: 8}},
        {"resumable": {"makeRoom": True}},
        "filler,0,10,3,\nfixed,1,100,2,\nsmall,2,200,1,OnSIGTERM\nlarge,20,10,4,\n",
        ("small", "large"),
    ),
    "HeldQuotaNeeded": (
        {"plain": {GPU: 4}},
        {"backfill": {"reserveAfterSeconds": 0, "atOwnRisk": True}},
        "first,0,10,2,\nlarge,1,10,4,\npasser,2,100,2,\n",
        ("passer", "large"),
    ),
}


def policy(name, spec):
    return manifests.manifest("sluiceway.dev/v1alpha1", "QueuePolicy", name, spec=spec)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with deployed.plain_cluster(tmp_path_factory.mktemp("resuming")) as plain, deployed.installed(plain, {}) as release:
        plain.api.create_all(*NODES, PLAIN_NODE, *FLAVORS)
        yield plain
        assert release.refusals() == []


@pytest.fixture
def user(cluster, api, tmp_path):
    """Has only `sluiceway-batch-user`, in the test's namespace."""
    role = {"apiGroup": RBAC, "kind": "ClusterRole", "name": "sluiceway-batch-user"}
    account = {"kind": "ServiceAccount", "name": "user", "namespace": api.namespace}
    api.create_all(
        manifests.manifest("v1", "ServiceAccount", "user"),
        manifests.manifest(f"{RBAC}/v1", "RoleBinding", "user", roleRef=role, subjects=[account]),
    )
    kubeconfig = deployed.service_account_kubeconfig(cluster.plane, api.namespace, "user", tmp_path / "kubeconfig")
    with contextlib.closing(Api(kubeconfig, api.namespace)) as client:
        cluster.plane.processes.wait_until(lambda: client.list("Workload") is not None, "the user's role")
        yield client


def foretell(monkeypatch, trace, objects):
    """The simulated jobs, and each preemption as (time, victim, preemptor, reason). A Run keeps no reason."""
    preemptions = []
    evict = engine.Engine._evict

    def noting(world, job, record, outcome):
        past = record.status.preemptions[-1]
        preemptions.append((world.now, record.name, past.name, past.reason))
        evict(world, job, record, outcome)

    monkeypatch.setattr(engine.Engine, "_evict", noting)
    jobs = replays.run(csv_traces.read((HEADER + trace).encode()), setups.Setup().with_documents(objects)).jobs
    return jobs, list(dict.fromkeys(preemptions))


def job_of(record):
    requests = record.pod_sets[0].spec.shape.needs.containers[0].resources.requests
    made = manifests.job(record.name, "q", requests)
    made["metadata"]["annotations"] = checkpoints.written(record.checkpoint_seconds, None)
    return made


def live_state(api, job_names):
    """For each job that is left: whether it runs, and by whom and why it has been preempted."""
    workloads = api.list("Workload")
    job_names |= {found["metadata"]["uid"]: found["metadata"]["ownerReferences"][0]["name"] for found in workloads}
    with_pods = {pod["metadata"]["labels"]["job-name"] for pod in queueing.running_pods(api)}
    state = {}
    for workload in workloads:
        name = job_names[workload["metadata"]["uid"]]
        runs = bool(holds(workload, "Admitted")) and not holds(workload, "Evicted") and name in with_pods
        state[name] = (
            runs,
            [(job_names[past["uid"]], past["reason"]) for past in workload["status"].get("preemptions", [])],
        )
    return state


@pytest.mark.parametrize("reason", CASES)
def test_jobs_give_way_as_the_simulator_foretells(api, user, unique, monkeypatch, reason):
    quota, spec, trace, (victim, preemptor) = CASES[reason]
    queue = unique("cq")
    objects = [manifests.cluster_queue(queue, quota), manifests.local_queue("q", queue), policy(queue, spec)]
    jobs, preemptions = foretell(monkeypatch, trace, [*NODES, *FLAVORS, *objects])
    assert [found[1:] for found in preemptions] == [(victim, preemptor, reason)]
    api.create_all(*objects)
    wait_for(lambda: holds(api.get("QueuePolicy", queue), "Active") and holds(api.get("LocalQueue", "q"), "Active"))

    # Jobs arrive and end one by one. Before the next does, the cluster must have reached the simulator's state.
    events = [(job.record.created, job) for job in jobs] + [(job.runs[-1].end, job) for job in jobs]
    events.sort(key=lambda event: event[0])
    present = {}
    job_names = {}
    for now, job in events:
        expected = {
            name: (
                any(run.start < now <= run.end for run in runs),
                [(by, why) for moment, whom, by, why in preemptions if whom == name and moment < now],
            )
            for name, runs in present.items()
        }
        wait_for_equal(lambda: live_state(api, job_names), expected)
        name = job.record.name
        if name not in present:
            user.create(job_of(job.record))
            present[name] = job.runs
        else:
            user.delete("Job", name)
            del present[name]


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("resumable", "checkpoint", "often"),
        ("resumable", "checkpoint", "30"),
        ("resumable", "checkpoint", "0s"),
        ("resumable", "restart", "OnSIGTERM"),
        ("resumable", "checkpoint", "999999h"),
        ("resumable", "restart", "999999h"),
        ("resumable", "restart", "-2m"),
        ("resumable", "turnSeconds", 0),
        ("resumable", "makeRoom", "yes"),
        ("backfill", "atOwnRisk", "yes"),
    ],
)
def test_the_api_server_refuses_a_bad_value(cluster, part, field, value):
    spec = {"backfill": {"reserveAfterSeconds": 0}, "resumable": {}}
    spec[part][field] = value
    with pytest.raises(ApiError, match=field):
        cluster.api.create(policy("bad", spec), dryRun="All")


@pytest.mark.parametrize("checkpoint", ["OnSIGTERM", "1h30m", "0.5s"])
def test_the_api_server_accepts_a_good_value(cluster, checkpoint):
    spec = {"resumable": {"checkpoint": checkpoint, "restart": "0s"}}
    assert cluster.api.create(policy("good", spec), dryRun="All")["spec"]["resumable"]["checkpoint"] == checkpoint


def test_the_recommended_policy_and_the_job_of_the_guide_are_accepted(api, user):
    api.kubectl("apply", "--dry-run=server", "-f", deployed.ROOT / "examples/policies/recommended.yaml")
    guide = (deployed.ROOT / "docs/guides/resuming.md").read_text()
    user.kubectl("create", "--dry-run=server", "-f", "-", stdin=guide.split("```yaml\n")[1].split("```")[0])
