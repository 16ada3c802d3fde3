"""A sample job of each kind that is described as data, and a minimal CRD for it."""

import contextlib
from pathlib import Path

import yaml

from e2e.support import manifests
from e2e.support.api import Api, ApiError
from e2e.support.waiting import wait_for

SAMPLES = {each["job"]["kind"]: each for each in yaml.safe_load(Path(__file__).with_name("samples.yaml").read_text())}
QUEUED = {manifests.QUEUE_LABEL: "q"}
_SCALE = {
    "specReplicasPath": ".spec.pytorchReplicaSpecs.Worker.replicas",
    "statusReplicasPath": ".status.replicaStatuses.Worker.active",
}


def crd(kind):
    return definition(SAMPLES[kind]["job"]["apiVersion"], kind, SAMPLES[kind]["plural"])


def definition(api_version, kind, plural, scope="Namespaced"):
    group, version = api_version.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    subresources = {"status": {}} | ({"scale": _SCALE} if kind == "PyTorchJob" else {})
    served = {"name": version, "served": True, "storage": True, "schema": schema, "subresources": subresources}
    spec = {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [served]}
    made = manifests.manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec=spec)
    made["metadata"]["annotations"] = {"api-approved.kubernetes.io": "unapproved"}  # for a group under k8s.io
    return made


def job(kind, name="a", **metadata):
    return SAMPLES[kind]["job"] | {"metadata": {"name": name, "labels": QUEUED, **metadata}}


def submit(api, manifest):
    """Once the API server and the webhook both know of the kind."""

    def attempt():
        try:
            return api.create(manifest)
        except ApiError as error:
            raise AssertionError(error) from error

    return wait_for(attempt)


def suspended(body):
    spec = body["spec"]
    return spec.get("suspend") or spec.get("paused") or spec.get("runPolicy", {}).get("suspend")


def child_of(parent):
    metadata = parent["metadata"]
    owner = {"apiVersion": parent["apiVersion"], "kind": parent["kind"], "name": metadata["name"]}
    return [owner | {"uid": metadata["uid"], "controller": True}]


@contextlib.contextmanager
def acting_as(api, token):
    """A client in the same namespace, with other credentials."""
    config = yaml.safe_load(api.kubeconfig.read_text())
    for user in config["users"]:
        user["user"] = {"token": token}
    path = api.kubeconfig.with_name(f"{api.namespace}.kubeconfig")
    path.write_text(yaml.safe_dump(config))
    with contextlib.closing(Api(path, api.namespace)) as client:
        yield client
