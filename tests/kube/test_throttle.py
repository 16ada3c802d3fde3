import asyncio
import types

import pytest

from sluiceway.kube import throttle


@pytest.fixture
def send(monkeypatch):
    """`send(throttle, n)` gives the virtual time at which each of n requests in a row goes out."""
    clock = types.SimpleNamespace(now=1000.0)

    async def sleep(seconds):
        clock.now += seconds

    monkeypatch.setattr(throttle, "time", types.SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(throttle, "asyncio", types.SimpleNamespace(sleep=sleep))

    async def one(limit):
        await limit.wait()
        return clock.now - 1000

    return lambda limit, count: [asyncio.run(one(limit)) for _ in range(count)]


def test_a_burst_goes_at_once_and_the_rest_at_the_rate(send):
    assert send(throttle.Throttle(qps=2, burst=3), 5) == [0, 0, 0, 0.5, 1]


def test_without_a_rate_nothing_waits(send):
    assert send(throttle.Throttle(qps=None, burst=1), 3) == [0, 0, 0]
