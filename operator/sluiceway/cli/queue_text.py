"""The queue tree for a terminal."""

import math

from rich.table import Table
from rich.text import Text

from sluiceway.cli import output
from sluiceway.insight import shapes

_BAR_WIDTH = 16
_STYLES = {"Cohort": "bold blue", "ClusterQueue": "bold", "LocalQueue": "dim"}


def table(items: list[shapes.Queue]) -> Table:
    result = Table(box=None, pad_edge=False)
    noted = any(queue.problem or queue.policy for queue in items)
    for heading in (
        "QUEUE",
        "RUNNING",
        "WAITING",
        "FLAVOR",
        "RESOURCE",
        "",
        "USED/QUOTA",
        "BORROWED",
        *["NOTE"] * noted,
    ):
        numeric = heading in ("RUNNING", "WAITING", "USED/QUOTA", "BORROWED")
        result.add_column(heading, justify="right" if numeric else "left", overflow="fold", no_wrap=numeric)
    for queue, (branch, trunk) in zip(items, _branches(items), strict=True):
        name = f"{queue.namespace}/{queue.name}" if queue.namespace else queue.name
        counts = Text(str(queue.running)), Text(str(queue.waiting), "yellow" if queue.waiting else "")
        first = [Text(branch).append(output.text(name, _STYLES[queue.kind])), *counts]
        notes = [output.text(queue.problem, "red")] if queue.problem else []
        notes += [output.text(rule, "dim") for rule in queue.policy]
        uses = [_use(use) for use in queue.resources]
        for index in range(max(1, len(uses), len(notes))):
            use = uses[index] if index < len(uses) else [Text()] * 5
            result.add_row(*(first if index == 0 else [Text(trunk), Text(), Text()]), *use, *notes[index : index + 1])
    return result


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


def _use(use: shapes.Use) -> list[Text]:
    return [
        output.text(use.flavor),
        output.text(use.resource),
        bar(use.used.value, use.quota.value) if use.quota else Text(),
        Text(f"{use.used.text}/{use.quota.text}" if use.quota else use.used.text),
        Text(use.borrowed.text if use.borrowed and use.borrowed.value else "", "magenta"),
    ]


def _branches(items: list[shapes.Queue]) -> list[tuple[str, str]]:
    """The tree's lines for each item's first row, and for its further rows."""
    found, goes_on = [], set[int]()  # the depths at which a sibling follows
    for queue in reversed(items):
        above = "".join("│ " if depth in goes_on else "  " for depth in range(1, queue.depth))
        branch, trunk = ("", "") if not queue.depth else ("├ ", "│ ") if queue.depth in goes_on else ("└ ", "  ")
        found.append((above + branch, above + trunk + ("│" if queue.depth + 1 in goes_on else "")))
        goes_on = {depth for depth in goes_on if depth < queue.depth} | {queue.depth}
    return found[::-1]
