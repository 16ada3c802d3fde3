"""An explanation for a terminal: the answer first, then what would help, then the evidence."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from sluiceway.api import times
from sluiceway.cli import output
from sluiceway.cli.render import topology_text, workload_text
from sluiceway.insight import shapes
from sluiceway.insight.shapes import State
from sluiceway.insight.text import naming, words

_SHOWN = 5
_VERDICTS = {
    State.STARTING: ("is about to start", "would start now"),
    State.WAITING: ("waits its turn", "would wait its turn"),
    State.BLOCKED: ("cannot start until something is changed", "could not start until something is changed"),
    State.UNKNOWN: ("may or may not start",) * 2,
    State.PODS_NOT_READY: ("is admitted, but its Pods are not ready",) * 2,
    State.RUNNING: ("is running",) * 2,
    State.STOPPING: ("is stopping",) * 2,
    State.FINISHED: ("has finished",) * 2,
    State.NOT_QUEUED: ("is not queued", "would not be queued"),
}


def page(explanation: shapes.Explanation, now: float, *, proposed: bool) -> Group:
    row, preemption = explanation.workload, explanation.preemption
    verdict = Text(_VERDICTS[row.state][proposed], workload_text.COLOURS.get(row.state, ""))
    parts: list[RenderableType] = [
        Text.assemble(output.text(workload_text.name(row)), " ", verdict, ".", style="bold"),
        output.text(f"{row.reason.removesuffix('.')}."),
        *(output.text(note, "yellow") for note in explanation.notes),
    ]

    def section(title: str, *content: RenderableType) -> None:
        parts.extend([Text(), Text(title, "bold"), Padding(Group(*content), (0, 0, 0, 2), expand=False)])

    parts += [Text(), _grid([(Text(label, "dim"), output.text(value)) for label, value in _facts(row, now)])]
    if explanation.pods:
        section("Pods that are not ready", _bullets(explanation.pods))
    if explanation.history:
        section("History", _bullets(explanation.history))
    if explanation.timeline:
        steps = [(Text(entry.start, "dim"), output.text(entry.text)) for entry in explanation.timeline]
        section("Timeline", _grid(steps))
    if explanation.placement:
        section("Placement", _bullets([f"{each.pod_set}: {each.summary}" for each in explanation.placement]))
    if explanation.remedies:
        section("What would let it start", _bullets([remedy.text for remedy in explanation.remedies]))
    for each in explanation.topology:
        section(
            "Room on the nodes",
            output.text(each.summary),
            *_workloads(each.holders, now),
            *topology_text.footnotes(each),
        )
    if explanation.flavors:
        section("Quota", _quota(explanation.flavors))
    if explanation.holders.count:
        section("Holding what it needs", *_workloads(explanation.holders, now))
    if explanation.ahead.count:
        section("Ahead in line", *_workloads(explanation.ahead, now))
    if preemption:
        named = preemption.victims if preemption.victims.count else preemption.candidates
        section("Preemption", output.text(preemption.summary), *_workloads(named, now))
    if explanation.policy:
        section("Queue policy", _bullets(explanation.policy))
    return Group(*parts)


def _facts(row: shapes.Workload, now: float) -> Iterator[tuple[str, str]]:
    if start := row.estimated_start:
        when = f"{workload_text.from_now(start.time, now)}, at {start.time}" if start.time else "unknown"
        yield "Starts", f"{when}. {start.basis}"
    if row.ready_by:
        yield "Evicted", f"{workload_text.from_now(row.ready_by, now)}, at {row.ready_by}, unless its Pods are ready"
    if row.ends_by:
        yield "Ends", f"{workload_text.from_now(row.ends_by, now)} at the latest"
    if row.local_queue:
        queue = f", ClusterQueue {row.cluster_queue}" if row.cluster_queue else ""
        place = f", position {row.position}" if row.position else ""
        yield "Queue", f"LocalQueue {row.local_queue}{queue}{place}, priority {row.priority}"
    if row.requests:
        yield "Asks for", workload_text.requests(row)
    yield ("Workload", f"{row.namespace}/{row.name}") if row.name else ("Namespace", row.namespace)


def _quota(options: list[shapes.Option]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    several = len({tuple(option.pod_sets) for option in options}) > 1
    for heading in (*["POD SET"] * several, "FLAVOR", "RESOURCE", "NEEDS", "FREE", "SHORT", "AT MOST", "HELD BY"):
        table.add_column(heading, overflow="fold")
    for option in options:
        where = [*[output.text(", ".join(option.pod_sets))] * several, output.text(option.flavor)]
        if option.objection:
            table.add_row(*where, *["-"] * 5, output.text(f"(unusable: it {option.objection})"), style="dim")
            continue
        for need in option.resources:
            free = need.free.text + (f" ({need.reserved.text} reserved)" if need.reserved.value else "")
            short = Text(need.short.text, "red") if need.short.value else Text("-")
            most = Text(need.most.text, "red" if need.needed.value > need.most.value else "")
            held = words.listed([f"{each.cluster_queue} ({each.amount.text})" for each in need.held_by], 3)
            table.add_row(*where, output.text(need.resource), need.needed.text, free, short, most, output.text(held))
    return table


def _workloads(some: shapes.Some, now: float) -> Iterator[RenderableType]:
    cells = [
        (
            f"{row.namespace}/{workload_text.name(row).partition('/')[2]}",
            f"priority {row.priority}",
            workload_text.requests(row),
            f"≤ {words.duration(times.seconds(row.ends_by) - now)} left" if row.ends_by else row.state.lower(),
        )
        for row in some.first[:_SHOWN]
    ]
    if cells:
        yield _grid([[output.text(cell) for cell in row] for row in cells])
    for each in some.others[:_SHOWN]:
        amounts = workload_text.requests(each)
        yield output.text(naming.unnamed(each.cluster_queue, each.count) + (f": {amounts}" if amounts else ""))
    if rest := some.count - len(cells) - sum(each.count for each in some.others[:_SHOWN]):
        yield Text(f"and {rest} more", "dim")


def _bullets(sentences: list[str]) -> Table:
    return _grid([(Text("-"), output.text(sentence)) for sentence in sentences], gap=1)


def _grid(rows: Sequence[Sequence[Text]], gap: int = 2) -> Table:
    grid = Table.grid(padding=(0, gap))
    for _ in rows[0]:
        grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid
