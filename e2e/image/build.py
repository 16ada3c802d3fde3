"""Builds the Dockerfile with no container engine and no image registry: `python -m e2e.image.build`.

The base is Debian's Python, made by mmdebstrap. It, buildah's layers and the unpacked images stay in the user's cache.
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from sluiceway.sandbox import programs

ROOT = Path(__file__).parents[2]
CACHE = programs.cache_directory() / "image"
RELEASES = {"0.1.0": "de9f018", "0.2.0": "8fac201"}  # by version, the commit

_BASE = "localhost/debian-python"
_DEBIAN_PACKAGES = {"mmdebstrap": "mmdebstrap", "buildah": "buildah", "bwrap": "bubblewrap", "ip": "iproute2"}


class Image(NamedTuple):
    root: Path
    config: dict  # User, Env and so on, as a container runtime reads them


def unpacked(tag):
    return Image(CACHE / tag / "root", json.loads((CACHE / tag / "config.json").read_text()))


def source_of(version):
    return CACHE / f"source-{RELEASES[version]}"


def main():
    if os.geteuid() != 0:
        raise SystemExit("Building the image needs root, for mmdebstrap and buildah: run `sudo make e2e-image`.")
    install(_DEBIAN_PACKAGES)
    CACHE.mkdir(parents=True, exist_ok=True)
    if _BASE not in _buildah("images", "--format={{.Name}}"):
        _make_base()
    for version, commit in RELEASES.items():
        if not (CACHE / commit / "config.json").exists():
            _build_release(source_of(version), commit)
    _build(ROOT, "current")


def _build_release(source, commit):
    source.mkdir(exist_ok=True)
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-xC", source], input=archive, check=True)
    _build(source, commit)


def install(packages):
    """`packages` has Debian's package for each program."""
    if missing := [package for program, package in packages.items() if not shutil.which(program)]:
        if not shutil.which("apt-get"):
            raise SystemExit(f"Install {', '.join(missing)} first.")
        subprocess.run(["apt-get", "update"], check=True)
        subprocess.run(["apt-get", "install", "--yes", "--no-install-recommends", *missing], check=True)


def _make_base():
    print("Making the base image", flush=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        archive = f"{folder}/base.tar"
        # The default base has libstdc++ too. The wheels of CEL and RE2 need it.
        packages = "--include=python3-venv,python3-pip,python-is-python3,ca-certificates,libstdc++6"
        subprocess.run(["mmdebstrap", "--variant=essential", packages, "bookworm", archive], check=True)
        container = _buildah("from", "scratch")
        _buildah("add", container, archive, "/")
        _buildah("config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", container)
        _buildah("commit", "--rm", container, _BASE)


def _build(source, tag):
    print(f"Building the image from {source}", flush=True)
    name, folder = f"localhost/sluiceway:{tag}", CACHE / tag
    shutil.rmtree(folder, ignore_errors=True)
    _buildah(
        "build",
        "--isolation=chroot",
        "--layers",
        "--pull-never",
        "--volume=/etc/ssl/certs:/etc/ssl/certs:ro",  # pip trusts what this machine trusts
        f"--build-arg=PYTHON_IMAGE={_BASE}",
        f"--tag={name}",
        f"--output=type=local,dest={folder / 'root'}",
        source,
    )
    (folder / "config.json").write_text(json.dumps(json.loads(_buildah("inspect", name))["OCIv1"]["config"]))


def _buildah(*arguments):
    storage = [f"--root={CACHE / 'layers'}", f"--runroot={CACHE / 'run'}"]
    result = subprocess.run(["buildah", *storage, *arguments], stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        raise SystemExit(f"{result.stdout}\nbuildah {arguments[0]} failed.")
    return result.stdout.strip()


if __name__ == "__main__":
    main()
