"""The answers of `explain`, `workloads`, `queues` and `usage`, for a caller who may list a namespace's Workloads."""

import msgspec

from sluiceway.api import resources
from sluiceway.api.models import question
from sluiceway.controller.visibility import callers, limits, messages, replies, worker_process
from sluiceway.core import view
from sluiceway.insight import questions, shapes
from sluiceway.insight.explain import readiness
from sluiceway.kube import client, reviews

_PODS_AT_A_TIME = 25
_RECORDS_AT_A_TIME = 10


class Answers:
    def __init__(
        self,
        worker: worker_process.WorkerProcess,
        reviewer: reviews.Reviewer,
        api: client.Client,
        catalog: view.Catalog,
    ) -> None:
        self._worker, self._reviewer, self._api, self._catalog = worker, reviewer, api, catalog
        self.limiter = limits.Limiter(per_second=2, burst=20, each_at_once=2, all_at_once=32)
        """Whoever calls `answer` does so within this."""

    async def answer(self, user: reviews.User, namespace: str, inquiry: question.Inquiry) -> list[bytes]:
        """The pieces of one JSON document. Raises Refusal or ApiError."""
        access = reviews.Access("list", resources.WORKLOADS.group, resources.WORKLOADS.plural, "", namespace)
        await callers.authorise(self._reviewer, user, access)
        if inquiry.topic == "Usage":
            return await self._usage_records(namespace)
        asked = questions.view_of(inquiry.topic)
        everywhere = inquiry.all_namespaces and bool(asked.route)
        ask = messages.Ask(namespace, asked.from_inquiry(inquiry), None, inquiry.estimate, everywhere, user.name)
        report = await self._ask(user, ask)
        if inquiry.topic == "Explanation":
            report = await self._with_pods(report)
        return [report]

    async def _usage_records(self, namespace: str) -> list[bytes]:
        """RBAC cannot give out part of a cluster-scoped kind. In a namespace, a team could write its own."""
        own = [each for each in self._catalog.usage_records.values() if each.spec and each.spec.namespace == namespace]
        pieces = [
            msgspec.json.encode(some)[1:-1] async for some in limits.in_slices(own, _RECORDS_AT_A_TIME, lambda: False)
        ]
        return [b'{"kind":"UsageRecordList","items":[', b",".join(pieces), b"]}"]

    async def _ask(self, user: reviews.User, ask: messages.Ask) -> bytes:
        """Rights cannot be listed. So it is answered for one namespace, and again if one left out is allowed."""
        own = await self._reviewer.reader(user, [ask.namespace])
        reply = await self._worker.ask(ask._replace(readable=own.namespaces))
        wider = await self._reviewer.reader(user, [ask.namespace, *reply.withheld])
        if wider.namespaces != own.namespaces:
            reply = await self._worker.ask(ask._replace(readable=wider.namespaces))
        if reply.status != 200:
            raise replies.Refusal(reply.status, reply.body.decode())
        return reply.body

    async def _with_pods(self, encoded: bytes) -> bytes:
        report, items = msgspec.json.decode(encoded, type=shapes.Report[shapes.Explanation]), []
        for explained in report.items:
            wanted = readiness.selectors(explained.workload)
            pods = [pod for each in wanted for pod in await self._pods(explained.workload.namespace, each)]
            items.append(readiness.with_pods(explained, pods) if wanted else explained)
        return msgspec.json.encode(msgspec.structs.replace(report, items=items))

    async def _pods(self, namespace: str, query: dict[str, str]) -> list[client.Object]:
        """In small pages, since the caller decides how large a Pod is, and decoding holds the loop."""
        found, page = list[client.Object](), {"limit": str(_PODS_AT_A_TIME), "continue": ""}
        for _ in range(int(query["limit"]) // _PODS_AT_A_TIME):
            listed = await self._api.request("GET", resources.PODS.path(namespace), params=query | page)
            found += listed["items"]
            if not (token := listed["metadata"].get("continue")):
                break
            page["continue"] = token
        return found
