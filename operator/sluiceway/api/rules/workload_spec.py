"""Rules for creating and editing a Workload. Every create pays for them, so each starts with a cheap test."""

from sluiceway.api import checkpoints, limits, names, strict
from sluiceway.api.models import schema
from sluiceway.api.rules import cel
from sluiceway.api.rules.cel import Check, Each, Rule, Rules, When

_POD_SET = "spec.podSets[{p.name}]"
_TEMPLATE = f"{_POD_SET}.template"


def _given(path: str, kind: str, field: str, *rules: Rule) -> Rule:
    """Nothing has checked a template's shape. A part that is there, and not null, must be a `map` or a `list`."""
    return When(
        f"has({path}) && {path} != null", Check(f"type({path}) == {kind}", f"{field}: must be a {kind}"), *rules
    )


def _resources(owner: str, field: str) -> Rule:
    def amounts(part: str) -> Rule:
        path, where = f"{owner}.resources.{part}", f"{field}.resources.{part}"
        return _given(
            path,
            "map",
            where,
            Check(f"size({path}) <= {limits.RESOURCE_NAMES}", f"{where}: more than {limits.RESOURCE_NAMES} resources"),
            Check(f"!has({path}.pods)", f"{where}: pods cannot be requested: each pod is counted as one"),
            Each("name", path, cel.amount(f"{path}[name]", f"{where}[{{name}}]")),
        )

    return _given(f"{owner}.resources", "map", f"{field}.resources", amounts("requests"), amounts("limits"))


def _containers(part: str) -> Rule:
    path, field = f"p.template.spec.{part}", f"{_TEMPLATE}.spec.{part}"
    return _given(path, "list", field, Each("c", path, _resources("c", f"{field}[{{c.name}}]")))


def _metadata(part: str) -> Rule:
    path, field = f"p.template.metadata.{part}", f"{_TEMPLATE}.metadata.{part}"
    return _given(path, "map", field, cel.labels(path, field) if part == "labels" else cel.annotations(path, field))


_POD_SET_RULES = Each(
    "p",
    "dyn(object.spec.podSets)",
    When(
        "has(p.minCount)",
        Check("p.minCount <= p.count", f"{_POD_SET}.minCount: must not exceed count"),
        Check("object.spec.podSets.exists_one(s, has(s.minCount))", "spec.podSets: only one pod set may have minCount"),
        Check(
            "object.metadata.?annotations[?'kueue.x-k8s.io/elastic-job'].orValue('') != 'true'",
            f"{_POD_SET}.minCount: cannot be set on an elastic workload",
        ),
    ),
    Check(
        "!has(p.topologyRequest)"
        " || has(p.topologyRequest.podSetSliceSize) == has(p.topologyRequest.podSetSliceRequiredTopology)",
        f"{_POD_SET}.topologyRequest: podSetSliceSize and podSetSliceRequiredTopology must be set together",
    ),
    _given("p.template.metadata", "map", f"{_TEMPLATE}.metadata", _metadata("labels"), _metadata("annotations")),
    _given(
        "p.template.spec",
        "map",
        f"{_TEMPLATE}.spec",
        Check("has(p.template.spec.containers)", f"{_TEMPLATE}.spec.containers: is required"),
        _containers("containers"),
        _containers("initContainers"),
        _resources("p.template.spec", f"{_TEMPLATE}.spec"),
    ),
)

_V1BETA1_GROUP = "spec.?priorityClassSource.orValue('').split('/')[0]"


def _class_group(owner: str) -> str:
    """The API group of the priority class, in either spelling; empty without one."""
    return (
        f"(has({owner}.spec.priorityClassRef) ? {owner}.spec.priorityClassRef.group"
        f" : has({owner}.spec.priorityClassName) ? {owner}.{_V1BETA1_GROUP} : '')"
    )


def _class_name(owner: str) -> str:
    return f"{owner}.spec.?priorityClassRef.?name.or({owner}.spec.?priorityClassName)"


_PRIORITY_RULES = (
    When(
        "has(object.spec.priorityClassRef)",
        Check("has(object.spec.priority)", "spec.priority: is required with priorityClassRef"),
        Check(
            "(object.spec.priorityClassRef.group == 'scheduling.k8s.io')"
            " == (object.spec.priorityClassRef.kind == 'PriorityClass')",
            "spec.priorityClassRef: WorkloadPriorityClass is in kueue.x-k8s.io, and PriorityClass in scheduling.k8s.io",
        ),
        Check(
            "!has(object.spec.priorityClassName) || object.spec.priorityClassName == object.spec.priorityClassRef.name"
            f" && object.{_V1BETA1_GROUP} in ['', string(object.spec.priorityClassRef.group)]",
            "spec.priorityClassName: disagrees with priorityClassRef, which replaces it in v1beta2: remove one",
        ),
    ),
    Check(
        "has(object.spec.priority) || !has(object.spec.priorityClassName)",
        "spec.priority: is required with priorityClassName",
    ),
)

_WHILE_RESERVED = "cannot be changed while the workload holds quota"
_RESERVED_RULES = When(
    "oldObject != null && object.metadata.generation != oldObject.metadata.generation"
    f" && {cel.condition_true('oldObject', 'QuotaReserved')}",
    Check(cel.same("spec.queueName"), f"spec.queueName: {_WHILE_RESERVED}"),
    Check(
        "object.?spec.?podSets.orValue([]).map(p, p.name) == oldObject.?spec.?podSets.orValue([]).map(p, p.name)",
        f"spec.podSets: {_WHILE_RESERVED}",
    ),
    Each(
        "p",
        "object.spec.?podSets.orValue([])",
        Check(
            "oldObject.spec.podSets.exists(o, o.name == p.name && p.count <= o.count && o.template == p.template"
            " && o.?minCount == p.?minCount && o.?topologyRequest == p.?topologyRequest)",
            f"{_POD_SET}: {_WHILE_RESERVED}, except to lower count",
        ),
    ),
    Check(
        f"{_class_group('object')} == {_class_group('oldObject')} && ({_class_group('object')} != 'scheduling.k8s.io'"
        f" || {_class_name('object')} == {_class_name('oldObject')})",
        f"spec.priorityClassRef: {_WHILE_RESERVED}, except from one WorkloadPriorityClass to another",
    ),
    Check(
        f"{cel.same('spec.maximumExecutionTimeSeconds')} || !{cel.condition_true('oldObject', 'Admitted')}"
        " || object.spec.?maximumExecutionTimeSeconds.orValue(0)"
        " > oldObject.spec.?maximumExecutionTimeSeconds.orValue(0)",
        "spec.maximumExecutionTimeSeconds: cannot be lowered or removed while the workload is admitted",
    ),
)

_GATED_BY = "kueue.x-k8s.io/admission-gated-by"
_GATES = f"metadata.?annotations[?'{_GATED_BY}'].orValue('')"
_GATES_FIELD = f"metadata.annotations[{_GATED_BY}]"
_GATE_NAME = rf"^{schema.DNS_SUBDOMAIN}/[-A-Za-z0-9/._~%!$&\x27()*+;=:]+$"
_GATE_RULES = When(
    f"object.{_GATES} != '' && (oldObject == null || object.{_GATES} != oldObject.{_GATES})",
    cel.let(
        "gates",
        f"object.{_GATES}.split(',').map(gate, gate.trim())",
        Each(
            "gate",
            "gates",
            Check(
                f"size(gate) <= 63 && {cel.matches('gate', _GATE_NAME)}",
                f"{_GATES_FIELD}: '{{gate}}' must be a name like example.com/gate, of up to 63 characters",
            ),
            Check("gates.indexOf(gate) == gates.lastIndexOf(gate)", f"{_GATES_FIELD}: {{gate}} appears twice"),
            Check(
                f"oldObject == null || oldObject.{_GATES}.split(',').exists(old, old.trim() == gate)",
                f"{_GATES_FIELD}: {{gate}} cannot be added after creation; gates can only be removed",
            ),
        ),
    ),
)


def _annotation_rule(key: str, test: str) -> Rule:
    """`test` is CEL, in which VALUE stands for the annotation."""
    text = f"metadata.?annotations[?'{key}']"
    value = f"object.{text}.value()"
    return When(
        f"object.{text}.hasValue() && (oldObject == null || object.{text} != oldObject.{text})",
        Check(
            f"size({value}) <= {checkpoints.LONGEST_TEXT} && {test.replace('VALUE', value)}",
            f"metadata.annotations[{key}]: {checkpoints.MUST_BE[key]}",
        ),
    )


_IS_DURATION = cel.matches("VALUE", f"^{strict.DURATION}$")
_IS_CHECKPOINT = f"(VALUE == '{checkpoints.ON_SIGTERM}' || {_IS_DURATION} && {cel.matches('VALUE', '[1-9]')})"
_SUBMITTER = f".metadata.?annotations[?'{names.SUBMITTER}']"

RULES: Rules = (
    Check(
        "oldObject != null || has(object.spec) && has(object.spec.podSets) || request.requestKind.version != 'v1beta1'",
        "spec.podSets: is required",
    ),
    When(
        "has(object.spec)",
        # Pod sets that got in while invalid do not stand in the way of deactivating or deleting their workload.
        When(f"has(object.spec.podSets) && (oldObject == null || !({cel.same('spec.podSets')}))", _POD_SET_RULES),
        *_PRIORITY_RULES,
    ),
    _RESERVED_RULES,
    _GATE_RULES,
    _annotation_rule(names.CHECKPOINT, _IS_CHECKPOINT),
    _annotation_rule(names.RESTART, _IS_DURATION),
    _annotation_rule(names.AT_OWN_RISK, "VALUE in ['true', 'false']"),
    # Whoever may create Workloads in every namespace is an operator or a MultiKueue manager, and copies a job's.
    Check(
        f"oldObject != null ? object{_SUBMITTER} == oldObject{_SUBMITTER} : "
        f"object{_SUBMITTER}.orValue(request.userInfo.username) == request.userInfo.username || "
        f"authorizer.group('{names.GROUP}').resource('workloads').check('create').allowed()",
        f"metadata.annotations[{names.SUBMITTER}]: can only be your own name, and cannot be changed",
    ),
)
