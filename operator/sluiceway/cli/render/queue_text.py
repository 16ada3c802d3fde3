"""The queue tree for a terminal."""

import math

from rich.console import Group
from rich.table import Table
from rich.text import Text

from sluiceway.cli import output
from sluiceway.insight import shapes

_BAR_WIDTH = 10
_LARGEST_SHARE = 2**63 - 1  # of a borrower whose weight is 0
_STYLES = {"Cohort": "bold blue", "ClusterQueue": "bold", "LocalQueue": "dim"}


def tree(items: list[shapes.Queue]) -> Group:
    """A table, and below it each queue's problem and policy."""
    table, footnotes = Table(box=None, pad_edge=False), []
    short = _short_names({use.resource for queue in items for use in queue.resources})
    shares = any(queue.share is not None for queue in items)
    for heading in ("QUEUE", "RUN", "WAIT", *["SHARE"] * shares, "FLAVOR", "RESOURCE", "", "USED/QUOTA", "BORROWED"):
        numeric = heading in ("RUN", "WAIT", "SHARE", "USED/QUOTA", "BORROWED")
        table.add_column(
            heading, justify="right" if numeric else "left", overflow="fold", no_wrap=numeric or not heading
        )
    for queue, (branch, trunk) in zip(items, _branches(items), strict=True):
        name = f"{queue.namespace}/{queue.name}" if queue.namespace else queue.name
        marked = output.text(f"{name} !", "red") if queue.problem else output.text(name, _STYLES[queue.kind])
        counts = [Text(str(queue.running)), Text(str(queue.waiting), "yellow" if queue.waiting else "")]
        counts += [Text(_share(queue.share))] * shares
        # A LocalQueue's use is shown only where it stands in for a ClusterQueue that is hidden.
        uses = (
            [] if queue.namespace and queue.depth else [_use(use, short[use.resource]) for use in _worth_a_line(queue)]
        )
        table.add_row(Text(branch).append(marked), *counts, *(uses[0] if uses else ()))
        for use in uses[1:]:
            table.add_row(Text(trunk), *[""] * len(counts), *use)
        footnotes += [output.text(f"{name}: {queue.problem}", "red")] if queue.problem else []
        footnotes += [output.text(f"{name}: QueuePolicy: {'; '.join(queue.policy)}", "dim")] if queue.policy else []
    reserved = dict.fromkeys(sentence for queue in items for sentence in queue.reservations)
    footnotes += [output.text(f"Reservation: {sentence}", "dim") for sentence in reserved]
    return Group(table, *[""] * bool(footnotes), *footnotes)


def bar(used: float, quota: float) -> Text:
    """Its characters differ as well as its colours, so that it reads with NO_COLOR."""
    whole = max(used, quota)
    if not whole:
        return Text()
    # Anything at all shows as a cell, be it used, borrowed or free.
    filled = min(math.ceil(_BAR_WIDTH * used / whole), _BAR_WIDTH - (used < quota))
    borrowed = min(math.ceil(_BAR_WIDTH * max(0, used - quota) / whole), _BAR_WIDTH - (quota > 0))
    return Text.assemble(
        ("█" * (filled - borrowed), "green"), ("▒" * borrowed, "magenta"), ("·" * (_BAR_WIDTH - filled), "dim")
    )


def _worth_a_line(queue: shapes.Queue) -> list[shapes.Use]:
    """A queue lists every flavor that it may borrow, and most of those would read 0/0."""
    return [use for use in queue.resources if use.used.value or (use.quota and use.quota.value)]


def _share(share: int | None) -> str:
    return "" if share is None else "max" if share == _LARGEST_SHARE else str(share)


def _use(use: shapes.Use, resource: str) -> list[Text]:
    return [
        output.text(use.flavor),
        output.text(resource),
        bar(use.used.value, use.quota.value) if use.quota else Text(),
        Text(f"{use.used.text}/{use.quota.text}" if use.quota else use.used.text),
        Text(use.borrowed.text if use.borrowed and use.borrowed.value else "", "magenta"),
    ]


def _short_names(resources: set[str]) -> dict[str, str]:
    """nvidia.com/gpu is gpu, unless there is amd.com/gpu too."""
    endings = {name: name.rpartition("/")[2] for name in resources}
    return endings if len(set(endings.values())) == len(endings) else {name: name for name in resources}


def _branches(items: list[shapes.Queue]) -> list[tuple[str, str]]:
    """The tree's lines for each item's first row, and for its further rows."""
    found, goes_on = [], set[int]()  # the depths at which a sibling follows
    for queue in reversed(items):
        above = "".join("│ " if depth in goes_on else "  " for depth in range(1, queue.depth))
        branch, trunk = ("", "") if not queue.depth else ("├ ", "│ ") if queue.depth in goes_on else ("└ ", "  ")
        found.append((above + branch, above + trunk + ("│" if queue.depth + 1 in goes_on else "")))
        goes_on = {depth for depth in goes_on if depth < queue.depth} | {queue.depth}
    return found[::-1]
