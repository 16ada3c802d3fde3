"""Reviews of scrapers' tokens, on a real API server. test_install.py has them behind TLS."""

import asyncio

import pytest

from e2e.support.asynchronous import in_a_loop
from sluiceway.controller.serve import metrics_auth
from sluiceway.kube import client, credentials, reviews


@pytest.fixture
def cluster(bare_cluster):
    return bare_cluster


@pytest.fixture
def allowed(cluster):
    return f"Bearer {cluster.plane.credentials.tokens['admin']}"


@in_a_loop
async def test_a_header_without_a_token_and_a_known_token_cost_no_request(cluster, allowed):
    async with client.Client(credentials.load(cluster.kubeconfig)) as kube:
        authoriser = metrics_auth.Authoriser(kube)
        for header in (None, "", "Bearer ", "Basic YTpi", "Bearer \udcff"):
            assert await authoriser.allows(header) == 401
        assert [await authoriser.allows(allowed) for _ in range(3)] == [200] * 3
        assert kube.requests == {"POST": 2}


@in_a_loop
async def test_a_flood_of_unknown_tokens_is_turned_away_and_the_scraper_is_not(cluster, allowed, monkeypatch):
    monkeypatch.setattr(reviews, "ACCEPTED_SECONDS", 0)
    monkeypatch.setattr(reviews, "MOST_TOKENS", 4)
    async with client.Client(credentials.load(cluster.kubeconfig)) as kube:
        authoriser = metrics_auth.Authoriser(kube)
        assert await authoriser.allows(allowed) == 200
        for wave in "ab":
            headers = [*(f"Bearer {wave}{number}" for number in range(100)), allowed]
            assert await asyncio.gather(*map(authoriser.allows, headers)) == [401] * 8 + [429] * 92 + [200]
        assert len(authoriser._reviewer._unknown._entries) == 4
