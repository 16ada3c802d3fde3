"""Counts how often each feature was seen to act, so that a soak cannot pass with one of them idle."""

from e2e.faults import answers, reading

# For each feature, the counts of which none may be zero after a long run.
PROOFS = {
    "priorities": ["preempted: InClusterQueue"],
    "cohorts": ["preempted: InCohortReclamation"],
    "fair sharing": ["preempted: InCohortFairSharing"],
    "waitForPodsReady": ["evicted: PodsReadyTimeout"],
    "backfill": ["waited: HeldForAnother", "preempted: HeldQuotaNeeded", "status: predictedRunTimeSeconds"],
    "turns": ["preempted: TakingTurns"],
    "run-time limits": ["condition: OutOfTime", "evicted: DeactivatedDueToMaximumExecutionTimeExceeded"],
    "aging": [answers.AGED],
    "the aggregated API and custom labels": [answers.RIGHT],
    "limits": ["waited: LimitReached"],
    "budgets": ["waited: BudgetSpent", "evicted: BudgetSpent", "status: overBudget"],
    "Reservations": ["waited: Reservation"],
    "dependencies": ["waited: Dependency", "waited: NotBefore"],
    "holds and sweeps": ["evicted: Held", "evicted: Requeued", "waited: SweepLimit"],
    "elastic jobs": ["finished: WorkloadSliceReplaced"],
    "placement": ["waited: NoPlacement", "evicted: NodeFailures"],
    "several flavors": ["evicted: FlavorMigration", "admitted: cpu in spot"],
    "admission checks": ["evicted: AdmissionCheck", "admitted: cpu in cloud"],
    "devices": [f"admitted: {reading.GPUS} in plain"],
    "partial admission": ["admitted: in part"],
    "stopped queues": ["evicted: ClusterQueueStopped", "evicted: LocalQueueStopped"],
}
_WITH_REASONS = ("Evicted", "Preempted", "Finished")
_FIELDS = ("overBudget", "predictedRunTimeSeconds")


class Tally:
    def __init__(self, counts):
        self.counts = counts
        self._signs = {}  # by UID, what each Workload last showed

    def hear(self, moment, body, *, deleted):
        if body["kind"] != "Workload":
            return
        uid = body["metadata"]["uid"]
        before = self._signs.pop(uid, set())
        if not deleted:
            self._signs[uid] = set(_signs(body))
            self.counts.update(self._signs[uid] - before)

    def idle_features(self):
        return [feature for feature, signs in PROOFS.items() if not all(self.counts[sign] for sign in signs)]


def _signs(workload):
    status = workload.get("status", {})
    if reading.parent_of(workload):
        yield "variants: with quota" if reading.reserved(workload) else "variants: waiting"
        return
    for condition in status.get("conditions", []):
        if condition["status"] == "True" and condition["type"] in _WITH_REASONS:
            yield f"{condition['type'].lower()}: {condition['reason']}"
    if reading.holds(workload, "OutOfTime"):
        yield "condition: OutOfTime"
    if "pendingCause" in status:
        yield f"waited: {status['pendingCause']}"
    yield from (f"status: {field}" for field in _FIELDS if status.get(field))
    if reading.holds(workload, "Admitted"):
        yield from (f"admitted: {resource} in {flavor}" for flavor, resource in reading.charge(workload))
        if status["admission"]["podSetAssignments"][0]["count"] < workload["spec"]["podSets"][0]["count"]:
            yield "admitted: in part"
