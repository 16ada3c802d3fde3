"""The Kopf handler by which a MultiKueue worker judges a longer limit. Its manager knows none of its rules."""

from typing import Any

import kopf

from sluiceway.api import conditions, names, records, resources
from sluiceway.controller.jobs import view
from sluiceway.jobs.webhooks import registration


def register(cluster: view.View, registry: kopf.OperatorRegistry) -> None:
    async def extended(**request: Any) -> None:
        asked = records.workload(dict(request["body"]))
        copy = cluster.with_uid(asked.uid)
        seconds = asked.max_run_seconds
        if not (copy and seconds and copy.is_true(conditions.QUOTA_RESERVED)):
            return
        if objection := cluster.against_limit(copy, seconds, asked.controls):
            raise kopf.AdmissionError(
                f"{objection}. An administrator can allow more with {names.ALLOWED_RUN}", code=403
            )

    kind = resources.WORKLOADS
    address = kind.group, kind.version, kind.plural
    kopf.on.mutate(*address, id=registration.EXTENDED_COPY_PATH.lstrip("/"), registry=registry)(extended)
