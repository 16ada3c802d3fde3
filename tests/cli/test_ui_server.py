"""Who gets an answer from the page's server."""

import contextlib
import http.client
import json
import threading
import types

import pytest

from sluiceway.web import ui_server
from tests.core import builders, driver
from tests.insight import scenes


@pytest.fixture
def server(request):
    world = driver.World(*builders.queue("q", {"cpu": 1}), *(builders.workload(name, "q") for name in ("one", "two")))
    source = types.SimpleNamespace(notes=[], situation=lambda: scenes.seen(world))
    with ui_server.Server(0, source, getattr(request, "param", None)) as running:
        thread = threading.Thread(target=running.serve_forever, args=(0.01,))
        thread.start()
        yield running
        running.shutdown()
        thread.join()


def fetch(server, path, method="GET", **headers):
    with contextlib.closing(http.client.HTTPConnection(*server.server_address)) as client:
        client.request(method, path.replace("SECRET", server.secret), headers=headers)
        reply = client.getresponse()
        return reply, reply.read()


def test_it_listens_on_loopback_and_answers_at_its_secret_address(server):
    assert server.server_address[0] == "127.0.0.1" and len(server.secret) >= 32
    reply, body = fetch(server, "/SECRET/view?queue=q&search=TW&workload=team/two")
    view = json.loads(body)
    assert [row["name"] for row in view["workloads"]["first"]] == ["two"]
    assert view["explanation"]["workload"]["cause"] == "InsufficientQuota"
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.parametrize("server", ["elsewhere"], indirect=True)
def test_a_namespace_limits_what_is_shown(server):
    view = json.loads(fetch(server, "/SECRET/view?workload=team/two")[1])
    assert (view["workloads"]["count"], view["explanation"]) == (0, None)


@pytest.mark.parametrize(
    ("path", "options", "status"),
    [
        ("/SECRET/", {}, 200),
        ("/SECRET/page.js", {"Host": "localhost:1234"}, 200),
        ("/", {}, 404),
        ("/view", {}, 404),
        ("/SECRETx/view", {}, 404),
        ("/SECRET/../ui.py", {}, 404),
        ("/SECRET/view", {"Host": "example.test"}, 403),
        ("/SECRET/view", {"Host": "127.0.0.1.example.test:80"}, 403),
        *(("/SECRET/view", {"method": method}, 405) for method in ("POST", "PUT", "DELETE", "OPTIONS")),
    ],
)
def test_statuses(server, path, options, status):
    reply, body = fetch(server, path, **options)
    assert reply.status == status
    assert status == 200 or (b"team" not in body and server.secret.encode() not in body)
