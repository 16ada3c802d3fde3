"""Runs the operator as a child process of a control plane, with its webhooks registered."""

import contextlib
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

import requests

from sluiceway.api import config
from sluiceway.jobs.webhooks import default_queue, registration, unqueued_kinds
from sluiceway.kube.blocking import client, connection
from sluiceway.sandbox import api_services, control_plane, credentials, loopback, processes

_PROBE_JOB = {
    "apiVersion": "batch/v1",
    "kind": "Job",
    "metadata": {"generateName": "probe-", "labels": {"kueue.x-k8s.io/queue-name": "probe"}},
    "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "none"}]}}},
}


class LocalOperator:
    """Its ports stay the same when it is stopped and started again. The attributes are read at each start."""

    def __init__(
        self,
        plane: control_plane.ControlPlane,
        config_file: Path | None = None,
        *,
        name: str = "operator",
        metrics_port: int | None = None,
        flags: Sequence[str] = ("--no-leader-elect",),
        visibility: bool = False,
    ) -> None:
        self.name = name
        self.config_file = config_file
        self.flags = flags
        self.kubeconfig = plane.kubeconfig_for(credentials.OPERATOR)
        self.metrics_address = f"{loopback.HOST}:{metrics_port or loopback.claim_port()}"
        self.health_address = f"{loopback.HOST}:{loopback.claim_port()}"
        self.webhook_address = f"{loopback.HOST}:{loopback.claim_port()}"
        self.visibility_port = loopback.claim_port() if visibility else None
        self.metrics_url = f"http://{self.metrics_address}/metrics"
        self.process: processes.Process | None = None
        self._plane = plane
        self._cert_dir = plane.credentials.write_serving_certificate(plane.state / name)
        self._registered: list[client.Object] = []

    def start(self) -> None:
        self.register_webhooks()
        self.spawn()
        self.wait_until_ready()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int | None:
        """Return the exit status. The webhooks stay registered, as they do on a real cluster."""
        if self.visibility_port:
            with contextlib.suppress(connection.Failure):  # the API server may be down too
                api_services.unregister(self._plane)
        return self.process.stop(how) if self.process else None

    def register_webhooks(self) -> None:
        settings = config.load(self.config_file)[0] if self.config_file else config.Configuration()
        wanted = registration.webhook_configurations(settings, self._client_config)
        wanted += unqueued_kinds.objects(settings) + default_queue.objects(settings)
        self.unregister_webhooks()
        self._registered = [self._plane.client.apply(manifest) for manifest in wanted]

    def unregister_webhooks(self) -> None:
        while self._registered:
            manifest = self._registered.pop()
            self._plane.client.delete(manifest["kind"], manifest["metadata"]["name"])

    def spawn(self) -> None:
        self.process = self._plane.spawn(
            self.name,
            *(sys.executable, "-m", "sluiceway", "run"),
            f"--kubeconfig={self.kubeconfig}",
            *([f"--config={self.config_file.absolute()}"] if self.config_file else []),
            f"--metrics-address={self.metrics_address}",
            "--no-metrics-secure",
            f"--health-address={self.health_address}",
            f"--webhook-address={self.webhook_address}",
            *([f"--visibility-address={loopback.HOST}:{self.visibility_port}"] if self.visibility_port else []),
            f"--cert-dir={self._cert_dir}",
            *self.flags,
        )

    def wait_until_ready(self) -> None:
        self._plane.processes.wait_until(lambda: fetch(f"http://{self.health_address}/readyz") is not None, self.name)
        # The webhook fails closed for a Job with a queue, so this succeeds only once the API server can call it.
        self._plane.processes.wait_until(lambda: self._plane.client.create(_PROBE_JOB, dryRun="All"), "the webhook")
        if self.visibility_port:
            api_services.register(self._plane, self.visibility_port)

    def _client_config(self, path: str) -> client.Object:
        return {"url": f"https://{self.webhook_address}{path}", "caBundle": self._plane.credentials.ca_bundle}


def fetch(url: str) -> str:
    """The text at a loopback URL, read without the shell's proxy."""
    with requests.Session() as session:
        session.trust_env = False
        reply = session.get(url, timeout=60)
    reply.raise_for_status()
    return reply.text
