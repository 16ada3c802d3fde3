"""How long a simulated autoscaler keeps a workload waiting. Its requests never fail."""

from collections.abc import Iterable
from typing import Any

from sluiceway.api import conditions, models, names, records, resources
from sluiceway.checks.provisioning import requests

KIND = resources.PROVISIONING_CONFIGS.kind


class Autoscaler:
    def __init__(self, checks: Iterable[dict[str, Any]], configs: Iterable[dict[str, Any]], seconds: int) -> None:
        by_name = {body["metadata"]["name"]: models.read(KIND, body).spec for body in configs}
        specs = {body["metadata"]["name"]: models.read("AdmissionCheck", body).spec for body in checks}
        self._seconds = seconds
        self._configs: dict[str, requests.Config | None] = {
            name: by_name.get(spec.parameters.name) if spec.parameters else None
            for name, spec in specs.items()
            if spec.controller_name == names.PROVISIONING_CONTROLLER
        }

    def served_at(self, workload: records.Workload) -> float:
        reserved = workload.is_true(conditions.QUOTA_RESERVED)
        waits = any(self._asks(workload, state) for state in workload.status.admission_checks if state.state != "Ready")
        return conditions.since(reserved) + self._seconds if reserved and waits else 0.0

    def _asks(self, workload: records.Workload, state: models.AdmissionCheckState) -> bool:
        """A snapshot has no configs, and without one every pod set is taken to need nodes."""
        config = self._configs.get(state.name)
        return bool(requests.Wanted(workload, state, config).needs) if config else state.name in self._configs
