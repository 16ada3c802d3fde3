"""RunTimeSummary: what predictions learn from the history."""

from typing import Annotated

from sluiceway.api.models.common import ObjectMeta
from sluiceway.api.models.schema import ATOMIC, Count, Model, doc

NAME = "history"


class RunTimeSummarySpec(Model, frozen=True, kw_only=True):
    cluster_queues: Annotated[
        dict[str, dict[str, tuple[Count, ...]]],
        ATOMIC,
        doc("For each ClusterQueue, and a digest of what makes jobs similar: some of their run times, in seconds."),
    ] = {}


class RunTimeSummary(Model, frozen=True, kw_only=True):
    """How long the latest jobs ran. The history's recorder writes the one named `history`, and predictions read it."""

    metadata: ObjectMeta
    spec: Annotated[RunTimeSummarySpec, doc("The run times.")] = RunTimeSummarySpec()
