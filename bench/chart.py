"""The results as an SVG: for each figure, Sluiceway's bar above the peer's."""

import html

from bench import contenders

WIDTH, LABELS, BARS, ROW = 820, 370, 370, 38
COLOURS = {contenders.SLUICEWAY: "#1f77b4", contenders.PEER: "#9aa3ab"}


def svg(table):
    rows = {key: row for key, row in table.items() if row.keys() >= COLOURS.keys() and any(row.values())}
    height = ROW * len(rows) + 44
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" style="font:13px sans-serif">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
    ]
    for index, (contender, name) in enumerate(((contenders.SLUICEWAY, "Sluiceway"), (contenders.PEER, "Peer"))):
        left = LABELS + 110 * index
        parts += [_bar(left, 10, 13, contender), f'<text x="{left + 19}" y="21">{name}</text>']
    for index, ((scenario, figure), row) in enumerate(rows.items()):
        top, largest = 38 + ROW * index, max(row[contender] for contender in COLOURS)
        parts.append(
            f'<text x="{LABELS - 10}" y="{top + 18}" text-anchor="end">{html.escape(f"{scenario}: {figure}")}</text>'
        )
        for offset, contender in zip((0, 15), COLOURS, strict=True):
            length = max(1, round(BARS * row[contender] / largest))
            value = f"{row[contender]:,.0f}" if row[contender] >= 100 else f"{row[contender]:.1f}"
            parts.append(_bar(LABELS, top + offset, length, contender))
            parts.append(f'<text x="{LABELS + length + 6}" y="{top + offset + 11}">{value}</text>')
    return "\n".join([*parts, "</svg>", ""])


def _bar(left, top, length, contender):
    return f'<rect x="{left}" y="{top}" width="{length}" height="13" fill="{COLOURS[contender]}"/>'
