"""The CustomResourceDefinitions. `python -m sluiceway.api.crds DIR` writes them, one to a file."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from sluiceway.api import alpha_features, models, openapi

KUEUE_GROUP = "kueue.x-k8s.io"
OWN_GROUP = "sluiceway.dev"
VERSIONS = {KUEUE_GROUP: ("v1beta2", "v1beta1"), OWN_GROUP: ("v1alpha1",)}  # the first is stored
LABELS = {"app.kubernetes.io/name": "sluiceway"}


class Served(NamedTuple):
    plural: str
    short_names: tuple[str, ...]
    columns: tuple[dict[str, Any], ...] = ()
    scope: str = "Cluster"
    group: str = KUEUE_GROUP
    selectable: tuple[str, ...] = ()


def _column(name: str, path: str, kind: str = "string", *, wide: bool = False) -> dict[str, Any]:
    return {"name": name, "type": kind, "jsonPath": path} | ({"priority": 1} if wide else {})


def _condition(name: str, part: str = "status") -> str:
    return f".status.conditions[?(@.type=='{name}')].{part}"


_AGE = _column("Age", ".metadata.creationTimestamp", "date")
_PENDING = _column("Pending Workloads", ".status.pendingWorkloads", "integer")
_ACTIVE_AND_WHY = (
    _column("Active", _condition("Active"), wide=True),
    _column("Reason", _condition("Active", "reason"), wide=True),
)

SERVED = {
    "ResourceFlavor": Served("resourceflavors", ("flavor", "flavors", "rf")),
    "ClusterQueue": Served(
        "clusterqueues",
        ("cq",),
        (
            _column("Cohort", ".spec['cohortName','cohort']"),
            _column("Strategy", ".spec.queueingStrategy", wide=True),
            _PENDING,
            _column("Admitted Workloads", ".status.admittedWorkloads", "integer", wide=True),
            *_ACTIVE_AND_WHY,
        ),
    ),
    "LocalQueue": Served(
        "localqueues",
        ("queue", "queues", "lq"),
        (
            _column("ClusterQueue", ".spec.clusterQueue"),
            _PENDING,
            _column("Admitted Workloads", ".status.admittedWorkloads", "integer"),
            *_ACTIVE_AND_WHY,
        ),
        scope="Namespaced",
    ),
    "Workload": Served(
        "workloads",
        ("kwl", "kueueworkload", "kueueworkloads"),
        (
            _column("Queue", ".spec.queueName"),
            _column("Reserved in", ".status.admission.clusterQueue"),
            _column("Admitted", _condition("Admitted")),
            _column("Finished", _condition("Finished")),
            _AGE,
            _column("Message", _condition("QuotaReserved", "message"), wide=True),
        ),
        scope="Namespaced",
        selectable=(".status.admission.clusterQueue",),
    ),
    "Cohort": Served("cohorts", ("co",)),
    "WorkloadPriorityClass": Served("workloadpriorityclasses", ("wpc",), (_column("Value", ".value", "integer"),)),
    "AdmissionCheck": Served("admissionchecks", ("ac",)),
    "Topology": Served("topologies", ("topo",)),
    "ProvisioningRequestConfig": Served("provisioningrequestconfigs", ("prc",)),
    "MultiKueueConfig": Served("multikueueconfigs", ("mkconf",)),
    "MultiKueueCluster": Served(
        "multikueueclusters",
        ("mkc",),
        (
            _column("Connected", _condition("Active")),
            _AGE,
            _column("Message", _condition("Active", "message"), wide=True),
        ),
    ),
    "QueuePolicy": Served("queuepolicies", ("qp",), (_column("Active", _condition("Active")), _AGE), group=OWN_GROUP),
    "Reservation": Served(
        "reservations",
        ("rsv",),
        (
            _column("Phase", ".status.phase"),
            _column("Start", ".status.start"),
            _column("End", ".status.end"),
            _column("Ready", _condition("Ready")),
            _column("Overbooked", _condition("Overbooked")),
            _column("In the way", ".status.workloadsInTheWay", "integer"),
            _column("Message", _condition("Ready", "message"), wide=True),
        ),
        group=OWN_GROUP,
    ),
    "UsageRecord": Served("usagerecords", (), (_column("Counted until", ".spec.countedUntil"),), group=OWN_GROUP),
    "HistoryBatch": Served("historybatches", (), (_column("Jobs", ".spec.jobs", "integer"), _AGE), group=OWN_GROUP),
    "RunTimeSummary": Served("runtimesummaries", (), group=OWN_GROUP),
    "Question": Served("questions", (), scope="Namespaced", group=OWN_GROUP),
}


def definitions() -> list[dict[str, Any]]:
    read = [_definition(kind, served) for kind, served in SERVED.items()]
    return [openapi.plain(crd) for crd in (*read, *alpha_features.definitions(LABELS))]


def _definition(kind: str, served: Served) -> dict[str, Any]:
    schema = openapi.schema(models.KINDS[kind])
    shared: dict[str, Any] = {
        "additionalPrinterColumns": served.columns,
        "selectableFields": [{"jsonPath": path} for path in served.selectable],
        "subresources": {"status": {}} if "status" in schema["properties"] else None,
        "schema": {"openAPIV3Schema": schema},
    }
    shared = {key: value for key, value in shared.items() if value}
    stored, *older = VERSIONS[served.group]
    versions = [{"name": stored, "served": True, "storage": True} | shared]
    versions += [{"name": name, "served": True, "storage": False, "deprecated": True} | shared for name in older]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{served.plural}.{served.group}", "labels": LABELS},
        "spec": {
            "group": served.group,
            "names": {
                "kind": kind,
                "listKind": f"{kind}List",
                "plural": served.plural,
                "singular": kind.lower(),
                "shortNames": served.short_names,
            },
            "scope": served.scope,
            "conversion": {"strategy": "None"},
            "versions": versions,
        },
    }


def as_yaml(*objects: dict[str, Any]) -> str:
    header = "# Generated from operator/sluiceway/api by `make generate`. Do not edit.\n"
    return header + yaml.safe_dump_all(objects, sort_keys=False, width=120)


def files() -> dict[str, str]:
    """The contents of crds/, by file name."""
    return {f"{crd['metadata']['name']}.yaml": as_yaml(crd) for crd in definitions()}


if __name__ == "__main__":
    for file_name, text in files().items():
        Path(sys.argv[1], file_name).write_text(text)
