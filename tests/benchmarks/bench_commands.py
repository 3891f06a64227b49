"""Each command on a small and a large file, with a report, and from and to a workbook."""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import seconds, within

from calibayes import mutations
from calibayes.data.output import write_table

COMMAND = [sys.executable, "-m", "calibayes"]
IMPORT = "import pandas, scipy.stats"
SMALL = {
    "lomax": "bundled:danish_excess5",
    "errorfn": "bundled:cavendish --centre 5.514",
    "regress": "bundled:mpg --response cty,hwy --linear year,drv --smooth displ",
    "fdr": "bundled:golub_scores",
    "call": "bundled:tumor_normal --tumor LIB-02240e4 --normal LIB-02252e4",
}


def wall(*words, repeats=5):
    run = partial(subprocess.run, [str(word) for word in words], check=True, capture_output=True)
    return seconds(run, repeats, clock=time.perf_counter)


def large_input(name, rows):
    """A frame of so many rows, with the command's options for it."""
    rng = np.random.default_rng(rows)
    noise = rng.standard_normal(rows)
    if name == "lomax":
        return pd.DataFrame({"group": rng.choice(["a", "b"], rows), "value": rng.pareto(1.5, rows)}), ""
    if name == "regress":
        x, t = rng.random((2, rows))
        frame = pd.DataFrame({"y": x + np.sin(6 * t) + rng.standard_t(4, rows), "x": x, "t": t})
        return frame, "--response y --linear x --smooth t"
    if name == "call":
        return mutations.simulate_counts(positions=rows // 2, rng=1).counts, ""
    if name == "fdr":
        return pd.DataFrame({"z": noise + 3 * (rng.random(rows) < 0.05)}), ""
    return pd.DataFrame({"value": noise}), ""


def measurements():
    floor = wall(sys.executable, "-c", IMPORT)
    yield within("`calibayes --help`", f"`{IMPORT}`", wall(*COMMAND, "--help"), floor, 1 / 3)
    with tempfile.TemporaryDirectory() as scratch:
        for name, options in SMALL.items():
            small = [*COMMAND, name, *options.split()]
            answers = {
                subprocess.check_output([*small, "--json"], stderr=subprocess.DEVNULL) for _ in range(2)
            }
            steady = len(answers) == 1 and bool(json.loads(answers.pop())["rows"])
            work = f"`calibayes {name}`"
            yield within(f"{work}, small file", f"`{IMPORT}`", wall(*small), floor, 1.3, "repeatable", steady)

            times = []
            for rows in (20_000, 200_000):
                frame, options = large_input(name, rows)
                frame.to_csv(Path(scratch, "large.csv"), index=False)
                times.append(wall(*COMMAND, name, Path(scratch, "large.csv"), *options.split(), repeats=2))
            yield within(f"{work}, 200,000 rows", "20,000 rows", times[1], times[0], 10)

            report = wall(*small, "--report", Path(scratch, "report.html"))
            yield within(f"{work} with `--report`", f"`{IMPORT}`", report, floor, 2.5)

        book, out = Path(scratch, "tests.xlsx"), Path(scratch, "rates.xlsx")
        frame = large_input("fdr", 60_000)[0].rename("gene {}".format).reset_index(names="gene")
        write_table(frame, book)
        took = wall(*COMMAND, "fdr", book, "--out", out, repeats=3)
        same = np.allclose(pd.read_excel(out, engine="calamine")["z"], frame["z"], rtol=1e-15, atol=0)
        work = "`calibayes fdr` from and to a workbook of 60,000 rows"
        yield within(work, f"`{IMPORT}`", took, floor, 4, "the same scores", same)
