"""One JSON object per line: a fixed message, with the variables in fields."""

import logging

from pythonjsonlogger import json


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    renamed = {"levelname": "level", "name": "logger"}
    handler.setFormatter(
        json.JsonFormatter("%(levelname)s %(name)s %(message)s", rename_fields=renamed, timestamp="time")
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(capture=True)
    # Kopf stays at WARNING: at INFO it logs every event.
    logging.getLogger("sluiceway").setLevel(level.upper())
