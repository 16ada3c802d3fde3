"""Rules for the status that other controllers write to a Workload. Only the parts that changed are checked."""

from sluiceway.api.rules import cel
from sluiceway.api.rules.cel import Check, Each, Rules, When

_RESERVED = cel.condition_true("object", "QuotaReserved")
_WAS_RESERVED = cel.condition_true("oldObject", "QuotaReserved")
_POD_SETS = "object.?spec.?podSets.orValue([])"
_ASSIGNMENTS = "status.admission.?podSetAssignments.orValue([])"
_ASSIGNMENT = "status.admission.podSetAssignments[{a.name}]"
_USAGE = cel.quantity("a.resourceUsage[name]")

_NEW_ADMISSION_RULES = (
    Check(
        f"size(object.{_ASSIGNMENTS}) == size({_POD_SETS})",
        "status.admission.podSetAssignments: must have one entry for each pod set",
    ),
    Each(
        "a",
        f"object.{_ASSIGNMENTS}",
        Check(f"{_POD_SETS}.exists(p, p.name == a.name)", f"{_ASSIGNMENT}: there is no such pod set"),
        When(
            "a.?count.orValue(0) > 0",
            Each(
                "name",
                "a.?resourceUsage.orValue({})",
                Check(
                    f"(name == 'cpu' ? int({_USAGE}.asApproximateFloat() * 1000.0 + 0.5)"
                    f" : {_USAGE}.isInteger() ? {_USAGE}.asInteger() : int({_USAGE}.asApproximateFloat() + 0.5))"
                    " % a.count == 0",
                    f"{_ASSIGNMENT}.resourceUsage[{{name}}]: must divide evenly by count",
                ),
            ),
        ),
    ),
)

# Quantities are compared by value: a Go client that sends the status back respells 1000 as 1k.
_UNEDITED = Check(
    "object.status.admission.clusterQueue == oldObject.status.admission.clusterQueue"
    f" && size(object.{_ASSIGNMENTS}) == size(oldObject.{_ASSIGNMENTS})"
    f" && object.{_ASSIGNMENTS}.all(a, oldObject.{_ASSIGNMENTS}.exists(o, o.name == a.name && o.?count == a.?count"
    " && o.?flavors.orValue({}) == a.?flavors.orValue({})"
    " && size(o.?resourceUsage.orValue({})) == size(a.?resourceUsage.orValue({}))"
    " && a.?resourceUsage.orValue({}).all(name, name in o.resourceUsage"
    f" && {_USAGE} == {cel.quantity('o.resourceUsage[name]')})))",
    "status.admission: can be set or cleared, but not edited",
)

_RECLAIMABLE = "?status.?reclaimablePods.orValue([])"
_RECLAIMABLE_RULES = When(
    f"object.{_RECLAIMABLE} != oldObject.{_RECLAIMABLE}",
    Each(
        "r",
        f"object.{_RECLAIMABLE}",
        Check(f"{_POD_SETS}.exists(p, p.name == r.name)", "status.reclaimablePods[{r.name}]: there is no such pod set"),
        Check(
            f"{_POD_SETS}.all(p, p.name != r.name || r.count <= p.count)",
            "status.reclaimablePods[{r.name}].count: must not exceed the pod set's count",
        ),
    ),
    When(
        f"{_RESERVED} && {_WAS_RESERVED}",
        Each(
            "o",
            f"oldObject.{_RECLAIMABLE}",
            Check(
                f"object.{_RECLAIMABLE}.exists(r, r.name == o.name && r.count >= o.count)"
                f" || {_POD_SETS}.exists(p, p.name == o.name && p.count < o.count)",
                "status.reclaimablePods[{o.name}]: cannot be lowered or removed while the workload holds quota",
            ),
        ),
    ),
)

_CHECK = "status.admissionChecks[{check.name}].podSetUpdates"
_UPDATE = _CHECK + "[{u.name}]"
_CHECK_RULES = When(
    f"has(object.status.admissionChecks) && !({cel.same('status.admissionChecks')})",
    Each(
        "check",
        "object.status.admissionChecks",
        Each(
            "u",
            "check.?podSetUpdates.orValue([])",
            Check(f"{_POD_SETS}.exists(p, p.name == u.name)", f"{_UPDATE}: there is no such pod set"),
            When("has(u.labels)", cel.labels("u.labels", f"{_UPDATE}.labels")),
            When("has(u.nodeSelector)", cel.labels("u.nodeSelector", f"{_UPDATE}.nodeSelector")),
            When("has(u.annotations)", cel.annotations("u.annotations", f"{_UPDATE}.annotations")),
            cel.tolerations("u.?tolerations.orValue([])", f"{_UPDATE}.tolerations"),
        ),
        Check(
            "check.state != 'Ready' || oldObject.?status.?admissionChecks.orValue([]).all(o, o.name != check.name"
            " || o.state != 'Ready' || o.?podSetUpdates.orValue([]) == check.?podSetUpdates.orValue([]))",
            f"{_CHECK}: cannot be changed while the check is Ready",
        ),
    ),
)

_CLUSTER_RULES = When(
    "has(object.status.clusterName)",
    Check(
        "size(object.status.?nominatedClusterNames.orValue([])) == 0",
        "status.clusterName: cannot be set together with nominatedClusterNames",
    ),
    Check(
        f"!oldObject.?status.?clusterName.hasValue() || {cel.same('status.clusterName')}",
        "status.clusterName: cannot be changed once set",
    ),
    Check(
        "oldObject.?status.?clusterName.hasValue()"
        " || object.status.clusterName in oldObject.?status.?nominatedClusterNames.orValue([])",
        "status.clusterName: must have been one of nominatedClusterNames",
    ),
)

_HAD_ADMISSION = "oldObject.?status.?admission.hasValue()"

RULES: Rules = (
    When(
        "has(object.status)",
        Check(
            f"has(object.status.admission) || !{_RESERVED} || {_WAS_RESERVED} && !{_HAD_ADMISSION}",
            "status.admission: is required while QuotaReserved is True",
        ),
        When(
            "has(object.status.admission)",
            When(f"{_HAD_ADMISSION} && object.status.admission != oldObject.status.admission", _UNEDITED),
            When(f"!({_HAD_ADMISSION} && {_WAS_RESERVED}) && {_RESERVED}", *_NEW_ADMISSION_RULES),
        ),
        _RECLAIMABLE_RULES,
        _CHECK_RULES,
        _CLUSTER_RULES,
    ),
)
