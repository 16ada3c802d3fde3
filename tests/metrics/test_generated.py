import json
import re
import warnings
from pathlib import Path

import pytest

from sluiceway.core import pending_reasons
from sluiceway.metrics import reference

# Grafana's SDK calls the classic dashboard schema deprecated, but older Grafanas read no other.
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from charts.monitoring import alerts, files

DOCS = Path(__file__).parents[2] / "docs"


def test_the_reference_is_current():
    assert (DOCS / "reference/metrics.md").read_text() == reference.page(), "run `make generate`"


def test_every_reason_is_explained():
    section = (DOCS / "concepts/scheduling.md").read_text().split("## Why a workload waits")[1].split("\n## ")[0]
    first_column = "".join(re.findall(r"^\|[^|]*", section, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_column)) == set(pending_reasons.Cause)


def test_the_dashboards_and_alerts_are_current():
    committed = {path: path.read_text() for path in [files.FOLDER / "alerts.yaml", *files.FOLDER.glob("dashboards/*")]}
    assert committed == files.generated(), "run `make generate`"


def test_every_alert_has_a_runbook_entry():
    assert re.findall(r"^## (\w+)$", (DOCS / "operate/alerts.md").read_text(), re.MULTILINE) == [
        rule["alert"] for rule in alerts.RULES
    ]


@pytest.mark.parametrize("name", files.DASHBOARDS)
def test_panels_are_described_and_do_not_overlap(name):
    taken = set()
    for panel in json.loads((files.FOLDER / f"dashboards/{name}.json").read_text())["panels"]:
        x, y, width, height = (panel["gridPos"][key] for key in "xywh")
        cells = {(column, row) for column in range(x, x + width) for row in range(y, y + height)}
        assert x + width <= 24 and not cells & taken, panel["title"]
        taken |= cells
        if panel["type"] != "row":
            assert panel["description"] and panel["fieldConfig"]["defaults"]["unit"]
            assert panel["datasource"]["uid"] == "${datasource}"
