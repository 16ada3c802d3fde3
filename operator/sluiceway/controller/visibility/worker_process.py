"""The operator's end of the worker. It is started by the first question, and ends when none has come for a while."""

import asyncio
import contextlib
import pickle
import sys
from collections.abc import Callable, Hashable
from typing import Any

from sluiceway.controller.visibility import inputs, limits, messages, replies
from sluiceway.core import manager
from sluiceway.kube import clock

IDLE_SECONDS = 300.0
WAIT_SECONDS = 15.0  # for its turn
ANSWER_SECONDS = 40.0  # together they stay under the API server's minute

_AT_A_TIME = 100


class WorkerProcess:
    def __init__(self, world: manager.Manager, busy: Callable[[], bool]) -> None:
        self._world, self._busy = world, busy
        self._process: asyncio.subprocess.Process | None = None
        self._sent: dict[Hashable, Any] = {}
        self._turn, self._asked = asyncio.Lock(), asyncio.Event()

    async def run(self) -> None:
        """Until cancelled."""
        try:
            while await self._asked.wait():
                self._asked.clear()
                await asyncio.sleep(IDLE_SECONDS)
                if not self._asked.is_set() and not self._turn.locked():
                    await self._stop()
        finally:
            await self._stop()

    async def ask(self, ask: messages.Ask) -> messages.Reply:
        """Raises Refusal."""
        if self._world.uses_topology and not self._world.nodes.listed:
            raise replies.Refusal(503, "The operator has not read the Nodes yet.")
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                await self._turn.acquire()
        except TimeoutError:
            raise replies.Refusal(429, "Too many questions are waiting. Try again in a second.") from None
        answered = False
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                reply = await self._exchange(ask._replace(now=clock.now()))
            answered = True
            return reply
        except TimeoutError:
            raise replies.Refusal(504, f"The operator could not work it out within {ANSWER_SECONDS:g} s.") from None
        except (OSError, EOFError, RuntimeError) as error:  # uvloop raises the last for a pipe that is closed
            raise replies.Refusal(503, "The operator's worker process has ended. Try again.") from error
        finally:
            self._asked.set()
            self._turn.release()
            if not answered:  # its reply must not be taken for the next question's
                await self._stop()

    async def _exchange(self, ask: messages.Ask) -> messages.Reply:
        if self._process is None or self._process.returncode is not None:
            pipe, self._sent = asyncio.subprocess.PIPE, {}
            module = f"{__package__}.worker"
            self._process = await asyncio.create_subprocess_exec(sys.executable, "-m", module, stdin=pipe, stdout=pipe)
            await self._send(self._world.config)
        before, self._sent = self._sent, inputs.of(self._world)
        async for some in limits.in_slices(self._sent.items(), 20 * _AT_A_TIME, self._busy):
            changed = ((key, each) for key, each in some if before.pop(key, None) is not each)
            async for few in limits.in_slices(changed, _AT_A_TIME, self._busy):
                await self._send({key: inputs.packed(self._world, key, each) for key, each in few})
        async for gone in limits.in_slices(before, 20 * _AT_A_TIME, self._busy):
            await self._send(dict.fromkeys(gone))
        await self._send(ask)
        assert self._process.stdout is not None
        size = int.from_bytes(await self._process.stdout.readexactly(messages.HEADER_BYTES))
        reply: messages.Reply = pickle.loads(await self._process.stdout.readexactly(size))
        return reply

    async def _send(self, message: object) -> None:
        assert self._process is not None and self._process.stdin is not None
        self._process.stdin.write(messages.frame(message))
        await self._process.stdin.drain()

    async def _stop(self) -> None:
        process, self._process, self._sent = self._process, None, {}
        if process:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.communicate(b"")
