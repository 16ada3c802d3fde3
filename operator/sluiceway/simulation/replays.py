"""Replaying a trace against a setup."""

import dataclasses
import difflib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from sluiceway.api import conditions, records, times
from sluiceway.core import view
from sluiceway.simulation import dependencies, engine, node_failures, run_times, runs, setups, traces

_PROGRESS_STEP = 200  # moments
_HORIZON = 365 * 86400  # of a run from the present, in which jobs may never end
_DATED_FROM = 10**9  # 2001
_NOT_ENFORCED = ("NoFlavor", "NoQueue", "NoQuota", "NoNodes", "NoTopology", "TooMany")


@dataclass(frozen=True)
class Replay:
    name: str
    jobs: list[runs.Job]  # in order of submission
    requests: list[dict[str, int]]  # of each job, by resource
    capacity: dict[str, int]  # all nominal quota, by resource
    stuck: dict[runs.Job, str]  # those still waiting at the end, and why
    warnings: list[str]
    begin: float
    running: frozenset[runs.Job] = frozenset()  # at the beginning, so they do not wait
    node_failures: int = 0


def run(
    trace: traces.Trace,
    setup: setups.Setup,
    routes: Mapping[str, str] | None = None,
    progress: Callable[[int], None] = lambda done: None,
) -> Replay:
    """`routes` renames the trace's queues; the key "" stands for all others. `progress` hears how many jobs ended."""
    if not trace.jobs:
        raise traces.InputError("the trace has no jobs to replay")
    ordered = sorted(trace.jobs, key=lambda job: job.submit)
    router = _Router(setup.without_usage(), routes or {}, foreign=trace.foreign_queues)
    jobs = [runs.Job(_record(place, job, *router.local(job)), job.run_seconds) for place, job in enumerate(ordered)]
    dependencies.link_submitted(jobs, ordered)
    world = router.setup.start(ordered[0].submit, {job.record.namespace for job in jobs})
    span = max(job.submit + job.run_seconds for job in ordered) - ordered[0].submit
    if world.outages and world.outages.expected_in(span) > node_failures.MOST:
        raise traces.InputError(f"nodes would fail more than {node_failures.MOST:,} times; give a longer --node-uptime")
    manager, arrived = world.manager, 0
    # The manager shares a Demand only while something refers to it, so these also save working each out again.
    demands = [manager.request_cache.of(job.record) for job in jobs]

    def arrivals() -> Iterator[runs.Job]:
        nonlocal arrived
        for arrived, job in enumerate(jobs):  # noqa: B007
            yield job

    for step, _ in enumerate(world.run(arrivals())):
        if step == 0:
            setup = _warning_of_unenforced(setup, world)
        if step % _PROGRESS_STEP == 0:
            progress(max(0, arrived - len(world.jobs)))
    progress(len(jobs))
    return _result(setup, world, jobs, [each.total for each in demands], ordered[0].submit)


def from_present(present: traces.Present, setup: setups.Setup) -> Replay:
    """What runs goes on running, and nothing new arrives."""
    if not present.workloads:
        raise traces.InputError("the snapshot has no workload that runs or waits")
    jobs = [runs.Job(record, seconds, run_times.saved_as_declared(record)) for record, seconds in present.workloads]
    dependencies.link_stored(jobs)
    world = setup.start(present.time, {job.record.namespace for job in jobs})
    for job in jobs:
        world.add(job)
    requests = [world.manager.request_cache.of(job.record).total for job in jobs]
    running = frozenset(job for job in jobs if job.record.is_true(conditions.ADMITTED))
    for step, moment in enumerate(world.run()):
        if step == 0:
            setup = _warning_of_unenforced(setup, world)
        if moment > present.time + _HORIZON:
            break
    return dataclasses.replace(_result(setup, world, jobs, requests, present.time), running=running)


def _result(
    setup: setups.Setup, world: engine.Engine, jobs: list[runs.Job], requests: list[dict[str, int]], begin: float
) -> Replay:
    manager = world.manager
    world.review_reasons()
    members: list[view.Member] = [*manager.forest.queues.values(), *manager.forest.cohorts.values()]
    capacity = Counter[str]()
    for member in members:
        capacity.update(view.by_resource({pair: each.nominal for pair, each in member.quotas.items()}))
    stuck = {job: wait.message for uid, job in world.jobs.items() if (wait := manager.workloads[uid].pending_reason)}
    warnings = [*setup.warnings, *_faults(world, begin)]
    failures = world.outages.count if world.outages else 0
    return Replay(setup.name, jobs, requests, dict(capacity), stuck, warnings, begin, node_failures=failures)


def _record(place: int, job: traces.Submission, namespace: str, queue: str) -> records.Workload:
    return records.Workload(
        uid=f"{place:09}",
        namespace=namespace,
        name=job.name,
        version=1,
        created=float(job.submit),
        queue_name=queue,
        priority=job.priority,
        max_run_seconds=job.limit,
        checkpoint_seconds=job.checkpoint,
        restart_seconds=job.restart,
        submitter=job.user,
        pod_sets=job.pod_sets,
    )


def _warning_of_unenforced(setup: setups.Setup, world: engine.Engine) -> setups.Setup:
    """For the first moment: once a Reservation has ended, its status says only that."""
    warnings = list(setup.warnings)
    for name in world.manager.bookings.by_name:
        ready = conditions.find(view.conditions_of(world.manager, "Reservation", name), "Ready")
        if ready and ready.reason in _NOT_ENFORCED:
            warnings.append(f"Reservation {name} is not enforced: {ready.message}")
    return dataclasses.replace(setup, warnings=tuple(warnings))


def _faults(world: engine.Engine, begin: float) -> Iterator[str]:
    forest = world.manager.forest
    yield from (queue.halted.message for queue in forest.queues.values() if queue.halted)
    yield from (f"Cohort {name} is invalid: {each.problem}" for name, each in forest.cohorts.items() if each.problem)
    for flavor in view.placed_flavors(world.manager):
        if not view.domains(world.manager, flavor):
            yield f"no ready node has the labels of flavor {flavor} and its Topology; give Nodes or Racks with -f"
    for name, booking in world.manager.bookings.by_name.items():
        if begin < _DATED_FROM <= booking.spec.calendar.first.start:
            yield f"Reservation {name} is decades after the first job, since a trace's plain seconds count from 1970"
        elif booking.spec.calendar.first.start > world.now:
            start = times.stamp(booking.spec.calendar.first.start)
            yield f"Reservation {name} starts at {start}, after the last job has ended"
        elif booking.last and booking.last.end <= begin:
            yield f"Reservation {name} had ended before the first job, at {times.stamp(begin)}"
    for name, policy in world.manager.catalog.policies.items():
        yield from view.policy_remarks(world.manager, name)
        reach = view.policy_reach(world.manager, policy)
        if reach.applies_to and reach.overridden_in:
            yield f"QueuePolicy {name} does not apply to {reach.exceptions}"


class _Router:
    """Finds the LocalQueue that a job means. A ClusterQueue's name will do, and gets a LocalQueue made for it."""

    def __init__(self, setup: setups.Setup, routes: Mapping[str, str], *, foreign: bool) -> None:
        self.setup, self._routes, self._foreign = setup, routes, foreign
        self._locals = [(namespace, name) for kind, namespace, name in setup.objects if kind == "LocalQueue"]
        self._clusters = [name for kind, _, name in setup.objects if kind == "ClusterQueue"]
        self._known: dict[tuple[str, str], tuple[str, str]] = {}

    def local(self, job: traces.Submission) -> tuple[str, str]:
        key = job.namespace, job.queue
        if key not in self._known:
            self._known[key] = self._find(job)
        return self._known[key]

    def _find(self, job: traces.Submission) -> tuple[str, str]:
        route = self._routes.get(job.queue) or self._routes.get("")
        namespace, _, name = (route or job.queue).rpartition("/")
        namespace = namespace or ("" if route else job.namespace)
        if not job.line and not route:
            return namespace, name  # as it was in the cluster, where its queue may not have existed either
        names = [each[1] for each in self._locals] or self._clusters
        if name.lstrip("-").isdigit() and name not in names + self._clusters:
            name = ""  # an SWF queue number
        if self._foreign and not route and name not in names + self._clusters:
            name = "" if len(names) == 1 else name.replace("_", "-")
        if not name and len(names) > 1:
            raise traces.InputError(f"line {job.line}: the manifests have several queues; choose one with --queue")
        name = name or names[0]
        found = [each for each in self._locals if each[1] == name and namespace in ("", each[0])]
        if len(found) > 1:
            raise traces.InputError(
                f"line {job.line}: several namespaces have a queue {name}; write {'/'.join(found[0])}"
            )
        if found:
            return found[0]
        if name not in self._clusters:
            close = difflib.get_close_matches(name, ["/".join(each) for each in self._locals if each[1] == name], 1, 0)
            close = close or difflib.get_close_matches(name, names + self._clusters, 1)
            shown = f"{namespace}/{name}" if namespace else name
            hint = f"; did you mean {close[0]}?" if close else "; name one with --queue" * self._foreign
            raise traces.InputError(f"line {job.line}: {self.setup.name} has no queue {shown[:80]!r}{hint}")
        metadata = {"namespace": namespace or "default", "name": name}
        made = {"kind": "LocalQueue", "metadata": metadata, "spec": {"clusterQueue": name}}
        self.setup = self.setup.with_documents([made])
        return metadata["namespace"], name
