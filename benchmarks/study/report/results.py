"""Reads weft-study's result files, and merges the runs of one machine."""

import json
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

VERSION = 1
STUDIES = ("layout", "sizes", "abstraction", "matmul", "checks", "pi")
INSTRUMENTS = ("counters", "opcodes", "energy", "memory", "error")
Key = TypeVar("Key")


class BadFileError(Exception):
    """A file that is not one of weft-study's results. The message names it and the cause."""


@dataclass
class Reading:
    unavailable: str = ""
    source: str = ""
    simulated: bool = False
    values: dict[str, float] = field(default_factory=dict)


@dataclass
class Row:
    study: str
    experiment: str
    variant: str
    size: int
    tags: dict[str, str]
    seconds: float
    spread: float
    rate: float
    unit: str
    share_of_peak: float
    readings: dict[str, Reading]

    def value(self, instrument: str, name: str) -> float | None:
        return self.readings.get(instrument, Reading()).values.get(name)

    def miss_rate(self) -> float | None:
        reads, misses = self.value("counters", "l1_reads"), self.value("counters", "l1_read_misses")
        return misses / reads if reads and misses is not None else None


@dataclass
class Run:
    label: str
    started: str
    complete: bool
    processor: str
    is_gpu: bool
    threads: int
    cache_bytes: dict[str, float]
    peak: dict[str, float]
    build: dict[str, str]
    rows: list[Row]
    left_out: dict[tuple[str, str, int], str]  # the reason for each study, experiment and size

    def of(self, study: str) -> list[Row]:
        return [row for row in self.rows if row.study == study]


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def at_largest(rows: Iterable[Row]) -> list[Row]:
    by_size = grouped(rows, lambda row: row.size)
    return by_size[max(by_size)] if by_size else []


def _number(entry: dict[str, Any], name: str, positive: bool = False) -> float:
    value = entry[name]
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
    if not is_number or (positive and value <= 0):
        raise ValueError(f'"{name}" is {json.dumps(value)}, and not a {"positive " * positive}number')
    return float(value)


def _numbers(entry: dict[str, Any], positive: bool = False) -> dict[str, float]:
    return {name: _number(entry, name, positive) for name, _ in entry.items()}


def _texts(entry: dict[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in entry.items()}


def _reading(entry: dict[str, Any]) -> Reading:
    if "unavailable" in entry:
        return Reading(str(entry["unavailable"]))
    return Reading("", str(entry["source"]), bool(entry["simulated"]), _numbers(entry["values"]))


def _row(entry: dict[str, Any]) -> Row:
    if entry["study"] not in STUDIES:
        raise ValueError(f"there is no study {json.dumps(entry['study'])}")
    return Row(
        study=str(entry["study"]),
        experiment=str(entry["experiment"]),
        variant=str(entry["variant"]),
        size=int(_number(entry, "size", positive=True)),
        tags=_texts(entry["tags"]),
        seconds=_number(entry["seconds"], "median", positive=True),
        spread=_number(entry, "spread"),
        rate=_number(entry, "rate", positive=True),
        unit=str(entry["unit"]),
        share_of_peak=_number(entry, "share_of_peak"),
        readings={name: _reading(entry[name]) for name in INSTRUMENTS if name in entry},
    )


def _run(file: dict[str, Any]) -> Run:
    if not isinstance(file, dict) or file.get("format") != "weft-study":
        raise ValueError("it is not one of weft-study's result files")
    if file["version"] != VERSION:
        raise ValueError(f"its version is {json.dumps(file['version'])}, and this weft-study reads {VERSION}")
    machine = file["machine"]
    return Run(
        label=str(file["label"]),
        started=str(file["started"]),
        complete=bool(file["complete"]),
        processor=str(machine["processor"]),
        is_gpu=bool(machine["is_gpu"]),
        threads=int(_number(machine, "threads")),
        cache_bytes=_numbers(machine["cache_bytes"], positive=True),
        peak={
            name: _number(machine["peak"], name) for name in ("double_gflops", "float_gflops", "gigabytes_per_second")
        },
        build=_texts(file["build"]),
        rows=[_row(entry) for entry in file["rows"]],
        left_out={(str(e["study"]), str(e["experiment"]), int(e["size"])): str(e["reason"]) for e in file["left_out"]},
    )


def read(path: Path) -> Run:
    try:
        return _run(json.loads(path.read_bytes()))
    except OSError as error:
        raise BadFileError(f"{path}: {error.strerror}.") from error
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise BadFileError(f"{path}: it is not JSON: {error}.") from error
    except KeyError as error:
        raise BadFileError(f"{path}: the field {error} is missing.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise BadFileError(f"{path}: {error}.") from error


def merged(runs: Iterable[Run]) -> list[Run]:
    """Joins the runs of one label, machine and build, unless they share a row. No row is dropped."""

    def places(run: Run) -> set[tuple[str, str, int]]:
        return {(row.study, row.experiment, row.size) for row in run.rows}

    def identity(run: Run) -> tuple[object, ...]:
        return run.label, run.processor, run.threads, run.build

    result: list[Run] = []
    for run in runs:
        same = next((old for old in result if identity(old) == identity(run) and not places(old) & places(run)), None)
        if same is None:
            result.append(run)
            continue
        same.rows += run.rows
        same.complete &= run.complete
        measured = places(same)
        same.left_out = {place: why for place, why in (same.left_out | run.left_out).items() if place not in measured}
    labels = [run.label for run in result]
    for place, run in enumerate(result):
        if labels.count(run.label) > 1:
            run.label += f" ({labels[: place + 1].count(run.label)})"
    return result
