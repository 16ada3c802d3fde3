"""What the page shows of the history. Its own credentials read every namespace, and the viewer's need not."""

import contextlib
import time

import msgspec
import pytest

from e2e.support.waiting import wait_for
from sluiceway.api import days
from sluiceway.cluster import history_reading
from sluiceway.history import storing
from sluiceway.history.database import Database
from sluiceway.kube.blocking.connection import Failure
from sluiceway.web import page, past, snapshots
from tests.core import builders
from tests.history import samples
from tests.web import serving
from tests.web.test_page import view

ADA = page.Viewer("ada", frozenset(["team"]))
KEEPS_HISTORY = {"sluiceway": {"history": {"enable": True}}}


@pytest.fixture
def kept(tmp_path, monkeypatch):
    yesterday = (days.of(time.time()) - 1) * days.SECONDS
    with contextlib.closing(Database(str(tmp_path / "history.db"))) as database:
        database.migrate()
        jobs = [
            samples.job("early", yesterday - days.SECONDS, wait=100, run=1800),
            samples.job("train", yesterday, wait=30, run=3600),
            samples.job("eval", yesterday + 5, wait=90, run=3600, gpus=1),
            samples.job("secret", yesterday, run=7200, gpus=8, namespace="secret"),
        ]
        storing.store(database, jobs)
        monkeypatch.setattr(history_reading, "_ask", lambda _, asked, shape: samples.ask(database, asked, shape))
        manifests = *builders.queue("q", {"cpu": 1}), builders.workload("runs", "q")
        yield snapshots.Snapshots(serving.Source(*manifests, **KEEPS_HISTORY), estimates=False, history=past.Past(None))


def answered(kept, viewer, name=past.LATEST):
    def whole():
        shown = view(kept, viewer, history=name).history
        return shown.teams and shown.jobs is not None and shown

    return wait_for(whole)


def test_each_team_has_its_use_and_waits_by_day(kept):
    shown = answered(kept, page.Viewer())
    assert [team.namespace for team in shown.teams.teams] == ["secret", "team"]
    own = shown.teams.teams[1]
    assert own.hours[samples.GPU][-3:] == [1, 3, 0]
    assert (own.starts[-3:], own.seconds_to_start[-3:]) == ([1, 2, 0], [100, 120, 0])
    assert [job.job for job in answered(kept, page.Viewer(), "job/train").jobs] == ["job/train"]


@pytest.mark.parametrize("name", [past.LATEST, "secret"])
def test_a_viewer_gets_nothing_of_other_namespaces_also_after_an_admin_has_looked(kept, name):
    assert "secret" in str(answered(kept, page.Viewer(), name).jobs)
    wait_for(lambda: view(kept, workload="secret/job-secret-12345").explanation)
    assert b"secret" not in msgspec.json.encode(answered(kept, ADA, name))
    assert answered(kept, page.Viewer("nobody", frozenset()), name).jobs == []
    hidden = view(kept, ADA, workload="secret/job-secret-12345")
    assert (hidden.explanation, hidden.missing) == (None, "Hidden")


def test_a_job_has_a_timeline_whether_it_runs_or_is_gone(kept):
    assert view(kept, ADA, workload="team/runs").explanation.timeline[-1].text.startswith("Has run ")
    gone = wait_for(lambda: view(kept, ADA, workload="team/job-train-12345").explanation)
    assert [entry.text for entry in gone.timeline] == [
        "Waited 30s for quota.",
        "Ran 1h in ClusterQueue cq, flavor a100: 2 hours of nvidia.com/gpu.",
    ]
    assert view(kept, ADA, workload="team/typo").missing == "Gone"


def test_the_rest_of_the_page_does_not_depend_on_it(kept, monkeypatch):
    def refuse(*_):
        raise Failure("system:serviceaccount:home:page may not do that")

    monkeypatch.setattr(history_reading, "_ask", refuse)
    (note,) = wait_for(lambda: view(kept, ADA, history=past.LATEST).history.notes)
    assert "does not answer" in note and "serviceaccount" not in note
    assert view(kept, ADA, history=past.LATEST).sections
