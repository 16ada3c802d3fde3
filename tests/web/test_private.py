"""Who gets an answer from the server of `sluiceway ui`."""

import hashlib
import json
import re
from pathlib import Path

import pytest

from sluiceway.web import private, snapshots
from tests.core import builders
from tests.web import serving

STATIC = Path(private.__file__).with_name("static")


@pytest.fixture(scope="module")
def url():
    source = serving.Source(
        *builders.queue("q", {"cpu": 1}), *(builders.workload(name, "q") for name in ("one", "two"))
    )
    with serving.in_a_thread(private.serving(snapshots.Snapshots(source, estimates=False), None)) as address:
        yield address


def test_it_listens_on_loopback_and_answers_at_its_secret_address(url):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[\w-]{32}/", url)
    reply, text = serving.fetch(f"{url}view", search="TW", workload="team/two")
    view = json.loads(text)
    assert [row["name"] for section in view["sections"] for row in section["first"]] == ["two"]
    assert view["explanation"]["workload"]["cause"] == "InsufficientQuota"
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in reply.headers


@pytest.mark.parametrize(
    ("path", "options", "status"),
    [
        ("/SECRET/", {}, 200),
        ("/SECRET/page.js", {"headers": [("Host", "localhost:1234")]}, 200),
        ("/SECRET/vendor/preact.mjs", {}, 200),
        ("/", {}, 404),
        ("/view", {}, 404),
        ("/SECRETx/view", {}, 404),
        ("/SECRET/../page.py", {}, 404),
        ("/SECRET/view", {"headers": [("Host", "example.test")]}, 403),
        ("/SECRET/view", {"headers": [("Host", "127.0.0.1.example.test:80")]}, 403),
        *(("/SECRET/view", {"method": method}, 405) for method in ("POST", "PUT", "DELETE", "OPTIONS")),
    ],
)
def test_statuses(url, path, options, status):
    server, secret, _ = url.rsplit("/", 2)
    reply, text = serving.fetch(server + path.replace("SECRET", secret), **options)
    assert reply.status == status and "Content-Security-Policy" in reply.headers
    assert status == 200 or ("team" not in text and secret not in text)


def test_the_vendored_library_is_the_one_that_its_note_names():
    digest = hashlib.sha256((STATIC / "vendor/preact.mjs").read_bytes()).hexdigest()
    assert digest in (STATIC / "vendor/README.md").read_text()
