"""Reading a scrape back."""

import collections
import re

from sluiceway.metrics import collector, snapshots

_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def text(manager, **health):
    return "".join(manager.collector.scrape(snapshots.Health(**health)))


def parse(scraped):
    """{name: {label values in the family's order, without the role: value}}. No series may come twice."""
    found = collections.defaultdict(dict)
    for line in scraped.splitlines():
        if not line.startswith("#"):
            series, _, value = line.rpartition(" ")
            name, _, labels = series.partition("{")
            values = {label: value for label, value in _LABEL.findall(labels) if label != "replica_role"}
            family = collector.FAMILIES.get(name) or collector.FAMILIES.get(name.rpartition("_")[0])
            order = [*family.labels, "le"] if family else ["state", "resource", *values]
            key = tuple(values[label] for label in sorted(values, key=order.index))
            assert key not in found[name], line
            found[name][key] = float(value)
    return found


def scrape(world):
    return parse(text(world.manager))


def nonzero(series):
    return {labels: value for labels, value in series.items() if value}
