"""The Kopf handlers behind the webhook paths for jobs and their owners. Every replica answers them, leader or not."""

import contextlib
import functools
import logging
from typing import Any

import kopf
import msgspec

from sluiceway.api import alpha_features, limits, merge_patches, names, nesting
from sluiceway.controller.jobs import ancestry, control_webhook, view
from sluiceway.jobs import class_access, keys, objects, settings
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.jobs.objects import Object, Unreadable
from sluiceway.jobs.webhooks import control_rules, registration, webhook_rules
from sluiceway.jobs.workload import priorities

log = logging.getLogger(__name__)


class Webhooks:
    def __init__(self, cluster: view.View, family: ancestry.Ancestry, ask_worker: control_webhook.AskWorker) -> None:
        self._settings = cluster.settings
        self._cluster = cluster
        self._ancestry = family
        self._ask_worker = ask_worker

    def register(self, registry: kopf.OperatorRegistry) -> None:
        for path, handler in ((registration.QUEUE_PATH, self._queue), (registration.DEFAULT_PATH, self._default_queue)):
            for each in self._settings.queued:
                address = each.group, each.version, each.plural
                kopf.on.mutate(*address, id=path.lstrip("/"), subresource="*", registry=registry)(handler)
        for each in self._settings.guarded_owners:
            address = each.group, each.version, each.plural
            for path in (registration.OWNER_PATH, registration.SUBMITTER_PATH):
                kopf.on.mutate(*address, id=path.lstrip("/"), registry=registry)(self._owner)
        probed = registration.PROBED
        kopf.on.mutate(probed.group, probed.version, probed.plural, id="probe", registry=registry)(_allow)

    async def _queue(self, **request: Any) -> None:
        review = self._review(request)
        try:
            await self._decide(review, request["userinfo"])
        except Unreadable as error:
            raise kopf.AdmissionError(str(error), code=422) from error
        await self._authorise(review, request["userinfo"])
        _answer(request, review)

    async def _default_queue(self, **request: Any) -> None:
        """Never refuses for a failure: Kopf turns any exception into a denial, which failurePolicy does not cover."""
        try:
            if not self._cluster.has_default_queue(request["namespace"]):
                request["warnings"].extend(control_rules.without_effect(dict(request["body"])))
                return
            review = self._review(request)
            try:
                await self._decide(review, request["userinfo"])
            except Unreadable as error:
                review.warnings.append(f"the default LocalQueue cannot take this {review.new['kind']}: {error}")
                if review.new["kind"] == "Pod":  # it has a label by now, and perhaps no gate
                    review.new = dict(request["body"])
            await self._authorise(review, request["userinfo"])
            _answer(request, review)
        except kopf.AdmissionError:
            raise
        except Exception:
            log.exception("Could not apply the default LocalQueue")

    async def _owner(self, **request: Any) -> None:
        review = self._review(request)
        await self._record_submitter(review.new, review.old, request["userinfo"])
        _answer(request, review)

    async def _record_submitter(self, new: Object, stamped: Object | None, user: Object) -> None:
        """Whatever the request says is overwritten. `stamped` is the stored object, if that has come this way."""
        name = None
        if stamped:
            name = objects.annotations(stamped).get(names.SUBMITTER)
        elif self._settings.records_submitters:
            name = await self._ancestry.submitter(user, new)
        objects.set_annotation(new, names.SUBMITTER, name)

    def _review(self, request: dict[str, Any]) -> webhook_rules.Review:
        old = dict(request["old"]) if request["operation"] == "UPDATE" else None
        user = request["userinfo"]
        submitter = class_access.Submitter([user.get("username")], user.get("groups") or ())
        return webhook_rules.Review(
            objects.copy(dict(request["body"])),
            old,
            self._cluster.has_default_queue(request["namespace"]),
            functools.partial(self._cluster.has_workers, request["namespace"]),
            priorities.has_default(self._cluster, request["namespace"], submitter),
        )

    async def _decide(self, review: webhook_rules.Review, user: Object) -> None:
        new, is_pod = review.new, settings.group_kind(review.new) == ("", "Pod")
        gated_regardless = is_pod and (review.old or keys.SUSPENDING_PARENT in objects.annotations(new))
        if objects.controller(new) and not gated_regardless:
            review.queued_ancestor = bool(await self._ancestry.queued_ancestor(new))
            if review.queued_ancestor or not is_pod:
                review.by_owners_controller = await self._ancestry.is_owners_controller(user, new)
        if is_pod:
            in_replicas = leader_worker_set.RESOURCE in self._settings.pod_parents
            if in_replicas and review.old is None and leader_worker_set.is_stamped(new):
                review.parent = await self._ancestry.leader_worker_set_of(user, new)
            if review.old is None and objects.annotations(new).get(keys.SUSPENDING_PARENT) == "deployment":
                review.deployment_uid = await self._ancestry.deployment_uid(new)
            webhook_rules.pod(self._settings, review)
        elif kind := self._settings.kinds.get(settings.group_kind(new)):
            if review.old and kind.described.restart_on and _finalizers(review.old) != _finalizers(new):
                namespace = new["metadata"]["namespace"]
                review.by_own_controller = await self._ancestry.writes_status(user, kind.resource, namespace)
            webhook_rules.job(self._settings, kind, review)
        else:
            webhook_rules.pod_parent(self._settings, review)
        if self._settings.queues(new):
            await self._record_submitter(new, self._queued_before(review), user)
            review.warnings += _alpha_warnings(review)
        # One that is queued already can still be edited, so that it can lose its finalizers.
        if self._queued_and_too_deep(new) and not (review.old and self._queued_and_too_deep(review.old)):
            raise Unreadable(f"this {new['kind']} is {nesting.TOO_DEEP}")

    def _queued_before(self, review: webhook_rules.Review) -> Object | None:
        return review.old if review.old and self._settings.queues(review.old) else None

    async def _authorise(self, review: webhook_rules.Review, user: Object) -> None:
        """What a job has been allowed stays allowed, so that it can still be edited and deleted."""
        await control_webhook.check(self._cluster, self._ancestry, self._ask_worker, review, user)
        if not self._settings.queues(review.new):
            return
        new = review.new
        before = self._queued_before(review)
        why = self._class_refusal(new, before, user) or (before is None and self._ledger_refusal(new))
        if why and not await self._was_allowed_to_its_parent(new, user):
            raise kopf.AdmissionError(why, code=403)

    async def _was_allowed_to_its_parent(self, body: Object, user: Object) -> bool:
        by_controller = await self._ancestry.is_owners_controller(user, body)
        return by_controller and bool(await self._ancestry.queued_ancestor(body))

    def _class_refusal(self, new: Object, before: Object | None, user: Object) -> str:
        added = self._classes_of(new)
        if added and before:
            added -= self._classes_of(before)
        users = [user["username"]]
        if self._settings.records_submitters and before is None:  # such as the creator of a job's CronJob
            users.append(objects.annotations(new).get(names.SUBMITTER))
        submitter = class_access.Submitter(users, user.get("groups") or ())
        return priorities.refusal(self._cluster, added, new["metadata"]["namespace"], submitter)

    def _classes_of(self, body: Object) -> set[class_access.Class]:
        found = class_access.named_in(body)
        kind = self._settings.kinds.get(settings.group_kind(body))
        if kind is None:
            return found
        named = [kind.priority_class(body)]
        if kind.derived:  # its templates can come from another object
            with contextlib.suppress(Unreadable):
                named += (slot.template["spec"].get("priorityClassName", "") for slot in kind.slots(body))
        return found | {class_access.Class(class_access.FOR_PODS, name) for name in named if name}

    def _ledger_refusal(self, body: Object) -> str:
        local_queue = f"{body['metadata']['namespace']}/{objects.labels(body).get(names.QUEUE_NAME, '')}"
        if self._cluster.ledger_has_room_for(local_queue, objects.annotations(body).get(names.SUBMITTER, "")):
            return ""
        return (
            f"LocalQueue {local_queue} has had {limits.USAGE_USERS:,} users this month, which is the most that the "
            "usage ledger takes: submit to another LocalQueue"
        )

    def _queued_and_too_deep(self, body: Object) -> bool:
        return self._settings.selects(body) and nesting.too_deep(msgspec.json.encode(body))


def _alpha_warnings(review: webhook_rules.Review) -> list[str]:
    """Not again for the updates that follow, which are mostly its controller's."""
    warnings = alpha_features.in_job(msgspec.json.encode(review.new))
    before = alpha_features.in_job(msgspec.json.encode(review.old)) if warnings else ()
    return [warning for warning in warnings if warning not in before]


def _finalizers(body: Object) -> list[str]:
    return body["metadata"].get("finalizers") or []


async def _allow(**_: Any) -> None:
    """For `sluiceway takeover`, which asks only whether the API server gets an answer."""


def _answer(request: dict[str, Any], review: webhook_rules.Review) -> None:
    request["patch"].update(merge_patches.between(dict(request["body"]), review.new))
    request["warnings"].extend(review.warnings)
