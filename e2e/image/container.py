"""A Pod of the built image, under bubblewrap: its own network, a read-only root, the image's user, and PID 1."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import sluiceway
from e2e.image import build
from e2e.support import containers

API_SERVER = "10.96.0.1"  # these addresses exist only in the test's own network namespace
POD_RANGE = "10.244.0.0/24"

# Runs in the Pod's new network namespace, and joins it to the test's.
_WIRING = """
ip link add name eth0 type veth peer name "$LINK" netns $PPID
nsenter --net=/proc/$PPID/ns/net sh -ec "ip link set $LINK up; ip route add $IP dev $LINK"
ip link set lo up; ip link set eth0 up; ip address add "$IP/32" dev eth0; ip route add default dev eth0
exec "$@"
"""


class Container(containers.Container):
    def stop(self):
        """The signal goes to the container's PID 1, and bubblewrap passes its exit status on."""
        os.kill(self.pid, signal.SIGTERM)
        self.process.stopped = True
        return self.process.popen.wait(self._pod["spec"]["terminationGracePeriodSeconds"])

    def execute(self, *command, stdin=b""):
        """As `kubectl exec` does. Returns what it prints."""
        environment = Path(f"/proc/{self.pid}/environ").read_text().rstrip("\0").split("\0")
        user, group = self._image.config["User"].split(":")
        inside = [f"--target={self.pid}", "--mount", "--net", "--pid", "--root", "--wd", f"-S{user}", f"-G{group}"]
        entering = ["nsenter", *inside, "/usr/bin/env", "--ignore-environment", *environment]
        result = subprocess.run([*entering, *command], input=stdin, capture_output=True, check=False, timeout=120)
        assert result.returncode == 0, result.stderr.decode()
        return result.stdout

    @property
    def version(self):
        """The image's tag, which is the chart's version unless a value says otherwise."""
        return self.spec["image"].rpartition(":")[2]

    @property
    def pid(self):
        return int(Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text())

    @property
    def _image(self):
        return build.unpacked("current" if self.version == sluiceway.__version__ else build.RELEASES[self.version])

    def _api_server(self):
        return API_SERVER, 443

    def _start(self, environment):
        image = self._image
        assert self.spec["securityContext"]["readOnlyRootFilesystem"]
        image.root.chmod(0o755)
        options = ["--ro-bind", image.root, "/", "--proc", "/proc", "--dev", "/dev", "--chdir", "/"]
        options += ["--unshare-pid", "--as-pid-1", "--unshare-ipc", "--unshare-uts", "--hostname", self.name]
        for mount in self.spec["volumeMounts"]:
            source = self._root / mount["mountPath"].lstrip("/")
            source.chmod(0o777)
            target = mount["mountPath"].replace("/var/run/", "/run/")  # a link, which would lead out of the image
            image.root.joinpath(target.lstrip("/")).mkdir(parents=True, exist_ok=True)
            options += ["--ro-bind" if mount.get("readOnly") else "--bind", source, target]
        variables = dict(variable.split("=", 1) for variable in image.config["Env"]) | {
            "HOME": "/",
            "HOSTNAME": self.name,
        }
        options.append("--clearenv")
        for name, value in (variables | environment).items():
            options += ["--setenv", name, value]
        user, group = image.config["User"].split(":")
        as_the_user = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", "--inh-caps=-all"]
        command = [*self.spec["command"], *self.spec["args"]]
        return self._plane.processes.spawn(
            self.name,
            ["unshare", "--net", "sh", "-ec", _WIRING, "sh", shutil.which("bwrap"), *options, *as_the_user, *command],
            env={"PATH": os.environ["PATH"], "IP": self.ip, "LINK": f"pod{self.ip.rpartition('.')[2]}"},
        )
