"""NumPy's side of the .npy tests: `write FOLDER` makes files for weft, and `check FOLDER` reads weft's.

A file's name starts with its type and shape. The element at row-major position p is a function of p alone.
"""

import itertools
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SHAPES: dict[str, list[tuple[int, ...]]] = {
    "f8": [(), (7,), (0,), (3, 5), (0, 4), (2, 3, 4)],
    **{kind: [(3, 5)] for kind in ("b1", "i1", "u2", "i4", "u8", "f4", "c8", "c16")},
}


def expected(kind: str, shape: tuple[int, ...]) -> NDArray[Any]:
    p = np.arange(math.prod(shape))
    values = p % 3 == 0 if kind == "b1" else 3 * p + 1 - (2j * p if kind[0] == "c" else 0)
    return np.asarray(values, dtype=kind).reshape(shape)


def stem(kind: str, shape: tuple[int, ...]) -> str:
    return f"{kind}_{'x'.join(map(str, shape))}"


def write(folder: Path) -> None:
    for kind, shapes in SHAPES.items():
        for shape, order, ends, version in itertools.product(shapes, "CF", "<>", (1, 2, 3)):
            array = expected(kind, shape).astype(ends + kind, order="C" if order == "C" else "F")
            name = f"{stem(kind, shape)}_{order}{'L' if ends == '<' else 'B'}{version}.npy"
            with open(folder / name, "wb") as file:
                np.lib.format.write_array(file, array, version=(version, 0))
    np.save(folder / "records.npy", np.zeros(2, dtype=[("x", "f8"), ("n", "i4")]))
    np.save(folder / "strings.npy", np.array(["a", "bc"]))
    np.save(folder / "halves.npy", np.zeros(2, dtype="f2"))
    np.savez(folder / "archive.npz", a=np.zeros(2))


def check(folder: Path) -> None:
    for kind, shapes in SHAPES.items():
        for shape, layout in itertools.product(shapes, ("left", "right", "stride")):
            path = folder / f"{stem(kind, shape)}_{layout}.npy"
            array = np.load(path)
            in_order = array.flags.f_contiguous if layout == "left" else array.flags.c_contiguous
            if array.dtype != np.dtype(kind) or not in_order or not np.array_equal(array, expected(kind, shape)):
                sys.exit(f"{path} holds {array!r}")


if __name__ == "__main__":
    {"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
