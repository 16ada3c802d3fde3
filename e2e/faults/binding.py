"""The checker's rule that an admitted job runs. Like the rest of it, it shares no code with the operator."""

from e2e.faults import reading

UNBOUND = "quota held for Pods that are not bound"
MOST_SECONDS = 120


class Binding:
    """A job is short while it has fewer Pods on nodes than it holds quota for, whether the others wait or are missing.

    Making a new Pod that waits in its turn does not restart the clock. Only binding them all does, or giving up.
    """

    def __init__(self):
        self.longest = 0.0
        self._short_since = {}  # by job
        self._reported = set()

    def note(self, job, workloads, pods, now):
        admitted = [workload for workload in workloads if reading.holds(workload, "Admitted")]
        held = max(map(reading.pods_held, admitted), default=0)  # an elastic job's two slices describe the same Pods
        if sum(map(reading.is_on_a_node, pods)) < held:
            self._short_since.setdefault(job, now)
        else:
            self._short_since.pop(job, None)
            self._reported.discard(job)

    def overdue(self, now):
        """The jobs that have been short for too long, each once."""
        for job, since in self._short_since.items():
            self.longest = max(self.longest, now - since)
            if now - since > MOST_SECONDS and job not in self._reported:
                self._reported.add(job)
                yield job
