"""The pace of Python's garbage collector."""

import gc


def collect_seldom() -> None:
    """The manager's objects are many and long-lived, so full collections at the default pace stall the webhooks."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 20)
