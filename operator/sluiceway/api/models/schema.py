"""How a model says what the API server should check.

Limits ride along as annotations that decoding ignores: the API server has already enforced them.
"""

from typing import Annotated, Any

import msgspec

DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
DNS_SUBDOMAIN = rf"{DNS_LABEL}(\.{DNS_LABEL})*"
LABEL_NAME = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
QUALIFIED_NAME = f"^({DNS_SUBDOMAIN}/)?{LABEL_NAME}$"
LABEL_VALUE = f"^({LABEL_NAME})?$"
UNSIGNED_QUANTITY = r"([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?"
QUANTITY = f"^[+-]?{UNSIGNED_QUANTITY}$"

OPAQUE = {"x-kubernetes-preserve-unknown-fields": True, "x-kubernetes-map-type": "atomic"}


class Model(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True, gc=False):
    """Decoded JSON holds no cycles, so no model needs the garbage collector."""


def doc(description: str, **keywords: Any) -> msgspec.Meta:
    """A field's text in `kubectl explain`, and its OpenAPI keywords."""
    return msgspec.Meta(description=description, extra_json_schema=keywords)


def limits(**keywords: Any) -> msgspec.Meta:
    return msgspec.Meta(extra_json_schema=keywords)


def keyed(*keys: str) -> msgspec.Meta:
    """A list whose items are unique by these fields, and merged by them in a server-side apply."""
    return limits(**{"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": list(keys)})


def rule(expression: str, message: str, field: str | None = None) -> msgspec.Meta:
    """A CEL rule. `field` is the path below `self` that a refusal names."""
    entry = {"rule": expression, "message": message} | ({"fieldPath": field} if field else {})
    return limits(**{"x-kubernetes-validations": [entry]})


def unchanged(field: str) -> str:
    """CEL for an optional field that an update leaves alone. Comparing with `.?` would exceed the cost estimate."""
    return f"(has(self.{field}) ? has(oldSelf.{field}) && self.{field} == oldSelf.{field} : !has(oldSelf.{field}))"


def one_more(count: int | None) -> int:
    """A Count stops at its largest value, since a write beyond it would be refused every time."""
    return min((count or 0) + 1, LARGEST_INT32)


UNIQUE = limits(**{"x-kubernetes-list-type": "set"})
# One owner for the whole. Each field that has its own adds to managedFields, which every write parses many times.
ATOMIC = limits(**{"x-kubernetes-map-type": "atomic"})

LARGEST_INT32 = 2**31 - 1
Int32 = Annotated[int, limits(format="int32", minimum=-(2**31), maximum=LARGEST_INT32)]
Count = Annotated[Int32, limits(minimum=0)]
Time = Annotated[str, limits(format="date-time")]
Name = Annotated[str, limits(maxLength=253, pattern=f"^{DNS_SUBDOMAIN}$")]
ShortName = Annotated[str, limits(maxLength=63, pattern=f"^{DNS_LABEL}$")]
QualifiedName = Annotated[str, limits(maxLength=317, pattern=QUALIFIED_NAME)]
LabelValue = Annotated[str, limits(maxLength=63, pattern=LABEL_VALUE)]
Opaque = Annotated[dict[str, Any], limits(**OPAQUE)]

_Amount = Annotated[int | float | str, limits(pattern=QUANTITY, maxLength=64)]
# int-or-string would refuse an unquoted 0.5, so a quantity that people type has no schema type. A policy checks it.
Quantity = Annotated[_Amount, limits(**{"x-kubernetes-preserve-unknown-fields": True})]
ReportedQuantity = Annotated[_Amount, limits(**{"x-kubernetes-int-or-string": True})]
