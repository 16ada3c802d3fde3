"""The tests' client: the sandbox's, plus kubectl and tidying up."""

import contextlib
import os
import subprocess

import yaml

from sluiceway.kube.blocking import client, connection
from sluiceway.sandbox import programs

ApiError = connection.Failure


class Api(client.Client):
    """See `client.Client` for create, apply, get, find, list, patch, patch_status, delete and within."""

    def __init__(self, kubeconfig, namespace="default"):
        super().__init__(kubeconfig, namespace)
        self._made = []

    def create(self, manifest, **query):
        return self._remember(super().create(manifest, **query), query)

    def apply(self, manifest, **query):
        return self._remember(super().apply(manifest, **query), query)

    def create_all(self, *manifests):
        return [self.create(manifest) for manifest in manifests]

    def kubectl(self, *arguments, stdin=None, check=True):
        """Run the real kubectl. `stdin` is text or a manifest."""
        result = subprocess.run(
            [
                programs.kubectl(),
                f"--kubeconfig={self.kubeconfig}",
                f"--namespace={self.namespace or 'default'}",
                *map(str, arguments),
            ],
            input=yaml.safe_dump(stdin) if isinstance(stdin, dict) else stdin or "",
            env=os.environ | {"NO_PROXY": "*", "KUBECACHEDIR": str(self.kubeconfig.parent / "kubectl-cache")},
            capture_output=True,
            text=True,
            check=False,
            timeout=120,
        )
        assert not check or result.returncode == 0, f"kubectl {arguments} failed: {result.stderr}"
        return result

    def workloads_of(self, owner_name):
        """The Workloads that the job with this name owns."""
        return [
            workload
            for workload in self.list("Workload")
            if any(owner["name"] == owner_name for owner in workload["metadata"].get("ownerReferences", []))
        ]

    def delete_what_was_made(self):
        while self._made:
            namespace, kind, name = self._made.pop()
            with contextlib.suppress(ApiError):
                self.within(namespace).delete(kind, name)

    def _remember(self, made, query):
        if "dryRun" not in query:
            metadata = made["metadata"]
            self._made.append((metadata.get("namespace"), f"{made['apiVersion']}/{made['kind']}", metadata["name"]))
        return made


def condition(obj, kind):
    """An object's condition of this type, or {}."""
    return next((c for c in obj.get("status", {}).get("conditions", []) if c["type"] == kind), {})


def holds(obj, kind):
    return condition(obj, kind).get("status") == "True"
