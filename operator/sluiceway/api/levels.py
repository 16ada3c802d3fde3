"""The short names by which people know a Topology's levels."""

import re
from collections.abc import Collection

from sluiceway.api import names


def short_name(label: str) -> str:
    """The label's last word: `rack` for cloud.provider.com/topology-rack."""
    return "node" if label == names.HOSTNAME else re.split(r"[-_./]", label)[-1].lower()


def find(word: str, labels: Collection[str]) -> str:
    """The level that has this label or short name. Raises ValueError, with the rest of a sentence about the word."""
    if word in labels:
        return word
    wanted = "node" if word.lower() in ("host", "hostname") else word.lower()
    found = sorted(label for label in labels if wanted in (label.lower(), short_name(label)))
    if len(found) > 1:
        raise ValueError(f"could be {' or '.join(found)}; write the whole label")
    if not found:
        known = f"the levels are {', '.join(sorted(labels))}" if labels else "there is no Topology"
        raise ValueError(f"is not a topology level: {known}")
    return found[0]
