"""All that `insight`, `metrics` and `simulation` may know of the core: its state, and questions that change nothing.

They import no other module of it, except for `manager` where they run one of their own.
"""

from sluiceway.core.admission_checks import all_ready as checks_ready
from sluiceway.core.admission_checks import describe as describe_checks
from sluiceway.core.flavors.usable_flavors import misfit
from sluiceway.core.flavors.usable_flavors import of as usable_flavors
from sluiceway.core.history.timelines import NOT_RECORDED
from sluiceway.core.history.timelines import until_its_end as spans_of
from sluiceway.core.inputs.catalog import Catalog, Change
from sluiceway.core.inputs.job_report import JobReport
from sluiceway.core.inputs.policy_specs import Budget, Limit, Policy, asks_for_ledger
from sluiceway.core.node_view import (
    DomainUse,
    Holders,
    Stays,
    ToClear,
    Unplaced,
    cheapest_to_clear,
    dead_hosts,
    domains,
    failed_hosts,
    failing_nodes,
    headroom,
    held_leaves,
    holders,
    largest_fit,
    outgrows_nodes,
    placed_flavors,
    why_unplaced,
)
from sluiceway.core.pending.obstacles import binding_holds
from sluiceway.core.pending.queue_order import Line, queued_at
from sluiceway.core.pending_reasons import CHECKS_PENDING, NO_NODE, PODS_NOT_READY, Cause, PendingReason
from sluiceway.core.pending_reasons import stored as stored_reason
from sluiceway.core.policy_status import reach as policy_reach
from sluiceway.core.policy_status import remarks as policy_remarks
from sluiceway.core.preemption.candidates import MAKING_ROOM
from sluiceway.core.preemption.slow_victims import given_up_at
from sluiceway.core.queue_status import conditions_of, share_of
from sluiceway.core.quota.dominant_share import share as share_in
from sluiceway.core.quota.quota_tree import FlavorResource, Node, Quota, Usage
from sluiceway.core.quota.tree_usage import TreeUsage
from sluiceway.core.requests.bound_pods import BoundPod
from sluiceway.core.requests.bound_pods import read as bound_pod
from sluiceway.core.requests.charges import Charge, by_resource, has_job_controller
from sluiceway.core.requests.workload_requests import PodSetRequests, WorkloadRequests
from sluiceway.core.reservation_status import active_amounts as reserved_amounts
from sluiceway.core.reservation_status import in_the_way as in_the_way_of
from sluiceway.core.reservation_status import of as reservation_status
from sluiceway.core.rules.budgets.balances import Balance
from sluiceway.core.rules.limits import LimitInUse
from sluiceway.core.rules.readings import (
    at_risk_for,
    balances_in_use,
    balances_over,
    holds_over,
    limits_over,
    reservations,
    rewind_turns,
    safe_until,
    shortfalls,
    takes_turns,
    turn_level,
)
from sluiceway.core.rules.reservations.runs import seconds_to_clear
from sluiceway.core.rules.run_turns import GROWTH as TURN_GROWTH
from sluiceway.core.rules.run_turns import TURNS_TO_SAVE
from sluiceway.core.run_time import Resumption, last_admission, last_run, resumption, waits_since
from sluiceway.core.run_time import end as end_of_run
from sluiceway.core.run_time import left as run_time_left
from sluiceway.core.run_time import limit as run_time_limit
from sluiceway.core.run_time import limit_of as run_time_limit_of
from sluiceway.core.run_time import predicted as predicted_run_time
from sluiceway.core.state.bookings import Booking
from sluiceway.core.state.cluster_state import ClusterState
from sluiceway.core.state.cohort_trees import Forest
from sluiceway.core.state.observers import Observer, Transition
from sluiceway.core.state.past_run_times import PastRunTimes, likenesses
from sluiceway.core.state.past_run_times import digest as likeness_digest
from sluiceway.core.state.phases import DEACTIVATED, DEACTIVATED_DUE_TO, Phase, deactivation_cause
from sluiceway.core.state.queues import ClusterQueueState, Cohort, CohortTree, LocalQueueState, Member
from sluiceway.core.state.totals import Consumption, Counted, Totals, bump, bump_all
from sluiceway.core.state.workload_state import WorkloadState
from sluiceway.core.sync.queue_active import local_inactive
from sluiceway.core.topology.headroom import Headroom, LevelRoom, ResourceRoom
from sluiceway.core.what_if import Start, flavor_choices, free_for, preemptible, start_undamped, start_with
from sluiceway.core.writes import Action, Write

__all__ = [
    "CHECKS_PENDING",
    "DEACTIVATED",
    "DEACTIVATED_DUE_TO",
    "MAKING_ROOM",
    "NOT_RECORDED",
    "NO_NODE",
    "PODS_NOT_READY",
    "TURNS_TO_SAVE",
    "TURN_GROWTH",
    "Action",
    "Balance",
    "Booking",
    "BoundPod",
    "Budget",
    "Catalog",
    "Cause",
    "Change",
    "Charge",
    "ClusterQueueState",
    "ClusterState",
    "Cohort",
    "CohortTree",
    "Consumption",
    "Counted",
    "DomainUse",
    "FlavorResource",
    "Forest",
    "Headroom",
    "Holders",
    "JobReport",
    "LevelRoom",
    "Limit",
    "LimitInUse",
    "Line",
    "LocalQueueState",
    "Member",
    "Node",
    "Observer",
    "PastRunTimes",
    "PendingReason",
    "Phase",
    "PodSetRequests",
    "Policy",
    "Quota",
    "ResourceRoom",
    "Resumption",
    "Start",
    "Stays",
    "ToClear",
    "Totals",
    "Transition",
    "TreeUsage",
    "Unplaced",
    "Usage",
    "WorkloadRequests",
    "WorkloadState",
    "Write",
    "asks_for_ledger",
    "at_risk_for",
    "balances_in_use",
    "balances_over",
    "binding_holds",
    "bound_pod",
    "bump",
    "bump_all",
    "by_resource",
    "cheapest_to_clear",
    "checks_ready",
    "conditions_of",
    "deactivation_cause",
    "dead_hosts",
    "describe_checks",
    "domains",
    "end_of_run",
    "failed_hosts",
    "failing_nodes",
    "flavor_choices",
    "free_for",
    "given_up_at",
    "has_job_controller",
    "headroom",
    "held_leaves",
    "holders",
    "holds_over",
    "in_the_way_of",
    "largest_fit",
    "last_admission",
    "last_run",
    "likeness_digest",
    "likenesses",
    "limits_over",
    "local_inactive",
    "misfit",
    "outgrows_nodes",
    "placed_flavors",
    "policy_reach",
    "policy_remarks",
    "predicted_run_time",
    "preemptible",
    "queued_at",
    "reservation_status",
    "reservations",
    "reserved_amounts",
    "resumption",
    "rewind_turns",
    "run_time_left",
    "run_time_limit",
    "run_time_limit_of",
    "safe_until",
    "seconds_to_clear",
    "share_in",
    "share_of",
    "shortfalls",
    "spans_of",
    "start_undamped",
    "start_with",
    "stored_reason",
    "takes_turns",
    "turn_level",
    "usable_flavors",
    "waits_since",
    "why_unplaced",
]
