"""Reading and steering the page while it changes, in headless Chromium. Its server is fed from memory."""

import pytest

from e2e.support import browser
from e2e.support.waiting import wait_for
from sluiceway.web import private, snapshots
from tests.core import builders
from tests.insight import racked
from tests.web import serving


def row(name, namespace="team"):
    return f'a[data-key="workload={namespace}/{name}"]'


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with browser.page(tmp_path_factory.mktemp("browser")) as opened:
        yield opened
        assert opened.heard("Runtime.exceptionThrown") == opened.heard("Log.entryAdded") == []


@pytest.fixture
def source():
    gpus = {"a100": {"nvidia.com/gpu": 8}}
    idle = (builders.cluster_queue(f"idle-{number:02}", {"cpu": 1}, cohortName="spare") for number in range(30))
    return serving.Source(
        builders.flavor("a100"),
        *idle,
        *builders.queue("vision", gpus, cohortName="zoo"),
        builders.cluster_queue("speech", gpus, cohortName="zoo"),
        *serving.within(
            "other", builders.local_queue("speech"), builders.workload("holder", "speech", {"nvidia.com/gpu": 12})
        ),
        *(builders.workload(f"w{number:02}", "vision", {"nvidia.com/gpu": 6}) for number in range(70)),
    )


@pytest.fixture
def show(page, source, request, monkeypatch):
    """Opens the page at a fragment. Parametrise it with a namespace for `-n`."""
    monkeypatch.setattr(snapshots, "_YOUNG_SECONDS", 0)
    kept = snapshots.Snapshots(source, estimates=False)

    def open_at(fragment, **screen):
        page.open(f"{url}#{fragment}", **screen)
        wait_for(lambda: page.text("#status") == "Live")

    with serving.in_a_thread(private.serving(kept, getattr(request, "param", None))) as url:
        yield open_at
        page.open("about:blank")


def delete(page, source, *names):
    """Until the page has been told, without waiting for its next refresh."""
    for name in names:
        source.world.delete("Workload", name)
    source.world.settle()
    page.evaluate(
        f"""(async () => {{
            const [{{ refresh }}, {{ state }}] = await Promise.all([import("./polling.js"), import("./state.js")]);
            while (JSON.stringify(state.view.sections).includes('"{names[-1]}"')) await refresh();
        }})()"""
    )


def test_updates_go_on_under_a_selection_and_the_row_being_read_stays_put(page, source, show):
    show("queue=vision")
    page.evaluate(f"""document.querySelector('{row("w30")}').scrollIntoView({{block: "center"}})""")
    page.evaluate(f"getSelection().selectAllChildren(document.querySelector('{row('w30')} b'))")
    before = page.box(row("w30"))["y"]
    delete(page, source, "w01", "w02", "w28", "w29")
    assert page.text(f"{row('w30')} .position") == "27"
    assert page.box(row("w30"))["y"] == pytest.approx(before, abs=1)
    assert page.evaluate("getSelection().toString()") == "workload/w30"


def test_a_click_is_not_lost_to_a_refresh(page, source, show):
    show("queue=vision")
    page.mouse("Pressed", place := page.box(row("w03")))
    delete(page, source, "w01")
    page.mouse("Released", place)
    wait_for(lambda: page.text("#explanation h2") == "workload/w03" and not page.text(row("w01")))


def test_a_link_brings_its_target_into_view(page, show):
    show("queue=vision&workload=team/w65")
    assert page.shows(row("w65")) and page.shows('a[data-key="queue=vision"]')
    page.click('a[data-key="link=other/holder"]')
    wait_for(lambda: page.text("#explanation h2") == "workload/holder")
    assert page.shows(row("holder", "other")) and page.shows("#explanation h2")
    assert page.text("#queues [aria-current] b") == "speech"


@pytest.mark.parametrize("show", ["team"], indirect=True)
def test_with_one_namespace_a_link_to_another_says_what_is_hidden(page, show):
    show("workload=team/w00")
    page.click('a[data-key="link=other/holder"]')
    wait_for(lambda: "hidden here. Only the jobs of namespace team are shown" in page.text("#explanation"))


def test_queues_can_be_collapsed_sorted_and_found(page, show):
    show("queue=speech")
    assert page.text("#queues .loud") == "70 waiting"
    page.click('button[data-key="Cohort=spare"]')
    page.click('button[data-key="ClusterQueue=speech"]')
    assert "idle" not in page.text("#queues") and "borrows 4 gpu in a100" in page.text("#queues")
    page.evaluate(
        "(menu => { menu.value = 'waiting'; menu.dispatchEvent(new Event('change')) })(queues.querySelector('select'))"
    )
    assert page.text("#queues li b") == "vision"
    page.type("#search", "w42")
    wait_for(lambda: page.shows(row("w42")))
    page.type("#search", "idle-07")
    page.click('a[data-key="found=idle-07"]')
    wait_for(lambda: page.text("#workloads h2") == "idle-07")


def test_by_keyboard_on_a_phone_a_job_shows_its_whole_explanation(page, show):
    def press(key, focus):
        page.press(key)
        wait_for(lambda: page.evaluate(f"document.activeElement.matches('{focus}')"))

    show("queue=vision", width=390, height=800)
    press("/", "#search")
    press("ArrowDown", "#workloads h3 button")
    press("ArrowDown", row("w00"))
    press("ArrowDown", row("w01"))
    press("Enter", "#explanation")
    wait_for(lambda: page.shows("#explanation .reason"))
    assert "speech 12" in page.text("#explanation")
    cut_off = "[...explanation.querySelectorAll('*')].filter(each => each.getBoundingClientRect().right > 390).length"
    assert page.evaluate(cut_off) == 0
    press("ArrowLeft", row("w01"))
    assert page.shows(row("w01"))


class TestOnRacks:
    @pytest.fixture
    def source(self):
        return serving.on_racks(racked.job("long", 3, level=None), racked.job("waits", 2))

    def test_a_job_without_room_leads_to_the_racks(self, page, show):
        show("workload=team/waits", width=390, height=800)
        assert "No rack of flavor racked has room for 2 pods" in page.text("#explanation")
        page.click('#explanation a[href="#topology=racked"]')
        wait_for(lambda: "8 of 32 nvidia.com/gpu free" in page.text("#explanation"))
        assert page.evaluate("document.querySelectorAll('.domain').length") == 2 and page.shows(".domain")
