"""A workload's waits and runs. They stand in its status, and go from there into the history.

Times are seconds since 1970 and amounts are integers, since one admission's write carries them.
"""

from typing import Annotated

from sluiceway.api import times
from sluiceway.api.models.schema import Count, Model, doc, limits

Seconds = Annotated[int, limits(format="int64", minimum=0, maximum=times.LATEST)]
Amount = Annotated[int, limits(format="int64", minimum=0)]


class SpanEviction(Model, frozen=True, kw_only=True):
    reason: Annotated[str, doc("The reason of the Evicted condition.")]
    detail: Annotated[str, doc("The reason of the Preempted condition.")] = ""
    by_workload: Annotated[str, doc("The Workload that preempted it, if that is in this namespace.")] = ""
    by_cluster_queue: Annotated[str, doc("The ClusterQueue of the Workload that preempted it.")] = ""
    lost_seconds: Annotated[Seconds, doc("The part of the run that must be done again.")] = 0


class Span(Model, frozen=True, kw_only=True):
    index: Annotated[Count, doc("Its place among all the workload's spans, from 0.")] = 0
    start: Annotated[Seconds, doc("When it began, in seconds since 1970.")]
    end: Annotated[Seconds | None, doc("When it ended. Unset while it lasts.")] = None
    cause: Annotated[str, doc("For a wait: why, as in pendingCause.")] = ""
    cluster_queue: Annotated[str, doc("For a run: whose quota it held.")] = ""
    local_queue: Annotated[str, doc("For a run: the LocalQueue that it was in.")] = ""
    usage: Annotated[
        dict[str, dict[str, Amount]], doc("For a run: millicores, bytes or devices, by flavor and resource.")
    ] = {}
    nodes: Annotated[tuple[str, ...], doc("For the last span of a run: the nodes that its Pods had.")] = ()
    ran_on: Annotated[bool, doc("Only its size changed at the end, and the run goes on in the next span.")] = False
    eviction: Annotated[SpanEviction | None, doc("The eviction that ended it.")] = None

    @property
    def is_run(self) -> bool:
        return bool(self.cluster_queue)
