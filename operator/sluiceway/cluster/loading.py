"""Read everything that a decision depends on, as far as the user may."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import typer

from sluiceway.api import config, placement_inputs, printable, records, resources
from sluiceway.core import manager
from sluiceway.insight import situation
from sluiceway.kube.blocking import connection
from sluiceway.simulation import estimate, node_objects

_CONFIG_MAPS = resources.Resource("", "v1", "configmaps", "ConfigMap", namespaced=True)
_OPERATOR_LABELS = "app.kubernetes.io/name=sluiceway,app.kubernetes.io/component=operator"
_USUAL_NAMESPACE = "sluiceway-system"
_Manager = manager.Manager  # the name is taken by a method
WORKER_KINDS = (resources.MULTIKUEUE_CONFIGS, resources.MULTIKUEUE_CLUSTERS)
_OF_QUEUES = ("Topology", "ResourceFlavor", "QueuePolicy", "ClusterQueue", "Reservation")


@dataclass(frozen=True)
class Listing:
    """Where a watch can take up from a list."""

    resource: resources.Resource
    namespace: str
    version: str


@dataclass
class Loaded:
    config: config.Configuration
    config_source: str = ""  # empty if none was found, so that the defaults are assumed
    objects: list[connection.Body] = field(default_factory=list)  # in the order of `resources.DECISION_INPUTS`
    hidden: dict[str, str] = field(default_factory=dict)  # by kind, what could not be read, in words
    listings: list[Listing] = field(default_factory=list)

    def manager(self, clock: Callable[[], float] = time.time) -> manager.Manager:
        """A fresh manager that has observed every object, and does not lead."""
        fresh = manager.Manager(self.config, clock)
        for body in self.objects:
            fresh.observe(body["kind"], body)
        fresh.nodes_listed()
        fresh.settle()
        return fresh

    def lacks_nodes(self) -> bool:
        """Whether decisions depend on Nodes, and nobody has tried to read them yet."""
        if "Node" in self.hidden or any(each.resource is resources.NODES for each in self.listings):
            return False
        return self._queues_alone().uses_topology

    def needs_ledger(self) -> bool:
        return any(queue.policy.needs_ledger for queue in self._queues_alone().forest.queues.values())

    def _queues_alone(self) -> _Manager:
        return Loaded(self.config, objects=[body for body in self.objects if body["kind"] in _OF_QUEUES]).manager()

    def situation(self, workloads: Iterable[records.Workload] = (), *, estimates: bool = True) -> situation.Situation:
        """`workloads` are those that are not among the objects."""
        known = self.config if self.config_source else None
        return situation.Situation(
            [*self.objects, *workloads], known, time.time(), self.hidden, estimate.starts if estimates else None
        )


def load(
    cluster: connection.Connection,
    namespace: str | None = None,
    config_file: Path | None = None,
    *,
    with_usage: bool = False,
) -> Loaded:
    """Every namespace is read, since all share the quota. Where that is forbidden, only `namespace` is.

    Without `with_usage`, the ledger is read only if decisions depend on it.
    """
    loaded = Loaded(*_configuration(cluster, config_file))
    of_devices = resources.DEVICE_INPUTS if loaded.config.device_mappings else ()
    for resource in (*of_devices, *resources.DECISION_INPUTS):
        try:
            _read(cluster, resource, namespace or cluster.namespace, loaded)
        except connection.Failure as failure:
            if failure.status == 403:
                loaded.hidden[resource.kind] = resource.plural
            elif failure.status != 404:
                raise
            # Kueue, 0.1.0 and an older Kubernetes each lack some.
            elif resource not in (resources.QUEUE_POLICIES, resources.RESERVATIONS, resources.TOPOLOGIES, *of_devices):
                missing = f"{resource.plural} in {resource.api_version}"
                raise connection.Failure(f"{cluster.server} serves no {missing}: is Sluiceway installed?") from failure
    if loaded.config.sluiceway.usage.enable and (with_usage or loaded.needs_ledger()):
        try:
            _read(cluster, resources.USAGE_RECORDS, "", loaded)
        except connection.Failure as failure:
            if failure.status not in (403, 404):
                raise
            loaded.hidden[resources.USAGE_RECORDS.kind] = resources.USAGE_RECORDS.plural
    if loaded.config.sluiceway.history.enable:
        try:
            _read(cluster, resources.RUN_TIME_SUMMARIES, "", loaded)
        except connection.Failure as failure:  # without it, predictions go by the Workloads that exist
            if failure.status not in (403, 404):
                raise
    if loaded.lacks_nodes():
        read_nodes(cluster, loaded)
    return loaded


def read_nodes(cluster: connection.Connection, loaded: Loaded) -> None:
    """With the Pods on them. Without the Nodes, or with only some of the Pods, the rest would be of no use."""
    for resource in resources.NODES, resources.PODS:
        try:
            items, version = cluster.list(resource, trim=node_objects.slim)
        except connection.Failure as failure:
            if failure.status != 403:
                raise
            loaded.hidden[resource.kind] = resource.plural
            return
        loaded.objects += items
        loaded.listings.append(Listing(resource, "", version))
    read_already = {listing.resource for listing in loaded.listings}
    for resource in placement_inputs.ALL:
        if resource not in read_already:
            read_if_allowed(cluster, resource, loaded)


def read_workers(cluster: connection.Connection, loaded: Loaded) -> None:
    """For a Follower to keep. No decision depends on them, so they are not counted as hidden."""
    found = Loaded(loaded.config)
    for resource in WORKER_KINDS:
        read_if_allowed(cluster, resource, found)
    loaded.objects += found.objects
    loaded.listings += found.listings


def read_if_allowed(cluster: connection.Connection, resource: resources.Resource, loaded: Loaded) -> None:
    """A kind that the cluster does not serve has no objects."""
    try:
        items, version = cluster.list(resource, trim=node_objects.slim)
    except connection.Failure as failure:
        if failure.status not in (403, 404):
            raise
        if failure.status == 403:
            loaded.hidden[resource.kind] = resource.plural
    else:
        loaded.objects += items
        loaded.listings.append(Listing(resource, "", version))


def _read(cluster: connection.Connection, resource: resources.Resource, namespace: str, loaded: Loaded) -> None:
    try:
        (items, version), namespace = cluster.list(resource), ""
    except connection.Failure as failure:
        if failure.status != 403 or not resource.namespaced:
            raise
        items, version = cluster.list(resource, namespace)
        loaded.hidden[resource.kind] = f"{resource.plural} outside namespace {namespace}"
    loaded.objects += items
    loaded.listings.append(Listing(resource, namespace, version))


def _configuration(cluster: connection.Connection, file: Path | None) -> tuple[config.Configuration, str]:
    if file:
        try:
            return config.load(file)[0], str(file)
        except config.ConfigError as error:
            raise connection.Failure(str(error)) from error
    for body in _config_maps(cluster):
        if text := (body.get("data") or {}).get("config.yaml"):
            source = "configmap {namespace}/{name}".format_map(body["metadata"])
            try:
                return config.parse(text.encode())[0], source
            except ValueError as error:
                typer.echo(printable.plain(f"warning: {source} is ignored: {error}"), err=True)
    return config.Configuration(), ""


def _config_maps(cluster: connection.Connection) -> list[connection.Body]:
    """The usual place first. Anyone can label a ConfigMap, so one from elsewhere counts only if it is alone."""
    try:
        return [cluster.get(_CONFIG_MAPS, _USUAL_NAMESPACE, "sluiceway")]
    except connection.Failure as failure:
        if failure.status not in (403, 404):
            raise
    try:
        found, _ = cluster.list(_CONFIG_MAPS, labelSelector=_OPERATOR_LABELS, fieldSelector="metadata.name=sluiceway")
    except connection.Failure as failure:
        if failure.status != 403:
            raise
        return []
    return found if len(found) == 1 else []
