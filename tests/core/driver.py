"""Drives a Manager by hand: versioned objects in a dict, events that can be held back, and a clock of its own."""

import json
from collections import Counter, deque

from sluiceway.api import config, times
from sluiceway.core import manager, writes
from sluiceway.core.inputs import job_report
from sluiceway.core.scheduler import cycle
from tests.core import builders

START = 1_800_000_000.0


def settings(**fields):
    document = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"} | fields
    return config.parse(json.dumps(document).encode())[0]


FAIR = {"fairSharing": {"preemptionStrategies": ["LessThanOrEqualToFinalShare", "LessThanInitialShare"]}}
PATIENT = {"featureGates": {"DisableWaitForPodsReady": True}}  # nobody here reports that pods are ready
USAGE = PATIENT | {"sluiceway": {"usage": {"enable": True}}}


def merged(base, patch):
    """RFC 7386, on copies."""
    if not isinstance(patch, dict):
        return list(patch) if isinstance(patch, tuple) else patch
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def condition(body, kind):
    return next((each for each in body.get("status", {}).get("conditions", []) if each["type"] == kind), None)


def holds(body, kind):
    found = condition(body, kind)
    return found if found and found["status"] == "True" else None


class World:
    """`stubborn` names the workloads whose pods do not stop when they are evicted. All others stop at once."""

    def __init__(self, *manifests, scheduler=cycle, steps=10_000, **configuration):
        self.scheduler = scheduler
        self.steps = steps  # between pauses
        self.config = settings(**configuration)
        self.now = START
        self.objects = {}  # by (kind, name)
        self.events = {}  # undelivered, by UID: order holds for each object only
        self.in_flight = []
        self.stubborn = set()
        self.evictions = Counter()
        self.admissions = []  # names, in the order that their reservations were stored
        self.writes = 0
        self.on_store = lambda body: None
        self._version = 0
        self.manager = self.new_manager()
        self.manager.lead()
        self.create(builders.manifest("Namespace", builders.NAMESPACE), builders.flavor())
        self.apply(*manifests)

    # What users do

    def create(self, *manifests):
        for manifest in manifests:
            uid = f"{self._version + 1:08}"
            born = {"uid": uid, "generation": 1, "creationTimestamp": times.stamp(self.now)}
            self._store(merged(manifest, {"metadata": born}))

    def patch(self, kind, name, patch):
        old = self.objects[kind, name]
        new = merged(old, patch)
        if new.get("spec") != old.get("spec"):
            new = merged(new, {"metadata": {"generation": old["metadata"]["generation"] + 1}})
        if new != old:
            self._store(new)

    def set_condition(self, kind, name, type_, status="True", reason="Test", **fields):
        others = [c for c in self.objects[kind, name].get("status", {}).get("conditions", []) if c["type"] != type_]
        stamp = times.stamp(self.now)
        new = {"type": type_, "status": status, "reason": reason, "message": "", "lastTransitionTime": stamp}
        self.patch(kind, name, {"status": {"conditions": [*others, new]} | fields})

    def delete(self, kind, name):
        self.patch(kind, name, {"metadata": {"deletionTimestamp": times.stamp(self.now)}})

    def apply(self, *manifests):
        """Create each in a second of its own, and let things settle after each."""
        for manifest in manifests:
            self.now += 1
            self.create(manifest)
            self.settle()

    def edit(self, kind, name, **spec):
        self.patch(kind, name, {"spec": spec})
        self.settle()

    def finish(self, *names):
        for name in names:
            self.set_condition("Workload", name, "Finished", reason="Succeeded")
        self.settle()

    def wait(self, seconds):
        """Pass through each deadline on the way."""
        until = self.now + seconds
        if self.manager.has_work:
            self.settle()  # which finds the deadlines
        while (due := self.manager.timers.next_due()) is not None and due <= until:
            self.now = max(self.now, due)
            self.settle()
        self.now = until
        self.settle()

    def let_stop(self, name):
        self.stubborn.discard(name)
        self.settle()

    # What the operator does

    def new_manager(self):
        """A manager that has observed what is stored now, and does not lead."""
        fresh = manager.Manager(self.config, lambda: self.now)
        fresh.advance = self.scheduler.advance
        for body in self.objects.values():
            fresh.observe(body["kind"], body)
        fresh.nodes_listed()
        fresh.settle()
        return fresh

    @property
    def remembers_unstored(self):
        """Whether a loop guard or a preemptor's held quota would be lost in a restart."""
        trees = {queue.tree for queue in self.manager.forest.queues.values()}
        return any(tree.held_quota or tree.loop_guard.holds_back for tree in trees)

    def restart(self):
        self.events.clear()
        self.in_flight.clear()
        self.manager = self.new_manager()
        self.manager.lead()

    def deliver(self, uid=None):
        for each in [uid] if uid else list(self.events):
            while each in self.events:
                kind, body = self.events[each].popleft()
                if not self.events[each]:
                    del self.events[each]
                if body is None:
                    self.manager.forget(kind, each)
                elif each in self.manager.workloads or self._exists(kind, body):
                    self.manager.observe(kind, body)
                if uid:
                    return

    def decide(self):
        self.manager.tick()
        for _ in range(1_000_000):
            if not self.manager.schedule(self.steps):
                return
        raise AssertionError("scheduling does not come to rest")

    def begin_write(self, *, reasons=True):
        if reasons:  # their delay is the operator's economy, and no part of any rule
            self.manager.due_reasons.update(dict.fromkeys(self.manager.due_reasons, 0.0))
        if write := self.manager.next_write(reasons_too=reasons):
            self.in_flight.append(write)
        return write

    def land(self, write):
        """Apply a write if its precondition holds. Returns the new version, or None."""
        body = self.objects.get((write.kind, write.name))
        if body is None or body["metadata"]["uid"] != write.uid:
            return None
        if write.action is writes.Action.DELETE:
            self.delete(write.kind, write.name)
        elif write.action is writes.Action.CREATE_VARIANT:
            if (write.kind, write.changes["metadata"]["name"]) not in self.objects:
                self.create(json.loads(json.dumps(write.changes)))
        elif write.action is not writes.Action.DELETE_OWNERS:
            if int(body["metadata"]["resourceVersion"]) != write.version:
                return None
            self.patch(write.kind, write.name, write.changes)
        self.writes += 1
        return self._version

    def resend(self, write):
        again = self.manager.to_resend(write)
        self.in_flight[self.in_flight.index(write)] = again
        return again

    def complete(self, write):
        """Send a write, as the operator's writer does. One that has landed already meets a conflict."""
        self.in_flight.remove(write)
        version = self.land(write)
        if version is None or write.status is None:
            while write.uid in self.events:
                self.deliver(write.uid)
        if version is None:
            self.manager.superseded(write)
        else:
            self.manager.written(write, version)

    def stop_evicted(self):
        for uid, entry in list(self.manager.workloads.items()):
            if entry.charge and entry.record.is_true("Evicted") and entry.record.name not in self.stubborn:
                self.manager.report(uid, job_report.JobReport(stopped=True, ready=False))

    def write_statuses(self):
        due = list(self.manager.due_statuses)
        self.manager.due_statuses.clear()
        for kind, key in due:
            if write := self.manager.status_write(kind, key):
                self.land(write)

    def write_usage(self, manager=None):
        """As the operator's writer does, but the manager learns of it only from the events."""
        ledger = (manager or self.manager).ledger
        for key in list(ledger.accounts):
            if write := ledger.next_write(key, self.now):
                record, stored = write.record, self.objects.get(("UsageRecord", write.record.name))
                if record.version != int(stored["metadata"]["resourceVersion"] if stored else 0):
                    continue
                if write.delete:
                    self.delete("UsageRecord", record.name)
                elif stored:
                    self.patch("UsageRecord", record.name, {"spec": json.loads(json.dumps(record.body()["spec"]))})
                else:
                    self.create(json.loads(json.dumps(record.body())))

    def settle(self):
        for _ in range(500):
            self.deliver()
            self.decide()
            self.stop_evicted()
            while self.begin_write():
                pass
            if not self.in_flight:
                self.write_statuses()
                while not self.manager.has_work and self.manager.review_reasons(10**9):
                    pass
                if not (self.events or self.manager.has_work or self.manager.due_reasons):
                    return
            for write in list(self.in_flight):
                self.complete(write)
        raise AssertionError(f"writes go on with no new input; evictions: {self.evictions}")

    # What is stored

    def workload(self, name):
        return self.objects["Workload", name]

    def workloads(self):
        return {name: body for (kind, name), body in self.objects.items() if kind == "Workload"}

    def status(self, kind, name):
        return self.objects[kind, name].get("status", {})

    def running(self):
        return {
            name
            for name, body in self.workloads().items()
            if holds(body, "Admitted") and not holds(body, "Finished") and not holds(body, "Evicted")
        }

    def reason(self, name):
        return condition(self.workload(name), "QuotaReserved")["message"]

    def split(self, name):
        """A ClusterQueue's (active, inadmissible) workloads."""
        queue = self.manager.forest.queues[name]
        return queue.active_pending(), queue.totals.pending - queue.active_pending()

    def _exists(self, kind, body):
        """The operator remembers deletions, so that a late event brings nothing back."""
        uid = body["metadata"]["uid"]
        stored = self.objects.get((kind, body["metadata"]["name"]))
        return uid in self.events or (stored is not None and stored["metadata"]["uid"] == uid)

    def _store(self, body):
        self._version += 1
        body = merged(body, {"metadata": {"resourceVersion": str(self._version)}})
        kind, metadata = body["kind"], body["metadata"]
        old = self.objects.get((kind, metadata["name"]), {})
        if admission := body.get("status", {}).get("admission"):  # the CRD's default
            admission["podSetAssignments"] = [
                {"name": "main"} | each for each in admission.get("podSetAssignments", ())
            ]
        self.on_store(body)
        gone = metadata.get("deletionTimestamp") and not metadata.get("finalizers")
        self.events.setdefault(metadata["uid"], deque()).append((kind, None if gone else body))
        if gone:
            del self.objects[kind, metadata["name"]]
            return
        self.objects[kind, metadata["name"]] = body
        if holds(body, "QuotaReserved") and not holds(old, "QuotaReserved"):
            self.admissions.append(metadata["name"])
        if holds(body, "Evicted") and not holds(old, "Evicted") and holds(old, "QuotaReserved"):
            self.evictions[metadata["name"]] += 1
