"""How the load talks to the cluster: it reads from the watcher, and sends a request until a webhook has answered."""

import threading

from e2e.support.api import ApiError

_STRATEGIC = {"Content-Type": "application/strategic-merge-patch+json"}


class Closed(Exception):
    """The load is being taken down."""


class Refused(Exception):
    """A webhook, a policy or the API server said no."""


def create_as(api, user, manifest):
    """With no user, as the client's own."""
    headers = {"Impersonate-User": user, "Impersonate-Group": "system:masters"} if user else {}
    return api.request("POST", api.path(manifest["kind"]), json=manifest, headers=headers).json()


class Submitter:
    def __init__(self, api, watcher):
        self.of = watcher.of
        self.closing = threading.Event()
        self._api, self._watcher = api, watcher

    def pause(self, seconds):
        if self.closing.wait(seconds):
            raise Closed

    def until(self, condition):
        """With no time-out: a job that never gets there stays open, and is reported as stuck."""
        while not (result := condition()):
            self.pause(0.08)
        return result

    def create(self, manifest, user=None):
        made = self._send(lambda: create_as(self._api, user, manifest))
        self.until(lambda: self._watcher.has_seen(made))

    def patch(self, kind, name, change):
        if kind == "Workload":
            return self._send(lambda: self._api.patch(kind, name, change))
        return self._send(
            lambda: self._api.request("PATCH", self._api.path(kind, name), json=change, headers=_STRATEGIC)
        )

    def delete(self, kind, name, policy="Background"):
        self._send(lambda: self._api.delete(kind, name, propagationPolicy=policy))

    def _send(self, request):
        """None if the object is gone."""
        while True:
            try:
                return request()
            except ApiError as error:
                if error.status == 404:
                    return None
                if error.status in (400, 403, 422):
                    raise Refused(error.message) from error
            self.pause(0.1)
