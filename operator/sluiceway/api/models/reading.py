"""From an object as the API server sends it to its model."""

from typing import Any

import msgspec

from sluiceway.api.models import spellings
from sluiceway.api.models.admission_check import AdmissionCheck
from sluiceway.api.models.cluster_queue import ClusterQueue
from sluiceway.api.models.cohort import Cohort
from sluiceway.api.models.history_batch import HistoryBatch
from sluiceway.api.models.local_queue import LocalQueue
from sluiceway.api.models.multikueue import MultiKueueCluster, MultiKueueConfig
from sluiceway.api.models.priority_class import WorkloadPriorityClass
from sluiceway.api.models.provisioning_config import ProvisioningRequestConfig
from sluiceway.api.models.question import Question
from sluiceway.api.models.queue_policy import QueuePolicy
from sluiceway.api.models.reservation import Reservation
from sluiceway.api.models.resource_flavor import ResourceFlavor
from sluiceway.api.models.run_time_summary import RunTimeSummary
from sluiceway.api.models.schema import Model
from sluiceway.api.models.topology import Topology
from sluiceway.api.models.usage_record import UsageRecord
from sluiceway.api.models.workload import Workload

KINDS: dict[str, type[Model]] = {
    model.__name__: model
    for model in (
        ResourceFlavor,
        ClusterQueue,
        LocalQueue,
        Workload,
        Cohort,
        WorkloadPriorityClass,
        AdmissionCheck,
        ProvisioningRequestConfig,
        MultiKueueConfig,
        MultiKueueCluster,
        QueuePolicy,
        Reservation,
        Topology,
        UsageRecord,
        HistoryBatch,
        RunTimeSummary,
        Question,
    )
}


def read(kind: str, body: dict[str, Any]) -> Any:
    """The model of `kind`, in v1beta2's spellings. Raises msgspec.ValidationError."""
    model = KINDS[kind]
    as_written = msgspec.convert(body, model)
    try:
        patch = spellings.normalising_patch(kind, body)
    except (KeyError, TypeError, ValueError) as error:
        # The one respelt part that neither the schema nor the model looks into.
        raise msgspec.ValidationError(f"Malformed topologyAssignment.domains: {error!r}") from error
    return msgspec.convert(spellings.merged(body, patch), model) if patch else as_written
