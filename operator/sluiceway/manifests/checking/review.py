"""All the checks, in the order in which a cluster would meet the faults."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sluiceway.api import config, nodes
from sluiceway.insight import situation
from sluiceway.manifests.checking import capacity, doubts, effects, files, jobs, references, storing, verdicts
from sluiceway.manifests.checking.findings import Body, Finding


class Cluster(NamedTuple):
    objects: Sequence[Body]
    hidden: Mapping[str, str]  # by kind, what could not be read


def of(given: files.Files, settings: config.Configuration | None, cluster: Cluster | None, now: float) -> list[Finding]:
    """By file and line. Without a cluster, the files are taken to hold all the objects that there are."""
    store = storing.Store(cluster.objects if cluster else (), now)
    found = list(given.findings)
    for manifest in given.objects:
        found += store.apply(manifest)
    if given.whole:
        found += _together(given, store, settings, cluster, now)
    return sorted(
        dict.fromkeys(found), key=lambda finding: (finding.file is None, finding.file or "", finding.line or 0)
    )


def _together(
    given: files.Files, store: storing.Store, settings: config.Configuration | None, cluster: Cluster | None, now: float
) -> list[Finding]:
    hidden = cluster.hidden if cluster else {}
    store.objects |= {storing.key_of(body): body for body in given.nodes}
    if not cluster:
        store.imply_namespaces()
    found = list(references.missing(store, set(hidden)))

    hidden = {kind: what for kind, what in hidden.items() if kind not in storing.OF_CHECKS}
    before = situation.Situation(storing.for_the_manager(cluster.objects), settings, now, hidden) if cluster else None
    after = situation.Situation(
        storing.for_the_manager(store.objects.values()), given.settings or settings, now, hidden
    )
    found += verdicts.of(after, before, store)
    found += doubts.of(after, store)
    if all_nodes := [nodes.read(body) for body in store.objects.values() if body["kind"] == "Node"]:
        found += capacity.of(after, all_nodes, store)
    if before and before.complete and after.complete:
        found += effects.of(after, before, store)
    found += jobs.of(after, store, with_cluster=cluster is not None)
    return found
