"""Replays the cases of e2e/conformance, many at a time, each in a namespace of its own."""

import contextlib
import json
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple

from e2e.support import cases, manifests, mirror, states
from e2e.support.api import Api, ApiError
from e2e.support.waiting import wait_for

AT_A_TIME = 24
# Over a second, so that objects made in different steps have different creation times, as they did when recorded.
HOLD = 1.2
REST = 5
POLL = 0.3
STEP_TIMEOUT = 40


class Departure(NamedTuple):
    step: int
    details: str


@contextlib.contextmanager
def started(cluster, paths):
    """Yield a future for each case. Its result is the first `Departure` from what is expected, or None."""
    with contextlib.closing(mirror.Mirror(cluster.api, [*states.OF_KIND, "Pod"])) as objects:
        scraper, pool = _SharedScraper(cluster), ThreadPoolExecutor(AT_A_TIME)
        longest_first = sorted(paths, key=lambda path: -path.stat().st_size)
        try:
            yield {path: pool.submit(_replay, path, cluster, objects, scraper) for path in longest_first}
        finally:
            pool.shutdown(cancel_futures=True)


def _replay(path, cluster, objects, scraper):
    case = cases.expected(path)
    with contextlib.closing(_Run(case, cluster, objects, scraper)) as run:
        for index, step in enumerate(run.steps, 1):
            if details := run.take(step):
                return Departure(index, f"{details.replace(run.prefix, '$')}\n($ is {run.prefix})")
    return None


class _SharedScraper:
    """Cases that look within the same poll interval share one scrape."""

    def __init__(self, cluster):
        self._cluster = cluster
        self._lock = threading.Lock()
        self._text, self._expiry = "", 0

    def text(self):
        with self._lock:
            if time.monotonic() > self._expiry:
                self._text, self._expiry = self._cluster.metrics().text, time.monotonic() + POLL
            return self._text


class _Run:
    def __init__(self, case, cluster, objects, scraper):
        self.prefix = f"c{secrets.token_hex(4)}-"
        self.steps = json.loads(json.dumps(case["steps"]).replace("$", self.prefix))
        self._cluster = cluster
        self._objects = objects
        self._scraper = scraper if case.get("metrics") and cluster.metrics_url else None
        self._kinds = [kind for kind in states.OF_KIND if kind not in case.get("ignore", [])]
        self._with_pods = case.get("pods", False)
        self._wanted = {}
        self._api = Api(cluster.kubeconfig, self.prefix + "ns")
        self._act({"create": manifests.namespace(self._api.namespace, {"team": "research"})})

    def close(self):
        self._api.delete_what_was_made()
        self._api.close()

    def take(self, step):
        """Perform a step, and return how its outcome departs from what is expected, if it does."""
        refusals = {}
        for index, action in enumerate(step["do"]):
            try:
                self._act(action)
            except ApiError as error:
                refusals[index] = str(error)
        if list(refusals) != step.get("refused", []):
            return f"refused actions {refusals}, expected {step.get('refused', [])}"
        if step.get("settles"):
            state = self._settle(None, REST, STEP_TIMEOUT)
            restless = state != self._settle(None, REST, REST) or any(s.startswith("evicting") for s in state.values())
            return "evictions go on with no new input" if restless else None
        self._wanted |= {k: v for k, v in step["expect"].items() if self._scraper or not k.startswith("kueue_")}
        return cases.departures(self._wanted, self._settle(self._wanted, HOLD, STEP_TIMEOUT))

    def _act(self, action):
        match action:
            case {"create": manifest}:
                manifest["metadata"].setdefault("labels", {})["replay"] = self._api.namespace
                if manifest["kind"] == "Pod":
                    wait_for(lambda: self._api.find("ServiceAccount", "default"))
                self._api.create(manifest)
            case {"patch": target, "merge": merge}:
                self._api.patch(*target.split("/", 1), merge)
            case {"delete": target}:
                self._api.delete(*target.split("/"))
            case {"status": target}:
                while not self._change_status(self._api.get(*target.split("/")), action):
                    time.sleep(0.01)
            case _:
                raise ValueError(f"unknown action: {action}")

    def _change_status(self, obj, action):
        fields = dict(action.get("fields", {}))
        if state := action.get("checks"):
            checks = obj.get("status", {}).get("admissionChecks", [])
            fields["admissionChecks"] = [check | {"state": state} for check in checks]
        conditions = [_condition(kind, "True", "Replay") for kind in action.get("set", [])]
        return self._patch_status(obj, conditions, fields, stale=(409,))

    def _patch_status(self, obj, conditions, fields, stale):
        """Return False if the reply's status is one of `stale`."""
        merged = {c["type"]: c for c in [*obj.get("status", {}).get("conditions", []), *conditions]}
        status, metadata = {"conditions": list(merged.values()), **fields}, obj["metadata"]
        try:
            self._api.patch_status(obj["kind"], metadata["name"], status, metadata["resourceVersion"])
        except ApiError as error:
            if error.status not in stale:
                raise
            return False
        return True

    def _stop_if_evicted(self, workload):
        """Play the job controller of a Workload that has no Job: give the quota back once it is evicted."""
        true = states.holding(workload)
        if {"Evicted", "QuotaReserved"} <= true.keys() and "Finished" not in true and not states.job_of(workload):
            reason = true["Evicted"]["reason"]
            conditions = [
                _condition("QuotaReserved", "False", "Pending"),
                _condition("Admitted", "False", "NoReservation"),
                _condition("Requeued", str(reason in ("Preempted", "NodeFailures")), reason),
            ]
            self._patch_status(workload, conditions, {"admission": None}, stale=(404, 409))

    def _observe(self):
        self._cluster.check()
        seen = states.of_gauges(self._scraper.text(), self.prefix) if self._scraper else {}
        for kind in self._kinds:
            for obj in self._objects.items(kind):
                metadata = obj["metadata"]
                if metadata.get("namespace", metadata.get("labels", {}).get("replay")) == self._api.namespace:
                    seen[f"{kind}/{states.job_of(obj) or metadata['name']}"] = states.OF_KIND[kind](obj)
                    if kind == "Workload":
                        self._stop_if_evicted(obj)
        if self._with_pods:
            pods = self._objects.items("Pod")
            seen |= states.of_pods(pod for pod in pods if pod["metadata"]["namespace"] == self._api.namespace)
        return seen

    def _settle(self, wanted, hold, timeout):
        """The state once it has stood for `hold` seconds (as `wanted`, if given), or at the time-out."""
        state, since, deadline = self._observe(), time.monotonic(), time.monotonic() + timeout
        while time.monotonic() < deadline and (
            time.monotonic() - since < hold or (wanted is not None and cases.departures(wanted, state))
        ):
            time.sleep(POLL)
            if (now := self._observe()) != state:
                state, since = now, time.monotonic()
        return state


def _condition(kind, status, reason):
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return {"type": kind, "status": status, "reason": reason, "message": "set by replay", "lastTransitionTime": now}
