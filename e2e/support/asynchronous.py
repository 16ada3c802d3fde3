"""For tests of the operator's own asynchronous client."""

import asyncio
import contextlib
import functools

from e2e.support import waiting


def in_a_loop(test):
    """Lets pytest run an `async def` test."""

    async def run_and_hang_up(fixtures):
        try:
            await test(**fixtures)
        finally:
            # A cancelled request's connection waits for the peer's TLS farewell, and would warn in a later test.
            for transport in list(asyncio.get_running_loop()._transports.values()):
                if transport.get_protocol():
                    transport.abort()
            await asyncio.sleep(0)

    @functools.wraps(test)
    def run(**fixtures):
        asyncio.run(run_and_hang_up(fixtures))

    return run


async def wait_for(condition):
    """`waiting.wait_for`, while the loop goes on."""
    return await asyncio.to_thread(waiting.wait_for, condition)


@contextlib.asynccontextmanager
async def in_background(coroutine):
    task = asyncio.create_task(coroutine)
    try:
        yield task
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task
