"""The directory that a person gives `sluiceway sandbox`: one sandbox at a time, and none of their files overwritten."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from sluiceway.sandbox import credentials, processes
from sluiceway.sandbox.errors import SandboxError


@contextlib.contextmanager
def claimed(directory: Path) -> Iterator[Path]:
    """Yield the path for the kubeconfig, which is absent now and is removed again however this process ends."""
    kubeconfig = directory / "kubeconfig"
    with contextlib.ExitStack() as stack:
        directory.mkdir(parents=True, exist_ok=True)
        stack.callback(os.close, lock := os.open(directory, os.O_RDONLY))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SandboxError(f"Another sandbox is running in {directory}. Choose another --dir.") from None
        if kubeconfig.exists() and not kubeconfig.read_bytes().startswith(credentials.KUBECONFIG_HEADER):
            raise SandboxError(f"{kubeconfig} exists and is not a sandbox's. Move it, or choose another --dir.")
        kubeconfig.unlink(missing_ok=True)
        stack.callback(processes.Group(directory, leftovers=[kubeconfig]).close)
        yield kubeconfig
