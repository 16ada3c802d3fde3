"""`python -m bench.traces`, on traces small enough to work out by hand."""

from xml.etree import ElementTree as ET

import pytest
import yaml

from bench import traces
from tests.core import builders as b

CLUSTER = [b.flavor(), *b.queue("q", {"nvidia.com/gpu": 8}, preemption={"withinClusterQueue": "LowerPriority"})]


def test_each_case_is_compared_with_no_policy(tmp_path, capsys):
    """The first job has run for 45 minutes when the second arrives, and the policy protects it for an hour."""
    for name, length in ("short", "1h"), ("<long>", "4h"), ("left-out", "bad"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "cluster.yaml").write_text(yaml.safe_dump_all(CLUSTER))
        (tmp_path / name / "jobs.csv").write_text(f"submit,runtime,priority,gpu\n0,2h,0,8\n2700,{length},1,4\n")
    policy = tmp_path / "policy.yaml"
    policy.write_text(yaml.safe_dump(b.policy("q", runTime={"minSeconds": 3600})))
    plot = tmp_path / "plot.svg"
    traces.main([str(tmp_path), "--only", "short", "<long>", "--policy", str(policy), "--plot", str(plot)])

    printed = capsys.readouterr().out
    assert "| short | No policy | 0.88 | 1.75 | - | 23.08 | 0.00 | 0.00 |" in printed
    assert "| short | Policy | 1.12 | 2.00 | - | 28.57 | 0.25 | 0.12 |" in printed
    assert "| short | Policy, checkpoints | 0.64 | 1.03 | - | 1.32 | 0.25 | 0.12 |" in printed
    mean = (2.25 / 1.75 * 5.25 / 4.75) ** 0.5
    assert f"| Geometric mean | Policy | {mean:.2f} |" in printed
    assert "<long>" in [text.text for text in ET.parse(plot).findall(".//{*}text")]

    with pytest.raises(SystemExit, match="has no trace other, only <long>, left-out, short"):
        traces.main([str(tmp_path), "--only", "other"])
