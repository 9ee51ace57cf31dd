"""The charts of the abstraction, matmul, checks and pi studies."""

from collections.abc import Callable, Iterator
from statistics import geometric_mean

from drawing import (
    COLOURS,
    Chart,
    bars,
    blank,
    curve,
    fastest,
    legend,
    listed,
    log_axis,
    number,
    panels,
    size_axis,
    size_text,
    title,
    why_missing,
)
from matplotlib.axes import Axes
from results import Row, Run, at_largest, grouped

Measure = Callable[[Row], float | None]
Draw = Callable[[Run, list[Row], list[Axes]], str]
PLAINEST = "unchecked, 64-bit"


def for_each_run(runs: list[Run], name: str, heading: str, columns: int, draw: Draw) -> Chart | None:
    """A line of panels and a finding for each run that has the study with which `name` starts."""
    study = name.split("-")[0]
    runs = [run for run in runs if run.of(study)]
    if not runs:
        return None
    figure, grid = panels(len(runs), columns, 3.6)
    findings = [draw(run, run.of(study), line) for run, line in zip(runs, grid, strict=True)]
    return Chart(name, heading, figure, findings)


def largest_of_each(rows: list[Row]) -> dict[str, dict[str, Row]]:
    """Each experiment's variants at its largest size."""
    experiments = grouped(rows, lambda row: row.experiment)
    return {name: {row.variant: row for row in at_largest(experiments[name])} for name in sorted(experiments)}


def ratios(variants: dict[str, Row], base: str, measure: Measure) -> dict[str, float]:
    below = measure(variants[base])
    return {name: above / below for name, row in variants.items() if below and (above := measure(row)) is not None}


def ratio_bars(axes: Axes, rows: list[Row], base: str, measure: Measure, name: str) -> dict[str, dict[str, float]]:
    largest = largest_of_each(rows)
    found = {experiment: ratios(variants, base, measure) for experiment, variants in largest.items()}
    variants = [variant for variant in grouped(rows, lambda row: row.variant) if variant != base]
    groups = [f"{experiment}\n{size_text(largest[experiment][base].size)}" for experiment in largest]
    bars(axes, groups, {variant: [of.get(variant) for of in found.values()] for variant in variants}, name)
    axes.axhline(1, color="black", linewidth=0.8, zorder=0.9)
    axes.tick_params(axis="x", labelsize=7.5)
    return found


def seconds(row: Row) -> float:
    return row.seconds


def draw_abstraction(run: Run, rows: list[Row], line: list[Axes]) -> str:
    found = ratio_bars(line[0], rows, "by hand", seconds, "time over the hand-written code's")
    title(line[0], run.label)
    loops = {name: ratio for name, ratio in found.items() if "pointers" in ratio}
    made = [ratio["views"] for ratio in found.values() if "pointers" not in ratio]
    parts = []
    if loops:
        worst = max(loops, key=lambda name: loops[name]["views"])
        parts.append(
            f"a loop through views takes {number(geometric_mean(r['views'] for r in loops.values()))} times as long "
            f"as a hand-written one on average, {number(loops[worst]['views'])} at worst ({worst}), and "
            f"{number(geometric_mean(r['views'] / r['pointers'] for r in loops.values()))} times as long as "
            "the same weft loop on pointers"
        )
    if made:
        parts.append(f"making a view takes {number(geometric_mean(made))} times as long as allocating and zeroing")
    return f"On {run.label}, {'; '.join(parts)}."


def matmul_lines(rows: list[Row]) -> dict[str, list[Row]]:
    """Each variant's rows, with only the fastest of weft's tiled ones at each size."""
    lines = grouped(rows, lambda row: "tiled" if "block" in row.tags else row.variant)
    return {name: [fastest(same) for same in grouped(own, lambda r: r.size).values()] for name, own in lines.items()}


def draw_matmul(run: Run, rows: list[Row], line: list[Axes]) -> str:
    rows = [row for row in rows if row.experiment != "precisions"]
    if not rows:
        for axes in line:
            blank(axes, "Only the precisions were run.")
        return f"On {run.label}, only the precisions were run."
    lines = matmul_lines(rows)
    order = ("naive", "naive by hand", "tiled", "block 32 by hand", "blas::gemm", "vendor")
    for place, name in enumerate(order):
        if name in lines:
            style = {"color": COLOURS[place // 2], "linestyle": "--" if place % 2 else "-"}
            curve(line[0], lines[name], lambda row: row.rate, label=name.replace("tiled", "best tiled"), **style)
    title(line[0], run.label)
    size_axis(line[0], rows, "n")
    log_axis(line[0], "GFLOP/s")
    legend(line[0], 3)

    rate = {name: {row.size: row.rate for row in own} for name, own in lines.items()}
    parts = []
    for upper, lower in (("tiled", "naive"), ("vendor", "tiled"), ("blas::gemm", "vendor")):
        if size := max(rate.get(upper, {}).keys() & rate.get(lower, {}).keys(), default=0):
            parts.append(
                f"{upper} is {number(rate[upper][size] / rate[lower][size])} times as fast as {lower} at {size}"
            )
    smallest = min(row.size for row in rows)
    parts.append(f"the fastest at {smallest} is {fastest([row for row in rows if row.size == smallest]).variant}")

    held = [row for row in rows if row.value("memory", "held_bytes") is not None]
    if not held:
        blank(line[1], "Device memory beyond the arrays. " + why_missing(rows, "memory"))
        return f"On {run.label}, {listed(parts)}."
    families = grouped(held, lambda row: row.variant if row.experiment == "tuned" else row.experiment)
    most = {name: max(row.value("memory", "held_bytes") or 0 for row in own) / 2**20 for name, own in families.items()}
    bars(line[1], list(most), {"the most at any size": list(most.values())}, "MiB")
    title(line[1], "Device memory beyond the arrays")
    greediest = max(most, key=lambda name: most[name])
    return f"On {run.label}, {listed(parts)}. Beyond the arrays, {greediest} holds the most: {most[greediest]:.0f} MiB."


def draw_unrolling(run: Run, rows: list[Row], line: list[Axes]) -> str:
    tiled = [row for row in rows if "block" in row.tags]
    if not tiled:
        title(line[0], run.label)
        for axes in line:
            blank(axes, "not run")
        return f"On {run.label}, the tiled kernels were not run."

    def plot(axes: Axes, shown: list[Row], measure: Measure, name: str) -> None:
        series = grouped(shown, lambda row: f"unrolled {row.tags['unroll']}")
        blocks = list(grouped(shown, lambda row: f"block {row.tags['block']}"))
        bars(axes, blocks, {label: [measure(row) for row in own] for label, own in series.items()}, name)

    largest = at_largest(tiled)
    plot(line[0], largest, lambda row: row.rate, "GFLOP/s")
    title(line[0], run.label, f"n = {largest[0].size}")
    best = fastest(largest)
    rolled = next(row for row in largest if row.tags == best.tags | {"unroll": "1"})
    text = f"On {run.label}, the best is ({best.variant}): {number(best.rate / rolled.rate)} times its rolled speed."

    counted = at_largest(row for row in tiled if row.value("counters", "instructions"))
    if len(counted) < len(largest):
        blank(line[1], "Instructions. " + why_missing(largest, "counters"))
        return text
    lanes = 32 if run.is_gpu else 1  # ncu counts an instruction once for a warp

    def each_term(row: Row) -> float:
        return lanes * (row.value("counters", "instructions") or 0) / row.size**3

    plot(line[1], counted, each_term, "instructions for each multiply-add")
    title(line[1], "Instructions" + ", simulated" * counted[0].readings["counters"].simulated, f"n = {counted[0].size}")
    count = {row.variant: number(each_term(row)) for row in counted}
    text += f" It takes {count[best.variant]} instructions for each multiply-add, and {count[rolled.variant]} rolled."
    if registers := [value for row in counted if (value := row.value("counters", "registers"))]:
        spilling = sum(bool(row.value("counters", "spill_stores")) for row in counted)
        text += (
            f" The kernels use {min(registers):.0f} to {max(registers):.0f} registers, and {spilling} of them spill."
        )
    return text


def draw_checks(run: Run, rows: list[Row], line: list[Axes]) -> str:
    def cost(found: dict[str, dict[str, float]], variant: str) -> str:
        return listed([f"{number(ratio[variant])} in {name}" for name, ratio in found.items() if variant in ratio])

    times = ratio_bars(line[0], rows, PLAINEST, seconds, f"time over {PLAINEST}")
    title(line[0], run.label)
    text = f"On {run.label}, bounds checks multiply the time by {cost(times, 'checked, 64-bit')}"
    narrow = cost(times, "unchecked, 32-bit")
    text += f"; 32-bit indices multiply it by {narrow}." if narrow else "."
    metered = [row for row in rows if row.value("energy", "joules")]
    if not metered:
        blank(line[1], "Energy. " + why_missing(rows, "energy"))
        return text
    complete = {(row.experiment, row.size) for row in metered if row.variant == PLAINEST}
    metered = [row for row in metered if (row.experiment, row.size) in complete]
    energies = ratio_bars(
        line[1], metered, PLAINEST, lambda row: row.value("energy", "joules"), f"energy over {PLAINEST}"
    )
    title(line[1], f"Energy, from {metered[0].readings['energy'].source}")
    watts = [row.value("energy", "mean_watts") or 0 for row in metered]
    return (
        f"{text} Checks multiply the energy by {cost(energies, 'checked, 64-bit')}. "
        f"Mean power runs from {min(watts):.0f} to {max(watts):.0f} W."
    )


def draw_opcodes(run: Run, rows: list[Row], line: list[Axes]) -> str:
    listed_rows = [row for row in rows if "opcodes" in row.readings and row.readings["opcodes"].values]
    parts = []
    for name, axes in zip(("copy", "naive matmul", "tiled matmul"), line, strict=True):
        own = [row for row in listed_rows if row.experiment == name]
        size = max((row.size for row in own if row.variant == "checked, 64-bit"), default=0)
        counts = {row.variant: row.readings["opcodes"].values for row in own if row.size == size}
        if PLAINEST not in counts:
            title(axes, run.label, name)
            blank(axes, why_missing([row for row in rows if row.experiment == name], "opcodes"))
            continue
        plain, checked = counts[PLAINEST], counts["checked, 64-bit"]
        every = sorted({opcode for of in counts.values() for opcode in of})
        common = sorted(every, key=lambda opcode: -sum(of.get(opcode, 0) for of in counts.values()))[:7]
        bottoms = [0.0] * len(counts)
        for colour, opcodes in zip(COLOURS[:7] + ("#cccccc",), [[opcode] for opcode in common] + [[]], strict=False):
            members = opcodes or [opcode for opcode in every if opcode not in common]
            heights = [sum(of.get(opcode, 0) for opcode in members) / sum(plain.values()) for of in counts.values()]
            labels = [variant.replace(", ", "\n") for variant in counts]
            axes.bar(labels, heights, bottom=bottoms, color=colour, label=opcodes[0] if opcodes else "others")
            bottoms = [bottom + height for bottom, height in zip(bottoms, heights, strict=True)]
        title(axes, run.label, f"{name}, {size_text(size)}" + ", simulated" * own[0].readings["opcodes"].simulated)
        axes.set_ylabel(f"instructions over {PLAINEST}")
        axes.tick_params(axis="x", labelsize=7.5)
        legend(axes, 3)
        gained = max(every, key=lambda opcode: checked.get(opcode, 0) - plain.get(opcode, 0))
        parts.append(f"{number(sum(checked.values()) / sum(plain.values()))} in {name} (most of all {gained})")
    if not parts:
        return f"On {run.label}, no opcodes were counted."
    return f"On {run.label}, bounds checks multiply the instructions by {listed(parts)}."


def draw_pi(run: Run, rows: list[Row], line: list[Axes]) -> str:
    forms = grouped(rows, lambda row: row.experiment)
    for colour, name in zip(COLOURS, sorted(forms), strict=False):
        for variant, own in grouped(forms[name], lambda row: row.variant).items():
            style = {"color": colour, "linestyle": "-" if variant == "weft" else "--"}
            curve(line[0], own, lambda row: 1e-9 * row.size / row.seconds, label=f"{name}: {variant}", **style)
    title(line[0], run.label)
    size_axis(line[0], rows, "samples")
    log_axis(line[0], "10⁹ samples a second")
    legend(line[0], 3)
    parts = []
    for name, variants in largest_of_each(rows).items():
        ours = variants["weft"]
        peer = f" ({number(1e3 * variants['by hand'].seconds)} by hand)" if "by hand" in variants else ""
        parts.append(f"{size_text(ours.size)} samples take {number(1e3 * ours.seconds)} ms with {name}{peer}")
    return f"On {run.label}, {'; '.join(parts)}."


def abstraction_charts(runs: list[Run]) -> Iterator[Chart | None]:
    yield for_each_run(runs, "abstraction", "Views beside raw pointers and hand-written loops", 1, draw_abstraction)


def draw_precisions(run: Run, rows: list[Row], line: list[Axes]) -> str:
    largest = at_largest(row for row in rows if row.value("error", "relative_error"))
    if not largest:
        blank(line[0], "The experiment precisions was not run.")
        return f"On {run.label}, the precisions were not compared."
    errors = {row.variant: row.value("error", "relative_error") or 0 for row in largest}
    for row, colour, marker in zip(largest, COLOURS, "osD^vP", strict=False):
        line[0].scatter(errors[row.variant], row.rate, s=60, color=colour, marker=marker, label=row.variant)
    title(line[0], run.label, f"n = {largest[0].size}")
    line[0].set_xscale("log")
    line[0].xaxis.set_major_formatter("{x:.0e}")
    line[0].xaxis.set_minor_formatter("")
    line[0].set_xlabel("relative error, beside a product in double")
    log_axis(line[0], "GFLOP/s")
    legend(line[0], 6)
    found = [f"{row.variant} gives {number(row.rate)} with an error of {errors[row.variant]:.1e}" for row in largest]
    return f"On {run.label} at {largest[0].size}, in GFLOP/s, {listed(found)}."


def matmul_charts(runs: list[Run]) -> Iterator[Chart | None]:
    yield for_each_run(runs, "matmul", "Float GEMM, from the naive loop to the vendor's", 2, draw_matmul)
    yield for_each_run(runs, "matmul-unrolling", "The tiled kernel, by block and unrolling", 2, draw_unrolling)
    yield for_each_run(runs, "matmul-precisions", "Speed against error", 1, draw_precisions)


def checks_charts(runs: list[Run]) -> Iterator[Chart | None]:
    yield for_each_run(runs, "checks", "What bounds checks and index width cost", 2, draw_checks)
    yield for_each_run(runs, "checks-opcodes", "Instructions by opcode", 3, draw_opcodes)


def pi_charts(runs: list[Run]) -> Iterator[Chart | None]:
    yield for_each_run(runs, "pi", "Monte Carlo samples, shared out in three ways", 1, draw_pi)
