"""Commands that must not pass over a mistake."""

import pytest
import yaml

from sluiceway.api import config
from sluiceway.cluster import loading
from sluiceway.kube.blocking import connection
from tests.core import builders as b
from tests.manifests.running import run


@pytest.fixture
def loaded(monkeypatch):
    """What the commands read, in place of a cluster."""
    found = loading.Loaded(config.Configuration())
    monkeypatch.setattr(connection, "Connection", lambda *_: None)
    monkeypatch.setattr(loading, "load", lambda *_: found)
    return found


@pytest.mark.parametrize("option", ["--since", "--period"])
def test_the_history_has_no_future(loaded, option):
    assert "is in the future" in run("history", option, "2999-01-01", status=2).stderr


def test_a_configuration_beside_a_trace_is_not_ignored():
    assert "--config" in run("simulate", "jobs.csv", "--config", "config.yaml", status=2).stderr


def test_a_replay_names_the_right_that_it_lacks(loaded):
    loaded.hidden["ClusterQueue"] = "clusterqueues"
    assert "may not read clusterqueues" in run("simulate", "--period", "today", status=1).stderr


@pytest.mark.parametrize(("year", "status"), [(2999, 0), (2997, 1)])
def test_an_invalid_reservation_in_a_file_is_an_error(loaded, tmp_path, year, status):
    spec = {"start": "2998-01-01T00:00:00Z", "end": f"{year}-01-01T00:00:00Z", "flavor": "a", "resources": {"cpu": 1}}
    manifest = b.manifest("Reservation", "down", spec=spec) | {"apiVersion": "sluiceway.dev/v1alpha1"}
    (tmp_path / "down.yaml").write_text(yaml.safe_dump(manifest))
    shown = run("reservations", "-f", tmp_path / "down.yaml", status=status).stdout
    assert ("must be after start" in shown) == bool(status)
