"""Printing: JSON and YAML for programs, and text that cannot command the terminal for people."""

import enum
import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from sluiceway.api import printable

if TYPE_CHECKING:
    from rich.console import Console, RenderableType
    from rich.text import Text


class Format(enum.StrEnum):
    JSON = "json"
    YAML = "yaml"


def without_equals_sign(value: str | None) -> str | None:
    """kubectl takes -n=team and -o=json."""
    return value and value.removeprefix("=")


def _format(value: str) -> Format:
    if (name := value.removeprefix("=")) not in tuple(Format):
        raise typer.BadParameter("must be json or yaml")
    return Format(name)


Output = Annotated[
    Format | None,
    typer.Option(
        "--output",
        "-o",
        help="Print data, not text.",
        metavar="json|yaml",
        parser=_format,
        autocompletion=lambda: list(Format),
    ),
]
Estimates = Annotated[bool, typer.Option("--estimate/--no-estimate", help="Run the queues forward to estimate starts.")]


def console() -> "Console":
    """It takes no string for markup. Into a pipe it does not wrap, so that a row stays one line for grep."""
    from rich.console import Console

    result = Console(markup=False, emoji=False, highlight=False)
    if not result.is_terminal:
        result.width = 10_000
    return result


def text(content: str, style: str = "") -> "Text":
    """For anything that a user of the cluster could have written."""
    from rich.text import Text

    return Text(printable.plain(content), style)


def show(*parts: "RenderableType") -> None:
    """Without the spaces that pad a table's last column."""
    target = console()
    with target.capture() as captured:
        target.print(*parts)
    typer.echo("\n".join(line.rstrip(" ") for line in captured.get().splitlines()), color=target.is_terminal)


def notes(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        typer.echo(f"note: {printable.plain(sentence)}", err=True)


def dump(value: object, form: Format) -> None:
    import msgspec
    import yaml

    data = msgspec.json.decode(msgspec.json.encode(value))  # plain lists, and no object twice
    if form is Format.JSON:
        typer.echo(json.dumps(data, indent=2))
    else:
        typer.echo(yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, explicit_start=True), nl=False)
