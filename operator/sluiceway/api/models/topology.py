"""Topology."""

from typing import Annotated

from sluiceway.api import names
from sluiceway.api.models.common import ObjectMeta
from sluiceway.api.models.schema import Model, QualifiedName, doc, rule


class TopologyLevel(Model, frozen=True, kw_only=True):
    node_label: Annotated[QualifiedName, doc("The node label whose values are the domains.", maxLength=316)]


class TopologySpec(Model, frozen=True, kw_only=True):
    levels: Annotated[
        tuple[TopologyLevel, ...],
        doc("Widest first, such as block, rack and kubernetes.io/hostname.", minItems=1, maxItems=16),
        rule("self == oldSelf", "cannot be changed"),
        rule("self.all(a, self.exists_one(b, a.nodeLabel == b.nodeLabel))", "must not repeat a label"),
        rule(
            f"self.all(a, a.nodeLabel != '{names.HOSTNAME}' || a.nodeLabel == self[size(self) - 1].nodeLabel)",
            f"{names.HOSTNAME} can only be the last level",
        ),
    ]


class TopologyStatus(Model, frozen=True, kw_only=True):
    """The kind has no status."""


class Topology(Model, frozen=True, kw_only=True):
    """How nodes are grouped into racks, blocks and so on. Pods of a flavor that names it are placed on nodes."""

    metadata: ObjectMeta
    spec: Annotated[TopologySpec, doc("The levels.")]
    status: TopologyStatus = TopologyStatus()
