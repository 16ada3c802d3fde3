"""MultiKueue's decisions for one Workload. e2e/test_multikueue.py has real clusters."""

import math

import msgspec
import pytest

from sluiceway.api import config, names, records, resources, settings, times
from sluiceway.checks import activity
from sluiceway.checks.multikueue import adapters, copies, on_manager, on_worker, workers
from sluiceway.checks.multikueue.dispatch import Dispatch
from tests.jobs import builders

NOW, KEY, CLUSTERS = builders.NOW, "ns/w", ("a", "b", "c", "d")
RUNNING = {"QuotaReserved": "QuotaReserved", "Admitted": "Admitted"}


def conditions(true, at=NOW, **false):
    def one(kind, status, reason, message=""):
        when = {"lastTransitionTime": times.stamp(at)}
        return {"type": kind, "status": status, "reason": reason, "message": message} | when

    return [one(kind, "True", reason) for kind, reason in true.items()] + [
        one(kind, "False", "Pending", message) for kind, message in false.items()
    ]


class Scene:
    def __init__(
        self, *, on=None, nominated=(), evicted=False, waited=0, dispatcher=names.DISPATCH_ALL_AT_ONCE, lost="Requeue"
    ):
        self.job = builders.job(managedBy=names.MULTIKUEUE_CONTROLLER, suspend=not on, parallelism=2)
        true = (RUNNING if on else {"QuotaReserved": "QuotaReserved"}) | ({"Evicted": "Preempted"} if evicted else {})
        check = {"name": "mk", "state": "Ready" if on and not evicted else "Pending", "message": ""}
        self.workload = {
            "metadata": builders.metadata(
                "w", ownerReferences=[{"apiVersion": "batch/v1", "kind": "Job", "name": "a", "uid": "uid-a"}]
            ),
            "spec": {"queueName": "q", "podSets": [{"name": "main", "count": 2, "template": builders.template()}]},
            "status": {
                "conditions": conditions(true, NOW - waited),
                "admission": {"clusterQueue": "cq", "podSetAssignments": [{"name": "main", "count": 2}]},
                "admissionChecks": [check | {"lastTransitionTime": times.stamp(NOW)}],
                "nominatedClusterNames": nominated,
                "clusterName": on,
            },
        }
        self.workers = {
            name: workers.Worker(name, NOW, tried=True, kinds=frozenset([resources.JOBS])) for name in CLUSTERS
        }
        incremental = settings.IncrementalDispatcherConfig(step_size=1)
        self.settings = config.Configuration(
            multi_kueue=settings.MultiKueue(dispatcher_name=dispatcher, incremental_dispatcher_config=incremental),
            sluiceway=config.Sluiceway(multi_kueue=settings.SluicewayMultiKueue(on_worker_lost=lost)),
        )

    def dispatch(self):
        workload = records.workload(self.workload)
        job, connected = (
            adapters.Job(builders.JOB, [self.job]),
            [each for each in self.workers.values() if each.connected],
        )
        state = workload.status.admission_checks[0]
        return Dispatch(workload, {"cpu": 2000}, state, CLUSTERS, job, self.workers.get, connected, self.settings, NOW)

    def copy_on(self, name, true=(), *, at=NOW, stale=False, cause=None, **false):
        body = copies.of(records.workload(self.workload), "multikueue")
        body["metadata"] |= {"uid": "copy"} | ({"annotations": {copies.ATTEMPT: "earlier"}} if stale else {})
        body["status"] = {"conditions": conditions(dict(true), at, **false), "pendingCause": cause}
        self.workers[name].contents.put(resources.WORKLOADS, body)
        return self

    def job_on(self, name, status=None, **metadata):
        (body,) = self.dispatch().job.to_create(records.workload(self.workload), "multikueue", [])
        body["metadata"] |= {"uid": "job", **metadata}
        self.workers[name].contents.put(
            resources.JOBS, body | {"spec": body["spec"] | {"suspend": False}, "status": status}
        )
        return self

    def confirmed(self, name):
        self.workers[name].contents.confirmed_absent.add(KEY)
        return self

    def lost(self, name, seconds):
        self.workers[name].obstacle, self.workers[name].last_contact = activity.Obstacle("Failed", ""), NOW - seconds
        return self

    def idle_cpus(self, **by_worker):
        active = {"status": {"conditions": conditions({"Active": "Ready"})}}
        for name, cpus in by_worker.items():
            flavors = [{"name": "f", "resources": [{"name": "cpu", "nominalQuota": cpus}]}]
            spec = {"resourceGroups": [{"coveredResources": ["cpu"], "flavors": flavors}]}
            queues = self.workers[name].contents.queues
            queues.put(resources.CLUSTER_QUEUES, {"metadata": {"name": "cq", "uid": "cq"}, "spec": spec} | active)
            queues.put(
                resources.LOCAL_QUEUES, {"metadata": builders.metadata("q"), "spec": {"clusterQueue": "cq"}} | active
            )
        return self

    def on_manager(self):
        return on_manager.plan(self.dispatch())

    def on_worker(self, name):
        plan = on_worker.plan(self.dispatch(), self.workers[name], KEY)
        deleted = [f"delete {each.resource.kind} {each.propagation}" for each in plan.deletions]
        return deleted + [f"create {each.kind}" for each, _ in plan.creations] + ["confirm"] * bool(plan.to_confirm)


def soonest(**fields):
    return Scene(dispatcher=names.DISPATCH_TO_SOONEST, **fields).idle_cpus(a=1, b=2, c=9)


NOMINATIONS = {
    "all that are connected": (Scene().lost("b", 1), ("a", "c", "d")),
    "one that disconnects keeps its place": (Scene(nominated=("b",)).lost("b", 1), ("b", "a", "c", "d")),
    "the first step, connected or not": (Scene(dispatcher=names.DISPATCH_INCREMENTALLY).lost("a", 1), ("a",)),
    "a step more every five minutes": (Scene(dispatcher=names.DISPATCH_INCREMENTALLY, waited=601), ("a", "b", "c")),
    "an external dispatcher's are kept": (Scene(dispatcher="example.com/own", nominated=("d",)), ("d",)),
    "soonest: the most room": (soonest(), ("c",)),
    "soonest: awaits its answer": (soonest(nominated=("c",)).copy_on("c"), ("c",)),
    "soonest: the next once it must wait": (soonest(nominated=("c",)).copy_on("c", QuotaReserved="full"), ("c", "b")),
    "soonest: no second one preempts": (
        soonest(nominated=("c",)).copy_on("c", QuotaReserved="making room", cause="Preempting"),
        ("c",),
    ),
    "soonest: the next after five minutes": (soonest(nominated=("c",), waited=301).copy_on("c"), ("c", "b")),
}


@pytest.mark.parametrize(("scene", "expected"), NOMINATIONS.values(), ids=NOMINATIONS)
def test_nominations(scene, expected):
    stored = scene.workload["status"]["nominatedClusterNames"]
    assert scene.on_manager().status.get("nominated_cluster_names", stored) == expected


def test_the_soonest_dispatcher_counts_what_it_has_sent_since_the_status_was_written():
    scene = soonest().idle_cpus(b=4, c=5)
    assert [scene.on_manager().status["nominated_cluster_names"] for _ in range(3)] == [("c",), ("b",), ("c",)]


def both():
    return Scene(nominated=("a", "b"))


DELETED_LONG_AGO = {"deletionTimestamp": times.stamp(NOW - 901)}
# The check's new state, and the new clusterName. "" means that it is left as it is.
ANSWERS = {
    "a reservation is not enough": (both().copy_on("a", {"QuotaReserved": "QuotaReserved"}), "Pending", ""),
    "the first admission wins": (both().copy_on("a", RUNNING).copy_on("b", RUNNING, at=NOW - 5), "Ready", "b"),
    "unless Kueue has started the job": (
        both().copy_on("a", RUNNING).job_on("a").copy_on("b", RUNNING, at=NOW - 5),
        "Ready",
        "a",
    ),
    "an earlier attempt's copy": (both().copy_on("a", RUNNING, stale=True), "Pending", ""),
    "the job is still on another worker": (both().copy_on("a", RUNNING).job_on("d"), "Pending", ""),
    "a copy that nobody nominated": (both().copy_on("c", RUNNING), "Pending", ""),
    "running": (Scene(on="a").copy_on("a", RUNNING).job_on("a"), "", ""),
    "evicted on the worker": (Scene(on="a").copy_on("a", RUNNING | {"Evicted": "Preempted"}).job_on("a"), "Retry", ""),
    "the copy is unseen": (Scene(on="a"), "", ""),
    "the copy is known to be gone": (Scene(on="a").confirmed("a"), "Retry", ""),
    "the job was deleted there": (Scene(on="a").copy_on("a", {"Finished": "OwnerNotFound"}), "Retry", ""),
    "the outcome is on its way": (Scene(on="a").copy_on("a", {"Finished": "Succeeded"}).job_on("a"), "", ""),
    "lost for a while": (Scene(on="a").lost("a", 899), "", ""),
    "lost for too long": (Scene(on="a").lost("a", 900), "Retry", ""),
    "lost, and the admin waits": (Scene(on="a", lost="Wait").lost("a", 10**6), "", ""),
    "evicted, and unconfirmed": (Scene(on="a", evicted=True), "", ""),
    "evicted, and its Pods are stopping": (
        Scene(on="a", evicted=True).confirmed("a").job_on("a", deletionTimestamp=times.stamp(NOW)),
        "",
        "",
    ),
    "evicted, and stuck on a dead node": (
        Scene(on="a", evicted=True).confirmed("a").job_on("a", **DELETED_LONG_AGO),
        "",
        None,
    ),
    "evicted, and gone": (Scene(on="a", evicted=True).confirmed("a"), "", None),
    "evicted, and out of reach": (Scene(on="a", evicted=True).lost("a", 899), "", ""),
    "evicted, and lost": (Scene(on="a", evicted=True).lost("a", 900), "", None),
}


@pytest.mark.parametrize(("scene", "state", "worker"), ANSWERS.values(), ids=ANSWERS)
def test_answers(scene, state, worker):
    plan = scene.on_manager()
    assert (plan.state.state if plan.state else "", plan.status.get("cluster_name", "")) == (state, worker)


def test_a_lost_worker_is_looked_at_again_when_its_time_is_up():
    assert Scene(on="a").lost("a", 100).on_manager().look_again_at == NOW + 800
    assert Scene(on="a", lost="Wait").lost("a", 100).on_manager().look_again_at == math.inf


def again(scene):
    scene.workload["status"]["schedulingStats"] = {"evictions": [{"reason": "x", "underlyingCause": "", "count": 1}]}
    return scene


REQUESTS_TO_A = {
    "nominated": (both(), ["create Workload"]),
    "admitted, and not yet recorded": (both().copy_on("a", RUNNING), []),
    "an earlier attempt's copy goes first": (both().copy_on("a", stale=True), ["delete Workload Background"]),
    "evicted before it was chosen": (both().copy_on("a", {"Evicted": "Preempted"}), ["delete Workload Background"]),
    "recorded": (Scene(on="a").copy_on("a", RUNNING).copy_on("b"), ["create Job"]),
    "a second attempt waits for rival copies to go": (again(Scene(on="a")).copy_on("a", RUNNING).copy_on("b"), []),
    "another was chosen": (Scene(on="b").copy_on("a", RUNNING), ["delete Workload Background"]),
    "evicted": (
        Scene(on="a", evicted=True).copy_on("a", RUNNING).job_on("a"),
        ["delete Job Foreground", "delete Workload Background"],
    ),
    "nothing is seen there": (Scene(on="a", evicted=True), ["confirm"]),
}


@pytest.mark.parametrize(("scene", "expected"), REQUESTS_TO_A.values(), ids=REQUESTS_TO_A)
def test_requests_to_a_worker(scene, expected):
    assert scene.on_worker("a") == expected


def test_a_job_that_was_admitted_in_part_is_no_larger_on_the_worker():
    scene = Scene(on="a")
    scene.job["metadata"]["annotations"] = builders.prefixed({"job-min-parallelism": "1"})
    scene.job["spec"] |= {"ttlSecondsAfterFinished": 0, "selector": {"matchLabels": {"controller-uid": "uid-a"}}}
    scene.workload["spec"]["podSets"][0]["minCount"] = 1
    scene.workload["status"]["admission"]["podSetAssignments"][0]["count"] = 1
    dispatch = scene.dispatch()
    (job,) = dispatch.job.to_create(dispatch.workload, "origin", [])
    assert job["spec"] == {"suspend": True, "parallelism": 1, "template": builders.template()}
    builders.JOB.check(job)
    assert copies.of(dispatch.workload, "origin")["spec"]["podSets"] == [
        {"name": "main", "count": 1, "template": builders.template()}
    ]


@pytest.mark.parametrize(
    ("local", "remote", "patch"),
    [
        ({}, {"active": 2, "startTime": "t1"}, {"active": 2, "startTime": "t1"}),
        ({"succeeded": 1, "startTime": "t1"}, {"active": 2, "startTime": "t2"}, {"active": 2}),
        ({"active": 1}, {"conditions": conditions({"FailureTarget": "x"})}, None),
    ],
    ids=["copied", "a second worker starts afresh", "a verdict waits for the end"],
)
def test_a_jobs_status_never_goes_back(local, remote, patch):
    scene = Scene(on="a").copy_on("a", RUNNING).job_on("a", remote)
    scene.job["status"] = local
    assert [write.body["status"] for write in scene.on_manager().job.writes] == ([patch] if patch else [])


def test_each_workers_reason_is_one_line_of_the_checks_message():
    scene = both().copy_on("a", QuotaReserved="too little\nquota").lost("b", 1)
    assert scene.on_manager().state.message == "Worker a: too little quota\nWorker b: not connected"


def test_a_job_without_managed_by_is_rejected_with_the_remedy():
    scene = Scene()
    del scene.job["spec"]["managedBy"]
    state = msgspec.to_builtins(scene.on_manager().state)
    assert state["state"] == "Rejected" and "create it again" in state["message"]


def test_a_job_whose_managed_by_the_api_server_dropped_is_told_of_the_feature_gate():
    scene = Scene()
    del scene.job["spec"]["managedBy"]
    builders.JOB.leave_to_a_worker(scene.job)
    assert scene.on_manager().state.state != "Rejected"
    del scene.job["spec"]["managedBy"]
    state = scene.on_manager().state
    assert state.state == "Rejected" and "JobManagedBy" in state.message and "create it again" not in state.message


def test_a_copy_resumes_as_its_original_does():
    scene = Scene(nominated=("a",))
    scene.workload["metadata"]["annotations"] = {names.CHECKPOINT: "30m", names.RESTART: "2m"}
    copy = scene.copy_on("a").workers["a"].contents.copies[KEY]
    assert (copy.checkpoint_seconds, copy.restart_seconds) == (1800, 120)
    assert not on_worker.plan(scene.dispatch(), scene.workers["a"], KEY).copy_changes

    scene.workload["metadata"]["annotations"] = {names.CHECKPOINT: "OnSIGTERM"}
    changes = on_worker.plan(scene.dispatch(), scene.workers["a"], KEY).copy_changes
    assert changes == {"metadata": {"uid": "copy", "annotations": {names.CHECKPOINT: "OnSIGTERM", names.RESTART: None}}}


def test_a_worker_gets_no_dependency_or_sweep_and_follows_an_extension():
    scene = Scene(on="a")
    own = {names.AFTER_SUCCESS: "job/first", names.SWEEP_LIMIT: "2", names.REQUEUE: "once"}
    scene.job["metadata"]["annotations"] = own | {"example.com/note": "kept"}
    scene.workload["metadata"]["annotations"] = own | {names.SWEEP: "s"}
    scene.workload["spec"]["maximumExecutionTimeSeconds"] = 60
    (job,) = scene.dispatch().job.to_create(records.workload(scene.workload), "origin", [])
    assert (
        own.keys().isdisjoint(job["metadata"]["annotations"]) and "example.com/note" in job["metadata"]["annotations"]
    )
    assert scene.copy_on("a", RUNNING).job_on("a").workers["a"].contents.copies[KEY].controls is None

    scene.workload["spec"]["maximumExecutionTimeSeconds"] = 90
    scene.workload["metadata"]["annotations"][names.ALLOWED_RUN] = "90"
    plan = on_worker.plan(scene.dispatch(), scene.workers["a"], KEY)
    assert plan.copy_changes == {"metadata": {"uid": "copy", "annotations": {names.ALLOWED_RUN: "90"}}}
    assert plan.extension == {"metadata": {"uid": "copy"}, "spec": {"maximumExecutionTimeSeconds": 90}}
