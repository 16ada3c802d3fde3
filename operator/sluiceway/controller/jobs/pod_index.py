"""The started Pods, found by the Workload on whose quota they run."""

from collections.abc import Iterable

from sluiceway.api import records
from sluiceway.jobs import plans, started_pods

Key = tuple[str, str] | str
"""A Workload's namespace and name or, for a Pod that names none, its controller's UID."""


def key_of(pod: started_pods.Pod) -> Key:
    return (pod.namespace, pod.workload) if pod.workload or not pod.owner else pod.owner.uid


class PodIndex:
    def __init__(self) -> None:
        self.by_uid: dict[str, started_pods.Pod] = {}
        self._by_key: dict[Key, dict[str, started_pods.Pod]] = {}
        self._parents: dict[Key, dict[str, started_pods.Owner | None]] = {}

    def put(self, uid: str, pod: started_pods.Pod | None) -> set[Key]:
        """None removes it. Returns the keys whose Pods changed."""
        old = self.by_uid.get(uid)
        if old == pod:
            return set()
        if pod:
            self.by_uid[uid] = self._by_key.setdefault(key_of(pod), {})[uid] = pod
        else:
            del self.by_uid[uid]
        if old and (pod is None or key_of(pod) != key_of(old)):
            key = key_of(old)
            del self._by_key[key][uid]
            if not self._by_key[key]:
                del self._by_key[key]
                self._parents.pop(key, None)
        return {key_of(each) for each in (old, pod) if each}

    def all_keys(self) -> Iterable[Key]:
        return self._by_key.keys()

    def any_of(self, workload: records.Workload) -> bool:
        """Whether some Pod names it."""
        return (workload.namespace, workload.name) in self._by_key

    def of(self, workload: records.Workload) -> list[started_pods.Pod]:
        keys = (workload.namespace, workload.name), plans.job_uid(workload)
        return self.among((pod for key in keys for pod in self._by_key.get(key, {}).values()), workload)

    def among(self, pods: Iterable[started_pods.Pod], workload: records.Workload) -> list[started_pods.Pod]:
        """A copy of a started job carries the marks of the original, and its Pods are not the original's."""
        key, job = (workload.namespace, workload.name), plans.job_uid(workload)
        parents = self._parents.get(key, {})
        kinds = {owner.kind.lower() for owner in workload.owners} or {workload.name.partition("-")[0]}

        def of_a_copy(owner: started_pods.Owner | None) -> bool:
            return owner is not None and owner.uid != job and owner.kind.lower() in kinds

        return [
            pod
            for pod in pods
            if key_of(pod) in (key, job)
            and not (pod.owner and (of_a_copy(pod.owner) or of_a_copy(parents.get(pod.owner.uid))))
        ]

    def knows_parent(self, workload: records.Workload, child_uid: str) -> bool:
        return child_uid in self._parents.get((workload.namespace, workload.name), ())

    def note_parent(self, workload: records.Workload, child_uid: str, parent: started_pods.Owner | None) -> None:
        """The controller of a Job or a RayCluster whose Pods name this Workload."""
        if (key := (workload.namespace, workload.name)) in self._by_key:
            self._parents.setdefault(key, {})[child_uid] = parent
