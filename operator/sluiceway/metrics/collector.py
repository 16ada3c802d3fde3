"""Every family, and the making of one scrape."""

import difflib
import re
from collections.abc import Iterator

import prometheus_client

from sluiceway.api import config
from sluiceway.core import manager
from sluiceway.metrics import (
    custom_labels,
    exposition,
    families,
    health,
    history_gauges,
    job_stats,
    kueue_counters,
    kueue_gauges,
    ledger,
    provisioning_stats,
    queue_insights,
    reservation_gauges,
    snapshots,
    topology_gauges,
    usage_gauges,
    worker_stats,
    yunikorn_counters,
    yunikorn_gauges,
)

TABLES = (
    queue_insights.GAUGES,
    queue_insights.COUNTERS,
    usage_gauges.TABLE,
    reservation_gauges.TABLE,
    history_gauges.TABLE,
    topology_gauges.TABLE,
    health.TABLE,
    kueue_gauges.TABLE,
    kueue_counters.TABLE,
    job_stats.TABLE,
    provisioning_stats.TABLE,
    worker_stats.TABLE,
    yunikorn_gauges.TABLE,
    yunikorn_counters.TABLE,
)
FAMILIES = {family.name: family for table in TABLES for family in table.families}
PROCESS = "process"  # one switch for prometheus-client's process_* families
_QUEUE_RESOURCES = re.compile(r"kueue_cluster_queue_(nominal_quota|.*_limit|resource_.*|weighted_share)")
_BEHIND_GATES = {
    "MetricForWorkloadCreationLatency": {"kueue_workload_creation_latency_seconds"},
    "MetricsForCohorts": {"kueue_cluster_queue_info", "kueue_cohort_info"},
}


def check(settings: config.Configuration) -> None:
    """Raises ConfigError if a switch names no family."""
    for name in settings.sluiceway.metrics.disabled_families:
        if name not in FAMILIES and name != PROCESS:
            near = difflib.get_close_matches(name, [*FAMILIES, PROCESS], 1)
            hint = f"did you mean {near[0]}?" if near else "docs/reference/metrics.md lists them."
            raise config.ConfigError(f"sluiceway.metrics.disabledFamilies: no metric family is named {name!r}; {hint}")


class Collector:
    """Make it before the manager observes anything, and call `begin_term` each time that starts to lead."""

    def __init__(self, world: manager.Manager, counts: ledger.Ledger) -> None:
        check(world.config)
        self._world, self._ledger = world, counts
        self._settings = world.config.sluiceway.metrics
        self._reported: snapshots.Reported = {}
        self._process = prometheus_client.ProcessCollector(registry=None)
        states = yunikorn_counters.Counters(world, counts)
        self._custom = custom_labels.CustomLabels(world)
        world.observers += [kueue_counters.Counters(world, counts, self._custom), states]
        if self._custom.splits:
            world.observers.append(self._custom)
        self.begin_term = states.begin_term

    def scrape(self, state: snapshots.Health) -> Iterator[str]:
        """The text of this moment, in small pieces. The manager may change while they are read."""
        self._world.settle()
        for owner in self._ledger.owners():
            # A cohort that has no object ends without an event, when its last member leaves.
            if owner and owner[0] == "Cohort" and owner[1] not in self._world.forest.cohorts:
                self._ledger.forget(owner)
        seen = snapshots.take(self._world, state, self._ledger.copy(), self._reported)
        return self._render(seen, self._custom.take())

    def _render(self, seen: snapshots.Snapshot, custom: custom_labels.Values) -> Iterator[str]:
        disabled = set(self._settings.disabled_families)
        disabled.update(*(each for gate, each in _BEHIND_GATES.items() if not self._world.config.allows(gate)))
        if not self._world.config.metrics.enable_cluster_queue_resources:
            disabled |= {name for name in FAMILIES if _QUEUE_RESOURCES.fullmatch(name)}
        for table in TABLES:
            if (seen.health.synced_once or not table.needs_sync) and (seen.leading or not table.leader_only):
                for family in table.families:
                    if family.name not in disabled:
                        yield from self._family(family, seen, custom)
        if PROCESS not in disabled:
            yield prometheus_client.generate_latest(self._process).decode()

    def _family(self, family: families.Family, seen: snapshots.Snapshot, custom: custom_labels.Values) -> Iterator[str]:
        # Only a leader counts events, so what a former one has counted keeps its label.
        leader = "leader" if self._world.config.leader_election.leader_elect else "standalone"
        if family.read is None:
            rows: families.Rows = seen.counted[family].items()
            if family.name.startswith("kueue_local_queue_"):
                rows = (row for row in rows if row[0][:2] in seen.local_names)
            yield from exposition.pieces(*self._custom.applied(family, rows, seen, custom), leader)
            return
        role = "follower" if leader == "leader" and not seen.leading else leader
        yield from exposition.pieces(*self._custom.applied(family, family.read(seen), seen, custom), role)
        if self._settings.yunikorn_legacy_names and family.name in yunikorn_gauges.WITH_LEGACY_NAMES:
            for each, rows in yunikorn_gauges.legacy(family, family.read(seen)):
                yield from exposition.pieces(each, rows, role)
