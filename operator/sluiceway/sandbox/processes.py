"""Child processes that cannot outlive this one."""

import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sluiceway.kube.blocking import connection
from sluiceway.sandbox.errors import SandboxError

# The warden leads the children's process group and reads a pipe that only this process holds open.
# The kernel closes that pipe however this process ends, SIGKILL included.
_WARDEN = 'trap "" HUP INT TERM; read _; rm -rf -- "$@"; kill -KILL 0'


@dataclass(eq=False)
class Process:
    name: str
    popen: subprocess.Popen[bytes]
    log: Path
    stopped: bool = False

    @property
    def pid(self) -> int:
        return self.popen.pid

    def stop(self, how: signal.Signals = signal.SIGTERM, grace: float = 15) -> int:
        """Send a signal, kill the process if it is still there after `grace` seconds, and return its exit status."""
        self.stopped = True
        self.popen.send_signal(how)
        try:
            return self.popen.wait(grace)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            return self.popen.wait()

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def check(self) -> None:
        if not self.stopped and (status := self.popen.poll()) is not None:
            raise SandboxError(f"{self.name} exited with status {status}. {self.last_words()}")

    def last_words(self) -> str:
        lines = self.log.read_text(errors="replace").splitlines()[-10:]
        return "\n  ".join([f"The end of {self.log}:", *lines])


class Group:
    """Processes that end together. Their `leftovers` are then removed."""

    def __init__(self, logs: Path, leftovers: Sequence[Path] = ()) -> None:
        self.logs = logs
        self._members: list[Process] = []
        self._warden = subprocess.Popen(
            ["/bin/sh", "-c", _WARDEN, "sluiceway-warden", *leftovers],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    def spawn(
        self, name: str, command: Sequence[str | Path], *, cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> Process:
        """Start a process that writes to `name`.log. A process started again under its name continues that log."""
        self.logs.mkdir(parents=True, exist_ok=True)
        log = self.logs / f"{name}.log"
        with log.open("ab" if any(member.name == name for member in self._members) else "wb") as output:
            popen = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                process_group=self._warden.pid,
            )
        self._members.append(process := Process(name, popen, log))
        return process

    def running(self) -> dict[str, Process]:
        return {member.name: member for member in self._members if member.popen.poll() is None}

    def check(self) -> None:
        """Raise if a process has ended without being asked to."""
        for member in self._members:
            member.check()

    def wait_until(self, condition: Callable[[], object], what: str, timeout: float = 120) -> None:
        """Wait for `condition`, giving up at once if a process ends. A refused connection counts as "not yet"."""
        deadline, problem = time.monotonic() + timeout, ""
        while time.monotonic() < deadline:
            self.check()
            try:
                if condition():
                    return
            except (OSError, connection.Failure) as error:
                problem = f" Last error: {error}."
            time.sleep(0.1)
        raise SandboxError(f"Gave up waiting for {what} after {timeout:.0f} s.{problem} The logs are in {self.logs}.")

    def close(self) -> None:
        for member in reversed(self._members):
            member.kill()
        if self._warden.returncode is None:
            self._warden.communicate()
