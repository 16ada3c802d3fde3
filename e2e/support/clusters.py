"""The clusters that tests run on: sandboxes, or an existing one that is named explicitly."""

import contextlib
import os
import tempfile
from pathlib import Path

import pytest
import yaml

from e2e.support import api, scraping
from sluiceway.sandbox import cluster as sandboxes

EXISTING_KUBECONFIG = "SLUICEWAY_E2E_KUBECONFIG"
EXISTING_METRICS_URL = "SLUICEWAY_E2E_METRICS_URL"

# The sandboxes that are up, so that a failed test can show their operators' logs.
running = []


class Cluster:
    def __init__(self, kubeconfig, metrics_url, sandbox=None):
        self.kubeconfig = kubeconfig
        self.metrics_url = metrics_url
        self.api = api.Api(kubeconfig)
        self._sandbox = sandbox

    @property
    def plane(self):
        """The `ControlPlane`. Using it skips the test on an existing cluster, as does `operator`."""
        return self._local().plane

    @property
    def operator(self):
        return self._local().operator

    def metrics(self):
        if not self.metrics_url:
            pytest.skip(f"{EXISTING_METRICS_URL} is not set")
        return scraping.Scrape(self.metrics_url)

    @contextlib.contextmanager
    def reconfigured(self, config):
        """Restart the operator with another Configuration, and with the old one afterwards. Quicker than a cluster."""
        before = self.operator.config_file
        try:
            self._restart_operator(config_file(config, self.plane.state))
            yield self
        finally:
            self._restart_operator(before)

    def check(self):
        if self._sandbox:
            self.plane.processes.check()

    def close(self):
        self.api.close()

    def _restart_operator(self, path):
        self.operator.stop()
        self.operator.config_file = path
        self.operator.start()

    def _local(self):
        return self._sandbox or pytest.skip("needs the local control plane")


def config_file(config, directory):
    """`config` is None, a path, or a dict of a Configuration's fields."""
    if not isinstance(config, dict):
        return config
    header = {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration"}
    with tempfile.NamedTemporaryFile("w", dir=directory, prefix="config-", suffix=".yaml", delete=False) as file:
        yaml.safe_dump(header | config, file)
    return Path(file.name)


def existing_is_named():
    return bool(os.environ.get(EXISTING_KUBECONFIG))


def existing():
    return contextlib.closing(Cluster(Path(os.environ[EXISTING_KUBECONFIG]), os.environ.get(EXISTING_METRICS_URL)))


@contextlib.contextmanager
def private(directory, config=None, **options):
    """A sandbox of its own. `options` are those of `sluiceway.sandbox.cluster.running`."""
    if existing_is_named():
        pytest.skip("needs the local control plane")
    with (
        sandboxes.running(directory, config_file(config, directory), **options) as sandbox,
        contextlib.closing(Cluster(sandbox.plane.kubeconfig, sandbox.operator.metrics_url, sandbox)) as cluster,
    ):
        running.append(sandbox)
        try:
            yield cluster
        finally:
            running.remove(sandbox)
