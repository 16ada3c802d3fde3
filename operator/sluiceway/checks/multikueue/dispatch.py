"""One Workload of the manager, with all that its next steps depend on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sluiceway.api import conditions, config, models, records, slices, times
from sluiceway.checks.multikueue import adapters, copies, workers
from sluiceway.jobs import objects
from sluiceway.jobs.objects import Object


@dataclass(slots=True)
class Dispatch:
    workload: records.Workload
    requests: Mapping[str, int]
    state: models.AdmissionCheckState | None
    """None once its queue has lost the check."""
    clusters: Sequence[str] | None
    """None if the check has no MultiKueueConfig."""
    job: adapters.Adapter | None
    """None if there is no job of a kind that can be sent."""
    worker: Callable[[str], workers.Worker]
    others: Sequence[workers.Worker]
    """Every worker that is connected, listed or not."""
    settings: config.Configuration
    now: float
    follows: tuple[str, ...] | None = None
    """The worker of a LeaderWorkerSet's first replica, once it has one, or of the slice that this is to replace."""
    other_slices: Sequence[records.Workload] = ()
    """Of an elastic job."""

    @property
    def key(self) -> str:
        return self.workload.key

    @property
    def wants_to_run(self) -> bool:
        workload = self.workload
        return (
            bool(workload.is_true(conditions.QUOTA_RESERVED))
            and not copies.ended(workload)
            and (self.job is not None and not self.job.withdrawn)
            and (self.state is None or self.state.state in ("Pending", "Ready"))
        )

    @property
    def seeks_worker(self) -> bool:
        checks = self.workload.status.admission_checks
        return (
            self.wants_to_run
            and not self.workload.status.cluster_name
            and (self.state is not None and self.state.state == "Pending")
            and all(each.state == "Ready" for each in checks if each is not self.state)
        )

    def is_current(self, annotations: Mapping[str, str]) -> bool:
        """What Kueue has made bears no mark, and is taken over."""
        return annotations.get(copies.ATTEMPT) in (None, copies.attempt(self.workload))

    def copy_on(self, worker: workers.Worker) -> records.Workload | None:
        copy = worker.contents.copies.get(self.key)
        return copy if copy and self.is_current(copy.annotations) else None

    def jobs_on(self, worker: workers.Worker) -> list[Object]:
        """Of any attempt, and whether or not they are being deleted."""
        return [each.body for each in worker.contents.jobs.get(self.key, {}).values()]

    def current_jobs_on(self, worker: workers.Worker) -> list[Object]:
        return [each for each in self.jobs_on(worker) if self.is_current(objects.annotations(each))]

    def inherited_jobs_on(self, worker: workers.Worker) -> list[workers.RemoteJob]:
        """An elastic job that still names one of its earlier slices."""
        earlier = (other for other in self.other_slices if _is_replaced(other) or slices.replaces(self.workload, other))
        return [job for other in earlier for job in worker.contents.jobs.get(other.key, {}).values()]

    def has_job_on(self, worker: workers.Worker) -> bool:
        """For any of the job's slices."""
        return any(workload.key in worker.contents.jobs for workload in (self.workload, *self.other_slices))

    def is_handing_over_on(self, worker: workers.Worker) -> bool:
        """Whether a later slice takes the job over there. The worker finishes this one before the manager does."""
        copy = worker.contents.copies.get(self.key)
        if not (_is_replaced(self.workload) or (copy and _is_replaced(copy) and self.wants_to_run)):
            return False
        return any(
            slices.inherits(other)
            and not copies.ended(other)
            and worker.name in (other.status.cluster_name, *other.status.nominated_cluster_names)
            and (_is_replaced(self.workload) or slices.replaces(other, self.workload))
            for other in self.other_slices
        )

    def refusal_by(self, worker: workers.Worker) -> str:
        refusal = worker.contents.refusals.get(self.key)
        return refusal.message if refusal and refusal.attempt == copies.attempt(self.workload) else ""

    def gives_up_on(self, since: float) -> float:
        """When what has been out of reach since then counts as stopped."""
        waits = self.settings.sluiceway.multi_kueue.on_worker_lost == "Wait"
        return float("inf") if waits else since + self.settings.multi_kueue.worker_lost_timeout

    def free_at(self, worker: workers.Worker) -> float:
        """When no job of this Workload counts as running there. One on a dead node may never finish being deleted."""
        jobs = (*self.jobs_on(worker), *(job.body for job in self.inherited_jobs_on(worker)))
        stamps = (job["metadata"].get("deletionTimestamp") for job in jobs)
        return max((self.gives_up_on(times.seconds(at)) if at else float("inf") for at in stamps), default=0.0)


def _is_replaced(workload: records.Workload) -> bool:
    finished = workload.is_true(conditions.FINISHED)
    return finished is not None and finished.reason == slices.REPLACED
