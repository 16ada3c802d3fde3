"""The guest's images: the operator's, the one of the guide's Job, and the Pods' pause image.

Under emulation, containerd would take minutes to hash and unpack the built image. So all three get that image's
configuration and a first layer that is empty, and files/init puts the files that were unpacked here in its place.
"""

import hashlib
import io
import json
import tarfile

import sluiceway
from e2e.node import build


def archive(config):
    """What `docker save` would write. `config` is the built image's."""
    empty = _tar({})
    program = _tar({"train.py": (build.FILES / "train.py").read_bytes()})
    images = {
        f"sluiceway:{sluiceway.__version__}": (config, [empty]),
        "example.com/train:1": (config, [empty, program]),
        "localhost/pause:1": (config | {"Entrypoint": ["sleep", "infinity"], "Cmd": []}, [empty]),
    }
    blobs = [empty, program]
    manifest = []
    for name, (settings, layers) in images.items():
        digests = [_digest(layer) for layer in layers]
        rootfs = {"type": "layers", "diff_ids": [f"sha256:{digest}" for digest in digests]}
        description = json.dumps(
            {"os": "linux", "architecture": "amd64", "config": settings, "rootfs": rootfs}
        ).encode()
        blobs.append(description)
        manifest.append({"RepoTags": [name], "Config": _digest(description), "Layers": digests})
    return _tar({_digest(blob): blob for blob in blobs} | {"manifest.json": json.dumps(manifest).encode()})


def _digest(content):
    return hashlib.sha256(content).hexdigest()


def _tar(files):
    written = io.BytesIO()
    with tarfile.open(fileobj=written, mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return written.getvalue()
