"""MultiKueueConfig and MultiKueueCluster."""

from typing import Annotated, Literal

from sluiceway.api.models.common import Conditions, ObjectMeta
from sluiceway.api.models.schema import UNIQUE, Model, doc, limits, rule

_ClusterName = Annotated[str, limits(minLength=1, maxLength=256)]
_ONE_SOURCE = "has(self.kubeConfig) != has(self.clusterProfileRef)"


class MultiKueueConfigSpec(Model, frozen=True, kw_only=True):
    clusters: Annotated[
        tuple[_ClusterName, ...],
        UNIQUE,
        doc("The MultiKueueClusters, in order of preference.", minItems=1, maxItems=20),
    ]
    quota_management: Annotated[
        Literal["Manual", "Automated"] | None, doc("Has no effect: you set the manager's quotas.")
    ] = None


class MultiKueueConfig(Model, frozen=True, kw_only=True):
    """The worker clusters that an AdmissionCheck sends jobs to."""

    metadata: ObjectMeta
    spec: Annotated[MultiKueueConfigSpec, doc("The workers.")]


class KubeConfig(Model, frozen=True, kw_only=True):
    location: Annotated[
        _ClusterName, doc("A Secret in the operator's namespace with the key kubeconfig, or a file in its container.")
    ]
    location_type: Annotated[Literal["Secret", "Path"], doc("Which of the two.")] = "Secret"


class ClusterProfileRef(Model, frozen=True, kw_only=True):
    name: Annotated[_ClusterName, doc("The ClusterProfile.")]


class ClusterSource(Model, frozen=True, kw_only=True):
    kube_config: Annotated[KubeConfig | None, doc("Where the worker's kubeconfig is.")] = None
    cluster_profile_ref: Annotated[ClusterProfileRef | None, doc("A ClusterProfile in the operator's namespace.")] = (
        None
    )


class MultiKueueClusterSpec(Model, frozen=True, kw_only=True):
    cluster_source: Annotated[
        ClusterSource | None,
        doc("How to reach the worker."),
        rule(_ONE_SOURCE, "needs exactly one of kubeConfig and clusterProfileRef"),
    ] = None
    kube_config: Annotated[KubeConfig | None, doc("v1beta1's place for clusterSource.kubeConfig.")] = None
    cluster_profile_ref: Annotated[
        ClusterProfileRef | None, doc("v1beta1's place for clusterSource.clusterProfileRef.")
    ] = None


class MultiKueueClusterStatus(Model, frozen=True, kw_only=True):
    conditions: Annotated[Conditions, doc("Active says whether the manager is connected, and if not, why.")] = ()


class MultiKueueCluster(Model, frozen=True, kw_only=True):
    """A worker cluster, as its manager reaches it."""

    metadata: ObjectMeta
    spec: Annotated[
        MultiKueueClusterSpec,
        doc("How to reach the worker."),
        rule(f"has(self.clusterSource) || {_ONE_SOURCE}", "needs clusterSource"),
    ]
    status: Annotated[MultiKueueClusterStatus, doc("The connection.")] = MultiKueueClusterStatus()
