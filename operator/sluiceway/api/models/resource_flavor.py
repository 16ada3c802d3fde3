"""ResourceFlavor."""

from typing import Annotated

from sluiceway.api.models.common import ObjectMeta, Taint, Toleration
from sluiceway.api.models.schema import ATOMIC, LabelValue, Model, Name, doc, rule, unchanged


class ResourceFlavorSpec(Model, frozen=True, kw_only=True):
    node_labels: Annotated[
        dict[str, LabelValue],
        ATOMIC,
        doc("Labels of this flavor's nodes. Admitted pods get them as a node selector.", maxProperties=8),
    ] = {}
    node_taints: Annotated[
        tuple[Taint, ...],
        doc("Taints of this flavor's nodes. A workload must tolerate them to be given the flavor.", maxItems=8),
    ] = ()
    tolerations: Annotated[tuple[Toleration, ...], doc("Added to the pods of admitted workloads.", maxItems=8)] = ()
    topology_name: Annotated[Name | None, doc("A Topology. With one, pods are placed on this flavor's nodes.")] = None


class ResourceFlavorStatus(Model, frozen=True, kw_only=True):
    """The kind has no status."""


class ResourceFlavor(Model, frozen=True, kw_only=True):
    """One variety of node, such as a GPU model or a price tier. Quota is given per flavor."""

    metadata: ObjectMeta
    spec: Annotated[
        ResourceFlavorSpec,
        doc("Which nodes the flavor stands for.", default={}),
        rule(
            "!has(self.topologyName) || (has(self.nodeLabels) && size(self.nodeLabels) > 0)",
            "needs at least one label when topologyName is set",
            ".nodeLabels",
        ),
        rule(
            f"!has(oldSelf.topologyName) || {unchanged('topologyName')}", "cannot be changed once set", ".topologyName"
        ),
    ] = ResourceFlavorSpec()
    status: ResourceFlavorStatus = ResourceFlavorStatus()
