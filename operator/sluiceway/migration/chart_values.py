"""What of a Configuration can go under `config` in the chart's values, and Kueue's own turned into that."""

import copy
import re
from collections.abc import Iterator
from typing import Any

from msgspec import inspect

from sluiceway.api import config, feature_gates, settings, strict

Object = dict[str, Any]

NAMESPACE = "sluiceway-system"
# Probes and the Service reach a Pod at its own IP, so a listener must be on, and on every address.
POD_ADDRESS = (
    r"^((0\.0\.0\.0|\[::\])?:([1-9][0-9]{0,3}|[1-5][0-9]{4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?$"
)
POD_HOSTS = ("", "0.0.0.0", "::")

# These describe Kueue's own Pod, Lease and certificate. The chart chooses Sluiceway's.
_OF_KUEUES_INSTALLATION = (
    "namespace",
    "leaderElection",
    "internalCertManagement",
    "health",
    "webhook",
    "visibilityServer",
)


def objections(written: Object, loaded: config.Configuration) -> list[str]:
    """The settings that are valid for `sluiceway run`, but that the chart's default values contradict."""
    given = {path: block[path.rpartition(".")[2]] for path, block, _ in _settings(written)}
    everywhere = "a Pod must listen on every address"
    found = {
        path: f"the release is in {NAMESPACE}, unless you install it in {given[path]}"
        for path in ("namespace", "leaderElection.resourceNamespace")
        if given.get(path) not in (None, "", NAMESPACE)
    }
    for path in ("metrics.bindAddress", "health.healthProbeBindAddress"):
        if given.get(path) is not None and not re.match(POD_ADDRESS, str(given[path])):
            found[path] = everywhere
    if loaded.webhook.host not in POD_HOSTS:
        found["webhook.host"] = everywhere
    if not loaded.leader_election.leader_elect:
        found["leaderElection.leaderElect"] = "without a leader, it needs replicas: 1"
    if not loaded.internal_cert_management.enable:
        found["internalCertManagement.enable"] = "turning it off needs certManager.enabled"
    if given.get("sluiceway.metrics.secure") is not None:
        found["sluiceway.metrics.secure"] = "use the chart's own metrics.secure"
    if given.get("sluiceway.history.enable") is not None:
        found["sluiceway.history.enable"] = "use the chart's own history.enabled"
    for path, _, info in _settings(written):
        if isinstance(strict.bare(info), inspect.BoolType) and not isinstance(given[path], bool | None):
            found[path] = "write true or false, without quotes"
    return [f"{path}: {cause}" for path, cause in found.items()]


def from_kueue(written: Object, kueues_namespace: str) -> Object:
    """The chart's `config`. It leaves out what would have no effect, and keeps the rest as it is written."""
    kept = {key: value for key, value in copy.deepcopy(written).items() if key not in _OF_KUEUES_INSTALLATION}
    for path, block, info in list(_settings(kept)):
        if path == "metrics.bindAddress" or (isinstance(info, inspect.Metadata) and "no_effect" in (info.extra or ())):
            del block[path.rpartition(".")[2]]
    gates = kept.get("featureGates") or {}
    kept["featureGates"] = {gate: on for gate, on in gates.items() if feature_gates.followed(gate, gates)}
    if kept.get("managedJobsNamespaceSelector") is None:  # Kueue's default names its own namespace
        spared = {"key": settings.NAMESPACE_LABEL, "operator": "NotIn", "values": ["kube-system", kueues_namespace]}
        kept["managedJobsNamespaceSelector"] = {"matchExpressions": [spared]}
    return {key: value for key, value in kept.items() if value or key not in ("metrics", "featureGates")}


def _settings(
    block: Object, info: inspect.Type | None = None, above: str = ""
) -> Iterator[tuple[str, Object, inspect.Type]]:
    """For each known setting that is written: its path, the block that holds it, and its type."""
    model = strict.bare(info or inspect.type_info(config.Configuration))
    if isinstance(model, inspect.StructType) and isinstance(block, dict):
        for field in model.fields:
            if field.encode_name in block:
                yield above + field.encode_name, block, field.type
                yield from _settings(block[field.encode_name], field.type, f"{above}{field.encode_name}.")
