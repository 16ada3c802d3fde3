"""How an end reaches the jobs that wait for it, and what the webhook says to holds and dependencies."""

import asyncio
import types

import kopf
import pytest

from sluiceway.api import controls, limits, names, records, resources, times
from sluiceway.api.dependencies import Outcome
from sluiceway.controller.jobs import control_webhook
from sluiceway.jobs import keys, objects
from sluiceway.jobs.dependencies import books, outcomes
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.planners import suspendable
from sluiceway.jobs.webhooks import control_rules, webhook_rules
from sluiceway.jobs.workload import job_controls
from tests.jobs import builders
from tests.jobs.builders import EVERYTHING, JOB, NOW


def saying(body, name=None, **annotations):
    own = {names.OWN_PREFIX + key.replace("_", "-"): text for key, text in annotations.items()}
    named = {"name": name, "uid": f"uid-{name}"} if name else {}
    return builders.merged(body, {"metadata": {"annotations": own, **named}})


def ended(kind, at=NOW):
    return {"status": {"conditions": [{"type": kind, "status": "True", "lastTransitionTime": times.stamp(at)}]}}


def deleted(at=NOW):
    return {"metadata": {"deletionTimestamp": times.stamp(at)}}


class Store:
    """Jobs as an API server keeps them, and an operator that can be down."""

    settings = EVERYTHING
    now = NOW

    def __init__(self, *jobs):
        self.jobs = {}
        self.start()
        for job in jobs:
            self.patch(job["metadata"]["uid"], job)

    def owned_by(self, uid):
        return []

    def start(self):
        self.due = []
        self.books = books.Books(self, self.jobs.get, self.due.extend)
        for job in self.jobs.values():
            self.books.job_changed(job)
        self.work()

    def patch(self, uid, patch, *, work=True):
        job = builders.merged(self.jobs.get(uid), patch)
        if objects.deleting(job) and not job["metadata"].get("finalizers"):
            if self.books:
                self.books.job_going(uid)
            del self.jobs[uid]
        else:
            self.jobs[uid] = job
            if self.books:
                self.books.job_changed(job)
        if work and self.books:
            self.work()

    def work(self):
        while self.due:
            for write in self.books.plan(self.due.pop(0)).writes:
                self.patch(write.uid, write.body, work=False)

    def told(self, name="b"):
        return objects.annotations(self.jobs[f"uid-{name}"]).get(names.EARLIER_JOBS)


A = builders.job()
B = saying(A, "b", after_success="jobs.batch/a")


def test_an_end_and_a_deletion_while_the_operator_is_down_are_not_lost():
    store = Store(B, A)
    store.books = None
    store.patch("uid-a", ended("Complete") | deleted())
    store.start()
    assert (store.told(), list(store.jobs), store.books.all_keys()) == ("job/a=Succeeded", ["uid-b"], [])


def test_a_standby_remembers_the_end_of_a_job_that_had_no_finalizer_yet():
    store = Store(A)
    for uid, patch in (("uid-b", B), ("uid-a", ended("Complete")), ("uid-a", deleted())):
        store.patch(uid, patch, work=False)
    store.work()
    assert store.told() == "job/a=Succeeded"


@pytest.mark.parametrize(
    ("last", "is_stored", "outcome"),
    [({}, False, "Deleted"), ({}, True, "NotFound"), (ended("Complete"), False, "Succeeded")],
)
def test_a_job_that_leaves_the_watch_before_it_has_a_finalizer(last, is_stored, outcome):
    store = Store(B)
    store.patch("uid-a", builders.merged(A, last), work=False)
    store.books.job_departed(store.jobs["uid-a"])
    store.books.job_going("uid-a")
    del store.jobs["uid-a"]
    name = books.Name(A["metadata"]["namespace"], "job/a")
    store.books.settle(name, store.books.departure(name), is_stored=is_stored)
    store.work()
    assert (store.told(), store.books.departure(name)) == (f"job/a={outcome}", None)


def test_a_missing_job_is_said_until_it_comes():
    store = Store(B)
    assert store.told() == "job/a=NotFound"
    store.patch("uid-a", A)
    assert store.told() is None


def test_the_finalizer_goes_with_the_last_that_waits():
    store = Store(A, B, saying(B, "c"))
    store.patch("uid-b", deleted())
    assert store.jobs["uid-a"]["metadata"]["finalizers"] == [names.AWAITED_FINALIZER]
    store.books = None
    store.patch("uid-c", deleted())
    store.start()
    assert (store.jobs["uid-a"]["metadata"]["finalizers"], store.books.all_keys()) == ([], [])


def test_a_job_that_was_being_deleted_before_belongs_to_an_earlier_run():
    kept = {"metadata": {"finalizers": ["foregroundDeletion"]}}
    old = builders.merged(builders.merged(A, kept), ended("Complete", NOW - 100) | deleted(NOW - 90))
    assert Store(old, B).told() == "job/a=NotFound"


@pytest.mark.parametrize(("ended_after", "outcome"), [(0, "Succeeded"), (2, "Succeeded"), (20, "Deleted")])
def test_a_job_whose_pods_exit_well_after_its_deletion_has_not_succeeded(ended_after, outcome):
    store = Store(A, B)
    store.patch("uid-a", ended("Complete", NOW + ended_after) | deleted())
    assert store.told() == f"job/a={outcome}"


@pytest.mark.parametrize(
    ("reason", "message", "outcome"),
    [
        ("Succeeded", "3 of 3 Pods succeeded", Outcome.SUCCEEDED),
        ("Succeeded", "1 of 3 Pods succeeded", Outcome.FAILED),
        ("FailedToStart", "", Outcome.FAILED),
        ("WorkloadSliceReplaced", "", None),
    ],
)
def test_how_a_workload_has_ended(reason, message, outcome):
    finished = {"type": "Finished", "status": "True", "reason": reason, "message": message}
    status = {"conditions": [finished | {"lastTransitionTime": times.stamp(NOW)}]}
    assert outcomes.of_workload(records.workload({"metadata": builders.metadata(), "status": status})) == outcome


RUNNING = builders.job(suspend=False)
STATEFUL_SET = {"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": {"template": builders.template()}}
DEPLOYMENT = STATEFUL_SET | {"kind": "Deployment", "metadata": builders.metadata()}
TOO_MANY = ",".join(f"job/j{number}" for number in range(limits.DEPENDENCIES + 1))


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        (None, saying(A, after_success="job/x, JobSet/y,\nworkload/z,", not_before="", hold="false"), ""),
        (None, saying(A, after_success="prepare"), "after-success must list jobs such as"),
        (None, saying(A, after_end="job/X"), "after-end must list"),
        (None, saying(A, after_end="jbo/x"), "after-end names jbo/x, and no such kind .*did you mean job"),
        (None, saying(A, after_end="job/a"), "this very Job"),
        (None, saying(A, after_end=TOO_MANY), "after-end names too many jobs"),
        (None, saying(A, after_end="x" * 40_000), "after-end is longer than"),
        (None, saying(A, after_success="job/x", after_failure="job/x"), "both name job/x"),
        (None, saying(A, after_success="sts/x"), "StatefulSet never finishes"),
        (None, saying(A, after_end="sts/x"), ""),
        (None, saying(A, after_end="deploy/x"), "Deployment never finishes"),
        (None, saying(A, after_sucess="job/x"), "did you mean sluiceway.dev/after-success"),
        (None, saying(A, sweep="s", sweep_limt="2"), "did you mean sluiceway.dev/sweep-limit"),
        (None, saying(A, checkpoint="1m", restart="1m", submitter="ann", sent_at="now", fenced_at="1"), ""),
        (None, builders.job(template=saying(builders.template(), hold="true")), "hold belongs in the Job's own"),
        (None, builders.merged(A, {"metadata": {"labels": {names.HOLD: "true"}}}), "must be an annotation"),
        (None, saying(A, not_before="2027-03-05 18:00"), "not-before must be a time with a zone"),
        (None, saying(A, not_before="2027-02-30T18:00:00Z"), "not-before must be"),
        (None, saying(A, sweep="s", sweep_limit="0"), "sweep-limit must be a whole number"),
        (None, saying(A, sweep_limit="2"), "sweep-limit needs the label"),
        (None, saying(A, hold="a\nb"), "hold must be one line"),
        (None, saying(DEPLOYMENT, hold="true"), "does not apply to a Deployment"),
        (RUNNING, saying(RUNNING, after_end="job/x"), "after-end comes too late"),
        (RUNNING, saying(RUNNING, hold="true"), ""),
        (saying(RUNNING, after_end="job/x,job/y"), saying(RUNNING, after_end="job/y"), ""),
        (saying(RUNNING, after_end="?"), saying(RUNNING, after_end="?", hold="true"), ""),
        (builders.pod(), saying(builders.pod(), hold="true"), ""),
        (builders.pod(gated=False), saying(builders.pod(gated=False), requeue="1"), "would end this Pod for good"),
    ],
)
def test_what_the_webhook_refuses(old, new, refusal):
    if refusal:
        with pytest.raises(objects.Unreadable, match=refusal):
            control_rules.review(EVERYTHING, old, objects.copy(new))
    else:
        control_rules.review(EVERYTHING, old, reviewed := objects.copy(new))
        assert reviewed == new


def test_only_the_operator_writes_outcomes():
    told = saying(B, earlier_jobs="job/a=Failed")
    for old, new, kept in ((None, told, None), (told, B, "job/a=Failed"), (told, saying(told, after_success=""), None)):
        control_rules.review(EVERYTHING, old, reviewed := objects.copy(new))
        assert objects.annotations(reviewed).get(names.EARLIER_JOBS) == kept


def test_a_deployment_passes_its_dependencies_to_its_pods():
    control_rules.review(EVERYTHING, None, deployment := objects.copy(saying(DEPLOYMENT, after_success="job/x")))
    assert objects.annotations(deployment["spec"]["template"]) == {names.AFTER_SUCCESS: "job/x"}


HELD = saying(A, admin_hold="true")
UNQUEUED = {"metadata": {"labels": {names.QUEUE_NAME: None}}}


@pytest.mark.parametrize(
    ("old", "new", "restricted"),
    [
        (HELD, A, True),
        (HELD, saying(A, admin_hold="false"), True),
        (HELD, builders.merged(A, UNQUEUED), True),
        (HELD, builders.merged(HELD, UNQUEUED), True),
        (None, saying(A, allowed_run_seconds="9"), True),
        (HELD, saying(HELD, hold="true"), False),
        (saying(A, hold="true"), A, False),
    ],
)
def test_what_only_an_administrator_may_do(old, new, restricted):
    assert bool(control_rules.for_administrators(EVERYTHING, old, new)) == restricted


def admitted():
    cluster = builders.Cluster()
    return cluster.create(suspendable.plan(cluster, JOB, A)).admit()


@pytest.mark.parametrize("annotations", [{"hold": "true"}, {"after_end": "job/x"}])
def test_an_edit_that_crosses_with_the_admission_starts_nothing(annotations):
    plan = suspendable.plan(admitted(), JOB, saying(A, **annotations))
    job_controls.put_off_starts(plan)
    write = builders.only(plan, "patch", "Workload")
    assert controls.read(objects.annotations(write.body)).keeps_out(NOW)


def test_a_mistake_in_the_job_does_not_keep_a_hold_from_its_workload():
    cluster = builders.Cluster()
    cluster.create(suspendable.plan(cluster, JOB, builders.job({"priority-class": "low"}))).admit()
    plan = suspendable.plan(cluster, JOB, saying(builders.job({"priority-class": "typo"}), admin_hold="true"))
    job_controls.put_off_starts(plan)
    assert objects.annotations(builders.only(plan, "patch", "Workload").body) == {names.ADMIN_HOLD: "true"}


def test_a_job_that_was_started_heedless_of_its_dependencies_runs_on():
    assert not suspendable.plan(admitted(), JOB, saying(RUNNING, after_end="job/x")).writes


def test_a_longer_limit_reaches_the_workload_of_a_running_job():
    longer = builders.job({"max-exec-time-seconds": "99"}, suspend=False)
    (write,) = suspendable.plan(admitted(), JOB, longer).writes
    assert (write.resource, write.body["spec"]) == (resources.WORKLOADS, {"maximumExecutionTimeSeconds": 99})


def test_new_pods_of_a_group_do_not_undo_what_is_met():
    said = {names.AFTER_SUCCESS: "job/x", names.EARLIER_JOBS: "job/x=Succeeded"}
    workload = records.workload({"metadata": builders.metadata() | {"annotations": said}})
    replacement = saying(builders.pod(), after_success="job/x", earlier_jobs="job/x=NotFound")
    assert job_controls.changes(workload, [builders.pod("b"), replacement], NOW, unstarted=False) == {}


def test_a_cron_jobs_job_cannot_allow_itself_more_time_by_passing_for_part_of_a_leader_worker_set():
    async def is_administrator(user, namespace):
        return False

    marks = {"labels": {names.QUEUE_NAME: "q"}, "annotations": {keys.SUSPENDING_PARENT: leader_worker_set.FRAMEWORK}}
    job = saying(builders.job(template=builders.template() | {"metadata": marks}), allowed_run_seconds="999999")
    review = webhook_rules.Review(job, by_owners_controller=True)
    family = types.SimpleNamespace(is_administrator=is_administrator)
    with pytest.raises(kopf.AdmissionError, match="only an administrator may"):
        asyncio.run(control_webhook.check(builders.Cluster(), family, None, review, {}))
