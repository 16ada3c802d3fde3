"""LocalQueue."""

from typing import Annotated

from sluiceway.api.models.common import Conditions, ObjectMeta
from sluiceway.api.models.quota import FairSharing, FairSharingStatus, FlavorUsages, StopPolicy
from sluiceway.api.models.schema import Int32, Model, Name, Opaque, doc, rule, unchanged


class LocalQueueSpec(Model, frozen=True, kw_only=True):
    cluster_queue: Annotated[Name | None, doc("The ClusterQueue whose quota is used. Cannot be changed.")] = None
    stop_policy: StopPolicy = "None"
    fair_sharing: Annotated[FairSharing | None, doc("This queue's claim under admission fair sharing.")] = None


class LocalQueueStatus(Model, frozen=True, kw_only=True):
    conditions: Annotated[Conditions, doc("Active says whether the queue admits, and if not, why.")] = ()
    pending_workloads: Annotated[Int32 | None, doc("Workloads that wait for quota.")] = None
    reserving_workloads: Annotated[Int32 | None, doc("Workloads that hold quota, admitted ones included.")] = None
    admitted_workloads: Annotated[Int32 | None, doc("Workloads that hold quota and have passed every check.")] = None
    flavors_reservation: Annotated[FlavorUsages, doc("The quota that reserving workloads hold.")] = ()
    flavors_usage: Annotated[FlavorUsages, doc("The quota that admitted workloads hold.")] = ()
    fair_sharing: Annotated[FairSharingStatus | None, doc("Present while admission fair sharing is on.")] = None
    flavor_usage: Annotated[FlavorUsages, doc("v1beta1's spelling of flavorsUsage.")] = ()
    flavors: Annotated[tuple[Opaque, ...], doc("A v1beta1 field that is no longer written.")] = ()


class LocalQueue(Model, frozen=True, kw_only=True):
    """A namespace's way into a ClusterQueue. Jobs name it in the label kueue.x-k8s.io/queue-name."""

    metadata: ObjectMeta
    spec: Annotated[
        LocalQueueSpec,
        doc("Where the queue leads.", default={}),
        rule(
            f"!has(oldSelf.clusterQueue) || {unchanged('clusterQueue')}",
            "cannot be changed: delete the LocalQueue and create it again",
            ".clusterQueue",
        ),
    ] = LocalQueueSpec()
    status: Annotated[LocalQueueStatus, doc("What waits and what is in use.")] = LocalQueueStatus()
