"""Kueue's feature gates. Sluiceway has none of its own, and follows the default of most."""

_ON = """
    AdmissionFairSharing AdmissionGatedBy AssignQueueLabelsForPods CleanupProvisioningRequestsOnEviction
    DeferRayServiceFinalizationForRedisCleanup ElasticJobsViaWorkloadSlices FairSharingPreemptWithinNominal
    FairSharingPrioritizeNonBorrowing FinishOrphanedWorkloads FlavorFungibility
    FlavorFungibilityPreserveScanProgress HierarchicalCohorts KueueDRAIntegration
    KueueDRAIntegrationExtendedResource KueueDRAIntegrationPartitionableDevices
    KueueDRARejectWorkloadsWhenDRADisabled LWSImmutableGroupSize LocalQueueMetrics
    ManagedJobsNamespaceSelectorAlwaysRespected MetricForWorkloadCreationLatency MetricsForCohorts MultiKueue
    MultiKueueAdaptersForCustomJobs MultiKueueIncrementalDispatcherConfig
    MultiKueueIncrementalDispatcherRespectConfigOrder MultiKueueRedoAdmissionOnEvictionInWorker
    MultiKueueRemoteSpecSync MultiKueueWaitForWorkloadAdmitted ObjectRetentionPolicies PartialAdmission
    PodIntegrationValidateGroupOwner PrioritySortingWithinCohort PropagateBatchJobLabelsToWorkload
    QuotaCheckStrategy ReclaimablePods RemoveFinalizersWithStrictPatch SchedulingEquivalenceHashing
    SkipAncestorCheckForDeletedWorkloads SkipFinalizersForPodsSuspendedByParent SkipReassignmentForPodOwnedWorkloads
    TASAssignmentsEncodingByHostnamePrefix TASCacheNodeMatchResults TASCachingRemainingResources
    TASFailedNodeReplacement TASFailedNodeReplacementFailFast TASHandleOverlappingFlavors TASMultiLayerTopology
    TASProfileMixed TASRecomputeAssignmentWithinSchedulingCycle TASReplaceNodeOnNodeTaints
    TASReplaceNodeOnPodTermination TASValidateWorkloadSliceSize TLSOptions TopologyAwareScheduling
    ValidateRayAndSparkJobUpdates VectorizedResourceRequests VisibilityOnDemand WorkloadIdentifierAnnotations
    WorkloadValidateResourcesAreNonNegative WorkloadValidationForPodSetMetadata
"""
_OFF = """
    ConcurrentAdmission CustomMetricLabels DisableWaitForPodsReady ElasticJobsViaWorkloadSlicesWithTAS
    FailureRecoveryPolicy FastQuotaReleaseInPodIntegration KueueDRAIntegrationConsumableCapacity
    MultiKueueAllowInsecureKubeconfigs MultiKueueClusterProfile MultiKueueKubeConfigPathValidation
    MultiKueueManagerQuotaAutomation MultiKueueOrchestratedPreemption PrioritizePreemptorWorkloads PriorityBoost
    RecomputeAssignmentUponPreemptionTargetsOverlap RejectUpdatesToCQWithInvalidOnFlavors
    SchedulerLibraryIntegration SchedulerLongRequeueInterval SchedulerTimestampPreemptionBuffer ShortWorkloadNames
    SparkApplicationIntegration TASBalancedPlacement TASCacheTopologyTree TASReplaceNodeDueToNotReadyOverFixedTime
    TASRespectNodeAffinityPreferred UnadmittedWorkloadsExplicitStatus UnadmittedWorkloadsObservability
    WorkloadPriorityClassDefaulting WorkloadRequestUseMergePatch
"""
DEFAULTS = dict.fromkeys(_ON.split(), True) | dict.fromkeys(_OFF.split(), False)

# Those that are honoured whether on or off. Read them with `Configuration.allows`.
_EITHER_WAY = """
    AdmissionFairSharing AdmissionGatedBy AssignQueueLabelsForPods DisableWaitForPodsReady LocalQueueMetrics
    MetricForWorkloadCreationLatency MetricsForCohorts MultiKueue PartialAdmission QuotaCheckStrategy
    ReclaimablePods VisibilityOnDemand ElasticJobsViaWorkloadSlices KueueDRAIntegration
    KueueDRAIntegrationExtendedResource KueueDRAIntegrationPartitionableDevices
"""
# Those that only change how Kueue works inside, or let it load what `integrations.frameworks` names.
_MOOT = """
    RemoveFinalizersWithStrictPatch SchedulingEquivalenceHashing SkipAncestorCheckForDeletedWorkloads
    SparkApplicationIntegration TASAssignmentsEncodingByHostnamePrefix TASCacheNodeMatchResults TASCacheTopologyTree
    TASCachingRemainingResources VectorizedResourceRequests
"""

# The gates of features that Sluiceway lacks start with these.
_UNSUPPORTED = ("TLSOptions",)


def warning(gate: str, wanted: bool) -> str | None:
    """What to say when Sluiceway will not behave as the gate asks."""
    actual = DEFAULTS[gate] and not gate.startswith(_UNSUPPORTED)
    if wanted == actual or gate in (_EITHER_WAY + _MOOT).split():
        return None
    return f"featureGates.{gate} has no effect: Sluiceway always behaves as if it were {str(actual).lower()}"


def followed(gate: str, wanted: bool) -> bool:
    return gate in DEFAULTS and warning(gate, wanted) is None
