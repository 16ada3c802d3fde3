"""Joins the job controller and its webhooks to the operator."""

import logging

from sluiceway.controller import runtime
from sluiceway.controller.jobs import ancestry, reconciler, store, view, webhooks
from sluiceway.jobs import settings
from sluiceway.kube import client, errors

log = logging.getLogger(__name__)


def install(running: runtime.Runtime, unfenced: client.Client) -> None:
    """Standbys answer webhooks too, and ask the API server through `unfenced`."""
    try:
        chosen = settings.read(running.config)
    except settings.InvalidKind as error:
        raise errors.SetupError(f"the configuration is invalid: {error}") from error
    if chosen.pods and chosen.without_queue_name:
        log.warning("manageJobsWithoutQueueName does not apply to bare Pods: only those with a queue label are queued")
    known, cluster = store.Store(), view.View(chosen, running.manager)
    family = ancestry.Ancestry(chosen, known, unfenced)
    reconciler.Reconciler(running, cluster, known, family)
    webhooks.Webhooks(chosen, family, cluster.has_default_queue).register(running.registry)
