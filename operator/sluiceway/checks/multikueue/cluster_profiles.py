"""A ClusterProfile says where a worker is, and the Configuration which program gives the credentials for it."""

from collections.abc import Sequence
from typing import Any

import msgspec

from sluiceway.api import resources, settings

RESOURCE = resources.Resource("multicluster.x-k8s.io", "v1alpha1", "clusterprofiles", "ClusterProfile", namespaced=True)
BAD = "BadClusterProfile"

_OF_THE_CLUSTER = ("server", "certificate-authority-data", "proxy-url", "extensions")


def kubeconfig(profile: dict[str, Any], providers: Sequence[settings.AccessProvider]) -> bytes | None:
    """Through the first provider that the profile offers, if any. Nothing in the profile chooses what is run."""
    status = profile.get("status") or {}
    offers = (*(status.get("credentialProviders") or ()), *(status.get("accessProviders") or ()))
    clusters = {offer.get("name"): offer.get("cluster") or {} for offer in offers}
    provider = next((provider for provider in providers if provider.name in clusters), None)
    if provider is None:
        return None
    cluster = {key: value for key, value in clusters[provider.name].items() if key in _OF_THE_CLUSTER}
    document = {
        "current-context": "worker",
        "contexts": [{"name": "worker", "context": {"cluster": "worker", "user": "worker"}}],
        "clusters": [{"name": "worker", "cluster": cluster}],
        "users": [{"name": "worker", "user": {"exec": provider.exec_config}}],
    }
    return msgspec.json.encode(document, order="deterministic")
