"""Sluiceway must do what Kueue was recorded doing. The selected cases run together, and report one by one."""

import pytest

from e2e.support import cases, clusters, replay


def selected(request, test):
    return [item.callspec.params["case"] for item in request.session.items if getattr(item, "function", None) is test]


@pytest.fixture(scope="module")
def default_results(request, cluster):
    with replay.started(cluster, selected(request, test_default)) as results:
        yield results


@pytest.fixture(scope="module")
def fair_results(request, make_module_cluster):
    cluster = make_module_cluster(cases.DATA / "fair-sharing.yaml", with_nodes=False)
    with replay.started(cluster, selected(request, test_fair_sharing)) as results:
        yield results


def judge(departure):
    if departure:
        pytest.fail(f"step {departure.step}:\n{departure.details}", pytrace=False)


def default_cases():
    """A real cluster would mark the topology cases' nodes as not ready."""
    skipped = {"fair", "topology"} if clusters.existing_is_named() else {"fair"}
    return [case for case in cases.PATHS if case.parent.name not in skipped]


@pytest.mark.parametrize("case", default_cases(), ids=cases.name_of)
def test_default(case, default_results):
    judge(default_results[case].result())


@pytest.mark.parametrize("case", [case for case in cases.PATHS if case.parent.name == "fair"], ids=cases.name_of)
def test_fair_sharing(case, fair_results):
    judge(fair_results[case].result())
