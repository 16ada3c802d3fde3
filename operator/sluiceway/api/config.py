"""Reads Kueue's Configuration file, in either version. The fields and their defaults are in `api.settings`."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sluiceway.api import custom_labels, device_mappings, feature_gates, models, quantity, settings, strict
from sluiceway.api.models import schema
from sluiceway.api.settings import (
    AdmissionFairSharing,
    ClientConnection,
    Configuration,
    FairSharing,
    Health,
    History,
    Integrations,
    InternalCertManagement,
    LeaderElection,
    LocalQueueMetrics,
    Metrics,
    ObjectRetentionPolicies,
    OwnerKind,
    RequeuingStrategy,
    Resources,
    ResourceTransformation,
    Sluiceway,
    SluicewayMetrics,
    Usage,
    VisibilityServer,
    WaitForPodsReady,
    Webhook,
    WorkloadRetention,
)

__all__ = [
    "API_VERSION",
    "FRAMEWORKS",
    "AdmissionFairSharing",
    "ClientConnection",
    "ConfigError",
    "Configuration",
    "FairSharing",
    "Health",
    "History",
    "Integrations",
    "InternalCertManagement",
    "LeaderElection",
    "LocalQueueMetrics",
    "Metrics",
    "ObjectRetentionPolicies",
    "OwnerKind",
    "RequeuingStrategy",
    "ResourceTransformation",
    "Resources",
    "Sluiceway",
    "SluicewayMetrics",
    "Usage",
    "VisibilityServer",
    "WaitForPodsReady",
    "Webhook",
    "WorkloadRetention",
    "document",
    "load",
    "parse",
    "read_file",
]

T = TypeVar("T")

API_VERSION = "config.kueue.x-k8s.io/v1beta2"
V1BETA1 = "config.kueue.x-k8s.io/v1beta1"
_MAX_BYTES = 2**20  # what a ConfigMap holds

FRAMEWORKS = (
    *("batch/job", "pod", "deployment", "statefulset", "jobset.x-k8s.io/jobset", "ray.io/rayjob", "ray.io/raycluster"),
    *(f"kubeflow.org/{kind}job" for kind in ("mpi", "pytorch", "tf", "xgboost", "paddle", "jax")),
    "leaderworkerset.x-k8s.io/leaderworkerset",
    "ray.io/rayservice",
    "sparkoperator.k8s.io/sparkapplication",
    "trainer.kubeflow.org/trainjob",
    "workload.codeflare.dev/appwrapper",
)
_BOTH_STRATEGIES = ("LessThanOrEqualToFinalShare", "LessThanInitialShare")
PREEMPTION_STRATEGIES = (_BOTH_STRATEGIES, _BOTH_STRATEGIES[:1], _BOTH_STRATEGIES[1:])
EXTERNAL_FRAMEWORK = r"[^.\s]+\.[^.\s]+\.\S+"


class ConfigError(ValueError):
    """One line: the file, the place in it, and the cause."""


def load(path: Path | str) -> tuple[Configuration, list[str]]:
    """The configuration, and a warning for each setting in it that Sluiceway does not act on."""
    return read_file(path, parse)


def read_file(path: Path | str, read: Callable[[bytes], T]) -> T:
    """Whatever goes wrong becomes a ConfigError that names the file."""
    try:
        with Path(path).open("rb") as file:
            return read(file.read(_MAX_BYTES + 1))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from error


def parse(content: bytes) -> tuple[Configuration, list[str]]:
    fields = document(content)
    del fields["kind"]
    waits_for_pods = True
    if fields.pop("apiVersion") == V1BETA1:
        fields = _from_v1beta1(fields)
        waits_for_pods = fields["waitForPodsReady"] is not None
    for name in ("waitForPodsReady", "fairSharing"):
        if isinstance(fields.get(name), dict) and "enable" in fields[name]:
            raise strict.Mistake(f"{name}.enable", "only v1beta1 has this key; in v1beta2 the block itself turns it on")
    warnings: list[str] = []
    decoded = strict.decode(fields, Configuration, warnings)
    _check(decoded)
    counters = decoded.allows("KueueDRAIntegrationPartitionableDevices")
    device_mappings.check(decoded.resources.device_class_mappings, counters=counters)
    for gate in decoded.feature_gates:
        if gate not in feature_gates.DEFAULTS:
            raise strict.unknown("featureGates", f"gate {gate!r}", gate, feature_gates.DEFAULTS)
        if warning := feature_gates.warning(gate, decoded.feature_gates):
            warnings.append(warning)
    return msgspec.structs.replace(
        decoded,
        integrations=_supported_integrations(decoded, warnings),
        wait_for_pods_ready=decoded.wait_for_pods_ready if waits_for_pods else None,
    ), warnings


def document(content: bytes) -> dict[str, Any]:
    """The fields as they are written. Only `apiVersion` and `kind` are checked."""
    if len(content) > _MAX_BYTES:
        raise strict.Mistake("", "larger than 1 MiB")
    documents = strict.documents(content)
    header = f"apiVersion: {API_VERSION} and kind: Configuration"
    if len(documents) > 1:
        raise strict.Mistake("", f"holds {len(documents)} YAML documents; it must hold one")
    if not documents or not isinstance(documents[0], dict):
        raise strict.Mistake("", f"not a Configuration: it must start with {header}")
    fields = dict(documents[0])
    kind = fields.get("kind")
    if kind == "ConfigMap":
        raise strict.Mistake("kind", "this is a ConfigMap: save the Configuration in its data to a file of its own")
    if kind != "Configuration":
        raise strict.Mistake("kind", "must be Configuration" + (f", not {kind!r}" if isinstance(kind, str) else ""))
    if fields.get("apiVersion") not in (API_VERSION, V1BETA1):
        raise strict.Mistake("apiVersion", f"must be {API_VERSION} or {V1BETA1}")
    return fields


def _from_v1beta1(fields: dict[str, Any]) -> dict[str, Any]:
    """In v1beta1 two blocks are off unless they say `enable: true`, and have defaults of their own."""
    defaults: dict[str, dict[str, Any]] = {
        "waitForPodsReady": {"timeout": "5m", "blockAdmission": True},
        "fairSharing": {"preemptionStrategies": list(_BOTH_STRATEGIES)},
    }
    result = dict.fromkeys(defaults) | fields
    for name, model in (("waitForPodsReady", settings.WaitForPodsReady), ("fairSharing", settings.FairSharing)):
        if not isinstance(block := fields.get(name), dict):
            continue
        strict.check_keys(block, ("enable", *model.__struct_encode_fields__), name)
        given = {key: value for key, value in block.items() if value not in (None, [])}
        if not isinstance(enabled := given.pop("enable", False), bool):
            raise strict.Mistake(f"{name}.enable", "must be true or false")
        result[name] = defaults[name] | given if enabled else None
    return result


def _check(decoded: Configuration) -> None:
    if not re.fullmatch(schema.DNS_LABEL, decoded.namespace):
        raise strict.Mistake("namespace", f"{decoded.namespace!r} is not the name of a namespace")
    check_selector(decoded.managed_jobs_namespace_selector, "managedJobsNamespaceSelector")
    if selector := decoded.metrics.local_queue_metrics.local_queue_selector:
        check_selector(selector, "metrics.localQueueMetrics.localQueueSelector")
    if decoded.fair_sharing and decoded.fair_sharing.preemption_strategies not in PREEMPTION_STRATEGIES:
        cause = f"must be {' or '.join(_BOTH_STRATEGIES)}, or both in that order"
        raise strict.Mistake("fairSharing.preemptionStrategies", cause)
    election = decoded.leader_election
    if not election.retry_period < election.renew_deadline < election.lease_duration:
        raise strict.Mistake("leaderElection", "needs retryPeriod < renewDeadline < leaseDuration")
    _check_resources(decoded.resources)
    custom_labels.check(decoded.metrics.custom_labels)
    if decoded.allows("ReservedResourceNameValidation"):
        _check_pods_is_not_named(decoded)


def check_selector(selector: models.LabelSelector, path: str) -> None:
    for key in (*selector.match_labels, *(term.key for term in selector.match_expressions)):
        if not re.fullmatch(schema.QUALIFIED_NAME, key):
            raise strict.Mistake(path, f"{key!r} is not a valid label key")
    for value in (*selector.match_labels.values(), *(v for term in selector.match_expressions for v in term.values)):
        if not re.fullmatch(schema.LABEL_VALUE, value):
            raise strict.Mistake(path, f"{value!r} is not a valid label value")
    for index, term in enumerate(selector.match_expressions):
        if (term.operator in ("In", "NotIn")) != bool(term.values):
            raise strict.Mistake(
                f"{path}.matchExpressions[{index}]", "In and NotIn need values, and no other takes any"
            )


def _check_resources(resources: settings.Resources) -> None:
    if resources.quota_check_strategy == "IgnoreUndeclared" and resources.exclude_resource_prefixes:
        raise strict.Mistake("resources.excludeResourcePrefixes", "cannot be used with IgnoreUndeclared")
    _check_unique((transformation.input for transformation in resources.transformations), "resources.transformations")
    for index, transformation in enumerate(resources.transformations):
        for name, factor in transformation.outputs.items():
            try:
                quantity.nanos(factor)
            except quantity.QuantityError as error:
                raise strict.Mistake(f"resources.transformations[{index}].outputs[{name!r}]", str(error)) from error


def _check_pods_is_not_named(decoded: Configuration) -> None:
    cause = "pods is the name under which Pods are counted; use another, such as example.com/pods"
    for index, transformation in enumerate(decoded.resources.transformations):
        if "pods" in (transformation.input, transformation.multiply_by, *transformation.outputs):
            raise strict.Mistake(f"resources.transformations[{index}]", cause)
    for index, mapping in enumerate(decoded.device_mappings):
        if mapping.name == "pods":
            raise strict.Mistake(f"resources.deviceClassMappings[{index}].name", cause)


def _check_unique(names: Iterable[str], path: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise strict.Mistake(path, f"{name!r} is listed twice")
        seen.add(name)


def _supported_integrations(decoded: Configuration, warnings: list[str]) -> settings.Integrations:
    integrations = decoded.integrations
    _check_unique(integrations.frameworks, "integrations.frameworks")
    _check_unique(integrations.external_frameworks, "integrations.externalFrameworks")
    for name in integrations.external_frameworks:
        if not re.fullmatch(EXTERNAL_FRAMEWORK, name):
            raise strict.Mistake("integrations.externalFrameworks", f"{name!r} must be written Kind.version.group")
    described = [
        str(kind.get("name") or f"{kind.get('group')}/{kind.get('kind')}".lower())
        for kind in decoded.sluiceway.job_kinds
    ]
    frameworks, known = integrations.frameworks or ("batch/job",), (*FRAMEWORKS, *described)
    for name in frameworks:
        if name not in known:
            raise strict.unknown("integrations.frameworks", f"framework {name!r}", name, known)
    if decoded.sluiceway.queue_unlabelled_pods and "pod" not in frameworks:
        warnings.append("sluiceway.queueUnlabelledPods has no effect without pod in integrations.frameworks")
    return msgspec.structs.replace(integrations, frameworks=frameworks)
