"""What `extend` and `priority` refuse and say, before the API server is asked."""

import pytest

from sluiceway.api import names, records, resources
from sluiceway.cluster import job_edits, own_jobs
from sluiceway.kube.blocking.connection import Failure
from tests.core import reserved


def found(world, name, labels=None):
    metadata = {"name": name, "namespace": "default", "uid": name, "labels": labels or {}}
    body = {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {}}
    return own_jobs.Job(f"job/{name}", resources.JOBS, [body], [records.workload(world.workload(name))])


def test_extend_gives_the_exact_limit():
    job = found(reserved.teams(reserved.job("a", "speech", 1)), "a", {names.MAX_EXEC_TIME: "172800"})
    assert job_edits.extend(job, 1800, more=True, past_policy=False).done == "may run for 2d30m"


def test_extend_sets_no_limit_that_earlier_runs_have_used_up():
    world = reserved.teams(reserved.job("a", "speech", 1))
    world.wait(40)
    world.edit("Workload", "a", active=False)
    with pytest.raises(Failure, match="has run for 40s already"):
        job_edits.extend(found(world, "a"), 40, more=False, past_policy=False)
    edit = job_edits.extend(found(world, "a"), 60, more=False, past_policy=False)
    assert edit.done == "may run for 1m, in place of any default of its queue"


def test_priority_tells_only_a_running_job_that_it_may_be_preempted():
    world = reserved.teams(reserved.job("runs", "speech", 1), reserved.job("waits", "speech", 1000))
    assert "may preempt it" in job_edits.priority(found(world, "runs"), "low").done
    assert job_edits.priority(found(world, "waits"), "low").done == "has priority class low"
