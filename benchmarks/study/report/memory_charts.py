"""The charts of the layout and sizes studies."""

import math
from collections.abc import Iterator
from statistics import geometric_mean

from drawing import (
    COLOURS,
    Chart,
    blank,
    curve,
    fastest,
    legend,
    listed,
    log_axis,
    number,
    panels,
    size_axis,
    slowest,
    title,
    why_missing,
)
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from results import Row, Run, at_largest, grouped

LAYOUTS = ("Left", "Right", "Stride")
OPERANDS = {"gemm": ("A", "B", "C"), "gemv": ("A", "vectors"), "axpy": ("X", "Y")}
ITERATIONS = ("per element", "per row", "tuned")


def layout_rows(run: Run, kernel: str, iteration: str, execution: str = "") -> list[Row]:
    """One experiment at its largest size. Without `execution`, the parallel one if the back end has it."""
    found = grouped(
        (row for row in run.of("layout") if (row.tags["kernel"], row.tags["iteration"]) == (kernel, iteration)),
        lambda row: row.tags["execution"],
    )
    return at_largest(found.get(execution or ("parallel" if "parallel" in found else "serial"), []))


def heat_map(axes: Axes, rows: list[Row], operands: tuple[str, ...]) -> None:
    """Each variant's time over the best. The first operand runs down, and the others across."""

    def across(row: Row) -> str:
        return "\n".join(row.tags[operand] for operand in operands[1:])

    columns = sorted({across(row) for row in rows})
    best = fastest(rows).rate
    cells = [[math.nan] * len(columns) for _ in LAYOUTS]
    for row in rows:
        x, y, ratio = columns.index(across(row)), LAYOUTS.index(row.tags[operands[0]]), best / row.rate
        cells[y][x] = ratio
        text = f"{ratio:.1f}" if ratio < 9.95 else f"{ratio:.0f}"
        axes.text(x, y, text, ha="center", va="center", color="white" if ratio > 5 else "black")
    axes.pcolormesh(range(len(columns)), range(3), cells, cmap="YlOrRd", norm=LogNorm(1, 12), shading="nearest")
    axes.invert_yaxis()
    axes.set_xticks(range(len(columns)), columns, fontsize=7.5)
    axes.set_yticks(range(3), LAYOUTS, fontsize=7.5)
    axes.set_xlabel(" above, ".join(operands[1:]) + (" below" if len(operands) > 2 else ""))
    axes.set_ylabel(operands[0])
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)


def gap(rows: list[Row]) -> str:
    best, worst = fastest(rows), slowest(rows)
    return f"({worst.variant}) takes {number(best.rate / worst.rate)} times as long as ({best.variant})"


def rule_of_thumb(runs: list[Run], kernel: str) -> Iterator[str]:
    """Whether the best Left and Right inputs on a CPU are among the worst on a GPU."""

    def speeds(run: Run, iteration: str) -> dict[str, float]:
        dense = [row for row in layout_rows(run, kernel, iteration) if "Stride" not in row.variant]
        inputs = OPERANDS[kernel][: 1 if kernel == "gemv" else 2]
        groups = grouped(dense, lambda row: ", ".join(f"{name} {row.tags[name]}" for name in inputs))
        return {name: fastest(rows).rate for name, rows in groups.items()}

    cpu = next((run for run in runs if not run.is_gpu), None)
    gpu = next((run for run in runs if run.is_gpu), None)
    for iteration in ITERATIONS[:2]:
        if not (cpu and gpu and (here := speeds(cpu, iteration)) and (there := speeds(gpu, iteration))):
            continue
        best = max(here, key=lambda name: here[name])
        ratio, worst = (max(there.values()) / rate for rate in (there[best], min(there.values())))
        holds = worst > 1.2 and ratio > 0.9 * worst
        yield (
            f"With an iteration {iteration}, the rule that a CPU's best layout is a GPU's worst "
            f"{'holds' if holds else 'does not hold'}: ({best}) is best on {cpu.label}, and on {gpu.label} it takes "
            f"{number(ratio)} times the best time, where the worst takes {number(worst)}."
        )


def layout_maps(runs: list[Run], kernel: str, execution: str, iterations: tuple[str, ...]) -> Chart | None:
    found = [(run, [layout_rows(run, kernel, how, execution) for how in iterations]) for run in runs]
    found = [(run, maps) for run, maps in found if any(maps)]
    if not found:
        return None
    figure, grid = panels(len(found), len(iterations), 2.3)
    findings = []
    for (run, maps), line in zip(found, grid, strict=True):
        parts = []
        for how, rows, axes in zip(iterations, maps, line, strict=True):
            if not rows:
                blank(axes, f"{how}: not run")
                continue
            heat_map(axes, rows, OPERANDS[kernel])
            best = fastest(rows)
            title(axes, run.label, f"{how}, n = {best.size}: best {number(best.rate)} {best.unit}")
            parts.append(f"{how}, {gap(rows)}")
        findings.append(f"On {run.label}: {'; '.join(parts)}.")
    if not execution and iterations != ("tuned",):
        findings += rule_of_thumb([run for run, _ in found], kernel)
    name = "-".join(filter(None, ["layout", kernel, execution, "tuned" * (iterations == ("tuned",))]))
    what = f"{'Tuned ' * (iterations == ('tuned',))}{kernel.upper()}{' on one thread' * bool(execution)}"
    return Chart(name, f"{what}: each layout's time over the best", figure, findings)


def layout_charts(runs: list[Run]) -> Iterator[Chart | None]:
    threaded = [run for run in runs if run.build.get("backend") != "serial"]
    for kernel in OPERANDS:
        for iterations in (ITERATIONS[:2], ITERATIONS[2:]) if kernel == "gemm" else (ITERATIONS,):
            yield layout_maps(runs, kernel, "", iterations)
            yield layout_maps(threaded, kernel, "serial", iterations)


def pair_of(row: Row) -> str:
    return f"A {row.tags['A']}, B {row.tags['B']}"


def roles(rows: list[Row]) -> dict[str, str]:
    """Names the usual pair of layouts, and the best and the worst over the three largest sizes."""
    sizes = sorted({row.size for row in rows})[-3:]
    pairs = grouped((row for row in rows if row.size in sizes), pair_of)
    ranked = sorted(pairs, key=lambda pair: geometric_mean(row.rate for row in pairs[pair]))
    usual = rows[0].tags["usual"]
    named: dict[str, list[str]] = {}
    for role, pair in (("best", ranked[-1]), ("usual", f"A {usual}, B {usual}"), ("worst", ranked[0])):
        named.setdefault(pair, []).append(role)
    return {pair: listed(names) for pair, names in named.items()}


def cache_edges(run: Run) -> dict[str, float]:
    return {level: math.sqrt(size / 8) for level, size in run.cache_bytes.items()}


def sizes_finding(run: Run, rows: list[Row], named: dict[str, str]) -> str:
    pair = next(pair for pair, role in named.items() if "worst" in role)
    rate = {(row.size, row.tags["shape"]): row.rate for row in rows if pair_of(row) == pair}
    sizes = sorted({size for size, _ in rate})
    conflict = max(sizes, key=lambda size: rate[size, "padded"] / rate[size, "whole"])
    gain = rate[conflict, "padded"] / rate[conflict, "whole"]
    text = f"On {run.label}, the worst pair is ({pair}). "
    if gain > 1.15:
        text += f"Padding makes it up to {number(gain)} times as fast, at {conflict}: that points to conflicts."
    else:
        text += f"Padding gains it at most {max(gain - 1, 0):.0%}, so conflicts cost little."
    steps = []
    for level, edge in cache_edges(run).items():
        inside, outside = [size for size in sizes if size < edge], [size for size in sizes if size >= edge]
        if inside and outside:
            change = rate[outside[0], "padded"] / rate[inside[-1], "padded"]
            steps.append(f"{number(change)} as B leaves {level} ({inside[-1]} to {outside[0]})")
    if steps:
        text += f" With padding, its speed changes by a factor of {listed(steps)}."
    return text + " A small product also leaves much of a GPU idle." * run.is_gpu


def misses_finding(run: Run, rows: list[Row]) -> str:
    rates = {(row.size, pair_of(row), row.tags["shape"]): rate for row in rows if (rate := row.miss_rate()) is not None}
    if not rates:
        return ""
    simulated = any(row.readings["counters"].simulated for row in rows if "counters" in row.readings)
    size, pair, _ = worst = max(rates, key=lambda place: rates[place])
    text = f"On {run.label}, up to {rates[worst]:.0%} of {'simulated ' * simulated}reads miss L1: ({pair}) at {size}."
    changes = [
        (rate, rates[size, pair, "padded"], pair, size)
        for (size, pair, shape), rate in rates.items()
        if shape == "whole" and (size, pair, "padded") in rates
    ]
    whole, padded, pair, size = max(changes, key=lambda change: change[0] - change[1], default=(0, 0, "", 0))
    if whole - padded < 0.02:
        return text + " Padding hardly lowers that rate."
    return text + f" Padding helps most with ({pair}) at {size}: from {whole:.0%} to {padded:.0%}."


def sizes_charts(runs: list[Run]) -> Iterator[Chart]:
    runs = [run for run in runs if run.of("sizes")]
    if not runs:
        return
    figure, grid = panels(len(runs), 2, 3.9)
    findings: list[str] = []
    shapes = {"whole": ("-", ""), "padded": ("--", ", padded by 8"), "smaller": (":", ", n × 125/128")}
    for run, (speed, misses) in zip(runs, grid, strict=True):
        rows = run.of("sizes")
        named = roles(rows)
        for colour, (pair, role) in zip(COLOURS, named.items(), strict=False):
            for shape, (dashes, suffix) in shapes.items():
                own = [row for row in rows if (pair_of(row), row.tags["shape"]) == (pair, shape)]
                style = {"color": colour, "linestyle": dashes, "label": f"{role}{suffix or ': ' + pair}"}
                curve(speed, own, lambda row: row.rate, **style)
                curve(misses, own, lambda row: None if (rate := row.miss_rate()) is None else 100 * rate, **style)
        counted = [row.readings["counters"] for row in rows if row.miss_rate() is not None]
        for axes in (speed, misses) if counted else (speed,):
            size_axis(axes, rows, "n")
            for level, edge in cache_edges(run).items():
                if axes.get_xlim()[0] < edge < axes.get_xlim()[1]:
                    axes.axvline(edge, color="#999999", linewidth=0.8)
                    axes.text(
                        edge, 0.02, f"B fills {level} ", ha="right", fontsize=7.5, transform=axes.get_xaxis_transform()
                    )
        title(speed, run.label)
        log_axis(speed, "GFLOP/s")
        legend(speed, len(named))
        if counted:
            title(misses, "Reads that miss L1" + ", simulated" * counted[0].simulated)
            misses.set_ylabel("%")
            misses.set_ylim(-8, 104)
        else:
            blank(misses, "L1 misses. " + why_missing(rows, "counters"))
        findings += filter(None, [sizes_finding(run, rows, named), misses_finding(run, rows)])
    yield Chart("sizes", "Plain GEMM as its matrices outgrow the caches", figure, findings)
