"""What a simulated pod does: it runs, ready, until it is deleted, unless its annotations say otherwise."""

import contextlib
import math
from dataclasses import dataclass
from typing import Any

RUN_SECONDS = "sandbox.sluiceway.dev/run-seconds"
EXIT_CODE = "sandbox.sluiceway.dev/exit-code"
READY_SECONDS = "sandbox.sluiceway.dev/ready-seconds"
STOP_SECONDS = "sandbox.sluiceway.dev/stop-seconds"
RESIZE_SECONDS = "sandbox.sluiceway.dev/resize-seconds"

Resources = dict[str, dict[str, Any]]  # by container, its requests and limits

_TERMINATED, _KILLED, _START_ERROR = 143, 137, 128


@dataclass(frozen=True)
class ContainerState:
    ready: bool = False
    exit_code: int | None = None
    message: str = ""


class Sizes:
    """What a pod's containers really have, which follows an in-place resize of its spec after a delay."""

    def __init__(self, pod: dict[str, Any]) -> None:
        self.actual = self._wanted = _resources(pod)
        self._since = 0.0

    def advance(self, pod: dict[str, Any], now: float) -> float:
        """Bring `actual` up to date, and return the seconds until it changes."""
        if (wanted := _resources(pod)) != self._wanted:
            self._wanted, self._since = wanted, now
        with contextlib.suppress(ValueError):  # `state` fails the pod for it
            delay = _seconds(pod["metadata"].get("annotations", {}), RESIZE_SECONDS, "0")
            if wanted != self.actual and now < self._since + delay:
                return self._since + delay - now
        self.actual = wanted
        return math.inf


def grace_period(pod: dict[str, Any], so_far: int) -> int:
    """A kubelet that is stopping a pod does not heed a shorter grace period. A forced deletion ends it here, though."""
    asked: int = pod["metadata"].get("deletionGracePeriodSeconds", 0)
    return max(asked, so_far) if asked else 0


def state(pod: dict[str, Any], running: float, stopping: float | None, grace: int) -> tuple[ContainerState, float]:
    """A pod's state, so many seconds after its start and its deletion, and the seconds until that state changes."""
    annotations = pod["metadata"].get("annotations", {})
    try:
        run = _seconds(annotations, RUN_SECONDS, "never")
        ready = _seconds(annotations, READY_SECONDS, "0")
        stop = _seconds(annotations, STOP_SECONDS, "0")
        _seconds(annotations, RESIZE_SECONDS, "0")
        exit_code = _exit_code(annotations)
    except ValueError as error:
        return ContainerState(exit_code=_START_ERROR, message=str(error)), math.inf

    endings = [(run - running, exit_code)]
    if stopping is not None:
        endings += [(stop - stopping, _TERMINATED) if stop <= grace else (grace - stopping, _KILLED)]
    remaining, exit_code = min(endings)
    if remaining <= 0:
        return ContainerState(exit_code=exit_code), math.inf
    if running < ready:
        return ContainerState(), min(remaining, ready - running)
    return ContainerState(ready=True), remaining


def status(pod: dict[str, Any], state: ContainerState, resources: Resources, started: str, now: str) -> dict[str, Any]:
    """The status that a kubelet would report, as a strategic merge patch."""

    def ended(code: int, finished: str) -> dict[str, Any]:
        reason = "Error" if code else "Completed"
        return {"terminated": {"exitCode": code, "reason": reason, "startedAt": started, "finishedAt": finished}}

    if state.exit_code is None:
        phase, main = "Running", {"running": {"startedAt": started}}
    else:
        phase, main = "Failed" if state.exit_code else "Succeeded", ended(state.exit_code, now)

    def container(spec: dict[str, Any], runs: bool) -> dict[str, Any]:
        return {
            "name": spec["name"],
            "image": spec.get("image", ""),
            "imageID": "",
            "restartCount": 0,
            "ready": state.ready or not runs,
            "started": runs and state.exit_code is None,
            "state": main if runs else ended(0, started),
            # The API server refuses to resize a pod whose node does not report these.
            "resources": resources[spec["name"]],
            "allocatedResources": resources[spec["name"]].get("requests", {}),
        }

    return {
        "phase": phase,
        "message": state.message,
        "startTime": started,
        "conditions": [
            {"type": "Initialized", "status": "True", "lastTransitionTime": started},
            {"type": "ContainersReady", "status": str(state.ready), "lastTransitionTime": now},
            {"type": "Ready", "status": str(state.ready), "lastTransitionTime": now},
        ],
        "containerStatuses": [container(spec, runs=True) for spec in pod["spec"]["containers"]],
        "initContainerStatuses": [
            container(spec, runs=spec.get("restartPolicy") == "Always")
            for spec in pod["spec"].get("initContainers", [])
        ],
    }


def _resources(pod: dict[str, Any]) -> Resources:
    containers = [*pod["spec"]["containers"], *pod["spec"].get("initContainers", [])]
    return {container["name"]: container.get("resources", {}) for container in containers}


def _seconds(annotations: dict[str, str], key: str, default: str) -> float:
    text = annotations.get(key, default).strip()
    if text == "never":
        return math.inf
    if not text.replace(".", "", 1).isdecimal():
        raise ValueError(f'{key} must be a number of seconds or "never", not {text!r}')
    return float(text)


def _exit_code(annotations: dict[str, str]) -> int:
    text = annotations.get(EXIT_CODE, "0").strip()
    if not text.isdecimal() or int(text) > 255:
        raise ValueError(f"{EXIT_CODE} must be a whole number from 0 to 255, not {text!r}")
    return int(text)
