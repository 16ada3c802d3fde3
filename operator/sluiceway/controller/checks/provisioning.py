"""Answers provisioning checks: follows the autoscaler's objects, and carries out `checks.provisioning.plans`."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any

from sluiceway.api import conditions, models, names, records, resources, slices, variants
from sluiceway.checks import activity
from sluiceway.checks.provisioning import answers, plans, requests, stored
from sluiceway.controller import runtime
from sluiceway.controller.checks import check_states, lazy_watch, served_checks
from sluiceway.controller.watch import sources
from sluiceway.core import view
from sluiceway.jobs import keys
from sluiceway.kube import client, errors
from sluiceway.metrics import provisioning_stats

_CONFIGS, _REQUESTS = resources.PROVISIONING_CONFIGS, resources.PROVISIONING_REQUESTS
_TEMPLATES = resources.POD_TEMPLATES
_NOT_INSTALLED = {
    _REQUESTS: "it comes with a node autoscaler that takes such requests",
    _CONFIGS: "it comes with Sluiceway's chart, and is in crds/",
}


def service(running: runtime.Runtime, unfenced: client.Client) -> Coroutine[Any, Any, None]:
    """Call before the watches start. The caller runs what it returns."""
    checks = served_checks.ServedChecks(running, names.PROVISIONING_CONTROLLER)

    async def run() -> None:
        await checks.until(lambda: checks.by_name)
        await _Controller(running, unfenced, checks).run()

    return run()


class _Controller:
    def __init__(self, running: runtime.Runtime, api: client.Client, checks: served_checks.ServedChecks) -> None:
        self._runtime, self._manager, self._checks = running, running.manager, checks
        self._configs: dict[str, models.ProvisioningRequestConfig] = {}
        self._requests, self._templates = stored.Index[stored.Request](), stored.Index[stored.Template]()
        self._refused_until: dict[str, float] = {}  # by Workload
        self._term = 0  # that in which the watches were started
        managed = f"{keys.MANAGED}=true"
        self._watches = {
            source.resource: lazy_watch.LazyWatch(api, source, self._look_at_everything)
            for source in (
                sources.Source(_REQUESTS, self._put_request, self._drop_request, managed),
                sources.Source(_CONFIGS, self._put_config, self._drop_config),
                sources.Source(_TEMPLATES, self._put_template, self._drop_template, managed),
            )
        }
        self._workloads = running.work_queue("provisioning", self._reconcile)
        self._activity = running.work_queue("provisioning_checks", self._write_active)
        running.on_workload(self._workload_changed)
        checks.on_change = self._check_changed

    async def run(self) -> None:
        """Only a leader watches. Each term starts from new lists, which show all that the last leader wrote."""
        checks = self._checks
        while True:
            await checks.until(lambda: self._manager.leading and checks.by_name)
            self._term = checks.term
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(watch.run()) for watch in self._watches.values()]
                await checks.until(lambda: self._term != checks.term or not (checks.by_name or self._left_to_delete()))
                for task in tasks:
                    task.cancel()

    def _left_to_delete(self) -> bool:
        return self._listed() and any(uid in self._manager.workloads for uid in self._requests.owners())

    def _listed(self) -> bool:
        return self._term == self._checks.term and all(watch.listed for watch in self._watches.values())

    # What has changed

    def _put_request(self, body: sources.Body) -> None:
        self._wake(each.owner_uid for each in self._requests.put(stored.request(body)))

    def _drop_request(self, uid: str) -> None:
        self._wake(each.owner_uid for each in self._requests.drop(uid))
        if not self._checks.by_name:
            self._checks.stir()

    def _put_template(self, body: sources.Body) -> None:
        self._wake(each.owner_uid for each in self._templates.put(stored.template(body)))

    def _drop_template(self, uid: str) -> None:
        self._wake(each.owner_uid for each in self._templates.drop(uid))

    def _put_config(self, body: sources.Body) -> None:
        self._configs[body["metadata"]["name"]] = models.read(_CONFIGS.kind, body)
        self._config_changed(body["metadata"]["name"])

    def _drop_config(self, uid: str) -> None:
        for name in [name for name, config in self._configs.items() if config.metadata.uid == uid]:
            del self._configs[name]
            self._config_changed(name)

    def _config_changed(self, config: str) -> None:
        for name, check in self._checks.by_name.items():
            if check.spec.parameters and check.spec.parameters.name == config:
                self._check_changed(name)

    def _check_changed(self, name: str) -> None:
        self._activity.add(name)
        self._wake(self._checks.reserving(name))

    def _workload_changed(self, workload: records.Workload) -> None:
        owns = self._requests.has_owner(workload.uid) or self._templates.has_owner(workload.uid)
        if owns or (workload.status.admission and self._checks.concern(workload)):
            self._wake([workload.uid])

    def _look_at_everything(self) -> None:
        for name in self._checks.by_name:
            self._check_changed(name)
        self._wake([*self._requests.owners(), *self._templates.owners()])

    def _wake(self, uids: Iterable[str]) -> None:
        for uid in uids if self._manager.leading and self._listed() else ():
            if uid in self._manager.workloads:
                self._workloads.add(uid)

    # AdmissionChecks

    async def _write_active(self, name: str) -> None:
        check, obstacle = self._checks.by_name.get(name), self._watch_obstacle()
        if check and (obstacle or self._listed()):
            await self._checks.write_active(check, obstacle or self._parameters_obstacle(check))

    def _watch_obstacle(self) -> activity.Obstacle | None:
        for resource, watch in self._watches.items():
            kind = f"{resource.plural} in {resource.api_version}"
            if watch.refusal == 403:
                message = f"The operator may not list {kind}: install the chart with provisioning.enabled=true"
                return activity.Obstacle(activity.MISSING_PERMISSION, message)
            if watch.refusal:
                message = f"The cluster has no CRD for {kind}: {_NOT_INSTALLED.get(resource)}"
                return activity.Obstacle(activity.NOT_INSTALLED, message)
            if not watch.listed:
                break  # its answer may yet be the one to give
        return None

    def _parameters_obstacle(self, check: models.AdmissionCheck) -> activity.Obstacle | None:
        found = check.spec.parameters is not None and check.spec.parameters.name in self._configs
        return activity.parameters_obstacle(check, _CONFIGS.group, _CONFIGS.kind, found=found)

    def _config_of(self, check: models.AdmissionCheck) -> requests.Config | None:
        given = check.spec.parameters
        return None if given is None or self._parameters_obstacle(check) else self._configs[given.name].spec

    # Workloads

    async def _reconcile(self, uid: str) -> None:
        if (pause := self._refused_until.get(uid, 0) - self._manager.clock()) > 0:
            self._workloads.add_after(uid, pause)
        else:
            self._refused_until.pop(uid, None)
        entry = self._manager.workloads.get(uid)
        if entry is None or entry.revoked or not self._listed():
            return
        workload = entry.record
        cluster = self._cluster(workload)
        plan = plans.of(workload, cluster)
        await self._answer(workload, plan)
        for resource, doomed in plan.deletions:
            await self._runtime.client.delete(resource, doomed.namespace, doomed.name, uid=doomed.uid)
            self._watches[resource].feed.forget(doomed.uid)
        await self._create_all(workload, plan.creations)
        for template, request in plan.hand_overs:
            owners = [requests.controlled_by(_REQUESTS, request.name, request.uid)]
            patch = {"metadata": {"resourceVersion": str(template.version), "ownerReferences": owners}}
            reply = await self._runtime.client.patch(_TEMPLATES, template.namespace, template.name, patch)
            self._watches[_TEMPLATES].feed.observe(reply)
        for request in plan.bequests:
            assert cluster.heir
            await self._bequeath(request, cluster.heir)

    async def _bequeath(self, request: stored.Request, heir: records.Workload) -> None:
        metadata = {
            "resourceVersion": str(request.version),
            "ownerReferences": [requests.controlled_by(resources.WORKLOADS, heir.name, heir.uid)],
            "annotations": {stored.RESERVATION: requests.inherited_by(heir)},
        }
        address = _REQUESTS, request.namespace, request.name
        reply = await self._runtime.client.patch(*address, {"metadata": metadata}, metadata_only=False)
        self._watches[_REQUESTS].feed.observe(reply)

    def _heir(self, workload: records.Workload) -> records.Workload | None:
        finished = workload.is_true(conditions.FINISHED)
        if finished and finished.reason == variants.TAKEN_OVER:
            return self._parent_in_its_flavor(workload)
        if finished is None or finished.reason != slices.REPLACED:
            return None
        for owner in workload.owners:
            for entry in self._manager.owned_by(owner.uid):
                other = entry.record
                runs = plans.holds_quota(other) and other.is_true(conditions.ADMITTED)
                if runs and slices.inherits(other) and other.namespace == workload.namespace:
                    return other
        return None

    def _parent_in_its_flavor(self, variant: records.Workload) -> records.Workload | None:
        entry = self._manager.workloads.get(variants.parent_uid(variant) or "")
        if entry is None or entry.record.namespace != variant.namespace or not plans.holds_quota(entry.record):
            return None
        return entry.record if variants.held_flavors(entry.record) == variants.held_flavors(variant) else None

    def _cluster(self, workload: records.Workload) -> plans.Cluster:
        self._manager.settle()
        served = self._checks.by_name
        configs = {
            e.name: self._config_of(served[e.name]) for e in workload.status.admission_checks if e.name in served
        }
        falls_back = any(config and config.flavor_fallback for config in configs.values())
        choices = view.flavor_choices(self._manager, workload) if falls_back else ()
        flavors, now = self._manager.catalog.flavors, self._manager.clock()
        running = self._manager.slices.replaced_by(workload)
        replaced = running.record if running else None
        heir = self._heir(workload)
        return plans.Cluster(configs, flavors, self._requests, self._templates, choices, now, replaced, heir)

    async def _answer(self, workload: records.Workload, plan: plans.Plan) -> None:
        if plan.look_again_at:
            self._workloads.add_after(workload.uid, min(plan.look_again_at) - self._manager.clock())
        if not plan.answers:
            return
        states, marks = [each.state for each in plan.answers], answers.out_of_stock(workload, plan.answers)
        await check_states.write(self._runtime, workload, states, out_of_stock_flavors=marks)
        for answer in plan.answers:
            if answer.outcome:
                counts, now = self._runtime.stats.ledger, self._manager.clock()
                provisioning_stats.answered(counts, workload, answer.state.name, answer.outcome.value, now)

    async def _create_all(self, workload: records.Workload, creations: list[plans.Creation]) -> None:
        """Each refusal's text is written to the Workload, which wakes it. The pause keeps that from being a loop."""
        for creation in creations:
            if workload.uid not in self._refused_until and (refusal := await self._create(workload, creation)):
                self._refused_until[workload.uid] = self._manager.clock() + plans.OBSTACLE_SECONDS
                self._workloads.add_after(workload.uid, plans.OBSTACLE_SECONDS)
                cluster = self._cluster(workload)
                invalid = refusal.status == 422
                plan = plans.after_refusal(workload, cluster, creation.check, refusal.message, invalid=invalid)
                await self._answer(workload, plan)
                if plan.answers:
                    check_states.post(self._runtime, workload, "FailedCreate", refusal.message, warning=True)

    async def _create(self, workload: records.Workload, creation: plans.Creation) -> errors.ApiError | None:
        """Returns why the API server refused."""
        check, resource, body = creation
        api, feed, name = self._runtime.client, self._watches[resource].feed, body["metadata"]["name"]
        try:
            feed.observe(await api.create(resource, workload.namespace, body))
        except errors.Refused as error:
            return error
        except errors.Conflict as error:
            found = await api.get(resource, workload.namespace, name)
            if found and found["metadata"].get("labels", {}).get(keys.MANAGED) != "true":
                return error
            if found:  # as after a write whose reply was lost. The next plan tells whose it is
                feed.observe(found)
            raise
        if resource == _REQUESTS:
            check_states.post(self._runtime, workload, "ProvisioningRequestCreated", f"Created {resource.kind} {name}")
            provisioning_stats.created(self._runtime.stats.ledger, workload, check)
        return None
