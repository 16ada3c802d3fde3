"""What `sluiceway check` makes of jobs that wait for others."""

import json

import yaml

from sluiceway.api import names
from tests.manifests.running import run
from tests.manifests.test_check import GOOD


def test_a_cycle_is_an_error_and_a_job_that_may_come_later_is_none(tmp_path):
    *queues, job = yaml.safe_load_all(GOOD)
    jobs = [
        job | {"metadata": job["metadata"] | {"name": name, "annotations": {names.AFTER_END: f"job/{earlier}"}}}
        for name, earlier in ("ab", "ba", "cd")
    ]
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all([*queues, *jobs]))
    (finding,) = json.loads(run("check", "-f", tmp_path, "-o", "json", status=1).stdout)["items"]
    assert "form a cycle. It waits for job/a, which waits for job/b" in finding["message"]
