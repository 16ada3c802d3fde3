"""For kinds whose templates cannot be edited: what an admission adds, kept beside the template that it is for."""

from typing import Any

from sluiceway.jobs import objects
from sluiceway.jobs.objects import Object

FIELDS: dict[str, objects.Path] = {
    "labels": ("metadata", "labels"),
    "annotations": ("metadata", "annotations"),
    "nodeSelector": ("spec", "nodeSelector"),
    "tolerations": ("spec", "tolerations"),
    "schedulingGates": ("spec", "schedulingGates"),
}


def applied(template: Object, overlay: Object) -> Object:
    """A copy of the template with the overlay's entries added."""
    result = objects.copy(template)
    for name, at in FIELDS.items():
        if added := overlay.get(name):
            objects.put(result, at, joined(objects.get(result, at), objects.copy(added)))
    return result


def joined(present: Any, added: Object | list[Object]) -> Object | list[Object]:
    return {**(present or {}), **added} if isinstance(added, dict) else [*(present or ()), *added]


def between(base: Object, template: Object) -> Object:
    """The overlay that gives the base all that the template has."""
    overlay = {name: lacking(objects.get(base, at), objects.get(template, at)) for name, at in FIELDS.items()}
    return {name: entries for name, entries in overlay.items() if entries}


def lacking(present: Object | list[Object] | None, wanted: Object | list[Object] | None) -> Object | list[Object]:
    """The entries of a map or a list that are wanted and not present."""
    if isinstance(wanted, dict):
        return {key: value for key, value in wanted.items() if objects.get(present, (key,)) != value}
    known = set(map(objects.canonical, present or ()))
    return [each for each in wanted or () if objects.canonical(each) not in known]


def without_fields(template: Object) -> Object:
    """What no admission changes."""
    parts = {part: dict(template.get(part) or {}) for part in ("metadata", "spec")}
    for part, name in FIELDS.values():
        parts[str(part)].pop(name, None)
    return parts
