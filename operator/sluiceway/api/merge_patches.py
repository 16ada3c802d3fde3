"""JSON merge patches (RFC 7386)."""

from typing import Any


def between(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """The smallest patch from one to the other."""
    patch: dict[str, Any] = {key: None for key in old if key not in new}
    for key, value in new.items():
        before = old.get(key)
        if value != before:
            both_maps = isinstance(value, dict) and isinstance(before, dict)
            patch[key] = between(old[key], value) if both_maps else value
    return patch
