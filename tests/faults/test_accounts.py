"""The witness demands a wait of the history only if the operator saw it last."""

import pytest

from e2e.faults import accounts
from sluiceway.api import times
from tests.faults.test_ledger import workload


@pytest.mark.parametrize(("decided_at", "causes"), [(100, set()), (104, {"LimitReached"})])
def test_a_wait_ends_when_the_admission_is_decided(decided_at, causes):
    witness = accounts.Witness()
    waiting, admitted = (workload("a", cpus)[1] | {"kind": "Workload"} for cpus in (0, 1))
    waiting["status"]["pendingCause"] = "LimitReached"
    admitted["status"]["conditions"][0]["lastTransitionTime"] = times.stamp(decided_at)
    witness.hear(100.5, waiting, deleted=False)
    witness.hear(105, admitted, deleted=False)
    assert witness.workloads["a"].causes == causes
