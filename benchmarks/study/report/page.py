"""Lays runs and their charts out as one HTML page that needs no other file."""

import base64
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from html import escape

from drawing import Chart, number, size_text
from kernel_charts import abstraction_charts, checks_charts, matmul_charts, pi_charts
from memory_charts import layout_charts, sizes_charts
from results import Row, Run

STUDIES: dict[str, Callable[[list[Run]], Iterable[Chart | None]]] = {
    "layout": layout_charts,
    "sizes": sizes_charts,
    "abstraction": abstraction_charts,
    "matmul": matmul_charts,
    "checks": checks_charts,
    "pi": pi_charts,
}

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white; max-width: 68rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 3rem; border-bottom: 1px solid #ccc; text-transform: capitalize }
nav { margin-top: 1rem } nav a { margin-right: 1.2rem }
figure { margin: 0 0 2rem } img { width: 100% } figcaption p { margin: .4rem 0 }
.table { overflow-x: auto } summary { cursor: pointer; color: #05588f }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; border-bottom: 1px solid #e4e4e4; text-align: left; vertical-align: top }
details td, body > .table td:nth-child(2) { white-space: nowrap }
"""


def table(head: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    return f'<div class="table"><table>{line("th", head)}{"".join(line("td", cells) for cells in lines)}</table></div>'


def folded(summary: str, body: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{body}</details>\n"


def machines(runs: list[Run]) -> str:
    def cells(run: Run) -> list[str]:
        caches = ", ".join(f"{level} {size / 1024:,.0f} KiB" for level, size in run.cache_bytes.items())
        return [
            run.label,
            run.started + ("" if run.complete else ", interrupted"),
            f"{run.processor}; {run.threads:,} threads; {caches}",
            "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in run.build.items()),
            *map(number, run.peak.values()),
        ]

    head = ["run", "started", "machine", "build", "peak double GFLOP/s", "peak float GFLOP/s", "peak GB/s"]
    return table(head, map(cells, runs))


def row_table(rows: list[Row]) -> str:
    instruments = ("counters", "energy", "memory", "error")
    columns = list(
        dict.fromkeys((i, name) for r in rows for i in instruments if i in r.readings for name in r.readings[i].values)
    )

    def reading(row: Row, instrument: str, name: str) -> str:
        value = row.value(instrument, name)
        return "unavailable" if value is None else f"{value:.3g}" + " (simulated)" * row.readings[instrument].simulated

    def cells(row: Row) -> list[str]:
        return [
            row.experiment,
            size_text(row.size),
            row.variant,
            number(1e3 * row.seconds),
            f"{row.spread:.1%}",
            f"{number(row.rate)} {row.unit}",
            f"{row.share_of_peak:.1%}",
            *(reading(row, *column) for column in columns),
        ]

    head = ["experiment", "size", "variant", "median, ms", "spread", "rate", "of peak"]
    ordered = sorted(rows, key=lambda row: (row.experiment, row.size, -row.rate))
    return table(head + [name.replace("_", " ") for _, name in columns], map(cells, ordered))


def gaps(run: Run, study: str) -> list[str]:
    """What was left out, and what could not be measured."""
    left: dict[str, list[str]] = {}
    for (own, experiment, size), reason in sorted(run.left_out.items()):
        if own == study:
            left.setdefault(f"Left out, as {reason}: {experiment} at ", []).append(size_text(size))
    missing = Counter(
        f"{instrument}: {reading.unavailable}"
        for row in run.of(study)
        for instrument, reading in row.readings.items()
        if reading.unavailable
    )
    return [f"{text}{', '.join(sizes)}." for text, sizes in left.items()] + [
        f"Unavailable in {count} rows: {why}." for why, count in missing.items()
    ]


def section(study: str, runs: list[Run], charts: list[Chart], images: dict[str, bytes]) -> str:
    html = ""
    for chart in charts:
        source = "data:image/svg+xml;base64," + base64.b64encode(images[chart.name]).decode()
        findings = "".join(f"<p>{escape(finding)}</p>" for finding in chart.findings)
        image = "" if chart.is_blank() else f'<img alt="{escape(chart.title)}" src="{source}">'
        html += f"<figure><h3>{escape(chart.title)}</h3>{image}<figcaption>{findings}</figcaption></figure>\n"
    for run in runs:
        if rows := run.of(study):
            html += folded(f"{run.label}: all {len(rows)} rows", row_table(rows))
        if notes := gaps(run, study):
            items = "".join(f"<li>{escape(note)}</li>" for note in notes)
            html += folded(f"{run.label}: what was left out or is unavailable", f"<ul>{items}</ul>")
    return html and f'<h2 id="{study}">{study}</h2>\n{html}'


def page(runs: list[Run]) -> tuple[str, dict[str, bytes]]:
    """The page, and each of its charts as SVG."""
    images: dict[str, bytes] = {}
    sections = {}
    for study, draw in STUDIES.items():
        charts = [chart for chart in draw(runs) if chart]
        images |= {chart.name: chart.svg() for chart in charts}
        sections[study] = section(study, runs, charts, images)
    links = "".join(f'<a href="#{study}">{study}</a>' for study, html in sections.items() if html)
    html = (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>weft-study</title>\n'
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><style>{STYLE}</style>\n'
        "<h1>weft-study</h1><p>Every result was verified before it was timed. Times are medians, and a spread is the "
        "interquartile range over the median. Charts show the largest size that was run.</p>\n"
        f"{machines(runs)}<nav>{links}</nav>\n{''.join(sections.values())}</html>\n"
    )
    return html, images
