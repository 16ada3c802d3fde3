"""A UsageRecord in integers, and back."""

import datetime as dt
import hashlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec

from sluiceway.api import days, models, names, resources, times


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
    def local_key(self) -> str:
        return f"{self.namespace}/{self.local_queue}"

    @property
    def name(self) -> str:
        """Always the same, so that the API server refuses a second one."""
        owner = f"{self.namespace}.{self.local_queue}"
        part = f".{self.part}" if self.part else ""
        if len(owner) > 240:
            owner = f"{owner[:200].rstrip('.-')}-{hashlib.sha256(owner.encode()).hexdigest()[:32]}"
        return f"{owner}.{days.date(self.month):%Y-%m}{part}"

    def body(self) -> dict[str, Any]:
        entries = tuple(
            models.UsageEntry(
                cluster_queue=series.queue,
                user=series.user,
                flavor=series.flavor,
                resource=series.resource,
                used=tuple(map(str, used)),
                preempted=tuple(map(str, self.preempted.get(series, ()))),
            )
            for series, used in self.used.items()
        )
        spec = models.UsageRecordSpec(
            namespace=self.namespace,
            local_queue=self.local_queue,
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
    by_series = {Series(each.cluster_queue, each.user, each.flavor, each.resource): each for each in spec.entries}
    try:
        record = UsageRecord(
            spec.namespace,
            spec.local_queue,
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
