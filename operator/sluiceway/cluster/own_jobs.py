"""Finding the jobs that a command is about, by name or by label, with the user's own rights."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sluiceway.api import conditions, job_names, names, nearest, records, resources
from sluiceway.api.dependencies import Outcome
from sluiceway.cluster import targets
from sluiceway.cluster.targets import BUILT_IN, KINDS, Target
from sluiceway.jobs import objects, settings
from sluiceway.jobs.dependencies import outcomes
from sluiceway.jobs.pods import pods
from sluiceway.kube.blocking import connection
from sluiceway.kube.blocking.connection import Body, Failure

_NAME = re.compile(r"[a-z0-9][-a-z0-9.]{0,252}")
_MOST_UIDS_IN_A_QUERY = 20


@dataclass(frozen=True)
class Job:
    name: str  # as kubectl writes it
    resource: resources.Resource
    bodies: list[Body]  # the job itself, or the Pods of a group
    workloads: list[records.Workload]

    @property
    def is_group(self) -> bool:
        return self.resource == resources.PODS and bool(pods.group_name(self.bodies[0]))

    @property
    def outcome(self) -> Outcome | None:
        if self.is_group:
            return outcomes.of_workloads(self.workloads)
        (body,) = self.bodies
        return outcomes.of_job(BUILT_IN, body, self.workloads, cancelled=outcomes.was_cancelled(BUILT_IN, body))

    @property
    def unfinished(self) -> list[records.Workload]:
        return [workload for workload in self.workloads if not workload.is_true(conditions.FINISHED)]

    @property
    def running(self) -> list[records.Workload]:
        admitted = (workload for workload in self.unfinished if workload.is_true(conditions.ADMITTED))
        return [workload for workload in admitted if not workload.is_true(conditions.EVICTED)]


class Finder:
    def __init__(self, cluster: connection.Connection, namespace: str | None) -> None:
        self.cluster = cluster
        self.namespace = namespace or cluster.namespace
        self._served: dict[str, resources.Resource] = {}
        self._owned: dict[str, list[records.Workload]] = {}
        if not _NAME.fullmatch(self.namespace):
            raise Failure(f"{self.namespace[:80]!r} is not the name of a namespace")

    def named(self, wanted: Sequence[Target], missing: dict[Target, Failure] | None = None) -> list[Job]:
        """One that does not exist stops the command, or else is put into `missing`."""
        bodies = []
        for target in wanted:
            try:
                bodies.append(self._get(*target) if target.kind else self._get_any(target.name))
            except Failure as failure:
                if failure.status != 404 or missing is None:
                    raise
                missing[target] = failure
        if not bodies:
            return []
        uids = [body["metadata"]["uid"] for body in bodies]
        has_label = len(uids) <= _MOST_UIDS_IN_A_QUERY and all(body["kind"] != "Pod" for body in bodies)
        self._read_workloads(f"{names.JOB_UID} in ({','.join(uids)})" if has_label else "")
        for body in bodies:
            if why := self._why_not_queued(body):
                raise Failure(f"{_name_of(body)} {why}")
        return self._jobs(bodies)

    def selected(self, selector: str) -> list[Job]:
        """Only the kinds that have Workloads here are looked at, and batch Jobs."""
        workloads = self._read_workloads("")
        owners = {job_names.kind_of(owner.kind) for workload in workloads for owner in workload.owners}
        bodies = []
        for kind in sorted(owners | {"job"}):
            resource = self._resource(kind)
            try:
                bodies += self.cluster.list(resource, self.namespace, labelSelector=selector)[0]
            except Failure as failure:
                if failure.status != 403 or resource == resources.JOBS:
                    raise
        return self._jobs(body for body in bodies if not self._why_not_queued(body))

    def _get(self, kind: str, name: str) -> Body:
        if not _NAME.fullmatch(name):
            raise Failure(f"{name[:80]!r} is not a name: write one as in job/train")
        resource = self._resource(kind)
        body = self.cluster.get(resource, self.namespace, name)
        if resource != resources.WORKLOADS:
            return body
        for owner in records.workload(body).owners:
            try:
                return self._get(owner.kind, owner.name)
            except Failure as failure:
                if failure.status != 404:
                    raise
        raise Failure(f"workload/{name} has no job", 404)

    def _get_any(self, name: str) -> Body:
        """A Workload's name, or that of a job of whichever kind."""
        workloads = list(map(records.workload, self.cluster.list(resources.WORKLOADS, self.namespace)[0]))
        kinds = {owner.kind.lower() for workload in workloads for owner in workload.owners if owner.name == name}
        if len(kinds) > 1:
            raise Failure(
                f"say which is meant: {' or '.join(f'{self.namespace}/{kind}/{name}' for kind in sorted(kinds))}"
            )
        is_workload = any(workload.name == name for workload in workloads)
        return self._get(next(iter(kinds), "workload" if is_workload else "job"), name)

    def _resource(self, word: str) -> resources.Resource:
        kind = job_names.kind_of(word)
        if kind not in KINDS and not self._served:
            self._served = dict(targets.served_kinds(self.cluster))
        if found := KINDS.get(kind) or self._served.get(kind):
            return found
        raise Failure(f"{word[:80]!r} is no kind of job, nor a namespace that you may read{nearest.hint(kind, KINDS)}")

    def _read_workloads(self, selector: str) -> list[records.Workload]:
        bodies, _ = self.cluster.list(resources.WORKLOADS, self.namespace, labelSelector=selector)
        workloads = list(map(records.workload, bodies))
        for workload in workloads:
            for uid in jobs_of(workload):
                self._owned.setdefault(uid, []).append(workload)
        return workloads

    def _why_not_queued(self, body: Body) -> str:
        if body["metadata"]["uid"] in self._owned:
            return ""
        owner = objects.controller(body)
        if owner and (body["kind"] == "Pod" or BUILT_IN.can_own_workload(settings.group_kind(owner))):
            return f"has no Workload of its own, and belongs to {owner['kind'].lower()}/{owner['name']}"
        return "" if BUILT_IN.selects(body) else f"is not queued: it has no label {names.QUEUE_NAME}"

    def _jobs(self, bodies: Iterable[Body]) -> list[Job]:
        """One Pod of a group stands for them all."""
        found: dict[str, Job] = {}
        groups: dict[str, list[Body]] = {}
        for body in bodies:
            group = pods.group_name(body) if body["kind"] == "Pod" else ""
            name = f"workload/{group}" if group else _name_of(body)
            if group and not groups:
                for pod in self.cluster.list(resources.PODS, self.namespace, labelSelector=names.QUEUE_NAME)[0]:
                    groups.setdefault(pods.group_name(pod), []).append(pod)
            members = groups.get(group, [body]) if group else [body]
            if name not in found:
                owned = (workload for member in members for workload in self._owned.get(member["metadata"]["uid"], ()))
                workloads = list({workload.uid: workload for workload in owned}.values())
                found[name] = Job(name, self._resource(body["kind"]), members, workloads)
        return list(found.values())


def jobs_of(workload: records.Workload) -> set[str]:
    """Their UIDs. A Deployment is named only in the label."""
    return {owner.uid for owner in workload.owners} | set(filter(None, [workload.labels.get(names.JOB_UID)]))


def _name_of(body: Body) -> str:
    return f"{body['kind'].lower()}/{body['metadata']['name']}"
