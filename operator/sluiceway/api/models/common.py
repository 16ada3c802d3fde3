"""Kubernetes' own shapes that several kinds embed."""

from typing import Annotated, Literal

from sluiceway.api.models.schema import (
    ATOMIC,
    LabelValue,
    Model,
    QualifiedName,
    Time,
    doc,
    keyed,
    limits,
)


class OwnerReference(Model, frozen=True, kw_only=True):
    api_version: str
    kind: str
    name: str
    uid: str
    controller: bool | None = None
    block_owner_deletion: bool | None = None


class ObjectMeta(Model, frozen=True, kw_only=True):
    name: str
    namespace: str = ""
    uid: str = ""
    resource_version: str = ""
    generation: int = 0
    creation_timestamp: str = ""
    deletion_timestamp: str | None = None
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    finalizers: tuple[str, ...] = ()
    owner_references: tuple[OwnerReference, ...] = ()


class Condition(Model, frozen=True, kw_only=True):
    type: Annotated[QualifiedName, doc("What the condition is about.", maxLength=316)]
    status: Annotated[Literal["True", "False", "Unknown"], doc("Whether it holds.")]
    reason: Annotated[
        str,
        doc("The cause, as one CamelCase word.", maxLength=1024, pattern="^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$"),
    ]
    message: Annotated[str, doc("The cause, for a person. May be empty.", maxLength=32768)]
    last_transition_time: Annotated[Time, doc("When the status last changed.")]
    observed_generation: Annotated[int | None, doc("The generation of the object that was judged.", minimum=0)] = None


Conditions = Annotated[tuple[Annotated[Condition, ATOMIC], ...], keyed("type"), limits(maxItems=16)]


class LabelSelectorRequirement(Model, frozen=True, kw_only=True):
    key: Annotated[QualifiedName, doc("The label to test.")]
    operator: Annotated[Literal["In", "NotIn", "Exists", "DoesNotExist"], doc("How to test it.")]
    values: Annotated[tuple[LabelValue, ...], doc("Needed for In and NotIn, and for no other operator.")] = ()


class LabelSelector(Model, frozen=True, kw_only=True):
    match_labels: Annotated[dict[str, LabelValue], doc("Labels that must all be present with these values.")] = {}
    match_expressions: Annotated[tuple[LabelSelectorRequirement, ...], doc("Tests that must all pass.")] = ()


class Taint(Model, frozen=True, kw_only=True):
    key: Annotated[QualifiedName, doc("The taint's key.")]
    value: Annotated[LabelValue | None, doc("The taint's value.")] = None
    effect: Annotated[
        Literal["NoSchedule", "PreferNoSchedule", "NoExecute"],
        doc("NoSchedule and NoExecute keep out workloads that do not tolerate the taint."),
    ]
    time_added: Annotated[Time | None, doc("When the taint was added.")] = None


class Toleration(Model, frozen=True, kw_only=True):
    key: Annotated[str | None, doc("The taint key to tolerate. Empty, with Exists, means all.", maxLength=317)] = None
    operator: Annotated[Literal["Equal", "Exists"] | None, doc("Equal, the default, also compares the value.")] = None
    value: Annotated[str | None, doc("The taint value to tolerate.")] = None
    effect: Annotated[
        Literal["", "NoSchedule", "PreferNoSchedule", "NoExecute"] | None,
        doc("The taint effect to tolerate. Empty means all."),
    ] = None
    toleration_seconds: Annotated[int | None, doc("How long a pod stays on a node after a NoExecute taint.")] = None


AtomicSelector = Annotated[LabelSelector | None, ATOMIC]
