"""Following a guide word for word: its `sh` blocks run in one shell, and must print what its `text` blocks show."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from e2e.support import commands, waiting
from sluiceway.sandbox import programs

DOCS = Path(__file__).parents[2] / "docs"
_END_OF_BLOCK = "--- end of block ---"


def blocks(page):
    """Each as (language, text)."""
    return re.findall(r"^```(sh|text)\n(.*?)^```$", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


@contextlib.contextmanager
def sandbox(command, cwd, **options):
    """Runs a command that starts a sandbox in the folder `.sandbox`."""
    with subprocess.Popen(command, cwd=cwd, **options) as process:
        try:
            waiting.wait_for(lambda: process.poll() is not None or (cwd / ".sandbox/kubeconfig").exists(), timeout=300)
            assert process.poll() is None
            yield
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait(waiting.TIMEOUT)


def shell(script, kubeconfig, directory):
    path = os.pathsep.join([str(programs.kubectl().parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    more = {"PATH": path, "NO_PROXY": "*", "KUBECACHEDIR": str(directory / "kubectl-cache")}
    result = subprocess.run(
        ["/bin/bash", "-euo", "pipefail", "-c", script],
        cwd=directory,
        env=commands.environment(kubeconfig) | more,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=400,
        check=False,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def follow(page, kubeconfig, directory, which=slice(None)):
    """`which` leaves out the blocks that the test stands in for, such as one that starts a sandbox."""
    found = blocks(page)[which]
    script = "".join(f"{text}echo '{_END_OF_BLOCK}'\n" for language, text in found if language == "sh")
    outputs = iter(shell(script, kubeconfig, directory).split(_END_OF_BLOCK))
    printed = ""
    for language, text in found:
        if language == "sh":
            printed = next(outputs)
        else:
            assert not [line for line in text.splitlines() if line != "..." and line not in printed], printed
