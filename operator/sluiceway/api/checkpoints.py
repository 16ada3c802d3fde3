"""What a job says about resuming: how often it saves its work, and what a restart costs, or that it takes the risk."""

import math
from collections.abc import Callable, Mapping

from sluiceway.api import names, strict

ON_SIGTERM = "OnSIGTERM"
LONGEST_SECONDS = 2**31 - 1
LONGEST_TEXT = 64
MUST_BE = {
    names.CHECKPOINT: f"must be {ON_SIGTERM}, or a duration longer than 0s such as 30m or 1h30m",
    names.RESTART: "must be a duration such as 90s or 2m",
    names.AT_OWN_RISK: "must be true or false",
}


def checkpoint_seconds(text: str) -> int:
    """0 for a job that saves when it is told to stop. Raises ValueError, with what the text must be."""
    if text == ON_SIGTERM:
        return 0
    seconds = _seconds(text)
    if not seconds:
        raise ValueError(MUST_BE[names.CHECKPOINT])
    return seconds


def restart_seconds(text: str) -> int:
    """Raises ValueError, with what the text must be."""
    seconds = _seconds(text)
    if seconds is None:
        raise ValueError(MUST_BE[names.RESTART])
    return seconds


def at_own_risk(text: str) -> bool:
    """Raises ValueError, with what the text must be."""
    if text not in ("true", "false"):
        raise ValueError(MUST_BE[names.AT_OWN_RISK])
    return text == "true"


READERS: dict[str, Callable[[str], int]] = {
    names.CHECKPOINT: checkpoint_seconds,
    names.RESTART: restart_seconds,
    names.AT_OWN_RISK: at_own_risk,
}


def read(annotations: Mapping[str, str], key: str) -> int | None:
    """None if the annotation is absent or unreadable."""
    if key not in annotations:
        return None
    try:
        return READERS[key](annotations[key])
    except ValueError:
        return None


def written(checkpoint: int | None, restart: int | None) -> dict[str, str]:
    """The annotations that read back as these."""
    annotations = {}
    if checkpoint is not None:
        annotations[names.CHECKPOINT] = f"{checkpoint}s" if checkpoint else ON_SIGTERM
    if restart is not None:
        annotations[names.RESTART] = f"{restart}s"
    return annotations


def _seconds(text: str) -> int | None:
    """Rounded up, so that no interval becomes the 0 of OnSIGTERM."""
    if len(text) > LONGEST_TEXT:
        return None
    try:
        seconds = math.ceil(strict.seconds(text, ""))
    except strict.Mistake:
        return None
    return seconds if seconds <= LONGEST_SECONDS else None
