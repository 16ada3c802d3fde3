"""Sluiceway must do what Kueue was recorded doing. The selected cases run together, and report one by one."""

from pathlib import Path

import pytest
import yaml

from e2e.support import replay

DATA = Path(__file__).parent / "conformance"
CASES = sorted(DATA.glob("cases/*/*.yaml"))
DIFFERENCES = yaml.safe_load((DATA / "differences.yaml").read_text()) or {}


def name_of(case):
    return f"{case.parent.name}/{case.stem}"


def selected(request, test):
    return [item.callspec.params["case"] for item in request.session.items if getattr(item, "function", None) is test]


@pytest.fixture(scope="module")
def default_results(request, cluster):
    with replay.started(cluster, selected(request, test_default)) as results:
        yield results


@pytest.fixture(scope="module")
def fair_results(request, make_module_cluster):
    cluster = make_module_cluster(DATA / "fair-sharing.yaml", with_nodes=False)
    with replay.started(cluster, selected(request, test_fair_sharing)) as results:
        yield results


def judge(case, departure):
    if departure is None:
        return
    known = DIFFERENCES.get(name_of(case))
    if known and departure.step >= known["step"]:
        pytest.xfail(f"step {departure.step}: {known['reason']}")
    pytest.fail(f"step {departure.step}:\n{departure.details}", pytrace=False)


@pytest.mark.parametrize("case", [case for case in CASES if case.parent.name != "fair"], ids=name_of)
def test_default(case, default_results):
    judge(case, default_results[case].result())


@pytest.mark.parametrize("case", [case for case in CASES if case.parent.name == "fair"], ids=name_of)
def test_fair_sharing(case, fair_results):
    judge(case, fair_results[case].result())


def test_each_listed_difference_names_a_case():
    assert DIFFERENCES.keys() <= {name_of(case) for case in CASES}
