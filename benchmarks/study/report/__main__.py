"""Writes the HTML report of one or more result files. `weft-study report` runs this."""

import argparse
import sys
from pathlib import Path

from results import BadFileError, merged, read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--charts", type=Path)
    arguments = parser.parse_args()
    if arguments.output.suffix in (".json", ".csv") or arguments.output.resolve() in map(Path.resolve, arguments.files):
        sys.exit(f"{arguments.output}: the report is HTML, and will not replace a result file.")
    try:
        runs = merged(map(read, arguments.files))
    except BadFileError as error:
        sys.exit(str(error))
    try:
        from page import page  # after the files are read, as Matplotlib is slow to load
    except ModuleNotFoundError as missing:
        sys.exit(f"The report needs {missing.name} for {sys.executable}. Install it, and run weft-study report.")
    try:
        html, images = page(runs)
    except (KeyError, ValueError, StopIteration) as error:
        sys.exit(f"{', '.join(map(str, arguments.files))}: an experiment lacks a row or a tag: {error}.")
    try:
        arguments.output.write_text(html, encoding="utf-8", errors="replace")
        if arguments.charts:
            arguments.charts.mkdir(parents=True, exist_ok=True)
            for name, image in images.items():
                (arguments.charts / f"{name}.svg").write_bytes(image)
    except OSError as error:
        sys.exit(f"Cannot write {error.filename}: {error.strerror}.")


main()
