import pytest
import typer
from typer.testing import CliRunner

from sluiceway.cli import main


@pytest.mark.parametrize("command", ["", *typer.main.get_command(main.app).commands])
def test_no_switch_seems_to_take_a_value(command):
    shown = CliRunner().invoke(main.app, [*command.split(), "--help"])
    assert shown.exit_code == 0 and "Show this message" in shown.output
    assert "bool" not in shown.output.lower()
