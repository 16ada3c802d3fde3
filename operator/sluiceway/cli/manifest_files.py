"""The files that `init` and `check` are given."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from sluiceway.kube.blocking import connection
from sluiceway.manifests import located

MOST_BYTES = 256 * 2**20

_SUFFIXES = (".yaml", ".yml", ".json")


def content(path: Path) -> bytes:
    """`-` is standard input. Raises Unreadable."""
    try:
        with contextlib.nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            found = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise located.Unreadable(0, error.strerror or str(error)) from error
    if len(found) > MOST_BYTES:
        raise located.Unreadable(0, f"larger than {MOST_BYTES // 2**20} MiB")
    return found


def expanded(paths: list[Path], *, recursive: bool) -> list[Path]:
    """With each directory's manifests in its place, as kubectl takes them. A file that is named twice counts once."""
    files = []
    for path in paths:
        if path.is_dir():
            inside = path.rglob("*") if recursive else path.iterdir()
            files += sorted(file for file in inside if file.suffix in _SUFFIXES and not file.is_dir())
        else:
            files.append(path)
    return list(dict.fromkeys(files))


@contextlib.contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except located.Unreadable as error:
        raise connection.Failure(f"{path}:{error.line}: {error}" if error.line else f"{path}: {error}") from error
