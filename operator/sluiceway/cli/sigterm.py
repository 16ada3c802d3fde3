"""How a command that runs in a Pod ends on a SIGTERM that comes while it is starting."""

import contextlib
import os
import signal
from collections.abc import Iterator


@contextlib.contextmanager
def heeded_from_the_start() -> Iterator[None]:
    """Exit at once, until the command's loop takes the signal over.

    A container's first process never gets a signal that it has no handler for. It would go on to serve, and be killed
    at the end of its grace period.
    """
    before = signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
