"""Joins the job controller and its webhooks to the operator."""

import functools
import logging

from sluiceway.controller import runtime
from sluiceway.controller.checks.multikueue import extensions
from sluiceway.controller.jobs import (
    ancestry,
    child_webhooks,
    copy_webhook,
    dependencies,
    growth_webhooks,
    new_pod_webhook,
    pod_watch,
    reconciler,
    runtime_webhook,
    store,
    template_webhook,
    ungater,
    view,
    webhooks,
)
from sluiceway.jobs import settings
from sluiceway.kube import client, errors

log = logging.getLogger(__name__)


def install(running: runtime.Runtime, unfenced: client.Client, known: store.Store) -> pod_watch.PodWatch:
    """The caller runs the Pod watch. Standbys answer webhooks too, and ask the API server through `unfenced`."""
    try:
        chosen = settings.read(running.config)
    except settings.InvalidKind as error:
        raise errors.SetupError(f"the configuration is invalid: {error}") from error
    if chosen.pods and chosen.without_queue_name and not chosen.unlabelled_pods:
        log.warning("manageJobsWithoutQueueName applies to bare Pods only with pod and sluiceway.queueUnlabelledPods")
    cluster = view.View(chosen, running.manager)
    family = ancestry.Ancestry(chosen, known, unfenced)
    jobs = reconciler.Reconciler(running, cluster, known, family)
    dependencies.start(running, cluster, known)
    ask_worker = functools.partial(extensions.objection, unfenced, running.config)
    webhooks.Webhooks(cluster, family, ask_worker).register(running.registry)
    copy_webhook.register(cluster, running.registry)
    growth_webhooks.register(chosen, family, unfenced, running.registry)
    child_webhooks.register(family, unfenced, running.registry)
    runtime_webhook.register(chosen, known, running.registry)
    if running.config.device_mappings:
        template_webhook.register(running.manager, running.registry)
    new_pod_webhook.NewPodWebhook(cluster, unfenced).register(running.registry)
    placed = ungater.Ungater(running, cluster)
    return pod_watch.PodWatch(running, unfenced, cluster.pods, cluster.arrivals, jobs.pods_changed, placed.pods_changed)
