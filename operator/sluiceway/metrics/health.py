"""The operator's own health. Every replica serves these from its first moment."""

import platform

import sluiceway
from sluiceway.metrics import families

TABLE = families.Table("The operator's health", has_role=False, needs_sync=False)

_PLATFORM = f"{platform.system().lower()}/{platform.machine()}"
_BUILD = f"v{sluiceway.__version__}", "", "", "", f"Python {platform.python_version()}", _PLATFORM

TABLE.gauge(
    "kueue_build_info",
    "git_version git_commit build_date go_version compiler platform",
    "Always 1. `git_version` is Sluiceway's version, and `compiler` Python's.",
    lambda _: [(_BUILD, 1)],
)
TABLE.gauge(
    "sluiceway_leader",
    "",
    "1 if this replica holds the Lease, or needs none.",
    lambda seen: [((), int(seen.health.elected))],
)
TABLE.gauge(
    "sluiceway_synced",
    "",
    "1 if this replica has read all that the API server holds.",
    lambda seen: [((), int(seen.health.synced))],
)
TABLE.gauge(
    "sluiceway_admitting",
    "",
    "1 if this replica leads, is synced, and nothing else keeps it from deciding.",
    lambda seen: [((), int(seen.health.acting))],
)
TABLE.gauge(
    "sluiceway_write_backlog",
    "work",
    "Objects that may need a write and await their turn, by kind of work. 0 on a standby.",
    lambda seen: [((work,), size) for work, size in seen.health.backlog.items()],
)
TABLE.gauge(
    "sluiceway_writes_in_flight",
    "",
    "Writes under way, of at most `maxWritesInFlight`.",
    lambda seen: [((), seen.health.in_flight)],
)
TABLE.add(
    "sluiceway_api_requests_total",
    "counter",
    "method",
    "Requests to the API server, apart from watches and those for the Lease, certificates and scrapes.",
    lambda seen: [((method,), count) for method, count in seen.health.requests.items()],
)
TABLE.add(
    "sluiceway_api_errors_total",
    "counter",
    "method code",
    "Those that failed, by HTTP status, or `<error>` where no reply came. Some 404 and 409 are normal.",
    lambda seen: seen.health.errors.items(),
)
TABLE.add(
    "sluiceway_dropped_events_total",
    "counter",
    "",
    "Kubernetes Events that were not written, because too many were waiting.",
    lambda seen: [((), seen.health.dropped_events)],
)
TABLE.gauge(
    "sluiceway_clock_skew_seconds",
    "",
    "By how much the clock of this replica's node is ahead of the API server's. It is exact to a second or two.",
    lambda seen: [((), round(seen.health.clock_skew))],
)
LOOP_LAG = TABLE.histogram(
    "sluiceway_event_loop_lag_seconds",
    "",
    "How late a timer fires, sampled four times a second. Admissions and webhooks are held up as long.",
    families.SHORT,
)
