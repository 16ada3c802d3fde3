"""The Kopf handler that keeps a ResourceClaimTemplate from being made again, larger, under a job that holds quota."""

from typing import Any

import kopf
import msgspec

from sluiceway.api import devices, resources
from sluiceway.core import manager
from sluiceway.core.sync import claim_templates
from sluiceway.jobs.webhooks import registration


def register(queues: manager.Manager, registry: kopf.OperatorRegistry) -> None:
    async def created(**request: Any) -> None:
        metadata = {"name": request["name"] or "", "namespace": request["namespace"]}
        template = msgspec.convert(dict(request["body"]) | {"metadata": metadata}, devices.ResourceClaimTemplate)
        if workload := next(claim_templates.outgrown(queues, template), None):
            raise kopf.AdmissionError(
                f"Workload {workload.record.name} makes its Pods from a template of this name, and has no quota for "
                "what this one claims: give it another name, or wait until that job has ended",
                code=422,
            )

    kind = resources.CLAIM_TEMPLATES
    address = kind.group, kind.version, kind.plural
    kopf.on.mutate(*address, id=registration.CLAIM_TEMPLATE_PATH.lstrip("/"), registry=registry)(created)
