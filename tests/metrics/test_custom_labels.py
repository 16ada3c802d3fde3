import pytest
from prometheus_client.parser import text_string_to_metric_families

from sluiceway.api import custom_labels, limits
from tests.core import builders, driver
from tests.metrics.reading import text

OTHER = custom_labels.UNTRACKED
LABELS = [
    {"name": "team"},
    {"name": "centre", "sourceKind": "LocalQueue", "sourceAnnotationKey": "example.com/centre"},
    {"name": "site", "sourceKind": "Cohort", "sourceLabelKey": "example.com/site", "trackedValues": ["north"]},
    {"name": "sort", "sourceKind": "Workload", "sourceAnnotationKey": "example.com/sort", "trackedValues": ["a", "b"]},
]


def marked(body, **metadata):
    return driver.merged(body, {"metadata": metadata})


def of_sort(name, sort):
    return marked(builders.workload(name, "q"), annotations={"example.com/sort": sort})


def cluster(centre='say "7"', **spec):
    return driver.World(
        marked(builders.cohort("all"), labels={"example.com/site": "south"}),
        marked(builders.cluster_queue("q", {"cpu": 2}, cohortName="all", **spec), labels={"team": "vision"}),
        marked(builders.local_queue("q"), annotations={"example.com/centre": centre}),
        metrics={"customLabels": LABELS},
    )


def series(world, name, *labels):
    families = text_string_to_metric_families(text(world.manager))
    samples = [sample for family in families for sample in family.samples if sample.name == name and sample.value]
    found = {tuple(sample.labels[label] for label in labels): sample.value for sample in samples}
    assert len(found) == len(samples)
    return found


def test_a_queues_labels_are_on_its_series_and_follow_an_edit():
    world = cluster()
    world.apply(of_sort("w", "a"))
    assert series(world, "kueue_cluster_queue_nominal_quota", "custom_team") == {("vision",): 2}
    assert series(world, "kueue_local_queue_resource_usage", "custom_centre") == {('say "7"',): 1}
    assert series(world, "kueue_cohort_subtree_quota", "custom_site") == {(OTHER,): 2}
    world.patch("ClusterQueue", "q", {"metadata": {"labels": {"team": "speech"}}})
    world.settle()
    assert series(world, "kueue_admitted_workloads_total", "custom_team") == {("speech",): 1}


def test_a_value_that_is_too_long_is_untracked():
    world = cluster("x" * (limits.LABEL_CHARACTERS + 1))
    assert series(world, "kueue_local_queue_status", "custom_centre") == {(OTHER,): 1}


@pytest.mark.parametrize(("strategy", "status"), [("BestEffortFIFO", "inadmissible"), ("StrictFIFO", "active")])
def test_workloads_are_counted_by_their_own_values(strategy, status):
    world = cluster(queueingStrategy=strategy)
    world.apply(*(of_sort(f"w{index}", sort) for index, sort in enumerate("abaaz")))
    for scope in ("kueue", "kueue_local_queue"):
        assert series(world, f"{scope}_admitted_active_workloads", "custom_sort") == {("a",): 1, ("b",): 1}
        pending = series(world, f"{scope}_pending_workloads", "status", "custom_sort")
        assert pending == {(status, "a"): 2, (status, OTHER): 1}
    world.patch("Workload", "w4", {"metadata": {"annotations": {"example.com/sort": "b"}}})
    world.delete("Workload", "w3")
    world.finish("w1")
    assert series(world, "kueue_pending_workloads", "custom_team", "custom_sort") == {("vision", "b"): 1}
    assert series(world, "kueue_local_queue_admitted_workloads_total", "custom_sort") == {("a",): 2, ("b",): 1}


def test_beyond_the_limit_no_series_is_added_and_no_workload_is_lost(monkeypatch):
    monkeypatch.setattr(limits, "CUSTOM_LABEL_SETS", 1)
    world = cluster()
    world.apply(of_sort("w", "a"), of_sort("v", "b"))
    assert series(world, "kueue_admitted_active_workloads", "custom_sort") == {("a",): 1, (OTHER,): 1}


@pytest.mark.parametrize(
    ("label", "why"),
    [
        ({"name": "team"}, "listed twice"),
        ({"name": "9"}, r"\[4\].name"),
        ({"name": "x", "sourceKind": "Workload"}, "needs 1 to 12 values"),
        ({"name": "x", "sourceLabelKey": "a", "sourceAnnotationKey": "b"}, "not both"),
    ],
)
def test_a_wrong_label_is_named(label, why):
    with pytest.raises(ValueError, match=why):
        driver.settings(metrics={"customLabels": [*LABELS, label]})
