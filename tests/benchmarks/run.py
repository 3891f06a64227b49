"""Time each feature beside its yardstick, and print a Markdown table: `make bench ARGS="fdr regression"`."""

import importlib
import os
import sys
from pathlib import Path

# These take many minutes, and run only when they are named.
LONG = {"exome"}

if __name__ == "__main__":
    # One core for us and for the peers. This has to be said before NumPy is imported.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. There are: {', '.join(known)}.")

    print("| work | yardstick | measured | target | accuracy |\n|---|---|---|---|---|")
    missed = 0
    for name in sys.argv[1:] or sorted(set(known) - LONG):
        for row in importlib.import_module(f"bench_{name}").measurements():
            missed += row.met is not None and not row.met
            verdict = " **missed**" if row.met is not None and not row.met else ""
            print(
                f"| {row.work} | {row.yardstick} | {row.measured} | {row.target}{verdict} | {row.accuracy} |",
                flush=True,
            )
    sys.exit(f"{missed} targets were missed." if missed else 0)
