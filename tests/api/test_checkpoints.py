import pytest

from sluiceway.api import names, records


def record(annotations):
    return records.workload({"metadata": {"name": "w", "annotations": annotations}, "spec": {}})


@pytest.mark.parametrize(
    ("text", "checkpoint", "restart"),
    [
        ("30m", 1800, 1800),
        ("1h30m", 5400, 5400),
        ("500ms", 1, 1),
        ("OnSIGTERM", 0, None),
        ("0s", None, 0),
        ("30", None, None),
        ("-1m", None, None),
        ("", None, None),
        ("999999999h", None, None),
        ("1s" * 100, None, None),
    ],
)
def test_a_workload_says_how_it_resumes(text, checkpoint, restart):
    read = record({names.CHECKPOINT: text, names.RESTART: text})
    assert (read.checkpoint_seconds, read.restart_seconds, read.problem) == (checkpoint, restart, "")


def test_a_workload_that_says_nothing_has_neither():
    assert (record({}).checkpoint_seconds, record({}).restart_seconds) == (None, None)
