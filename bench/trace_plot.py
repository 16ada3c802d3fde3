"""The comparison of `bench.traces` as an SVG: a panel for each figure, and in it a bar for each trace and case."""

import html
import math

from bench import trace_figures

FIGURES = [figure for figure in trace_figures.ALL if figure != trace_figures.UNFINISHED]
COLOURS = ("#e69f00", "#0072b2")
COLUMNS = 2
PANEL_WIDTH = 430
LABELS = 120
BARS = 240
BAR = 12
ROW = 32
TOP = 40


def svg(compared):
    """`compared` holds the figures by trace and case."""
    panel_height = ROW * len(compared) + 40
    width = PANEL_WIDTH * COLUMNS
    height = TOP + panel_height * math.ceil(len(FIGURES) / COLUMNS)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" style="font:12px sans-serif">',
        "<title>Replayed traces with a policy, against no policy</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
        *_legend(next(iter(compared.values()))),
    ]
    for place, figure in enumerate(FIGURES):
        row, column = divmod(place, COLUMNS)
        parts.append(f'<g transform="translate({column * PANEL_WIDTH} {TOP + row * panel_height})">')
        parts += [*_panel(figure, compared), "</g>"]
    return "\n".join([*parts, "</svg>", ""])


def _legend(cases):
    left = LABELS
    for case, colour in zip(cases, COLOURS, strict=True):
        yield f'<rect x="{left}" y="10" width="{BAR}" height="{BAR}" fill="{colour}"/>'
        yield _text(left + 18, 20, case)
        left += 170
    yield _dashes(left, 8, 16)
    yield _text(left + 8, 20, "No policy. Shorter is better")


def _panel(figure, compared):
    title = f"{figure.title}, times no policy's" if figure.is_ratio else f"{figure.title} (the mean is arithmetic)"
    yield _text(LABELS, 14, title, 'font-weight="bold"')
    largest = max(1.0, *(values[figure] or 0 for cases in compared.values() for values in cases.values()))
    if figure.is_ratio:
        yield _dashes(LABELS + BARS / largest, 20, ROW * len(compared))
    for place, (name, cases) in enumerate(compared.items()):
        top = 24 + ROW * place
        yield _text(LABELS - 8, top + BAR + 4, name, 'text-anchor="end"')
        for values, colour in zip(cases.values(), COLOURS, strict=True):
            length = BARS * (values[figure] or 0) / largest
            yield f'<rect x="{LABELS}" y="{top}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>'
            yield _text(LABELS + length + 5, top + BAR - 2, figure.compared_text(values[figure]))
            top += BAR + 1


def _dashes(left, top, length):
    return f'<path d="M{left:.1f} {top}v{length}" stroke="#888" stroke-dasharray="3 3"/>'


def _text(left, top, words, style=""):
    return f'<text x="{left:.1f}" y="{top}" {style}>{html.escape(words)}</text>'
