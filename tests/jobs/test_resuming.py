"""What a job may change about resuming, while it holds quota that it may have been given for that."""

import pytest

from sluiceway.api import names, records
from sluiceway.core.inputs.policy_specs import Resumable
from sluiceway.jobs.planners import suspendable
from sluiceway.jobs.workload import workloads
from tests.jobs import builders
from tests.jobs.builders import JOB

SAVES = {names.CHECKPOINT: "30m", names.RESTART: "2m"}
RISKS = {names.AT_OWN_RISK: "true"}


def saying(annotations):
    return builders.merged(builders.job(), {"metadata": {"annotations": annotations}})


def after_the_edit(before, after, *true_conditions, **facts):
    cluster = builders.Cluster(**facts)
    cluster.create(suspendable.plan(cluster, JOB, saying(before))).set(*true_conditions)
    job = saying(after)
    request = workloads.Request(job, JOB.slots(job))
    patch = workloads.edits(cluster, records.workload(cluster.workload), request, pod_sets=False)
    return builders.merged(cluster.workload, patch)["metadata"]["annotations"]


@pytest.mark.parametrize(
    ("before", "after", "while_it_holds_quota"),
    [
        (RISKS, {}, RISKS),
        (RISKS, {names.AT_OWN_RISK: "false"}, RISKS),
        (SAVES, {}, {names.CHECKPOINT: "30m"}),
        (SAVES, {names.CHECKPOINT: "1000h", names.RESTART: "1000h"}, SAVES),
        ({names.CHECKPOINT: "30m"}, SAVES, {names.CHECKPOINT: "30m"}),
        (SAVES, {names.CHECKPOINT: "OnSIGTERM"}, {names.CHECKPOINT: "OnSIGTERM"}),
        ({}, SAVES | RISKS, SAVES | RISKS),
    ],
)
def test_it_cannot_become_harder_to_stop_until_it_has_given_its_quota_back(before, after, while_it_holds_quota):
    assert after_the_edit(before, after, "QuotaReserved") == while_it_holds_quota
    assert after_the_edit(before, after) == after


BY_DEFAULT = Resumable(checkpoint=600, restart=60)
ON_A_WORKER = None


@pytest.mark.parametrize(
    ("defaults", "before", "after", "is_heeded"),
    [
        (BY_DEFAULT, {}, {names.CHECKPOINT: "1000h"}, False),
        (BY_DEFAULT, {}, {names.RESTART: "1000h"}, False),
        (BY_DEFAULT, {names.RESTART: "1s"}, {}, False),
        (BY_DEFAULT, {names.CHECKPOINT: "1m"}, {}, False),
        (BY_DEFAULT, {}, {names.CHECKPOINT: "10m", names.RESTART: "1m"}, True),
        (BY_DEFAULT, SAVES, {}, True),
        (Resumable(restart=60), {names.CHECKPOINT: "1m"}, {names.CHECKPOINT: "1m", names.RESTART: "30s"}, True),
        (ON_A_WORKER, {}, SAVES, False),
        (ON_A_WORKER, SAVES, {}, False),
        (ON_A_WORKER, {}, {names.CHECKPOINT: "OnSIGTERM"}, True),
        (ON_A_WORKER, SAVES, {names.CHECKPOINT: "1m", names.RESTART: "1s"}, True),
    ],
)
def test_what_its_queue_says_for_it_counts_as_said(defaults, before, after, is_heeded):
    assert after_the_edit(before, after, "QuotaReserved", resumable=defaults) == (after if is_heeded else before)
    assert after_the_edit(before, after, resumable=defaults) == after
