"""`sluiceway check-config`."""

from pathlib import Path
from typing import Annotated

import typer


def check_config(file: Annotated[Path, typer.Argument(help="A Configuration file.")]) -> None:
    """Check a Configuration file, and name the settings in it that have no effect or that the chart refuses."""
    from sluiceway.api import config
    from sluiceway.controller import configuration
    from sluiceway.migration import chart_values

    try:
        loaded, warnings = configuration.load(file)
        written = config.read_file(file, config.document)
    except config.ConfigError as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(1) from error
    warnings += [f"the chart refuses {each}" for each in chart_values.objections(written, loaded)]
    typer.echo("\n".join([*(f"warning: {warning}" for warning in warnings), f"{file} is valid"]))
