"""Starting what answers questions."""

from collections.abc import Coroutine
from typing import Any

from sluiceway.controller import runtime
from sluiceway.controller.visibility import (
    answer_routes,
    answers,
    pending_workloads,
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
    found = [worker.run(), stored_questions.StoredQuestions(running, unfenced, source).run()]
    listener = running.config.visibility_server
    if listener:
        address = f"{listener.bind_address or running.config.webhook.host}:{listener.bind_port}"
        positions = pending_workloads.PendingWorkloads(running.manager, reviewer, busy)
        routes = [*positions.routes(), *answer_routes.routes(source, reviewer)]
        found.append(server.Server(running, unfenced, address, routes).run())
    return found
