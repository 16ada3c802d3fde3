"""Files that are small on disk and vast, deep or far in time once read. Each gets a result or a one-line refusal."""

import gzip
import tracemalloc

import pytest
import yaml
from typer.testing import CliRunner

from sluiceway.cli import main
from sluiceway.simulation import csv_traces
from tests.core import builders
from tests.extremes import generator

MIB = 2**20
HEADER = b"submit,runtime,cpu\n"
QUEUES = [builders.flavor(), *builders.queue("q", {"cpu": 1})]
DOUBLING = "kind: List\nitems: []\na0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))


def packed(piece, times, start=b""):
    """A gzip file may be several in a row, so the large one is never held or compressed here."""
    return gzip.compress(start) + gzip.compress(piece) * times


def snapshot(created="2025-01-01T00:00:00Z", **pod):
    def stored(name, **pod):
        pod_sets = [builders.pod_set({"cpu": 1}, pod=pod)]
        workload = builders.workload(name, "q", podSets=pod_sets, maximumExecutionTimeSeconds=2**31 - 1)
        return workload | {"metadata": workload["metadata"] | {"uid": name, "creationTimestamp": created}}

    return generator.encoded({"kind": "List", "items": [*QUEUES, stored("sound"), stored("odd", **pod)]})


CASES = {
    "blank.csv.gz": (packed(b"\n" * MIB, 500), "has more than 20,000,000 lines"),
    "returns.swf.gz": (packed(b"\r" * MIB, 500), "has more than 20,000,000 lines"),
    "blank.yaml.gz": (packed(b"\r\n" * MIB, 250), "has more than 20,000,000 lines"),
    "fewer.csv.gz": (packed(b"\n" * MIB, 19), "found no header row"),
    "commas.csv.gz": (packed(b"," * MIB, 20, HEADER), "line 2: is longer than 1,048,576 characters"),
    "cells.csv.gz": (packed(b'"\n",' * MIB, 4, HEADER), "line 2: its row is longer than 1,048,576 characters"),
    "words.swf.gz": (packed(b"1 " * MIB, 10), "line 1: is longer than 1,048,576 characters"),
    "aliases.yaml": (DOUBLING.encode(), "too large once its aliases are expanded"),
    "endless.yaml": (b"&a {kind: List, items: [*a]}", "nested more than 100 levels deep"),
    "deep.yaml": (b"#\n" + snapshot(unknown=generator.nested(5000)), "nested too deeply"),
    "deep.json": (snapshot(unknown=generator.nested(5000)), ""),
    "first.json": (snapshot("0000-01-01T00:00:00Z"), ""),
    "last.json": (snapshot("9999-12-31T23:59:59Z"), ""),
}


@pytest.mark.parametrize("name", CASES)
def test_simulate(tmp_path, name):
    content, refusal = CASES[name]
    (tmp_path / name).write_bytes(content)
    (tmp_path / "queues.yaml").write_text(yaml.safe_dump_all(QUEUES))
    arguments = ["simulate", tmp_path / name, "-f", tmp_path / "queues.yaml", "--plot", tmp_path / "plot.svg"]
    result = CliRunner().invoke(main.app, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code, refusal in result.stderr) == (int(bool(refusal)), True), result.output


def test_lines_without_a_job_take_no_memory():
    content = HEADER + (b" " * 1000 + b"\n") * 5000 + "0,1,1\n# \U0001f600".encode()
    tracemalloc.start()
    try:
        assert len(csv_traces.read(content).jobs) == 1
        assert tracemalloc.get_traced_memory()[1] < len(content) / 5
    finally:
        tracemalloc.stop()
