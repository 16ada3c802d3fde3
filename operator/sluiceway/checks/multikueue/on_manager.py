"""The next writes to the manager's Workload and job."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from sluiceway.api import conditions, models, slices
from sluiceway.checks import states
from sluiceway.checks.multikueue import adapters, copies, dispatchers, workers
from sluiceway.checks.multikueue.dispatch import Dispatch
from sluiceway.jobs import plans

RETRY_AFTER_REFUSAL_SECONDS = 30  # the same worker may well be chosen again

_LONGEST_REASON = 300
_SECONDS_FOR_THE_LAST_STATUS = 5  # of a job, which comes through another watch than its copy


@dataclass(slots=True)
class Plan:
    job: plans.Plan = field(default_factory=plans.Plan)
    """Its writes go first."""
    state: models.AdmissionCheckState | None = None
    status: dict[str, Any] = field(default_factory=dict)
    """Other fields of the Workload's status."""
    look_again_at: float = math.inf
    evicted_on_worker: str = ""
    """The reason, if that is why the job is tried again."""


def plan(dispatch: Dispatch) -> Plan:
    planner, workload = _Planner(dispatch, Plan()), dispatch.workload
    if workload.is_true(conditions.FINISHED):
        return planner.plan
    if name := workload.status.cluster_name:
        planner.follow(dispatch.worker(name))
    elif workload.is_true(conditions.QUOTA_RESERVED):
        planner.find_worker()
    return planner.plan


@dataclass(slots=True)
class _Planner:
    dispatch: Dispatch
    plan: Plan

    def find_worker(self) -> None:
        dispatch, job, state = self.dispatch, self.dispatch.job, self.dispatch.state
        if copies.ended(dispatch.workload):
            if job and self._no_job_anywhere():  # Kueue drops clusterName as soon as it evicts
                job.clear_status(self.plan.job)
        elif objection := (job.objection() if job else "it has no job of a kind that can be sent to a worker cluster"):
            self._answer("Rejected", f"The workload cannot run here: {objection}")
        elif state and state.state == "Ready" and dispatch.wants_to_run:
            self._answer("Retry", "The check was Ready, but no worker is recorded")
        elif dispatch.seeks_worker and dispatch.clusters is not None and not self._choose():
            nominated, next_round = dispatchers.nominate(dispatch, dispatch.clusters)
            self._passed(next_round)
            if nominated != dispatch.workload.status.nominated_cluster_names:
                self.plan.status["nominated_cluster_names"] = nominated
            self._answer("Pending", self._reasons(nominated))

    def follow(self, worker: workers.Worker) -> None:
        dispatch, job = self.dispatch, self.dispatch.job
        if job and dispatch.wants_to_run:
            present = dispatch.current_jobs_on(worker)
            job.copy_status(self.plan.job, present)
            if not (present and all(map(job.finished, present)) and not job.replaces_lost_objects):
                self._retry_if_lost(worker)
        elif job and job.runs_here_if_admitted and dispatch.state and not copies.ended(dispatch.workload):
            if dispatch.state.state == "Ready":
                self._answer("Retry", "The job wants no Pods for now")
        elif (copies.ended(dispatch.workload) or job is None or job.withdrawn) and self._vacated(worker):
            if job:
                job.clear_status(self.plan.job)
            self.plan.status["cluster_name"] = None
            if dispatch.state and dispatch.state.state == "Ready":
                self._answer("Pending", f"It has left worker {worker.name}")

    def _choose(self) -> bool:
        dispatch, status = self.dispatch, self.dispatch.workload.status
        admitting = [
            (not dispatch.jobs_on(worker), conditions.since(admitted), place, worker)
            for place, worker in enumerate(map(dispatch.worker, status.nominated_cluster_names))
            if (copy := dispatch.copy_on(worker)) and not copies.ended(copy)
            if (admitted := copy.is_true(conditions.ADMITTED)) and not dispatchers.obstacle(dispatch, worker)
        ]
        if not admitting or not self._no_job_anywhere(but_on=(chosen := min(admitting)[-1])):
            return False
        self._answer("Ready", f"The workload runs on worker {chosen.name}")
        self.plan.status |= {"cluster_name": chosen.name, "nominated_cluster_names": ()}
        if status.admission and any(each.delayed_topology_request for each in status.admission.pod_set_assignments):
            self.plan.status["admission"] = _placed_by_worker(status.admission)
        return True

    def _no_job_anywhere(self, but_on: workers.Worker | None = None) -> bool:
        others = (worker for worker in self.dispatch.others if worker is not but_on)
        return self._passed(max(map(self.dispatch.free_at, others), default=0.0))

    def _retry_if_lost(self, worker: workers.Worker) -> None:
        dispatch, name = self.dispatch, worker.name
        copy = dispatch.copy_on(worker)
        if dispatch.clusters is not None and name not in dispatch.clusters:
            self._answer("Retry", f"Worker {name} was taken out of the MultiKueueConfig")
        elif isinstance(dispatch.job, adapters.LaterReplica) and dispatch.follows != (name,):
            self._answer("Retry", f"The first replica has left worker {name}")
        elif not worker.connected:
            if self._passed(dispatch.gives_up_on(worker.last_contact)):
                self._answer("Retry", f"Worker {name} was out of reach for longer than workerLostTimeout")
        elif refusal := dispatch.refusal_by(worker):
            self._answer("Retry", f"Worker {name} refused the job: {refusal}", RETRY_AFTER_REFUSAL_SECONDS)
        elif dispatch.is_handing_over_on(worker):
            return
        elif copy is None or copy.deleting:
            if dispatch.key in worker.contents.confirmed_absent or dispatch.key in worker.contents.copies:
                self._answer("Retry", f"The workload was deleted on worker {name}")
        elif finished := copy.is_true(conditions.FINISHED):
            # The job's own outcome is on its way, and finishes the Workload.
            if finished.reason not in ("Succeeded", "Failed") or not dispatch.jobs_on(worker):
                message = f"The workload ended on worker {name} ({finished.reason}): {finished.message}"
                self._answer("Retry", message, RETRY_AFTER_REFUSAL_SECONDS)
            elif dispatch.job and not dispatch.job.tells_its_outcome:
                self._finish_like(finished)
        elif not copies.admitted(copy):
            evicted = copy.condition(conditions.EVICTED)
            self._answer("Retry", f"The workload was evicted on worker {name}: {evicted.message if evicted else ''}")
            self.plan.evicted_on_worker = evicted.reason if evicted else ""
        elif slices.inherits(dispatch.workload) and not dispatch.has_job_on(worker):
            self._answer("Retry", f"The job was deleted on worker {name}")

    def _finish_like(self, finished: models.Condition) -> None:
        workload = self.dispatch.workload
        if self._passed(conditions.since(finished) + _SECONDS_FOR_THE_LAST_STATUS):
            outcome = conditions.FINISHED, True, finished.reason, finished.message
            now = self.dispatch.now
            ended = conditions.put(workload.status.conditions, *outcome, now=now, generation=workload.generation)
            self.plan.status["conditions"] = ended

    def _vacated(self, worker: workers.Worker) -> bool:
        dispatch = self.dispatch
        if not worker.connected:
            return self._passed(dispatch.gives_up_on(worker.last_contact))
        return dispatch.key in worker.contents.confirmed_absent and self._passed(dispatch.free_at(worker))

    def _reasons(self, nominated: tuple[str, ...]) -> str:
        dispatch = self.dispatch
        if dispatch.follows == ():
            return "Waiting until the first replica has a worker"
        reasons = ((name, dispatchers.reason(dispatch, dispatch.worker(name))) for name in dispatch.clusters or ())
        said = [f"Worker {name}: {' '.join(reason.split())[:_LONGEST_REASON]}" for name, reason in reasons if reason]
        return "\n".join(said) or ("Waiting for a worker to admit it" if nominated else "No worker is nominated")

    def _answer(
        self, verdict: Literal["Pending", "Ready", "Retry", "Rejected"], message: str, pause: int | None = None
    ) -> None:
        old, message = self.dispatch.state, message[: conditions.MESSAGE_LIMIT]
        if old and (old.state, old.message) != (verdict, message):
            self.plan.state = states.changed(old, verdict, message, self.dispatch.now, requeue_after_seconds=pause)

    def _passed(self, moment: float) -> bool:
        """If not, the Workload is looked at again then."""
        if moment > self.dispatch.now:
            self.plan.look_again_at = min(self.plan.look_again_at, moment)
        return moment <= self.dispatch.now


def _placed_by_worker(admission: models.Admission) -> models.Admission:
    assignments = tuple(
        msgspec.structs.replace(each, delayed_topology_request="Ready") if each.delayed_topology_request else each
        for each in admission.pod_set_assignments
    )
    return msgspec.structs.replace(admission, pod_set_assignments=assignments)
