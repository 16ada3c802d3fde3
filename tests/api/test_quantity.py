import random

import pytest

from sluiceway.api import quantity


@pytest.mark.parametrize(
    ("resource", "spelling", "amount"),
    [
        ("cpu", 2, 2000),
        ("cpu", 0.1, 100),
        ("cpu", "500m", 500),
        ("cpu", ".5", 500),
        ("cpu", "5.", 5000),
        ("cpu", "+1", 1000),
        ("cpu", "1e-3", 1),
        ("cpu", 1e-05, 1),
        ("cpu", "100u", 1),
        ("cpu", "1n", 1),
        ("cpu", "1k", 1_000_000),
        ("memory", "1.5Gi", 1_610_612_736),
        ("memory", "1G", 10**9),
        ("memory", "129e6", 129_000_000),
        ("memory", "1E3", 1000),
        ("memory", "1E", 10**18),
        ("memory", "1500m", 2),
        ("memory", "9007199254740993", 2**53 + 1),
        ("memory", "1e999", 2**63 - 1),
        ("nvidia.com/gpu", "-1", -1),
    ],
)
def test_spellings(resource, spelling, amount):
    assert quantity.amount(resource, spelling) == amount


@pytest.mark.parametrize(
    "spelling", ["", "lots", "1K", "1e3Ki", "1 Gi", "1_000", "NaN", "٣", "1e99999", "9" * 500, True]
)
def test_what_kubernetes_refuses_is_refused(spelling):
    with pytest.raises(quantity.QuantityError, match="is not a quantity"):
        quantity.nanos(spelling)


@pytest.mark.parametrize(
    ("resource", "amount", "text"),
    [
        ("cpu", 0, "0"),
        ("cpu", 1500, "1500m"),
        ("cpu", 2000, "2"),
        ("cpu", 2_000_000, "2k"),
        ("memory", 1536 * 2**20, "1536Mi"),
        ("memory", 10**9, "1G"),
        ("hugepages-2Mi", 2**22, "4Mi"),
        ("nvidia.com/gpu", 1024, "1024"),
    ],
)
def test_canonical_text(resource, amount, text):
    assert quantity.text(resource, amount) == text


def test_text_reads_back_exactly():
    seeded = random.Random(1)
    for _ in range(2000):
        resource = seeded.choice(["cpu", "memory", "pods"])
        amount = seeded.randrange(10**6) * seeded.choice([1, 1000, 1024, 2**30, 10**9])
        assert quantity.amount(resource, quantity.text(resource, amount)) == amount
