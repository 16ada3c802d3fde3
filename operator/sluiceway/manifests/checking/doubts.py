"""What is legal and probably wrong. Each function is one doubt, about an object in the files that was not refused."""

import collections
import difflib
from collections.abc import Callable, Collection, Iterator
from typing import Any

from sluiceway.api import models, nearest, quantity, selectors
from sluiceway.insight import situation
from sluiceway.insight.text import words
from sluiceway.manifests.checking import capacity, findings, storing
from sluiceway.manifests.checking.findings import ANY, Finding, Given, Path

_BUILT_IN = ("cpu", "memory", "ephemeral-storage", "pods")
_WELL_KNOWN = ("nvidia.com/gpu", "amd.com/gpu", "google.com/tpu")
_NEARLY = 0.8  # of difflib's ratio: "reserch" is nearly "research"
_NAME_LABEL = "kubernetes.io/metadata.name"


class _Setup:
    """What the doubts look up, worked out once."""

    def __init__(self, seen: situation.Situation, store: storing.Store) -> None:
        self.store = store
        self.catalog = seen.world.catalog
        queues = [queue.spec for queue in self.catalog.cluster_queues.values()]
        parents = [cohort.spec.parent_name for cohort in self.catalog.cohorts.values()]
        self.members = collections.Counter(filter(None, [*(queue.cohort_name for queue in queues), *parents]))
        self.covered = collections.Counter(pair for queue in queues for pair in _pairs(queue))
        self.reached = {local.spec.cluster_queue for local in self.catalog.local_queues.values()}
        self.made_up = capacity.made_up_resources(seen.world.config)
        self.is_partly_unread = bool(self.catalog.problems)


def of(seen: situation.Situation, store: storing.Store) -> Iterator[Finding]:
    setup = _Setup(seen, store)
    for (kind, name), given in store.given.items():
        if given.is_ours and not given.refused:
            for doubt in _DOUBTS.get(kind, ()):
                yield from doubt(setup, given, setup.catalog.by_kind[kind][name].spec)


def _lonely_cohort(setup: _Setup, given: Given, spec: models.ClusterQueueSpec | models.CohortSpec) -> Iterator[Finding]:
    """A cohort needs no object, so a slip in its name makes a new one."""
    name = spec.cohort_name if isinstance(spec, models.ClusterQueueSpec) else spec.parent_name
    if not name or setup.members[name] > 1 or name in setup.catalog.cohorts:
        return
    if meant := _nearly(
        name, {*setup.members, *setup.catalog.cohorts} - {given.name if given.kind == "Cohort" else ""}
    ):
        field = next(
            field for field in ("cohortName", "cohort", "parentName", "") if field in (*given.body.get("spec", {}), "")
        )
        message = f"is alone in cohort {name}, so it shares with nobody (did you mean {meant}?)"
        yield given.finding("warning", message, ("spec", field))


def _empty_cohort(setup: _Setup, given: Given, _: models.CohortSpec) -> Iterator[Finding]:
    if not setup.members[given.name] and not setup.is_partly_unread:
        yield given.finding("warning", "no ClusterQueue or Cohort is in it")


def _unreachable_quota(setup: _Setup, given: Given, spec: models.CohortSpec) -> Iterator[Finding]:
    """A queue borrows only what it lists itself. A resource that no queue covers is an error."""
    resources = {resource for _, resource in setup.covered}
    for flavor, resource in _pairs(spec):
        if (flavor, resource) in setup.covered or flavor not in setup.catalog.flavors or setup.is_partly_unread:
            continue
        path = _quota_path(flavor, resource)
        if resource in resources:
            yield given.finding(
                "warning", f"no ClusterQueue lists {resource} in flavor {flavor}, so none can borrow it", path
            )
        else:
            yield given.finding("error", f"no ClusterQueue covers {resource}{nearest.hint(resource, resources)}", path)


def _odd_resource(setup: _Setup, given: Given, spec: models.ClusterQueueSpec) -> Iterator[Finding]:
    for path, name in findings.at(given.body, ("spec", "resourceGroups", ANY, "coveredResources", ANY)):
        if name in (*_BUILT_IN, *_WELL_KNOWN, *setup.made_up) or name.startswith("hugepages-"):
            continue
        if "/" not in name:
            hint = nearest.hint(name, (*_BUILT_IN, _WELL_KNOWN[0]))
            yield given.finding("warning", f"no Pod can request {name}{hint}", path)
        elif meant := _nearly(name.lower(), _WELL_KNOWN, 0.9) or (name.lower() in _WELL_KNOWN and name.lower()):
            yield given.finding("warning", f"covers {name} (did you mean {meant}?)", path)


def _odd_amount(_: _Setup, given: Given, spec: models.ClusterQueueSpec | models.CohortSpec) -> Iterator[Finding]:
    for flavor, quota in _quotas(spec):
        size = quantity.nanos(quota.nominal_quota)
        path = (*_quota_path(flavor, quota.name), "nominalQuota")
        if words.is_bytes(quota.name) and 0 < size < 2**20 * quantity.NANO:
            yield given.finding(
                "warning", f"{quota.nominal_quota} {quota.name} is less than 1Mi: write a unit such as Gi", path
            )
        elif "/" in quota.name and size % quantity.NANO:
            yield given.finding(
                "warning", f"{quota.nominal_quota} {quota.name} is rounded up, since it comes whole", path
            )


def _no_namespaces(_: _Setup, given: Given, spec: models.ClusterQueueSpec) -> Iterator[Finding]:
    if spec.namespace_selector is None:
        yield given.finding("warning", "has no namespaceSelector, so it admits nothing: write {} for all namespaces")


def _no_local_queue(setup: _Setup, given: Given, spec: models.ClusterQueueSpec) -> Iterator[Finding]:
    """Files with no LocalQueue at all leave those to the teams. A queue that selects no namespace only lends."""
    if setup.reached and given.name not in setup.reached and spec.namespace_selector and not setup.is_partly_unread:
        yield given.finding("warning", "no LocalQueue leads to it")


def _mixed_flavors(setup: _Setup, given: Given, spec: models.ClusterQueueSpec) -> Iterator[Finding]:
    flavors = {name: setup.catalog.flavors[name].spec for name, _ in _pairs(spec) if name in setup.catalog.flavors}
    placed = [name for name, flavor in flavors.items() if flavor.topology_name]
    if 0 < len(placed) < len(flavors):
        without = words.listed([name for name in flavors if name not in placed])
        message = f"only jobs that ask for a topology get flavor {words.listed(placed)}, since {without} has none"
        yield given.finding("warning", message, ("spec", "resourceGroups", ANY, "flavors", placed[0], "name"))


def _unused_flavor(setup: _Setup, given: Given, _: models.ResourceFlavorSpec) -> Iterator[Finding]:
    if setup.covered and not setup.is_partly_unread and all(flavor != given.name for flavor, _ in setup.covered):
        yield given.finding("warning", "no ClusterQueue lists it")


def _unselected_namespace(setup: _Setup, given: Given, spec: models.LocalQueueSpec) -> Iterator[Finding]:
    queue = setup.catalog.cluster_queues.get(spec.cluster_queue or "")
    selector = queue.spec.namespace_selector if queue else None
    labels = setup.catalog.namespace_labels(given.namespace)
    if selector is None or labels is None or selectors.matches(selector, labels):
        return
    keys = {*selector.match_labels, *(term.key for term in selector.match_expressions)}
    if keys == {_NAME_LABEL} or given.namespace not in setup.store.implied_namespaces:
        message = (
            f"ClusterQueue {spec.cluster_queue} does not select namespace {given.namespace}, so no job here would start"
        )
        yield given.finding("warning", message, ("spec", "clusterQueue"))


def _quotas(spec: models.ClusterQueueSpec | models.CohortSpec) -> Iterator[tuple[str, models.ResourceQuota]]:
    for group in spec.resource_groups:
        for flavor in group.flavors:
            yield from ((flavor.name, quota) for quota in flavor.resources)


def _pairs(spec: models.ClusterQueueSpec | models.CohortSpec) -> list[tuple[str, str]]:
    return [(flavor, quota.name) for flavor, quota in _quotas(spec)]


def _quota_path(flavor: str, resource: str) -> Path:
    return "spec", "resourceGroups", ANY, "flavors", flavor, "resources", resource


def _nearly(name: str, others: Collection[str], cutoff: float = _NEARLY) -> str | None:
    return next(iter(difflib.get_close_matches(name, sorted(set(others) - {name}), 1, cutoff)), None)


_DOUBTS: dict[str, tuple[Callable[[_Setup, Given, Any], Iterator[Finding]], ...]] = {
    "ClusterQueue": (_lonely_cohort, _odd_resource, _odd_amount, _no_namespaces, _no_local_queue, _mixed_flavors),
    "Cohort": (_lonely_cohort, _empty_cohort, _unreachable_quota, _odd_amount),
    "LocalQueue": (_unselected_namespace,),
    "ResourceFlavor": (_unused_flavor,),
}
