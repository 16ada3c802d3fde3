"""The shared page, run from the chart's Deployment with nothing but the chart's RBAC, and seen by several people."""

import base64
import contextlib
import functools
import json
import secrets
import ssl
import types
import urllib.parse

import pytest

from charts import generate
from e2e.support import authenticating_proxy, browser, containers, forwarder, manifests, queueing
from e2e.support.api import Api
from e2e.support.waiting import wait_for
from sluiceway.sandbox import loopback
from tests.web import serving

RBAC = "rbac.authorization.k8s.io"

pytestmark = pytest.mark.sandbox


def bind(api, namespace, role, kind, name, /, **more):
    """With no namespace, in all of them."""
    binding = manifests.manifest(
        f"{RBAC}/v1",
        "RoleBinding" if namespace else "ClusterRoleBinding",
        f"{role}-{secrets.token_hex(4)}",
        roleRef={"apiGroup": RBAC, "kind": "ClusterRole", "name": role},
        subjects=[{"kind": kind, "name": name, **more}],
    )
    (api.within(namespace) if namespace else api).create(binding)


@pytest.fixture(scope="module")
def site(cluster):
    """Two teams share a queue. Everything in the second's namespace has "secret" in its name."""
    own = f"t{secrets.token_hex(4)}"
    home, open_, closed = (f"{own}-{name}" for name in ("system", "open", "secret"))
    proxy = {"user": f"system:serviceaccount:{home}:proxy", "groupsPrefix": "sso:"}
    rendered = generate.render({"page": {"enabled": True, "proxy": proxy}, "crds": {"install": False}})
    # The cluster is shared, and has its operator already.
    names = "sluiceway-page", "sluiceway-viewer", "sluiceway-submit-jobs"
    objects = [each for each in rendered if each["metadata"]["name"].startswith(names) or each["kind"] == "ConfigMap"]
    text = json.dumps(objects).replace(generate.NAMESPACE, home)
    for name in names:
        text = text.replace(name, f"{own}-{name}")
    submitter = f"{own}-sluiceway-submit-jobs"

    with contextlib.ExitStack() as stack:
        api = stack.enter_context(contextlib.closing(Api(cluster.kubeconfig, open_)))
        stack.callback(api.delete_what_was_made)
        api.create(manifests.namespace(home, {"pod-security.kubernetes.io/enforce": "restricted"}))
        api.create_all(manifests.namespace(open_), manifests.namespace(closed), *json.loads(text))
        system, others = api.within(home), api.within(closed)
        for account, namespace in {"ada": open_, "bob": closed, "admin": None}.items():
            bind(api, namespace, submitter, "ServiceAccount", account, namespace=home)
        bind(api, open_, submitter, "Group", "sso:staff")
        accounts = ("ada", "bob", "admin", "nobody", "proxy")
        system.create_all(*(manifests.manifest("v1", "ServiceAccount", name) for name in accounts))

        queue = queueing.Queue(api, lambda name: f"{own}-{name}", cpu=4)
        api.create(manifests.job("victim", "q", {"cpu": 2}))
        queue.wait_for_usage(2)
        others.create(manifests.local_queue("secret-queue", queue.name))
        urgent = {f"{queueing.PREFIX}priority-class": queue.urgent}
        others.create(manifests.job("secret-holder", "secret-queue", {"cpu": 3}, labels=urgent))
        queue.wait_for_usage(3)
        others.create(manifests.job("secret-ahead", "secret-queue", {"cpu": 2}, labels=urgent))
        queueing.wait_until_it_waits(others, "secret-ahead")

        (pod,) = wait_for(lambda: system.list("Pod"))
        container = containers.PageContainer(cluster.plane, pod, str(next(loopback.claim_range().hosts())))
        stack.callback(container.process.kill)
        cluster.plane.processes.wait_until(lambda: container.passes("startupProbe"), "the page")
        service = system.get("Service", f"{own}-sluiceway-page")["spec"]
        (port,) = service["ports"]
        assert service["selector"].items() <= container.labels.items()
        address, backend = (service["clusterIP"], port["port"]), (container.ip, container.ports[port["targetPort"]])
        stack.callback(forwarder.Forwarder(address, lambda: [backend]).close)

        yield types.SimpleNamespace(
            url="https://{}:{}/".format(*address),
            secret=lambda: system.get("Secret", f"{own}-sluiceway-page-certificate"),
            host=f"{own}-sluiceway-page.{home}.svc",
            system=system,
            tokens={name: cluster.plane.service_account_token(home, name) for name in accounts},
            queue=queue.name,
            open=open_,
            victim=f"{open_}/{queueing.workload_of(api, 'victim')['metadata']['name']}",
            holder=f"{closed}/{queueing.workload_of(others, 'secret-holder')['metadata']['name']}",
        )
        assert container.stop() == 0
        assert all("Issued a certificate" in line for line in container.process.log.read_text().splitlines())


def fetch(site, path, *arguments, **options):
    """As an Ingress controller or a proxy does it: with the Secret's CA, and the Service's name."""
    authority = base64.b64decode(site.secret()["data"]["ca.crt"]).decode()
    return serving.fetch(site.url + path, *arguments, trust=(authority, site.host), **options)


def ask(site, account, *headers, **query):
    reply, text = fetch(site, "view", headers=[("Authorization", f"Bearer {site.tokens[account]}"), *headers], **query)
    assert reply.status == 200, text
    return json.loads(text)


def test_two_people_sign_in_and_each_sees_their_own(site, tmp_path):
    def sign_in(token):
        page.type("#token", token)
        page.press("Enter")

    with browser.page(tmp_path) as page:
        page.call("Security.setIgnoreCertificateErrors", ignore=True)  # people meet the Ingress's certificate
        page.open(f"{site.url}#queue={site.queue}&workload={site.victim}")
        sign_in("not-a-token")
        wait_for(lambda: "does not accept this token" in page.text("#sign-in"))

        sign_in(f" Bearer {site.tokens['ada']} ")
        wait_for(lambda: page.text("#explanation h2") == "job/victim" and page.text("#status") == "Live")
        assert "position 2" in page.text("#explanation") and "1 in other namespaces" in page.text("#explanation")
        assert "secret" not in page.evaluate("document.documentElement.outerHTML")

        page.click("#viewer button")
        sign_in(site.tokens["bob"])
        wait_for(lambda: "job/secret-holder" in page.text("#workloads"))
        assert "hidden here" in page.text("#explanation") and "victim" not in page.text("body")
        assert page.heard("Runtime.exceptionThrown") == []


def test_no_route_names_anything_of_another_namespace(site):
    questions = [{}, {"queue": site.queue}, {"search": "secret"}, {"workload": site.victim}, {"workload": site.holder}]
    for question in questions:
        assert "secret" in json.dumps(ask(site, "admin", **{"queue": site.queue} | question))
        for account in ("ada", "nobody"):
            assert "secret" not in json.dumps(ask(site, account, **question)), (account, question)
    assert ask(site, "nobody")["queues"] == []
    for path, status in {"view": 401, "healthz": 200, "": 200, "metrics": 404}.items():
        reply, text = fetch(site, path)
        assert reply.status == status and "secret" not in text
    assert fetch(site, "view", "POST")[0].status == 405


def test_only_the_proxy_says_who_is_looking(site):
    claims = ("X-Forwarded-User", "grace"), ("X-Forwarded-Groups", "staff")
    assert ask(site, "proxy", *claims)["viewer"] == {"name": "grace", "namespaces": [site.open]}
    assert ask(site, "nobody", *claims)["viewer"]["namespaces"] == []
    assert fetch(site, "view", headers=claims)[0].status == 401


@pytest.mark.parametrize("when_it_ends", [302, 401])
def test_behind_an_authenticating_proxy_nobody_is_asked_for_a_token(site, tmp_path, when_it_ends):
    proxy = authenticating_proxy.Proxy(functools.partial(fetch, site), site.tokens["proxy"], when_it_ends)
    with proxy.serving(tmp_path) as url, browser.page(tmp_path / "browser") as page:
        page.call("Security.setIgnoreCertificateErrors", ignore=True)
        proxy.next_to_sign_in = "grace", "staff"
        page.open(f"{url}#queue={site.queue}&workload={site.victim}")
        wait_for(lambda: page.text("#explanation h2") == "job/victim" and page.text("#status") == "Live")
        assert page.text("#viewer") == "grace" and "secret" not in page.evaluate("document.documentElement.outerHTML")

        proxy.sessions.clear()
        wait_for(lambda: "Your session has ended" in page.text("#notes") and page.text("#status") == "Stale")
        assert not page.text("#sign-in")

        proxy.next_to_sign_in = "visitor", ""
        page.call("Page.reload")
        wait_for(lambda: page.text("#viewer") == "visitor" and "hidden here" in page.text("#explanation"))

        proxy.token = "expired"
        wait_for(lambda: "The proxy's token is refused" in page.text("#notes"))
        assert not page.text("#sign-in") and page.heard("Runtime.exceptionThrown") == []


def test_the_pages_account_can_read_the_worker_clusters(site, api, unique):
    spec = {"clusterSource": {"kubeConfig": {"location": "none"}}}
    api.create(manifests.manifest(manifests.KUEUE, "MultiKueueCluster", unique("worker"), spec=spec))
    wait_for(lambda: unique("worker") in [worker["name"] for worker in ask(site, "admin", workers="all")["workers"]])
    assert ask(site, "ada", workers="all")["workers"] == []


def test_plain_http_is_not_answered_and_the_certificate_is_replaced_without_a_restart(site):
    with pytest.raises(ConnectionError):
        serving.fetch(f"{site.url}healthz")
    address = urllib.parse.urlsplit(site.url)
    before = ssl.get_server_certificate((address.hostname, address.port))
    site.system.patch("Secret", site.secret()["metadata"]["name"], {"data": None})
    wait_for(lambda: ssl.get_server_certificate((address.hostname, address.port)) != before)
    assert ask(site, "ada")["viewer"]["namespaces"] == [site.open]
