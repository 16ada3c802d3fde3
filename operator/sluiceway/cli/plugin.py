"""`kubectl sluiceway`. kubectl finds both programs on the PATH by their names."""

import contextlib
import os
import shlex
import sys

import typer

from sluiceway.cli.main import app

_NAME = "kubectl sluiceway"
_TAKE_A_VALUE = ("-n", "--namespace", "--context", "--kubeconfig", "-o", "--output")


def main() -> None:
    app(command_first(sys.argv[1:]), prog_name=_NAME)


def complete() -> None:
    """Print the candidates for the last word, and then whether the shell may add file names."""
    *words, last = sys.argv[1:] or [""]
    line = ["sluiceway", *command_first(words), last]
    os.environ.update(_SLUICEWAY_COMPLETE="complete_bash", COMP_WORDS=shlex.join(line), COMP_CWORD=str(len(line) - 1))
    with contextlib.suppress(SystemExit):
        app([], prog_name="sluiceway")
    typer.echo(":0" if words[-1:] in (["-f"], ["--filename"], ["--kubeconfig"], ["--config"]) else ":4")


def command_first(words: list[str]) -> list[str]:
    """kubectl takes its flags before the command as well as after it."""
    for index, word in enumerate(words):
        if not word.startswith("-") and (index == 0 or words[index - 1] not in _TAKE_A_VALUE):
            return [word, *words[:index], *words[index + 1 :]]
    return words
