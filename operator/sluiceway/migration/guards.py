"""Two admission policies that keep a move safe: one protects the CRDs, and one holds back Jobs in between operators."""

import functools

from sluiceway.api import names, resources
from sluiceway.kube import client, errors
from sluiceway.migration import steps

_GROUP = "admissionregistration.k8s.io"
POLICIES = resources.Resource(_GROUP, "v1", "validatingadmissionpolicies", "ValidatingAdmissionPolicy", False)
BINDINGS = resources.Resource(
    _GROUP, "v1", "validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding", False
)

KEEP_CRDS = "queue-migration-keep-crds"
HOLD_JOBS = "queue-migration-hold-jobs"
LIFT = f"kubectl delete {BINDINGS.plural},{POLICIES.plural}"

_IN_FORCE_SECONDS = 30


def both(api: client.Client) -> list[steps.Step]:
    """The CRDs' guard comes second: policies load in order, so seeing it refuse shows that both are in force."""
    return [
        steps.Step(
            f"Refuse queued Jobs that would start with no operator to suspend them (policy {HOLD_JOBS})",
            functools.partial(_hold_jobs, api),
        ),
        steps.Step(f"Protect the CRDs from deletion (policy {KEEP_CRDS})", functools.partial(_keep_crds, api)),
    ]


async def _hold_jobs(api: client.Client) -> None:
    """Either operator's webhook suspends a Job before this sees it. A queued job's child is its parent's concern."""
    allowed = (
        "object.spec.?suspend.orValue(false) || "
        "object.metadata.?ownerReferences.orValue([]).exists(o, o.?controller.orValue(false) && o.kind != 'CronJob')"
    )
    message = "the queues are changing hands: try again in a few minutes, or create the Job with spec.suspend: true"
    queued = {"objectSelector": {"matchExpressions": [{"key": names.QUEUE_NAME, "operator": "Exists"}]}}
    await _apply(api, HOLD_JOBS, _rules(resources.JOBS, "CREATE") | queued, allowed, message)


async def _keep_crds(api: client.Client) -> None:
    """An annotation would not do: `kubectl delete` ignores it, and `helm uninstall` reads its own copy."""
    message = "deleting this CRD would delete every queue or Workload of its kind"
    await _apply(api, KEEP_CRDS, _rules(resources.CRDS, "DELETE"), f"oldObject.spec.group != '{names.GROUP}'", message)

    async def unprotected() -> str:
        try:
            await api.request("DELETE", resources.CRDS.path(name=f"workloads.{names.GROUP}"), {"dryRun": ["All"]})
        except errors.Refused as error:
            if KEEP_CRDS not in error.message:
                raise
            return ""
        return f"policy {KEEP_CRDS} is not in force"

    await steps.wait_out(unprotected, _IN_FORCE_SECONDS)


def _rules(resource: resources.Resource, operation: str) -> client.Object:
    rule = {"apiGroups": [resource.group], "apiVersions": ["*"], "resources": [resource.plural]}
    return {"resourceRules": [rule | {"operations": [operation]}]}


async def _apply(api: client.Client, name: str, matching: client.Object, allowed: str, message: str) -> None:
    policy = {"matchConstraints": matching, "validations": [{"expression": allowed, "message": message}]}
    for resource, spec in ((POLICIES, policy), (BINDINGS, {"policyName": name, "validationActions": ["Deny"]})):
        await api.request(
            "PATCH",
            resource.path(name=name),
            {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {"name": name}, "spec": spec},
            params={"fieldManager": "sluiceway-migration", "force": "true"},
            content_type="application/apply-patch+yaml",
        )
