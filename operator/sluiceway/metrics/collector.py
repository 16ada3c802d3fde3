"""Every family, and the making of one scrape."""

import difflib
from collections.abc import Iterable, Iterator
from typing import Any

from sluiceway.api import config
from sluiceway.core import manager
from sluiceway.metrics import exposition, families, job_stats, kueue_counters, kueue_gauges, ledger, snapshots

TABLES = (kueue_gauges.TABLE, kueue_counters.TABLE, job_stats.TABLE)
FAMILIES = {family.name: family for table in TABLES for family in table.families}


def check(settings: config.Configuration) -> None:
    for name in settings.sluiceway.metrics.disabled_families:
        if name not in FAMILIES:
            hint = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(name, FAMILIES, 1))
            raise ValueError(f"sluiceway.metrics.disabledFamilies: no metric family is named {name!r}.{hint}")


class Collector:
    def __init__(self, world: manager.Manager, counts: ledger.Ledger) -> None:
        self._world, self._ledger = world, counts
        world.observers.append(kueue_counters.Counters(world, counts))

    def scrape(self, health: snapshots.Health) -> Iterator[str]:
        return self._render(snapshots.take(self._world, health, self._ledger.copy(), {}))

    def _render(self, seen: snapshots.Snapshot) -> Iterator[str]:
        leader = "leader" if self._world.config.leader_election.leader_elect else "standalone"
        role = "follower" if leader == "leader" and not seen.leading else leader
        for family in FAMILIES.values():
            yield from exposition.pieces(family, self._rows(family, seen), role if family.read else leader)

    def _rows(self, family: families.Family, seen: snapshots.Snapshot) -> Iterable[tuple[families.Labels, Any]]:
        return family.read(seen) if family.read else seen.counted[family].items()
