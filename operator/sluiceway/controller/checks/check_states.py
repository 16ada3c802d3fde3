"""Writing a controller's answers to a Workload, and the Events that repeat them."""

from collections.abc import Sequence
from typing import Any

import msgspec

from sluiceway.api import models, records, resources
from sluiceway.controller import runtime
from sluiceway.controller.write import events
from sluiceway.core import writes


async def write(
    running: runtime.Runtime, workload: records.Workload, states: Sequence[models.AdmissionCheckState], **more: Any
) -> None:
    """`more` are other fields of the status. Raises Conflict if the Workload has moved on, so no answer comes late."""
    before, new = workload.status.admission_checks, {state.name: state for state in states}
    after = tuple(new.get(state.name, state) for state in before)
    changes = writes.status_changes(
        workload.status, msgspec.structs.replace(workload.status, admission_checks=after, **more)
    )
    patch = {"metadata": {"resourceVersion": str(workload.version)}, "status": changes}
    where = resources.WORKLOADS, workload.namespace, workload.name
    reply = await running.client.patch(*where, patch, subresource="status", metadata_only=False)
    running.observe(resources.WORKLOADS, reply)
    for old, state in zip(before, after, strict=True):
        if old.state != state.state:
            message = f"Admission check {state.name} went from {old.state} to {state.state}: {state.message}"
            post(running, workload, "AdmissionCheckUpdated", message)
        elif old.message != state.message and state.state == "Pending":
            _post_on_job(running, workload, f"{state.name}: {state.message}")


def post(
    running: runtime.Runtime, workload: records.Workload, reason: str, message: str, *, warning: bool = False
) -> None:
    subject = events.Subject(resources.WORKLOADS, workload.namespace, workload.name, workload.uid)
    running.events.post(subject, reason, message, warning=warning)


def _post_on_job(running: runtime.Runtime, workload: records.Workload, message: str) -> None:
    for owner in workload.owners[:1]:
        group, _, version = owner.api_version.rpartition("/")
        kind = resources.Resource(group, version, "", owner.kind, namespaced=True)
        subject = events.Subject(kind, workload.namespace, owner.name, owner.uid)
        running.events.post(subject, "UpdatedAdmissionCheck", message)
