"""The ValidatingAdmissionPolicies. `python -m sluiceway.api.admission_policies FILE` writes them.

They hold what a CRD's own rules cannot reach, and what would be paid for on every status write if it were there.
"""

import sys
from pathlib import Path
from typing import Any

from sluiceway.api import alpha_features, crds, names, openapi
from sluiceway.api.rules import cel, questions, queues, workload_spec, workload_status

_API_VERSION = "admissionregistration.k8s.io/v1"

# An object that got in while invalid can still lose its finalizer.
_SPEC_CHANGED = "oldObject == null || object.metadata.generation != oldObject.metadata.generation"

# Any client can give this name. It only spares the operator's writes the cost: RBAC decides who may write status.
_NOT_THE_OPERATOR = f"request.options.?fieldManager.orValue('') != '{names.FIELD_MANAGER}'"


def objects() -> list[dict[str, Any]]:
    """Each policy, followed by its binding."""
    pairs = (
        _policy("ResourceFlavor", queues.RESOURCE_FLAVOR, _SPEC_CHANGED),
        _policy("ClusterQueue", queues.CLUSTER_QUEUE, _SPEC_CHANGED),
        _policy("Cohort", queues.COHORT, _SPEC_CHANGED),
        _policy("LocalQueue", queues.LOCAL_QUEUE, _SPEC_CHANGED),
        _policy("QueuePolicy", queues.QUEUE_POLICY, _SPEC_CHANGED),
        _policy("Reservation", queues.RESERVATION, _SPEC_CHANGED),
        _policy("Question", questions.RULES, _SPEC_CHANGED),
        _policy("Workload", workload_spec.RULES, _broken(workload_spec.RULES)),
        _policy(
            "Workload", workload_status.RULES, f"{_NOT_THE_OPERATOR} && {_broken(workload_status.RULES)}", "status"
        ),
        _alpha_warnings(),
    )
    return [openapi.plain(item) for pair in pairs for item in pair]


def _broken(rules: cel.Rules) -> str:
    """One pass over a sound object. Once a policy matches, the API server runs every rule and every message."""
    return f"!({cel.all_hold(rules)})"


def _policy(kind: str, rules: cel.Rules, when: str, subresource: str = "") -> tuple[dict[str, Any], dict[str, Any]]:
    served = crds.SERVED[kind]
    resource = f"{served.plural}/{subresource}" if subresource else served.plural
    metadata = {"name": f"{resource.replace('/', '-')}.sluiceway.dev", "labels": crds.LABELS}
    target = {
        "apiGroups": [served.group],
        "apiVersions": ["*"],
        "resources": [resource],
        "operations": ["UPDATE"] if subresource else ["CREATE", "UPDATE"],
    }
    policy = {
        "failurePolicy": "Fail",
        "matchConstraints": {"resourceRules": [target]},
        "matchConditions": [{"name": "needs-checking", "expression": when}],
        "validations": cel.validations(rules),
    }
    return _with_binding(metadata, policy, "Deny")


def _alpha_warnings() -> tuple[dict[str, Any], dict[str, Any]]:
    checks = tuple(
        cel.When(f"request.resource.resource == '{plural}'", check) for plural, check in alpha_features.WARNINGS.items()
    )
    target = {
        "apiGroups": [names.GROUP],
        "apiVersions": ["*"],
        "resources": list(alpha_features.WARNINGS),
        "operations": ["CREATE", "UPDATE"],
    }
    policy = {
        "failurePolicy": "Ignore",
        "matchConstraints": {"resourceRules": [target]},
        "matchConditions": [{"name": "uses-one", "expression": f"{_NOT_THE_OPERATOR} && {_broken(checks)}"}],
        "validations": cel.validations(checks),
    }
    return _with_binding({"name": "alpha-features.sluiceway.dev", "labels": crds.LABELS}, policy, "Warn")


def _with_binding(
    metadata: dict[str, Any], policy: dict[str, Any], action: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    binding = {"policyName": metadata["name"], "validationActions": [action]}
    return (
        {"apiVersion": _API_VERSION, "kind": "ValidatingAdmissionPolicy", "metadata": metadata, "spec": policy},
        {"apiVersion": _API_VERSION, "kind": "ValidatingAdmissionPolicyBinding", "metadata": metadata, "spec": binding},
    )


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(crds.as_yaml(*objects()))
