"""The pace of Python's garbage collector."""

import asyncio
import ctypes
import gc
import time

_LEAST_PAUSE_SECONDS = 30.0
_SHARE_OF_CPU = 0.0005


def slow_down() -> None:
    """The manager's objects are many and long-lived, so full collections at the default pace stall the webhooks."""
    gc.set_threshold(20_000, 10, 20)


def collect_seldom() -> None:
    """Call after the imports, whose objects are then never searched again."""
    gc.freeze()
    slow_down()


async def collect_in_time() -> None:
    """At that pace a quiet operator would keep the cycles of broken connections and answered reviews for days."""
    while True:
        started = time.thread_time()
        gc.collect()
        _return_free_pages()
        await asyncio.sleep(max(_LEAST_PAUSE_SECONDS, (time.thread_time() - started) / _SHARE_OF_CPU))


def _return_free_pages() -> None:
    """Each TLS connection has a large buffer, at a new place in the heap. glibc keeps every page that one has used."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(ctypes.c_size_t(0))
