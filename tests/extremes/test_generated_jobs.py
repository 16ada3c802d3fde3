"""`explain -f` takes a job through the webhook's rules, its kind and the scheduler, so it tries all three at once."""

import contextlib
import random
from pathlib import Path

import pytest
import yaml

from e2e.support import manifests
from sluiceway.cli import output, subjects
from sluiceway.cli.render import explanation_text
from sluiceway.insight import questions, situation
from sluiceway.kube.blocking import connection
from sluiceway.simulation import estimate
from tests.core import builders, driver
from tests.extremes import generator

SAMPLES = yaml.safe_load((Path(__file__).parents[2] / "e2e/job_kinds/samples.yaml").read_text())
TEMPLATE = manifests.pod_template(terminationGracePeriodSeconds=1)
JOBS = [
    *(each["job"] for each in SAMPLES if each["job"]["kind"] != "Simulation"),  # which is not built in
    manifests.job("a", "q", count=2),
    {"apiVersion": "v1", "kind": "Pod", "spec": TEMPLATE["spec"]},
    *(
        {"apiVersion": "apps/v1", "kind": kind, "spec": {"replicas": 2, "template": TEMPLATE}}
        for kind in ("Deployment", "StatefulSet")
    ),
    manifests.workload("a", "q"),
]


@pytest.mark.parametrize("sound", JOBS, ids=lambda job: job["kind"])
def test_every_job_gets_an_answer(tmp_path, sound):
    world, file = driver.World(*builders.queue("q", {"cpu": 4}), builders.workload("w", "q")), tmp_path / "job.json"
    chance, answers = random.Random(sound["kind"]), []
    for _ in range(generator.SEEDS // 2):
        job = sound | {"metadata": {"name": "a", "labels": {manifests.QUEUE_LABEL: "q"}}}
        for _ in range(chance.choice((1, 2))):
            job = generator.distorted_job(chance, job)
        file.write_bytes(generator.encoded(job))
        seen = situation.Situation(list(world.objects.values()), None, world.now, {}, estimate.starts)
        with contextlib.suppress(connection.Failure, questions.Unanswerable):
            (answer,) = questions.answer(
                seen, None, subjects.proposal(subjects.read(file), None, builders.NAMESPACE)
            ).items
            output.show(explanation_text.page(answer, seen.now, proposed=True))
            answers.append(answer)
    assert len(answers) > generator.SEEDS / 4
