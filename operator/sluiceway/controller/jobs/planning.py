"""Runs a unit's planner, and asks the API server about whatever the plan must not take from the watches alone."""

from sluiceway.api import conditions, names, records, resources
from sluiceway.controller import runtime
from sluiceway.controller.jobs import elastic_reads, planners, pod_watch, store, view
from sluiceway.controller.jobs.store import Unit
from sluiceway.jobs import plans, settings, started_pods
from sluiceway.jobs.objects import Object
from sluiceway.jobs.planners import ownership
from sluiceway.jobs.planners.elastic import planner as elastic
from sluiceway.jobs.pods import larger_pods, quota_gate
from sluiceway.jobs.workload import job_controls


class Planning:
    def __init__(self, running: runtime.Runtime, cluster: view.View, known: store.Store) -> None:
        self._runtime, self._cluster, self._store, self._settings = running, cluster, known, cluster.settings

    async def verified(self, unit: Unit, body: Object | None, ancestor: str) -> plans.Plan | None:
        """None if the watches are behind, so that another look is due."""
        api, counts = self._runtime.client, {}
        if unit.identity in self._cluster.inherited and not await elastic_reads.caught_up(
            api, self._cluster, unit.identity
        ):
            return None
        kind = self._settings.kinds.get(settings.group_kind(body)) if body else None
        if body and kind and not ancestor and elastic.applies(self._cluster, kind, body):
            counts = await elastic_reads.live_counts(api, kind, body)
            if body != self._store.get(unit.identity):
                return plans.Plan()  # the change has called for another look
        first = await self._whole_plan(unit, body, ancestor, counts)
        if not (first.absent or self._unknown_children(first)):
            return first
        await self._look_up_children(first)
        if not await self._pods_are_absent(first):
            return None
        plan = await self._whole_plan(unit, body, ancestor, counts)
        checked = plan.absent.keys() <= first.absent.keys() and not self._unknown_children(plan)
        return plan if checked and body == self._store.get(unit.identity) else None

    async def _whole_plan(self, unit: Unit, body: Object | None, ancestor: str, counts: dict[str, int]) -> plans.Plan:
        """The planner's, and what is done for the new Pods of any kind."""
        look = planners.Look(self._cluster, self._store, unit, body, ancestor, counts)
        plan = planners.BY_SORT[unit.sort](look) or await self._plan_ownerless(unit)
        for workload in filter(None, map(self._cluster.with_uid, list(plan.reports))):
            larger_pods.charge(self._cluster, plan, workload)
            quota_gate.let_pass(self._cluster, plan, workload)
            plan.reports[workload.uid] = larger_pods.reported(self._cluster, workload, plan.reports[workload.uid])
            if (why := job_controls.dead_end(workload)) and (job := body or next(iter(look.members), None)):
                plan.warn(job, "DependencyNeverMet", why)
        job_controls.put_off_starts(plan)
        return plan

    async def _pods_are_absent(self, plan: plans.Plan) -> bool:
        for workload, selector in plan.absent.values():
            listed = await pod_watch.list_now(self._runtime.client, workload.namespace, selector)
            if any(pod.occupies(self._cluster.now) for pod in self._cluster.pods.among(listed, workload)):
                return False
        return True

    def _unknown_children(self, plan: plans.Plan) -> list[plans.Child]:
        return [each for each in plan.children if not self._cluster.pods.knows_parent(each.workload, each.owner.uid)]

    async def _look_up_children(self, plan: plans.Plan) -> None:
        for resource, workload, owner in self._unknown_children(plan):
            body = await self._runtime.client.get(resource, workload.namespace, owner.name)
            parent = started_pods.controller_of(body) if body and body["metadata"]["uid"] == owner.uid else None
            self._cluster.pods.note_parent(workload, owner.uid, parent)

    async def _plan_ownerless(self, unit: Unit) -> plans.Plan:
        """A Workload can be seen before its owner, so the API server is asked before it is taken for an orphan."""
        if unit.sort == "group":
            namespace, _, name = unit.identity.partition("/")
            candidates = list(filter(None, [self._cluster.named(namespace, name)]))
        else:
            candidates = list(self._cluster.owned_by(unit.identity))
        left = [
            workload
            for workload in candidates
            if names.IN_USE_FINALIZER in workload.finalizers
            and store.unit_of_workload(self._settings, workload) == unit
            and (
                workload.deleting
                or not (workload.is_true(conditions.FINISHED) or await self._owner_is_queued(workload))
            )
        ]
        return ownership.plan_ownerless(self._cluster, left, self._store.members(unit))

    async def _owner_is_queued(self, workload: records.Workload) -> bool:
        watched = {(resource.api_version, resource.kind): resource for resource in self._runtime.feeds}
        for owner in workload.owners:
            resource = watched.get((owner.api_version, owner.kind))
            if resource is None:
                return True  # not ours to judge
            body = await self._runtime.client.get(resource, workload.namespace, owner.name)
            if body is None or body["metadata"]["uid"] != owner.uid:
                continue
            if resource == resources.PODS or self._settings.selects(body):
                return True  # the watch will bring it
        return False
