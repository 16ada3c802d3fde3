"""Starting what answers questions."""

from collections.abc import Coroutine
from typing import Any

from sluiceway.api.models import question
from sluiceway.controller import runtime
from sluiceway.controller.visibility import (
    answer_routes,
    answers,
    pending_workloads,
    replies,
    server,
    stored_questions,
    worker_process,
)
from sluiceway.kube import client, reviews


def parts(running: runtime.Runtime, unfenced: client.Client) -> list[Coroutine[Any, Any, None]]:
    """Each runs until it is cancelled."""

    def busy() -> bool:
        return bool(running.dispatcher.tasks) or (running.acting and running.manager.has_work)

    worker = worker_process.WorkerProcess(running.manager, busy)
    reviewer = reviews.Reviewer(unfenced)
    source = answers.Answers(worker, reviewer, unfenced, running.manager.catalog)

    async def answer(user: reviews.User, namespace: str, inquiry: question.Inquiry) -> bytes:
        if inquiry.topic == "History":
            raise replies.Refusal(404, "This cluster keeps no history: an administrator can turn it on in the chart.")
        replies.check_synced(running)
        with source.limiter.letting_in(user.name):
            return b"".join(await source.answer(user, namespace, inquiry))

    def is_own(topic: str) -> bool:
        return topic != "History" or not running.config.sluiceway.history.enable

    questions = stored_questions.StoredQuestions(unfenced, answer, is_own, lambda: running.elected)
    running.on_leading(questions.take_those_waiting)
    found = [worker.run(), questions.run()]
    listener = running.config.visibility_server
    if listener:
        address = f"{listener.bind_address or running.config.webhook.host}:{listener.bind_port}"
        positions = pending_workloads.PendingWorkloads(running.manager, reviewer, busy)
        routes = [*positions.routes(), *answer_routes.routes(source, reviewer)]
        found.append(server.Server(running, unfenced, address, routes).run())
    return found
