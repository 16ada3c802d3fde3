"""What the operator would write into the conditions of each object. Its own code is asked."""

from collections.abc import Iterator
from typing import NamedTuple

from sluiceway.api import conditions, models
from sluiceway.core import view
from sluiceway.insight import situation
from sluiceway.manifests.checking import storing
from sluiceway.manifests.checking.findings import Finding, Key, Severity

_NO_EFFECT = "no effect"
_OF_ANOTHER_OBJECT = ("ClusterQueueIsInactive",)
_MISSING_OBJECT = ("FlavorNotFound", "AdmissionCheckNotFound", "TopologyNotFound", "NoFlavor", "NoQueue")
_MAY_BE_MEANT = (
    "Ended",
    "NoNodes",
    "NoTopology",
    "Stopped",
    "Terminating",
    "AdmissionCheckInactive",
    "Overridden",
    "Overlap",
    "LedgerIsOff",
)


class Verdict(NamedTuple):
    key: Key
    severity: Severity
    message: str


def of(after: situation.Situation, before: situation.Situation | None, store: storing.Store) -> Iterator[Finding]:
    """Of an object that is only in the cluster, what the files would change."""
    known = set(_verdicts(before)) if before else set()
    for verdict in _verdicts(after):
        given = store.given.get(verdict.key)
        if (given and not given.refused) or (not given and verdict not in known):
            yield store.finding(*verdict)


def _verdicts(seen: situation.Situation) -> Iterator[Verdict]:
    world = seen.decided
    for kind, objects in world.catalog.by_kind.items():
        for name in objects:
            found = view.conditions_of(world, kind, name)
            # A Reservation is Active only in its time, and Ready if it is enforced.
            main = conditions.find(found, "Ready") or conditions.find(found, conditions.ACTIVE)
            if main and not _is_said_elsewhere(seen, (kind, name), main.reason):
                yield from (Verdict((kind, name), *sentence) for sentence in _sentences(main))
            if overbooked := conditions.true(found, "Overbooked"):
                yield Verdict((kind, name), "warning", f"would be overbooked: {overbooked.message}")


def _is_said_elsewhere(seen: situation.Situation, key: Key, reason: str) -> bool:
    """As a reference to nothing, or about the object that is at fault."""
    kind, name = key
    catalog = seen.world.catalog
    if kind == "LocalQueue" and reason == "ClusterQueueDoesNotExist":
        return catalog.local_queues[name].spec.cluster_queue is not None
    if kind == "ClusterQueue" and reason == "Invalid":
        return any(
            ("ResourceFlavor", flavor) in catalog.problems for flavor in seen.world.forest.queues[name].flavor_names
        )
    if reason == "NoNodes":
        return not any(host.node for host in seen.world.nodes.hosts.values())  # none is known, so nothing is said
    if reason == "UnknownName":
        return any(of_kind == "ClusterQueue" for of_kind, _ in catalog.problems)  # its names could not be read
    return reason in _OF_ANOTHER_OBJECT + _MISSING_OBJECT


def _sentences(condition: models.Condition) -> Iterator[tuple[Severity, str]]:
    message = condition.message.removeprefix("Inactive: ")
    if condition.status == "True":
        yield from (("warning", remark) for remark in message.split(". ") if _NO_EFFECT in remark)
    elif message.endswith(". The rest applies"):
        for part in message.removesuffix(". The rest applies").split("; "):
            yield "error" if part.startswith("spec.") else "warning", part
    else:
        outcome = "would be inactive" if condition.type == conditions.ACTIVE else "would not be enforced"
        yield "warning" if condition.reason in _MAY_BE_MEANT else "error", f"{outcome}: {message}"
