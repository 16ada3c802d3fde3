"""Following one object, or a whole kind, through each way in which a watch can end."""

import contextlib

import pytest
import yaml

from e2e.faults import proxy
from e2e.support import manifests
from e2e.support.asynchronous import in_a_loop, in_background, wait_for
from sluiceway.api import resources
from sluiceway.kube import client, credentials, errors, informer

CONFIG_MAPS = resources.Resource("", "v1", "configmaps", "ConfigMap", namespaced=True)


@pytest.fixture
def cluster(bare_cluster):
    return bare_cluster


@pytest.fixture
def between(cluster, monkeypatch):
    monkeypatch.setattr(informer, "RETRY_SECONDS", 0.05)
    with contextlib.closing(proxy.Proxy(cluster.plane)) as running:
        yield running


@pytest.fixture
def login(cluster, between, tmp_path):
    config = yaml.safe_load(cluster.kubeconfig.read_text())
    config["clusters"][0]["cluster"]["server"] = between.url
    (tmp_path / "kubeconfig").write_text(yaml.safe_dump(config))
    return credentials.load(tmp_path / "kubeconfig")


async def follow_one(kube, namespace, seen):
    async for body in informer.follow(kube, CONFIG_MAPS, namespace, "a"):
        seen.append(body and body["data"]["text"])


async def follow_the_kind(kube, namespace, seen):
    store = informer.Relay(lambda uid, body: seen.append(body and body["data"]["text"]))
    selectors = {"fieldSelector": f"metadata.namespace={namespace}"}
    await informer.Informer(kube, CONFIG_MAPS, selectors, store, item=dict).run(lambda: None, lambda error: None)


@pytest.mark.parametrize("following", [follow_one, follow_the_kind])
@pytest.mark.parametrize(
    ("trouble", "lists_again"),
    [(proxy.drop, False), (proxy.reply(429), False), (proxy.reply(410), True)],
    ids=["broken", "told to wait", "expired"],
)
@in_a_loop
async def test_no_change_is_lost_and_only_an_expired_watch_lists_again(
    api, between, login, following, trouble, lists_again
):
    api.create(manifests.manifest("v1", "ConfigMap", "a", data={"text": "first"}))
    longest = "<" * 1_000_000  # six times as long once the API server has escaped it
    seen = []
    async with client.Client(login) as kube, in_background(following(kube, api.namespace, seen)):
        await wait_for(between.open_watches)
        api.patch("ConfigMap", "a", {"data": {"text": longest}})
        await wait_for(lambda: seen == ["first", longest])
        with between.spoiling(lambda call: call.watches, trouble) as rule:
            between.end_watches()
            api.delete("ConfigMap", "a")
            await wait_for(lambda: len(rule.hits) > 1)
        await wait_for(lambda: seen[-1] is None)
        assert (kube.requests["GET"] > 1) == lists_again


@in_a_loop
async def test_a_watch_that_is_forbidden_is_reported_with_the_servers_words(api, between, login):
    with between.spoiling(lambda call: call.watches, proxy.reply(403)):
        async with client.Client(login) as kube:
            with pytest.raises(errors.Refused, match="injected"):
                await follow_one(kube, api.namespace, [])
