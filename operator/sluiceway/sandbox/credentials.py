"""One control plane's generated keys and tokens, and the kubeconfigs that carry them."""

import base64
import secrets
import tempfile
from pathlib import Path

import yaml

from sluiceway.kube import certificates
from sluiceway.sandbox import loopback

CONTEXT = "sluiceway-sandbox"
KUBECONFIG_HEADER = b"# Written by a Sluiceway sandbox, and valid until it stops.\n"

OPERATOR_SERVICE = "sluiceway.kube-system.svc"  # the name under which the API server reaches the aggregated API
FRONT_PROXY = "front-proxy-client"

ADMIN = "admin"
OPERATOR = "sluiceway"
KUBELET = "sandbox-kubelet"
CONTROLLER_MANAGER = "system:kube-controller-manager"
SCHEDULER = "system:kube-scheduler"
# Kubernetes' own components get their rights from its built-in RBAC rules, as on any cluster.
_GROUPS = {
    ADMIN: "system:masters",
    OPERATOR: "system:masters",
    KUBELET: "system:masters",
    CONTROLLER_MANAGER: "system:authenticated",
    SCHEDULER: "system:authenticated",
}


class Credentials:
    def __init__(self, directory: Path) -> None:
        self.authority = certificates.authority(CONTEXT)
        self.tokens = {user: secrets.token_hex(24) for user in _GROUPS}
        self.ca_file = write_private(directory / "ca.crt", self.authority.cert)
        self.signing_key_file = write_private(directory / "signing.key", certificates.authority("tokens").key)
        self.front_proxy_authority = certificates.authority("front-proxy")
        front_proxy = certificates.client(self.front_proxy_authority, FRONT_PROXY)
        self.front_proxy_ca_file = write_private(directory / "front-proxy-ca.crt", self.front_proxy_authority.cert)
        self.front_proxy_file = write_private(directory / "front-proxy.pem", front_proxy.cert + front_proxy.key)
        rows = [f"{token},{user},{user},{_GROUPS[user]}\n" for user, token in self.tokens.items()]
        self.token_file = write_private(directory / "tokens.csv", "".join(rows).encode())

    @property
    def ca_bundle(self) -> str:
        return base64.b64encode(self.authority.cert).decode()

    def write_serving_certificate(self, directory: Path) -> Path:
        """Put a tls.crt and tls.key for loopback in `directory`."""
        pair = certificates.server(self.authority, [loopback.HOST, "localhost", OPERATOR_SERVICE])
        write_private(directory / "tls.crt", pair.cert)
        write_private(directory / "tls.key", pair.key)
        return directory

    def write_kubeconfig(self, path: Path, server: str, token: str) -> Path:
        cluster = {"server": server, "certificate-authority": str(self.ca_file)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": CONTEXT,
            "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": CONTEXT, "namespace": "default"}}],
            "clusters": [{"name": CONTEXT, "cluster": cluster}],
            "users": [{"name": CONTEXT, "user": {"token": token}}],
        }
        return write_private(path, KUBECONFIG_HEADER + yaml.safe_dump(config).encode())


def write_private(path: Path, content: bytes) -> Path:
    """Write a file that only its owner can read, and that nobody sees half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    return Path(file.name).replace(path)
