"""Asking a worker whether a job that runs there may have a longer limit. Its own webhook judges a dry run.

Any replica may have to ask, and only the leader stays connected. So each question logs in afresh.
"""

import asyncio
import contextlib
import re
from collections.abc import Sequence

from sluiceway.api import config, models, names, records, resources
from sluiceway.checks import activity
from sluiceway.controller.checks.multikueue import logins
from sluiceway.kube import client, credentials, errors, informer

_SECONDS = 7  # the API server waits 10 for the webhook
_BY_THE_WEBHOOK = re.compile(r'admission webhook "[^"]*\.sluiceway\.dev" denied the request: ')


async def objection(
    manager: client.Client,
    settings: config.Configuration,
    workloads: Sequence[records.Workload],
    seconds: int,
    allowed: int | None,
) -> str:
    """Empty if every worker agrees. One that cannot be asked has not."""
    patch = {
        "metadata": {"annotations": {names.ALLOWED_RUN: str(allowed) if allowed else None}},
        "spec": {"maximumExecutionTimeSeconds": seconds},
    }
    deadline = asyncio.get_running_loop().time() + _SECONDS
    for worker in sorted({workload.status.cluster_name or "" for workload in workloads}):
        there = [workload for workload in workloads if workload.status.cluster_name == worker]
        try:
            async with asyncio.timeout_at(deadline):
                login = await _log_in(manager, settings, worker)
                if isinstance(login, activity.Obstacle):
                    return f"worker {worker} cannot be asked ({login.reason})"
                if refusal := await _refusal(login, there, patch):
                    return f"worker {worker} refuses: {refusal}"
        except (TimeoutError, errors.ApiError):  # a submitter is not to learn the worker's address
            return f"worker {worker} did not answer: try again later"
    return ""


async def _log_in(
    manager: client.Client, settings: config.Configuration, worker: str
) -> credentials.Credentials | activity.Obstacle:
    async with contextlib.aclosing(informer.follow(manager, resources.MULTIKUEUE_CLUSTERS, "", worker)) as versions:
        body = await anext(versions)
    if body is None:
        return activity.Obstacle("NotFound", "It has no MultiKueueCluster")
    cluster: models.MultiKueueCluster = models.read(resources.MULTIKUEUE_CLUSTERS.kind, body)
    source = cluster.spec.cluster_source or models.ClusterSource()
    async with contextlib.aclosing(logins.kubeconfigs_at(manager, settings, source)) as kubeconfigs:
        content = await anext(kubeconfigs)
    if isinstance(content, activity.Obstacle):
        return content
    return await logins.log_in(content, settings.sluiceway.multi_kueue.allow_in_kubeconfigs, source)


async def _refusal(login: credentials.Credentials, workloads: list[records.Workload], patch: client.Object) -> str:
    async with client.Client(login) as api:
        for workload in workloads:
            try:
                await api.request(
                    "PATCH",
                    resources.WORKLOADS.path(workload.namespace, workload.name),
                    patch,
                    params={"dryRun": "All"},
                    content_type="application/merge-patch+json",
                )
            except errors.Refused as error:
                return _BY_THE_WEBHOOK.sub("", error.message)
    return ""
