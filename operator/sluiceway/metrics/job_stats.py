"""Latencies that only job controllers can see."""

import prometheus_client


class JobStats:
    def __init__(self) -> None:
        self.creation_latency = prometheus_client.Histogram(
            "kueue_workload_creation_latency_seconds",
            "Time from a job's creation to its Workload's.",
            ["job_kind"],
            buckets=[0.01 * 2**power for power in range(11)],
            registry=None,
        )
        self.gate_removal = prometheus_client.Histogram(
            "kueue_pod_scheduling_gate_removal_seconds",
            "Time from a Workload's admission until a gate is removed from one of its Pods.",
            ["name", "cluster_queue", "is_group"],
            registry=None,
        )

    def workload_created(self, job_kind: str, seconds: float) -> None:
        self.creation_latency.labels(job_kind).observe(seconds)

    def gate_removed(self, gate: str, cluster_queue: str, *, is_group: bool, seconds: float) -> None:
        self.gate_removal.labels(gate, cluster_queue, str(is_group).lower()).observe(seconds)
