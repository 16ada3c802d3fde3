"""Latencies that only job controllers can see."""

from sluiceway.metrics import families, ledger

TABLE = families.Table("Job latencies")

CREATION = TABLE.histogram(
    "kueue_workload_creation_latency_seconds",
    "job_kind",
    "Time from a job's creation to its Workload's.",
    [0.01 * 2**power for power in range(11)],
)
GATE_REMOVAL = TABLE.histogram(
    "kueue_pod_scheduling_gate_removal_seconds",
    "name cluster_queue is_group",
    "Time from a Workload's admission until a gate is removed from one of its Pods.",
    families.SHORT,
)


class JobStats:
    def __init__(self) -> None:
        self.ledger = ledger.Ledger()

    def workload_created(self, job_kind: str, seconds: float) -> None:
        self.ledger.observe(CREATION, (job_kind,), seconds)

    def gate_removed(self, gate: str, cluster_queue: str, *, is_group: bool, seconds: float) -> None:
        labels = gate, cluster_queue, str(is_group).lower()
        self.ledger.observe(GATE_REMOVAL, labels, seconds, ("ClusterQueue", cluster_queue))
