"""One JSON object per line: a fixed message, with the variables in fields."""

import logging

from pythonjsonlogger import core, json

_KOPF_EXTRAS = ("settings", "k8s_skip")  # not meant for logs, and not serialisable


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(
        json.JsonFormatter(
            "%(levelname)s %(name)s %(message)s",
            rename_fields={"levelname": "level", "name": "logger"},
            reserved_attrs=[*core.RESERVED_ATTRS, *_KOPF_EXTRAS],
            timestamp="time",
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(capture=True)
    logging.getLogger("sluiceway").setLevel(level.upper())
