"""The manual builds, and every link into it leads somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = "operator", "charts", "crds", "manifests", "examples", "bench", "e2e", "tests"
# An anchor that runs into a brace is a template's, and is checked where that is filled in.
MENTION = re.compile(r"(?<![\w/])(docs/[\w./-]+)\.md(?:#([\w-]+)(?![\w{-]))?")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """MkDocs is strict: a link to a missing page or anchor fails the build, also in the README or the changelog."""
    folder = tmp_path_factory.mktemp("site")
    command = sys.executable, "-m", "mkdocs", "build", "--site-dir", folder
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert built.returncode == 0, built.stderr
    return folder


def test_the_pages_that_code_examples_and_alerts_name_exist(site):
    files = [path for folder in SOURCES for path in (ROOT / folder).rglob("*") if "__pycache__" not in path.parts]
    files += ROOT / "Makefile", ROOT / "Dockerfile"
    mentions = [
        (str(path.relative_to(ROOT)), page, anchor)
        for path in files
        if path.is_file()
        for page, anchor in MENTION.findall(path.read_text(errors="replace"))
    ]
    assert ("charts/sluiceway/files/alerts.yaml", "docs/operate/alerts", "sluicewaynoleader") in mentions

    def exists(page, anchor):
        built = site / page / "index.html"
        return built.exists() and (not anchor or f'id="{anchor}"' in built.read_text())

    assert [(source, page, anchor) for source, page, anchor in mentions if not exists(page, anchor)] == []


def test_it_has_search_and_loads_nothing_from_the_network(site):
    assert "reserveAfterSeconds" in (site / "search/search_index.json").read_text()
    for page in site.rglob("*.html"):
        assert re.findall(r'<(?:script|link|img)\b[^>]*="(?:https?:)?//[^>]*>', page.read_text()) == [], page
