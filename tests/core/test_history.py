"""What the operator does for the history: timelines in Workloads, and records that leave before the Workload does."""

import collections
import random

import pytest

from sluiceway.api import days, job_days, job_records, limits, names, records, times, usage_records
from sluiceway.api.job_records import State
from sluiceway.api.models import read
from sluiceway.core.history import summaries
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.core.state import history_outbox
from sluiceway.core.sync import metering
from tests.core import builders as make
from tests.core import driver

PREEMPTS = {"preemption": {"withinClusterQueue": "LowerPriority"}}


class World(driver.World):
    """With an outbox, and a writer that runs only when it is told to."""

    def __init__(self, *manifests, **configuration):
        self.recorded = {}
        super().__init__(*manifests, **driver.PATIENT | configuration)

    def new_manager(self):
        fresh = super().new_manager()
        fresh.history = history_outbox.Outbox(lambda: self.now, lambda: fresh.leading, lambda: None)
        fresh.observers.append(fresh.history)
        return fresh

    def hand_over(self):
        outbox = self.manager.history
        for entry in list(outbox.waiting.values()):
            job = summaries.of(entry.record, entry.cluster_queue, ["project"], entry.gone_at)
            job = job_records.decode(job_records.encode(job))
            self.recorded[job.workload] = job_records.merged(self.recorded.get(job.workload, job), job)
            outbox.stored(entry, exists=job.uid in self.manager.workloads)
            self.manager.due_writes[job.uid] = None
        self.settle()

    def vacate(self, name):
        """As the job's controller does, once the Pods of a deleted job are gone."""
        if "deletionTimestamp" not in self.workload(name)["metadata"]:
            self.delete("Workload", name)
        self.settle()
        if ("Workload", name) in self.objects:
            record = self.manager.named(make.NAMESPACE, name).record
            if not self.manager.keep_until_recorded(record.uid, record.version):
                self.patch("Workload", name, {"metadata": {"finalizers": None}})
        self.settle()

    def report(self, name, **fields):
        self.manager.report(self.workload(name)["metadata"]["uid"], JobReport(**fields))
        self.settle()

    def job(self, name):
        return summaries.of(records.workload(self.workload(name)), "q", ["project"])


def job(name, cpu=1, metadata=None, **fields):
    body = make.owned(make.workload(name, "q", cpu, **fields))
    return driver.merged(body, {"metadata": {"finalizers": [names.IN_USE_FINALIZER]} | (metadata or {})})


def story(record):
    """Each span's length, and its cause or its CPUs."""
    return [
        (span.end and span.end - span.start, span.cause or span.usage["default"]["cpu"] // 1000)
        for span in record.spans
    ]


def test_each_wait_run_and_eviction_is_kept_through_restarts():
    world = World(*make.queue("q", {"cpu": 4}, **PREEMPTS), job("first", 4))
    saves = {"labels": {"project": "vision", "other": "x"}, "annotations": {names.CHECKPOINT: "40s"}}
    world.apply(job("train", 4, saves))
    world.wait(30)
    world.edit("ClusterQueue", "q", stopPolicy="Hold")
    world.report("first", finished=("Succeeded", ""))
    world.hand_over()
    world.wait(20)
    world.restart()
    world.edit("ClusterQueue", "q", stopPolicy="None")
    world.manager.history.saw_pod("team/train", "node-1")
    world.wait(99)
    world.apply(job("urgent", 4, priority=9))
    world.restart()
    world.wait(10)
    world.report("urgent", finished=("Succeeded", ""))
    world.hand_over()
    world.manager.history.saw_pod("team/train", "node-2")
    world.wait(70)
    world.report("train", finished=("Failed", "a message may quote the command"))
    world.restart()
    world.settle()
    world.hand_over()
    train = world.recorded["train"]
    assert story(train) == [
        (30, "InsufficientQuota"),
        (20, "QueueInactive"),
        (100, 4),
        (10, "InsufficientQuota"),
        (70, 4),
    ]
    assert [span.nodes for span in train.spans if span.is_run] == [("node-1",), ("node-2",)]
    eviction = train.spans[2].eviction
    assert (eviction.reason, eviction.detail, eviction.by_workload) == ("Preempted", "InClusterQueue", "urgent")
    assert eviction.lost_seconds == 20
    assert (train.state, train.labels, train.target) == (State.FAILED, {"project": "vision"}, "job/train")
    assert train.ended == train.submitted + 230
    assert b"command" not in job_records.encode(train)


def test_no_image_command_or_environment_is_kept():
    secrets = {"image": "SECRET", "command": ["SECRET"], "args": ["SECRET"], "env": [{"name": "A", "value": "SECRET"}]}
    pod = {"containers": [{"name": "SECRET", "resources": {"limits": {"cpu": 2}}} | secrets], "volumes": ["SECRET"]}
    pod_set = make.pod_set({}, 3, pod=pod | {"nodeSelector": {"zone": "a"}})
    pod_set["template"]["metadata"] = {"annotations": {"token": "SECRET"}}
    world = World(*make.queue("q", {"cpu": 8}), job("a", podSets=[pod_set], metadata={"annotations": {"a": "SECRET"}}))
    assert b"SECRET" not in job_records.encode(world.job("a"))
    assert world.job("a").requests == {"cpu": 6000}
    assert world.job("a").pod_sets[0].needs["nodeSelector"] == {"zone": "a"}


def test_the_history_costs_no_write_and_an_admission_without_a_wait_carries_nothing():
    def play(world):
        world.apply(*make.queue("q", {"cpu": 1}, **PREEMPTS), job("a"))
        assert "timeline" not in world.status("Workload", "a")
        world.apply(job("b"), job("c", priority=5))
        world.wait(5)
        for name in "cab":
            world.set_condition("Workload", name, "Finished", reason="Succeeded")
            world.wait(40)
        return world.writes, world.admissions

    assert play(World()) == play(driver.World(**driver.PATIENT))


def test_a_cause_that_was_never_stored_is_still_named():
    world = World(*make.queue("q", {"cpu": 1}), job("a"))
    world.create(job("b"))
    world.deliver()
    world.decide()
    world.now += 3
    world.set_condition("Workload", "a", "Finished", reason="Succeeded")
    world.settle()
    assert story(world.job("b")) == [(3, "InsufficientQuota"), (None, 1)]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_deleted_workload_frees_its_quota_at_once_and_stays_until_a_batch_has_it(restarts):
    world = World(*make.queue("q", {"cpu": 1}), job("a"), job("b"))
    world.wait(9)
    world.vacate("a")
    assert world.running() == {"b"}
    world.wait(5)
    if restarts:
        world.restart()
        world.vacate("a")
    assert "a" in world.workloads()
    world.hand_over()
    assert "a" not in world.workloads()
    assert (world.recorded["a"].state, story(world.recorded["a"])) == (State.DELETED, [(10, 1)])
    assert not world.manager.history.waiting


def test_batches_that_cannot_be_written_keep_no_workload_for_long():
    world = World(*make.queue("q", {"cpu": 2}), job("a"), job("b"))
    world.vacate("a")
    world.wait(history_outbox.PATIENCE_SECONDS)
    assert set(world.workloads()) == {"b"}
    world.vacate("b")
    assert not world.workloads()
    world.hand_over()
    assert set(world.recorded) == {"a", "b"}


@pytest.mark.parametrize("goes", [False, True])
def test_a_job_that_changes_while_its_end_is_written_is_missed_only_once(goes):
    world = World(*make.queue("q", {"cpu": 1}), job("a"))
    world.set_condition("Workload", "a", "Finished", reason="Succeeded")
    world.settle()
    outbox = world.manager.history
    (first,) = outbox.waiting.values()
    world.vacate("a")
    if goes:
        world.wait(history_outbox.PATIENCE_SECONDS)
    outbox.stored(first, exists=not goes)
    (second,) = outbox.waiting.values()
    assert (first.is_missing, second.is_missing) == (True, False)


def test_a_workload_without_a_finalizer_is_recorded_as_it_goes():
    world = World(*make.queue("q", {"cpu": 1}), make.workload("runs", "q"), make.workload("waits", "q"))
    world.wait(7)
    for name in ("waits", "runs"):
        world.delete("Workload", name)
        world.settle()
    world.hand_over()
    assert {name: (found.target, story(found)) for name, found in world.recorded.items()} == {
        "runs": ("workload/runs", [(8, 1)]),
        "waits": ("workload/waits", [(7, "InsufficientQuota")]),
    }
    assert world.recorded["waits"].cluster_queue == "q"


@pytest.mark.parametrize("hands_over", [True, False])
def test_a_long_timeline_is_handed_over_before_it_is_cut(hands_over):
    world = World(*make.queue("q", {"cpu": 1}, **PREEMPTS), job("victim"))
    for number in range(40):
        world.apply(make.workload(f"urgent-{number}", "q", priority=5))
        world.wait(1)
        world.finish(f"urgent-{number}")
        if hands_over:
            world.hand_over()
    stored = len(world.status("Workload", "victim")["timeline"])
    assert stored <= limits.TIMELINE_SPANS + 2 if hands_over else stored == limits.UNSTORED_SPANS
    world.finish("victim")
    world.hand_over()
    indexes = [span.index for span in world.recorded["victim"].spans]
    assert indexes == list(range(0 if hands_over else 80 - limits.UNSTORED_SPANS, 81))


def test_a_job_that_runs_out_of_time_has_failed_and_its_time_on_hold_is_no_wait():
    world = World(*make.queue("q", {"cpu": 1}), job("a", maximumExecutionTimeSeconds=60))
    world.wait(100)
    assert (world.job("a").state, world.job("a").reason) == (State.DEACTIVATED, "MaximumExecutionTimeExceeded")
    world.vacate("a")
    world.hand_over()
    assert (world.recorded["a"].state, world.recorded["a"].reason) == (State.FAILED, "MaximumExecutionTimeExceeded")
    assert story(world.recorded["a"]) == [(60, 1), (40, "Deactivated")]
    assert sum(wait.seconds for wait in job_days.waits(world.recorded["a"], 0)) == 0


def test_a_restored_workload_does_not_count_the_runs_of_its_original():
    world = World(*make.queue("q", {"cpu": 1}), job("a"))
    world.wait(1000)
    restored = driver.merged(world.workload("a"), {"metadata": {"creationTimestamp": times.stamp(world.now)}})
    assert [span.start for span in summaries.of(records.workload(restored), "q", []).spans] == [world.now]


@pytest.mark.parametrize("seed", range(12))
def test_the_totals_are_the_ledgers(seed):
    pick = random.Random(seed)
    world = World(*make.queue("q", {"cpu": 12}, **PREEMPTS), **driver.USAGE)
    for number in range(45):
        unfinished = [
            name
            for name, body in world.workloads().items()
            if not (driver.holds(body, "Finished") or "deletionTimestamp" in body["metadata"])
        ]
        running = sorted(world.running())
        action = pick.choice(["submit"] * 3 + ["finish", "delete", "shrink", "grow", "restart"])
        if action == "submit" or not running:
            submitted = job(f"j{number}", count=pick.randint(2, 5), priority=pick.randrange(3))
            world.apply(make.of_user(pick.choice(("ada", "bob")), submitted))
        elif action == "finish":
            world.report(pick.choice(running), finished=("Succeeded", ""))
        elif action == "delete":
            world.vacate(pick.choice(unfinished))
        elif action == "shrink":
            world.report(pick.choice(running), reclaimable={"main": 1})
        elif action == "grow":
            larger = {names.POD_REQUESTS: '{"main": {"cpu": "1100m"}}'}
            world.patch("Workload", pick.choice(running), {"metadata": {"annotations": larger}})
            world.settle()
        flush(world)
        if action == "restart":
            world.restart()
        world.wait(pick.choice((0, 1, 30, 20_000)))
    for name in list(world.workloads()):
        world.vacate(name)
    flush(world)

    ledger = collections.Counter()
    for body in (body for (kind, _), body in world.objects.items() if kind == "UsageRecord"):
        record = usage_records.read(read("UsageRecord", body))
        for what, amounts in (("used", record.used), ("preempted", record.preempted)):
            for series, by_day in amounts.items():
                ledger.update({(what, series.user, record.month + day): amount for day, amount in enumerate(by_day)})
    history = collections.Counter()
    for recorded in world.recorded.values():
        for use in job_days.use(recorded, 0):
            history["used", recorded.user, use.day] += use.used
            history["preempted", recorded.user, use.day] += use.preempted
    assert +history == +ledger
    assert ledger.total() > days.SECONDS


@pytest.mark.parametrize("configuration", [{}, driver.USAGE], ids=["history alone", "with the ledger"])
@pytest.mark.parametrize("ends_meanwhile", [False, True])
@pytest.mark.parametrize(
    ("before", "spans"), [(10, [(10, 1), (20, 2), (30, 3)]), (0, [(20, 2), (30, 3)])], ids=["later", "at its start"]
)
def test_a_resize_counts_from_its_own_time_however_late_the_next_write(configuration, ends_meanwhile, before, spans):
    world = World(*make.queue("q", {"cpu": 9}), job("a"), **configuration)
    world.settle()
    for seconds, cpus in ((before, 2), (20, 3)):
        world.now += seconds
        note = metering.past_sizes(world.manager.ledger, world.manager.named(make.NAMESPACE, "a"), world.now)
        annotations = {names.POD_REQUESTS: f'{{"main": {{"cpu": "{cpus}"}}}}', names.PAST_SIZES: note}
        world.patch("Workload", "a", {"metadata": {"annotations": annotations}})
        world.deliver()
    world.now += 30
    if not ends_meanwhile:
        world.settle()
    world.report("a", finished=("Succeeded", ""))
    assert story(world.job("a")) == spans


def flush(world):
    world.wait(3)
    for _ in range(3):
        world.write_usage()
        world.settle()
    world.hand_over()


def piece(name, cpu, replaces=None):
    marks = {names.ELASTIC_JOB: "true", names.SLICE_REPLACEMENT_FOR: replaces and f"{make.NAMESPACE}/{replaces}"}
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "elastic", "uid": "elastic", "controller": True}
    return job(name, count=cpu, metadata={"annotations": marks, "ownerReferences": [owner]})


@pytest.mark.parametrize(("size", "expected"), [(9, State.WITHDRAWN), (3, State.DELETED)])
def test_growth_that_never_started_is_withdrawn_and_not_deleted(size, expected):
    world = World(*make.queue("q", {"cpu": 4}), piece("old", 2), piece("new", size, "old"))
    world.wait(5)
    world.vacate("new")
    world.hand_over()
    assert world.recorded["new"].state is expected


def test_an_elastic_job_whose_pods_have_finished_is_recorded_at_the_size_that_it_had():
    world = World(*make.queue("q", {"cpu": 4}), make.workload("w", "q", 1, count=3))
    body = world.workload("w")
    body["spec"]["podSets"][0]["count"] = 0
    job = summaries.of(records.workload(body), "q", [])
    assert (job.requests, job.pod_sets[0].count) == ({"cpu": 3000}, 3)


@pytest.mark.parametrize("left", [0, 1])
def test_an_elastic_job_that_is_deleted_keeps_the_size_that_it_ran_with(left):
    world = World(*make.queue("q", {"cpu": 4}), piece("w", 3))
    running = world.job("w")
    world.wait(5)
    (pod_set,) = world.workload("w")["spec"]["podSets"]
    world.patch("Workload", "w", {"spec": {"podSets": [pod_set | {"count": left}]}})
    world.vacate("w")
    world.hand_over()
    ended = world.recorded["w"]
    for job in job_records.merged(running, ended), job_records.merged(ended, running):
        assert (job.state, job.requests, job.pod_sets[0].count) == (State.DELETED, {"cpu": 3000}, 3)
