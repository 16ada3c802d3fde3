"""Fetches the real Kubernetes programs from conda-forge, once for each user."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import sys
from pathlib import Path

from sluiceway.sandbox.errors import SandboxError

KUBERNETES_VERSION = os.environ.get("SLUICEWAY_KUBERNETES") or "1.34"
KUBERNETES = (
    f"kubernetes-server {KUBERNETES_VERSION}.*",
    f"kubernetes-client {KUBERNETES_VERSION}.*",
    "etcd >=3.4.16,<4",
)
HELM_3 = ("kubernetes-helm 3.*",)
HELM_4 = ("kubernetes-helm 4.*",)
POSTGRESQL = ("postgresql 17.*",)
PROMETHEUS = ("prometheus >=2.34",)


def cache_directory() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "sluiceway"


def fetch(packages: tuple[str, ...], cache: Path | None = None) -> Path:
    """Return the directory that holds these packages' programs, downloading them the first time."""
    name = packages[0].split()[0]
    prefix = (cache or cache_directory()) / f"{name}-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}"
    complete = prefix / ".complete"
    if not complete.exists():
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with prefix.with_suffix(".lock").open("w") as lock:
            _say(f"Fetching {', '.join(packages)} from conda-forge into {prefix}")
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():  # Whoever held the lock may have done it.
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_install(packages, prefix))
                complete.touch()
    return prefix / "bin"


def kubectl() -> Path:
    return fetch(KUBERNETES) / "kubectl"


async def _install(packages: tuple[str, ...], prefix: Path) -> None:
    try:
        import rattler
    except ImportError:
        raise SandboxError("py-rattler is missing. Install Sluiceway with its `sandbox` extra.") from None

    try:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=prefix.parent / "index", show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        # rattler compares each download with the checksum in its record, if the record has one.
        if unchecked := [record.file_name for record in records if not record.sha256]:
            raise ValueError(f"no SHA-256 checksum is published for {', '.join(unchecked)}")
        _say(f"Downloading and checking {len(records)} packages, {sum(r.size or 0 for r in records) / 1e6:.0f} MB")
        await rattler.install(records, prefix, cache_dir=prefix.parent / "packages", execute_link_scripts=False)
    except Exception as error:  # rattler's errors have no common base.
        raise SandboxError(f"Could not fetch {', '.join(packages)} from conda-forge: {error}") from error


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
