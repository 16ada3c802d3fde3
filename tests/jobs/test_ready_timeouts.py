"""One job's own time for its Pods to become ready."""

import dataclasses

import pytest

from sluiceway.api import ready_timeouts
from sluiceway.core.inputs import job_report
from sluiceway.jobs import objects
from sluiceway.jobs.webhooks import webhook_rules
from tests.core import builders, driver
from tests.jobs.builders import EVERYTHING, JOB, job, pod
from tests.jobs.test_admission import reviewed

SHORT = '{"timeoutSeconds": 30}'


def asking(text, make=job, **fields):
    return make(annotations={"wait-for-pods-ready": text}, **fields)


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        (None, asking(SHORT), None),
        (None, asking('{"timeoutSeconds": 7200, "recoveryTimeoutSeconds": 0}'), None),
        (None, asking('{"timeoutSeconds": 7201}'), "at most 7200 seconds"),
        (None, asking('{"timeoutSeconds": 1, "recoveryTimeoutSeconds": 7201}', pod), "at most 7200 seconds"),
        (None, asking('{"timeoutSeconds": 0}'), "must be JSON"),
        (None, asking('{"recoveryTimeoutSeconds": 5}'), "must be JSON"),
        (None, asking("10m"), "must be JSON"),
        (job(), asking(SHORT), None),
        (job(suspend=False), asking(SHORT, suspend=False), "while the Job is running"),
        (asking('{"timeoutSeconds": 9999}'), asking('{"timeoutSeconds": 9999}', parallelism=2), None),
    ],
)
def test_the_webhook(old, new, refusal):
    if refusal:
        with pytest.raises(objects.Unreadable, match=refusal):
            reviewed(new, old)
    else:
        assert reviewed(new, old).warnings == []


def test_kubectl_warns_where_nobody_waits_for_pods():
    review = webhook_rules.Review(asking(SHORT))
    webhook_rules.job(dataclasses.replace(EVERYTHING, longest_ready_timeout=None), JOB, review)
    assert "has no effect" in review.warnings[0]


@pytest.mark.parametrize(
    ("text", "was_ready", "seconds"),
    [
        (SHORT, False, 30),
        (SHORT, True, 30),
        ('{"timeoutSeconds": 500}', False, 500),
        ('{"timeoutSeconds": 500, "recoveryTimeoutSeconds": 20}', True, 20),
        ('{"timeoutSeconds": 99999}', False, 1000),
        ('{"timeoutSeconds": 30, "recoveryTimeoutSeconds": 0}', True, 1000),
        ("unreadable", False, 100),
    ],
)
def test_when_it_is_evicted(text, was_ready, seconds):
    waiting = {"timeout": "100s", "maxTimeoutOnWorkload": "1000s"}
    workload = builders.owned(builders.workload("w", "q"))
    workload["metadata"]["annotations"] = {ready_timeouts.ANNOTATION: text}
    world = driver.World(*builders.queue("q", {"cpu": 1}), workload, waitForPodsReady=waiting)
    for ready in (True, False) if was_ready else ():
        world.manager.report(world.workload("w")["metadata"]["uid"], job_report.JobReport(ready=ready))
        world.settle()
    world.wait(seconds - 1)
    assert not world.evictions
    world.wait(1)
    assert world.evictions == {"w": 1}
