"""The operator's client and credentials, on a real API server."""

import asyncio
import contextlib
import json
import sys

import pytest
import yaml
from aiohttp import web

from e2e.faults import proxy
from e2e.support import forwarder, manifests
from e2e.support.api import Api
from e2e.support.asynchronous import in_a_loop, in_background, wait_for
from sluiceway.api import resources
from sluiceway.kube import certificates, client, credentials, errors
from sluiceway.kube.blocking import connection
from sluiceway.sandbox import loopback

CONFIG_MAPS = resources.Resource("", "v1", "configmaps", "ConfigMap", namespaced=True)


@pytest.fixture
def cluster(bare_cluster):
    return bare_cluster


@pytest.fixture
def admin_token(cluster):
    return cluster.plane.credentials.tokens["admin"]


@pytest.fixture
def kubeconfig(cluster, tmp_path):
    """Writes the admin's kubeconfig with another user, and other fields for the cluster."""

    def write(user=None, **fields):
        config = yaml.safe_load(cluster.kubeconfig.read_text())
        config["users"][0]["user"] = user or config["users"][0]["user"]
        config["clusters"][0]["cluster"] |= fields
        (tmp_path / "kubeconfig").write_text(yaml.safe_dump(config))
        return tmp_path / "kubeconfig"

    return write


def connect(kubeconfig, **options):
    return client.Client(credentials.load(kubeconfig), **options)


async def user_of(kube):
    review = await kube.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})
    return review["status"]["userInfo"]["username"]


@in_a_loop
async def test_writes_are_conditional_and_their_errors_are_told_apart(api, namespace):
    async with connect(api.kubeconfig) as kube:
        made = await kube.create(CONFIG_MAPS, namespace, {"metadata": {"name": "a"}, "data": {"one": "1"}})
        unchanged = {"metadata": {"resourceVersion": made["metadata"]["resourceVersion"]}}
        reply = await kube.patch(CONFIG_MAPS, namespace, "a", unchanged | {"data": {"two": "2"}})
        assert reply["kind"] == "PartialObjectMetadata"
        assert {entry["manager"] for entry in reply["metadata"]["managedFields"]} == {"kueue-admission"}
        with pytest.raises(errors.Conflict):
            await kube.patch(CONFIG_MAPS, namespace, "a", unchanged | {"data": {"three": "3"}})
        with pytest.raises(errors.Refused, match="not a key"):
            await kube.patch(CONFIG_MAPS, namespace, "a", {"data": {"not a key": ""}})
        with pytest.raises(errors.NotFound):
            await kube.patch(CONFIG_MAPS, namespace, "b", {})
        await kube.patch(CONFIG_MAPS, namespace, "a", [{"op": "remove", "path": "/data/one"}])
        with pytest.raises(errors.Conflict):
            await kube.delete(CONFIG_MAPS, namespace, "a", uid="a-namesake")
        assert (await kube.get(CONFIG_MAPS, namespace, "a"))["data"] == {"two": "2"}
        assert kube.errors == {("PATCH", "409"): 1, ("PATCH", "422"): 1, ("PATCH", "404"): 1, ("DELETE", "409"): 1}

        for _ in range(2):
            await kube.delete(CONFIG_MAPS, namespace, "a", uid=made["metadata"]["uid"])
        assert await kube.get(CONFIG_MAPS, namespace, "a") is None


@in_a_loop
async def test_a_list_comes_in_pages(api, namespace, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    api.create_all(*(manifests.manifest("v1", "ConfigMap", name, {"test": namespace}, data={}) for name in "abcde"))
    async with connect(api.kubeconfig) as kube:
        pages = [page async for page in kube.pages(CONFIG_MAPS, label_selector=f"test={namespace}", metadata_only=True)]
        assert [page async for page in kube.pages(CONFIG_MAPS, label_selector="no=such", metadata_only=True)] == [[]]
    assert [item["metadata"]["name"] for page in pages for item in page] == list("abcde")
    assert {item["kind"] for page in pages for item in page} == {"PartialObjectMetadata"}
    assert max(map(len, pages)) == 2


@pytest.mark.parametrize("answers", [[False], [True, False]], ids=["at-first", "once-connected"])
@in_a_loop
async def test_a_fenced_write_is_not_sent(api, namespace, answers):
    async with connect(api.kubeconfig) as kube:
        kube.fence = iter(answers).__next__
        with pytest.raises(errors.Fenced):
            await kube.create(CONFIG_MAPS, namespace, {"metadata": {"name": "a"}})
        assert await kube.get(CONFIG_MAPS, namespace, "a") is None


@in_a_loop
async def test_a_429_is_waited_out_and_sent_again(api, namespace):
    """An eviction that a disruption budget forbids gets a real 429."""
    api.create(manifests.manifest("v1", "ServiceAccount", "default"))
    api.create(manifests.manifest("v1", "Pod", "guarded", spec=manifests.pod_template()["spec"]))
    api.patch_status("Pod", "guarded", {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]})
    api.create(manifests.manifest("policy/v1", "PodDisruptionBudget", "all", spec={"selector": {}, "minAvailable": 1}))
    api.patch_status("PodDisruptionBudget", "all", {"observedGeneration": 1})
    path = resources.PODS.path(namespace, "guarded") + "/eviction"
    eviction = manifests.manifest("policy/v1", "Eviction", "guarded")
    async with connect(api.kubeconfig) as kube, in_background(kube.request("POST", path, eviction)) as evicting:
        await wait_for(lambda: kube.errors["POST", "429"])
        api.delete("PodDisruptionBudget", "all")
        assert (await evicting)["status"] == "Success"


@in_a_loop
async def test_a_429_is_left_to_a_caller_whose_request_would_grow_old(cluster, kubeconfig):
    with (
        contextlib.closing(proxy.Proxy(cluster.plane)) as between,
        between.spoiling(lambda call: call.path.endswith("/configmaps/a"), proxy.reply(429)),
    ):
        async with connect(kubeconfig(server=between.url)) as kube:
            with pytest.raises(errors.Busy):
                await kube.patch(CONFIG_MAPS, "default", "a", {}, once=True)
            assert kube.errors["PATCH", "429"] == 1


@in_a_loop
async def test_a_429_holds_back_no_other_request(cluster, kubeconfig):
    async def come_back_later(*_):
        return web.Response(status=429, headers={"Retry-After": "32"})

    with (
        contextlib.closing(proxy.Proxy(cluster.plane)) as between,
        between.spoiling(lambda call: call.path.endswith("/tokenreviews"), come_back_later),
    ):
        async with connect(kubeconfig(server=between.url)) as kube:
            async with in_background(kube.request("POST", "/apis/authentication.k8s.io/v1/tokenreviews", {})):
                await wait_for(lambda: kube.errors["POST", "429"])
                assert [await user_of(kube) for _ in range(3)] == ["admin"] * 3
            assert kube.errors["POST", "429"] == 1


@in_a_loop
async def test_no_reply_is_an_unknown_result(cluster, namespace, kubeconfig):
    api_server = (loopback.HOST, cluster.plane.port)
    with contextlib.closing(forwarder.Forwarder((loopback.HOST, 0), lambda: [api_server])) as network:
        network.cut = True
        async with connect(kubeconfig(server="https://{}:{}".format(*network.server_address)), timeout=0.1) as kube:
            with pytest.raises(errors.Unknown, match="no answer from"):
                await kube.create(CONFIG_MAPS, namespace, {"metadata": {"name": "a"}})
            assert kube.errors == {("POST", "<error>"): 1}


@in_a_loop
async def test_in_a_pod_the_service_account_is_used_and_its_rotated_token_is_picked_up(
    cluster, api, tmp_path, monkeypatch
):
    def project_token(name):
        api.create(manifests.manifest("v1", "ServiceAccount", name))
        (tmp_path / "token").write_text(cluster.plane.service_account_token(api.namespace, name))

    (tmp_path / "token").write_text("expired")
    (tmp_path / "namespace").write_text(api.namespace)
    (tmp_path / "ca.crt").write_bytes(cluster.plane.credentials.authority.cert)
    monkeypatch.setattr(credentials, "SERVICE_ACCOUNT", tmp_path)
    monkeypatch.delenv("KUBECONFIG")
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", loopback.HOST)
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(cluster.plane.port))
    async with connect(None) as kube:
        assert (kube.credentials.server, kube.credentials.namespace) == (cluster.plane.url, api.namespace)
        with pytest.raises(errors.Refused, match="401"):
            await user_of(kube)
        project_token("operator")
        users = await asyncio.gather(*(user_of(kube) for _ in range(5)))
        assert set(users) == {f"system:serviceaccount:{api.namespace}:operator"}


@in_a_loop
async def test_an_exec_plugin_runs_once_and_again_when_its_token_is_refused(kubeconfig, admin_token, tmp_path):
    version = "client.authentication.k8s.io/v1"
    answers = [
        json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": token}})
        for token in ("revoked", admin_token)
    ]
    runs = tmp_path / "runs"
    plugin = "import sys; runs = open(sys.argv[1], 'a'); print(sys.argv[2 + runs.tell()]); runs.write('.')"
    user = {"exec": {"apiVersion": version, "command": sys.executable, "args": ["-c", plugin, str(runs), *answers]}}
    async with connect(kubeconfig(user)) as kube:
        assert [await user_of(kube) for _ in range(3)] == ["admin"] * 3
    assert runs.read_text() == ".."


@in_a_loop
async def test_a_client_certificate_logs_in(cluster, kubeconfig, tmp_path):
    pair = certificates.client(cluster.plane.credentials.authority, "ada", ["researchers"])
    (tmp_path / "ada.crt").write_bytes(pair.cert)
    (tmp_path / "ada.key").write_bytes(pair.key)
    async with connect(kubeconfig({"client-certificate": "ada.crt", "client-key": "ada.key"})) as kube:
        assert await user_of(kube) == "ada"


@in_a_loop
async def test_the_servers_name_is_verified(kubeconfig):
    async with connect(kubeconfig(**{"tls-server-name": "another.test"})) as kube:
        with pytest.raises(errors.Unknown, match="not valid for"):
            await user_of(kube)


@in_a_loop
async def test_the_kubeconfigs_proxy_is_used_and_the_shells_is_not_for_loopback(kubeconfig, monkeypatch):
    closed_port = loopback.claim_port()
    async with connect(kubeconfig(**{"proxy-url": f"http://{loopback.HOST}:{closed_port}"})) as kube:
        with pytest.raises(errors.Unknown, match=str(closed_port)):
            await user_of(kube)
    monkeypatch.setenv("HTTPS_PROXY", f"http://{loopback.HOST}:{closed_port}")
    async with connect(kubeconfig()) as kube:
        assert await user_of(kube) == "admin"


@pytest.mark.parametrize("scheme", ["http", "socks5"])
@in_a_loop
async def test_a_proxy_resolves_the_servers_name_for_both_clients(cluster, kubeconfig, scheme):
    with contextlib.closing(forwarder.Tunnel((loopback.HOST, cluster.plane.port))) as tunnel:
        fields = {"server": "https://cluster.test", "proxy-url": tunnel.url(scheme)}
        async with connect(kubeconfig(**fields)) as kube:
            with pytest.raises(errors.Unknown, match=r"not valid for 'cluster\.test'"):
                await user_of(kube)
        path = kubeconfig(**fields, **{"tls-server-name": "localhost"})
        async with connect(path) as kube:
            assert await user_of(kube) == "admin"
        with contextlib.closing(connection.Connection(path)) as command:
            assert command.read("/version")["major"] == "1"
    assert tunnel.asked == {"cluster.test:443"}


@in_a_loop
async def test_both_clients_impersonate_as_kubectl_does(api, kubeconfig, admin_token, unique):
    extra = {"example.com/Scope 100%": ["a", "b"]}
    someone = {"as": "zoë", "as-uid": "42", "as-groups": ["a, b", unique("readers")], "as-user-extra": extra}
    path = kubeconfig({"token": admin_token} | someone)
    with contextlib.closing(Api(path)) as kubectl_user:
        expected = json.loads(kubectl_user.kubectl("auth", "whoami", "-ojson").stdout)["status"]["userInfo"]
    async with connect(path) as kube:
        review = await kube.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})
    assert review["status"]["userInfo"] == expected and expected["username"] == "zoë"

    with contextlib.closing(connection.Connection(path)) as command:
        with pytest.raises(connection.Failure, match='User "zoë" cannot list'):
            command.list(CONFIG_MAPS, api.namespace)
        api.kubectl("create", "rolebinding", "readers", "--clusterrole=cluster-admin", f"--group={unique('readers')}")
        await wait_for(lambda: may_list(command, api.namespace))


def may_list(command, namespace):
    with contextlib.suppress(connection.Failure):
        return command.list(CONFIG_MAPS, namespace)


@in_a_loop
async def test_a_new_ca_is_trusted_at_once_and_a_withdrawn_one_no_longer(cluster, kubeconfig, tmp_path, monkeypatch):
    ca_file, real, other = tmp_path / "ca.crt", cluster.plane.credentials.authority, certificates.authority("other")
    ca_file.write_bytes(other.cert)
    path = kubeconfig(**{"certificate-authority": str(ca_file)})
    login = credentials.load(path)

    async def user_over_a_new_connection():
        async with client.Client(login) as kube:
            return await user_of(kube)

    with contextlib.closing(connection.Connection(path)) as command:
        with pytest.raises(connection.Failure, match="certificate verify failed"):
            command.read("/version")
        ca_file.write_bytes(other.cert + real.cert)
        assert command.read("/version")
    assert await user_over_a_new_connection() == "admin"

    monkeypatch.setattr(credentials, "_CHECK_SECONDS", 0)
    ca_file.write_bytes(b"")  # caught half written
    assert await user_over_a_new_connection() == "admin"
    ca_file.write_bytes(other.cert)
    with pytest.raises(errors.Unknown, match="certificate verify failed"):
        await user_over_a_new_connection()
