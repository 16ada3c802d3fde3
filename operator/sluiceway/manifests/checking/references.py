"""Names of objects that do not exist. The operator gives only the first for each queue, and not its line."""

from collections.abc import Iterator

from sluiceway.api import nearest
from sluiceway.manifests.checking import findings, storing
from sluiceway.manifests.checking.findings import Finding, Given

_FLAVORS = ("spec.resourceGroups[].flavors[].name", "ResourceFlavor")
# For each kind: a field, and the kind that it names.
_REFERENCES = {
    "ClusterQueue": (
        _FLAVORS,
        ("spec.admissionChecksStrategy.admissionChecks[].name", "AdmissionCheck"),
        ("spec.admissionChecks[]", "AdmissionCheck"),
    ),
    "Cohort": (_FLAVORS,),
    "LocalQueue": (("spec.clusterQueue", "ClusterQueue"),),
    "ResourceFlavor": (("spec.topologyName", "Topology"),),
    "Reservation": (("spec.flavor", "ResourceFlavor"), ("spec.clusterQueues[]", "ClusterQueue")),
    "MultiKueueConfig": (("spec.clusters[]", "MultiKueueCluster"),),
}
_PARAMETERS = ("ProvisioningRequestConfig", "MultiKueueConfig")


def missing(store: storing.Store, unknown_kinds: set[str]) -> Iterator[Finding]:
    """`unknown_kinds` could not be read from the cluster."""
    names: dict[str, set[str]] = {}
    for given in store.given.values():
        for field, kind in _references(given):
            if kind not in names:
                names[kind] = store.names(kind)
            for path, name in findings.at(given.body, findings.steps(field)):
                if isinstance(name, str) and name not in names[kind] and kind not in unknown_kinds:
                    yield given.finding("error", f"{kind} {name} does not exist{nearest.hint(name, names[kind])}", path)


def _references(given: Given) -> Iterator[tuple[str, str]]:
    if given.namespace:
        yield "metadata.namespace", "Namespace"
    if given.is_ours:
        yield from _REFERENCES.get(given.kind, ())
        for _, kind in findings.at(given.body, ("spec", "parameters", "kind")):
            if kind in _PARAMETERS:
                yield "spec.parameters.name", kind
