"""A UsageRecord in integers, and back."""

import datetime as dt
import hashlib
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

import msgspec

from sluiceway.api import days, models, names, resources, times

# A Reservation's record has no namespace, its name as the LocalQueue's, and one of these as each series' user.
USED: Final = "Used"
IDLE: Final = "Idle"


class Series(NamedTuple):
    queue: str
    user: str
    flavor: str
    resource: str


# Amounts times seconds, for each day from the first of the month.
ByDay = dict[Series, tuple[int, ...]]


@dataclass(frozen=True, slots=True)
class UsageRecord:
    namespace: str
    local_queue: str
    month: int
    counted_until: int
    used: ByDay
    preempted: ByDay
    rolled_up: bool = False  # the month's total stands on its first day
    uid: str = ""
    version: int = 0
    part: int = 0

    @property
    def place(self) -> tuple[int, int]:
        return self.month, self.part

    @property
    def reservation(self) -> str:
        """Empty for a LocalQueue's."""
        return "" if self.namespace else self.local_queue

    @property
    def local_key(self) -> str:
        return f"{self.namespace}/{self.local_queue}"

    @property
    def name(self) -> str:
        """Always the same, so that the API server refuses a second one."""
        owner = self.reservation or f"{self.namespace}.{self.local_queue}"
        part = f".{self.part}" if self.part else ""
        if self.reservation:
            part += ".reservation"
        if len(owner) > (220 if self.reservation else 240):
            kept = owner[: 180 if self.reservation else 200].rstrip(".-")
            owner = f"{kept}-{hashlib.sha256(owner.encode()).hexdigest()[:32]}"
        return f"{owner}.{days.date(self.month):%Y-%m}{part}"

    def body(self) -> dict[str, Any]:
        entries = tuple(
            models.UsageEntry(
                cluster_queue=series.queue,
                user="" if self.reservation else series.user,
                reserved=(IDLE if series.user == IDLE else USED) if self.reservation else None,
                flavor=series.flavor,
                resource=series.resource,
                used=tuple(map(str, used)),
                preempted=tuple(map(str, self.preempted.get(series, ()))),
            )
            for series, used in self.used.items()
        )
        spec = models.UsageRecordSpec(
            namespace=self.namespace or None,
            local_queue=None if self.reservation else self.local_queue,
            reservation=self.reservation or None,
            month=f"{days.date(self.month):%Y-%m}",
            part=self.part or None,
            counted_until=times.stamp(self.counted_until),
            rolled_up=self.rolled_up,
            entries=entries,
        )
        return {
            "apiVersion": resources.USAGE_RECORDS.api_version,
            "kind": resources.USAGE_RECORDS.kind,
            "metadata": {"name": self.name, "labels": {names.USAGE_NAMESPACE: self.namespace}},
            "spec": msgspec.to_builtins(spec),
        }


def read(model: models.UsageRecord) -> UsageRecord | None:
    """None for one that is not part of the ledger, such as a copy under another name."""
    if (spec := model.spec) is None:
        return None
    by_series = {
        Series(entry.cluster_queue, entry.reserved or entry.user, entry.flavor, entry.resource): entry
        for entry in spec.entries
    }
    try:
        record = UsageRecord(
            spec.namespace or "",
            (spec.local_queue if spec.namespace else spec.reservation) or "",
            days.of_date(dt.date.fromisoformat(f"{spec.month}-01")),
            int(times.seconds(spec.counted_until)),
            {series: tuple(map(int, each.used)) for series, each in by_series.items()},
            {series: tuple(map(int, each.preempted)) for series, each in by_series.items() if each.preempted},
            spec.rolled_up,
            model.metadata.uid,
            int(model.metadata.resource_version or 0),
            spec.part or 0,
        )
    except ValueError:  # a file has not been through the API server's checks
        return None
    return record if record.name == model.metadata.name else None
