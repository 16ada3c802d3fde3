"""What `wait` says of a job that is gone already."""

import types

import pytest

from sluiceway.api import history_questions, job_records, models, times
from sluiceway.api.job_records import State
from sluiceway.cluster import history_reading, job_waiting, own_jobs
from sluiceway.cluster.job_waiting import Status
from sluiceway.cluster.targets import Target
from sluiceway.kube.blocking.connection import Failure

RUN = models.Span(start=1, end=2, cluster_queue="q", usage={"default": {"cpu": 1}})


def record(state):
    ended = None if state is State.RUNNING else 2
    return job_records.JobRecord(
        uid="u", version=1, namespace="team", workload="w", submitted=1, ended=ended, state=state, spans=(RUN,)
    )


def left_behind(*reasons):
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "train", "uid": "job", "controller": True}
    finished = {"type": "Finished", "status": "True", "message": "", "lastTransitionTime": times.stamp(2)}
    return {
        "metadata": {"name": "w", "namespace": "team", "uid": "u", "ownerReferences": [owner]},
        "status": {"conditions": [finished | {"reason": reason} for reason in reasons]},
    }


@pytest.fixture
def wait(monkeypatch):
    def status(workloads=(), history=(), *, until_start=False):
        """The history has the latest first."""

        def ask(cluster, asked, shape):
            found = [record(state) for state in history if state in asked.states][:1]
            return shape(coverage=history_questions.Coverage(time=3, begins=0), jobs=found)

        monkeypatch.setattr(history_reading, "_ask", ask)
        cluster = types.SimpleNamespace(list=lambda *_: (list(workloads), ""))
        missing = {Target("job", "train"): Failure("not found", 404)}
        (result,) = job_waiting.results(
            own_jobs.Finder(cluster, "team"), [], missing, until_start=until_start, seconds=0
        )
        assert result.job == "job/train"
        return result.status

    return status


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        ({"history": [State.SUCCEEDED, State.FAILED]}, Status.REACHED),
        ({"history": [State.WITHDRAWN, State.SUCCEEDED]}, Status.REACHED),
        ({"history": [State.FAILED]}, Status.FAILED),
        ({"history": [State.FAILED], "until_start": True}, Status.REACHED),
        ({"history": [State.DELETED]}, Status.DELETED),
        ({"history": [State.RUNNING]}, Status.TIMED_OUT),
        ({"workloads": [left_behind("Failed")], "history": [State.SUCCEEDED]}, Status.FAILED),
        ({"workloads": [left_behind()], "history": [State.SUCCEEDED]}, Status.TIMED_OUT),
    ],
)
def test_it_goes_by_the_latest_record(wait, known, expected):
    assert wait(**known) is expected


@pytest.mark.parametrize("history", [[], [State.UNKNOWN]])
def test_with_no_outcome_on_record_it_is_an_error(wait, history):
    with pytest.raises(Failure, match="not found"):
        wait(history=history)
