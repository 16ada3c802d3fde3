"""The cases of e2e/conformance, with what Sluiceway is expected to do in each."""

from pathlib import Path

import yaml

DATA = Path(__file__).parents[1] / "conformance"
PATHS = sorted(DATA.glob("cases/*/*.yaml"))
DIFFERENCES = yaml.safe_load((DATA / "differences.yaml").read_text()) or {}


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


def recorded(path):
    return yaml.load(path.read_text(), yaml.CSafeLoader)


def expected(path):
    """The recording, with its listed difference put in."""
    case = recorded(path)
    if known := DIFFERENCES.get(name_of(path)):
        case["steps"][known["step"] - 1]["expect"] |= known["instead"]
    return case


def departures(wanted, seen):
    """Each value that is not as wanted, as text. A list allows any of its values; None and 0 mean absent."""
    lines = []
    for key in sorted(wanted.keys() | seen.keys()):
        value = wanted.get(key)
        allowed = value if isinstance(value, list) else [str(value) if value else None]
        if seen.get(key) not in allowed:
            lines.append(f"{key}\n  expected {value}\n  got      {seen.get(key)}")
    return "\n".join(lines)
