"""The gates of Kueue's that change a decision when they are turned off."""

import pytest

from sluiceway.api import names
from sluiceway.core.inputs import job_report
from tests.core import driver
from tests.core.builders import owned, queue, workload

pytestmark = pytest.mark.parametrize("on", [True, False])


def test_partial_admission(on):
    large = workload("w", "q", count=4)
    large["spec"]["podSets"][0]["minCount"] = 1
    world = driver.World(*queue("q", {"cpu": 2}), large, featureGates={"PartialAdmission": on})
    assert bool(world.running()) == on


def test_admission_gated_by(on):
    gated = workload("w", "q")
    gated["metadata"]["annotations"] = {names.ADMISSION_GATED_BY: "example.com/approval"}
    world = driver.World(*queue("q", {"cpu": 2}), gated, featureGates={"AdmissionGatedBy": on})
    assert bool(world.running()) != on


def test_reclaimable_pods(on):
    jobs = owned(workload("w", "q", count=2)), workload("next", "q")
    world = driver.World(*queue("q", {"cpu": 2}), *jobs, featureGates={"ReclaimablePods": on})
    world.manager.report(world.workload("w")["metadata"]["uid"], job_report.JobReport(reclaimable={"main": 1}))
    world.settle()
    assert ("next" in world.running()) == on
