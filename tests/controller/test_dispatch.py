import asyncio

import pytest

from sluiceway.controller.write import dispatch


def lane(name, count, started, **widths):
    async def work():
        await asyncio.sleep(0)

    def take():
        if started.count(name) == count:
            return None
        started.append(name)
        return work()

    return dispatch.Lane(take, **widths)


def test_writes_in_flight_never_pass_the_limit_and_urgent_ones_go_first():
    started, in_flight = [], []

    async def run():
        dispatcher = dispatch.Dispatcher(4, lambda _: dispatcher.pump(), lambda: None)
        dispatcher.urgent += [lane("admission", 20, started), lane("job", 20, started)]
        dispatcher.background.append(lane("reason", 5, started, width_when_calm=2))
        dispatcher.pump()
        while dispatcher.tasks:
            in_flight.append(len(dispatcher.tasks))
            await asyncio.sleep(0)

    asyncio.run(run())
    assert max(in_flight) == 4
    assert started[:4] == ["admission", "job", "admission", "job"]
    assert started[40:] == ["reason"] * 5


@pytest.mark.parametrize(
    ("writes", "apart", "pause", "burst"),
    [(100, 0.02, 0.0, True), (99, 0.0, 0.0, False), (200, 0.05, 0.0, False), (100, 0.02, 0.6, False)],
)
def test_a_burst_is_many_urgent_writes_in_a_short_time_and_ends_with_a_pause(monkeypatch, writes, apart, pause, burst):
    async def run():
        dispatcher, now = dispatch.Dispatcher(4, lambda _: None, lambda: None), 0.0
        monkeypatch.setattr(dispatch, "monotonic", lambda: now)
        for _ in range(writes):
            now += apart
            dispatcher.urgent = [lane("admission", 1, [])]
            dispatcher.pump()
            await dispatcher.drain(60)
        now += pause
        return dispatcher.in_burst

    assert asyncio.run(run()) == burst


def test_reasons_trickle_during_a_burst_and_all_follow_once_it_ends(monkeypatch):
    started, now = [], 0.0
    monkeypatch.setattr(dispatch, "monotonic", lambda: now)

    async def run():
        nonlocal now
        kicked = asyncio.Event()
        dispatcher = dispatch.Dispatcher(4, lambda _: dispatcher.pump(), kicked.set)
        dispatcher.urgent.append(lane("admission", dispatch.BURST_SIZE, started))
        dispatcher.background.append(lane("reason", 9, started, width_when_calm=2, trickles_in_burst=True))
        counts = []
        for pause in (0, dispatch.TRICKLE_SECONDS, dispatch.LULL_SECONDS):
            if pause:
                await asyncio.wait_for(
                    kicked.wait(), 60
                )  # with nothing in flight, only the dispatcher can ask for a look
                kicked.clear()
            now += pause
            dispatcher.pump()
            while dispatcher.tasks:
                await dispatcher.drain(60)
            counts.append(started.count("reason"))
        return counts

    assert asyncio.run(run()) == [1, 2, 9]


def test_a_reason_is_written_each_second_while_an_urgent_request_hangs(monkeypatch):
    started, now = [], 0.0
    monkeypatch.setattr(dispatch, "monotonic", lambda: now)

    async def run():
        nonlocal now
        answered = asyncio.Event()
        hanging = [answered.wait()]
        dispatcher = dispatch.Dispatcher(4, lambda _: dispatcher.pump(), lambda: None)
        dispatcher.urgent.append(dispatch.Lane(lambda: hanging.pop() if hanging else None))
        dispatcher.background.append(lane("reason", 9, started, width_when_calm=2))
        counts = []
        for _ in range(5):
            dispatcher.pump()
            if len(dispatcher.tasks) > 1:
                await asyncio.wait(dispatcher.tasks, return_when=asyncio.FIRST_COMPLETED)
            counts.append(len(started))
            now += dispatch.PATIENCE_SECONDS / 2
        answered.set()
        while dispatcher.tasks:
            await dispatcher.drain(60)
        return [*counts, len(started)]

    assert asyncio.run(run()) == [0, 0, 1, 1, 2, 9]
