"""No answer names anything from a namespace that its reader may not read, in seeded random clusters.

Every name in the other namespace holds the word SECRET. The two share each ClusterQueue, and preempt each other.
"""

import functools

import msgspec
import pytest

from sluiceway.insight import readers
from sluiceway.insight.explain import explanation, lookup, proposals
from sluiceway.insight.reports import overview, rows
from tests.core import builders, driver, histories
from tests.insight import racked, scenes

SECRET = "secret"
OTHER = f"{SECRET}-namespace"
KINDS = {"cohorts": {}, "fair sharing": {"fair": True}, "policies": {}, "pods ready": {}, "strict": {"sharing": False}}


def in_other_namespace(manifest, name):
    return driver.merged(manifest, {"metadata": {"namespace": OTHER, "name": f"{SECRET}-{name}"}})


class TwoNamespaces(histories.History):
    def __init__(self, seed, kind):
        super().__init__(seed, **KINDS[kind])
        if kind == "pods ready":
            self.world.config = driver.settings(waitForPodsReady={"timeout": "1h", "blockAdmission": True})
            self.world.restart()
        self.world.create(builders.manifest("Namespace", OTHER))
        for name in histories.QUEUES:
            self.world.create(in_other_namespace(builders.local_queue(name), name))
            if kind == "strict":
                self.world.patch("ClusterQueue", name, {"spec": {"queueingStrategy": "StrictFIFO"}})
            if kind == "policies":
                rules = {"backfill": {"reserveAfterSeconds": 0}, "runTime": {"defaultSeconds": 500}}
                self.world.create(builders.policy(name, **rules, limits={"perLocalQueue": {"runningWorkloads": 2}}))

    def submit(self):
        self._born += 1
        pick, name = self.random.choice, f"w{self._born}"
        queue, requests = pick(histories.QUEUES), {"cpu": pick((1, 2, 3, 4))}
        if pick((True, False)):
            workload = builders.workload(name, queue, requests, priority=pick((0, 1, 2)))
        else:
            requests |= pick(({}, {}, {}, {f"{SECRET}.example/device": 1}))
            pod_sets = [builders.pod_set(requests, name=SECRET)]
            workload = builders.workload(name, f"{SECRET}-{queue}", priority=pick((0, 1, 2)), podSets=pod_sets)
            workload = in_other_namespace(workload, name)
        self.world.create(builders.owned(workload))
        if self.random.random() < 0.5:  # so that some are seen while they stop
            self.world.stubborn.add(workload["metadata"]["name"])


def answers(seen):
    own = rows.in_order(seen, builders.NAMESPACE, finished=True)
    job = {"apiVersion": "kueue.x-k8s.io/v1beta2"} | builders.workload("proposed", "a", 3, priority=2)
    found = [
        overview.report(seen, None),
        [rows.of(seen, entry) for entry in rows.in_order(seen, finished=True)],
        lookup.targets(seen, OTHER),
        *(explanation.of(seen, entry) for entry in own),
    ]
    if seen.complete:
        found.append(explanation.of(seen, proposals.submit(seen, proposals.job_settings(seen), job)))
    return msgspec.json.encode(found).decode()


@functools.cache
def moments(kind):
    """What the team and an administrator are told, and the team with no more than its own objects to go by."""
    told = []
    for seed in range(4):
        history = TwoNamespaces(seed, kind)
        for step, _ in enumerate(history.steps(240)):
            if step % 60 == 59:
                world = history.world
                team = scenes.seen(world, estimates=step == 119).read_by(readers.Reader({builders.NAMESPACE}))
                told.append((answers(team), answers(scenes.seen(world)), answers(scenes.own_objects(world))))
    return told


@pytest.mark.parametrize("kind", KINDS)
def test_no_answer_names_anything_from_another_namespace(kind):
    for team, _, alone in moments(kind):
        assert SECRET not in team
        assert SECRET not in alone


@pytest.mark.parametrize(
    "sentence",
    [
        f"Z, by job/{SECRET}",
        f"Quota is reserved for job/{SECRET}",
        f"Wait for the pods of job/{SECRET}",
        f"Wait for job/{SECRET}",
        f"The owner of job/{SECRET}",
    ],
)
def test_the_clusters_give_cause_to_name_the_others(sentence):
    assert any(sentence in administrator for kind in KINDS for _, administrator, _ in moments(kind))


@pytest.fixture
def shared():
    return driver.World(
        *builders.queue("a", {"cpu": 4}),
        *builders.queue("unrelated", {"cpu": 4})[:1],
        in_other_namespace(builders.local_queue("a"), "a"),
        builders.workload("mine", "a", 1),
        *(in_other_namespace(builders.workload("", f"{SECRET}-a", cpu), cpu) for cpu in (1, 2, 3)),
        builders.workload("waits", "a", 2),
    )


def test_the_others_are_summed_by_queue(shared):
    reader = readers.Reader({builders.NAMESPACE})
    seen = scenes.seen(shared).read_by(reader)
    explained = explanation.of(seen, seen.world.named(builders.NAMESPACE, "waits"))
    assert (explained.workload.position, explained.holders.count, scenes.names(explained.holders)) == (2, 3, ["mine"])
    sums = [(each.cluster_queue, each.count, each.requests["cpu"].value) for each in explained.holders.others]
    assert sums == [("a", 2, 3)]
    assert [(each.count, each.requests["cpu"].value) for each in explained.ahead.others] == [(1, 3)]
    assert [(each.kind, each.name, each.waiting) for each in overview.of(seen)] == [
        ("ClusterQueue", "a", 2),
        ("LocalQueue", "a", 1),
    ]
    assert reader.withheld == {OTHER}


@pytest.fixture
def preempted():
    """Each namespace has preempted a workload of the other's, which has not stopped yet."""
    policy = {"preemption": {"withinClusterQueue": "LowerPriority"}}
    world = driver.World(
        *(each for name in "ab" for each in builders.queue(name, {"cpu": 1}, **policy)),
        *(in_other_namespace(builders.local_queue(name), name) for name in "ab"),
        builders.workload("victim", "a"),
        in_other_namespace(builders.workload("", f"{SECRET}-b"), "victim"),
    )
    world.stubborn = {"victim", f"{SECRET}-victim"}
    theirs = in_other_namespace(builders.workload("", f"{SECRET}-a", priority=1), "preemptor")
    world.apply(theirs, builders.workload("preemptor", "b", priority=1))
    assert world.evictions.keys() == world.stubborn
    return world


def test_a_workloads_own_status_names_nothing_from_another_namespace(preempted):
    assert preempted.reason("preemptor") == "Waiting for preempted workloads to stop: 1 in other namespaces"
    assert SECRET not in str([preempted.workload("victim"), preempted.workload("preemptor")])


@pytest.mark.parametrize("stage", ["stopping", "queued again", "deactivated"])
def test_names_in_the_messages_of_version_0_1_are_not_passed_on(preempted, stage):
    if stage != "stopping":
        preempted.let_stop("victim")
    if stage == "deactivated":
        preempted.edit("Workload", "victim", active=False)
    evicted = f"Preempted to make room for workload {OTHER}/{SECRET}-preemptor (priority 1, ClusterQueue a)"
    for name, message, cause in (
        ("victim", evicted, "NotTried"),
        ("preemptor", f"Waiting for preempted workloads to stop: {OTHER}/{SECRET}-victim", "Preempting"),
    ):
        stored = [each | {"message": message} for each in preempted.status("Workload", name)["conditions"]]
        preempted.patch(
            "Workload", name, {"status": {"conditions": stored, "pendingCause": cause, "preemptions": None}}
        )
    assert SECRET in answers(scenes.seen(preempted))
    assert SECRET not in answers(scenes.seen(preempted).read_by(readers.Reader({builders.NAMESPACE})))
    assert SECRET not in answers(scenes.own_objects(preempted))


def test_those_that_hold_a_rack_are_not_named():
    world = racked.world(
        in_other_namespace(builders.local_queue("q"), "q"),
        *(in_other_namespace(racked.job("", 2, 6, queueName=f"{SECRET}-q"), number) for number in (1, 2)),
        in_other_namespace(racked.pod("", "node-1", 1), "pod"),
        racked.job("waits", 2),
    )
    assert SECRET in str(scenes.explain(world, "waits").topology)
    assert SECRET not in answers(scenes.seen(world, estimates=True).read_by(readers.Reader({builders.NAMESPACE})))


def test_nothing_can_be_asked_about_another_namespace(shared):
    everything = scenes.seen(shared)
    seen, theirs = everything.read_by(readers.Reader({builders.NAMESPACE})), everything.world.named(OTHER, "secret-3")
    assert lookup.find(seen, OTHER, "", "secret-3") == [] and rows.in_order(seen, OTHER) == []
    with pytest.raises(readers.Hidden):
        explanation.of(seen, theirs)
    with pytest.raises(readers.Hidden):
        proposals.submit(seen, proposals.job_settings(seen), in_other_namespace(builders.workload("w", "a"), "w"))
    assert explanation.of(everything, theirs).workload.name == "secret-3"
