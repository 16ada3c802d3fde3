"""Replays side by side as one SVG: quota in use and jobs waiting over time, and waits by job size."""

import html
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sluiceway.core import view
from sluiceway.simulation import replays, summaries

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # told apart with colour blindness
_WIDTH, _LEFT, _RIGHT, _PANEL, _GAP, _ROW = 880, 64, 856, 150, 84, 20
_BINS = 120

_Span = tuple[float, float, float]  # from, to, weight


def svg(all_replays: Sequence[replays.Replay], figures: Sequence[summaries.Summary]) -> str:
    begin, resource = all_replays[0].begin, figures[0].size_resource
    span = max(1.0, *(summaries.end_of(replay) - begin for replay in all_replays))
    used = [_averages(_in_use(replay, resource), begin, span) for replay in all_replays]
    waiting = [_averages(_waiting(replay, begin + span), begin, span) for replay in all_replays]
    tops = [52 + _ROW * len(figures) + (_PANEL + _GAP) * place for place in range(3)]
    height = tops[-1] + _PANEL + 52
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" role="img" '
            'font-family="sans-serif" font-size="12" fill="#222">'
        ),
        "<title>Utilisation and waits of a simulated trace</title>",
        f'<rect width="{_WIDTH}" height="{height}" fill="#fff"/>',
        *_legend(figures),
        *_lines(_Panel(tops[0], 100), f"{resource} in use (% of quota)", used, span),
        *_lines(_Panel(tops[1], max(1.0, *map(max, waiting))), "Jobs waiting", waiting, span),
        *_bars(tops[2], figures),
    ]
    return "\n".join([*parts, "</svg>\n"])


@dataclass(frozen=True)
class _Panel:
    top: int
    highest: float

    def y(self, value: float) -> float:
        step = _step(self.highest)
        return self.top + _PANEL * (1 - value / (math.ceil(self.highest / step) * step))

    def frame(self, title: str, across: str) -> Iterator[str]:
        yield _text(_LEFT, self.top - 16, title, "start", 'font-weight="bold" font-size="13"')
        yield _text((_LEFT + _RIGHT) / 2, self.top + _PANEL + 34, across)
        step = _step(self.highest)
        for value in (step * number for number in range(math.ceil(self.highest / step) + 1)):
            yield f'<path d="M{_LEFT} {self.y(value):.1f}H{_RIGHT}" stroke="{"#e2e2e2" if value else "#888"}"/>'
            yield _text(_LEFT - 8, self.y(value) + 4, f"{value:,g}", "end")


def _legend(figures: Sequence[summaries.Summary]) -> Iterator[str]:
    for place, (summary, colour) in enumerate(zip(figures, itertools.cycle(_COLOURS))):
        yield f'<rect x="{_LEFT}" y="{14 + _ROW * place}" width="12" height="12" fill="{colour}"/>'
        yield _text(_LEFT + 18, 24 + _ROW * place, summary.name, "start")


def _lines(panel: _Panel, title: str, series: list[list[float]], span: float) -> Iterator[str]:
    unit, length = _time_unit(span)
    yield from panel.frame(title, f"{unit} since the first submission")
    step = _step(span / length / 2)
    for value in (step * number for number in range(int(span / length / step) + 1)):
        yield _text(_LEFT + (_RIGHT - _LEFT) * value * length / span, panel.top + _PANEL + 16, f"{value:,g}")
    for values, colour in zip(series, itertools.cycle(_COLOURS)):
        xs = (_LEFT + (_RIGHT - _LEFT) * (place + 0.5) / _BINS for place in range(_BINS))
        points = " ".join(f"{x:.1f},{panel.y(value):.1f}" for x, value in zip(xs, values, strict=True))
        yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.5" stroke-linejoin="round"/>'


def _bars(top: int, figures: Sequence[summaries.Summary]) -> Iterator[str]:
    longest = max(1.0, *(waits.p95 or 0 for summary in figures for waits in summary.waits_by_size.values()))
    unit, length = _time_unit(longest)
    panel, sizes = _Panel(top, longest / length), list(figures[0].waits_by_size)
    yield from panel.frame(f"95th percentile of the wait ({unit})", f"job size ({figures[0].size_resource})")
    slot = (_RIGHT - _LEFT) / len(sizes)
    width = min(48.0, slot * 0.84 / len(figures))
    for place, size in enumerate(sizes):
        middle = _LEFT + slot * (place + 0.5)
        yield _text(middle, top + _PANEL + 16, size)
        for number, (summary, colour) in enumerate(zip(figures, itertools.cycle(_COLOURS))):
            p95, x = summary.waits_by_size[size].p95, middle + width * (number - len(figures) / 2)
            y = panel.y((p95 or 0) / length)
            box = f'x="{x:.1f}" y="{y:.1f}" width="{width - 2:.1f}" height="{top + _PANEL - y:.1f}"'
            yield f'<rect {box} fill="{colour}"/>'
            yield _text(
                x + width / 2 - 1, y - 3, "never" if p95 is None else f"{p95 / length:.1f}", "middle", 'font-size="10"'
            )


def _in_use(replay: replays.Replay, resource: str) -> Iterator[_Span]:
    if capacity := replay.capacity.get(resource):
        for run in (run for job in replay.jobs for run in job.runs):
            yield run.start, run.end, 100 * view.by_resource(run.usage).get(resource, 0) / capacity


def _waiting(replay: replays.Replay, end: float) -> Iterator[_Span]:
    for job in replay.jobs:
        since = job.record.created
        for run in job.runs:
            yield since, run.start, 1
            since = run.end
        if job in replay.stuck:
            yield since, end, 1


def _averages(spans: Iterable[_Span], begin: float, length: float) -> list[float]:
    """The mean weight in each of equal stretches of time."""
    steps = [0.0] * (_BINS + 2)
    for start, end, weight in spans:
        for moment, change in ((start, weight), (end, -weight)):
            place, part = divmod(min(max(0.0, moment - begin), length) / length * _BINS, 1)
            steps[int(place)] += change * (1 - part)
            steps[int(place) + 1] += change * part
    return list(itertools.accumulate(steps))[:_BINS]


def _step(highest: float) -> float:
    """A round number that reaches the highest value in at most five steps."""
    power = 10.0 ** math.floor(math.log10(highest / 5))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor * 5 >= highest * 0.999999)


def _time_unit(seconds: float) -> tuple[str, int]:
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    return next((unit for unit in units if seconds >= 3 * unit[1]), ("seconds", 1))


def _text(x: float, y: float, words: str, anchor: str = "middle", style: str = "") -> str:
    printable = "".join(char if char.isprintable() else "\ufffd" for char in words)
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}>{html.escape(printable)}</text>'
