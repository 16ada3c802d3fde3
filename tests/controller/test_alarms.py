import asyncio

import pytest
import uvloop

from sluiceway.controller.write import alarms, work_queues


@pytest.mark.parametrize("delays", [(0.01, 3600), (3600, 0.01), (0, 0), (-1, 0.01)])
def test_an_alarm_rings_once_at_the_earlier_time_and_can_be_set_again(delays):
    async def run():
        rings = asyncio.Queue()
        alarm = alarms.Alarm(lambda: rings.put_nowait("ring"))
        for _ in range(2):
            for seconds in delays:
                alarm.ring_within(seconds)
            await asyncio.wait_for(rings.get(), 60)
        await asyncio.sleep(0.02)
        return rings.qsize()

    assert uvloop.run(run()) == 0


def test_a_key_can_be_put_off_twice_to_a_time_that_has_passed():
    async def run():
        kicked = asyncio.Event()
        queue = work_queues.WorkQueue("jobs", None, kicked.set)
        queue.add_after("job", -1)
        queue.add_after("job", -1)
        await asyncio.wait_for(kicked.wait(), 60)
        return len(queue)

    assert uvloop.run(run()) == 1
