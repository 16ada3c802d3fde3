"""The page's view of MultiKueue's worker clusters, as far as the manager's own objects tell of them."""

import collections
import contextlib
from collections.abc import Mapping
from typing import Any

import msgspec

from sluiceway.api import conditions, models, names
from sluiceway.core import view
from sluiceway.insight import shapes, situation
from sluiceway.insight.reports import rows
from sluiceway.insight.text import words

Stored = Mapping[str, situation.Stored] | None  # None if the kind may not be read

_FOR_ADMINS = "An admin can see why in its MultiKueueCluster."


class Worker(shapes.Shape, frozen=True, kw_only=True):
    name: str
    connected: bool | None  # None if that is unknown
    since: str | None
    problem: str | None
    queues: list[str]  # that send jobs to it
    running: shapes.Some
    waiting: int  # sent or offered to it, and not started there
    requests: dict[str, shapes.Amount]  # of those that run


def sending_queues(seen: situation.Situation, shown: list[shapes.Queue]) -> dict[str, str]:
    """Of the queues that the viewer is shown, those with a MultiKueue check, each with its MultiKueueConfig."""
    configs = {
        name: check.spec.parameters.name if check.spec.parameters else ""
        for name, check in seen.world.catalog.admission_checks.items()
        if check.spec.controller_name == names.MULTIKUEUE_CONTROLLER
    }
    queues = (seen.world.forest.queues[row.name] for row in shown if configs and row.kind == "ClusterQueue")
    return {queue.name: configs[check] for queue in queues for check in queue.checks if check in configs}


def of(seen: situation.Situation, senders: Mapping[str, str], configs: Stored, clusters: Stored) -> list[Worker]:
    """`senders` is from `sending_queues`. One who reads all namespaces also gets the workers that no queue uses."""
    known_configs = _models("MultiKueueConfig", configs)
    known_clusters = _models("MultiKueueCluster", clusters)
    queues = collections.defaultdict[str, list[str]](list)
    for queue, config in sorted(senders.items()):
        for worker in known_configs[config].spec.clusters if config in known_configs else ():
            queues[worker].append(queue)

    running = collections.defaultdict[str, list[view.WorkloadState]](list)
    waiting = collections.Counter[str]()
    for entry in seen.world.workloads.values():
        if entry.charge and entry.charge.queue in senders:
            status = entry.record.status
            if status.cluster_name and entry.charge.admitted_at is not None:
                running[status.cluster_name].append(entry)
            else:
                waiting.update([status.cluster_name] if status.cluster_name else status.nominated_cluster_names)

    workers = []
    for name in sorted({*queues, *running, *waiting, *(known_clusters if seen.reader.reads_all else ())}):
        connected, since, problem = _connection(known_clusters.get(name)) if clusters is not None else (None,) * 3
        workers.append(
            Worker(
                name=name,
                connected=connected,
                since=since,
                # The message can name a Secret, a namespace or an address.
                problem=problem if seen.reader.reads_all or not problem else _FOR_ADMINS,
                queues=queues[name],
                running=rows.some(seen, running[name]),
                waiting=waiting[name],
                requests=_requests(running[name]),
            )
        )
    return workers


def _models(kind: str, stored: Stored) -> dict[str, Any]:
    found = {}
    for body in (stored or {}).values():
        assert isinstance(body, dict)
        with contextlib.suppress(msgspec.ValidationError):
            found[body["metadata"]["name"]] = models.read(kind, body)
    return found


def _connection(cluster: models.MultiKueueCluster | None) -> tuple[bool | None, str | None, str | None]:
    if cluster is None:
        return False, None, "There is no MultiKueueCluster of this name."
    active = conditions.find(cluster.status.conditions, conditions.ACTIVE)
    if active is None:
        return None, None, None
    connected = active.status == "True"
    return connected, active.last_transition_time, None if connected else active.message


def _requests(entries: list[view.WorkloadState]) -> dict[str, shapes.Amount]:
    total: dict[str, int] = {}
    for entry in entries:
        view.bump_all(total, view.by_resource(entry.charge.usage) if entry.charge else {}, 1)
    return words.amounts(total)
