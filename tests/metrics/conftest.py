import pytest

from sluiceway.core import manager
from sluiceway.metrics import collector, ledger


@pytest.fixture(autouse=True)
def _every_manager_has_a_collector(monkeypatch):
    """Wired as the operator wires it, so that the core's driver can be used as it is."""

    class Measured(manager.Manager):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.collector = collector.Collector(self, ledger.Ledger())

        def lead(self):
            super().lead()
            self.collector.begin_term()

    monkeypatch.setattr(manager, "Manager", Measured)
