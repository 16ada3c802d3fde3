"""What a batch/v1 Job needs beyond its description: partial admission, finished indexes, a locked template."""

from collections.abc import Iterator, Mapping

from sluiceway.api import grace_periods, times
from sluiceway.jobs import keys, objects, templates
from sluiceway.jobs.kinds import kind
from sluiceway.jobs.objects import Object, Unreadable

_HAD_MANAGED_BY = "sluiceway.dev/had-managed-by"


class Job(kind.Kind):
    controller_labels = (
        "job-name",
        "controller-uid",
        "batch.kubernetes.io/job-name",
        "batch.kubernetes.io/controller-uid",
    )
    restores_while_running = False
    patches_status = True

    def _slots(self, job: Object) -> Iterator[kind.Slot]:
        minimum = objects.annotations(job).get(keys.MIN_PARALLELISM)
        for slot in super()._slots(job):
            slot.uncapped_count = None  # `completions` has always bounded it
            if minimum is not None:
                slot.min_count = objects.positive(minimum, keys.MIN_PARALLELISM)
            yield slot

    def check(self, job: Object) -> None:
        (slot,), spec = self.slots(job), job["spec"]
        # A Job admitted at its minimum runs with exactly that parallelism.
        if slot.min_count and slot.min_count > slot.count - (0 if templates.started(slot.template) else 1):
            raise Unreadable(f"{keys.MIN_PARALLELISM} must be less than the Job's {slot.count} pods")
        if _completions_follow(job) and not (_indexed(job) and spec.get("completions") == spec.get("parallelism")):
            raise Unreadable(
                f"{keys.COMPLETIONS_EQUAL_PARALLELISM} needs an Indexed Job whose completions equal its parallelism"
            )

    def check_update(self, old: Object, new: Object) -> None:
        resized = old["spec"].get("parallelism") != new["spec"].get("parallelism")
        if resized and keys.MIN_PARALLELISM in objects.annotations(old) and not self.suspended(old):
            raise Unreadable(f"spec.parallelism cannot change while a Job with {keys.MIN_PARALLELISM} is running")

    def leave_to_a_worker(self, job: Object) -> None:
        super().leave_to_a_worker(job)
        objects.set_annotation(job, _HAD_MANAGED_BY, "true" if self.runs_on_a_worker(job) else None)

    def is_ending(self, job: Object) -> bool:
        return _verdict(job) is not None

    def unblock_stop(self, job: Object) -> Object | None:
        """The API server lets no Job finish without a start time, which unlocking its template has cleared."""
        verdict = _verdict(job)
        if verdict is None or job["status"].get("startTime") or self.runs_on_a_worker(job):
            return None
        return {"status": {"startTime": verdict.get("lastTransitionTime") or job["metadata"]["creationTimestamp"]}}

    def acknowledges_stop(self, job: Object) -> bool:
        return objects.condition(job, "Suspended") is not None

    def vouches_for_pods(self, job: Object) -> bool:
        return objects.condition(job, "Complete") is not None and not job["status"].get("terminating")

    def exiting_until(self, job: Object) -> float:
        suspension = objects.condition(job, "Suspended")
        if not (suspension and job["status"].get("terminating")):
            return 0.0
        grace = grace_periods.of_pod(job["spec"]["template"]["spec"])
        return times.seconds(suspension.get("lastTransitionTime")) + grace + grace_periods.EXIT_SLACK_SECONDS

    def ready(self, job: Object) -> bool:
        return self.ready_with(job, {})

    def ready_with(self, job: Object, counts: Mapping[str, int]) -> bool:
        (slot,) = self.slots(job)
        status = job.get("status") or {}
        uncounted = objects.get(status, ("uncountedTerminatedPods", "succeeded")) or ()
        return bool(
            status.get("ready", 0) + _done(job) + len(uncounted) >= min(slot.count, counts.get(slot.name, slot.count))
        )

    def still_needed(self, job: Object) -> dict[str, int]:
        spec, done = job["spec"], _done(job)
        return {"main": max(0, spec.get("completions", spec.get("parallelism", 1)) - done)} if done else {}

    def resize(self, job: Object, counts: Mapping[str, int]) -> None:
        (slot,) = self.slots(job)
        count = counts.get(slot.name, slot.count)
        if slot.min_count and count != slot.count:
            job["spec"]["parallelism"] = count
            if _completions_follow(job):
                job["spec"]["completions"] = count

    def unlock_templates(self, job: Object) -> Object | None:
        return {"status": {"startTime": None}} if objects.get(job, ("status", "startTime")) else None


def lost_managed_by(job: Object) -> bool:
    """Whether the API server dropped the field after the webhook had set it, as it does without its feature gate."""
    return _HAD_MANAGED_BY in objects.annotations(job) and "managedBy" not in job["spec"]


def _verdict(job: Object) -> Object | None:
    return objects.condition(job, "SuccessCriteriaMet") or objects.condition(job, "FailureTarget")


def _indexed(job: Object) -> bool:
    return bool(job["spec"].get("completionMode") == "Indexed")


def _completions_follow(job: Object) -> bool:
    return objects.annotations(job).get(keys.COMPLETIONS_EQUAL_PARALLELISM) == "true"


def _done(job: Object) -> int:
    """Completions that will never run again."""
    status = job.get("status") or {}
    if not _indexed(job):
        return int(status.get("succeeded", 0))
    listed = f"{status.get('completedIndexes', '')},{status.get('failedIndexes', '')}"
    spans = sorted((int(span.partition("-")[0]), int(span.rpartition("-")[2])) for span in listed.split(",") if span)
    done = counted_to = 0
    for first, last in spans:
        end = min(last + 1, job["spec"]["completions"])
        done += max(0, end - max(first, counted_to))
        counted_to = max(counted_to, end)
    return done
