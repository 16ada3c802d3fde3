"""The schema of the chart's `config`, made from the types that the operator reads it with.

Helm must refuse what the operator would. The rules that a schema cannot hold are in the template
`sluiceway.checkConfig`, and tests/chart/test_agreement.py compares the two sides.
"""

from typing import Any

from msgspec import inspect

from sluiceway.api import config, custom_labels, device_mappings, feature_gates, models, settings, strict
from sluiceway.api.models import schema
from sluiceway.jobs.kinds import description
from sluiceway.metrics import collector
from sluiceway.migration import chart_values

Object = dict[str, Any]

_NOT_EMPTY = {"type": "array", "minItems": 1}
_STRATEGIES = [list(each) for each in config.PREEMPTION_STRATEGIES]


def definitions() -> Object:
    root = _schema(inspect.type_info(config.Configuration))
    root["properties"] |= {"apiVersion": {"enum": [config.API_VERSION, config.V1BETA1]}}
    root["properties"] |= {"kind": {"const": "Configuration"}}
    switched = ("waitForPodsReady", "fairSharing")
    for name in switched:
        root["properties"][name]["properties"]["enable"] = {"type": ["boolean", "null"]}
    v1beta2 = {name: {"properties": {"enable": False}} for name in switched}
    v1beta2["fairSharing"] |= {"required": ["preemptionStrategies"]}
    v1beta2["fairSharing"]["properties"]["preemptionStrategies"] = _NOT_EMPTY
    del root["properties"]["fairSharing"]["required"]
    return {"config": root | {"if": _has("apiVersion", {"const": config.V1BETA1}), "else": {"properties": v1beta2}}}


def _has(key: str, value: Object) -> Object:
    return {"type": "object", "required": [key], "properties": {key: value}}


def _only(keys: str, kind: str, **rules: str) -> Object:
    """Not propertyNames, for which Helm's message does not say where the key is."""
    return {"additionalProperties": False, "patternProperties": {keys: {"type": kind, **rules}}}


def _never_together(*rules: Object) -> Object:
    return {"not": {"allOf": list(rules)}}


_TEXT = {"type": "string", "minLength": 1}
_A_LIST = {"type": "array"}

# What the operator checks beyond a field's type, or the templates need: by the type that has the field.
_FIELD_RULES: dict[tuple[type, str], Object] = {
    (settings.Configuration, "featureGates"): _only(f"^({'|'.join(sorted(feature_gates.DEFAULTS))})$", "boolean"),
    (settings.Metrics, "bindAddress"): {"pattern": chart_values.POD_ADDRESS},
    (settings.Health, "healthProbeBindAddress"): {"pattern": chart_values.POD_ADDRESS},
    (settings.Webhook, "host"): {"enum": [*chart_values.POD_HOSTS, None]},
    (settings.FairSharing, "preemptionStrategies"): {"type": ["array", "null"], "enum": [*_STRATEGIES, [], None]},
    (settings.Integrations, "frameworks"): {"uniqueItems": True},
    (settings.Integrations, "externalFrameworks"): {
        "uniqueItems": True,
        "items": {"type": "string", "pattern": f"^{config.EXTERNAL_FRAMEWORK}$"},
    },
    (settings.SluicewayMetrics, "disabledFamilies"): {"items": {"enum": [*collector.FAMILIES, collector.PROCESS]}},
    (models.LabelSelector, "matchLabels"): _only(schema.QUALIFIED_NAME, "string", pattern=schema.LABEL_VALUE),
}
_TYPE_RULES: dict[type, Object] = {
    settings.Resources: _never_together(
        _has("quotaCheckStrategy", {"const": "IgnoreUndeclared"}), _has("excludeResourcePrefixes", _NOT_EMPTY)
    ),
    device_mappings.Source: {"oneOf": [_has(key, {"type": "object"}) for key in ("counter", "capacity")]},
    custom_labels.CustomLabel: _never_together(_has("sourceLabelKey", _TEXT), _has("sourceAnnotationKey", _TEXT))
    | {
        "if": _has("sourceKind", {"const": "Workload"}),
        "then": _has("trackedValues", _NOT_EMPTY | {"maxItems": custom_labels.MOST_VALUES_OF_A_WORKLOAD}),
        "else": {"properties": {"trackedValues": {"maxItems": custom_labels.MOST_VALUES}}},
    },
    models.LabelSelectorRequirement: {
        "if": _has("operator", {"enum": ["In", "NotIn"]}),
        "then": _has("values", _NOT_EMPTY),
        "else": {"properties": {"values": {"maxItems": 0}}},
    },
    description.Test: {
        "oneOf": [_has("condition", _TEXT), _has("path", _TEXT)],
        "not": {
            "anyOf": [
                {"allOf": [_has("condition", _TEXT), _has("in", _A_LIST)]},
                {"allOf": [_has("condition", _TEXT), _has("notIn", _A_LIST)]},
                {"allOf": [_has("in", _A_LIST), _has("notIn", _A_LIST)]},
            ]
        },
    },
    description.PodSets: _never_together(
        _has("name", _TEXT), {"anyOf": [_has("nameFrom", _TEXT), _has("at", {"pattern": r"\*"})]}
    ),
}


def _schema(info: inspect.Type) -> Object:
    match info:
        case inspect.Metadata(extra={"no_effect": _, "keys": keys}):
            return {"additionalProperties": False, "properties": {key: {} for key in keys}} if keys else {}
        case inspect.Metadata(extra={"duration": True, **more}):
            duration = {"pattern": f"^{strict.DURATION}$", "minimum": 0, "maximum": 0, "type": ["string", "integer"]}
            return duration | ({"type": ["string"], "allOf": [{"pattern": "[1-9]"}]} if more.get("positive") else {})
        case inspect.Metadata(type=inner, extra_json_schema=keywords):
            return _schema(inner) | {key: value for key, value in (keywords or {}).items() if key == "pattern"}
        case inspect.UnionType(types=(inner, inspect.NoneType())):
            return _nullable(_schema(inner))
        case inspect.UnionType(types=types):
            return {"anyOf": [_schema(each) for each in types]}
        case inspect.StructType():
            return _struct(info)
        case inspect.VarTupleType(item_type=inner, min_length=least):
            return {"type": ["array"], "items": _schema(inner)} | _set(minItems=least)
        case inspect.DictType(value_type=inner):
            return {"type": ["object"], "additionalProperties": _schema(inner)}
        case inspect.LiteralType(values=values):
            return {"enum": list(values)}
        case inspect.IntType(ge=least, le=most) | inspect.FloatType(ge=least, le=most):
            # The operator reads a number in quotes too.
            whole = isinstance(info, inspect.IntType)
            digits = "[0-9]+" if whole else r"[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?"
            quoted = {None: f"^-?{digits}$", 0: f"^{digits}$"}.get(least, "^[1-9][0-9]*$")
            kinds = ["integer" if whole else "number", "string"]
            return {"type": kinds, "pattern": quoted} | _set(minimum=least, maximum=most)
        case inspect.StrType(pattern=pattern):
            return {"type": ["string"]} | _set(pattern=pattern)
        case inspect.BoolType():
            return {"type": ["boolean"]}
        case inspect.NoneType():
            return {"type": ["null"]}
    return {}


def _struct(info: inspect.StructType) -> Object:
    properties = {}
    for field in info.fields:
        each = _schema(field.type)
        if (info.cls, field.encode_name) == (settings.Sluiceway, "jobKinds"):
            each["items"] = _schema(inspect.type_info(description.Description))
        if not field.required and not info.forbid_unknown_fields:  # a kind's description takes no null or ""
            each = _nullable(each)
            if "enum" in each and strict.may_be_blank(field):
                each["enum"].append("")
        properties[field.encode_name] = each | _FIELD_RULES.get((info.cls, field.encode_name), {})
    required = [field.encode_name for field in info.fields if field.required]
    whole = {"type": ["object"], "additionalProperties": False, "properties": properties}
    return whole | _set(required=required or None) | _TYPE_RULES.get(info.cls, {})


def _nullable(rules: Object) -> Object:
    for key, null in (("type", "null"), ("enum", None)):
        if key in rules and null not in rules[key]:
            rules = rules | {key: [*rules[key], null]}
    return rules


def _set(**keywords: object) -> Object:
    return {key: value for key, value in keywords.items() if value is not None}
