"""What the commands print."""

import json
import subprocess
import sys

import pytest
import yaml

from sluiceway.cli import output, plugin
from sluiceway.cli.render import explanation_text, queue_text, workload_text
from sluiceway.insight.reports import overview, rows
from tests.core import builders, driver
from tests.insight import scenes

ODD = "[red]:smile:\x1b]0;title\x07\x9b2J\u202e\nnext"
SPELT_OUT = r"[red]:smile:\x1b]0;title\x07\x9b2J\u202e\nnext"


@pytest.fixture
def world():
    gated = builders.workload("gated", "q")
    gated["metadata"]["annotations"] = {"kueue.x-k8s.io/admission-gated-by": ODD}
    return driver.World(
        *builders.queue("q", {"cpu": 4, ODD: 1}, cohortName="all"),
        *builders.queue("spare", {"cpu": 4}, cohortName="all"),
        builders.owned(builders.workload(f"runs{ODD}", "q", 5)),
        builders.workload("waits", "q", {"cpu": 4, ODD: 1}),
        gated,
    )


def print_everything(world):
    view = scenes.seen(world, estimates=True)
    output.show(queue_text.tree(overview.of(view)))
    workload_text.show([rows.of(view, entry) for entry in rows.in_order(view)], world.now, namespaces=True)
    for name in world.workloads():
        output.show(explanation_text.page(scenes.explain(world, name), world.now, proposed=False))
    output.notes([ODD])


def test_users_text_stays_text(world, capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    print_everything(world)
    printed = "".join(capsys.readouterr())
    assert printed.replace("\n", "").isprintable()
    assert printed.count("[red]") == printed.count(SPELT_OUT) > 8


@pytest.mark.parametrize("no_color", ["", "1"])
def test_no_color(world, capsys, monkeypatch, no_color):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": no_color}.items():
        monkeypatch.setenv(name, value)
    print_everything(world)
    printed = capsys.readouterr().out
    assert [colour in printed for colour in ("\x1b[31m", "\x1b[32m", "\x1b[33m")] == [not no_color] * 3


def test_the_tree(capsys):
    world = driver.World(
        *builders.queue("a", {"cpu": 4, "nvidia.com/gpu": 2}, cohortName="all"),
        *builders.queue("b", {"cpu": 4}, cohortName="all", stopPolicy="Hold"),
        builders.workload("borrows", "a", 5),
    )
    output.show(queue_text.tree(overview.of(scenes.seen(world))))
    assert capsys.readouterr().out.splitlines() == [
        "QUEUE       RUN  WAIT  FLAVOR   RESOURCE              USED/QUOTA  BORROWED",
        "all           1     0  default  cpu       ███████···         5/8",
        "│                      default  gpu       ··········         0/2",
        "├ a           1     0  default  cpu       ████████▒▒         5/4         1",
        "│ │                    default  gpu       ··········         0/2",
        "│ └ team/a    1     0",
        "└ b !         0     0  default  cpu       ··········         0/4",
        "  └ team/b    0     0",
        "",
        "b: ClusterQueue b admits nothing: it is stopped (stopPolicy Hold)",
    ]


def test_json_and_yaml_hold_the_same_and_keep_their_fields(world, capsys):
    report = scenes.seen(world).report("ExplanationList", [scenes.explain(world, "waits")])
    printed = []
    for form in output.Format:
        output.dump(report, form)
        printed.append(capsys.readouterr().out)
    data = json.loads(printed[0])
    assert data == yaml.safe_load(printed[1]) and "".join(printed).replace("\n", "").isprintable()
    item = data["items"][0]
    promised = {
        "apiVersion kind time hidden notes items": data,
        "workload source flavors holders ahead preemption policy remedies notes": item,
        "namespace name job localQueue clusterQueue priority state cause reason position created": item["workload"],
        "requests endsBy estimatedStart": item["workload"],
        "podSets flavor fits objection resources": item["flavors"][0],
        "resource needed free reserved short most heldBy": item["flavors"][0]["resources"][0],
        "summary victims candidates protected": item["preemption"],
        "action text value": item["remedies"][0],
    }
    for fields, where in promised.items():
        assert set(fields.split()) <= where.keys()


@pytest.mark.parametrize(
    ("given", "run"),
    [
        ("-n queues -A workloads -o json", "workloads -n queues -A -o json"),
        ("explain job/x", "explain job/x"),
        ("--help", "--help"),
    ],
)
def test_the_plugin_takes_flags_before_the_command(given, run):
    assert plugin.command_first(given.split()) == run.split()


def test_help_imports_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", "-m", "sluiceway", "explain", "--help"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported and not imported & {"kubernetes", "pykube", "aiohttp", "kopf", "sluiceway.core"}
