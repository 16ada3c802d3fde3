"""Positions, the worker's answers, and the limits on asking."""

import asyncio
import collections
import json
import pickle
import time

import msgspec
import pytest

from sluiceway.controller.visibility import inputs, limits, messages, pending_workloads, replies, worker, worker_process
from sluiceway.insight import questions, readers
from tests.core import builders, driver, histories
from tests.core.builders import NAMESPACE, local_queue, queue, workload
from tests.insight import racked, scenes

OWN = frozenset({NAMESPACE})


def positions(manager, name, namespace="", offset=0, limit=1000):
    pieces = asyncio.run(pending_workloads.PendingWorkloads(manager, None, bool).page(namespace, name, offset, limit))
    return [
        (each["metadata"]["name"], each["positionInClusterQueue"], each["positionInLocalQueue"])
        for each in json.loads(b"[%b]" % b"".join(pieces))
    ]


@pytest.fixture
def world():
    return driver.World(
        *queue("a", {"cpu": 1}),
        local_queue("b", "a"),
        local_queue("stopped", "a", stopPolicy="Hold"),
        local_queue("astray", "none"),
        workload("runs", "a"),
        workload("never-fits", "a", 9),
        workload("second", "b"),
        workload("third", "a"),
        workload("urgent", "b", priority=1),
        workload("inactive", "a", active=False),
        workload("held", "stopped"),
        workload("lost", "astray"),
    )


@pytest.mark.parametrize("at_a_time", [1, 1000])
def test_positions_do_not_depend_on_paging(world, monkeypatch, at_a_time):
    monkeypatch.setattr(pending_workloads, "_AT_A_TIME", at_a_time)
    line = [("urgent", 0, 0), ("never-fits", 1, 0), ("second", 2, 1), ("third", 3, 1)]
    for offset in range(6):
        for limit in range(6):
            assert positions(world.manager, "a", "", offset, limit) == line[offset:][:limit]
            assert positions(world.manager, "b", NAMESPACE, offset, limit) == line[::2][offset:][:limit]
    assert positions(world.manager, "astray", NAMESPACE) == []


@pytest.mark.parametrize(("name", "namespace"), [("none", ""), ("none", NAMESPACE), ("stopped", NAMESPACE)])
def test_an_unknown_or_stopped_queue_is_not_found(world, name, namespace):
    with pytest.raises(replies.Refusal) as refusal:
        positions(world.manager, name, namespace)
    assert (refusal.value.code, refusal.value.details["kind"]) == (404, "localqueue" if namespace else "clusterqueue")


@pytest.mark.parametrize("seed", range(5))
def test_a_leader_with_unwritten_decisions_gives_the_positions_that_a_standby_gives(seed):
    history = histories.History(seed)
    for step, _ in enumerate(history.steps(150)):
        if step % 15 == 14:
            world = history.world
            world.deliver()
            world.decide()
            standby = world.new_manager()
            for name in standby.catalog.cluster_queues:
                assert positions(world.manager, name) == positions(standby, name)


def test_with_admission_fair_sharing_the_local_queue_that_used_less_comes_first():
    scope = {"admissionScope": {"admissionMode": "UsageBasedAdmissionFairSharing"}}
    settings = {"admissionFairSharing": {"usageHalfLifeTime": "1h"}}
    world = driver.World(*queue("a", {"cpu": 1}, **scope), local_queue("b", "a"), **settings)
    world.apply(workload("runs", "a"), workload("early", "a"), workload("late", "b"))
    assert positions(world.manager, "a") == positions(world.new_manager(), "a") == [("late", 0, 0), ("early", 1, 0)]


def ask(question, readable=OWN):
    return messages.Ask(NAMESPACE, msgspec.json.encode(question), readable, True, now=time.time())


def answerer_of(world):
    answerer, stored = worker.Answerer(world.config), inputs.of(world.manager)
    changes = {key: inputs.packed(world.manager, key, each) for key, each in stored.items()}
    answerer.take(pickle.loads(messages.frame(changes)[messages.HEADER_BYTES :]))
    return answerer


def random_world(seed):
    history = histories.History(seed, fair=seed == 1)
    collections.deque(history.steps(150))
    history.world.deliver()
    return history.world


def racked_world():
    return racked.world(
        racked.job("long", 1, maximumExecutionTimeSeconds=5000),
        racked.pod("long-0", "node-1", 8, workload="long"),
        racked.pod("daemon", "node-3", 1),
        racked.job("waits", 2),
    )


@pytest.mark.parametrize("seed", [0, 1, 2, "racks"])
def test_the_worker_answers_as_the_command_does_from_the_stored_objects(seed, monkeypatch):
    world = racked_world() if seed == "racks" else random_world(seed)
    monkeypatch.setattr(worker.time, "time", lambda: world.now)
    answerer = answerer_of(world)
    for question in (questions.Queues(), questions.Workloads(), *(questions.Named("", n) for n in world.workloads())):
        seen = scenes.seen(world, estimates=True).read_by(readers.Reader(OWN))
        expected = msgspec.json.encode(questions.answer(seen, NAMESPACE, question))
        assert json.loads(answerer.answer(ask(question)).body) == json.loads(expected)


def proposal(*manifests):
    documents = [questions.Document("file", {"apiVersion": "kueue.x-k8s.io/v1beta2"} | each) for each in manifests]
    return questions.Proposed(documents, NAMESPACE)


def test_one_callers_proposal_is_not_in_the_next_answer(world, monkeypatch):
    monkeypatch.setattr(worker.time, "time", lambda: world.now + 1)
    answerer = answerer_of(world)
    for _ in range(2):
        (explained,) = json.loads(answerer.answer(ask(proposal(workload("new", "a")))).body)["items"]
        assert explained["workload"]["position"] == 5


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ({"type": "Other"}, 400),
        ([], 400),
        ({"type": "Proposed", "namespace": NAMESPACE, "documents": [{"where": "f", "manifest": {}}]}, 400),
        (proposal(*[workload("new", "a")] * 101), 400),
        (proposal(driver.merged(workload("new", "a"), {"metadata": {"namespace": "other"}})), 403),
        (questions.Named("job", "absent"), 404),
    ],
)
def test_a_bad_question_gets_a_message(world, question, status):
    reply = answerer_of(world).answer(ask(question))
    assert (reply.status, bool(reply.body)) == (status, True)


def test_an_estimate_that_takes_too_long_is_left_out(world, monkeypatch):
    monkeypatch.setattr(worker, "ESTIMATE_SECONDS", 0.01)
    monkeypatch.setattr(worker.estimate, "starts", lambda *_: [None for _ in iter(int, 1) if False])
    (explained,) = json.loads(answerer_of(world).answer(ask(questions.Named("", "third"))).body)["items"]
    assert explained["workload"]["position"] == 4 and "in time" in explained["workload"]["estimatedStart"]["basis"]


def test_the_worker_process_follows_changes_is_replaced_and_ends_when_idle(world, monkeypatch):
    async def story():
        process = worker_process.WorkerProcess(world.manager, bool)

        async def waiting():
            reply = await process.ask(ask(questions.Workloads("b")))
            return [row["name"] for row in json.loads(reply.body)["items"]]

        assert await waiting() == ["urgent", "second"]
        world.delete("Workload", "urgent")
        world.apply(builders.workload("new", "b"))
        assert await waiting() == ["second", "new"]
        with monkeypatch.context() as patch:
            patch.setattr(worker_process, "ANSWER_SECONDS", 0)
            with pytest.raises(replies.Refusal, match="could not work it out"):
                await waiting()
        assert await waiting() == ["second", "new"]
        monkeypatch.setattr(worker_process, "IDLE_SECONDS", 0)
        child, keeper = process._process, asyncio.create_task(process.run())
        await child.wait()
        keeper.cancel()
        await asyncio.wait([keeper])

    asyncio.run(story())


def test_one_user_cannot_use_up_the_others_turns():
    limiter = limits.Limiter(per_second=1e-6, burst=3, each_at_once=2, all_at_once=3)

    def let_in(user):
        try:
            with limiter.letting_in(user):
                return True
        except replies.Refusal as refusal:
            return "Retry-After" not in refusal.response().headers

    with limiter.letting_in("eager"), limiter.letting_in("eager"):
        assert not let_in("eager")
        with limiter.letting_in("other"):
            assert not let_in("third")
    assert [let_in("eager"), let_in("eager"), let_in("third")] == [True, False, True]
