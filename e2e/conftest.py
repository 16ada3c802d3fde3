"""Fixtures for tests against a real API server.

`api` and `namespace` follow `cluster`, so a module that needs another cluster overrides that one fixture.
"""

import contextlib
import secrets

import pytest

from e2e.support import clusters, manifests
from e2e.support.api import Api
from e2e.support.waiting import wait_for

collect_ignore = ["image", "node"]  # `make e2e-image` and `make e2e-node` run these


@pytest.fixture(scope="session", autouse=True)
def _no_ambient_cluster(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBECONFIG", str(tmp_path_factory.getbasetemp() / "no-such-kubeconfig"))
        patch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
        yield


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The shared cluster: the operator in its default configuration, Kubernetes' controllers, and nodes."""
    named = clusters.existing_is_named()
    with clusters.existing() if named else clusters.private(tmp_path_factory.mktemp("cluster")) as shared:
        yield shared


@pytest.fixture(scope="session")
def bare_cluster(tmp_path_factory):
    """A shared API server with the CRDs and policies: no operator, no controllers, no nodes."""
    directory = tmp_path_factory.mktemp("bare-cluster")
    with clusters.private(directory, start_operator=False, controllers=False, with_nodes=False) as shared:
        yield shared


def _cluster_factory(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield lambda config=None, **options: stack.enter_context(
            clusters.private(tmp_path_factory.mktemp("private-cluster"), config, **options)
        )


@pytest.fixture
def make_cluster(tmp_path_factory):
    """`make_cluster(config, start_operator=, controllers=, with_nodes=, api_server_flags=)`, for one test."""
    yield from _cluster_factory(tmp_path_factory)


@pytest.fixture(scope="module")
def make_module_cluster(tmp_path_factory):
    """The same, for clusters that last until the end of the module."""
    yield from _cluster_factory(tmp_path_factory)


@pytest.fixture
def unique():
    """`unique("cq")` is a name of this test's own, and the same one each time."""
    prefix = f"t{secrets.token_hex(4)}"
    return lambda name: f"{prefix}-{name}"


@pytest.fixture
def api(cluster, unique):
    """A client in a new namespace. What it creates is deleted after the test."""
    with contextlib.closing(Api(cluster.kubeconfig, unique("ns"))) as client:
        client.create(manifests.namespace(client.namespace))
        yield client
        client.delete_what_was_made()
    cluster.check()


@pytest.fixture
def namespace(api):
    return api.namespace


@pytest.fixture
def rbac_refuses_the_operator_nothing(release, api):
    """For a module whose `release` fixture installs the chart, and whose tests run Pods."""
    wait_for(lambda: api.find("ServiceAccount", "default"))
    yield
    assert release.refusals() == []


def pytest_runtest_setup(item):
    if item.get_closest_marker("sandbox") and clusters.existing_is_named():
        pytest.skip("needs the local control plane")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.failed:
        operators = [sandbox.operator.process for sandbox in clusters.running if sandbox.operator.process]
        report.sections += [("operator", process.last_words()) for process in operators]
    return report
