"""The longest that one step on dependencies keeps the operator's loop, in CPU time. No cluster is needed.

python -m bench.dependencies [--count 50000] [SHAPE...]

A step is what the operator does without yielding: one event, one look at a job, or one slice of scheduling.
The pauses of Python's collector are given apart. `none` has as many jobs, and no dependencies.
"""

import argparse
import collections
import gc
import time

from sluiceway.api import config, limits, names, records, resources, times
from sluiceway.controller import gc_tuning
from sluiceway.controller.jobs import store, view
from sluiceway.core import manager
from sluiceway.jobs import objects, settings
from sluiceway.jobs.dependencies import books
from sluiceway.jobs.workload import job_controls

STEPS_AT_A_TIME = 1000  # as in the operator
POD_SET = {"name": "main", "count": 1, "template": {"spec": {"containers": [{"resources": {"requests": {"cpu": 1}}}]}}}
COMPLETE = {"conditions": [{"type": "Complete", "status": "True"}]}
FAILED = {"conditions": [{"type": "Failed", "status": "True"}]}


def chain(bench, count):
    """Each waits for the one before. The first fails, so none can ever start, and is then submitted again."""
    bench.submit("j0")
    for number in range(1, count + 1):
        bench.submit(f"j{number}", {names.AFTER_SUCCESS: f"job/j{number - 1}"})
    bench.settle()
    bench.edit("j0", status=FAILED)
    bench.settle(DependencyNeverMet=count)
    bench.edit("j0", status={})
    bench.settle(Dependency=count)


def cycle(bench, count):
    for number in range(count):
        bench.submit(f"j{number}", {names.AFTER_END: f"job/j{(number + 1) % count}"})
    bench.settle(DependencyNeverMet=count)


def fan_out(bench, count):
    bench.submit("first")
    for number in range(count):
        bench.submit(f"j{number}", {names.AFTER_SUCCESS: "job/first"})
    bench.settle(Dependency=count)
    bench.edit("first", status=COMPLETE)
    bench.settle(Dependency=0)


def fan_in(bench, count):
    """Each of some jobs waits for as many as one may. Those end in four batches."""
    earlier = [f"e{number}" for number in range(limits.DEPENDENCIES)]
    waiting = -(-count // len(earlier))
    for name in earlier:
        bench.submit(name)
    for number in range(waiting):
        bench.submit(f"j{number}", {names.AFTER_END: ",".join(f"job/{name}" for name in earlier)})
    for batch in range(4):
        bench.settle(Dependency=waiting)
        for name in earlier[batch::4]:
            bench.edit(name, status=COMPLETE)
    bench.settle(Dependency=0)


def one_moment(bench, count):
    for number in range(count):
        bench.submit(f"j{number}", {names.NOT_BEFORE: times.stamp(bench.now + 60)})
    bench.settle(NotBefore=count)
    bench.now += 60
    bench.settle(NotBefore=0)


def sweep(bench, count):
    """The last to arrive lowers the limit, which changes every reason."""
    for number in range(count):
        limit = "20" if number < count - 1 else "10"
        bench.submit(f"j{number}", {names.SWEEP: "s", names.SWEEP_LIMIT: limit})
    bench.settle(SweepLimit=count - 10)


def none(bench, count):
    for number in range(count):
        bench.submit(f"j{number}")
    bench.settle(Dependency=0)


SHAPES = {shape.__name__.replace("_", "-"): shape for shape in (none, chain, cycle, fan_out, fan_in, one_moment, sweep)}


class Bench:
    """The operator's own manager, store and books. Every write lands at once."""

    def __init__(self):
        self.now = time.time()
        self.longest = 0.0
        self.pauses = []
        self.paused = 0.0
        self.version = 0
        configuration = config.Configuration()
        self.manager = manager.Manager(configuration, lambda: self.now)
        self.jobs = store.Store()
        self.wakes = collections.deque()
        self.books = books.Books(
            view.View(settings.read(configuration), self.manager), self.jobs.get, self.wakes.append
        )
        self.jobs.on_put.append(self.books.job_changed)
        flavors = [{"name": "f", "resources": [{"name": "cpu", "nominalQuota": 0}]}]
        queue = {"namespaceSelector": {}, "resourceGroups": [{"coveredResources": ["cpu"], "flavors": flavors}]}
        for kind, spec in (("ResourceFlavor", {}), ("ClusterQueue", queue), ("LocalQueue", {"clusterQueue": "q"})):
            metadata = self.metadata("f" if kind == "ResourceFlavor" else "q") | {"uid": kind}
            if kind != "LocalQueue":
                del metadata["namespace"]
            self.manager.observe(kind, {"metadata": metadata, "spec": spec})
        self.manager.lead()

    def metadata(self, name):
        self.version += 1
        born = {"creationTimestamp": times.stamp(self.now), "resourceVersion": str(self.version)}
        return {"namespace": "team", "name": name, "uid": name, **born}

    def step(self, function, *arguments):
        began = time.thread_time() - self.paused
        result = function(*arguments)
        self.longest = max(self.longest, time.thread_time() - self.paused - began)
        return result

    def note_collection(self, phase, _):
        if phase == "start":
            self.pauses.append(-time.thread_time())
        else:
            self.pauses[-1] += time.thread_time()
            self.paused += self.pauses[-1]

    def submit(self, name, annotations=None):
        self.step(self.put, {"metadata": self.metadata(name) | {"annotations": annotations or {}}})

    def edit(self, name, **fields):
        self.step(self.put, self.jobs.get(name) | fields)

    def put(self, job):
        """With its Workload, as the job's planner would have it."""
        self.jobs.put(resources.JOBS, job)
        name = job["metadata"]["name"]
        owner = {"apiVersion": "batch/v1", "kind": "Job", "name": name, "uid": name, "controller": True}
        more = {"uid": f"w-{name}", "ownerReferences": [owner], "annotations": job_controls.declared([job])}
        body = {"metadata": self.metadata(f"job-{name}") | more, "spec": {"queueName": "q", "podSets": [POD_SET]}}
        record = records.workload(body)
        self.manager.observe_workload(record)
        self.books.workload_changed(record, has_job=True)

    def look(self, key):
        for write in self.books.plan(key).writes:
            job = self.jobs.get(write.uid)
            changes = write.body["metadata"]
            for key, text in changes.get("annotations", {}).items():
                objects.set_annotation(job, key, text)
            if "finalizers" in changes:
                job["metadata"]["finalizers"] = changes["finalizers"]
            self.put(job)

    def slice(self):
        self.manager.tick()
        return self.manager.schedule(STEPS_AT_A_TIME)

    def settle(self, **causes):
        while self.wakes:
            due = dict.fromkeys(key for keys in self.wakes for key in keys)
            self.wakes.clear()
            for key in due:
                self.step(self.look, key)
        while self.step(self.slice):
            pass
        counted = self.manager.forest.queues["q"].totals.causes
        assert {cause: counted.get(cause, 0) for cause in causes} == causes, counted


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--count", type=int, default=50_000)
    options = parser.parse_args()
    gc_tuning.collect_seldom()
    print("| Shape | Longest step | Longest collection | CPU in all |\n|---|--:|--:|--:|")
    for name in options.shapes or SHAPES:
        bench = Bench()
        gc.callbacks[:] = []
        gc.collect()  # the shape before
        gc.callbacks[:] = [bench.note_collection]
        began = time.thread_time()
        SHAPES[name](bench, options.count)
        gc.collect()  # as the operator does now and then
        longest = f"{bench.longest * 1000:.0f} ms | {max(bench.pauses) * 1000:.0f} ms"
        print(f"| `{name}` | {longest} | {time.thread_time() - began:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
