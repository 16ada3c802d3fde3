"""Rules for the objects that admins write: flavors, queues, cohorts, queue policies and reservations."""

from sluiceway.api.models import schema
from sluiceway.api.rules import cel
from sluiceway.api.rules.cel import Check, Each, Rule, Rules, When

# dyn() throughout: a quantity has no type in the schema, so the API server's type check would warn about it.
_SPEC = "dyn(object).spec"
_GROUPS = "dyn(object).?spec.?resourceGroups.orValue([])"
_FLAVOR = "spec.resourceGroups[].flavors[{f.name}]"
_QUOTA = _FLAVOR + ".resources[{r.name}]"


def _each_quota(*rules: Rule) -> Rule:
    return Each("g", _GROUPS, Each("f", "g.flavors", Each("r", "f.resources", *rules)))


def _quota_rules(shares: str, parent_field: str) -> Rules:
    """`shares` is true of an object that has something to borrow from and lend to."""
    return (
        Each(
            "g",
            _GROUPS,
            Each(
                "f",
                "g.flavors",
                Check(
                    "f.resources.map(r, r.name) == g.coveredResources",
                    f"{_FLAVOR}.resources: must list each of coveredResources once, in the same order",
                ),
            ),
            Each(
                "name",
                "g.coveredResources",
                Check(
                    f"{_GROUPS}.exists_one(other, name in other.coveredResources)",
                    "spec.resourceGroups[].coveredResources: {name} is in more than one group",
                ),
            ),
        ),
        cel.let(
            "groups",
            f"{_GROUPS}.map(g, g.flavors.map(f, f.name))",
            Each(
                "group",
                "groups",
                Each(
                    "name",
                    "group",
                    Check(
                        "groups.exists_one(other, name in other)",
                        "spec.resourceGroups[].flavors: {name} is in more than one group",
                    ),
                ),
            ),
        ),
        _each_quota(
            cel.amount("r.nominalQuota", f"{_QUOTA}.nominalQuota"),
            *(
                When(
                    f"has(r.{limit})",
                    cel.amount(f"r.{limit}", f"{_QUOTA}.{limit}"),
                    Check(shares, f"{_QUOTA}.{limit}: needs {parent_field} to be set"),
                )
                for limit in ("borrowingLimit", "lendingLimit")
            ),
        ),
    )


_HAS_WEIGHT = "dyn(object).?spec.?fairSharing.?weight.hasValue()"
_WEIGHT = f"{_SPEC}.fairSharing.weight"
_WEIGHT_RULE = When(
    _HAS_WEIGHT,
    cel.amount(_WEIGHT, "spec.fairSharing.weight"),
    Check(
        f"{cel.quantity(_WEIGHT)} == quantity('0') || {cel.quantity(_WEIGHT)}.isGreaterThan(quantity('1n'))",
        "spec.fairSharing.weight: must be 0, or more than 1e-9",
    ),
)

_SIZE_RULES = (
    Check(f"{_GROUPS}.map(g, size(g.flavors)).sum() <= 256", "spec.resourceGroups: more than 256 flavors in all"),
    Check(
        f"{_GROUPS}.map(g, size(g.coveredResources)).sum() <= 256",
        "spec.resourceGroups: more than 256 resources in all",
    ),
    Check(
        f"{_GROUPS}.all(g, size(g.flavors) * size(g.coveredResources) <= 512)",
        "spec.resourceGroups: more than 512 pairs of a flavor and a resource in one group",
    ),
)


def _selector_rules(field: str) -> Rules:
    return (
        Each(
            "key",
            f"object.?spec.?{field}.?matchLabels.orValue({{}})",
            cel.label_key("key", f"spec.{field}.matchLabels"),
        ),
        Each(
            "e",
            f"object.?spec.?{field}.?matchExpressions.orValue([])",
            Check(
                "(e.operator in ['In', 'NotIn']) == (size(e.?values.orValue([])) > 0)",
                f"spec.{field}.matchExpressions[{{e.key}}].values: In and NotIn need values, and no other takes any",
            ),
        ),
    )


_CHECKS = "?spec.?admissionChecksStrategy.?admissionChecks.orValue([])"
_FLAVOR_NAMES = "?spec.?resourceGroups.orValue([]).map(g, g.flavors.map(f, f.name))"
_CHECK_RULES = (
    When(
        "size(object.?spec.?admissionChecks.orValue([])) > 0 && has(object.spec.admissionChecksStrategy)",
        Check(
            f"sets.equivalent(object.spec.admissionChecks, object.{_CHECKS}.map(c, c.name))"
            f" && object.{_CHECKS}.all(c, size(c.?onFlavors.orValue([])) == 0)",
            "spec.admissionChecks: disagrees with admissionChecksStrategy, which replaces it in v1beta2: remove one",
        ),
    ),
    cel.let(
        "groups",
        f"object.{_FLAVOR_NAMES}",
        Each(
            "c",
            f"object.{_CHECKS}",
            When(
                f"oldObject == null || !(c in oldObject.{_CHECKS}) || groups != oldObject.{_FLAVOR_NAMES}",
                Each(
                    "name",
                    "c.?onFlavors.orValue([])",
                    Check(
                        "groups.exists(group, name in group)",
                        "spec.admissionChecksStrategy.admissionChecks[{c.name}].onFlavors:"
                        " {name} is not a flavor of this queue",
                    ),
                ),
            ),
        ),
    ),
)

CLUSTER_QUEUE: Rules = (
    *_SIZE_RULES,
    *_quota_rules("has(object.spec.cohortName) || has(object.spec.cohort)", "spec.cohortName"),
    _each_quota(
        Check(
            f"!has(r.lendingLimit) || !{cel.quantity('r.nominalQuota')}.isLessThan({cel.quantity('r.lendingLimit')})",
            f"{_QUOTA}.lendingLimit: must not exceed nominalQuota",
        )
    ),
    _WEIGHT_RULE,
    *_selector_rules("namespaceSelector"),
    *_CHECK_RULES,
)

COHORT: Rules = (*_quota_rules("has(object.spec.parentName)", "spec.parentName"), _WEIGHT_RULE)

LOCAL_QUEUE: Rules = (When(_HAS_WEIGHT, cel.amount(_WEIGHT, "spec.fairSharing.weight")),)

RESOURCE_FLAVOR: Rules = (
    Each("key", "object.?spec.?nodeLabels.orValue({})", cel.label_key("key", "spec.nodeLabels")),
    Each(
        "t",
        "object.?spec.?nodeTaints.orValue([])",
        Check(
            "object.spec.nodeTaints.exists_one(other, other.key == t.key && other.effect == t.effect)",
            "spec.nodeTaints: {t.key} appears twice with the effect {t.effect}",
        ),
    ),
    cel.tolerations("object.?spec.?tolerations.orValue([])", "spec.tolerations"),
)

_BUDGET = "spec.budgets[{b.name}]"
_LOCAL_QUEUE_NAME = f"^{schema.DNS_LABEL}/{schema.DNS_SUBDOMAIN}$"

QUEUE_POLICY: Rules = (
    *_selector_rules("clusterQueueSelector"),
    *(
        Each(
            "name",
            f"dyn(object).?spec.?limits.?{scope}.?resources.orValue({{}})",
            cel.label_key("name", f"spec.limits.{scope}.resources"),
            cel.amount(f"{_SPEC}.limits.{scope}.resources[name]", f"spec.limits.{scope}.resources[{{name}}]"),
        )
        for scope in ("queue", "perLocalQueue", "perUser")
    ),
    Each(
        "b",
        "dyn(object).?spec.?budgets.orValue([])",
        cel.amount("b.hours", f"{_BUDGET}.hours"),
        Check("!has(b.period) || !has(b.rollingDays)", f"{_BUDGET}.rollingDays: cannot be set beside period"),
        Check(
            "b.?scope.orValue('ClusterQueue') != 'ClusterQueue' || size(b.?names.orValue([])) == 0",
            f"{_BUDGET}.names: needs the scope LocalQueue or User",
        ),
        Check(
            "b.?scope.orValue('') != 'LocalQueue' || "
            f"b.?names.orValue([]).all(n, {cel.matches('n', _LOCAL_QUEUE_NAME)})",
            f"{_BUDGET}.names: write each LocalQueue as namespace/name",
        ),
    ),
)

_RESERVES_QUOTA = f"size({_SPEC}.?resources.orValue({{}})) > 0"
RESERVATION: Rules = (
    Check(
        f"({_RESERVES_QUOTA}) != (size(object.spec.?nodeSelector.orValue({{}})) > 0)",
        "spec.resources: exactly one of resources and nodeSelector must be set",
    ),
    Check(f"has(object.spec.flavor) || !({_RESERVES_QUOTA})", "spec.flavor: is needed beside resources"),
    Each(
        "name",
        "dyn(object).spec.?resources.orValue({})",
        cel.label_key("name", "spec.resources"),
        cel.amount(f"{_SPEC}.resources[name]", "spec.resources[{name}]"),
    ),
    Each("key", "object.spec.?nodeSelector.orValue({})", cel.label_key("key", "spec.nodeSelector")),
)
