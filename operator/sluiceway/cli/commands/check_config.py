"""`sluiceway check-config`."""

from pathlib import Path
from typing import Annotated

import typer


def check_config(file: Annotated[Path, typer.Argument(help="A Configuration file.")]) -> None:
    """Check a Configuration file, and name the settings in it that have no effect."""
    from sluiceway.api import config
    from sluiceway.jobs import settings
    from sluiceway.metrics import collector

    try:
        loaded, warnings = config.load(file)
        settings.read(loaded)
        collector.check(loaded)
    except (config.ConfigError, settings.InvalidKind) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(1) from error
    typer.echo("\n".join([*(f"warning: {warning}" for warning in warnings), f"{file} is valid"]))
