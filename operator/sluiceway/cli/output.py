"""Printing: JSON and YAML for programs, and text that cannot command the terminal for people."""

import enum
import json
import unicodedata
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console


class Format(enum.StrEnum):
    JSON = "json"
    YAML = "yaml"


Output = Annotated[Format | None, typer.Option("--output", "-o", help="Print data, not text.")]


def plain(text: str) -> str:
    """Spell out control characters, such as escape, line breaks and those that turn the direction of writing."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if unicodedata.category(char) in _UNSAFE else char for char in text)


_UNSAFE = ("Cc", "Cf", "Cs", "Zl", "Zp")


def console() -> "Console":
    """It takes no string for markup. Into a pipe it does not wrap, so that a row stays one line for grep."""
    from rich.console import Console

    result = Console(markup=False, emoji=False, highlight=False)
    if not result.is_terminal:
        result.width = 10_000
    return result


def dump(value: object, form: Format) -> None:
    import msgspec
    import yaml

    data = msgspec.to_builtins(value)
    if form is Format.JSON:
        typer.echo(json.dumps(data, indent=2))
    else:
        typer.echo(yaml.safe_dump(json.loads(json.dumps(data)), sort_keys=False, explicit_start=True), nl=False)
