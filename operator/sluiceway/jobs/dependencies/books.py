"""Who waits for which name, and who has yet to be told how the job of that name has ended.

A *waiter* is a job, or a Workload that has none, with a dependency that its own record does not show as met.
"""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import msgspec

from sluiceway.api import conditions, controls, dependencies, job_names, names, records, resources, times
from sluiceway.api.dependencies import Dependency, Outcome
from sluiceway.jobs import objects, plans, settings
from sluiceway.jobs.dependencies import outcomes
from sluiceway.jobs.objects import Object

MISSING_AFTER_SECONDS = 5  # one `kubectl apply` may create the earlier job last

_WORKLOAD = "workload/"


class Name(msgspec.Struct, frozen=True, gc=False):
    namespace: str
    job: str


Key = Name | str
"""What a look is about: the job that has a name, or the waiter that has a UID."""


class Cluster(Protocol):
    @property
    def settings(self) -> settings.Settings: ...
    @property
    def now(self) -> float: ...

    def named(self, namespace: str, name: str) -> records.Workload | None: ...
    def with_uid(self, uid: str) -> records.Workload | None: ...
    def owned_by(self, owner_uid: str) -> Sequence[records.Workload]: ...


class _Ending(msgspec.Struct, frozen=True, gc=False):
    uid: str
    outcome: Outcome | None
    deleted_at: float  # it is of an earlier run to the waiters that were created after that
    cancelled: bool = False


class Departure(msgspec.Struct, frozen=True, gc=False):
    """Of a job with no finalizer. A watch says the same of one that is deleted and one that loses its queue label."""

    resource: resources.Resource
    name: str
    uid: str
    at: float


class _Awaited(msgspec.Struct, gc=False):
    waiters: dict[str, None] = msgspec.field(default_factory=dict)
    untold: dict[str, None] = msgspec.field(default_factory=dict)  # those whose record may not follow from `ending`
    ending: _Ending | None = None  # None if nothing has the name
    is_stale: bool = True
    departure: Departure | None = None


class _Waiter(msgspec.Struct, frozen=True, gc=False):
    namespace: str
    created: float
    after: tuple[Dependency, ...]

    @property
    def awaits(self) -> set[Name]:
        return {Name(self.namespace, dependency.job) for dependency in self.after if not dependency.is_met}


class Books:
    def __init__(
        self, cluster: Cluster, job_with: Callable[[str], Object | None], wake: Callable[[list[Key]], None]
    ) -> None:
        """`wake` hears what needs a look. Each write that a look plans leads to another, through what is observed."""
        self._cluster = cluster
        self._job_with = job_with
        self._wake = wake
        self._resources = {(resource.group, resource.kind): resource for resource in cluster.settings.queued}
        self._waiters: dict[str, _Waiter] = {}
        self._awaited: dict[Name, _Awaited] = {}
        self._kept: set[Name] = set()  # by the finalizer
        self._name_of: dict[str, Name] = {}
        self._uids_of: dict[Name, tuple[str, ...]] = {}  # a new job can be seen before its namesake's deletion

    def all_keys(self) -> list[Key]:
        return [*self._awaited, *self._kept, *self._waiters]

    # What is stored

    def job_changed(self, job: Object) -> None:
        metadata = job["metadata"]
        uid = metadata["uid"]
        if uid not in self._name_of:
            name = Name(sys.intern(metadata["namespace"]), job_names.of(job["kind"], metadata["name"]))
            self._name_of[uid] = name
            self._uids_of[name] = (*self._uids_of.get(name, ()), uid)
        self._note_finalizers(self._name_of[uid], metadata.get("finalizers") or ())
        said = controls.read(objects.annotations(job))
        after = said.after if said and not objects.deleting(job) else ()
        if after or uid in self._waiters:
            self._put(uid, _Waiter(metadata["namespace"], times.seconds(metadata["creationTimestamp"]), after))

    def job_departed(self, job: Object) -> None:
        """Call before `job_going`, and only for a watch's event: a job that a list lacks may have ended unseen."""
        metadata = job["metadata"]
        name = self._name_of.get(metadata["uid"])
        if name in self._awaited and not metadata.get("finalizers"):
            departure = Departure(self._resource(job), metadata["name"], metadata["uid"], self._cluster.now)
            self._awaited[name].departure = departure

    def departure(self, name: Name) -> Departure | None:
        """What only the API server can settle."""
        return self._awaited[name].departure if name in self._awaited else None

    def settle(self, name: Name, departure: Departure, *, is_stored: bool) -> None:
        if self.departure(name) != departure:
            return
        awaited = self._refresh(name)
        awaited.departure = None
        if awaited.ending is None and not is_stored:
            awaited.ending = _Ending(departure.uid, Outcome.DELETED, departure.at)
            self._tell_all(name)

    def job_going(self, uid: str) -> None:
        """Call while it can still be read, so that an end is not lost for want of a finalizer."""
        name = self._name_of.pop(uid)
        if name in self._awaited:
            self._refresh(name)
        if others := tuple(other for other in self._uids_of.pop(name) if other != uid):
            self._uids_of[name] = others
            self._touch(name)
        else:
            self._note_finalizers(name, ())
        self._put(uid, None)

    def workload_changed(self, workload: records.Workload, *, has_job: bool) -> None:
        """Also for one that is gone."""
        if not (self._awaited or self._kept or workload.controls or names.AWAITED_FINALIZER in workload.finalizers):
            return
        name = Name(workload.namespace, _WORKLOAD + workload.name)
        present = self._workload(name)
        self._note_finalizers(name, present.finalizers if present else ())
        for owner in workload.owners:
            if owner.controller and owner.uid in self._name_of:
                self._touch(self._name_of[owner.uid])
        is_over = workload.deleting or workload.is_true(conditions.FINISHED) or not self._cluster.with_uid(workload.uid)
        after = workload.controls.after if workload.controls and not (has_job or is_over) else ()
        self._put(workload.uid, _Waiter(workload.namespace, workload.created, after))

    # The next writes

    def plan(self, key: Key) -> plans.Plan:
        plan = plans.Plan()
        if isinstance(key, Name):
            self._keep_or_let_go(plan, key)
        elif key in self._waiters:
            self._tell(plan, key)
        return plan

    def _keep_or_let_go(self, plan: plans.Plan, name: Name) -> None:
        awaited = self._refresh(name) if name in self._awaited else _Awaited()
        has_ended = awaited.ending is not None and awaited.ending.outcome is not None
        may_add = bool(awaited.waiters) and not has_ended

        def revised(finalizers: Sequence[str], *, deleting: bool) -> list[str]:
            if names.AWAITED_FINALIZER not in finalizers:
                return [*finalizers, names.AWAITED_FINALIZER] if may_add and not deleting else list(finalizers)
            return [other for other in finalizers if other != names.AWAITED_FINALIZER or may_add or awaited.untold]

        if workload := self._workload(name):
            if (wanted := revised(workload.finalizers, deleting=workload.deleting)) != list(workload.finalizers):
                plan.patch_workload(workload, {"metadata": {"finalizers": wanted}})
        elif job := self._job(name):
            present = job["metadata"].get("finalizers") or []
            if (wanted := revised(present, deleting=objects.deleting(job))) != present:
                plan.patch(self._resource(job), job, job | {"metadata": job["metadata"] | {"finalizers": wanted}})
        elif not awaited.untold:
            awaited.ending = None

    def _tell(self, plan: plans.Plan, uid: str) -> None:
        waiter = self._waiters[uid]
        recorded = {dependency.job: dependency.outcome for dependency in waiter.after}
        wanted = {dependency.job: self._outcome(plan, waiter, dependency) for dependency in waiter.after}
        if wanted == recorded:
            for name in waiter.awaits:
                self._note_told(name, uid)
        elif job := self._job_with(uid):
            told = objects.copy(job)
            objects.set_annotation(told, names.EARLIER_JOBS, dependencies.record(wanted))
            plan.patch(self._resource(job), job, told)
        elif workload := self._cluster.with_uid(uid):
            said = {names.EARLIER_JOBS: dependencies.record(wanted)}
            annotations = controls.changes(workload.controls, said, self._cluster.now)
            plan.patch_workload(workload, {"metadata": {"annotations": annotations}})

    def _outcome(self, plan: plans.Plan, waiter: _Waiter, dependency: Dependency) -> Outcome | None:
        """What is met stays met. Any other outcome stands until another job takes the name."""
        if dependency.is_met:
            return dependency.outcome
        ending = self._refresh(Name(waiter.namespace, dependency.job)).ending
        if ending and ending.deleted_at >= waiter.created:
            return ending.outcome
        if dependency.outcome or self._cluster.now >= waiter.created + MISSING_AFTER_SECONDS:
            return dependency.outcome or Outcome.NOT_FOUND
        plan.wake(waiter.created + MISSING_AFTER_SECONDS)
        return None

    # The books

    def _put(self, uid: str, new: _Waiter | None) -> None:
        old = self._waiters.pop(uid, None)
        before = old.awaits if old else set()
        after = new.awaits if new else set()
        if new and after:
            self._waiters[uid] = new
        for name in before - after:
            del self._awaited[name].waiters[uid]
            self._note_told(name, uid)
            if not self._awaited[name].waiters:
                del self._awaited[name]
                self._wake([name])
        for name in after - before:
            awaited = self._awaited.get(name) or self._awaited.setdefault(name, _Awaited())
            awaited.waiters[uid] = awaited.untold[uid] = None
            if len(awaited.waiters) == 1:
                self._wake([name])
        if after and new != old:
            self._wake([uid])

    def _note_told(self, name: Name, uid: str) -> None:
        untold = self._awaited[name].untold
        if uid in untold:
            del untold[uid]
            if not untold:
                self._wake([name])

    def _note_finalizers(self, name: Name, finalizers: Iterable[str]) -> None:
        if names.AWAITED_FINALIZER in finalizers:
            self._kept.add(name)
        else:
            self._kept.discard(name)
        self._touch(name)

    def _touch(self, name: Name) -> None:
        if name in self._awaited:
            self._awaited[name].is_stale = True
        if name in self._awaited or name in self._kept:
            self._wake([name])

    def _refresh(self, name: Name) -> _Awaited:
        awaited = self._awaited[name]
        if awaited.is_stale:
            awaited.is_stale = False
            before = awaited.ending
            awaited.ending = self._ending(name, before)
            if _gist(awaited.ending) != _gist(before):
                self._tell_all(name)
        return awaited

    def _tell_all(self, name: Name) -> None:
        awaited = self._awaited[name]
        awaited.untold = awaited.waiters.copy()
        self._wake([name, *awaited.waiters])

    def _ending(self, name: Name, before: _Ending | None) -> _Ending | None:
        if workload := self._workload(name):
            deleted_at = workload.deleted_at if workload.deleting else math.inf
            return _Ending(workload.uid, outcomes.of_workload(workload), deleted_at)
        if job := self._job(name):
            chosen = self._cluster.settings
            uid = job["metadata"]["uid"]
            cancelled = bool(before and before.uid == uid and before.cancelled) or outcomes.was_cancelled(chosen, job)
            outcome = outcomes.of_job(chosen, job, self._cluster.owned_by(uid), cancelled=cancelled)
            return _Ending(uid, outcome, outcomes.deleted_at(job), cancelled)
        if before and (before.outcome or before.cancelled):
            return _Ending(before.uid, before.outcome or Outcome.DELETED, min(before.deleted_at, self._cluster.now))
        return None

    def _workload(self, name: Name) -> records.Workload | None:
        if not name.job.startswith(_WORKLOAD):
            return None
        return self._cluster.named(name.namespace, name.job.removeprefix(_WORKLOAD))

    def _job(self, name: Name) -> Object | None:
        found = filter(None, map(self._job_with, self._uids_of.get(name, ())))
        return max(found, key=lambda job: int(job["metadata"]["resourceVersion"]), default=None)

    def _resource(self, job: Object) -> resources.Resource:
        return self._resources[settings.group_kind(job)]


def _gist(ending: _Ending | None) -> object:
    return ending and (ending.uid, ending.outcome)
