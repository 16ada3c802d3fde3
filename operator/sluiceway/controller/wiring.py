"""Putting the operator together, and taking it apart on SIGTERM."""

import asyncio
import contextlib
import logging
import signal
import socket
import uuid
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from sluiceway.api import aggregated, config
from sluiceway.controller import clock_check, gc_tuning, jobs, kueue_detector, preflight, runtime
from sluiceway.controller.checks import multikueue, provisioning
from sluiceway.controller.jobs import store
from sluiceway.controller.serve import listeners, metrics_endpoint, probes, shared_certificate, webhook_certificates
from sluiceway.controller.visibility import service as visibility
from sluiceway.controller.watch import node_watch, synchroniser, watches
from sluiceway.controller.write import (
    dispatch,
    history_writer,
    reservation_reports,
    rule_events,
    status_writer,
    usage_writer,
    workload_events,
    workload_writer,
)
from sluiceway.jobs.webhooks import coverage
from sluiceway.kube import client, credentials, errors, lease

log = logging.getLogger(__name__)

DRAIN_SECONDS = 2.0

Service = Coroutine[Any, Any, None]


async def operate(settings: config.Configuration, login: credentials.Credentials) -> None:
    """Run until SIGTERM or SIGINT. Raises SetupError if the operator cannot start."""
    stop = asyncio.Event()

    def catch_signals() -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)

    catch_signals()
    async with contextlib.AsyncExitStack() as stack:
        limit = settings.client_connection
        fenced = await stack.enter_async_context(client.Client(login, limit.qps, limit.burst))
        unfenced = await stack.enter_async_context(client.Client(login))
        running = _assemble(settings, fenced)
        pod_watch = jobs.install(running, unfenced, known_jobs := store.Store())
        history = history_writer.HistoryWriter(running, unfenced) if settings.sluiceway.history.enable else None
        census = synchroniser.Synchroniser(running)
        webhooks = listeners.Webhooks(coverage.Coverage(settings))
        health = probes.Probes(running, census, webhooks)

        def start(service: Service) -> asyncio.Task[None]:
            task = asyncio.create_task(service)
            stack.push_async_callback(_cancel, task)
            return task

        services = [start(health.run())]
        await stack.enter_async_context(listeners.serving(health.app(), settings.health.health_probe_bind_address))
        with health.waiting_for("the API server's first answers"):
            await preflight.check(unfenced, (feed.source for feed in running.feeds.values()))
            await clock_check.start(unfenced)
        services.append(start(clock_check.run(unfenced, settings.leader_election.retry_period)))
        with health.waiting_for("the webhook's certificate"):
            services += map(start, await _certificate_services(settings, unfenced))
        certificate = listeners.Certificate(Path(settings.webhook.cert_dir))
        webhook_address = f"{settings.webhook.host}:{settings.webhook.port}"
        await stack.enter_async_context(listeners.serving(webhooks.app, webhook_address, certificate.context))
        metrics = metrics_endpoint.Endpoint(running, unfenced)
        await stack.enter_async_context(metrics.serving(certificate.context))
        services.append(start(metrics.measure_lag()))
        services.append(start(gc_tuning.collect_in_time()))
        services += map(start, visibility.parts(running, unfenced))
        services.append(start(pod_watch.run()))
        if history:
            services.append(start(history.run()))
        services.append(start(node_watch.NodeWatch(running, unfenced).run()))
        services.append(start(provisioning.service(running, unfenced)))
        services.append(start(multikueue.service(running, unfenced, known_jobs)))
        services.append(start(kueue_detector.KueueDetector(running).run()))

        elector = _elector(settings, await stack.enter_async_context(client.Client(login)), census)
        if elector:
            fenced.fence = elector.leading
            services.append(start(elector.run()))
        else:
            running.elected = True
        # Kopf takes the signals over each time it starts.
        kopf_service = watches.run(running, webhooks, census.kopf_lists, census.stream, catch_signals)
        services += map(start, (certificate.keep_loaded(), census.run(), kopf_service, _until(stop)))
        ended, _ = await asyncio.wait([*services, running.crash], return_when=asyncio.FIRST_COMPLETED)

        log.info("Stopping")
        running.obstacles["stopping"] = "the operator is stopping"
        # A write that may still land is safe even so: the next leader checks it against quota.
        await running.dispatcher.drain(DRAIN_SECONDS)
        if elector:
            await elector.release()
        for each in ended:
            each.result()


def _assemble(settings: config.Configuration, fenced: client.Client) -> runtime.Runtime:
    running = runtime.Runtime(settings, fenced)
    status_writer.start(running)
    reservation_reports.start(running)
    workload_writer.start(running)
    if running.manager.ledger:
        usage_writer.start(running, running.manager.ledger)
        running.manager.observers.append(rule_events.RuleEvents(running))
    running.dispatcher.background.append(dispatch.Lane(running.events.take, width_when_calm=1, trickles_in_burst=True))
    running.manager.observers.append(workload_events.WorkloadEvents(running))
    return running


async def _certificate_services(settings: config.Configuration, api: client.Client) -> list[Service]:
    managed, folder = settings.internal_cert_management, Path(settings.webhook.cert_dir)
    if not managed.enable or shared_certificate.provided(folder):
        return []
    api_services = aggregated.API_SERVICE_NAMES if settings.visibility_server else ()
    where = api, settings.namespace, managed.webhook_secret_name, managed.webhook_service_name, folder, api_services
    try:
        await webhook_certificates.ensure(*where)
    except errors.ApiError as error:
        raise errors.SetupError(
            f"cannot keep the webhook certificate in Secret {settings.namespace}/{managed.webhook_secret_name} "
            f"({error}): install manifests/, or pass --cert-dir with a tls.crt and tls.key."
        ) from error
    return [webhook_certificates.keep_fresh(*where)]


def _elector(
    settings: config.Configuration, api: client.Client, census: synchroniser.Synchroniser
) -> lease.Elector | None:
    election = settings.leader_election
    if not election.leader_elect:
        return None
    return lease.Elector(
        api,
        election.resource_namespace or settings.namespace,
        election.resource_name,
        f"{socket.gethostname()}_{uuid.uuid4()}",
        election.lease_duration,
        election.renew_deadline,
        election.retry_period,
        census.leadership_changed,
    )


async def _until(event: asyncio.Event) -> None:
    await event.wait()


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
