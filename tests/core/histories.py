"""Seeded random histories: users edit everything, while events and writes are delayed, repeated, lost and refused."""

import random

from tests.core import builders, driver

QUEUES = ("a", "b", "c", "d")
COHORTS = ("root", "left", "right")
FLAVORS = ("default", "spare")


class History:
    """With `sharing`, queues form cohort trees and preempt. With `fair`, they do so by fair sharing."""

    def __init__(self, seed, *, sharing=True, fair=False, **configuration):
        self.random, self.sharing, self._born = random.Random(seed), sharing, 0
        self.world = driver.World(builders.flavor("spare"), **(driver.FAIR if fair else {}), **configuration)
        for name in COHORTS if sharing else ():
            self.world.create(self._cohort(name))
        for name in QUEUES:
            self.world.create(self._cluster_queue(name), builders.local_queue(name))
        self.world.settle()

    def steps(self, count):
        """Yields after each event. `world.settle()` may be called in between."""
        actions = {
            self.submit: 12,
            self.finish: 4,
            self.delete_workload: 2,
            self.edit_workload: 3,
            self.edit_queue: 2,
            self.recreate: 2,
            self.deliver_one: 14,
            self.deliver_again: 2,
            self.decide: 12,
            self.end_a_write: 16,
            self.world.stop_evicted: 4,
            self.world.write_statuses: 1,
            self.world.settle: 3,
        }
        for action in self.random.choices(list(actions), list(actions.values()), k=count):
            self.world.now += self.random.choice((0, 0, 1))
            action()
            yield action

    def submit(self):
        self._born += 1
        name, pick = f"w{self._born % 40}", self.random.choice
        if ("Workload", name) in self.world.objects:
            self.world.delete("Workload", name)
        pod_sets = [builders.pod_set({"cpu": pick((1, 1, 2, 3)), "memory": pick((0, 1, 2))}, pick((1, 1, 2, 3)))]
        if self.random.random() < 0.15:
            pod_sets[0] |= {"count": 4, "minCount": 1}
        elif self.random.random() < 0.15:
            pod_sets.append(builders.pod_set({"cpu": 1}, name="second"))
        workload = builders.workload(name, pick((*QUEUES, *QUEUES, "typo")), priority=pick((0, 1, 2)), podSets=pod_sets)
        self.world.create(builders.owned(workload) if self.random.random() < 0.5 else workload)

    def finish(self):
        if name := self._one_of(self.world.running()):
            self.world.set_condition("Workload", name, "Finished", reason=self.random.choice(("Succeeded", "Failed")))

    def delete_workload(self):
        if name := self._one_of(self.world.workloads()):
            self.world.delete("Workload", name)

    def edit_workload(self):
        if name := self._one_of(self.world.workloads()):
            body, pick = self.world.workload(name), self.random.choice
            edits = [
                {"spec": {"priority": pick((0, 1, 2))}},
                {"spec": {"active": not body["spec"].get("active", True)}},
            ]
            if driver.holds(body, "QuotaReserved"):
                edits.append({"status": {"reclaimablePods": [{"name": "main", "count": 1}]}})
            else:
                edits.append({"spec": {"queueName": pick(QUEUES)}})
            self.world.patch("Workload", name, pick(edits))

    def edit_queue(self):
        name, pick = self.random.choice(QUEUES), self.random.choice
        kind, spec = pick(
            [
                ("ClusterQueue", self._cluster_queue(name)["spec"]),
                ("ClusterQueue", {"queueingStrategy": pick(("StrictFIFO", "BestEffortFIFO"))}),
                (pick(("ClusterQueue", "LocalQueue")), {"stopPolicy": pick(("None", "None", "Hold", "HoldAndDrain"))}),
            ]
        )
        if (kind, name) in self.world.objects:
            self.world.patch(kind, name, {"spec": spec})

    def recreate(self):
        name = self.random.choice(QUEUES)
        choices = [self._cluster_queue(name), builders.local_queue(name, self.random.choice((name, *QUEUES)))]
        manifest = self.random.choice(choices + [self._cohort(self.random.choice(COHORTS))] * self.sharing)
        key = manifest["kind"], manifest["metadata"]["name"]
        if key in self.world.objects:
            self.world.patch(*key, {"metadata": {"finalizers": None}})
            if key in self.world.objects:
                self.world.delete(*key)
        if self.random.random() < 0.8:
            self.world.create(manifest)

    def deliver_one(self):
        if uid := self._one_of(self.world.events):
            self.world.deliver(uid)

    def deliver_again(self):
        if key := self._one_of(self.world.objects):
            self.world.manager.observe(key[0], self.world.objects[key])

    def decide(self):
        self.world.manager.schedule(self.random.choice((1, 60, 10_000)))
        for _ in range(self.random.randrange(4)):
            self.world.begin_write()

    def end_a_write(self):
        if not self.world.in_flight:
            return
        write, luck = self.random.choice(self.world.in_flight), self.random.random()
        stored = self.world.objects.get(("Workload", write.name), {"metadata": {}})["metadata"]
        if luck < 0.15:
            self.world.land(write)  # its reply is lost, so it will be sent again
            self.world.resend(write)
        elif luck < 0.25 and stored.get("resourceVersion") == str(write.version):
            self.world.in_flight.remove(write)
            self.world.manager.refused(write, "denied")
        else:
            self.world.complete(write)

    def _one_of(self, options):
        return self.random.choice(sorted(options)) if options else None

    def _quotas(self, most, *, shares):
        def quota():
            nominal, pick = self.random.randrange(most), self.random.choice
            return (nominal, pick((None, None, 2)), pick((None, None, nominal // 2))) if shares else nominal

        return {flavor: {"cpu": quota(), "memory": quota()} for flavor in FLAVORS[: self.random.choice((1, 1, 2))]}

    def _cohort(self, name):
        parent = {} if name == "root" else {"parentName": "root"}
        return builders.cohort(name, self._quotas(3, shares=bool(parent)), **parent)

    def _cluster_queue(self, name):
        pick = self.random.choice
        spec = {"queueingStrategy": pick(("StrictFIFO", "BestEffortFIFO", "BestEffortFIFO"))}
        if self.sharing:
            reclaim = pick(("Never", "LowerPriority", "Any"))
            spec["cohortName"] = pick(COHORTS)
            spec["fairSharing"] = {"weight": pick((0, 1, 1, 2))}
            spec["flavorFungibility"] = {
                key: pick(("MayStopSearch", "TryNextFlavor")) for key in ("whenCanBorrow", "whenCanPreempt")
            }
            spec["preemption"] = {
                "withinClusterQueue": pick(("Never", "LowerPriority", "LowerOrNewerEqualPriority")),
                "reclaimWithinCohort": reclaim,
                "borrowWithinCohort": {"policy": "Never" if reclaim == "Never" else pick(("Never", "LowerPriority"))},
            }
        return builders.cluster_queue(name, self._quotas(9, shares=self.sharing), **spec)
