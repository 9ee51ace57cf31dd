"""Opens the result files that weft 0.1 wrote, with today's report and chart."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

FILES = Path(__file__).resolve().parent / "0.1" / "files"
BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"
SVG = "{http://www.w3.org/2000/svg}"


class Released(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def python(self, program: Path, *arguments: str) -> None:
        subprocess.run([sys.executable, "-B", program, *arguments], cwd=self.folder, check=True)

    def test_the_report_gives_the_figures_of_a_study(self) -> None:
        self.python(BENCHMARKS / "study" / "report", "--output=page.html", str(FILES / "study.json"))
        page = (self.folder / "page.html").read_text(encoding="utf-8")
        self.assertTrue("AMD EPYC; 2 threads" in page)
        milliseconds = re.findall(r"<td>([\d.]+)</td><td>[\d.]+%", page)
        self.assertEqual(milliseconds, ["0.299", "0.306", "0.564", "0.634", "13.8"])

    def test_the_chart_puts_each_benchmark_at_its_ratio(self) -> None:
        self.python(BENCHMARKS / "chart.py", "chart.svg", f"released={FILES / 'results.json'}")
        chart = ElementTree.parse(self.folder / "chart.svg")
        ticks = {text.text: float(text.get("x", "nan")) for text in chart.iter(f"{SVG}text")}
        points = chart.iterfind(f".//{SVG}g[@id='PathCollection_1']//{SVG}use")
        # The axis is logarithmic.
        ratios = [2 ** ((float(point.attrib["x"]) - ticks["1"]) / (ticks["2"] - ticks["1"])) for point in points]
        self.assertEqual([round(ratio, 2) for ratio in ratios], [1.25, 0.75])


unittest.main()
