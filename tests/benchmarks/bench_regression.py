"""The t regression with one smooth term, beside mgcv's ``gam`` with ``scat()`` on the same data."""

import io
import math
import shutil
import subprocess
from functools import partial

import numpy as np
import pandas as pd
from harness import faster, seconds, skipped, within

from calibayes import regression
from calibayes.regression.simulation import LINEAR, true_surface

PEER = "mgcv gam with scat()"
# Rows, and how many data sets it takes to compare accuracy.
SIZES = {200: 100, 20_000: 4}
MGCV = """
suppressMessages(library(mgcv))
sets <- split(all <- read.csv(file("stdin")), all$set)
fit <- function(d) gam(y1 ~ x1 + x2 + s(t), data = d, family = scat(), method = "REML")
invisible(fit(head(all, 200)))
spent <- system.time(fits <- lapply(sets, fit))
answer <- data.frame(fitted = unlist(lapply(fits, fitted)), seconds = spent[[1]] + spent[[2]])
write.csv(answer, row.names = FALSE)
"""


def complete_fit(frame, errors="t"):
    """Everything that the summary shows, although mgcv is timed without its own summary."""
    fit = regression.fit(frame, ["y1"], LINEAR, ["t"], errors)
    return fit, fit.interval(), fit.log_bayes_factor


def has_mgcv():
    command = ["Rscript", "-e", "library(mgcv)"]
    return shutil.which("Rscript") and subprocess.run(command, capture_output=True).returncode == 0


def against_mgcv(work, rows, count):
    frames = [regression.simulate_rows(rows, "t3", rng=seed) for seed in range(count)]
    stacked = pd.concat(frames, keys=range(count), names=["set"]).reset_index("set")
    done = subprocess.run(
        ["Rscript", "-e", MGCV], input=stacked.to_csv(index=False), capture_output=True, text=True, check=True
    )
    peer = pd.read_csv(io.StringIO(done.stdout))
    spent = seconds(lambda: [complete_fit(frame) for frame in frames], repeats=2)
    fitted = np.concatenate([complete_fit(frame)[0].fitted.y1 for frame in frames])
    truth = true_surface(stacked)[:, 0]
    ours, theirs = (math.sqrt(np.mean((values - truth) ** 2)) for values in (fitted, peer.fitted))
    accuracy = f"RMS error of the fitted surface {ours:.3g}, against {theirs:.3g}, over {count} data sets"
    return faster(
        work, PEER, spent / count, float(peer.seconds[0]) / count, 5, accuracy, ours <= 1.05 * theirs
    )


def measurements():
    for rows, count in SIZES.items():
        work = f"t regression with one smooth, {rows:,} rows"
        yield (
            against_mgcv(work, rows, count)
            if has_mgcv()
            else skipped(work, PEER, "R with mgcv is not installed")
        )

    for errors, rows in (("t", 20_000), ("nig", 2_000)):
        small, large = (regression.simulate_rows(size, "t3", rng=1) for size in (rows, 10 * rows))
        times = [seconds(partial(complete_fit, frame, errors), repeats=2) for frame in (large, small)]
        miss = abs(complete_fit(large, errors)[0].coefficients.y1["x1"] - 1)
        work = f"{errors} regression with one smooth, {10 * rows:,} rows"
        accurate = bool(miss < 6 / math.sqrt(10 * rows))
        yield within(work, f"the same with {rows:,} rows", *times, 15, f"slope within {miss:.2g}", accurate)
