"""Two admission policies that keep a move safe: one protects the CRDs, and one holds back jobs in between operators."""

import functools
from collections.abc import Awaitable, Callable, Collection

from sluiceway.api import config, names, resources
from sluiceway.jobs import keys
from sluiceway.kube import client, errors
from sluiceway.migration import definitions, job_hold, steps

_GROUP = "admissionregistration.k8s.io"
POLICIES = resources.Resource(_GROUP, "v1", "validatingadmissionpolicies", "ValidatingAdmissionPolicy", False)
BINDINGS = resources.Resource(
    _GROUP, "v1", "validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding", False
)

KEEP_CRDS = "queue-migration-keep-crds"
HOLD_JOBS = "queue-migration-hold-jobs"
LIFT = f"kubectl delete {BINDINGS.plural},{POLICIES.plural}"

_IN_FORCE_SECONDS = 30


def both(api: client.Client, installed: config.Configuration, spared: Collection[str]) -> list[steps.Step]:
    return [
        steps.Step(
            f"Refuse queued jobs that would start with no operator to suspend them (policy {HOLD_JOBS})",
            functools.partial(_hold_jobs, api, installed, spared),
        ),
        steps.Step(f"Protect the CRDs from deletion (policy {KEEP_CRDS})", functools.partial(_keep_crds, api)),
    ]


async def _hold_jobs(api: client.Client, installed: config.Configuration, spared: Collection[str]) -> None:
    crd = await api.request("GET", resources.CRDS.path(name=f"{resources.LOCAL_QUEUES.plural}.{names.GROUP}"))
    queues = [each["metadata"] for each in await steps.listed(api, definitions.resource_of(crd))]
    with_default = [each["namespace"] for each in queues if each["name"] == keys.DEFAULT_QUEUE]
    policy = job_hold.policy(installed, with_default, spared)
    # The policy lists the namespaces with a default LocalQueue, so there must be no new one while it lasts.
    new_default = _rule(resources.LOCAL_QUEUES, "CREATE") | {"resourceNames": [keys.DEFAULT_QUEUE]}
    policy["matchConstraints"]["resourceRules"].append(new_default)
    policy["validations"].append(job_hold.no_new_default_queue(with_default))
    # No job shows that it is in force, since a webhook may get there first. So it also refuses one made-up object.
    canary = resources.PRIORITY_CLASSES
    policy["matchConstraints"]["resourceRules"].append(_rule(canary, "CREATE") | {"resourceNames": [HOLD_JOBS]})
    policy["validations"].append({"expression": f"request.kind.group != '{canary.group}'"})
    await _apply(api, HOLD_JOBS, policy)
    body = {"metadata": {"name": HOLD_JOBS}}
    await _until_refused(HOLD_JOBS, lambda: api.request("POST", canary.path(), body, params={"dryRun": "All"}))


async def _keep_crds(api: client.Client) -> None:
    """An annotation would not do: `kubectl delete` ignores it, and `helm uninstall` reads its own copy."""
    message = "deleting this CRD would delete every queue or Workload of its kind"
    matching = {"resourceRules": [_rule(resources.CRDS, "DELETE")]}
    validation = {"expression": f"oldObject.spec.group != '{names.GROUP}'", "message": message}
    await _apply(api, KEEP_CRDS, {"matchConstraints": matching, "validations": [validation]})
    path = resources.CRDS.path(name=f"workloads.{names.GROUP}")
    await _until_refused(KEEP_CRDS, lambda: api.request("DELETE", path, {"dryRun": ["All"]}))


async def until_crds_may_go(api: client.Client, name: str) -> None:
    """A policy stays in force for a moment after it is deleted."""

    async def refusal() -> str:
        try:
            await api.request("DELETE", resources.CRDS.path(name=name), {"dryRun": ["All"]})
        except errors.Refused as error:
            return error.message
        return ""

    await steps.wait_out(refusal, _IN_FORCE_SECONDS)


async def _until_refused(policy: str, dry_run: Callable[[], Awaitable[object]]) -> None:
    async def not_in_force() -> str:
        try:
            await dry_run()
        except errors.Refused as error:
            if f"'{policy}'" not in error.message:
                raise
            return ""
        return f"policy {policy} is not in force"

    await steps.wait_out(not_in_force, _IN_FORCE_SECONDS)


def _rule(resource: resources.Resource, operation: str) -> client.Object:
    return {
        "apiGroups": [resource.group],
        "apiVersions": ["*"],
        "resources": [resource.plural],
        "operations": [operation],
    }


async def _apply(api: client.Client, name: str, policy: client.Object) -> None:
    for resource, spec in ((POLICIES, policy), (BINDINGS, {"policyName": name, "validationActions": ["Deny"]})):
        await api.request(
            "PATCH",
            resource.path(name=name),
            {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {"name": name}, "spec": spec},
            params={"fieldManager": "sluiceway-migration", "force": "true"},
            content_type="application/apply-patch+yaml",
        )
