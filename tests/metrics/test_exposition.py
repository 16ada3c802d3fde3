import math

import prometheus_client
import pytest
from prometheus_client import metrics_core, parser

from sluiceway.metrics import exposition, families

PLAIN = ("", "a", "<0>", "{1}", "%s", "é", "a b,c=d")
VALUES = (0, 1, 0.25, -3, 2**63, 1234567.5, 1e-9, math.inf, math.nan)


@pytest.mark.parametrize("odd", ["plain", '"', "\\", "\n"])
def test_filling_in_gives_the_very_text_that_the_client_writes(odd):
    family = families.Table("").gauge("some_gauge", "zone area", "Help with {braces}.", list)
    rows = [((PLAIN[n % 7], odd if n == 300 else str(n)), VALUES[n % 9]) for n in range(700)]
    expected = metrics_core.GaugeMetricFamily(family.name, family.help, labels=[*family.labels, "replica_role"])
    for labels, value in rows:
        expected.add_metric([*labels, "leader"], value)
    whole = type("Whole", (), {"collect": lambda _: [expected]})()
    assert "".join(exposition.pieces(family, rows, "leader")) == prometheus_client.generate_latest(whole).decode()


@pytest.mark.parametrize("queue", ["plain", 'quo"ted'])
def test_a_histogram_adds_its_buckets_up(queue):
    family = families.Table("", has_role=False).histogram("wait_seconds", "queue", "Waits.", (0.5, 2))
    text = "".join(exposition.pieces(family, [((queue,), [1, 0, 2, 9.5])], "leader"))
    (read,) = parser.text_string_to_metric_families(text)
    assert [(each.name.rpartition("_")[2], each.labels.get("le"), each.value) for each in read.samples] == [
        ("bucket", "0.5", 1),
        ("bucket", "2", 1),
        ("bucket", "+Inf", 3),
        ("sum", None, 9.5),
        ("count", None, 3),
    ]
    assert {each.labels["queue"] for each in read.samples} == {queue}
