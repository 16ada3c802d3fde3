"""`metrics.customLabels`: labels and annotations of queues and Workloads that become labels of their series."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import msgspec

from sluiceway.api import limits, names, strict
from sluiceway.api.models import Model, schema

UNTRACKED = names.PREFIX + "_UNTRACKED_VALUE_"
MOST_LABELS = {"ClusterQueue": 6, "LocalQueue": 6, "Cohort": 6, "Workload": 2}
MOST_VALUES = 16
MOST_VALUES_OF_A_WORKLOAD = 12

_Key = Annotated[str, msgspec.Meta(pattern=schema.QUALIFIED_NAME)]


class CustomLabel(Model, frozen=True, kw_only=True):
    name: Annotated[str, msgspec.Meta(pattern="^[a-zA-Z][a-zA-Z0-9_]*$")]
    source_label_key: _Key | None = None
    source_annotation_key: _Key | None = None
    source_kind: Literal["ClusterQueue", "LocalQueue", "Cohort", "Workload"] = "ClusterQueue"
    tracked_values: tuple[str, ...] = ()

    @property
    def label_key(self) -> str | None:
        return None if self.source_annotation_key else self.source_label_key or self.name

    def value(self, labels: Mapping[str, str], annotations: Mapping[str, str]) -> str:
        key = self.label_key
        text = labels.get(key, "") if key else annotations.get(self.source_annotation_key or "", "")
        tracked = text in self.tracked_values if self.tracked_values else len(text) <= limits.LABEL_CHARACTERS
        return text if tracked else UNTRACKED


def check(labels: Sequence[CustomLabel]) -> None:
    """Raises Mistake."""
    for index, label in enumerate(labels):
        where = f"metrics.customLabels[{index}]"
        kind = label.source_kind
        if any(other.name == label.name for other in labels[:index]):
            raise strict.Mistake(where, f"{label.name!r} is listed twice")
        if sum(other.source_kind == kind for other in labels[:index]) == MOST_LABELS[kind]:
            raise strict.Mistake(where, f"at most {MOST_LABELS[kind]} labels can come from a {kind}")
        if label.source_label_key and label.source_annotation_key:
            raise strict.Mistake(where, "give sourceLabelKey or sourceAnnotationKey, not both")
        least, most = (1, MOST_VALUES_OF_A_WORKLOAD) if kind == "Workload" else (0, MOST_VALUES)
        if not least <= len(label.tracked_values) <= most:
            raise strict.Mistake(f"{where}.trackedValues", f"needs {least} to {most} values for a {kind}")
