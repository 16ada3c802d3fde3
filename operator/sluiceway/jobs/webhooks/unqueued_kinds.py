"""The policy by which kubectl warns of a queue label on a kind that is not enabled.

The API server evaluates it, and its only action is Warn, so it blocks nothing and needs no operator.
"""

import msgspec

from sluiceway.api import config, names, resources
from sluiceway.jobs import settings
from sluiceway.jobs.objects import Object

NAME = "unqueued-kinds.sluiceway.dev"

_API_VERSION = "admissionregistration.k8s.io/v1"
_QUEUE = f"metadata.?labels[?'{names.QUEUE_NAME}'].orValue('')"
# What a controller makes may carry its parent's label, and nobody would read the warning.
_NEWLY_LABELLED = (
    f"object.{_QUEUE} != '' && (request.operation == 'CREATE' || object.{_QUEUE} != oldObject.{_QUEUE}) && "
    "!object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))"
)
_MESSAGE = (
    f"'{names.QUEUE_NAME} has no effect, and this ' + request.kind.kind + ' runs without quota: "
    "its kind is not in integrations.frameworks'"
)


def known() -> list[resources.Resource]:
    return settings.read(config.Configuration(integrations=config.Integrations(frameworks=config.FRAMEWORKS))).queued


def rule(resource: resources.Resource) -> Object:
    target = {"apiGroups": [resource.group], "apiVersions": ["*"], "resources": [resource.plural]}
    return target | {"operations": ["CREATE", "UPDATE"]}


def objects(configuration: config.Configuration) -> list[Object]:
    """The policy and its binding, or nothing if every kind is enabled."""
    chosen = settings.read(configuration)
    covered = {(each.group, each.kind) for each in chosen.queued} | chosen.external.keys()
    rules = [rule(each) for each in known() if (each.group, each.kind) not in covered]
    policy = {
        "failurePolicy": "Ignore",
        "matchConstraints": {
            "namespaceSelector": msgspec.json.decode(msgspec.json.encode(chosen.namespaces)),
            "objectSelector": {"matchExpressions": [{"key": names.QUEUE_NAME, "operator": "Exists"}]},
            "resourceRules": rules,
        },
        "validations": [{"expression": f"!({_NEWLY_LABELLED})", "messageExpression": _MESSAGE}],
    }
    binding = {"policyName": NAME, "validationActions": ["Warn"]}
    return [
        {"apiVersion": _API_VERSION, "kind": kind, "metadata": {"name": NAME}, "spec": spec}
        for kind, spec in (("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding))
        if rules
    ]
