import pytest

from e2e.support import manifests
from e2e.support.asynchronous import in_a_loop
from sluiceway.api import records, variants
from sluiceway.kube import client, credentials
from sluiceway.migration import releasing


@pytest.fixture
def cluster(bare_cluster):
    return bare_cluster


@in_a_loop
async def test_the_way_back_deletes_variants_and_leaves_their_parents(api):
    parent = records.workload(api.create(manifests.workload("parent", "q")))
    variant = variants.manifest(parent, "spot", {"main": 1})
    api.create(variant)
    async with client.Client(credentials.load(api.kubeconfig)) as kube:
        await releasing.delete_variants(kube)
    assert [body["metadata"]["name"] for body in api.list("Workload")] == ["parent"]
