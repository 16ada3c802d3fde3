"""Topology."""

from typing import Annotated

from sluiceway.api import limits, names
from sluiceway.api.models.common import ObjectMeta
from sluiceway.api.models.schema import Model, QualifiedName, Time, doc, rule


class TopologyLevel(Model, frozen=True, kw_only=True):
    node_label: Annotated[QualifiedName, doc("The node label whose values are the domains.", maxLength=316)]


class TopologySpec(Model, frozen=True, kw_only=True):
    levels: Annotated[
        tuple[TopologyLevel, ...],
        doc("Widest first, such as block, rack and kubernetes.io/hostname.", minItems=1, maxItems=16),
        rule(
            f"self == oldSelf || self[size(self) - 1].nodeLabel == '{names.HOSTNAME}'"
            f" && oldSelf[size(oldSelf) - 1].nodeLabel == '{names.HOSTNAME}'",
            f"can be changed only if {names.HOSTNAME} is the last level, before and after",
        ),
        rule("self.all(a, self.exists_one(b, a.nodeLabel == b.nodeLabel))", "must not repeat a label"),
        rule(
            f"self.all(a, a.nodeLabel != '{names.HOSTNAME}' || a.nodeLabel == self[size(self) - 1].nodeLabel)",
            f"{names.HOSTNAME} can only be the last level",
        ),
    ]


NodeName = Annotated[str, doc("The node's kubernetes.io/hostname label.", maxLength=63)]


class NodeFailure(Model, frozen=True, kw_only=True):
    node: NodeName
    namespace: Annotated[str, doc("The job's namespace.", maxLength=63)]
    job: Annotated[str, doc("A digest that tells the job from others.", maxLength=16)]
    time: Annotated[Time, doc("When its Pod failed.")]


class FailingNode(Model, frozen=True, kw_only=True):
    name: NodeName
    namespace: Annotated[str | None, doc("Set if all the jobs were of this namespace.", maxLength=63)] = None
    until: Annotated[Time, doc("When it is used again.")]


class TopologyStatus(Model, frozen=True, kw_only=True):
    recent_failures: Annotated[
        tuple[NodeFailure, ...],
        doc("Jobs that failed on a node since one last succeeded there.", maxItems=limits.NODE_FAILURES),
    ] = ()
    avoided_nodes: Annotated[
        tuple[FailingNode, ...],
        doc("Nodes on which several jobs failed in a row. No pod is placed there.", maxItems=limits.NODE_FAILURES),
    ] = ()


class Topology(Model, frozen=True, kw_only=True):
    """How nodes are grouped into racks, blocks and so on. Pods of a flavor that names it are placed on nodes."""

    metadata: ObjectMeta
    spec: Annotated[TopologySpec, doc("The levels.")]
    status: Annotated[TopologyStatus, doc("Its failing nodes. Kueue has no such field.")] = TopologyStatus()
