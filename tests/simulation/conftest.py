import json
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from sluiceway.cli import main
from tests.core import builders as b

QUEUE = [b.flavor(), *b.queue("q", {"cpu": 10}, preemption={"withinClusterQueue": "LowerPriority"})]
TRACE = "name,submit,runtime,limit,cpu\nold,0,100,100,6\nbig,10,50,50,8\nlong,20,200,200,4\nshort,30,20,20,4\n"


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, trace=TRACE, status=0, **manifests):
        Path("jobs.csv").write_text(trace)
        for name, documents in ({"queues": QUEUE} | manifests).items():
            Path(f"{name}.yaml").write_text(yaml.safe_dump_all(documents))
        result = CliRunner().invoke(main.app, ["simulate", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def report(simulate):
    def run(*arguments, source=("jobs.csv", "-f", "queues.yaml"), **files):
        return json.loads(simulate(*source, "-o", "json", "--each-job", *arguments, **files).stdout)

    return run
