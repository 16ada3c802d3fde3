"""The history's process. Of several replicas, the one with the Lease records and answers."""

import asyncio
import contextlib
import signal
import socket
import uuid

from aiohttp import web

from sluiceway.api import config
from sluiceway.controller import clock_check
from sluiceway.controller.serve import listeners
from sluiceway.controller.visibility import stored_questions
from sluiceway.history import answering, learning, recorder
from sluiceway.history.database import Database
from sluiceway.kube import client, credentials, lease, reviews


async def serve(
    settings: config.Configuration, login: credentials.Credentials, database: Database, address: str, lease_name: str
) -> None:
    """Until SIGTERM or SIGINT, or until the Lease is lost. Raises SetupError."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    leads = asyncio.Event()
    probes = web.Application()
    probes.router.add_get("/healthz", _alive)
    async with client.Client(login) as api, listeners.serving(probes, address):
        await clock_check.start(api)
        election = settings.leader_election
        elector = lease.Elector(
            api,
            settings.namespace,
            lease_name,
            f"{socket.gethostname()}_{uuid.uuid4()}",
            election.lease_duration,
            election.renew_deadline,
            election.retry_period,
            lambda leading: leads.set() if leading else stop.set(),
        )
        services = [_work(settings, api, database, leads), clock_check.run(api, election.retry_period), stop.wait()]
        if lease_name:
            services.append(elector.run())
        else:
            leads.set()
        tasks = [asyncio.create_task(service) for service in services]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await task
        if lease_name:
            await elector.release()


async def _work(settings: config.Configuration, api: client.Client, database: Database, leads: asyncio.Event) -> None:
    await leads.wait()
    recording = recorder.Recorder(settings, api, database)
    answers = answering.Answers(settings, reviews.Reviewer(api), database, recording)
    questions = stored_questions.StoredQuestions(api, answers.answer, lambda topic: topic == "History", lambda: True)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(recording.run())
        tasks.create_task(questions.run())
        tasks.create_task(learning.run(api, database, recording))


async def _alive(_: web.Request) -> web.Response:
    """Also without the database: a restart would not bring that back, and it would fail an upgrade of the operator."""
    return web.Response(text="ok")
