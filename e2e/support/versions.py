"""What the Kubernetes under test has. `SLUICEWAY_KUBERNETES` chooses its version."""

import pytest

from sluiceway.sandbox import programs

_MINOR = int(programs.KUBERNETES_VERSION.split(".")[1])


class Feature:
    """True where Kubernetes has it by default. `needed` marks the tests of it."""

    def __init__(self, name, minor):
        self._present = minor <= _MINOR
        self.needed = pytest.mark.skipif(not self._present, reason=f"{name} needs Kubernetes 1.{minor}")

    def __bool__(self):
        return self._present


SELECTABLE_FIELDS = Feature("a field selector on Workloads", 31)
MANAGED_BY = Feature("a Job's managedBy without its feature gate", 32)
POD_RESIZING = Feature("resizing a Pod in place", 33)
POD_LEVEL_RESOURCES = Feature("a request for a whole Pod", 34)
AGGREGATION_BY_SLICES = Feature("finding an APIService's Pods by EndpointSlices", 34)
DRA = Feature("DRA", 34)
