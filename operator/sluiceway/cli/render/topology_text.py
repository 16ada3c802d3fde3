"""A flavor's levels and domains for a terminal."""

from collections.abc import Iterator

from rich.console import Group
from rich.table import Table
from rich.text import Text

from sluiceway.cli import output
from sluiceway.cli.render import queue_text
from sluiceway.insight import shapes
from sluiceway.insight.text import words


def page(topology: shapes.Topology, resource: str) -> Group:
    title = f"Flavor {topology.flavor}, Topology {topology.topology}: {words.counted(topology.nodes, 'node')}"
    notes = list(_notes(topology))
    if not topology.nodes:
        none = Text("No ready node has the labels of the flavor and of every level.")
        return Group(output.text(title, "bold"), *(notes or [none]))
    index = [each.resource for each in topology.resources].index(resource)
    whole = topology.resources[index]
    title += f", {whole.free.text} of {whole.allocatable.text} {resource} free"
    if topology.pods_that_fit is not None:
        title += f", room for {words.counted(topology.pods_that_fit, 'such pod')}"
    below: list[str | Text] = ["", *notes] if notes else []
    return Group(output.text(title, "bold"), "", _levels(topology, index), "", _domains(topology, index), *below)


def footnotes(no_room: shapes.NoRoom) -> Iterator[Text]:
    """What keeps a pod set off the nodes, besides other workloads."""
    if taken := [f"{amount.text} {resource}" for resource, amount in no_room.other_pods.items()]:
        yield output.text(f"Pods that are not queued take {words.listed(taken)} there.")
    if counts := [f"{why} ({count})" for why, count in no_room.ruled_out.items()]:
        yield output.text(f"Nodes that cannot take even one pod, by cause: {words.listed(counts)}.")


def _notes(topology: shapes.Topology) -> Iterator[Text]:
    for left in topology.left_out:
        more = [f"{left.count - len(left.first)} more"] if left.count > len(left.first) else []
        yield output.text(f"Not counted, {left.cause}: {words.listed([*left.first, *more], left.count)}.")
    for key in topology.shared_taints:
        yield output.text(f"All its nodes have the taint {key}, so only jobs that tolerate it can use them.")
    yield from map(_avoided, topology.avoided_nodes)


def _avoided(node: shapes.AvoidedNode) -> Text:
    whose = f" of namespace {node.namespace}" if node.namespace else ""
    return output.text(f"Node {node.name} is avoided until {node.until}: several jobs{whose} failed on it in a row.")


def _levels(topology: shapes.Topology, index: int) -> Table:
    asked = topology.pods_that_fit is not None
    table = _table("LEVEL", "DOMAINS", "UNUSED", "MOST FREE", "IN WHOLE NODES", *["SUCH PODS"] * asked)
    for level in topology.levels:
        room = level.resources[index]
        cells = level.domains, room.unused_domains, room.most_free.text, room.most_in_whole_nodes.text
        table.add_row(output.text(level.label), *map(str, (*cells, *[level.pods_that_fit] * asked)))
    return table


def _domains(topology: shapes.Topology, index: int) -> Table:
    table = _table("DOMAIN", "NODES", "", "FREE")
    for domain in topology.domains:
        free, size = domain.resources[index].free, domain.resources[index].allocatable
        name = output.text("  " * (len(domain.path) - 1) + domain.path[-1])
        bar = queue_text.bar(size.value - free.value, size.value)
        table.add_row(name, str(domain.nodes), bar, f"{free.text}/{size.text}")
    return table


def _table(first: str, *numeric: str) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(first, overflow="fold")
    for heading in numeric:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
