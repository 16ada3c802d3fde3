"""The policy that refuses a job which a default LocalQueue should have taken, when the webhook gave no answer.

That webhook sees every job without a queue label, so it must fail open. The API server knows by itself which namespaces
have such a queue, and evaluates this after the webhook has had its turn to add the label.
"""

import json

from sluiceway.api import config, names, resources
from sluiceway.jobs import keys, settings
from sluiceway.jobs.objects import Object
from sluiceway.jobs.webhooks import registration

NAME = "default-queue.sluiceway.dev"

_API_VERSION = "admissionregistration.k8s.io/v1"
_STOPPED = "params.?spec.?stopPolicy.orValue('None') != 'None'"
_BOUND_OR_GATED_POD = (
    "request.kind.kind == 'Pod' && "
    f"(object.spec.?nodeName.orValue('') != '' || object.metadata.?labels[?'{keys.MANAGED}'].hasValue())"
)
# A job's owner tells by its kind. Only the operator can tell whether the owner of anything else leads to a queued job.
_MAY_RUN_ON_AN_OWNERS_QUOTA = (
    "object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false) && "
    "(owner.kind in variables.jobKinds || !(request.kind.kind in variables.jobKinds)))"
)
_MESSAGE = (
    "Sluiceway could not put this in the namespace's default LocalQueue, and it would run without quota: try again"
)


def objects(configuration: config.Configuration) -> list[Object]:
    """The policy and its binding, or nothing where the webhook fails closed."""
    (registered,) = registration.webhook_configurations(configuration, lambda path: {"path": path})
    entries = [entry for entry in registered["webhooks"] if entry["clientConfig"]["path"] == registration.DEFAULT_PATH]
    if not entries:
        return []
    chosen = settings.read(configuration)
    job_kinds = sorted({kind for _, kind in (*chosen.kinds, *chosen.external)})
    allowed = (_STOPPED, _BOUND_OR_GATED_POD, _MAY_RUN_ON_AN_OWNERS_QUOTA)
    policy = {
        "failurePolicy": "Ignore",  # or no job could be created anywhere until the API server has noticed the CRDs
        "paramKind": {"apiVersion": resources.LOCAL_QUEUES.api_version, "kind": resources.LOCAL_QUEUES.kind},
        "matchConstraints": {
            "namespaceSelector": entries[0]["namespaceSelector"],
            "objectSelector": {"matchExpressions": [{"key": names.QUEUE_NAME, "operator": "DoesNotExist"}]},
            "resourceRules": [rule for entry in entries for rule in entry["rules"]],
        },
        "variables": [{"name": "jobKinds", "expression": json.dumps(job_kinds, separators=(",", ":"))}],
        "validations": [{"expression": " || ".join(f"({case})" for case in allowed), "message": _MESSAGE}],
    }
    binding = {
        "policyName": NAME,
        "paramRef": {"name": keys.DEFAULT_QUEUE, "parameterNotFoundAction": "Allow"},
        "validationActions": ["Deny"],
    }
    return [
        {"apiVersion": _API_VERSION, "kind": kind, "metadata": {"name": NAME}, "spec": spec}
        for kind, spec in (("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding))
    ]
