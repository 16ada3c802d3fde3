"""Which policy a queue gets, when several select it."""

import itertools

import pytest

from tests.core import builders as b
from tests.core.driver import USAGE, World, condition
from tests.insight import scenes


def labelled(name, quotas=None, **labels):
    queue, local = b.queue(name, quotas or {"cpu": 8})
    queue["metadata"]["labels"] = labels
    return queue, local


def selecting(name, running=1, **labels):
    return b.policy(name, clusterQueueSelector={"matchLabels": labels}, limits={"queue": {"runningWorkloads": running}})


def status(world, name):
    body = world.objects["QueuePolicy", name]
    reach = [body["status"].get(field, []) for field in ("clusterQueues", "overriddenIn")]
    return condition(body, "Active")["reason"], *reach


def message(world, name):
    return condition(world.objects["QueuePolicy", name], "Active")["message"]


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_the_name_wins_and_then_the_narrower_selector_in_any_order_of_arrival(order):
    parts = [
        [*labelled("a"), *labelled("b", tier="x"), *labelled("c", tier="x")],
        [selecting("all", 1)],
        [selecting("tier", 2, tier="x")],
        [b.policy("c", limits={"queue": {"runningWorkloads": 3}})],
    ]
    world = World(*(manifest for index in order for manifest in parts[index]))
    world.apply(*(b.workload(f"{queue}{number}", queue) for queue in "abc" for number in range(4)))
    assert world.running() == {"a0", "b0", "b1", "c0", "c1", "c2"}
    assert status(world, "all") == ("Ready", ["a"], ["b", "c"])
    assert status(world, "tier") == ("Ready", ["b"], ["c"])
    assert status(world, "c") == ("Ready", ["c"], [])
    assert message(world, "tier") == "Applies to ClusterQueue b. It does not apply to c (it has QueuePolicy c)"


def test_a_tie_goes_to_the_first_name_and_the_loser_says_so():
    world = World(*labelled("both", x="1", y="1"), selecting("second", y="1"), selecting("first", x="1"))
    assert status(world, "first") == ("Ready", ["both"], [])
    assert status(world, "second") == ("Overridden", [], ["both"])
    world.apply(*labelled("one", y="1"))
    assert status(world, "second") == ("Overlap", ["one"], ["both"])
    world.delete("QueuePolicy", "first")
    world.settle()
    assert status(world, "second") == ("Ready", ["both", "one"], [])


def test_labels_and_selectors_are_followed_and_the_name_then_means_nothing():
    world = World(*labelled("a"), selecting("a", tier="x"), b.workload("first", "a"), b.workload("second", "a"))
    assert status(world, "a") == ("ClusterQueueDoesNotExist", [], [])
    world.patch("ClusterQueue", "a", {"metadata": {"labels": {"tier": "x"}}})
    world.apply(b.workload("third", "a"))
    assert world.running() == {"first", "second"}
    assert status(world, "a") == ("Ready", ["a"], [])
    world.edit("QueuePolicy", "a", clusterQueueSelector={"matchLabels": {"tier": "y"}})
    assert world.running() == {"first", "second", "third"}


def test_a_name_need_only_be_known_to_one_of_the_queues():
    policy = b.policy("all", clusterQueueSelector={}, nodeShares=[{"flavor": "spot", "percent": 50}])
    world = World(*labelled("a"), *labelled("b"), policy, b.workload("job", "a"))
    assert world.running() == {"job"}
    assert "its ClusterQueues have no flavor spot" in message(world, "all")
    world.apply(b.flavor("spot"), *labelled("c", {"spot": {"cpu": 1}}))
    assert status(world, "all") == ("Ready", ["a", "b", "c"], [])


@pytest.mark.parametrize(
    ("edit", "stopped"),
    [
        ({"budgets": [b.budget(1, rollingDays=1, period="Day")]}, True),
        ({"runTime": {"maxSeconds": "long"}}, True),
        ({"clusterQueueSelector": {"matchLabels": 1}}, False),
    ],
)
def test_an_invalid_policy_stops_admission_in_its_own_queues_and_evicts_nothing(edit, stopped):
    queues = *labelled("a", tier="x"), *labelled("tier")
    world = World(*queues, selecting("tier", 5, tier="x"), b.workload("old", "a"), **USAGE)
    world.edit("QueuePolicy", "tier", **edit)
    world.apply(b.workload("new", "a"), b.workload("other", "tier"))
    assert world.running() == ({"old", "other"} if stopped else {"old", "new", "other"})
    assert status(world, "tier")[0] == "Invalid"
    assert (
        "its QueuePolicy tier is invalid" in condition(world.objects["ClusterQueue", "a"], "Active")["message"]
    ) == stopped


def test_messages_name_the_policy_and_not_the_queue():
    policy = b.policy(
        "all", clusterQueueSelector={}, runTime={"maxSeconds": 60}, limits={"queue": {"runningWorkloads": 1}}
    )
    world = World(*labelled("a"), policy, b.workload("first", "a"), b.workload("second", "a"), **USAGE)
    explained = scenes.explain(world, "second")
    assert any(line.startswith("QueuePolicy all stops it") for line in explained.policy)
    assert "An admin can raise the limit in QueuePolicy all." in str(explained.remedies)
    world.wait(61)
    assert "which QueuePolicy all sets" in str(world.objects["Workload", "first"]["status"])
