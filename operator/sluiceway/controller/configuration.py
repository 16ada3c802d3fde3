"""Every check that a Configuration must pass for the operator to start. Whatever judges one asks here."""

from pathlib import Path

from sluiceway.api import config
from sluiceway.jobs import settings
from sluiceway.metrics import collector


def load(path: Path) -> tuple[config.Configuration, list[str]]:
    """The configuration and its warnings. Raises ConfigError."""
    return config.read_file(path, parse)


def parse(content: bytes) -> tuple[config.Configuration, list[str]]:
    """Raises ValueError."""
    loaded, warnings = config.parse(content)
    settings.read(loaded)
    collector.check(loaded)
    return loaded, warnings
