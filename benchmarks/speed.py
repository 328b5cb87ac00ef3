"""Runs pcreport and its peers side by side, and prints the ratios.

Needs R with rmarkdown and data.table, pandoc, and the `benchmark` extra. See docs/performance.md.
"""

import argparse
import compileall
import json
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

import features
import numpy as np
import pandas as pd
import psutil

ROOT = Path(__file__).parents[1]
PEERS = ROOT / "benchmarks/peers"
BIN = Path(sys.executable).parent
FIT_IN_MEMORY = """
import sys, time, pandas as pd
from pcreport import fit
table = pd.read_parquet(sys.argv[1])
start = time.perf_counter()
fit({"pca": {"columns": ["x*"], "components": 10}, "model": {"response": "y", "family": "binomial"}}, table)
print(time.perf_counter() - start)
"""


@dataclass
class Run:
    seconds: float
    megabytes: float
    printed: str


def measure(command, status=0, watch_memory=False, also=()):
    """Wall time, and the peak of the resident memory summed over the command's processes."""
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as out,
        tempfile.TemporaryFile("w+", encoding="utf-8") as log,
    ):
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([str(part) for part in command], stdout=out, stderr=log)
        while watch_memory and process.poll() is None:
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                )
            time.sleep(0.05)
        process.communicate()
        seconds = time.perf_counter() - start
        out.seek(0), log.seek(0)
        if process.returncode not in (status, *also):
            sys.exit(f"{command} exited with {process.returncode}:\n{log.read()}")
        return Run(seconds, peak / 1e6, out.read())


def show(work, ours, theirs, target, unit="s"):
    verdict = "met" if ours / theirs <= target else "MISSED"
    digits = 2 if unit == "s" else 0
    cells = [work, f"{ours:,.{digits}f} {unit}", f"{theirs:,.{digits}f} {unit}", f"{ours / theirs:.2f}"]
    print("|", " | ".join([*cells, f"{target} {verdict}"]), "|", flush=True)


class Race:
    def __init__(self, folder, repeats, credit):
        self.folder, self.repeats, self.credit_file = folder, repeats, credit

    def in_turns(self, *commands, repeats=None, **options):
        """Each command's median run. They take turns, so that a busy moment hurts all alike."""
        rounds = [
            [measure(command, **options) for command in commands] for _ in range(repeats or self.repeats)
        ]
        return [
            sorted(runs, key=lambda run: run.seconds)[len(runs) // 2] for runs in zip(*rounds, strict=True)
        ]

    def config(self, data, k, response="y", family="binomial", name=None, columns="*", **model):
        path = self.folder / f"{name or data.stem}.yaml"
        model = {"response": response, "family": family, **model}
        path.write_text(
            json.dumps({"data": str(data), "pca": {"columns": [columns], "components": k}, "model": model})
        )
        return path

    def build(self, *configs, formats="html", out="out"):
        return [BIN / "pcreport", "build", *configs, "--formats", formats, "--out", self.folder / out]

    def simulated(self, rows, columns, suffix):
        path = self.folder / f"simulated-{rows}x{columns}.{suffix}"
        if not path.exists():
            measure([sys.executable, PEERS / "make_large.py", rows, columns, path])
        return path

    def against_r(self, work, data, response, family, k, target, repeats=None, **model):
        peer = ["Rscript", PEERS / "report.R", data, response, family, k, 1000]
        ours = self.build(self.config(data, k, response, family, **model))
        measure(ours)  # Fills the caches of fonts and compiled templates, as any earlier build would have.
        ours, theirs = self.in_turns(ours, peer, repeats=repeats)
        show(work, ours.seconds, theirs.seconds, target)

    def diabetes(self):
        data = ROOT / "examples/data/diabetes.csv"
        self.against_r("diabetes, 442 x 10", data, "progression", "gaussian", 3, 0.7)

    def watch(self):
        """From a save until the new HTML is in place."""
        data = ROOT / "examples/data/diabetes.csv"
        config = self.config(data, 3, "progression", "gaussian", name="watched")
        settings, rounds = json.loads(config.read_text()), []
        process = psutil.Popen([*map(str, self.build(config)), "--watch"], stderr=PIPE, text=True)

        def rebuilt(**edit):
            start = time.perf_counter()
            if edit:
                settings.update(edit)
                config.write_text(json.dumps(settings))
            if (line := next(s for s in process.stderr if s.startswith(("Wrote", "error"))))[0] == "e":
                sys.exit(line)
            return time.perf_counter() - start

        try:
            rebuilt()
            for i in range(self.repeats):
                peer = measure(["Rscript", PEERS / "report.R", data, "progression", "gaussian", 3, 1000])
                text = rebuilt(report={"text": {"purpose": f"This is draft {i}."}})
                rounds.append((peer.seconds, text, rebuilt(pca={"columns": ["*"], "components": 4 - i % 2})))
        finally:
            process.terminate()
        theirs, text, model = map(statistics.median, zip(*rounds, strict=True))
        show("diabetes under `--watch`, an edit to the text", text, theirs, 0.25)
        show("diabetes under `--watch`, an edit to the model", model, theirs, 0.5)

    def wdbc(self):
        data = ROOT / "tests/data/wdbc.csv"
        self.against_r("wdbc, 569 x 30", data, "diagnosis", "binomial", 3, 0.4, event="malignant")

    def credit(self):
        if self.credit_file is None:
            return self.against_r(
                "simulated, 30,000 x 20", self.simulated(30_000, 20, "csv"), "y", "binomial", 4, 0.05, 1
            )
        data = self.folder / "credit.csv"
        pd.read_csv(self.credit_file).drop(columns=["ID", "SEX", "EDUCATION", "MARRIAGE"]).to_csv(
            data, index=False
        )
        return self.against_r("credit default, 30,000 x 20", data, "default", "binomial", 4, 0.05, 1)

    def million(self):
        data = self.simulated(1_000_000, 50, "csv")
        peer = ["Rscript", PEERS / "report.R", data, "y", "binomial", 10, 0]
        commands = self.build(self.config(data, 10)), peer
        # Watching takes time from a command that uses every core, so memory has a run of its own.
        ours, theirs = self.in_turns(*commands, repeats=1, watch_memory=True)
        show("1,000,000 x 50 CSV, memory", ours.megabytes, theirs.megabytes, 0.4, "MB")
        ours, theirs = self.in_turns(*commands)
        show("1,000,000 x 50 CSV, time", ours.seconds, theirs.seconds, 0.35)

    def fit(self):
        data = self.simulated(1_000_000, 50, "parquet")
        commands = (
            [sys.executable, "-c", FIT_IN_MEMORY, data],
            [sys.executable, PEERS / "fit_peers.py", data, "glum"],
        )
        rounds = [[float(measure(command).printed) for command in commands] for _ in range(self.repeats)]
        show("`fit` on 1,000,000 x 50", *map(statistics.median, zip(*rounds, strict=True)), 0.5)

    def rating(self):
        for territories, shape in ((30, "linear"), (300, "linear"), (1_000, "linear"), (300, "curved")):
            data = self.folder / f"portfolio-{territories}.parquet"
            if not data.exists():
                measure([sys.executable, PEERS / "make_portfolio.py", 500_000, territories, data])
            for work, name, repeats in (
                ("fit", "fit", self.repeats),
                ("report", "analyze", min(self.repeats, 3)),
            ):
                call = [sys.executable, PEERS / "rating.py", data]
                rounds = [
                    [
                        measure([*call, library, work, shape]).printed.split()
                        for library in ("pcreport", "glum")
                    ]
                    for _ in range(repeats)
                ]
                seconds, deviances = np.median(np.array(rounds, dtype=float), axis=0).T
                np.testing.assert_allclose(*deviances, rtol=1e-6)
                show(f"`{name}`, {territories:,} territories, {shape}", *seconds, 0.5)

    def pdf(self):
        config = ROOT / "examples/health-claims.yaml"
        alone = [BIN / "weasyprint", self.folder / "out/report.html", self.folder / "alone.pdf"]
        without, with_pdf, theirs = self.in_turns(
            self.build(config), self.build(config, formats="html,pdf"), alone
        )
        show("What the PDF adds", with_pdf.seconds - without.seconds, theirs.seconds, 1.0)

    def startup(self):
        (mistaken := self.folder / "mistaken.yaml").write_text("pca: {colums: [a]}")
        helped, theirs = self.in_turns([BIN / "pcreport", "--help"], [sys.executable, "-c", "import pandas"])
        show("`--help`", helped.seconds, theirs.seconds, 1.0)
        show("A config error", self.in_turns(self.build(mistaken), status=2)[0].seconds, theirs.seconds, 1.0)

    def portfolio(self):
        data = ROOT / "examples/data/diabetes.csv"
        configs = [
            self.config(data, 1 + i % 5, "progression", "gaussian", name=f"model-{i}") for i in range(50)
        ]
        separate = sum(measure(self.build(config)).seconds for config in configs)
        show("50 reports in one run", measure(self.build(*configs, out="portfolio")).seconds, separate, 0.3)

    def wide(self):
        run = measure(self.build(self.config(self.simulated(200, 20_000, "csv"), 3)), watch_memory=True)
        show(f"200 x 20,000 in {run.seconds:.0f} s, memory", run.megabytes, 2_000, 1.0, "MB")

    def streaming(self):
        """The larger folder holds the smaller one's files and nine times as many more."""
        table, runs = pd.read_parquet(self.simulated(1_000_000, 50, "parquet")), []
        (folder := self.folder / "parts").mkdir(exist_ok=True)
        for files in (range(2), range(2, 20)):
            for i in files:
                jitter = np.random.default_rng(i).normal(0, 0.01, len(table)).round(4)
                table.assign(x0=table["x0"] + jitter).to_parquet(
                    folder / f"{i}.parquet", row_group_size=100_000
                )
            runs.append(measure(self.build(self.config(folder, 10)), watch_memory=True))
        show("20,000,000 rows against 2,000,000, time", runs[1].seconds, runs[0].seconds, 11)
        show("20,000,000 x 50, memory", runs[1].megabytes, 2_000, 1.0, "MB")
        for file in folder.iterdir():
            file.unlink()

    def others(self):
        """The work that has no peer, in seconds."""
        timings = {}
        for rows in (2_000, 400_000):
            for work, arguments in features.commands(rows, self.folder / f"others-{rows}"):
                run = measure([BIN / "pcreport", *arguments], also=[3] * (arguments[0] == "review"))
                timings.setdefault(work, []).append(f"{run.seconds:.1f} s")
        print("\n| Work | 2,000 rows | 400,000 rows |\n|---|--:|--:|")
        for work, seconds in timings.items():
            print("|", " | ".join([work, *seconds]), "|")


CASES = [
    "startup",
    "diabetes",
    "watch",
    "wdbc",
    "credit",
    "million",
    "fit",
    "rating",
    "pdf",
    "portfolio",
    "wide",
    "streaming",
    "others",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help=f"any of {', '.join(CASES)}")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--credit", type=Path, help="the UCI credit default data as CSV; simulated if absent")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the simulated files between runs")
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "pcreport", quiet=1)  # As pip does when it installs a wheel.
    print("| Work | pcreport | Peer or limit | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        race = Race(options.keep or Path(scratch), options.repeats, options.credit)
        for case in options.cases:
            getattr(race, case)()


if __name__ == "__main__":
    main()
