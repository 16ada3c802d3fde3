"""ProvisioningRequestConfig."""

from typing import Annotated, Literal

from sluiceway.api.models.common import ObjectMeta
from sluiceway.api.models.schema import UNIQUE, Int32, Model, Name, QualifiedName, doc, keyed, limits


class RetryStrategy(Model, frozen=True, kw_only=True):
    backoff_limit_count: Annotated[Int32, doc("How many retries there are before the workload is deactivated.")] = 3
    backoff_base_seconds: Annotated[Int32, doc("The wait before the first retry. It doubles each time.")] = 60
    backoff_max_seconds: Annotated[Int32, doc("The longest wait before a retry.")] = 1800


class SelectorFromDetail(Model, frozen=True, kw_only=True):
    key: Annotated[QualifiedName, doc("The node label to select on.")]
    value_from_provisioning_class_detail: Annotated[
        str,
        doc("The entry of the request's provisioningClassDetails that has the value.", minLength=1, maxLength=32768),
    ]


class ProvisioningPodSetUpdates(Model, frozen=True, kw_only=True):
    node_selector: Annotated[
        tuple[SelectorFromDetail, ...], keyed("key"), doc("Added to the pods' node selector.", maxItems=8)
    ] = ()


class FlavorFallback(Model, frozen=True, kw_only=True):
    avoid_seconds: Annotated[
        Int32, doc("How long a workload passes over a flavor in which its request failed.", minimum=1)
    ] = 1800


class ProvisioningRequestConfigSpec(Model, frozen=True, kw_only=True):
    provisioning_class_name: Annotated[Name, doc("How the autoscaler is to get the nodes.")]
    parameters: Annotated[
        dict[str, Annotated[str, limits(maxLength=255)]], doc("Copied to each request.", maxProperties=100)
    ] = {}
    managed_resources: Annotated[
        tuple[str, ...], UNIQUE, doc("Only pod sets that name one of these need nodes. Empty means all.", maxItems=100)
    ] = ()
    retry_strategy: Annotated[RetryStrategy, doc("What follows a failed request.", default={})] = RetryStrategy()
    pod_set_updates: Annotated[
        ProvisioningPodSetUpdates | None, doc("What sends the pods to the nodes that were made for them.")
    ] = None
    pod_set_merge_policy: Annotated[
        Literal["IdenticalPodTemplates", "IdenticalWorkloadSchedulingRequirements"] | None,
        doc("Which pod sets are asked for as one. Without it, none are."),
    ] = None
    timeout_seconds: Annotated[
        Int32 | None, doc("A request that is not served in this time has failed. Kueue has no such field.", minimum=1)
    ] = None
    flavor_fallback: Annotated[
        FlavorFallback | None, doc("After a failed request, try the next flavor. Kueue has no such field.")
    ] = None


class ProvisioningRequestConfig(Model, frozen=True, kw_only=True):
    """How an AdmissionCheck asks a node autoscaler for the nodes of a workload."""

    metadata: ObjectMeta
    spec: Annotated[ProvisioningRequestConfigSpec, doc("What to ask for, and what to do with the answer.")]
