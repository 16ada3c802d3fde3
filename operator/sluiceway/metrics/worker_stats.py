"""The worker clusters of a MultiKueue manager."""

from sluiceway.api import records
from sluiceway.metrics import families, ledger

TABLE = families.Table("Worker clusters", leader_only=True)

TABLE.gauge(
    "sluiceway_worker_connected",
    "cluster",
    "1 if the manager is connected to this MultiKueueCluster.",
    lambda seen: [((worker.name,), int(worker.connected)) for worker in seen.health.workers],
)
TABLE.gauge(
    "sluiceway_worker_workloads",
    "cluster status",
    "This manager's Workloads that are `pending` or `admitted` on the worker. Absent while it is not connected.",
    lambda seen: [
        ((worker.name, status), count)
        for worker in seen.health.workers
        for status, count in (("pending", worker.pending), ("admitted", worker.admitted))
        if worker.connected
    ],
)
TABLE.gauge(
    "multikueue_cluster_status",
    "cluster_queue cluster active",
    "For each worker that a queue sends to, 1 for the status of its Active condition: `True`, `False` or `Unknown`.",
    lambda seen: [
        ((queue, worker.name, status), int(status == str(worker.connected)))
        for worker in seen.health.workers
        for queue in worker.queues
        for status in ("True", "False", "Unknown")
    ],
)
EVICTED = TABLE.counter(
    "multikueue_workloads_evicted_total", "cluster_queue cluster reason", "Workloads that their worker evicted."
)
DISPATCHED = TABLE.counter(
    "multikueue_workloads_dispatched_total", "cluster_queue cluster", "Copies of Workloads created on the worker."
)
ADMITTED = TABLE.counter(
    "multikueue_workloads_admitted_total", "cluster_queue cluster", "Workloads for which the worker was chosen."
)


def dispatched(counts: ledger.Ledger, workload: records.Workload, worker: str) -> None:
    _count(counts, DISPATCHED, workload, worker)


def admitted(counts: ledger.Ledger, workload: records.Workload, worker: str) -> None:
    _count(counts, ADMITTED, workload, worker)


def evicted(counts: ledger.Ledger, workload: records.Workload, reason: str) -> None:
    _count(counts, EVICTED, workload, workload.status.cluster_name or "", reason)


def _count(counts: ledger.Ledger, family: families.Family, workload: records.Workload, *labels: str) -> None:
    assert workload.status.admission
    queue = workload.status.admission.cluster_queue
    counts.add(family, (queue, *labels), ("ClusterQueue", queue))
