"""The operator's health, replica by replica."""

from grafana_foundation_sdk.models import dashboard

from charts.monitoring import panels, queries
from charts.monitoring.queries import rate, select, total


def build() -> dashboard.Dashboard:
    rows = {"Leadership": _leadership(), "API server": _api(), "Load": _load(), "Worker clusters": _workers()}
    return panels.board("Operator", [], rows)


def _leadership() -> list[panels.Panel]:
    def replicas(name: str) -> str:
        return f"{total('', select(name))} or vector(0)"

    return [
        panels.number(
            "Admitting", "Exactly one replica should be.", replicas("sluiceway_admitting"), good=(1, 2)
        ).height(8),
        panels.number("Synced", "Replicas that have read the whole cluster.", replicas("sluiceway_synced")).height(8),
        panels.chart(
            "Who leads?",
            "The replica that holds the Lease.",
            "bool_yes_no",
            {"{{instance}}": select("sluiceway_leader")},
        ),
    ]


def _api() -> list[panels.Panel]:
    dropped = rate("", "sluiceway_dropped_events_total")
    return [
        panels.chart(
            "Do writes keep up?",
            "Objects that await their turn to be written, and writes under way.",
            "none",
            {
                "{{work}}": total("work", select("sluiceway_write_backlog")),
                "in flight": total("", select("sluiceway_writes_in_flight")),
            },
        ),
        panels.chart(
            "How much does it ask of the API server?",
            "Requests, apart from watches and the Lease.",
            "reqps",
            {"{{method}}": rate("method", "sluiceway_api_requests_total")},
            stacked=True,
        ),
        panels.chart(
            "What fails?",
            "Failed requests, and Events dropped in a burst. Some 404 and 409 are normal.",
            "reqps",
            {"{{method}} {{code}}": rate("method, code", "sluiceway_api_errors_total"), "dropped Events": dropped},
        ),
    ]


def _load() -> list[panels.Panel]:
    return [
        panels.chart(
            "Is it responsive?",
            "The 99th percentile of event-loop lag, by which admissions and webhooks are held up.",
            "s",
            {"{{instance}}": queries.quantile(0.99, "instance", "sluiceway_event_loop_lag_seconds")},
        ),
        panels.chart(
            "How long does a decision take?",
            "The 99th percentile of a scheduling cycle: one head from each queue of a cohort tree.",
            "s",
            {"p99": queries.quantile(0.99, "", "yunikorn_scheduler_scheduling_cycle_milliseconds")},
        ),
        panels.chart(
            "How much CPU does it use?",
            "Of one core, which is about the most that a replica can use.",
            "percentunit",
            {"{{instance}}": rate("instance", "process_cpu_seconds_total")},
        ),
        panels.chart(
            "How much memory?", "Resident.", "bytes", {"{{instance}}": select("process_resident_memory_bytes")}
        ),
    ]


def _workers() -> list[panels.Panel]:
    return [
        panels.chart(
            "Which workers are connected?",
            "The MultiKueueClusters of a manager. Empty without MultiKueue.",
            "bool_yes_no",
            {"{{cluster}}": total("cluster", select("sluiceway_worker_connected"))},
        ),
        panels.chart(
            "What is on each worker?",
            "This manager's workloads. One that waits is counted on each worker that it is offered to.",
            "none",
            {"{{cluster}} {{status}}": total("cluster, status", select("sluiceway_worker_workloads"))},
        ),
    ]
