"""Builds the image, and makes the guest's system: `python -m e2e.node.build`.

Debian's packages are only unpacked, so that none of their scripts can start a container runtime on this machine.
"""

import hashlib
import subprocess
import tempfile
from pathlib import Path

from e2e.image import build as image
from sluiceway.sandbox import programs

CACHE = programs.cache_directory() / "node"
FILES = Path(__file__).parent / "files"
KUBELET = (f"kubernetes-node {programs.KUBERNETES_VERSION}.*",)

_HOST_PACKAGES = {"qemu-system-x86_64": "qemu-system-x86", "mke2fs": "e2fsprogs", "socat": "socat"}
_GUEST_PACKAGES = (
    "linux-image-cloud-amd64,containerd,runc,containernetworking-plugins,tinyproxy-bin,"
    "dash,coreutils,mount,kmod,iproute2"
)
SYSTEM = CACHE / f"system-{hashlib.sha256(_GUEST_PACKAGES.encode()).hexdigest()[:8]}"


def main():
    image.main()
    image.install(_HOST_PACKAGES)
    CACHE.mkdir(exist_ok=True)
    if not SYSTEM.exists():
        _make_system()


def _make_system():
    print("Unpacking the guest's system", flush=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        root = Path(folder) / "root"
        options = ["--variant=extract", f"--include={_GUEST_PACKAGES}"]
        subprocess.run(["mmdebstrap", *options, "bookworm", root], check=True)
        (modules,) = (root / "lib/modules").iterdir()
        subprocess.run(["chroot", root, "/sbin/depmod", modules.name], check=True)
        root.rename(SYSTEM)


if __name__ == "__main__":
    main()
