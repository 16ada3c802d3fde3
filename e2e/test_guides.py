"""The tutorial and the guides word for word, on the sandbox that they tell their reader to start.

Guides that need more than that are followed beside the other tests of their feature.
"""

import contextlib
import csv

import pytest

from e2e.support import clusters, commands, deployed, guides, queueing
from e2e.support.api import Api
from e2e.support.waiting import wait_for

pytestmark = pytest.mark.sandbox
LEDGER = {"sluiceway": {"usage": {"enable": True, "flushInterval": "1s"}}}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A directory like the reader's, in which a sandbox runs with the options of all the guides."""
    folder = tmp_path_factory.mktemp("clone")
    (folder / "examples").symlink_to(deployed.ROOT / "examples")
    options = "--racks", "examples/topology/racks.yaml", "--autoscaler", "--workers", "2"
    command = *commands.PROGRAM, "sandbox", "--dir", ".sandbox", "--config", clusters.config_file(LEDGER, folder)
    with guides.sandbox([*command, *options], folder):
        yield folder


@pytest.fixture
def admin(clone):
    with contextlib.closing(Api(clone / ".sandbox/kubeconfig")) as client:
        yield client
        for namespace in {queue["metadata"]["namespace"] for queue in client.within(None).list("LocalQueue")}:
            client.within(namespace).kubectl("delete", "jobs,localqueues", "--all")
        client.kubectl("delete", "queuepolicies,clusterqueues", "--all")


@pytest.fixture
def submitter(clone, admin):
    """The kubeconfig of a user who has only the submitters' role, made as the sandbox's page says."""
    admin.kubectl("apply", "-f", clone / "examples/queues.yaml")
    admin.kubectl("wait", "--for=condition=Active", "localqueue/experiments")
    (script,) = (text for _, text in guides.blocks("start/sandbox.md") if "act-as" in text)
    guides.shell(script, admin.kubeconfig, clone)
    yield clone / "ann.kubeconfig"
    admin.kubectl("delete", "rolebinding", "ann")


def test_the_tutorial(clone, admin):
    guides.follow("start/tutorial.md", admin.kubeconfig, clone, slice(2, None))
    assert admin.within("vision").get("Job", "third")["spec"]["suspend"]


def test_submitting_a_job(clone, admin, submitter):
    guides.follow("guides/submit-a-job.md", submitter, clone)
    assert [job["metadata"]["name"] for job in admin.list("Job")] == ["next"]


def test_resizing_a_job(clone, admin, submitter):
    guides.follow("guides/elastic.md", submitter, clone)
    assert len(queueing.running_pods(admin, "job-name=sweep")) == 5


def test_setting_a_budget(clone, admin, submitter):
    guides.follow("guides/budgets.md", admin.kubeconfig, clone)


def test_racks_and_then_the_history_and_the_bill(clone, admin):
    guides.follow("guides/racks.md", admin.kubeconfig, clone)

    def billed(*options):
        return commands.data(admin.kubeconfig, "usage", "--resource", "gpu", *options)["items"]

    wait_for(lambda: billed() and billed("--by", "job"), "the ledger and the history to have the jobs")
    guides.follow("guides/history.md", admin.kubeconfig, clone)
    guides.follow("guides/chargeback.md", admin.kubeconfig, clone)
    assert "default" in [row["namespace"] for row in csv.DictReader((clone / "bill.csv").read_text().splitlines())]


def test_getting_nodes_from_an_autoscaler(clone, admin):
    guides.follow("guides/provisioning.md", admin.kubeconfig, clone)


def test_running_on_several_clusters(clone, admin):
    guides.follow("guides/multikueue.md", admin.kubeconfig, clone, slice(2))
    assert admin.list("Pod") == []


def test_simulating_a_change(tmp_path):
    (tmp_path / "examples").symlink_to(deployed.ROOT / "examples")
    guides.follow("guides/simulate.md", tmp_path / "no-such-kubeconfig", tmp_path)
