"""A queue with a provisioning check, and the plans for it carried out by hand, one write at a time."""

import itertools

import msgspec

from sluiceway.api import models, names, resources, times
from sluiceway.checks.provisioning import answers, plans, requests, stored
from sluiceway.core import view
from tests.core import builders, driver

CHECK = "nodes"
GPU = "example.com/gpu"
FLAVORS = ("first", "second")
REQUEST, TEMPLATE = resources.PROVISIONING_REQUESTS.kind, resources.POD_TEMPLATES.kind


def config(**spec):
    return msgspec.convert({"provisioningClassName": "atomic"} | spec, models.ProvisioningRequestConfigSpec)


class Scene:
    """LocalQueue `q` has 4 GPUs in each of two flavors, and higher priorities preempt."""

    def __init__(self, on_flavors=(), other_checks=(), **spec):
        rules = [{"name": CHECK, "onFlavors": list(on_flavors)}, *({"name": name} for name in other_checks)]
        controllers = {CHECK: names.PROVISIONING_CONTROLLER} | dict.fromkeys(other_checks, "example.com/other")
        self.world = driver.World(
            *(builders.flavor(name, nodeLabels={"pool": name}) for name in FLAVORS),
            *(builders.manifest("AdmissionCheck", n, spec={"controllerName": c}) for n, c in controllers.items()),
            *builders.queue(
                "q",
                {name: {GPU: 4, "cpu": 100} for name in FLAVORS},
                admissionChecksStrategy={"admissionChecks": rules},
                preemption={"withinClusterQueue": "LowerPriority"},
            ),
        )
        for name in controllers:
            self.world.set_condition("AdmissionCheck", name, "Active")
        self.world.settle()
        self.config = config(**spec)
        self.objects = {REQUEST: {}, TEMPLATE: {}}
        self._serial = itertools.count(1)

    def submit(self, name="w", gpus=1, annotations=None, **spec):
        manifest = builders.workload(name, "q", {GPU: gpus}, **spec)
        manifest["metadata"]["annotations"] = annotations or {}
        self.world.apply(manifest)

    def record(self, name="w"):
        return self.world.manager.named(builders.NAMESPACE, name).record

    def state(self, name="w"):
        return next(each for each in self.record(name).status.admission_checks if each.name == CHECK)

    def flavor(self, name="w"):
        admission = self.record(name).status.admission
        return admission and admission.pod_set_assignments[0].flavors[GPU]

    def cluster(self, name="w"):
        indexes = stored.Index(), stored.Index()
        for index, kind, read in zip(indexes, self.objects, (stored.request, stored.template), strict=True):
            for body in self.objects[kind].values():
                index.put(read(body))
        manager = self.world.manager
        choices = view.flavor_choices(manager, self.record(name))
        return plans.Cluster({CHECK: self.config}, manager.catalog.flavors, *indexes, choices, self.world.now)

    def plan(self, name="w"):
        return plans.of(self.record(name), self.cluster(name))

    def write_one(self, name="w"):
        """The first write of a new plan, as if the operator were killed after each. False if there is none."""
        plan = self.plan(name)
        if plan.answers:
            self.store_answers(plan, name)
        elif plan.deletions:
            resource, doomed = plan.deletions[0]
            del self.objects[resource.kind][doomed.name]
        elif plan.creations:
            self.create(plan.creations[0].body)
        elif plan.hand_overs:
            template, request = plan.hand_overs[0]
            owner = requests.controlled_by(resources.PROVISIONING_REQUESTS, request.name, request.uid)
            self.objects[TEMPLATE][template.name]["metadata"]["ownerReferences"] = [owner]
        else:
            return False
        return True

    def store_answers(self, plan, name="w"):
        record, new = self.record(name), {each.state.name: each.state for each in plan.answers}
        status = {
            "admissionChecks": [new.get(each.name, each) for each in record.status.admission_checks],
            "outOfStockFlavors": answers.out_of_stock(record, plan.answers) or None,
        }
        self.world.patch("Workload", name, {"status": msgspec.json.decode(msgspec.json.encode(status))})
        self.world.settle()

    def settle(self):
        for _ in range(200):
            if not [name for name in self.world.workloads() if self.write_one(name)]:
                return
        raise AssertionError("writes go on with no new input")

    def create(self, body):
        serial, metadata = next(self._serial), body["metadata"]
        assert metadata["name"] not in self.objects[body["kind"]], "the API server would refuse it"
        born = {"uid": f"made-{serial}", "resourceVersion": serial, "creationTimestamp": times.stamp(self.world.now)}
        self.objects[body["kind"]][metadata["name"]] = body | {"metadata": metadata | born}

    def collect_garbage(self):
        owners = {
            body["metadata"]["uid"] for body in (*self.objects[REQUEST].values(), *self.world.workloads().values())
        }
        for of_kind in self.objects.values():
            for name in [
                n for n, body in of_kind.items() if body["metadata"]["ownerReferences"][0]["uid"] not in owners
            ]:
                del of_kind[name]

    def request(self):
        (only,) = self.objects[REQUEST].values()
        return only

    def answer(self, *true, false=(), details=None, request=None):
        """As the autoscaler."""
        said = [(kind, "True") for kind in true] + [(kind, "False") for kind in false]
        reported = [{"type": kind, "status": status, "message": f"<{kind}>"} for kind, status in said]
        (request or self.request())["status"] = {"conditions": reported, "provisioningClassDetails": details}

    def wait(self, seconds):
        self.world.wait(seconds)
        self.settle()
