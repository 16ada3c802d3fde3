"""What one view holds."""

import threading
import time

import msgspec
import pytest

from e2e.support.waiting import wait_for
from sluiceway.cluster import following
from sluiceway.simulation import estimate
from sluiceway.web import lists, page, pods, snapshots
from tests.core import builders
from tests.web import serving

EVERYBODY = page.Viewer()


def view(kept, viewer=EVERYBODY, **query):
    return page.of(kept, viewer, lists.Choice.of(query))


def names(shown):
    return {section.name: [row.name for row in section.first] for section in shown.sections}


def a_short_line():
    running = builders.workload("runs", "q", maximumExecutionTimeSeconds=7200)
    return serving.Source(*builders.queue("q", {"cpu": 1}), running, builders.workload("waits", "q"))


@pytest.fixture(scope="module")
def busy():
    source = serving.Source(
        builders.cluster_queue("vision", {"cpu": 1}),
        builders.local_queue("q", "vision"),
        *builders.queue("speech", {"cpu": 1}),
        builders.workload("runs", "q"),
        builders.workload("ended", "speech"),
        *(builders.workload(f"w{number:03}", "q") for number in range(210)),
        builders.workload("huge", "q", 9),
        *(builders.workload(name, "speech", priority=priority) for name, priority in (("b", 9), ("a", 1), ("c", 5))),
    )
    source.world.finish("ended")
    return snapshots.Snapshots(source, estimates=False)


def test_a_long_line_hides_nothing_that_runs_or_is_blocked(busy):
    shown = view(busy, queue="vision")
    assert [(each.name, each.count) for each in shown.sections] == [("Running", 1), ("Blocked", 1), ("Waiting", 210)]
    assert names(shown)["Running"] == ["runs"] and names(shown)["Waiting"] == [f"w{each:03}" for each in range(50)]


@pytest.mark.parametrize(("asked", "rows"), [("150", 150), ("9" * 5000, 210), ("-1", 50), ("²", 50), ("", 50)])
def test_more_rows_can_be_asked_for(busy, asked, rows):
    assert len(names(view(busy, queue="vision", Waiting=asked))["Waiting"]) == rows


def test_the_chosen_workload_is_listed_however_far_down_it_is(busy):
    assert names(view(busy, queue="vision", workload="team/w200"))["Waiting"][-2:] == ["w049", "w200"]


def test_the_heads_of_all_lines_come_first(busy):
    assert names(view(busy))["Waiting"][:4] == ["c", "w000", "a", "w001"]


@pytest.mark.parametrize(
    ("order", "expected"), [("", "ca"), ("priority", "ca"), ("name", "ac"), ("oldest", "ac"), ("newest", "ca")]
)
def test_orders(busy, order, expected):
    assert names(view(busy, queue="speech", order=order))["Waiting"] == list(expected)


def test_a_search_goes_beyond_the_chosen_queue_and_finds_a_queues_workloads(busy):
    assert names(view(busy, queue="speech", search=" W209 ")) == {"Waiting": ["w209"]}
    assert sum(each.count for each in view(busy, queue="speech", search="vision").sections) == 212
    assert names(view(busy, search="ended")) == {"Finished": ["ended"]}


def test_a_workload_in_another_namespace_is_hidden_and_not_gone(busy):
    shown = view(busy, page.Viewer(namespaces=frozenset(["elsewhere"])), queue="speech", workload="team/a")
    assert (shown.explanation, shown.missing) == (None, "Hidden")
    assert [(each.name, each.count, each.hidden) for each in shown.sections] == [("Running", 0, 1), ("Waiting", 0, 2)]
    assert view(busy, workload="team/never").missing == "Gone"


def test_views_and_changes_do_not_wait_for_the_estimates(monkeypatch):
    may_finish, starts = threading.Event(), estimate.starts
    monkeypatch.setattr(estimate, "starts", lambda *arguments: may_finish.wait() and starts(*arguments))
    monkeypatch.setattr(snapshots, "_YOUNG_SECONDS", 0)
    kept = snapshots.Snapshots(source := a_short_line(), estimates=True)
    shown = view(kept, workload="team/waits")
    assert shown.estimating and shown.explanation.workload.estimated_start.basis == shown.estimating

    source.world.apply(builders.workload("later", "q"))
    wait_for(lambda: names(view(kept))["Waiting"] == ["waits", "later"])

    may_finish.set()
    wait_for(lambda: not view(kept).estimating)
    assert view(kept, workload="team/waits").explanation.workload.estimated_start.time


def test_a_workload_that_is_newer_than_the_snapshot_is_listed_only_for_those_who_may_read_it():
    kept = snapshots.Snapshots(source := a_short_line(), estimates=False)
    with source.slow():
        source.world.apply(builders.workload("new", "q"))
        shown = view(kept, queue="q", workload="team/new")
        assert names(shown)["Waiting"] == ["waits", "new"] and shown.explanation.workload.position is None
        assert "too little unused quota" in shown.explanation.workload.reason
        stranger = view(kept, page.Viewer("bob", frozenset(["elsewhere"])), search="new", workload="team/new")
        assert (stranger.sections, stranger.explanation, stranger.missing) == ([], None, "Hidden")


def test_a_user_sees_the_workers_of_their_own_queues_and_nothing_of_other_namespaces():
    kept = snapshots.Snapshots(serving.with_workers(), estimates=False)
    assert [worker.name for worker in view(kept, workers="all").workers] == ["east", "unused", "west"]
    shown = view(kept, page.Viewer("ada", frozenset(["team"])), workers="all")
    assert [(worker.name, worker.connected, worker.running.count) for worker in shown.workers] == [
        ("east", True, 2),
        ("west", False, 0),
    ]
    assert not any(word in msgspec.json.encode(shown.workers) for word in (b"hidden", b'"other"', b"kubeconfig"))
    stranger = view(kept, page.Viewer("bob", frozenset(["elsewhere"])), workers="all")
    assert (stranger.has_workers, stranger.workers) == (False, [])


def test_without_contact_time_stands_still_and_only_the_owner_is_told_the_servers_words():
    kept = snapshots.Snapshots(source := a_short_line(), estimates=False)
    kept.latest.seen.now = time.time() - 600
    source.lost = following.Contact(86400, "Cannot reach https://inside")
    assert not kept.outdated
    assert view(kept).contact == page.Contact("1970-01-02T00:00:00Z", "Cannot reach https://inside.")
    assert "inside" not in view(kept, page.Viewer("ada")).contact.problem
    source.lost = None
    assert kept.outdated


def test_an_admitted_job_is_told_why_its_pods_are_not_ready_from_one_reading_for_all_viewers():
    owner = {"apiVersion": "batch/v1", "kind": "Job", "name": "train", "uid": "job-train", "controller": True}
    pod = {"metadata": {"name": "train-0", "ownerReferences": [owner]}, "spec": {}}
    paths = []

    def read(path, **query):
        paths.append(path)
        return {"items": [pod] if "Pending" in query["fieldSelector"] else []}

    source = serving.Source(*builders.queue("q", {"cpu": 1}), builders.owned(builders.workload("train", "q")))
    kept = snapshots.Snapshots(source, estimates=False, pod_lists=pods.Pods(read))
    assert wait_for(lambda: view(kept, workload="team/train").explanation.pods) == ["train-0: not scheduled yet."]
    assert view(kept, workload="team/train").explanation.workload.state == "PodsNotReady"
    assert paths == ["/api/v1/namespaces/team/pods"] * 2
