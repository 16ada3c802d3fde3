"""Cohort."""

from typing import Annotated

from sluiceway.api.models.common import Conditions, ObjectMeta
from sluiceway.api.models.quota import EffectiveQuotas, FairSharing, FairSharingStatus, ResourceGroups
from sluiceway.api.models.schema import Model, Name, doc


class CohortSpec(Model, frozen=True, kw_only=True):
    parent_name: Annotated[Name | None, doc("The cohort above this one. It needs no Cohort object.")] = None
    resource_groups: ResourceGroups = ()
    fair_sharing: Annotated[FairSharing | None, doc("This cohort's claim on its parent under fair sharing.")] = None


class CohortStatus(Model, frozen=True, kw_only=True):
    conditions: Annotated[Conditions, doc("What is wrong with the cohort, if anything.")] = ()
    fair_sharing: Annotated[FairSharingStatus | None, doc("Present while fair sharing is on.")] = None
    effective_quotas: EffectiveQuotas = None


class Cohort(Model, frozen=True, kw_only=True):
    """A group of ClusterQueues and other cohorts that lend each other unused quota."""

    metadata: ObjectMeta
    spec: Annotated[CohortSpec, doc("The cohort's place in its tree, and quota of its own.")] = CohortSpec()
    status: Annotated[CohortStatus, doc("The cohort's share.")] = CohortStatus()
