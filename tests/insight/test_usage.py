"""`sluiceway usage`'s sums and spellings, and what the other answers say of budgets."""

import csv
import datetime as dt
import io

import pytest

from sluiceway.api import days
from sluiceway.api.usage_records import Series, UsageRecord
from sluiceway.cli import usage_options
from sluiceway.cli.render import usage_text
from sluiceway.insight.reports import overview, usage
from sluiceway.web import usage_chart
from tests.core import builders as b
from tests.core.driver import USAGE, World
from tests.core.test_usage_ledger import DAY, HOUR, flush
from tests.insight import scenes

GPU = "nvidia.com/gpu"


def day(text):
    return days.of_date(dt.date.fromisoformat(text))


TODAY = day("2027-01-15")
ADA, BOB, MEMORY = Series("q", "ada", "a100", GPU), Series("q", "bob", "t4", GPU), Series("q", "bob", "t4", "memory")
RECORDS = [
    UsageRecord("team", "a", day("2027-01-01"), 0, {ADA: (HOUR, 0, 2 * HOUR)}, {ADA: (0, 0, HOUR // 2)}),
    UsageRecord("lab", "b", day("2027-01-01"), 0, {BOB: (4 * HOUR,), MEMORY: (2**31 * HOUR,)}, {}),
    UsageRecord("team", "a", day("2026-06-01"), 0, {ADA: (100 * HOUR,)}, {}, rolled_up=True),
]


def report(period, by="", *prices):
    options = usage_options.period(period, TODAY), usage_options.groups([by]), usage_options.prices(prices)
    return usage.report(RECORDS, *options, 0)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("this-month", "2027-01-01", "2027-01-31"),
        ("Last Month", "2026-12-01", "2026-12-31"),
        ("last-week", "2027-01-04", "2027-01-10"),
        ("last-quarter", "2026-10-01", "2026-12-31"),
        ("yesterday", "2027-01-14", "2027-01-14"),
        ("7d", "2027-01-09", "2027-01-15"),
        ("2024-2", "2024-02-01", "2024-02-29"),
        ("2026", "2026-01-01", "2026-12-31"),
        ("2026-03-05 .. 2026-04", "2026-03-05", "2026-04-30"),
        ("2026-12..", "2026-12-01", "2027-01-15"),
    ],
)
def test_periods(text, first, last):
    assert usage_options.period(text, TODAY) == (day(first), day(last))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("03/04/2026",), "is not a period"),
        (("2026-13",), "month must be"),
        (("2026-04..2026-03",), "ends before"),
        (("2026", "team"), "'team' is none of"),
        (("2026", "", "cpu=1,50"), "decimal point"),
        (("2026", "", "cpu=1", "cpu=2"), "two prices"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        report(*arguments)


def test_sums_by_group_and_by_day():
    by_user = [(row.user, row.unit, row.hours, row.preempted_hours) for row in report("2027", "user").items]
    assert by_user == [("ada", "hours", 3, 0.5), ("bob", "GiB-hours", 2, 0), ("bob", "hours", 4, 0)]
    by_day = [(row.day, row.local_queue, row.hours) for row in report("2027-01-02..", "day,LocalQueue").items]
    assert by_day == [("2027-01-03", "team/a", 2)]


def test_a_flavors_price_wins_and_what_has_none_is_said():
    assert [row.cost for row in report("2027", "", f"{GPU}=1", f"a100:{GPU}=2.5").items] == [None, 3 * 2.5 + 4]
    notes = report("2027", "", f"a100:{GPU}=2.5", "gpus=1").notes
    assert "price for gpus matches nothing that was used (did you mean gpu?)" in notes[0]
    assert "flavor t4, which has no price" in notes[1]


def test_part_of_a_rolled_up_month_is_the_whole_and_says_so():
    part = report("2026-06-10")
    assert (part.items[0].hours, report("2026-06").notes) == (100, []) and "2026-06" in part.notes[0]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@x", "\t=1", "007", "1e5", "mar-1", "TRUE", "a;=1"])
def test_a_name_stays_text_in_a_spreadsheet(name):
    series = {Series("q", name, "f", "cpu"): (3_600_000,), Series("q", 'o"neil, jo', "f", "cpu"): (1_800_000,)}
    rows = usage.rows([UsageRecord("n", "l", 0, 0, series, {})], usage.Period(0, 0), ["user"], {})
    cells = {
        row["user"]: row["hours"]
        for row in csv.DictReader(io.StringIO(usage_text.as_csv(rows, ["user"], priced=False)))
    }
    assert cells.pop('o"neil, jo') == "0.5"
    assert next(iter(cells)).split(";")[-1].startswith("'")


def spent():
    policy = b.policy("q", budgets=[b.budget(2, scope="User", names=["ada", "secret-user"], period="Day")])
    world = World(*b.queue("q", {"cpu": 9}), policy, b.of_user("ada", b.workload("first", "q", 2)), **USAGE)
    world.wait(HOUR)
    world.finish("first")
    flush(world)
    world.apply(b.of_user("ada", b.workload("second", "q")))
    return world


def test_explain_and_the_estimate_know_the_budget():
    world = spent()
    explained = scenes.explain(world, "second", estimates=True)
    assert (explained.workload.state, explained.workload.cause) == ("Waiting", "BudgetSpent")
    assert explained.workload.estimated_start.time == "2027-01-16T00:00:00Z" and not explained.notes
    assert explained.policy == [
        "In budget b of user ada, 2 of 2 hours of cpu are used. It is renewed on 2027-01-16 (UTC)."
    ]
    assert "Wait for budget b to be renewed" in scenes.advice(explained)
    assert "secret" not in str(overview.of(scenes.seen(world)))


def test_without_the_ledger_in_view_the_operators_own_reason_is_given():
    explained = scenes.explain(spent(), "second", {"UsageRecord": "usagerecords"})
    assert (explained.source, explained.workload.cause) == ("Operator", "BudgetSpent")


def test_the_chart_has_only_readable_namespaces_and_adds_up_the_small():
    world = World(*b.queue("q", {"cpu": 99}), **USAGE)
    world.create(*(b.of_user(f"u{n}", b.workload(f"w{n}", "q", n)) for n in range(1, 9)))
    world.wait(0)
    world.wait(DAY)
    world.finish(*world.workloads())
    flush(world)
    ((_, _, lines),) = [
        (r.resource, r.unit, r.lines) for r in usage_chart.of(scenes.seen(world), None, "user").resources
    ]
    assert [(line.name, round(sum(line.hours))) for line in lines[::3]] == [("u8", 192), ("u5", 120), (None, 72)]
    assert usage_chart.of(scenes.seen(world), frozenset({"other"}), "user").resources == []


def test_a_short_name_finds_its_resource_and_a_wrong_one_gets_the_nearest():
    def narrowed(resource, prices=()):
        return usage.report(RECORDS, usage.Period(TODAY - 14, TODAY), [], usage_options.prices(prices), 0, [resource])

    (row,) = narrowed("gpu", ["gpu=1", "a100:gpu=10"]).items
    assert (row.resource, row.hours, row.cost) == (GPU, 7, 34)
    assert narrowed(GPU).items == narrowed("gpu").items and narrowed("gpu").notes == []
    assert narrowed("gpus").notes == [f"No gpus was used (did you mean {GPU}?)."]
