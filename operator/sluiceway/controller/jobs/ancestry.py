"""Whether an object is the child of a queued job, whom it counts for, and whether its owner can be believed."""

import collections
import re
import time
from typing import Any, NamedTuple

from sluiceway.api import names, resources
from sluiceway.controller.jobs import store
from sluiceway.jobs import keys, objects, settings
from sluiceway.jobs.kinds import kind, leader_worker_set, ray
from sluiceway.jobs.objects import Object
from sluiceway.kube import client

MAX_DEPTH = 10
_REMEMBER_SECONDS = 30
_REMEMBER_ENTRIES = 4096
_BETWEEN_POD_AND_JOB = {
    (each.group, each.kind): each
    for each in (settings.REPLICA_SETS, settings.DEPLOYMENTS, settings.STATEFUL_SETS, resources.PODS)
}
_NAME = re.compile(r"[a-z0-9][-a-z0-9.]*")  # a mutating webhook sees labels before they are validated
_ACCESS_REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews"


class _Link(NamedTuple):
    queued: bool
    owner: Object | None
    submitter: str = ""


class Ancestry:
    def __init__(self, chosen: settings.Settings, known: store.Store, reader: client.Client) -> None:
        self._settings = chosen
        self._store = known
        self._client = reader
        self._between = _BETWEEN_POD_AND_JOB | {(each.group, each.kind): each for each in chosen.pod_parents}
        self._between |= {name: each.resource for name, each in kind.children_of(chosen.kinds.values()).items()}
        self._owners = {(each.group, each.kind): each for each in chosen.owners}
        self._external: dict[settings.GroupKind, resources.Resource] = {}
        self._memory: collections.OrderedDict[object, tuple[float, Any]] = collections.OrderedDict()

    async def queued_ancestor(self, body: Object) -> str:
        """The UID of the topmost queued job among the object's controllers, or ""."""
        topmost, owner = "", objects.controller(body)
        through_apps = _has_go_betweens(body)
        for _ in range(MAX_DEPTH):
            if owner is None or not (resource := await self._resource(owner, through_apps)):
                break
            link = await self._link(resource, body["metadata"]["namespace"], owner)
            topmost, owner = owner["uid"] if link.queued else topmost, link.owner
        return topmost

    async def deployment_uid(self, pod: Object) -> str | None:
        owner = objects.controller(pod)
        if owner is None or settings.group_kind(owner) != ("apps", "ReplicaSet"):
            return None
        above = (await self._link(settings.REPLICA_SETS, pod["metadata"]["namespace"], owner)).owner
        return str(above["uid"]) if above and settings.group_kind(above) == ("apps", "Deployment") else None

    async def submitter(self, user: Object, body: Object) -> str:
        """Whom a new object counts for: its creator, or where that is its owner's controller, the owner's submitter."""
        owner, namespace = objects.controller(body), body["metadata"]["namespace"]
        if owner and (resource := self._owners.get(settings.group_kind(owner))):
            believed = await self.writes_status(user, resource, namespace)
        else:
            believed = await self.is_owners_controller(user, body)
        for _ in range(MAX_DEPTH if believed else 0):
            if owner is None:
                break
            named = self._owners.get(settings.group_kind(owner))
            if not (resource := named or await self._resource(owner, _has_go_betweens(body))):
                break
            _, owner, submitter = await self._link(resource, namespace, owner)
            if submitter:
                return submitter
        return str(user["username"])

    async def is_owners_controller(self, user: Object, body: Object) -> bool:
        """Controllers write the status of what they control, and those who submit jobs may not."""
        owner, namespace = objects.controller(body), body["metadata"]["namespace"]
        if owner is None or not (resource := await self._resource(owner, _has_go_betweens(body))):
            return False
        if resource == resources.PODS and body["kind"] == "StatefulSet":  # a leader's workers
            resource = leader_worker_set.RESOURCE
        elif resource == resources.PODS:
            return await self._is_spark_driver(user, body)
        return await self.writes_status(user, resource, namespace)

    async def _is_spark_driver(self, user: Object, executor: Object) -> bool:
        """A driver makes its executors itself, with a token that is bound to its Pod."""
        owner, job = objects.controller(executor), self._store.get(await self.queued_ancestor(executor))
        bound_to = objects.get(user, ("extra", "authentication.kubernetes.io/pod-uid"))
        return bool(owner and job and job["kind"] == "SparkApplication" and bound_to == [owner["uid"]])

    async def leader_worker_set_of(self, user: Object, pod: Object) -> Object | None:
        """The set that the Pod names, unless somebody other than a controller made the Pod."""
        namespace, name = pod["metadata"]["namespace"], objects.labels(pod).get(leader_worker_set.SET_NAME, "")
        if not (_NAME.fullmatch(name) and await self.is_owners_controller(user, pod)):
            return None
        known = self._store.leader_worker_set(namespace, name)
        return known or await self._client.get(leader_worker_set.RESOURCE, namespace, name)

    async def writes_status(self, user: Object, resource: resources.Resource, namespace: str) -> bool:
        question = user.get("username"), tuple(user.get("groups") or ()), namespace, resource
        if (allowed := self._recall(question)) is None:
            allowed = await self._may(user, "update", namespace, resource)
            allowed = allowed or await self._may(user, "patch", namespace, resource)
            self._remember(question, allowed)
        return bool(allowed)

    async def is_administrator(self, user: Object, namespace: str) -> bool:
        """Whoever may edit Workloads can hold a job or change its limit there anyway."""
        return await self._may(user, "patch", namespace, resources.WORKLOADS, part="")

    async def _may(
        self, user: Object, verb: str, namespace: str, resource: resources.Resource, part: str = "status"
    ) -> bool:
        what = {"namespace": namespace, "group": resource.group, "resource": resource.plural, "subresource": part}
        spec = {key: user.get(key) for key in ("groups", "uid", "extra")} | {"user": user.get("username")}
        review = {"spec": spec | {"resourceAttributes": what | {"verb": verb}}}
        return bool((await self._client.request("POST", _ACCESS_REVIEWS, review))["status"]["allowed"])

    async def _link(self, resource: resources.Resource, namespace: str, reference: Object) -> _Link:
        uid, group_kind = reference["uid"], settings.group_kind(reference)
        body = self._store.get(uid)
        if body is None:
            if (remembered := self._recall(uid)) is not None:
                return _Link(*remembered)
            body = await self._client.get(resource, namespace, reference["name"])
        can_be_queued = self._settings.can_own_workload(group_kind)
        if body is None or body["metadata"]["uid"] != uid:
            return _Link(can_be_queued, None)  # the child is about to be collected, and is not worth queueing
        enabled = self._settings.kinds.get(group_kind)
        queued = can_be_queued and self._settings.selects(body) and not (enabled and enabled.ignored(body))
        notes = objects.annotations(body)
        # On any other object, whoever made it could have written any name.
        stamped = group_kind in self._owners or (resource in self._settings.queued and self._settings.queues(body))
        owner = None if keys.OWNER_UNVERIFIED in notes else objects.controller(body)
        link = _Link(queued, owner, notes.get(names.SUBMITTER, "") if stamped else "")
        if not (enabled and queued):  # the watch knows those, and knows when they change
            self._remember(uid, link)
        return link

    async def _resource(self, reference: Object, through_apps: bool) -> resources.Resource | None:
        group_kind = settings.group_kind(reference)
        if enabled := self._settings.kinds.get(group_kind):
            return enabled.resource
        if group_kind not in self._settings.external:
            return self._between.get(group_kind) if through_apps else None
        if group_kind not in self._external:
            group, version = group_kind[0], self._settings.external[group_kind]
            for served in (await self._client.request("GET", f"/apis/{group}/{version}"))["resources"]:
                if served["kind"] == reference["kind"] and "/" not in served["name"]:
                    found = resources.Resource(group, version, served["name"], served["kind"], served["namespaced"])
                    self._external[group_kind] = found
        return self._external.get(group_kind)

    def _recall(self, question: object) -> Any:
        until, answer = self._memory.get(question, (0.0, None))
        return answer if time.monotonic() < until else None

    def _remember(self, question: object, answer: object) -> None:
        self._memory[question] = time.monotonic() + _REMEMBER_SECONDS, answer
        self._memory.move_to_end(question)
        if len(self._memory) > _REMEMBER_ENTRIES:
            self._memory.popitem(last=False)


def _has_go_betweens(body: Object) -> bool:
    """Whether the way up to its job may lead through kinds that are not enabled themselves."""
    return body["kind"] in ("Pod", "StatefulSet") or ray.is_cleanup_job(body)
