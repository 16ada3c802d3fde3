"""A webhook that adds a sidecar of one CPU to Pods with its label, as a service mesh does."""

import base64
import contextlib
import http.server
import json
import ssl
import threading

from e2e.support import manifests
from e2e.support.waiting import wait_for
from sluiceway.sandbox import loopback

LABELS = {"example.com/inject": "true"}
SIDECAR = {"name": "sidecar", "image": "proxy", "resources": {"requests": {"cpu": "1"}}}
_KIND = "MutatingWebhookConfiguration"
_NAME = "z-injector"  # webhooks are called in the order of their names, so the operator's sees the Pod before this one


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        patch = json.dumps([{"op": "add", "path": "/spec/containers/-", "value": SIDECAR}])
        review["response"] = {
            "uid": review.pop("request")["uid"],
            "allowed": True,
            "patchType": "JSONPatch",
            "patch": base64.b64encode(patch.encode()).decode(),
        }
        body = json.dumps(review).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def running(plane, api):
    """`api` is a client in a namespace that has its default ServiceAccount."""
    certificates = plane.credentials.write_serving_certificate(plane.state / _NAME)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificates / "tls.crt", certificates / "tls.key")
    with http.server.ThreadingHTTPServer((loopback.HOST, 0), _Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        api.create(_configuration(f"https://{loopback.HOST}:{server.server_port}/", plane.credentials.ca_bundle))
        try:
            probe = manifests.manifest("v1", "Pod", "probe", LABELS, spec=manifests.pod_template()["spec"])
            wait_for(lambda: len(api.create(probe, dryRun="All")["spec"]["containers"]) == 2)
            yield
        finally:
            api.delete(_KIND, _NAME)
            server.shutdown()


def _configuration(url, ca_bundle):
    webhook = {
        "name": "sidecar.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"url": url, "caBundle": ca_bundle},
        "objectSelector": {"matchLabels": LABELS},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}],
    }
    return manifests.manifest("admissionregistration.k8s.io/v1", _KIND, _NAME, webhooks=[webhook])
