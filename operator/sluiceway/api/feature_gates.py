"""Kueue v0.20's feature gates, and those of v0.19 that it dropped. Sluiceway has none of its own."""

from collections.abc import Mapping

_ON = """
    AdmissionFairSharing AdmissionFairSharingAnchorAtQuotaReservation AdmissionGatedBy AssignQueueLabelsForPods
    CleanupProvisioningRequestsOnEviction DeploymentJobUIDLabel ElasticJobsViaWorkloadSlices
    EnforceProvisioningPodTemplateContents FairSharingPreemptWithinNominal FairSharingPrioritizeNonBorrowing
    FinalizeTerminatingPodGroups FinishOrphanedWorkloads FlavorFungibility FlavorFungibilityPreserveScanProgress
    HierarchicalCohorts HighMaxParallelismWithinReconcile KueueDRAIntegration KueueDRAIntegrationExtendedResource
    KueueDRAIntegrationPartitionableDevices KueueDRARejectWorkloadsWhenDRADisabled LWSImmutableGroupSize
    LocalQueueMetrics ManagedJobsNamespaceSelectorAlwaysRespected MetricForWorkloadCreationLatency MetricsForCohorts
    MultiKueue MultiKueueAdaptersForCustomJobs MultiKueueIncrementalDispatcherConfig
    MultiKueueIncrementalDispatcherRespectConfigOrder MultiKueueKubeConfigPathValidation
    MultiKueueOrchestratedPreemption MultiKueueRedoAdmissionOnEvictionInWorker MultiKueueRemoteSpecSync
    MultiKueueReuseClientConnectionConfigForWorkers MultiKueueWaitForWorkloadAdmitted ObjectRetentionPolicies
    PartialAdmission PodGroupSchedulingShapeOrdering PodIntegrationCountSucceededPodsAsReady
    PodIntegrationValidateGroupOwner PrioritySortingWithinCohort PropagateBatchJobLabelsToWorkload QuotaCheckStrategy
    RayServiceValidateUpgradeStrategy ReclaimablePods RecomputeAssignmentUponPreemptionTargetsOverlap
    RejectUpdatesToCQWithInvalidOnFlavors RemoveFinalizersWithStrictPatch ReservedResourceNameValidation
    SchedulingEquivalenceHashing SchedulingEquivalenceHashingIgnorePodSetName SkipAncestorCheckForDeletedWorkloads
    SkipFinalizersForPodsSuspendedByParent SkipReassignmentForPodOwnedWorkloads TASAssignmentsEncodingByHostnamePrefix
    TASCacheNodeMatchResults TASCacheTopologyTree TASCachingRemainingResources TASFailedNodeReplacement
    TASFailedNodeReplacementFailFast TASGroupedPodSetSlicing TASHandleOverlappingFlavors TASLeaderPodSetFeasibility
    TASMultiLayerTopology TASNodeFeasibilityForAllLevels TASPartialSlices TASProfileMixed
    TASRecomputeAssignmentWithinSchedulingCycle TASReplaceNodeOnNodeTaints TASReplaceNodeOnPodTermination
    TASValidateWorkloadSliceSize TLSOptions TopologyAwareScheduling UnadmittedWorkloadsObservability
    ValidateRayAndSparkJobUpdates VectorizedResourceRequests VisibilityOnDemand WorkloadIdentifierAnnotations
    WorkloadPriorityClassDefaulting WorkloadValidateResourcesAreNonNegative WorkloadValidationForPodSetMetadata
"""
_OFF = """
    ConcurrentAdmission ConfigurablePreemptions CustomMetricLabels DeferRayServiceFinalizationForRedisCleanup
    DisableWaitForPodsReady DynamicQuotaOrchestration ElasticJobsViaWorkloadSlicesFlavorChangeFromZero
    ElasticJobsViaWorkloadSlicesForProvisioningRequests ElasticJobsViaWorkloadSlicesWithPartialReplicaScaleUp
    ElasticJobsViaWorkloadSlicesWithTAS FailureRecoveryPolicy FairSharingReevaluatePreemptionCandidates
    FairSharingRefill FastQuotaReleaseInPodIntegration KueueDRADeviceFeasibility KueueDRAIntegrationConsumableCapacity
    KueueDRAIntegrationDeviceTaints KueueDRAIntegrationPrioritizedList MultiKueueAllowInsecureKubeconfigs
    MultiKueueBatchJobClearingTTLSecondsAfterFinishedOnWorkerCluster MultiKueueClusterProfile
    MultiKueueManagerQuotaAutomation MultiKueueRayInTreeAutoscaling PrioritizePreemptorWorkloads PriorityBoost
    SchedulerLibraryIntegration SchedulerLongRequeueInterval SchedulerTimestampPreemptionBuffer ShortWorkloadNames
    SkipChildJobSuspension SparkApplicationIntegration TASBalancedPlacement TASRejectFalseUnconstrainedTopology
    TASReplaceMultipleFailedNodes TASReplaceNodeDueToNotReadyOverFixedTime TASRespectNodeAffinityPreferred
    TASTopologySpreading UnadmittedWorkloadsExplicitStatus WaitForPodsReadyMaxNotReady
    WaitForPodsReadyUnscheduledTimeout WorkloadLevelWaitForPodsReady WorkloadRequestUseMergePatch
"""
DEFAULTS = dict.fromkeys(_ON.split(), True) | dict.fromkeys(_OFF.split(), False)

# Those that are honoured whether on or off. Read them with `Configuration.allows`.
_EITHER_WAY = """
    AdmissionFairSharing AdmissionGatedBy AssignQueueLabelsForPods ConcurrentAdmission DisableWaitForPodsReady
    ElasticJobsViaWorkloadSlices KueueDRAIntegration KueueDRAIntegrationExtendedResource
    KueueDRAIntegrationPartitionableDevices LocalQueueMetrics MetricForWorkloadCreationLatency MetricsForCohorts
    MultiKueue MultiKueueKubeConfigPathValidation MultiKueueOrchestratedPreemption MultiKueueRemoteSpecSync
    PartialAdmission QuotaCheckStrategy ReclaimablePods ReservedResourceNameValidation VisibilityOnDemand
    WorkloadPriorityClassDefaulting
"""
# Those that only change how Kueue works inside, or let it load what `integrations.frameworks` names.
_MOOT = """
    DeferRayServiceFinalizationForRedisCleanup HighMaxParallelismWithinReconcile
    MultiKueueReuseClientConnectionConfigForWorkers RemoveFinalizersWithStrictPatch SchedulingEquivalenceHashing
    SchedulingEquivalenceHashingIgnorePodSetName SkipAncestorCheckForDeletedWorkloads SparkApplicationIntegration
    TASAssignmentsEncodingByHostnamePrefix TASCacheNodeMatchResults TASCacheTopologyTree TASCachingRemainingResources
    VectorizedResourceRequests WorkloadRequestUseMergePatch
"""
# Those that are off in Kueue, and whose feature needs no gate here.
_BUILT_IN = """
    CustomMetricLabels ElasticJobsViaWorkloadSlicesForProvisioningRequests ElasticJobsViaWorkloadSlicesWithTAS
    KueueDRADeviceFeasibility KueueDRAIntegrationConsumableCapacity KueueDRAIntegrationPrioritizedList
    MultiKueueBatchJobClearingTTLSecondsAfterFinishedOnWorkerCluster MultiKueueClusterProfile
    PrioritizePreemptorWorkloads TASReplaceMultipleFailedNodes WorkloadLevelWaitForPodsReady
"""

# Kueue demands that these are turned off along with their feature.
_PART_OF = {"AdmissionFairSharingAnchorAtQuotaReservation": "AdmissionFairSharing"}

# The gates of features that Sluiceway lacks start with these.
_UNSUPPORTED = ("TLSOptions",)


def warning(gate: str, given: Mapping[str, bool]) -> str | None:
    """What to say when Sluiceway will not behave as one of the given gates asks."""
    actual = DEFAULTS[gate] and not gate.startswith(_UNSUPPORTED)
    if given[gate] == actual or gate in (_EITHER_WAY + _MOOT + _BUILT_IN).split():
        return None
    if gate in _PART_OF and given.get(_PART_OF[gate]) is False:
        return None
    return f"featureGates.{gate} has no effect: Sluiceway always behaves as if it were {str(actual).lower()}"


def followed(gate: str, given: Mapping[str, bool]) -> bool:
    return gate in DEFAULTS and warning(gate, given) is None
