"""Runs weft-study as a user does. WEFT_STUDY names the program."""

import base64
import csv
import json
import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

PROGRAM = os.environ["WEFT_STUDY"]
STORED = Path(__file__).resolve().parent / "version1.json"
SMALL = ("--runs=2", "--no-profile")


class Program(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *arguments: str, status: int = 0) -> str:
        done = subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def text(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def study(self, *arguments: str) -> Any:
        self.output = self.call(*arguments, "--output=out")
        return json.loads(self.text("out.json"))

    def test_every_study_gives_its_rows_in_every_form_and_a_label_stays_text(self) -> None:
        label = '=1+1 <script>"$x$",é'
        found = self.study("all", "--sizes=37", "--lengths=1000", "--samples=2^12", f"--label={label}", *SMALL)
        executions = 1 if found["build"]["backend"] == "serial" else 2
        counts = {"layout": executions * 3 * (27 + 6 + 9), "sizes": 12, "abstraction": 30}
        counts |= {"matmul": 22, "checks": 12, "pi": 5}
        rows = found["rows"]
        self.assertEqual({name: sum(row["study"] == name for row in rows) for name in counts}, counts)
        self.assertEqual((found["label"], found["complete"], found["left_out"]), (label, True, []))
        naive = next(row for row in rows if row["variant"] == "naive")
        self.assertAlmostEqual(naive["rate"] * naive["seconds"]["median"] * 1e9 / (2 * 37**3), 1, places=4)
        self.assertAlmostEqual(naive["share_of_peak"] * found["machine"]["peak"]["float_gflops"] / naive["rate"], 1, 4)
        self.assertEqual({r["tags"]["checks"] for r in rows if r["study"] == "checks"}, {"checked", "unchecked"})
        errors = {r["variant"]: r["error"]["values"]["relative_error"] for r in rows if "error" in r}
        self.assertTrue(0 < errors["split floats"] < 2**-21 and 2**-14 < errors["half"] < errors["bfloat16"] < 2**-8)

        lines = list(csv.DictReader(self.text("out.csv").splitlines()))
        self.assertEqual([(a["label"], a["variant"]) for a in lines], [("'" + label, b["variant"]) for b in rows])
        page = self.text("out.html")
        self.assertNotIn("<script", page)
        self.assertIn("On =1+1 &lt;script&gt;", page)
        charts = [base64.b64decode(chart) for chart in re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)]
        self.assertIn("no opcodes were counted", page)  # so that chart has no picture
        self.assertEqual((len(charts), page.count("src=")), (7 + 4 * executions,) * 2)
        for chart in charts:
            text = "".join(ElementTree.fromstring(chart).itertext())
            self.assertIn(label, text)
            self.assertNotIn("mathdefault", text)  # Matplotlib's own labels for a logarithmic axis
        self.assertIn("A Stride, B Left, C Right", self.output)

    def test_counters_see_the_reads_of_the_kernel_and_the_opcodes_add_up(self) -> None:
        rows = self.study("checks", "--only=copy", "--lengths=2^17", "--runs=1")["rows"]
        opcodes = {row["variant"]: sum(row["opcodes"]["values"].values()) for row in rows}
        self.assertGreater(opcodes["checked, 64-bit"], opcodes["unchecked, 64-bit"] + 2**17)
        for row in rows:
            if row["counters"]["simulated"]:
                counts = row["counters"]["values"]
                self.assertAlmostEqual(counts["l1_read_misses"] / (4 * 2**17 / 64), 1, delta=0.05)
                self.assertAlmostEqual(opcodes[row["variant"]] / counts["instructions"], 1, places=3)
                self.assertLess(row["opcodes"]["values"].get("library", 0), 0.1 * counts["instructions"])

    def test_a_budget_leaves_out_the_large_sizes_by_name(self) -> None:
        found = self.study("matmul", "--only=naive", "--sizes=8000,8", "--budget=5", *SMALL)
        self.assertEqual({row["size"] for row in found["rows"]}, {8})
        self.assertIn("Left out, as it does not fit the time budget: naive at 8000", self.output)
        self.assertIn("naive at 8000", self.text("out.html"))

    def test_an_interrupted_run_keeps_its_finished_rows(self) -> None:
        for sent, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
            stem = self.folder / sent.name
            command = [PROGRAM, "matmul", "--only=naive", "--sizes=8,400", "--runs=300", f"--output={stem}"]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                while process.poll() is None and not stem.with_suffix(".csv").exists():
                    time.sleep(0.01)
                process.send_signal(sent)
            found = json.loads(stem.with_suffix(".json").read_text())
            self.assertEqual((process.returncode, found["complete"]), (status, False))
            self.assertEqual([row["size"] for row in found["rows"]], [8, 8])
        self.assertIn("interrupted", self.text("SIGINT.html"))

    def test_a_bad_argument_is_named_and_writes_nothing(self) -> None:
        for arguments, status, message in (
            ("layuot", 2, "layuot"),
            ("layout --sizes=0", 2, '--sizes: "0" is not a whole number'),
            ("layout --sizes=64,1e3", 2, '"1e3"'),
            ("layout --sizes=2^99", 2, '"2^99"'),
            ("layout --budget=-1", 2, '--budget: "-1"'),
            ("layout --runs=0", 2, "--runs"),
            ("pi --sizes=8", 2, "--sizes"),
            ("pi --samples=1000", 1, "cannot draw 1000 samples"),
            ("layout --only=gemx", 1, '"gemx"'),
            ("layout --sizes=64,5000000", 1, "at size 5000000 needs"),
            ("sizes --sizes=2^50", 1, "at size 1125899906842624 needs"),
            ("checks --lengths=2^45", 1, "copy at size 35184372088832 needs"),
            ("pi --output=nowhere/out", 1, "Cannot write nowhere/out.json"),
            ("report missing.json", 1, "missing.json: No such file"),
        ):
            with self.subTest(arguments):
                self.assertIn(message, self.call(*arguments.split(), status=status))
                self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_stored_version_1_file_opens_and_merges_with_others(self) -> None:
        stored = json.loads(STORED.read_text())
        other = stored | {"label": "other", "rows": [row for row in stored["rows"] if row["study"] == "pi"]}
        (self.folder / "other.json").write_text(json.dumps(other))
        self.call("report", str(STORED), "other.json", "other.json", "--output=both.html", "--charts=charts")
        page = self.text("both.html")
        seconds = {row["variant"]: row["seconds"]["median"] for row in stored["rows"] if row["experiment"] == "tuned"}
        ratio = re.search(r"blas::gemm is (\S+) times as fast as vendor", page)
        self.assertAlmostEqual(float(ratio[1]), seconds["vendor"] / seconds["blas::gemm"], delta=0.006)
        for label in (stored["label"], "other (1)", "other (2)"):
            self.assertRegex(page, rf"On {re.escape(label)}, 2\^\d+ samples take")
        self.assertTrue((self.folder / "charts" / "pi.svg").exists())

    def test_a_damaged_or_newer_file_is_refused_with_the_cause(self) -> None:
        good = STORED.read_text()
        for text, message in (
            (good[:500], "it is not JSON"),
            ("[1]", "not one of weft-study"),
            (good.replace('"version":1', '"version":2'), "its version is 2"),
            (good.replace('"pi"', '"tau"'), 'no study "tau"'),
            (good.replace('"rate"', '"speed"', 1), "'rate' is missing"),
            (re.sub(r'"median":[^,}]+', '"median":0', good), '"median" is 0'),
        ):
            (self.folder / "bad.json").write_text(text)
            self.assertRegex(self.call("report", "bad.json", status=1), f"^bad.json: .*{message}")
        self.assertIn("will not replace", self.call("report", str(STORED), "--output=bad.json", status=1))
        self.assertEqual([(path.name, path.read_text()) for path in self.folder.iterdir()], [("bad.json", text)])


unittest.main()
