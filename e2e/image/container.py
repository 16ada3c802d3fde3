"""A Pod of the built image, under bubblewrap: its own network, a read-only root, the image's user, and PID 1."""

import os
import shutil
import signal
from pathlib import Path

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

    @property
    def pid(self):
        return int(Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text())

    def _api_server(self):
        return API_SERVER, 443

    def _start(self, environment):
        image = build.unpacked(build.RELEASED if self.spec["image"].endswith(build.RELEASED) else "current")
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
        variables = dict(each.split("=", 1) for each in image.config["Env"]) | {"HOME": "/", "HOSTNAME": self.name}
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
