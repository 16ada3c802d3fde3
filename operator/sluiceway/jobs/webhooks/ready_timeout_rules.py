"""What the webhook does about a job's own time-outs for its Pods to become ready."""

from sluiceway.api import ready_timeouts
from sluiceway.jobs import objects, settings
from sluiceway.jobs.objects import Object, Unreadable

_KEY = ready_timeouts.ANNOTATION


def review(chosen: settings.Settings, old: Object | None, new: Object, *, idle: bool) -> list[str]:
    """Returns warnings. Raises Unreadable. A value that stays passes, since the limit may have been lowered."""
    text = objects.annotations(new).get(_KEY)
    if old and text == objects.annotations(old).get(_KEY):
        return []
    if old and not idle:
        raise Unreadable(f"{_KEY} cannot be set or changed while the {new['kind']} is running")
    if not text:
        return []
    timeouts = ready_timeouts.read(text)
    if timeouts is None:
        raise Unreadable(f"the annotation {_KEY} {ready_timeouts.MUST_BE}, not {text[:80]!r}")
    most = chosen.longest_ready_timeout
    if most is None:
        return [f"{_KEY} has no effect: waitForPodsReady is turned off"]
    if timeouts.longest > most:
        raise Unreadable(f"{_KEY} allows at most {most:g} seconds, as waitForPodsReady.maxTimeoutOnWorkload says")
    return []
