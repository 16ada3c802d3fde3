"""Runs the real queue manager against a virtual clock, playing the API server and the jobs.

Every write lands at once, pods start and stop at once, and a preempted job starts over. Within one second, jobs end
before others arrive, and both happen before anything is decided.
"""

import heapq
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from sluiceway.api import conditions, config, names, placement_inputs, records, resources, slices
from sluiceway.core import manager, view
from sluiceway.simulation import node_objects

_INPUTS = (
    resources.NODES,
    resources.PODS,
    *resources.DEVICE_INPUTS,
    *placement_inputs.ALL,
    resources.USAGE_RECORDS,
    *resources.DECISION_INPUTS,
)
_LOAD_ORDER = {resource.kind: place for place, resource in enumerate(_INPUTS)}
_FLUSH_SECONDS = 6 * 3600  # the rules see what is not stored too, so this decides nothing
_LONGEST_FLUSH_SECONDS = 30 * 86400
_MOST_BUDGET_STOPS = 3  # a job that outlasts a whole budget would start over for ever


@dataclass(slots=True)
class Run:
    """One stretch for which a job held quota."""

    queue: str
    usage: view.Usage
    start: float
    end: float = math.inf
    outcome: str = ""  # "finished", "timed out", "preempted", "out of budget" or "evicted", once it has ended


@dataclass(eq=False, slots=True)
class Job:
    record: records.Workload
    run_seconds: float  # infinite for one that runs until something stops it
    runs: list[Run] = field(default_factory=list)

    @property
    def first_run(self) -> Run | None:
        """An admission that is taken back within the second starts no pod."""
        return next((run for run in self.runs if run.end > run.start or run.outcome != "preempted"), None)


class Engine(view.Observer):
    def __init__(
        self, settings: config.Configuration, objects: Iterable[dict[str, Any]], now: float, *, pass_checks: bool = True
    ) -> None:
        """`objects` are bodies of any kind but Workload. Without `pass_checks`, admission checks never answer."""
        self.now, self._flushed_at, self._pass_checks = now, now, pass_checks
        if (waiting := settings.wait_for_pods_ready) and not waiting.block_admission:
            settings = msgspec.structs.replace(
                settings, wait_for_pods_ready=msgspec.structs.replace(waiting, timeout=math.inf)
            )
        self.manager = manager.Manager(settings, lambda: self.now)
        self.manager.observers.append(self)
        self.jobs: dict[str, Job] = {}  # those that have arrived and not ended
        self._changed: dict[str, None] = {}
        self._ends: list[tuple[float, int, Job, Run]] = []
        self.checks_pass_at: Callable[[records.Workload], float] = lambda record: 0.0
        self._answers: list[tuple[float, str]] = []  # when whose checks pass
        self._serial = itertools.count()
        self._pods: dict[str, list[str]] = {}  # the UIDs of the bound Pods that end with a workload, by its key
        for body in sorted(
            node_objects.without_claims_of_workloads(objects), key=lambda body: _LOAD_ORDER[body["kind"]]
        ):
            if body["kind"] == "Pod" and body["metadata"].get("deletionTimestamp"):
                continue
            if body["kind"] == "Pod" and (workload := node_objects.workload_of(body)):
                self._pods.setdefault(workload, []).append(body["metadata"]["uid"])
            self.manager.observe(body["kind"], body)
        self.manager.nodes_listed()

    def add(self, job: Job) -> None:
        """A job that is added before `run` may already hold quota."""
        self.jobs[job.record.uid] = job
        self.manager.observe_workload(job.record)

    def run(self, arrivals: Iterable[Job] = ()) -> Iterator[float]:
        """Yields each moment once all that happens in it has, until nothing more can. `arrivals` come in order."""
        coming = iter(arrivals)
        upcoming = next(coming, None)
        if not self.manager.leading:
            self.manager.lead()
        self._follow_jobs()
        while True:
            while self._ends and self._ends[0][0] <= self.now:
                _, _, job, run = heapq.heappop(self._ends)
                if not run.outcome:
                    self._end(job, "finished")
            while self._answers and self._answers[0][0] <= self.now:
                self._changed[heapq.heappop(self._answers)[1]] = None
                self._follow_jobs()
            while upcoming and upcoming.record.created <= self.now:
                self.add(upcoming)
                upcoming = next(coming, None)
            while self.manager.ledger and self.now >= self._flushed_at + _FLUSH_SECONDS:
                self._flushed_at = min(self.now, self._flushed_at + _LONGEST_FLUSH_SECONDS)
                self.manager.ledger.store_in_memory(self._flushed_at)
            self.manager.tick()
            self._come_to_rest()
            yield self.now
            moment = self._next_moment(upcoming.record.created if upcoming else math.inf)
            if moment == math.inf:
                return
            self.now = max(self.now, moment)

    def review_reasons(self) -> None:
        """A run keeps no reason up to date, as none decides anything."""
        while self.manager.review_reasons() or self.manager.has_work:
            self.manager.schedule()

    def workload_changed(self, transition: view.Transition) -> None:
        if transition.new and transition.new.status.conditions:
            self._changed[transition.new.uid] = None

    def _next_moment(self, arrival: float) -> float:
        while self._ends and self._ends[0][3].outcome:
            heapq.heappop(self._ends)
        deadlines, sampling = self.manager.timers, self.manager.config.admission_fair_sharing
        moment = min(arrival, self._ends[0][0] if self._ends else math.inf, deadlines.next_keyed() or math.inf)
        moment = min(moment, self._answers[0][0]) if self._answers else moment
        if sampling is None or deadlines.next_sample is None or not deadlines.next_sample < moment < math.inf:
            return moment
        if any(queue.strict and len(queue.pending.lanes) > 1 for queue in self.manager.forest.queues.values()):
            return deadlines.next_sample  # it can give a strict queue another head
        # While nothing happens, one late sample leaves the same usage as all those before it.
        skipped = math.ceil((moment - deadlines.next_sample) / sampling.usage_sampling_interval) - 1
        return deadlines.next_sample + skipped * sampling.usage_sampling_interval

    def _come_to_rest(self) -> None:
        world = self.manager
        while world.has_work or world.has_writes:
            while world.schedule():
                pass
            while write := world.next_write(reasons_too=False):
                self._store(write)
                self._follow_jobs()

    def _store(self, write: view.Write) -> None:
        if write.status:
            self.manager.written(write, write.version + 1)
        elif spec := write.changes.get("spec"):
            self._edit(self.manager.workloads[write.uid].record, **spec)
            self.manager.written(write)
        else:  # a deletion, or the finalizer that held one up
            self._end(self.jobs[write.uid], "finished")

    def _edit(self, record: records.Workload, **fields: Any) -> None:
        self.manager.observe_workload(msgspec.structs.replace(record, version=record.version + 1, **fields))

    def _follow_jobs(self) -> None:
        while self._changed:
            uid = next(iter(self._changed))
            del self._changed[uid]
            if entry := self.manager.workloads.get(uid):
                self._follow(self.jobs[uid], entry)

    def _follow(self, job: Job, entry: view.WorkloadState) -> None:
        record, charge = entry.record, entry.charge
        if record.deleting or record.is_true(conditions.FINISHED):
            self._end(job, "finished")
        elif charge is None or charge.assumed:
            return
        elif view.deactivation_cause(record) or not record.active:
            self._end(job, "timed out")
        elif evicted := record.is_true(conditions.EVICTED):
            outcome = {"Preempted": "preempted", "BudgetSpent": "out of budget"}.get(evicted.reason, "evicted")
            stops = 1 + sum(run.outcome == outcome for run in job.runs) if outcome == "out of budget" else 0
            if _is_single_pod(record) or stops >= _MOST_BUDGET_STOPS:
                self._end(job, outcome)
            else:
                self._stop(job, outcome)
                self._report(record, stopped=True)
        elif charge.admitted_at is not None:
            if not job.runs or job.runs[-1].outcome:
                self._start(job, record, charge, charge.admitted_at)
        elif self._pass_checks and not view.checks_ready(record.status.admission_checks):
            if (moment := self.checks_pass_at(record)) > self.now:
                heapq.heappush(self._answers, (moment, record.uid))
                return
            ready = tuple(msgspec.structs.replace(each, state="Ready") for each in record.status.admission_checks)
            self._edit(record, status=msgspec.structs.replace(record.status, admission_checks=ready))

    def _start(self, job: Job, record: records.Workload, charge: view.Charge, moment: float) -> None:
        run = Run(charge.queue, charge.usage, moment)
        job.runs.append(run)
        if job.run_seconds < math.inf:
            heapq.heappush(self._ends, (moment + job.run_seconds, next(self._serial), job, run))
        if (waiting := self.manager.config.wait_for_pods_ready) and waiting.block_admission:
            self._report(record, stopped=False)

    def _report(self, record: records.Workload, *, stopped: bool) -> None:
        done = {pods.name: pods.count for pods in record.status.reclaimable_pods}
        self.manager.report(record.uid, view.JobReport(stopped=stopped, ready=not stopped, reclaimable=done))

    def _stop(self, job: Job, outcome: str) -> None:
        for uid in self._pods.pop(slices.key_of_pods(job.record), ()) if self._pods else ():
            self.manager.forget("Pod", uid)
        if job.runs and not job.runs[-1].outcome:
            job.runs[-1].end, job.runs[-1].outcome = self.now, outcome

    def _end(self, job: Job, outcome: str) -> None:
        self._stop(job, outcome)
        for growth in self.manager.slices.replacements(job.record):
            if not growth.record.is_true(conditions.ADMITTED):
                self._end(self.jobs[growth.uid], outcome)
        del self.jobs[job.record.uid]
        self.manager.forget("Workload", job.record.uid)


def _is_single_pod(record: records.Workload) -> bool:
    """An eviction ends such a workload for good."""
    return any(owner.kind == "Pod" for owner in record.owners) and names.IS_GROUP_WORKLOAD not in record.annotations
