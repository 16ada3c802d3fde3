"""Quota and its use, as ClusterQueues, Cohorts and LocalQueues state them."""

from typing import Annotated, Literal

from sluiceway.api.models.schema import Model, Name, Opaque, QualifiedName, Quantity, ReportedQuantity, Time, doc, keyed

StopPolicy = Annotated[
    Literal["None", "Hold", "HoldAndDrain"],
    doc("Hold admits nothing more and lets running work finish. HoldAndDrain also evicts what is running."),
]


class ResourceQuota(Model, frozen=True, kw_only=True):
    name: Annotated[QualifiedName, doc("The resource, such as cpu or nvidia.com/gpu.")]
    nominal_quota: Annotated[Quantity, doc("The quantity that is owned here.")]
    borrowing_limit: Annotated[
        Quantity | None, doc("The most that may be borrowed on top of nominalQuota. Unset means no limit.")
    ] = None
    lending_limit: Annotated[
        Quantity | None, doc("The most that others may borrow from here. Unset means all that is unused.")
    ] = None


class FlavorQuotas(Model, frozen=True, kw_only=True):
    name: Annotated[Name, doc("A ResourceFlavor.")]
    resources: Annotated[
        tuple[ResourceQuota, ...],
        keyed("name"),
        doc("One quota for each of coveredResources, in the same order.", minItems=1, maxItems=64),
    ]


class ResourceGroup(Model, frozen=True, kw_only=True):
    covered_resources: Annotated[
        tuple[QualifiedName, ...], doc("Resources that a pod set takes from one flavor.", minItems=1, maxItems=64)
    ]
    flavors: Annotated[
        tuple[FlavorQuotas, ...],
        keyed("name"),
        doc("The flavors that offer them, tried in this order.", minItems=1, maxItems=64),
    ]


ResourceGroups = Annotated[
    tuple[ResourceGroup, ...], doc("Quota by flavor. A resource or a flavor belongs to one group only.", maxItems=16)
]

EffectiveQuotas = Annotated[
    Opaque | None, doc("What Kueue's quota orchestration wrote. Has no effect: spec.resourceGroups is the quota.")
]


class FairSharing(Model, frozen=True, kw_only=True):
    weight: Annotated[Quantity, doc("A larger weight earns a larger share of what is unused. 0 comes last.")] = 1


class ResourceUsage(Model, frozen=True, kw_only=True):
    name: Annotated[str, doc("The resource.")]
    total: Annotated[ReportedQuantity | None, doc("The quantity in use, borrowed quota included.")] = None
    borrowed: Annotated[ReportedQuantity | None, doc("The part above nominalQuota. ClusterQueues only.")] = None


class FlavorUsage(Model, frozen=True, kw_only=True):
    name: Annotated[Name, doc("The flavor.")]
    resources: Annotated[tuple[ResourceUsage, ...], keyed("name"), doc("Use by resource.", maxItems=64)]


FlavorUsages = Annotated[tuple[FlavorUsage, ...], keyed("name")]


class AdmissionFairSharingStatus(Model, frozen=True, kw_only=True):
    consumed_resources: Annotated[dict[str, ReportedQuantity], doc("Past use, decayed over time.")]
    last_update: Annotated[Time, doc("When consumedResources was sampled.")]


class FairSharingStatus(Model, frozen=True, kw_only=True):
    weighted_share: Annotated[
        int, doc("The largest borrowed share of any resource, in thousandths, divided by the weight.")
    ]
    admission_fair_sharing_status: Annotated[
        AdmissionFairSharingStatus | None, doc("The history that orders LocalQueues by past use.")
    ] = None
