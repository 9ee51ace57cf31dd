"""Draws the ratios of one or more results.json, sweep.json or fixed.json files as one chart.

usage: python3 benchmarks/chart.py chart.svg "2 cores=build/bench-openmp/results.json" ...
"""

import json
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import NullLocator

# Rows that differ only in layout or size share a line of the chart.
GROUPS = {
    "gemm double, 2048 and up": r"gemm double (2048|4096),",
    "gemm float, 2048 and up": r"gemm float (2048|4096),",
    "gemm, 512 to 1500": r"gemm \w+ (512|1000|1023|1024|1500),",
    "gemm, 16 to 256": r"gemm double (16|32|64|128|256),",
    "gemm, thin or complex": r"gemm (double \d+x|complex)",
    "gemv": r"gemv",
    "axpy, dot, copy, triad": r"(axpy|(dot|copy|triad) 2\^25)",
    "dot in cache": r"dot 2\^(10|13|16|20)",
    "launch": r"launching",
    "7-point stencil": r"7-point",
    "3-D sum and maximum": r"3-D",
    "neighbour-list forces": r"neighbour",
    "scan": r"inclusive scan",
    "layout copy": r"deep_copy",
}

FINE_TICKS = [0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20]
COARSE_TICKS = [0.001, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 1000]


def read_points(path: Path) -> list[tuple[str, float]]:
    """Gives the label and the ratio of each row that the chart shows. A row with a kind has that as its label."""
    rows = json.loads(path.read_text(encoding="utf-8"))["rows"]
    grouped = [
        (label, row["ratio"])
        for label, pattern in GROUPS.items()
        for row in rows
        if "kind" not in row and re.match(pattern, row["name"])
    ]
    return grouped + [
        (row["kind"] + (", not in the mean" if row["exempt"] else ""), row["ratio"]) for row in rows if "kind" in row
    ]


def main(output: str, runs: list[str]) -> None:
    """Each run is a name, an equals sign and a path."""
    series = [(name, read_points(Path(path))) for name, _, path in (run.partition("=") for run in runs)]
    labels = list(dict.fromkeys(label for _, points in series for label, _ in points))
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "weft", "text.parse_math": False})
    figure, axes = plt.subplots(figsize=(8, max(6, 1 + len(labels) / 5)), layout="constrained")
    for place, (name, points) in enumerate(series):
        shift = (place - (len(runs) - 1) / 2) * 0.7 / len(runs)
        lines = [labels.index(label) + shift for label, _ in points]
        axes.scatter([ratio for _, ratio in points], lines, s=16, marker="os^D"[place % 4], label=name)
    axes.axvline(1, color="grey", linewidth=1, zorder=0)
    axes.set_xscale("log")
    ratios = [0.5, 5, *(ratio for _, points in series for _, ratio in points)]
    low, high = min(ratios), max(ratios)
    ticks = [tick for tick in (FINE_TICKS if high / low < 200 else COARSE_TICKS) if low <= tick <= high]
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels), -1)
    axes.grid(axis="y", color="0.93")
    axes.set_axisbelow(True)
    axes.set_xlabel("the peer's time over weft's: to the right of 1, weft is faster")
    axes.legend(loc="best")
    figure.savefig(output, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) < 3 or not all("=" in run for run in sys.argv[2:]):
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2:])
