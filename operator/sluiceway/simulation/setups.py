"""A setup: the queue manifests and the operator's Configuration that a trace is replayed against."""

import dataclasses
import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from sluiceway.api import (
    alpha_features,
    conditions,
    config,
    models,
    names,
    nesting,
    nodes,
    placement_inputs,
    resources,
    strict,
    times,
    volumes,
)
from sluiceway.core import view
from sluiceway.simulation import engine, node_failures, node_objects, provisioning, racks, runs, traces

Body = dict[str, Any]

_KINDS = {
    resource.kind: resource
    for resource in (
        *resources.DECISION_INPUTS,
        *resources.DEVICE_INPUTS,
        *placement_inputs.ALL,
        resources.PROVISIONING_CONFIGS,
        resources.USAGE_RECORDS,
        resources.RUN_TIME_SUMMARIES,
    )
}
_WITH_STATUS = ("Topology", "ResourceClaim")  # which say what is avoided, and what is allocated
_LEDGER = resources.USAGE_RECORDS.kind
_RUN_TIMES = resources.RUN_TIME_SUMMARIES.kind
_OUR_GROUPS = (names.GROUP, resources.QUEUE_POLICIES.group)
_UNSUPPORTED = ("MultiKueueConfig", "MultiKueueCluster", *alpha_features.KINDS)
_ACTIVE = {"type": conditions.ACTIVE, "status": "True", "reason": "Simulated", "message": ""}


@dataclasses.dataclass(frozen=True)
class Setup:
    name: str = ""
    settings: config.Configuration = config.Configuration()  # noqa: RUF009 (it is frozen)
    objects: dict[tuple[str, str, str], Body] = dataclasses.field(default_factory=dict)  # by kind, namespace and name
    warnings: tuple[str, ...] = ()
    provisioning_seconds: int = 0
    described: dict[str, racks.Racks] = dataclasses.field(default_factory=dict)  # by name
    pod_times: runs.PodTimes = runs.PodTimes()  # noqa: RUF009 (it is a tuple)
    failures: node_failures.Rate | None = None

    def of_kind(self, kind: str) -> list[Body]:
        return [body for key, body in self.objects.items() if key[0] == kind]

    def covered_resources(self) -> set[str]:
        specs = (models.read("ClusterQueue", body).spec for body in self.of_kind("ClusterQueue"))
        return {name for spec in specs for group in spec.resource_groups for name in group.covered_resources}

    def topology_levels(self) -> set[str]:
        specs = (msgspec.convert(body, models.Topology).spec for body in self.of_kind("Topology"))
        return {level.node_label for spec in specs for level in spec.levels}

    def node_bodies(self) -> list[Body]:
        """Those that are given, and those that are described. Raises InputError."""
        try:
            made = racks.nodes(self.described.values())
        except ValueError as error:
            raise traces.InputError(f"{self.name}: {error}") from error
        return list({body["metadata"]["name"]: body for body in made + self.of_kind("Node")}.values())

    def node_sizes(self) -> dict[str, int]:
        """The most that one node has of each resource."""
        sizes: dict[str, int] = {}
        for node in map(nodes.read, self.node_bodies()):
            for resource, amount in node.allocatable.items():
                sizes[resource] = max(amount, sizes.get(resource, 0))
        return sizes

    def without_queues(self) -> "Setup":
        """What belongs to the cluster, whichever queues it has."""
        return self._without(models.KINDS.keys() - {_LEDGER, "Reservation"})

    def without_usage(self) -> "Setup":
        """A replay from the start uses all of it again, knows no run time, and no node has failed yet."""
        no_status: Body = {"status": {}}
        fresh = {key: body | no_status for key, body in self.objects.items() if key[0] == "Topology"}
        return dataclasses.replace(self, objects=self.objects | fresh)._without({_LEDGER, _RUN_TIMES})

    def _without(self, kinds: set[str]) -> "Setup":
        return dataclasses.replace(self, objects={k: v for k, v in self.objects.items() if k[0] not in kinds})

    def with_file(self, content: bytes) -> "Setup":
        """Each object of the file replaces the one of its name."""
        try:
            return self.with_documents(documents(content))
        except ValueError as error:
            raise traces.InputError(str(error)) from error

    def with_documents(self, documents: Iterable[Any]) -> "Setup":
        settings, objects, warnings = self.settings, dict(self.objects), list(self.warnings)
        new_racks = []
        try:
            bodies = node_objects.without_claims_of_workloads(flattened(documents))
        except (AttributeError, TypeError) as error:
            raise traces.InputError(f"a Pod or a ResourceClaim is malformed: {error}") from error
        for body in bodies:
            kind = body["kind"]
            if kind.lower() in ("rack", "racks"):
                new_racks.append(body)
            elif kind in node_objects.KINDS:
                stored = _stored_capacity(body)
                if kind == "Node" or node_objects.is_foreign(stored):  # the Pods of Workloads are placed anew
                    objects[kind, stored["metadata"]["namespace"], stored["metadata"]["name"]] = stored
            elif kind == "Configuration":
                settings = config.parse(json.dumps(body, default=str).encode())[0]
            elif kind in _KINDS and kind != "Workload":
                stored = _stored(body)
                objects[kind, stored["metadata"]["namespace"], stored["metadata"]["name"]] = stored
            elif kind not in ("Workload", *_UNSUPPORTED) and str(body.get("apiVersion")).startswith(_OUR_GROUPS):
                raise strict.unknown(kind[:40], "kind", kind, models.KINDS)
            else:
                warnings.append(f"objects of kind {kind[:40]} in the manifests are ignored")
        described = self.described | {each.name: each for each in racks.read(new_racks)}
        unique = tuple(dict.fromkeys(warnings))
        return dataclasses.replace(self, settings=settings, objects=objects, warnings=unique, described=described)

    def start(self, now: float, namespaces: Iterable[str] = ()) -> engine.Engine:
        """Namespaces that have no manifest exist all the same."""
        implied = (_stored({"kind": "Namespace", "metadata": {"name": name}}) for name in namespaces)
        objects = {("Namespace", "", body["metadata"]["name"]): body for body in implied} | self.objects
        node_bodies = self.node_bodies()
        inputs = node_bodies + [body for body in objects.values() if body["kind"] not in ("Node", provisioning.KIND)]
        waiting = self.settings.wait_for_pods_ready
        if waiting and self.pod_times.start_seconds >= waiting.timeout > 0:
            raise traces.InputError(f"{self.name}: --pod-start must be shorter than waitForPodsReady.timeout")
        try:
            world = engine.Engine(self._with_ledger_if_needed(), inputs, now)
        except ValueError as error:
            raise traces.InputError(f"{self.name}: {error}") from error
        world.pod_times = self.pod_times
        if self.failures:
            working = [node for node in map(nodes.read, node_bodies) if node.ready]
            if not working:
                raise traces.InputError(f"{self.name}: has no nodes that could fail; give Nodes or Racks with -f")
            world.outages = node_failures.Outages(working, self.failures, now)
        if self.provisioning_seconds:
            given = self.of_kind("AdmissionCheck"), self.of_kind(provisioning.KIND)
            world.checks_pass_at = provisioning.Autoscaler(*given, self.provisioning_seconds).served_at
        world.manager.settle()
        for name, problem in world.manager.bookings.problems.items():
            raise traces.InputError(f"{self.name}: Reservation {name}: {problem}")
        return world

    def _with_ledger_if_needed(self) -> config.Configuration:
        policies = (models.read("QueuePolicy", body).spec for body in self.of_kind("QueuePolicy"))
        usage = config.Usage(enable=any(map(view.asks_for_ledger, policies)))
        return msgspec.structs.replace(
            self.settings, sluiceway=msgspec.structs.replace(self.settings.sluiceway, usage=usage)
        )


def documents(content: bytes) -> list[Any]:
    """Raises ValueError."""
    found = strict.documents(content)
    nesting.check_parsed(found, len(content))
    return found


def flattened(documents: Iterable[Any]) -> Iterator[Body]:
    """The objects, with those inside a List taken out of it."""
    for number, document in enumerate(documents, 1):
        items = document.get("items") if isinstance(document, dict) else None
        for body in items if isinstance(items, list) else [document]:
            if not isinstance(body, dict) or not isinstance(body.get("kind"), str):
                raise traces.InputError(f"document {number} is not a Kubernetes object: it has no kind")
            yield body


def _stored(body: Body) -> Body:
    """As the API server would keep it, with no history. Admission checks are taken to work."""
    kind, given = body["kind"], body.get("metadata")
    if not isinstance(given, dict) or not isinstance(name := given.get("name"), str):
        raise traces.InputError(f"a {kind} has no metadata.name, or one that is not text")
    namespace = str(given.get("namespace") or "default") if _KINDS[kind].namespaced else ""
    labels = given.get("labels") or {}
    if kind == "Namespace" and isinstance(labels, dict):
        labels = labels | {"kubernetes.io/metadata.name": name}
    metadata = {"name": name, "namespace": namespace, "uid": f"{kind}/{namespace}/{name}", "labels": labels}
    fields = {key: value for key, value in body.items() if key not in ("apiVersion", "kind", "status")}
    if kind == "Reservation" and given.get("creationTimestamp"):  # the older comes first
        metadata["creationTimestamp"] = given["creationTimestamp"]
    fields["metadata"] = metadata
    if kind in _WITH_STATUS and body.get("status"):
        fields["status"] = body["status"]
    if kind in volumes.KINDS or kind == "ResourceClaim":
        try:
            slim = node_objects.slim(fields | {"kind": kind, "metadata": given | metadata})
        except (AttributeError, TypeError, ValueError) as error:
            raise traces.InputError(f"{kind} {name} is malformed: {error}") from error
        slim["metadata"]["namespace"] = namespace
        return slim
    if kind in models.KINDS:
        try:
            fields = msgspec.json.decode(msgspec.json.encode(strict.decode(fields, models.KINDS[kind], [])))
            _check_policy(models.read(kind, fields))
        except ValueError as error:
            raise traces.InputError(f"{kind} {name}: {error}") from error
    if kind == "AdmissionCheck":
        fields["status"] = {"conditions": [_ACTIVE | {"lastTransitionTime": times.stamp(0)}]}
    return fields | {"kind": kind, "metadata": metadata}


def _stored_capacity(body: Body) -> Body:
    try:
        slim = node_objects.checked(body)
    except (AttributeError, TypeError, ValueError) as error:
        raise traces.InputError(f"a {body['kind']} is malformed: {error}") from error
    metadata = slim["metadata"]
    metadata["namespace"] = metadata.get("namespace", "default") if body["kind"] == "Pod" else ""
    own = metadata.get("uid") if body["kind"] == "Pod" else None  # a ResourceClaim names its Pod by it
    metadata["uid"] = str(own or f"{body['kind']}/{metadata['namespace']}/{metadata['name']}")
    return slim


def _check_policy(model: object) -> None:
    """The API server's rules for a QueuePolicy's selector and times, which the manager takes on trust."""
    if isinstance(model, models.QueuePolicy):
        if model.spec.cluster_queue_selector:
            config.check_selector(model.spec.cluster_queue_selector, "spec.clusterQueueSelector")
        run = model.spec.run_time or models.RunTime()
        if model.spec.backfill and not 0 <= model.spec.backfill.reserve_after_seconds <= traces.LONGEST:
            raise strict.Mistake("spec.backfill.reserveAfterSeconds", f"must be from 0 to {traces.LONGEST}")
        most = traces.LONGEST if run.max_seconds is None else min(run.max_seconds, traces.LONGEST)
        for field, value, least in (
            ("max", run.max_seconds, 1),
            ("default", run.default_seconds, 1),
            ("min", run.min_seconds, 0),
        ):
            if value is not None and not least <= value <= most:
                raise strict.Mistake(f"spec.runTime.{field}Seconds", f"must be from {least} to {max(most, least)}")
