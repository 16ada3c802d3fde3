"""WorkloadPriorityClass."""

from typing import Annotated

from sluiceway.api.models.common import ObjectMeta
from sluiceway.api.models.schema import Int32, Model, doc


class WorkloadPriorityClassSpec(Model, frozen=True, kw_only=True):
    """The kind has no spec: its fields are at the top level."""


class WorkloadPriorityClassStatus(Model, frozen=True, kw_only=True):
    """The kind has no status."""


class WorkloadPriorityClass(Model, frozen=True, kw_only=True):
    """A named priority for queueing and preemption. It leaves the priority of pods alone."""

    metadata: ObjectMeta
    value: Annotated[Int32, doc("Higher goes first. A change reaches every Workload of this class.")]
    description: Annotated[str | None, doc("When to use the class.", maxLength=2048)] = None
    spec: WorkloadPriorityClassSpec = WorkloadPriorityClassSpec()
    status: WorkloadPriorityClassStatus = WorkloadPriorityClassStatus()
