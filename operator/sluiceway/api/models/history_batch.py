"""HistoryBatch: jobs on their way from the operator to the history's database."""

from typing import Annotated

from sluiceway.api.models.common import ObjectMeta
from sluiceway.api.models.schema import Count, Model, doc
from sluiceway.api.models.timeline import Seconds


class HistoryGap(Model, frozen=True, kw_only=True):
    start: Annotated[Seconds, doc("When the first job was dropped, in seconds since 1970.")]
    end: Annotated[Seconds, doc("When the last was.")]
    jobs: Annotated[Count, doc("How many were dropped.")]


class HistoryBatchSpec(Model, frozen=True, kw_only=True):
    format: Annotated[Count, doc("The version of the records in data.")]
    jobs: Annotated[Count, doc("How many records there are.")] = 0
    data: Annotated[str, doc("A line of JSON for each job, compressed with zlib, in base64.")] = ""
    gap: Annotated[HistoryGap | None, doc("In place of data: the jobs for which there was no room.")] = None


class HistoryBatch(Model, frozen=True, kw_only=True):
    """Jobs that the history's database does not have yet. The operator creates it, and the recorder deletes it."""

    metadata: ObjectMeta
    spec: Annotated[HistoryBatchSpec, doc("The jobs.")]
