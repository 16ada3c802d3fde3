"""The alert rules. Each has an entry in docs/operate/alerts.md."""


def _alert(name: str, severity: str, lasting: str, summary: str, description: str, query: str) -> dict[str, object]:
    return {
        "alert": f"Sluiceway{name}",
        "expr": " ".join(query.split()),
        "for": lasting,
        "labels": {"severity": severity},
        "annotations": {
            "summary": summary,
            "description": description,
            "runbook": f"docs/operate/alerts.md#sluiceway{name.lower()}",
        },
    }


RULES = [
    _alert(
        "QueueStarving",
        "warning",
        "5m",
        "A queue has waiting workloads and admits none.",
        "A workload in ClusterQueue {{ $labels.cluster_queue }} has waited {{ $value | humanizeDuration }}, "
        "and the queue has admitted nothing for half an hour.",
        # Followers count too, so that a change of leader does not start the wait again.
        """
        max by (job, cluster_queue) (sluiceway_oldest_waiting_seconds{cluster_queue!=""}) > 3600
        unless on (job, cluster_queue) increase(sluiceway_workload_events_total{event="admitted"}[30m]) > 0
        unless on (job, cluster_queue) sluiceway_cluster_queue_inactive
        """,
    ),
    _alert(
        "QueueInactive",
        "warning",
        "10m",
        "A queue cannot admit workloads.",
        "ClusterQueue {{ $labels.cluster_queue }} is inactive: {{ $labels.reason }}.",
        'max by (job, cluster_queue, reason) (sluiceway_cluster_queue_inactive{reason!~"Stopped|Terminating"})',
    ),
    _alert(
        "RepeatedPreemption",
        "warning",
        "5m",
        "A queue keeps losing workloads to preemption.",
        'ClusterQueue {{ $labels.cluster_queue }} lost about {{ $value | printf "%.0f" }} workloads in half an hour.',
        'sum by (job, cluster_queue) (increase(sluiceway_workload_events_total{event="preempted"}[30m])) > 10',
    ),
    _alert(
        "BudgetLow",
        "warning",
        "5m",
        "A budget is running out.",
        "Budget {{ $labels.budget }} of ClusterQueue {{ $labels.cluster_queue }} is {{ $labels.state | toLower }}"
        "{{ with $labels.subject }} for {{ . }}{{ end }}.",
        "max by (job, cluster_queue, budget, subject, state) (sluiceway_budget_warning)",
    ),
    _alert(
        "UsageUnwritten",
        "warning",
        "10m",
        "Usage does not reach the ledger.",
        "Usage from {{ $value | humanizeDuration }} ago is not yet in a UsageRecord, and could be lost.",
        "max by (job) (sluiceway_usage_unwritten_seconds) > 900",
    ),
    _alert(
        "HistoryBehind",
        "warning",
        "5m",
        "Jobs do not reach the history.",
        "A job that ended {{ $value | humanizeDuration }} ago is not yet in the history's database.",
        "max by (job) (sluiceway_history_backlog_seconds) > 300",
    ),
    _alert(
        "HistoryGap",
        "critical",
        "1m",
        "The history is losing jobs.",
        "The history's backlog is full, or was within the last hour. Jobs that end then are counted, and not kept.",
        """
        max by (job) (sluiceway_history_backlog_ratio) >= 1
        or sum by (job) (increase(sluiceway_history_dropped_jobs_total[60m])) > 0
        """,
    ),
    _alert(
        "WorkerDisconnected",
        "warning",
        "5m",
        "A MultiKueue worker is out of reach.",
        "The manager is not connected to worker {{ $labels.cluster }}. Its jobs may start a second time elsewhere.",
        "max by (job, cluster) (sluiceway_worker_connected) == 0",
    ),
    _alert(
        "NoLeader",
        "critical",
        "2m",
        "No replica admits workloads.",
        "No replica of Sluiceway is both the leader and synced, or none can be scraped. No job starts.",
        "max by (job) (sluiceway_admitting) == 0 or absent(sluiceway_admitting)",
    ),
    _alert(
        "WritesStalled",
        "critical",
        "5m",
        "Most writes to the API server fail.",
        "{{ $value | humanizePercentage }} of Sluiceway's {{ $labels.method }} requests fail or get no reply.",
        """
        sum by (job, method) (rate(sluiceway_api_errors_total{method!="GET", code!~"404|409"}[2m]))
        / sum by (job, method) (rate(sluiceway_api_requests_total[2m])) > 0.5
        """,
    ),
]
