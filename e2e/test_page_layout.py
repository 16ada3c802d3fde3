"""Reading and steering the page while it changes, in headless Chromium. Its server is fed from memory."""

import pytest

from e2e.support import browser
from e2e.support.waiting import wait_for
from sluiceway.web import private, snapshots
from tests.core import builders, driver, test_usage_ledger
from tests.insight import racked
from tests.web import serving

GPU = racked.GPU
PHONE = {"width": 390, "height": 800}
LAPTOP = {"width": 1280, "height": 720}
on_both_screens = pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])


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


def cut_off(page):
    """What reaches beyond the right edge of the details."""
    beyond = "part.getBoundingClientRect().right > explanation.getBoundingClientRect().right"
    return page.evaluate(f"[...explanation.querySelectorAll('*')].filter(part => {beyond}).map(part => part.tagName)")


def cells(page, selector):
    """The text of those that take room."""
    shown = f"[...document.querySelectorAll('{selector}')].filter(cell => cell.checkVisibility())"
    return [" ".join(text.split()) for text in page.evaluate(f"{shown}.map(cell => cell.innerText)")]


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
    page.choose("#queues select", "waiting")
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
    assert cut_off(page) == []
    press("ArrowLeft", row("w01"))
    assert page.shows(row("w01"))


def test_back_leaves_a_search_and_not_the_site(page, show):
    show("queue=vision")
    for typed in ("w", "w4", "w42"):
        page.type("#search", typed)
    wait_for(lambda: cells(page, "#workloads .workload b") == ["workload/w42"])
    page.evaluate("history.back()")
    wait_for(lambda: page.text("#workloads h2") == "vision")
    assert page.evaluate("search.value") == ""


def test_a_link_keeps_the_order_of_the_queues(page, show):
    show("queue=vision")
    page.choose("#queues select", "waiting")
    page.click(row("w01"))
    wait_for(lambda: page.text("#explanation h2") == "workload/w01")
    link = page.evaluate("location.hash")
    page.open("about:blank")
    show(link.removeprefix("#"))
    assert page.text("#queues li b") == "vision" and page.evaluate("queues.querySelector('select').value") == "waiting"


def test_a_stale_page_never_shows_one_jobs_details_at_anothers_address(page, show):
    show("queue=vision&workload=team/w01")
    page.evaluate("working = fetch; fetch = () => Promise.reject(new Error())")
    wait_for(lambda: page.text("#status") == "Stale")
    assert page.text("#explanation h2") == "workload/w01"

    page.click(row("w02"))
    wait_for(lambda: page.text("#explanation") == "This cannot be shown until the page's server answers.")
    assert page.text("#workloads [aria-current] b") == "workload/w02" and "w01" not in page.evaluate("document.title")
    page.click('a[data-key="queue=speech"]')
    wait_for(lambda: "cannot be shown" in page.text("#workloads"))

    page.evaluate("history.back(); fetch = working; null")
    wait_for(lambda: page.text("#explanation h2") == "workload/w02" and page.text("#status") == "Live")


def test_a_mistyped_or_deleted_queue_does_not_look_idle(page, source, show):
    show("queue=idle-01")
    assert "Nothing waits or runs here." in page.text("#workloads")
    source.world.delete("ClusterQueue", "idle-01")
    source.world.settle()
    wait_for(lambda: "There is no ClusterQueue named idle-01." in page.text("#workloads"))
    assert "Nothing waits" not in page.text("#workloads")

    page.evaluate("location.hash = 'queue=visoin'")
    wait_for(lambda: "There is no ClusterQueue named visoin. Did you mean vision?" in page.text("#workloads"))
    source.world.apply(builders.local_queue("orphan", "gone"))
    page.evaluate("location.hash = 'queue=gone'")
    wait_for(lambda: page.text("#workloads .note") == "ClusterQueue gone does not exist.")


@on_both_screens
def test_the_holders_table_gives_namespaces(page, show, screen):
    show("workload=team/w00", **screen)
    assert cells(page, '#explanation [data-label="Namespace"]')[0] == "other"
    assert cut_off(page) == []


def test_a_new_job_shows_while_the_next_snapshot_is_still_being_worked_out(page, source, show):
    show("search=fresh")
    with source.slow():
        source.world.apply(builders.workload("fresh", "vision", {GPU: 6}))
        page.click(row("fresh"))
        wait_for(lambda: "It has just arrived" in page.text("#explanation"))
        assert page.text(f"{row('fresh')} .position") == ""
    wait_for(lambda: page.text(f"{row('fresh')} .position") == "71" and "just arrived" not in page.text("#explanation"))


class TestWithJobsAndAPolicy:
    @pytest.fixture
    def source(self):
        quotas = {"cpu": 10, GPU: 8}
        limit = {"runningWorkloads": 50, "resources": {"cpu": 100, GPU: 64}}
        return serving.Source(
            *(builders.cluster_queue(f"idle-{number}", quotas) for number in range(8)),
            *builders.queue("vision", quotas),
            builders.policy(
                "vision",
                backfill={"reserveAfterSeconds": 345600, "smallestFirst": True, "atOwnRisk": True},
                resumable={"turnSeconds": 1800, "makeRoom": True},
                runTime={"defaultSeconds": 86400, "maxSeconds": 604800, "minSeconds": 600},
                limits={"queue": limit, "perLocalQueue": limit},
            ),
            builders.workload("holder", "vision", {"cpu": 9, GPU: 5}),
            *(builders.workload(f"w{number:02}", "vision", {"cpu": 1, GPU: 4}) for number in range(30)),
            driver.merged(
                builders.owned(builders.workload("train", "vision", {GPU: 8})),
                {"metadata": {"name": "job-train-1a2b3"}},
            ),
        )

    def test_a_search_finds_a_job_however_kubectl_or_explain_writes_it(self, page, show):
        show("")
        spellings = (
            "team/train",
            "job.batch/train",
            "jobs/train",
            "team/job/train",
            "job/train in team",
            "Team/job-train-1a",
        )
        for search in (*spellings, "workload.kueue.x-k8s.io/job-train-1a2b3", "elsewhere/train"):
            page.type("#search", search)
            wait_for(lambda search=search: search in page.evaluate("document.title"))
            assert cells(page, "#workloads .workload b") == ([] if "elsewhere" in search else ["job/train"]), search

    @on_both_screens
    def test_the_policy_does_not_cover_the_list(self, page, show, screen):
        show("queue=vision&workload=team/w20", **screen)
        page.click("#tabs button:nth-child(2)")
        page.click('button[data-key="policy"]')
        assert "reserves quota" in page.text("#workloads .policy")
        page.evaluate(f"""document.querySelector('{row("w10")}').scrollIntoView()""")
        assert page.box("#workloads .title")["height"] < 60
        assert page.box(row("w10"))["top"] >= page.box("#workloads .title")["bottom"] and page.shows(row("w10"))

    def test_a_collapsed_queue_shows_what_its_jobs_wait_for(self, page, source, show):
        show("")
        assert cells(page, 'a[data-key="queue=vision"] .uses') == ["default gpu 5 / 8"]
        source.world.apply(*(builders.workload(f"c{number}", "vision", {"cpu": 5}) for number in range(40)))
        wait_for(lambda: cells(page, 'a[data-key="queue=vision"] .uses') == ["default cpu 9 / 10"])


class TestUsage:
    @pytest.fixture
    def source(self):
        jobs = (builders.workload(f"w{number}", "q", {GPU: number + 1, "memory": "1Gi"}) for number in range(9))
        source = serving.Source(*builders.queue("q", {GPU: 100, "memory": "1Ti"}), **driver.USAGE)
        source.world.create(
            *(builders.of_user(f"user-{n}@a-rather-long-domain.example.com", job) for n, job in enumerate(jobs))
        )
        source.world.settle()
        source.world.wait(1800)
        source.world.finish(*(f"w{number}" for number in range(9)))
        test_usage_ledger.flush(source.world)
        return source

    @on_both_screens
    def test_it_has_headings_units_a_total_and_every_name(self, page, show, screen):
        show("usage=user", **screen)
        assert cells(page, "#explanation thead th") == ["User", "Used GPU-hours", "Preempted GPU-hours"]
        rows = cells(page, "#explanation tbody tr")
        assert (
            rows[0] == "Total 22.5 0"
            and rows[-1] == "user-0@a-rather-long-domain.example.com 0.5 0"
            and len(rows) == 10
        )
        assert cut_off(page) == [] and page.shows('select[aria-label="Resource"]')
        page.choose('select[aria-label="Resource"]', "memory")
        assert "Used GiB-hours" in cells(page, "#explanation thead th") and "resource=memory" in page.evaluate(
            "location.hash"
        )


class TestWithWorkers:
    @pytest.fixture
    def source(self):
        return serving.with_workers()

    @on_both_screens
    def test_each_worker_shows_its_connection_and_its_jobs(self, page, show, screen):
        show("", **screen)
        page.click('a[data-key="workers="]')
        wait_for(lambda: page.shows('[data-key="worker=east"]'))
        east, west = (page.text(f'[data-key="worker={name}"]') for name in ("east", "west"))
        assert "Connected" in east and "2 running · 5 cpu" in east and "workload/hidden" in east
        assert "Not connected" in west and "Secret kubeconfig-west does not exist" in west and "1 waiting there" in west
        assert cut_off(page) == []
        page.click('a[data-key="link=team/sent"]')
        wait_for(lambda: "on worker cluster east" in page.text("#explanation"))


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

    def test_nodes_that_no_job_can_use_are_not_free_and_are_named(self, page, source, show):
        source.world.finish("long", "waits")
        source.world.edit("Node", "node-1", taints=[{"key": "repair", "effect": "NoSchedule"}])
        source.world.edit("Node", "node-2", unschedulable=True)
        source.world.set_condition("Node", "node-3", "Ready", "Unknown")
        source.world.settle()
        show("topology=racked", **LAPTOP)
        wait_for(lambda: page.text("#explanation .reason") == "8 of 8 nvidia.com/gpu free.")
        assert cells(page, "#explanation .note") == [
            "Not counted, cordoned: node-2.",
            "Not counted, not ready: node-3.",
            "Not counted, tainted repair: node-1.",
        ]
