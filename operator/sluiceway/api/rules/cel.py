"""Rules as a tree, turned into CEL that both checks an object and names the item at fault.

    Each("p", "object.spec.podSets", Check("p.count > 0", "spec.podSets[{p.name}].count: must be above 0"))

In a message, `{...}` is a CEL string. Only what Kubernetes 1.30's CEL has may be used.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sluiceway.api.models import schema

_PLACEHOLDER = re.compile(r"\{(.+?)\}")


class Check(NamedTuple):
    holds: str
    message: str

    def split(self) -> Iterator["Refusal"]:
        parts = _PLACEHOLDER.split(self.message)
        expression = " + ".join(part if index % 2 else f'"{part}"' for index, part in enumerate(parts) if part)
        yield Refusal(self.holds, expression, _PLACEHOLDER.sub("*", self.message))


class Refusal(NamedTuple):
    """One check with all that surrounds it. `fallback` is shown when the message cannot be, as with a line break."""

    holds: str
    message: str
    fallback: str


class When:
    """Rules that apply only under a condition."""

    def __init__(self, condition: str, *rules: "Rule") -> None:
        self.condition, self.rules = condition, rules
        self.holds = self._around(all_hold(rules))

    def _around(self, holds: str) -> str:
        return f"!({self.condition}) || {holds}"

    def split(self) -> Iterator[Refusal]:
        for rule in self.rules:
            for refusal in rule.split():
                yield refusal._replace(holds=self._around(refusal.holds))


class Each:
    """Rules for every item of a list, or every key of a map."""

    def __init__(self, variable: str, items: str, *rules: "Rule") -> None:
        self.variable, self.items, self.rules = variable, items, rules
        self.holds = f"{items}.all({variable}, {all_hold(rules)})"

    def split(self) -> Iterator[Refusal]:
        for rule in self.rules:
            for holds, message, fallback in rule.split():
                first_fault = f"{self.items}.map({self.variable}, !({holds}), {message})[0]"
                yield Refusal(f"{self.items}.all({self.variable}, {holds})", first_fault, fallback)


Rule = Check | When | Each
Rules = tuple[Rule, ...]


def let(variable: str, value: str, *rules: Rule) -> Rule:
    return Each(variable, f"[{value}]", *rules)


def all_hold(rules: Rules) -> str:
    return rules[0].holds if len(rules) == 1 else " && ".join(f"({rule.holds})" for rule in rules)


def validations(rules: Rules) -> list[dict[str, str]]:
    """A policy's `validations`. The API server reports the first that fails."""
    return [
        {"expression": holds, "message": fallback} | ({"messageExpression": message} if "*" in fallback else {})
        for rule in rules
        for holds, message, fallback in rule.split()
    ]


def matches(text: str, pattern: str) -> str:
    return f"{text}.matches(r'{pattern}')"


def amount(value: str, field: str) -> Check:
    """`value` is a quantity that is not negative, quoted or not."""
    spelt = matches(value, rf"^(\+?{schema.UNSIGNED_QUANTITY}|-0+)$")
    return Check(
        f"(type({value}) == string ? {spelt} : (type({value}) == int || type({value}) == double) && {value} >= 0)",
        f"{field}: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi",
    )


def quantity(value: str) -> str:
    return f"quantity(string({value}))"


def label_key(key: str, field: str) -> Check:
    return Check(
        f"{matches(key, schema.QUALIFIED_NAME)} && {key}.indexOf('/') <= 253",
        f"{field}: '{{{key}}}' is not a valid key: an optional domain/, then up to 63 letters, digits, - _ or .",
    )


def labels(path: str, field: str) -> Rule:
    value = f"{path}[key]"
    return Each(
        "key",
        path,
        label_key("key", field),
        Check(
            f"type({value}) == string && {matches(value, schema.LABEL_VALUE)}",
            f"{field}[{{key}}]: must be a string of up to 63 letters, digits, - _ or .",
        ),
    )


def annotations(path: str, field: str) -> Rule:
    return Each(
        "key",
        path,
        Check(matches("key.lowerAscii()", schema.QUALIFIED_NAME), f"{field}: '{{key}}' is not a valid key"),
        Check(f"type({path}[key]) == string", f"{field}[{{key}}]: must be a string: put it in quotes"),
    )


def tolerations(path: str, field: str) -> Rule:
    return Each(
        "t",
        path,
        Check(
            "t.?key.orValue('') != '' || t.?operator.orValue('') == 'Exists'",
            f"{field}: operator must be Exists when key is empty",
        ),
        Check(
            "t.?operator.orValue('') != 'Exists' || t.?value.orValue('') == ''",
            f"{field}: value must be empty when operator is Exists",
        ),
        Check(
            "!has(t.tolerationSeconds) || t.?effect.orValue('') == 'NoExecute'",
            f"{field}: effect must be NoExecute when tolerationSeconds is set",
        ),
        When("t.?key.orValue('') != ''", label_key("t.key", field)),
    )


def condition_true(owner: str, condition: str) -> str:
    return f"{owner}.?status.?conditions.orValue([]).exists(c, c.type == '{condition}' && c.status == 'True')"


def same(path: str) -> str:
    """An update leaves the field at `path`, such as `spec.queueName`, as it was. It may be absent."""
    steps = "".join(f".?{step}" for step in path.split("."))
    return f"object{steps} == oldObject{steps}"
