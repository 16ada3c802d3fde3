"""Runs the real queue manager against a virtual clock, playing the API server and the jobs.

Every write lands at once. Within one second, jobs end before nodes fail, nodes fail before other jobs arrive, and all
that happens before anything is decided.
"""

import heapq
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from sluiceway.api import conditions, config, names, placement_inputs, records, resources, slices
from sluiceway.core import manager, view
from sluiceway.simulation import dependencies, node_failures, node_objects, repeating, runs
from sluiceway.simulation.runs import Job, Run

_INPUTS = (
    resources.NODES,
    resources.PODS,
    *resources.DEVICE_INPUTS,
    *placement_inputs.ALL,
    resources.USAGE_RECORDS,
    resources.RUN_TIME_SUMMARIES,
    *resources.DECISION_INPUTS,
)
_LOAD_ORDER = {resource.kind: place for place, resource in enumerate(_INPUTS)}
_FLUSH_SECONDS = 6 * 3600  # the rules see what is not stored too, so this decides nothing
_LONGEST_FLUSH_SECONDS = 30 * 86400
_OUTCOMES = {"Preempted": runs.PREEMPTED, "BudgetSpent": runs.OUT_OF_BUDGET}  # by the eviction's reason
# A job that outlasts a whole budget, or its nodes, would start over for ever.
_MOST_STOPS_IN_VAIN = {runs.OUT_OF_BUDGET: 3, runs.NODE_FAILED: 20}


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
        self._repeats = repeating.Repeats(self.manager)
        self.jobs: dict[str, Job] = {}  # those that have arrived and not ended
        self._changed: dict[str, None] = {}
        self._ends: list[tuple[float, int, Job, Run]] = []
        self.checks_pass_at: Callable[[records.Workload], float] = lambda record: 0.0
        self.pod_times = runs.PodTimes()
        self.outages: node_failures.Outages | None = None
        self._wakeups: list[tuple[float, str]] = []  # when whose checks pass, or whose pods have started or stopped
        self._struck: dict[str, None] = {}  # those whose node has just failed, until the manager has had its say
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
        self._repeats.note_progress()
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
                if _works_on(run):
                    self._end(job, runs.FINISHED)
            while self._wakeups and self._wakeups[0][0] <= self.now:
                self._changed[heapq.heappop(self._wakeups)[1]] = None
                self._follow_jobs()
            if self.outages:
                self._follow_nodes(self.outages)
            while upcoming and upcoming.record.created <= self.now:
                self.add(upcoming)
                upcoming = next(coming, None)
            while self.manager.ledger and self.now >= self._flushed_at + _FLUSH_SECONDS:
                self._flushed_at = min(self.now, self._flushed_at + _LONGEST_FLUSH_SECONDS)
                self.manager.ledger.store_in_memory(self._flushed_at)
            self.manager.tick()
            self._come_to_rest()
            if self._struck:
                self._restart_the_struck()
            yield self.now
            moment = self._next_moment(upcoming.record.created if upcoming else math.inf)
            if self.outages and (self.jobs or upcoming):
                # A failure alone is no reason to go on, since there is always another.
                failure = self.outages.next_failure if moment < math.inf else math.inf
                moment = min(moment, failure, self.outages.next_repair)
            if moment == math.inf:
                return
            if upcoming is None and self.manager.bookings.in_force and self._repeats.go_on_in_vain(self.jobs.values()):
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
        while self._ends and not _works_on(self._ends[0][3]):
            heapq.heappop(self._ends)
        deadlines, sampling = self.manager.timers, self.manager.config.admission_fair_sharing
        moment = min(arrival, self._ends[0][0] if self._ends else math.inf, deadlines.next_keyed() or math.inf)
        moment = min(moment, self._wakeups[0][0]) if self._wakeups else moment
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
        elif write.action is view.Action.CREATE_VARIANT:
            self.add(Job(runs.as_created(write.changes, f"variant-{next(self._serial)}", self.now), math.inf))
            self.manager.written(write)
        elif spec := write.changes.get("spec"):
            run = self.jobs[write.uid].open_run
            if run and run.interrupted_at is not None and spec.get("active") is False:
                return  # with no owner to wait for, this would free the quota of pods that are still stopping
            self._edit(self.manager.workloads[write.uid].record, **spec)
            self.manager.written(write)
        else:  # a deletion, or the finalizer that held one up
            self._end(self.jobs[write.uid], runs.FINISHED)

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
        if not self._has_come(job.stopped_by, job):
            return
        if record.deleting or record.is_true(conditions.FINISHED):
            self._end(job, runs.FINISHED)
        elif charge is None or charge.assumed:
            return
        elif view.deactivation_cause(record) or not record.active:
            if self._stop_pods(job, runs.TIMED_OUT):
                self._end(job, runs.TIMED_OUT)
        elif evicted := record.is_true(conditions.EVICTED):
            self._evict(job, record, _OUTCOMES.get(evicted.reason, runs.EVICTED))
        elif charge.admitted_at is not None:
            if record.uid not in self._struck:
                self._keep_running(job, record, charge, charge.admitted_at)
        elif self._pass_checks and not view.checks_ready(record.status.admission_checks):
            self._answer_checks(job, record)

    def _answer_checks(self, job: Job, record: records.Workload) -> None:
        if self._has_come(self.checks_pass_at(record), job):
            ready = tuple(msgspec.structs.replace(check, state="Ready") for check in record.status.admission_checks)
            self._edit(record, status=msgspec.structs.replace(record.status, admission_checks=ready))

    def _has_come(self, moment: float, job: Job) -> bool:
        """If it has not, the job is looked at again then."""
        if moment > self.now:
            heapq.heappush(self._wakeups, (moment, job.record.uid))
        return moment <= self.now

    def _keep_running(self, job: Job, record: records.Workload, charge: view.Charge, admitted_at: float) -> None:
        run = job.open_run
        if run is None:
            # After a node's failure, it may start again on the same admission.
            run = self._start(job, record, charge, max(admitted_at, job.runs[-1].end) if job.runs else admitted_at)
        waiting = self.manager.config.wait_for_pods_ready
        if waiting and waiting.block_admission and self._has_come(run.start + self.pod_times.start_seconds, job):
            self._report(record, stopped=False)

    def _start(self, job: Job, record: records.Workload, charge: view.Charge, moment: float) -> Run:
        run = Run(charge.queue, charge.usage, moment, moment + self.pod_times.start_seconds, job.seconds_left)
        queue = self.manager.forest.queues.get(charge.queue)
        if resumption := queue and view.resumption(queue, record):
            run.checkpoint_seconds = resumption.checkpoint
            run.works_from += resumption.restart if job.has_run else 0
        if job.run_seconds < math.inf:
            heapq.heappush(self._ends, (run.works_from + run.seconds_left, next(self._serial), job, run))
        job.runs.append(run)
        return run

    def _evict(self, job: Job, record: records.Workload, outcome: str) -> None:
        if not self._stop_pods(job, outcome):
            return
        self._stop(job, outcome)
        if _is_given_up(job, outcome):
            self._end(job, outcome)
        else:
            self._report(record, stopped=True)

    def _stop_pods(self, job: Job, outcome: str) -> bool:
        """Whether they are gone."""
        run = job.open_run
        if run is None or run.start == self.now or not self.pod_times.stop_seconds:
            return True
        if run.interrupted_at is None:
            run.interrupted_at = self.now
        seconds: float = self.pod_times.stop_seconds
        if outcome == runs.PREEMPTED:
            seconds = min(seconds, math.ceil(self.manager.config.sluiceway.preempted_pods_stop_within))
        return self._has_come(run.interrupted_at + seconds, job)

    def _follow_nodes(self, outages: node_failures.Outages) -> None:
        for node in outages.due(self.now):
            for job in [] if node.ready else self._running_on(node.labels.get(names.HOSTNAME, node.name)):
                self._stop(job, runs.NODE_FAILED)
                if _is_given_up(job, runs.NODE_FAILED):
                    self._end(job, runs.NODE_FAILED)
                else:
                    self._struck[job.record.uid] = None
            self.manager.set_node(node)

    def _running_on(self, hostname: str) -> list[Job]:
        running = (job for job in self.jobs.values() if job.runs and _works_on(job.runs[-1]))
        return [job for job in running if hostname in _hostnames(self.manager.workloads[job.record.uid])]

    def _restart_the_struck(self) -> None:
        """Those that were given another node, and so were not evicted."""
        self._changed |= self._struck
        self._struck = {}
        self._follow_jobs()
        self._come_to_rest()

    def _report(self, record: records.Workload, *, stopped: bool) -> None:
        done = {pods.name: pods.count for pods in record.status.reclaimable_pods}
        self.manager.report(record.uid, view.JobReport(stopped=stopped, ready=not stopped, reclaimable=done))

    def _stop(self, job: Job, outcome: str) -> None:
        for uid in self._pods.pop(slices.key_of_pods(job.record), ()) if self._pods else ():
            self.manager.forget("Pod", uid)
        if run := job.open_run:
            run.close(self.now, outcome)

    def _end(self, job: Job, outcome: str) -> None:
        self._stop(job, outcome)
        for growth in self.manager.slices.replacements(job.record):
            if not growth.record.is_true(conditions.ADMITTED):
                self._end(self.jobs[growth.uid], outcome)
        del self.jobs[job.record.uid]
        self._repeats.note_progress()
        self._tell_of_end(self.manager.workloads[job.record.uid])
        last = self.manager.workloads[job.record.uid].record
        self.manager.forget("Workload", job.record.uid)
        for later in dependencies.tell_followers(job, last, outcome, self.now) if job.followers else ():
            if entry := self.manager.workloads.get(later.record.uid):
                self._edit(entry.record, controls=later.record.controls)

    def _tell_of_end(self, entry: view.WorkloadState) -> None:
        """Only a queue that predicts run times minds whether a workload finishes before it is deleted."""
        if entry.charge and self.manager.forest.queues[entry.charge.queue].policy.predicts:
            record = entry.record
            ended = conditions.put(
                record.status.conditions, conditions.FINISHED, True, "Succeeded", "", now=self.now, generation=0
            )
            self._edit(record, status=msgspec.structs.replace(record.status, conditions=ended))


def _works_on(run: Run) -> bool:
    return not run.outcome and run.interrupted_at is None


def _hostnames(workload: view.WorkloadState) -> set[str]:
    placements = (view.held_leaves(workload, pod_set.name) for pod_set in workload.record.pod_sets)
    by_host = (placed for placed in placements if placed and placed.levels[-1] == names.HOSTNAME)
    return {values[-1] for placed in by_host for values, _ in placed.leaves}


def _is_given_up(job: Job, outcome: str) -> bool:
    if job.record.is_single_pod:
        return True
    return outcome in _MOST_STOPS_IN_VAIN and job.stops_in_vain(outcome) >= _MOST_STOPS_IN_VAIN[outcome]
