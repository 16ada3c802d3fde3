"""Self-managed certificates, on a real API server."""

import asyncio
import base64
import datetime as dt

import pytest

from e2e.support import manifests
from e2e.support.asynchronous import in_a_loop, in_background, wait_for
from sluiceway.controller.serve import shared_certificate, webhook_certificates
from sluiceway.kube import certificates, client, credentials

KIND = "MutatingWebhookConfiguration"


@pytest.fixture
def cluster(bare_cluster):
    return bare_cluster


@pytest.fixture
def kube(api):
    """With a webhook configuration that matches no request: one entry is for our Service, and one is not."""
    entry = {"sideEffects": "None", "admissionReviewVersions": ["v1"]}
    webhooks = [
        entry | {"name": f"{name}.example.com", "clientConfig": {"service": {"namespace": api.namespace, "name": name}}}
        for name in ("ours", "theirs")
    ]
    api.create(manifests.manifest("admissionregistration.k8s.io/v1", KIND, "sluiceway", webhooks=webhooks))
    return client.Client(credentials.load(api.kubeconfig))


def trusted(api):
    ours, theirs = (entry["clientConfig"] for entry in api.get(KIND, "sluiceway")["webhooks"])
    assert "caBundle" not in theirs
    return certificates.split(base64.b64decode(ours["caBundle"]))


def served(directory):
    return certificates.Pair((directory / "tls.crt").read_bytes(), (directory / "tls.key").read_bytes())


def is_trusted(api, pair):
    return any(certificates.belong_together(ca, pair) for ca in trusted(api))


@in_a_loop
async def test_replicas_that_start_together_share_one_certificate_and_a_restart_keeps_it(api, kube, tmp_path):
    def start(replica):
        return webhook_certificates.ensure(kube, api.namespace, "secret", "ours", tmp_path / replica)

    async with kube:
        await asyncio.gather(*map(start, "abc"))
        await start("d")
    (pair,) = {served(tmp_path / replica) for replica in "abcd"}
    assert is_trusted(api, pair)
    assert certificates.dns_names(pair.cert) == [f"ours.{api.namespace}.svc"]
    assert (tmp_path / "a/tls.key").stat().st_mode & 0o077 == 0
    assert not shared_certificate.provided(tmp_path / "a")


@in_a_loop
async def test_one_that_nears_its_end_is_renewed_while_the_old_is_still_trusted(api, kube, tmp_path):
    ca = certificates.authority("old")
    old = certificates.server(ca, [f"ours.{api.namespace}.svc"], lifetime=dt.timedelta(days=30))
    files = {"ca.crt": ca.cert + certificates.authority("older").cert, "tls.crt": old.cert, "tls.key": old.key}
    api.create(manifests.manifest("v1", "Secret", "secret", stringData={k: v.decode() for k, v in files.items()}))
    async with kube:
        await webhook_certificates.ensure(kube, api.namespace, "secret", "ours", tmp_path)
    assert certificates.expiry(served(tmp_path).cert) > dt.datetime.now(dt.UTC) + dt.timedelta(days=300)
    assert is_trusted(api, served(tmp_path)) and is_trusted(api, old)
    assert len(trusted(api)) == 2


@in_a_loop
async def test_a_lost_bundle_and_a_deleted_or_garbled_secret_are_mended(api, kube, tmp_path):
    keeping = webhook_certificates.keep_fresh(kube, api.namespace, "secret", "ours", tmp_path)
    async with kube, in_background(keeping):
        await wait_for((tmp_path / "tls.key").exists)
        pair = served(tmp_path)
        webhooks = api.get(KIND, "sluiceway")["webhooks"]
        del webhooks[0]["clientConfig"]["caBundle"]
        api.patch(KIND, "sluiceway", {"webhooks": webhooks})
        await wait_for(lambda: is_trusted(api, pair))

        for damage in (
            lambda: api.delete("Secret", "secret"),
            lambda: api.patch("Secret", "secret", {"stringData": {"tls.key": "garbled"}}),
        ):
            damage()
            await wait_for(lambda old=pair: served(tmp_path).key != old.key)
            assert is_trusted(api, pair) and is_trusted(api, served(tmp_path))
            pair = served(tmp_path)
