"""Running the `sluiceway` command as a user would."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading

from e2e.support import waiting

PROGRAM = (sys.executable, "-m", "sluiceway")


def environment(kubeconfig):
    return {key: value for key, value in os.environ.items() if key != "FORCE_COLOR"} | {"KUBECONFIG": str(kubeconfig)}


def run(kubeconfig, *arguments, stdin=None, status=0):
    options = {"env": environment(kubeconfig), "capture_output": True, "text": True, "timeout": 120}
    result = subprocess.run([*PROGRAM, *map(str, arguments)], input=stdin, check=False, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def data(kubeconfig, *arguments, **options):
    return json.loads(run(kubeconfig, *arguments, "-o", "json", **options).stdout)


@contextlib.contextmanager
def running(kubeconfig, *arguments):
    """Yields a function that returns its next line. Ctrl-C must then end it cleanly."""
    lines = queue.SimpleQueue()
    with subprocess.Popen(
        [*PROGRAM, *arguments],
        env=environment(kubeconfig),
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509  # a shell's & ignores it
    ) as process:
        reader = threading.Thread(target=lambda: [lines.put(line.rstrip("\n")) for line in process.stdout])
        reader.start()
        try:
            yield lambda: lines.get(timeout=waiting.TIMEOUT)
            process.send_signal(signal.SIGINT)
            assert process.wait(waiting.TIMEOUT) == 0
        finally:
            process.kill()
            reader.join()
