"""What budgets have used and set aside, from watching Workloads. All of it must lie in the budgets' present period."""

from collections import Counter
from fractions import Fraction

from e2e.idleness import stored


class Stopwatch:
    def __init__(self, clock):
        self._clock = clock
        self._running = {}  # by UID: the workload, and since when it is counted
        self._ended = []  # a workload, and for how long

    def saw(self, body):
        """Each stored version of each object."""
        if body["kind"] != "Workload":
            return
        now = int(self._clock())
        if before := self._running.pop(body["metadata"]["uid"], None):
            self._ended.append((before[0], now - before[1]))
        workload = stored.Workload(body)
        if workload.admission and "Admitted" in workload.true and "deletionTimestamp" not in body["metadata"]:
            self._running[body["metadata"]["uid"]] = workload, now

    def hours(self, queues, budget, workload):
        now = int(self._clock())
        runs = self._ended + [
            (other, now - since + _seconds_set_aside(other, now)) for other, since in self._running.values()
        ]
        total = Counter()
        for other, seconds in runs:
            shared = {
                "ClusterQueue": True,
                "LocalQueue": other.local == workload.local,
                "User": other.user == workload.user,
            }
            if other.admission["clusterQueue"] in queues and shared[budget.get("scope", "ClusterQueue")]:
                for (_, resource), size in other.held().items():
                    total[resource] += size * seconds
        return Fraction(total[budget["resource"]], 3600)


def _seconds_set_aside(workload, now):
    declared = workload.spec.get("maximumExecutionTimeSeconds")
    if not declared or workload.status.get("overBudget"):
        return 0
    began = int(stored.seconds(workload.true["Admitted"]["lastTransitionTime"]))
    return max(0, began + declared - workload.status.get("accumulatedPastExecutionTimeSeconds", 0) - now)
