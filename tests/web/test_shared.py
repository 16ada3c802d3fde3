"""Who the shared page takes a viewer for, and that it tells them no name from a namespace that they may not read."""

import asyncio
import contextlib
import itertools
import json
import ssl

import aiohttp
import pytest
from aiohttp import test_utils

from e2e.support.waiting import wait_for
from sluiceway.insight import readers
from sluiceway.kube import errors, reviews
from sluiceway.sandbox import credentials, loopback
from sluiceway.web import lists, page, server, shared, sign_in, snapshots
from tests.core import builders
from tests.insight import racked
from tests.web import serving

PROXY = sign_in.Proxy("proxy", "X-User", "X-Groups", groups_prefix="sso:")
PREEMPTS = {"withinClusterQueue": "LowerPriority", "reclaimWithinCohort": "Any"}


class Reviewer:
    """A token is its user's name. Ada and the group sso:staff may read `team`, and the admin everything."""

    def __init__(self):
        self.asked = []

    async def user(self, token):
        if token == "down":
            raise errors.Unknown(0, "no answer about namespace secret-ns")
        return None if token == "expired" else reviews.User(token)

    async def reader(self, user, namespaces):
        self.asked.append((user, namespaces))
        allowed = {"team"} if user.name == "ada" or "sso:staff" in user.groups else set()
        return readers.Reader(None if user.name == "admin" else allowed & set(namespaces))


def job(*arguments, **spec):
    return builders.owned(builders.workload(*arguments, **spec))


def two_tenants():
    """Everything of the other tenant has "secret" in its name. It holds, leads, blocks and preempts."""
    source = serving.Source(
        builders.cluster_queue("shared", {"cpu": 4}, cohortName="all", preemption=PREEMPTS),
        builders.cluster_queue("strict", {"cpu": 2}, queueingStrategy="StrictFIFO"),
        builders.cluster_queue("secret-own-queue", {"cpu": 1}),
        builders.policy("shared", backfill={"reserveAfterSeconds": 1}),
        builders.local_queue("shared"),
        builders.local_queue("strict"),
        job("victim", "shared", 2),
        *serving.within(
            "secret-ns",
            *(builders.local_queue(f"secret-{name}", name) for name in ("shared", "strict", "secret-own-queue")),
            job("secret-holder", "secret-shared", 2, priority=5, maximumExecutionTimeSeconds=7200),
            job("secret-preemptor", "secret-shared", 2, priority=9, maximumExecutionTimeSeconds=7200),
            job("secret-ahead", "secret-shared", 4, priority=1),
            job("secret-plug", "secret-strict", {"secret.example/device": 1}),
            job("secret-alone", "secret-secret-own-queue"),
            job("secret-lost", "secret-typo"),
        ),
        job("waits", "shared", 3),
        job("stuck", "strict"),
        job("lost", "typo"),
    )
    assert source.world.evictions["victim"] == 1
    return source


@pytest.fixture(scope="module")
def kept():
    return snapshots.Snapshots(two_tenants(), estimates=True)


@pytest.fixture
def reviewer():
    return Reviewer()


@pytest.fixture
def url(kept, reviewer):
    @contextlib.asynccontextmanager
    async def listening():
        app = server.application(kept, sign_in.SignIn(reviewer, lambda: kept.latest.namespaces, PROXY))
        async with test_utils.TestServer(app) as running:
            yield str(running.make_url("/"))

    with serving.in_a_thread(listening()) as address:
        yield address


def ask(url, token, *headers, **query):
    reply, text = serving.fetch(f"{url}view", headers=[("Authorization", f"Bearer {token}"), *headers], **query)
    return json.loads(text) if reply.status == 200 else (reply.status, text)


def test_no_route_names_anything_of_another_namespace(url, kept):
    wait_for(lambda: not ask(url, "admin")["estimating"])
    workloads = [each.entry.record.key for each in kept.latest.listed]
    questions = [
        *({"workload": each} for each in workloads),
        *({"queue": each, "order": order} for each in ("", "shared", "strict") for order in ("", "name")),
        *({"search": each} for each in ("e", "secret", "secret-ns/", "shared")),
        {"queue": "secret-own-queue"},
        {"queue": "shared", "workload": "secret-ns/secret-ahead", "Waiting": 0},
    ]
    for question in questions:
        for user in ("ada", "nobody"):
            assert "secret" not in json.dumps(answer := ask(url, user, **question)), (user, question)
            assert "sections" in answer
    for own in ("waits", "stuck", "victim"):  # so there was something to give away
        assert "secret" in json.dumps(ask(url, "admin", workload=f"team/{own}")["explanation"])
    holders = ask(url, "ada", workload="team/waits")["explanation"]["holders"]
    assert [(each["clusterQueue"], each["count"]) for each in holders["others"]] == [("shared", 2)]


@pytest.mark.parametrize(
    ("key", "true", "false"),
    [
        ("workload", "secret-ns/secret-holder", "secret-ns/never"),
        ("workload", "secret-ns/secret-holder", "never/never"),
        ("search", "secret-h", "secret-x"),
        ("queue", "secret-own-queue", "never"),
    ],
)
def test_a_right_guess_gets_the_same_answer_as_a_wrong_one(url, key, true, false):
    for others in ({}, {"queue": "shared"}):
        right, wrong = (ask(url, "ada", **others | {key: guess}) for guess in (true, false))
        assert all(right[part] == wrong[part] for part in ("explanation", "missing"))
        counts = [[(each["count"], each["hidden"]) for each in view["sections"]] for view in (right, wrong)]
        assert counts[0] == counts[1]


def test_errors_repeat_nothing(url, monkeypatch):
    def fail(*_):
        raise KeyError("secret-ns/secret-holder")

    monkeypatch.setattr(page, "of", fail)
    answers = [ask(url, token) for token in ("", "expired", "down", "ada")]
    assert [status for status, _ in answers] == [401, 401, 503, 500]
    assert "secret" not in str(answers)


def test_someone_without_rights_sees_no_queue(url):
    view = ask(url, "nobody")
    assert (view["queues"], view["sections"], view["viewer"]["namespaces"]) == ([], [], [])


def test_the_proxys_headers_count_only_from_the_proxy(url, reviewer):
    claims = ("X-User", "admin"), ("X-Groups", "staff")
    assert serving.fetch(f"{url}view", headers=claims)[0].status == 401
    assert ask(url, "nobody", *claims)["viewer"] == {"name": "nobody", "namespaces": []}
    vouched = ask(url, "proxy", ("X-User", "Zoë".encode()), ("X-Groups", "a, staff,"), ("X-Groups", "b"))
    assert vouched["viewer"] == {"name": "Zoë", "namespaces": ["team"]}
    assert reviewer.asked[-1][0].groups == ("sso:a", "sso:b", "sso:staff", "system:authenticated")


@pytest.mark.parametrize("users", [(), ("",), ("ada", "admin"), ("system:admin",), (b"\xff",)])
def test_the_proxy_must_name_one_ordinary_user(url, users):
    assert ask(url, "proxy", *zip(itertools.repeat("X-User"), users))[0] == 403


def test_the_proxy_cannot_name_a_system_group():
    request = test_utils.make_mocked_request("GET", "/", {"X-User": "ada", "X-Groups": "system:masters,staff"})
    assert PROXY._replace(groups_prefix="").vouches_for(request).groups == ("staff", "system:authenticated")


def test_a_namespace_that_was_refused_is_not_asked_about_at_every_refresh(url, reviewer):
    ask(url, "ada"), ask(url, "ada")
    assert [namespaces for _, namespaces in reviewer.asked] == [["secret-ns", "team"], ["team"]]


def test_with_a_certificate_it_serves_tls(kept, tmp_path):
    logins, port = credentials.Credentials(tmp_path), loopback.claim_port()
    trust = ssl.create_default_context(cafile=logins.ca_file)

    async def status():
        folder = logins.write_serving_certificate(tmp_path)
        task = asyncio.create_task(shared.serve(kept, None, f"127.0.0.1:{port}", shared.Tls(folder), None))
        async with aiohttp.ClientSession() as session:
            while not task.done():
                with contextlib.suppress(aiohttp.ClientConnectorError):
                    async with session.get(f"https://127.0.0.1:{port}/view", ssl=trust) as reply:
                        task.cancel()
                        return reply.status
        return task.result()

    assert asyncio.run(asyncio.wait_for(status(), 60)) == 401


def test_the_topology_is_shown_to_those_whose_queues_use_it_and_names_no_holder():
    holder = racked.job("secret-holder", 3, level=None, queueName="secret-q")
    source = serving.on_racks(
        *serving.within("secret-ns", builders.local_queue("secret-q", "q"), holder), racked.job("waits", 2)
    )
    kept = snapshots.Snapshots(source, estimates=False)
    chosen = lists.Choice.of({"topology": "racked", "workload": "team/waits"})
    everything, own, nothing = (
        page.of(kept, page.Viewer("ada", readable), chosen) for readable in (None, frozenset(["team"]), frozenset())
    )
    assert "secret" in repr(everything.explanation.topology) and "secret" not in repr(own)
    assert own.topologies == ["racked"] and own.topology == everything.topology and own.topology.nodes == 4
    assert (nothing.topologies, nothing.topology) == ([], None)
