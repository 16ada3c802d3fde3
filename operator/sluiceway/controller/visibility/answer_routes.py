"""The commands' answers as routes of the aggregated API."""

from aiohttp import web

from sluiceway.api import aggregated
from sluiceway.api.models import question
from sluiceway.controller.visibility import answers, callers, replies
from sluiceway.insight import questions
from sluiceway.kube import reviews

_REPORTS: dict[str, question.Topic] = {view.route: view.topic for view in questions.VIEWS.values() if view.route}
_REPORTS["usage"] = "Usage"  # stored records, which need no situation


def routes(source: answers.Answers, reviewer: reviews.Reviewer) -> list[web.RouteDef]:
    async def serve(request: web.Request) -> web.StreamResponse:
        namespace = request.match_info["namespace"]
        name = request.match_info.get("name", "")
        user = await callers.identify(reviewer, request)
        with source.limiter.letting_in(user.name):
            verb = "get" if name else "create"
            access = reviews.Access(verb, aggregated.ANSWERS, request.match_info["resource"], "", namespace, name)
            await callers.authorise(reviewer, user, access)
            return await replies.streamed(request, await source.answer(user, namespace, await _inquiry(request)))

    base = f"{aggregated.ANSWERS_PATH}/namespaces/{{namespace}}"
    return [
        web.get(f"{base}/{{resource:explanations}}/{{name}}", serve),
        web.post(f"{base}/{{resource:explanations}}", serve),
        web.get(f"{base}/{{resource:reports}}/{{name:{'|'.join(_REPORTS)}}}", serve),
    ]


async def _inquiry(request: web.Request) -> question.Inquiry:
    name = request.match_info.get("name")
    estimate = _flag(request, "estimate", True)
    if name is None:
        try:
            proposal = (await request.read()).decode()
        except UnicodeDecodeError:
            raise replies.Refusal(400, "The body must be JSON in UTF-8.") from None
        return question.Inquiry(topic="Proposal", proposal=proposal, estimate=estimate)
    if request.match_info["resource"] == "explanations":
        return question.Inquiry(topic="Explanation", kind=request.query.get("kind", ""), name=name, estimate=estimate)
    return question.Inquiry(
        topic=_REPORTS[name],
        queue=request.query.get("queue", ""),
        finished=_flag(request, "finished", False),
        all_namespaces=_flag(request, "allNamespaces", False),
        estimate=estimate,
    )


def _flag(request: web.Request, key: str, default: bool) -> bool:
    text = request.query.get(key)
    if text not in (None, "true", "false"):
        raise replies.Refusal(400, f"{key} must be true or false")
    return default if text is None else text == "true"
