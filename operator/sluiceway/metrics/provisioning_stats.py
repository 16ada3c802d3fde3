"""What became of provisioning requests."""

from sluiceway.api import conditions, records
from sluiceway.metrics import families, ledger

TABLE = families.Table("Provisioning requests")

CREATED = TABLE.counter(
    "sluiceway_provisioning_requests_created_total", "cluster_queue admission_check", "ProvisioningRequests created."
)
OUTCOMES = TABLE.counter(
    "sluiceway_provisioning_outcomes_total",
    "cluster_queue admission_check outcome",
    """Answers that changed a check's state: `Provisioned`, `Failed`, `TimedOut`, `BookingExpired` or `CapacityRevoked`.
    A request that was provisioned can have one of the others later.""",
)
WAIT = TABLE.histogram(
    "sluiceway_provisioning_wait_seconds",
    "cluster_queue admission_check",
    "Time from holding quota until the nodes were provisioned.",
    families.LONG_WAITS,
)


def created(counts: ledger.Ledger, workload: records.Workload, check: str) -> None:
    queue = _queue(workload)
    counts.add(CREATED, (queue, check), ("ClusterQueue", queue))


def answered(counts: ledger.Ledger, workload: records.Workload, check: str, outcome: str, now: float) -> None:
    queue, reserved = _queue(workload), workload.is_true(conditions.QUOTA_RESERVED)
    counts.add(OUTCOMES, (queue, check, outcome), ("ClusterQueue", queue))
    if reserved and outcome == "Provisioned":
        counts.observe(WAIT, (queue, check), now - conditions.since(reserved), ("ClusterQueue", queue))


def _queue(workload: records.Workload) -> str:
    assert workload.status.admission
    return workload.status.admission.cluster_queue
