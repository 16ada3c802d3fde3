"""A Pod that is deleted while it starts does not sit out its grace period."""

import os
import signal
import subprocess
import sys

import pytest

KUBECONFIG = """
current-context: none
contexts: [{name: none, context: {cluster: none, user: none}}]
clusters: [{name: none, cluster: {server: "https://127.0.0.1:1"}}]
users: [{name: none, user: {token: none}}]
"""


def as_a_first_process():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


@pytest.mark.parametrize("command", ["run", "serve-history --database=history.db", "serve-page --plain-http"])
def test_a_server_that_is_still_reading_its_configuration_exits_on_sigterm(command, tmp_path):
    (tmp_path / "kubeconfig").write_text(KUBECONFIG)
    os.mkfifo(tmp_path / "pipe")
    program = [sys.executable, "-m", "sluiceway", *command.split(), "--kubeconfig=kubeconfig", "--config=pipe"]
    with subprocess.Popen(program, cwd=tmp_path, preexec_fn=as_a_first_process) as process:  # noqa: PLW1509
        try:
            # The shell can open the pipe only once the command has, and holds it open until the signal is sent.
            subprocess.run(["sh", "-c", f"kill -TERM {process.pid} 3>pipe"], cwd=tmp_path, timeout=60, check=True)
            assert process.wait(60) == 0
        finally:
            process.kill()
