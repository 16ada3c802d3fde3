"""Generated clusters with every policy, and what users then do in them. A scenario is plain data."""

import dataclasses

from sluiceway.api import names, times
from tests.core import builders, driver, racked, reserved, telling

USERS = ("ann", "bob", "cat")
RULES = {
    "backfill": lambda pick: {"backfill": {"reserveAfterSeconds": pick((0, 0, 60))}},
    "own risk": lambda pick: {"backfill": {"reserveAfterSeconds": pick((0, 20, 60)), "atOwnRisk": True}},
    "smallest first": lambda pick: {"backfill": {"reserveAfterSeconds": pick((30, 500)), "smallestFirst": True}},
    "predictions": lambda pick: {"backfill": {"reserveAfterSeconds": pick((0, 0, 60)), "predictRunTimes": True}},
    "least loss": lambda pick: {"resumable": pick(({}, {"checkpoint": "1m"}))},
    "turns": lambda pick: {"resumable": {"turnSeconds": pick((5, 20, 300))}},
    "moves": lambda pick: {"resumable": {"makeRoom": True}},
    "default run time": lambda pick: {"runTime": {"defaultSeconds": pick((600, 4000))}},
    "minimum run time": lambda pick: {"runTime": {"minSeconds": pick((30, 400))}},
    "queue limit": lambda pick: {"limits": {"queue": _limit(pick)}},
    "LocalQueue limit": lambda pick: {"limits": {"perLocalQueue": _limit(pick)}},
    "user limit": lambda pick: {"limits": {"perUser": _limit(pick)}},
    "budget": lambda pick: {"budgets": [_budget(pick, pick(("Wait", "Wait", "Stop")))]},
    "idle budget": lambda pick: {"budgets": [_budget(pick, "UseIdleQuota")]},
    "aging": lambda pick: {"aging": {"toPriority": pick((1, 3, 20)), "seconds": pick((100, 2000))}},
    "user turns": lambda pick: {"fairShare": {"users": True}},
    "past borrowing": lambda pick: {"fairShare": {"pastBorrowing": True}},
    "reservations": lambda pick: {},  # they are objects of their own
}
SETTINGS = ("fair sharing", "damping", "racks", "strict", "shared policy")


@dataclasses.dataclass
class Scenario:
    configuration: dict
    manifests: list
    steps: list  # each a list of actions that come at once

    @property
    def fair_sharing(self):
        return "fairSharing" in self.configuration


def generate(random, *, queues=None, features=None, steps=30):
    """`features` names RULES and SETTINGS that are on everywhere. Without it, each queue has its own few."""
    pick = random.choice
    count = queues or pick((2, 3, 5, 8, 9, 10, 14, 40))
    on = set(features or (name for name in SETTINGS if random.random() < 0.35))
    if features is None and random.random() < 0.3:
        on.add("reservations")
    configuration = driver.USAGE | (driver.FAIR if on & {"fair sharing", "damping"} else {})
    damping = "Always" if "damping" in on else pick(("Auto", "Auto", "Never"))
    configuration = driver.merged(configuration, {"sluiceway": {"shareDamping": damping}})
    generator = _Generator(random, count, on, features)
    return Scenario(configuration, generator.setup(), [generator.step(number) for number in range(steps)])


def of_resuming(random):
    """Most jobs can resume and have one priority, and nodes are scarcer than quota, so turns and moves are common."""
    features = {"turns", "moves", "racks", *random.sample([*RULES, *SETTINGS], 2)}
    scenario = generate(random, queues=random.choice((2, 3, 9)), features=sorted(features), steps=20)
    _make_nodes_scarce(scenario)
    for body in (action[1] for step in scenario.steps for action in step if action[0] == "submit"):
        if random.random() < 0.8:
            body["spec"]["priority"] = 0
            body["metadata"]["annotations"][names.CHECKPOINT] = "10s"
    return scenario


def of_scarce_nodes(random):
    """Queues with no policy have the quota to borrow, and must reclaim to find a place."""
    features = ["racks", *random.choice(([], ["fair sharing"]))]
    scenario = generate(random, queues=random.choice((3, 9, 12)), features=features, steps=24)
    _make_nodes_scarce(scenario)
    return scenario


def _make_nodes_scarce(scenario):
    root = next(manifest for manifest in scenario.manifests if manifest["kind"] == "Cohort")
    for flavor in root["spec"]["resourceGroups"][0]["flavors"]:
        for quota in flavor["resources"]:
            quota["nominalQuota"] = 30


def with_own_holds(scenario, random):
    """Many of its jobs wait for others or for a time, or are in sweeps. Users hold, release and requeue some."""
    pick = random.choice
    steps = []
    for actions in scenario.steps:
        revised = [("submit", _held(action[1], random)) if action[0] == "submit" else action for action in actions]
        edit = pick(({"hold": "true"}, {"hold": None}, {"hold": None}, None))
        steps += [revised, [("tell",), ("annotate", random.randrange(99), edit)]]
    return dataclasses.replace(scenario, steps=steps)


def _held(body, random):
    number = int(body["metadata"]["name"][1:])
    earlier = f"workload/w{random.choice([other for other in range(number - 6, number + 3) if other != number])}"
    sweep = {"sweep": body["spec"]["queueName"][:2], "sweep_limit": random.choice("223")}
    choices = (
        {random.choice(("after_success", "after_success", "after_failure", "after_end")): earlier.replace("-", "")},
        {"not_before": times.stamp(driver.START + random.choice((10, 100, 2000)))},
        sweep,
        sweep,
        {},
    )
    return telling.annotated(body, **random.choice(choices))


def play(scenario, world):
    """Yields each time that the world has come to rest."""
    world.create(*scenario.manifests)
    world.settle()
    for actions in scenario.steps:
        for action, *arguments in actions:
            _ACTIONS[action](world, *arguments)
        world.settle()
        world.write_usage()
        world.settle()
        yield


class _Generator:
    def __init__(self, random, count, on, features):
        self.random = random
        self.pick = random.choice
        self.on = on
        self.features = features
        self.queues = [f"q{number}" for number in range(count)]
        self.busy = self.queues[: max(2, self.pick((2, 4, count)))]
        self.cohorts = self.pick((["root"], ["root"], ["left", "right"], ["root", "left", "right", "deep"]))
        self.flavors = ["racked", "spare"] if "racks" in on else ["default", "spare"]
        self.flavors = self.flavors[: self.pick((1, 1, 2))]
        self.resources = ("gpu", "cpu")[: self.pick((1, 1, 2))]
        self.born = 0
        self.elapsed = 0

    def setup(self):
        manifests = [builders.flavor("spare")]
        if "racks" in self.on:
            hosts = [f"{rack}{number}" for rack in "abc"[: self.pick((2, 3))] for number in range(self.pick((2, 3)))]
            manifests += [racked.topology("rack", racked.HOST), racked.flavor()]
            for node in racked.nodes(" ".join(hosts), 4):
                manifests.append(driver.merged(node, {"status": {"allocatable": {"cpu": 8}}}))
        parents = {"left": "root", "right": "root", "deep": "left"}
        for name in {"root": None} | dict.fromkeys(self.cohorts):
            parent = {"parentName": parents[name]} if name in parents else {}
            manifests.append(builders.cohort(name, self.quotas(8, limits=bool(parent)), **parent))
        with_policies = self.features is not None or self.random.random() < 0.7
        for name in self.queues:
            manifests += [self.cluster_queue(name), builders.local_queue(name), builders.local_queue(f"{name}b", name)]
            has_own = "shared policy" not in self.on or self.random.random() < 0.15
            if with_policies and has_own and (policy := self.policy()):
                manifests.append(builders.policy(name, **policy))
        if "shared policy" in self.on:
            manifests += [self.shared_policy("all"), self.shared_policy("labelled")]
        if "reservations" in self.on:
            manifests += [self.reservation(f"r{number}") for number in range(self.pick((1, 1, 2, 3)))]
        return manifests

    def reservation(self, name):
        pick = self.pick
        start = self.elapsed + pick((-10, 20, 70, 300, 1200))
        spec = {"flavor": self.flavors[0], "resources": {pick(self.resources): pick((2, 4, 8, 16))}}
        if "racks" in self.on and self.random.random() < 0.6:
            spec = {"nodeSelector": pick(({"rack": "a"}, {racked.HOST: "a1"}, {"rack": "b"}))}
        queues = {"clusterQueues": self.random.sample(self.busy, pick((1, 1, 2)))}
        users = {"users": [pick(USERS)]}
        if whom := pick(({}, queues, queues, users, queues | users)):
            spec |= whom | {"lendWhileIdle": pick((False, True)), "atEnd": pick(("Continue", "Evict"))}
        if self.random.random() < 0.25:
            spec["repeat"] = {"every": "Day", "timeZone": "Europe/Berlin"}
        return reserved.reservation(name, start, start + pick((60, 500, 5000)), **spec)

    def shared_policy(self, name):
        """It always has something that counts for a user over its queues."""
        pick = self.pick
        budget = _budget(pick, pick(("Wait", "Stop", "UseIdleQuota"))) | {"scope": "User"}
        of_users = pick((RULES["user limit"](pick), {"budgets": [budget]}))
        selector = {} if name == "all" else {"matchLabels": {"apart": "yes"}}
        return builders.policy(name, clusterQueueSelector=selector, **driver.merged(self.policy(), of_users))

    def quotas(self, most, *, limits=True):
        def quota():
            nominal = self.random.randrange(most)
            if not limits or self.random.random() < 0.7:
                return nominal
            return nominal, self.pick((None, 4)), self.pick((None, nominal // 2))

        return {flavor: {resource: quota() for resource in self.resources} for flavor in self.flavors}

    def cluster_queue(self, name):
        pick = self.pick
        reclaim = pick(("Never", "LowerPriority", "Any", "Any"))
        borrowing = "Never" if reclaim == "Never" else pick(("Never", "Never", "LowerPriority"))
        strict = "strict" in self.on and self.random.random() < 0.5
        alone = "shared policy" in self.on and self.random.random() < 0.5
        return builders.cluster_queue(
            name,
            self.quotas(9 if name in self.busy and len(self.busy) < 9 else 3),
            cohortName=None if alone else pick(self.cohorts),
            queueingStrategy="StrictFIFO" if strict else "BestEffortFIFO",
            fairSharing={"weight": pick((1, 1, 1, 2, 0))},
            flavorFungibility={key: pick(("MayStopSearch", "TryNextFlavor")) for key in _FUNGIBILITY},
            preemption={
                "withinClusterQueue": pick(("Never", "LowerPriority", "LowerOrNewerEqualPriority")),
                "reclaimWithinCohort": reclaim,
                "borrowWithinCohort": {"policy": borrowing},
            },
        )

    def policy(self):
        rules = RULES.keys() & self.on if self.features else [name for name in RULES if self.random.random() < 0.2]
        spec = {}
        for name in sorted(rules):
            spec = driver.merged(spec, RULES[name](self.pick))
        return spec

    def step(self, number):
        actions = self.actions(number)
        self.elapsed += sum(action[1] for action in actions if action[0] == "wait")
        return actions

    def actions(self, number):
        pick = self.pick
        if number < 4:
            return [self.submit() for _ in range(4 + len(self.busy) // 2)]
        if "shared policy" in self.on and self.random.random() < 0.12:
            label = "label", pick(self.busy), pick(("yes", "yes", None))
            return [pick((label, label, ("replace", self.shared_policy(pick(("all", "labelled"))))))]
        if "reservations" in self.on and self.random.random() < 0.2:
            name = pick(("r0", "r1"))
            return [pick((("replace", self.reservation(name)), ("wait", pick((25, 100))), ("cancel", name)))]
        kind = self.random.random()
        if kind < 0.35:
            return [("wait", 1), *(self.submit() for _ in range(pick((1, 1, 3))))]
        if kind < 0.7:
            return [("wait", pick((1, 20))), *(("finish", self.random.randrange(99)) for _ in range(pick((1, 1, 4))))]
        if kind < 0.82:
            return [("wait", pick((50, 400, 1000, 4000)))]
        if kind < 0.9:
            return [(pick(("linger", "let stop", "delete")), self.random.randrange(99))]
        if kind < 0.95:
            return [("replace", self.cluster_queue(pick(self.queues)))]
        return [("replace", builders.policy(pick(self.busy), **self.policy()))]

    def submit(self):
        pick = self.pick
        self.born += 1
        requests = {resource: pick((1, 1, 1, 2, 3, 4)) for resource in self.resources}
        pod_sets = [builders.pod_set(requests, pick((1, 1, 1, 2, 4)))]
        shape = self.random.random()
        if shape < 0.1:
            pod_sets[0] |= {"count": 6, "minCount": pick((1, 3))}
        elif shape < 0.2:
            pod_sets.append(builders.pod_set({"gpu": 1}, name="second"))
        if "racks" in self.on and self.random.random() < 0.7:
            request = {pick(("required", "preferred")): "rack"}
            pod_sets = [pod_set | {"topologyRequest": request} for pod_set in pod_sets]
        limit = {"maximumExecutionTimeSeconds": pick((100, 500, 3000))} if self.random.random() < 0.4 else {}
        queue = pick(self.busy) + pick(("", "", "b"))
        body = builders.workload(f"w{self.born}", queue, priority=pick((0, 0, 1, 2)), podSets=pod_sets, **limit)
        if self.random.random() < 0.6:
            resuming = {names.CHECKPOINT: pick(("OnSIGTERM", "10s", "2m")), names.RESTART: pick(("0s", "5s"))}
            body = driver.merged(body, {"metadata": {"annotations": resuming}})
        if "reservations" in self.on:
            body = reserved.at_own_risk(body) if self.random.random() < 0.15 else body
            body["spec"]["podSets"][0]["template"]["spec"]["terminationGracePeriodSeconds"] = pick((0, 30, 30, 120))
        return "submit", builders.owned(builders.of_user(pick(USERS), body))


_FUNGIBILITY = "whenCanBorrow", "whenCanPreempt"


def _limit(pick):
    return pick(({"runningWorkloads": 2}, {"resources": {"gpu": 4}}, {"resources": {"gpu": 8}}))


def _budget(pick, when_spent):
    scope = pick(("ClusterQueue", "LocalQueue", "User"))
    return builders.budget(pick(("500m", 2)), resource="gpu", scope=scope, whenSpent=when_spent)


def _one_of(choices, number):
    return sorted(choices)[number % len(choices) :][:1] if choices else []


def _finish(world, number):
    for name in _one_of(world.running(), number):
        world.set_condition("Workload", name, "Finished", reason="Succeeded")


def _delete(world, number):
    """One that has run would need a finalizer, to stay until the ledger has counted it."""
    unstarted = [name for name in world.workloads() if name not in world.admissions]
    for name in _one_of(unstarted, number):
        world.delete("Workload", name)


def _cancel(world, name):
    if ("Reservation", name) in world.objects:
        world.delete("Reservation", name)


def _annotate(world, number, edit):
    """With no edit, it is requeued."""
    held = [name for name, body in world.workloads().items() if names.HOLD in body["metadata"]["annotations"]]
    for name in _one_of(held if edit == {"hold": None} else world.running(), number):
        if edit:
            telling.annotate(world, name, **edit)
        else:
            telling.requeue(world, name)


def _replace(world, manifest):
    key = manifest["kind"], manifest["metadata"]["name"]
    if key not in world.objects:
        world.create(manifest)
        return
    world.patch(*key, {"spec": dict.fromkeys(world.objects[key]["spec"])})
    world.patch(*key, {"spec": manifest["spec"]})


_ACTIONS = {
    "submit": lambda world, body: world.create(body),
    "wait": lambda world, seconds: world.wait(seconds),
    "finish": _finish,
    "tell": telling.tell,
    "annotate": _annotate,
    "delete": _delete,
    "linger": lambda world, number: world.stubborn.update(sorted(world.running())[number % 3 :: 3]),
    "let stop": lambda world, number: world.stubborn.clear(),
    "replace": _replace,
    "cancel": _cancel,
    "label": lambda world, name, value: world.patch("ClusterQueue", name, {"metadata": {"labels": {"apart": value}}}),
}
