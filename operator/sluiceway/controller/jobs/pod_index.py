"""The started Pods, found by the Workload on whose quota they run."""

import time
from collections.abc import Collection, Iterable

import msgspec

from sluiceway.api import records, slices
from sluiceway.jobs import plans, started_pods

Key = tuple[str, str] | str
"""A Workload's namespace and name or, for a Pod that names none, its controller's UID."""


def keys_of(pod: started_pods.Pod | None) -> set[Key]:
    if pod is None:
        return set()
    key: Key = (pod.namespace, pod.workload) if pod.workload or not pod.owner else pod.owner.uid
    return {key, (pod.namespace, pod.first_slice)} if pod.first_slice else {key}


def _key(workload: records.Workload) -> Key:
    return workload.namespace, slices.first_name(workload)


class PodIndex:
    def __init__(self, starts_sent: dict[str, str] | None = None) -> None:
        self._starts_sent = {} if starts_sent is None else starts_sent
        self.listed = False
        self.behind_until = 0.0  # on the monotonic clock
        self.by_uid: dict[str, started_pods.Pod] = {}
        self._by_key: dict[Key, dict[str, started_pods.Pod]] = {}
        self._parents: dict[Key, dict[str, started_pods.Owner | None]] = {}

    @property
    def is_current(self) -> bool:
        return self.listed and time.monotonic() >= self.behind_until

    def put(self, uid: str, pod: started_pods.Pod | None) -> set[Key]:
        """None removes it. Returns the keys whose Pods changed."""
        old = self.by_uid.get(uid)
        if old == pod:
            return set()
        if old and (old.gated or old.held):
            self._starts_sent.pop(uid, None)  # that was for the version before
        before, after = keys_of(old), keys_of(pod)
        if pod:
            for key in after:
                self.by_uid[uid] = self._by_key.setdefault(key, {})[uid] = pod
        else:
            del self.by_uid[uid]
        for key in before - after:
            del self._by_key[key][uid]
            if not self._by_key[key]:
                del self._by_key[key]
                self._parents.pop(key, None)
        return before | after

    def note_passed(self, uid: str) -> None:
        """Its gate was taken off at the version that the watch had brought, so no later event shows it gated."""
        pod = self.by_uid.get(uid)
        if pod and (pod.gated or pod.held):  # it has one of these gates at most
            self.put(uid, msgspec.structs.replace(pod, gated=None, held=None))

    def all_keys(self) -> Collection[Key]:
        return self._by_key.keys()

    def any_of(self, workload: records.Workload) -> bool:
        """Whether some Pod names it."""
        return _key(workload) in self._by_key

    def of(self, workload: records.Workload) -> list[started_pods.Pod]:
        found = self._by_key.get(_key(workload), {}) | self._by_key.get(plans.job_uid(workload), {})
        return self.among(found.values(), workload)

    def among(self, pods: Iterable[started_pods.Pod], workload: records.Workload) -> list[started_pods.Pod]:
        own_keys = _key(workload), plans.job_uid(workload)
        marked = [pod for pod in pods if not keys_of(pod).isdisjoint(own_keys)]
        copies = {owner for owner in {pod.owner for pod in marked} if self.is_of_a_copy(workload, owner)}
        return [pod for pod in marked if pod.owner not in copies] if copies else marked

    def is_of_a_copy(self, workload: records.Workload, owner: started_pods.Owner | None) -> bool:
        """A copy of a started job carries the marks of the original, and its Pods are not the original's."""
        if owner is None:
            return False
        job = plans.job_uid(workload)
        kinds = {named.kind.lower() for named in workload.owners} or {workload.name.partition("-")[0]}
        parent = self._parents.get(_key(workload), {}).get(owner.uid)
        return any(above and above.uid != job and above.kind.lower() in kinds for above in (owner, parent))

    def knows_parent(self, workload: records.Workload, child_uid: str) -> bool:
        return child_uid in self._parents.get(_key(workload), ())

    def note_parent(self, workload: records.Workload, child_uid: str, parent: started_pods.Owner | None) -> None:
        """The controller of a Job or a RayCluster whose Pods name this Workload."""
        if (key := _key(workload)) in self._by_key:
            self._parents.setdefault(key, {})[child_uid] = parent
