"""A check's next state in a Workload's status."""

from typing import Any

import msgspec

from sluiceway.api import conditions, models, times


def changed(
    state: models.AdmissionCheckState, to: str, message: str, now: float, **more: Any
) -> models.AdmissionCheckState:
    if to != state.state:
        more = {"state": to, "last_transition_time": times.stamp(now), "pod_set_updates": ()} | more
    return msgspec.structs.replace(state, message=message[: conditions.MESSAGE_LIMIT], **more)
