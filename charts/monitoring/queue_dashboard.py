"""One ClusterQueue."""

from grafana_foundation_sdk.models import dashboard

from charts.monitoring import panels, queries
from charts.monitoring.queries import leader, select, total

QUEUE = 'cluster_queue="$cluster_queue"'
LOCALS = 'queue=~"$queue"'
RESOURCE = 'resource="$resource"'


def build() -> dashboard.Dashboard:
    pickers = [
        panels.picker("cluster_queue", "ClusterQueue", select("kueue_cluster_queue_info")),
        panels.picker("queue", "LocalQueues", select("sluiceway_pending_workloads", QUEUE), several=True),
        panels.picker("resource", "Resource", select("kueue_cluster_queue_nominal_quota", QUEUE)),
    ]
    rows = {"Now": _now(), "Waiting": _waiting(), "Quota": _quota(), "Flow": _flow(), "Policy": _policy()}
    rows["Usage and budgets"] = _usage()
    return panels.board("Queue", pickers, rows)


def _now() -> list[panels.Panel]:
    def now(name: str, *matchers: str) -> str:
        return total("", leader(name, QUEUE, *matchers))

    active = now("kueue_cluster_queue_status", 'status="active"')
    return [
        panels.number("Active", "If not, its Active condition says why.", active, "bool_yes_no", good=(1, 2)),
        panels.number("Pending", "Workloads in the queue.", now("kueue_pending_workloads")),
        panels.number("Admitted", "Workloads that may run.", now("kueue_admitted_active_workloads")),
        panels.number(
            "Longest wait", "Of the workloads that still wait.", now("sluiceway_oldest_waiting_seconds"), "s"
        ),
    ]


def _waiting() -> list[panels.Panel]:
    return [
        panels.chart(
            "Who is waiting?",
            "Pending workloads, by LocalQueue.",
            "none",
            {"{{queue}}": total("queue", leader("sluiceway_pending_workloads", QUEUE, LOCALS))},
            stacked=True,
        ),
        panels.chart(
            "Why do they wait?",
            "The metrics reference explains each reason.",
            "none",
            {"{{reason}}": total("reason", leader("sluiceway_local_queue_waiting_workloads", QUEUE, LOCALS))},
            stacked=True,
        ),
        panels.chart(
            "How long have they waited?",
            "The age of each LocalQueue's oldest pending workload.",
            "s",
            {"{{queue}}": leader("sluiceway_local_queue_oldest_waiting_seconds", QUEUE, LOCALS)},
        ),
    ]


def _quota() -> list[panels.Panel]:
    nominal, limit, held, wanted = (
        leader(f"kueue_cluster_queue_{name}", QUEUE, RESOURCE)
        for name in ("nominal_quota", "borrowing_limit", "resource_reservation", "resource_pending")
    )
    return [
        panels.chart(
            "How full is it?",
            "By flavor. What it holds above its nominal quota is borrowed.",
            panels.AMOUNT,
            {
                "held: {{flavor}} {{resource}}": held,
                "nominal: {{flavor}} {{resource}}": nominal,
                "with borrowing: {{flavor}} {{resource}}": f"{nominal} + ({limit} < +Inf)",
            },
        ),
        panels.chart(
            "How much more is wanted?",
            "What its pending workloads request in all.",
            panels.AMOUNT,
            {"pending {{resource}}": wanted},
        ),
        panels.consumption(QUEUE, LOCALS),
    ]


def _flow() -> list[panels.Panel]:
    return [
        panels.wait_times(QUEUE),
        panels.throughput(QUEUE),
        panels.listing(
            "What was evicted, and why?",
            "Evictions in the time shown, preemptions included.",
            "Evictions",
            queries.in_range("reason, underlying_cause, priority_class", "kueue_evicted_workloads_total", QUEUE),
        ),
    ]


def _usage() -> list[panels.Panel]:
    used, limit = (leader(f"sluiceway_budget_{name}", QUEUE) for name in ("used_hours", "hours"))
    month, lost = (
        leader(f"sluiceway_usage_month_{name}", QUEUE, LOCALS, RESOURCE) for name in ("hours", "preempted_hours")
    )
    return [
        panels.chart(
            "How much was used this month?",
            "Core-hours, byte-hours or device-hours, by LocalQueue. It needs sluiceway.usage.enable.",
            panels.AMOUNT,
            {"{{queue}} {{resource}}": month},
            stacked=True,
        ),
        panels.chart(
            "How much was lost to preemption?",
            "The hours of this month's runs that a preemption ended.",
            panels.AMOUNT,
            {"{{queue}} {{resource}}": lost},
            stacked=True,
        ),
        panels.chart(
            "How much of each budget is used?",
            "In its present period. Of a budget for each user, those who have used most.",
            "percentunit",
            {"{{budget}} {{subject}}": f"{used} / ({limit} > 0)"},
        ),
    ]


def _policy() -> list[panels.Panel]:
    start = leader("sluiceway_backfill_start_time_seconds", QUEUE)
    return [
        panels.chart(
            "Is it at its limit?",
            "Workloads that hold quota, and the limit that its QueuePolicy sets, if any.",
            "none",
            {
                "hold quota": leader("kueue_reserving_active_workloads", QUEUE),
                "limit": leader("sluiceway_running_workloads_limit", QUEUE, 'scope="queue"'),
            },
        ),
        panels.chart(
            "When can the blocked workload start?",
            "With backfill: the time until its reservation. Empty if it waits for work with no run-time limit.",
            "s",
            {"reserved start": f"clamp_min(({start} < +Inf) - time(), 0)"},
        ),
    ]
