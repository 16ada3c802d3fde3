"""Saving every object of some CRDs, with whatever else the move deletes or changes."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

import yaml

from sluiceway.api import resources
from sluiceway.kube import client
from sluiceway.kube.blocking import connection
from sluiceway.migration import definitions, steps


def step(api: client.Client, path: Path, crds: Sequence[client.Object], others: Sequence[client.Object]) -> steps.Step:
    if path.exists():
        raise connection.Failure(f"{path} exists, and may be the only backup from before a move: name another file")

    async def save() -> None:
        with creating(path) as file:
            yaml.dump_all([*crds, *others], file, yaml.CSafeDumper, explicit_start=True)
            for crd in crds:
                if definitions.resource_of(crd) == resources.QUESTIONS:  # only its asker could create one again
                    continue
                async for page in api.pages(definitions.resource_of(crd)):
                    yaml.dump_all(page, file, yaml.CSafeDumper, explicit_start=True)

    return steps.Step(f"Back up {len(crds)} CRDs, their objects, and all that the next steps change, to {path}", save)


@contextlib.contextmanager
def creating(path: Path) -> Iterator[TextIO]:
    """A new file, which is on the disk when the block ends."""
    try:
        path.touch(0o600, exist_ok=False)  # pod templates can hold secrets
        with path.open("w", encoding="utf-8") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise connection.Failure(f"cannot write {path}: {error.strerror}") from error
