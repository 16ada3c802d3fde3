"""Workloads that are newer than the page's snapshot, of which the next can be seconds away in a large cluster.

They are shown as they are stored, with the operator's own reason, and with no place in line.
"""

import time
from collections.abc import Mapping

import msgspec

from sluiceway.api import records
from sluiceway.insight import readers, shapes, situation
from sluiceway.insight.reports import rows
from sluiceway.web import listed

MOST = 200  # the newest

_NOTE = "It has just arrived. Its place in line, and what would help, are being worked out."
_UNKNOWN = {"Workload": "the other workloads"}  # so that nothing is decided from these few


def of(known: situation.Situation, stored: Mapping[str, situation.Stored]) -> list[listed.Listed]:
    """Oldest first."""
    new = (stored[uid] for uid in stored.keys() - known.world.workloads.keys())
    workloads = [record for record in new if isinstance(record, records.Workload)]
    workloads = sorted(workloads, key=lambda record: (record.created, record.arrival))[-MOST:]
    keys = {f"{record.namespace}/{record.queue_name}" for record in workloads}
    local_queues = filter(None, map(known.world.catalog.local_queues.get, keys))
    bodies = [msgspec.json.decode(msgspec.json.encode(local)) | {"kind": "LocalQueue"} for local in local_queues]
    seen = situation.Situation([*bodies, *workloads], known.world.config, time.time(), _UNKNOWN)
    return [listed.of(seen, seen.world.workloads[record.uid]) for record in workloads]


def row(arrival: listed.Listed, reader: readers.Reader) -> shapes.Workload:
    return rows.of(arrival.seen.read_by(reader), arrival.entry, estimated=False)


def explanation(arrival: listed.Listed, reader: readers.Reader) -> shapes.Explanation:
    return shapes.Explanation(workload=row(arrival, reader), source="Operator", notes=[_NOTE])
