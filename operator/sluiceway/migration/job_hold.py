"""The admission policy that refuses whatever would start without quota while neither operator's webhook answers.

A validating policy sees an object after the webhooks. So while an operator suspends or gates it, nothing is refused.
"""

import json
from collections.abc import Collection, Iterable

import msgspec

from sluiceway.api import config, names, resources
from sluiceway.jobs import keys, settings
from sluiceway.jobs.kinds import leader_worker_set
from sluiceway.kube import client

_BY_AN_OPERATOR = (
    f"authorizer.group('{names.GROUP}').resource('workloads').subresource('status')"
    ".namespace(request.namespace).check('patch').allowed()"
)
_HAS_A_QUEUE = f"object.metadata.?labels[?'{names.QUEUE_NAME}'].orValue('') != ''"
_RETRY = "the queues are changing hands: try again in a few minutes"


def policy(
    installed: config.Configuration, with_default_queue: Collection[str], spared: Collection[str]
) -> client.Object:
    """The policy's spec. Both collections are of namespaces; `spared` are those of the operators."""
    chosen = settings.read(installed)
    queued = f"{_HAS_A_QUEUE} || request.namespace in {json.dumps(sorted(with_default_queue))}"
    queued = "true" if chosen.without_queue_name else queued
    parents = json.dumps([kind for _, kind in (*chosen.kinds, *chosen.external)])
    owned = "object.metadata.?ownerReferences.orValue([]).exists(o, o.?controller.orValue(false) && o.kind in {})"
    # What a queued job makes runs on that job's quota.
    on_its_own = f"({queued}) && !{owned.format(parents)}"

    of_a_tenant = f"!(request.?namespace.orValue('') in {json.dumps(sorted(spared))})"

    rules = {}
    for kind in chosen.kinds.values():
        field = kind.described.suspend
        suspended = f"{{0}}{_select(field.split('.'))}.orValue(false) == true"
        rules[kind.resource] = _validation(kind.resource, on_its_own, suspended, f"{_RETRY}, or set {field}: true")
    for resource in chosen.pod_parents:
        template = ".".join(leader_worker_set.WORKER) if resource == leader_worker_set.RESOURCE else "spec.template"
        marked = f"{{0}}.{template}.?metadata.?annotations[?'{keys.SUSPENDING_PARENT}'].hasValue()"
        rules[resource] = _validation(resource, on_its_own, marked, _RETRY)
    if chosen.pods:
        asks = (
            f"({_HAS_A_QUEUE} || object.metadata.?annotations[?'{keys.SUSPENDING_PARENT}'].hasValue()) && "
            f"!(object.metadata.?labels[?'{keys.POD_SET}'].hasValue() && {owned.format(parents)})"
        )
        gated = f"{{0}}.spec.?schedulingGates.orValue([]).exists(gate, gate.name == '{keys.ADMISSION_GATE}')"
        rules[resources.PODS] = _validation(resources.PODS, asks, gated, _RETRY)

    return {
        "matchConstraints": {
            "namespaceSelector": msgspec.to_builtins(chosen.namespaces),
            "resourceRules": [
                {
                    "apiGroups": [each.group],
                    "apiVersions": [each.version],
                    "resources": [each.plural],
                    "operations": ["CREATE", "UPDATE"],
                }
                for each in rules
            ],
        },
        "matchConditions": [{"name": "of-a-tenant", "expression": of_a_tenant}],
        "validations": list(rules.values()),
    }


def no_new_default_queue(with_default_queue: Collection[str]) -> client.Object:
    """Those that there are may be created again, as `restore` does."""
    known = json.dumps(sorted(with_default_queue))
    return {"expression": f"request.kind.kind != 'LocalQueue' || request.namespace in {known}", "message": _RETRY}


def _validation(resource: resources.Resource, applies: str, stopped: str, message: str) -> client.Object:
    """`stopped` tests the object that is put in for {0}. What runs already may be edited, and an operator may start."""
    allowed = (
        f"request.kind.group != '{resource.group}' || request.kind.kind != '{resource.kind}' || !({applies}) || "
        f"{stopped.format('object')} || "
        f"(request.operation == 'UPDATE' && (!({stopped.format('oldObject')}) || {_BY_AN_OPERATOR}))"
    )
    return {"expression": allowed, "message": message}


def _select(path: Iterable[str]) -> str:
    return "".join(f".?{step}" if step.isidentifier() else f"[?'{step}']" for step in path)
