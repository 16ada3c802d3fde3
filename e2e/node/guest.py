"""An emulated machine that runs containerd and a kubelet.

Its network exists only inside QEMU, and has two openings, both on this machine's loopback: from the `kubernetes`
Service's address to the API server, and from a port here to a proxy in the guest.
"""

import ipaddress
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from e2e.image import build as image_build
from e2e.node import build, images
from sluiceway.kube import certificates
from sluiceway.sandbox import loopback, programs

NAME = "guest"
NETWORK = ipaddress.ip_network("10.96.0.0/16")
SERVICE_RANGE = "10.96.0.0/24"
API_SERVER = "10.96.0.1"
ADDRESS = "10.96.1.1"
_PODS = {"rangeStart": "10.96.3.1", "rangeEnd": "10.96.3.254"}  # QEMU keeps 10.96.2.x for itself
_PROXY_PORT = 8888


def boot(plane):
    """Return the loopback port of the guest's proxy. The console goes to guest.log."""
    proxy_port = loopback.claim_port()
    network = [
        "user",
        "id=net",
        "restrict=on",
        "ipv6=off",
        f"net={NETWORK}",
        f"guestfwd=tcp:{API_SERVER}:443-cmd:socat -lf/dev/null STDIO TCP:{loopback.HOST}:{plane.port}",
        f"hostfwd=tcp:{loopback.HOST}:{proxy_port}-{ADDRESS}:{_PROXY_PORT}",
    ]
    kernel_options = [
        "root=/dev/nvme0n1 rootwait rw init=/init console=ttyS0 quiet panic=-1 apparmor=0",
        "mitigations=off norandmaps highres=off preempt=none init_on_alloc=0",  # less to emulate
        f"NODE_ADDRESS={ADDRESS}/{NETWORK.prefixlen}",
    ]
    (kernel,) = (build.SYSTEM / "boot").glob("vmlinuz-*")
    plane.spawn(
        "guest",
        "qemu-system-x86_64",
        *("-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-serial", "stdio"),
        *("-accel", "tcg,tb-size=1024", "-cpu", "Nehalem", "-m", "3G"),
        *("-kernel", kernel, "-append", " ".join(kernel_options)),
        *("-drive", f"id=disk,if=none,format=raw,cache=unsafe,file={_make_disk(plane)}"),
        *("-device", "nvme,drive=disk,serial=root"),
        *("-netdev", ",".join(network), "-device", "virtio-net-pci,netdev=net,romfile="),
    )
    return proxy_port


def _make_disk(plane):
    image = image_build.unpacked("current")
    disk = plane.state / "guest.ext4"
    with tempfile.TemporaryDirectory(dir=build.CACHE) as folder:
        root = Path(folder) / "root"
        subprocess.run(["cp", "--archive", "--link", build.SYSTEM, root], check=True)
        subprocess.run(["cp", "--archive", "--link", image.root, root / "image"], check=True)
        (root / "image").chmod(0o755)
        (root / "images.tar").write_bytes(images.archive(image.config))
        shutil.copy(programs.fetch(build.KUBELET) / "kubelet", root / "usr/bin")
        shutil.copy(build.FILES / "init", root)
        for name in ("containerd.toml", "kubelet.yaml"):
            shutil.copy(build.FILES / name, root / "etc")
        (root / "etc/cni").mkdir(exist_ok=True)
        for name, content in _configuration(plane.credentials.authority).items():
            (root / "etc" / name).write_text(content)
        subprocess.run(["mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", root, disk, "8G"], check=True)
    return disk


def _configuration(authority):
    """The files of /etc that hold a key or an address."""
    server = certificates.server(authority, [ADDRESS])
    client = certificates.client(authority, f"system:node:{NAME}", ["system:nodes"])
    cluster = {"server": f"https://{API_SERVER}", "certificate-authority": "/etc/ca.crt"}
    user = {"client-certificate": "/etc/kubelet-client.pem", "client-key": "/etc/kubelet-client.pem"}
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": NAME,
        "contexts": [{"name": NAME, "context": {"cluster": NAME, "user": NAME}}],
        "clusters": [{"name": NAME, "cluster": cluster}],
        "users": [{"name": NAME, "user": user}],
    }
    addresses = {"type": "host-local", "ranges": [[{"subnet": str(NETWORK), "gateway": ADDRESS, **_PODS}]]}
    bridge = {"cniVersion": "0.4.0", "name": "pods", "type": "bridge", "bridge": "cni0", "ipam": addresses}
    return {
        "ca.crt": authority.cert.decode(),
        "kubelet-server.pem": (server.cert + server.key).decode(),
        "kubelet-client.pem": (client.cert + client.key).decode(),
        "kubelet.kubeconfig": yaml.safe_dump(kubeconfig),
        "cni/pods.conf": json.dumps(bridge),
        "tinyproxy.conf": f"Port {_PROXY_PORT}\nTimeout 3600\nMaxClients 200\nLogLevel Warning\n",
    }
