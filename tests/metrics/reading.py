"""Reading a scrape back."""

import collections
import re

from sluiceway.metrics import snapshots

_LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


def text(manager, **health):
    return "".join(manager.collector.scrape(snapshots.Health(**health)))


def parse(scraped):
    """{name: {label values, without the role: value}}. No series may come twice."""
    found = collections.defaultdict(dict)
    for line in scraped.splitlines():
        if not line.startswith("#"):
            series, _, value = line.rpartition(" ")
            name, _, labels = series.partition("{")
            key = tuple(value for label, value in _LABEL.findall(labels) if label != "replica_role")
            assert key not in found[name], line
            found[name][key] = float(value)
    return found


def scrape(world):
    return parse(text(world.manager))


def nonzero(series):
    return {labels: value for labels, value in series.items() if value}
