"""MultiKueue's watches and writes. `sluiceway.checks.multikueue` decides, and gives the rules."""

from sluiceway.controller.checks.multikueue.controller import service

__all__ = ["service"]
