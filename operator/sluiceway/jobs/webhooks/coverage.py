"""Whether a replica's own configuration would have asked for a review.

A rollout registers the new webhooks while old replicas still answer. To one of those, a job of a kind that was just
enabled looks like none of its business, and would start without quota. So it gives no verdict.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec

from sluiceway.api import config, models, selectors
from sluiceway.jobs import objects
from sluiceway.jobs.webhooks import registration


class _Target(NamedTuple):
    path: str
    operation: str
    group: str
    resource: str


class Coverage:
    def __init__(self, configuration: config.Configuration) -> None:
        self._selectors: dict[_Target, list[models.LabelSelector]] = {}
        (registered,) = registration.webhook_configurations(configuration, lambda path: {"path": path})
        for entry in registered["webhooks"]:
            selector = msgspec.convert(entry["objectSelector"], models.LabelSelector)
            for target in _targets(entry):
                self._selectors.setdefault(target, []).append(selector)

    def includes(self, path: str, request: Mapping[str, Any]) -> bool:
        """`request` is an AdmissionReview's. As in the API server, a selector may match the new object or the old."""
        if path == registration.PROBE_PATH:
            return True
        resource = "/".join(filter(None, (request["resource"]["resource"], request.get("subResource"))))
        target = _Target(path, request["operation"], request["resource"]["group"], resource)
        versions = [request[key] for key in ("object", "oldObject") if request.get(key)]
        return any(
            selectors.matches(selector, objects.labels(version))
            for selector in self._selectors.get(target, ())
            for version in versions
        )


def _targets(entry: objects.Object) -> list[_Target]:
    return [
        _Target(entry["clientConfig"]["path"], operation, group, resource)
        for rule in entry["rules"]
        for operation in rule["operations"]
        for group in rule["apiGroups"]
        for resource in rule["resources"]
    ]
