"""What the operator believes of Pods while its watch on them is broken."""

import time
from types import SimpleNamespace

import pytest

from sluiceway.controller.jobs import arrivals, pod_index, pod_watch
from sluiceway.jobs import keys
from sluiceway.kube import errors
from tests.jobs.builders import metadata, template


@pytest.fixture
def index():
    return pod_index.PodIndex()


@pytest.fixture
def watch(index):
    running = SimpleNamespace(obstacles={}, kick=lambda: None, manager=SimpleNamespace(history=None))
    made = pod_watch.PodWatch(running, None, index, arrivals.Arrivals())
    made._connected(True)
    made._listed()
    return made


def show(watch, name, *gates):
    body = template(schedulingGates=[{"name": gate} for gate in gates])
    body["metadata"] = metadata(name, {"podset": "main"}, {"workload": "job-a"})
    watch._put(f"uid-{name}", body)


def test_it_is_behind_until_a_second_after_a_broken_watch_is_back(watch, index, monkeypatch):
    assert index.is_current
    watch._connected(False)
    later = time.monotonic() + 60
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert not index.is_current
    watch._connected(True)
    assert not index.is_current
    later += 1
    assert index.is_current
    watch._connected(True)  # a watch that has run out is renewed
    assert index.is_current


def test_a_new_list_shows_a_gated_pod_only_with_all_that_it_may_wait_for(watch, index):
    watch._failed(errors.for_status(410, "too old"))
    show(watch, "replacement", keys.QUOTA_GATE)
    show(watch, "deleted", keys.QUOTA_GATE)
    show(watch, "running")
    watch._put("uid-deleted", None)
    assert (set(index.by_uid), index.is_current) == ({"uid-running"}, False)
    watch._listed()
    assert (set(index.by_uid), index.is_current) == ({"uid-running", "uid-replacement"}, True)
