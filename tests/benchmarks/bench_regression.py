"""The regression with one smooth term, beside mgcv's ``gam`` with ``scat()`` or ``gaulss()``."""

import io
import math
import shutil
import subprocess
import warnings
from functools import partial

import numpy as np
import pandas as pd
from harness import faster, seconds, skipped, within

from calibayes import regression
from calibayes.errors import CalibrationWarning
from calibayes.regression.simulation import LINEAR, true_surface

MGCV = """
suppressMessages(library(mgcv))
sets <- split(all <- read.csv(file("stdin")), all$set)
fit <- function(d) gam(%s, data = d, method = "REML")
invisible(fit(head(all, 200)))
spent <- system.time(fits <- lapply(sets, fit))
means <- lapply(fits, function(one) as.matrix(fitted(one))[, 1])
write.csv(data.frame(fitted = unlist(means), seconds = spent[[1]] + spent[[2]]), row.names = FALSE)
"""


def heavy_tails(rows, seed):
    return regression.simulate_rows(rows, "t3", rng=seed)


def changing_noise(rows, seed):
    """The noise is about eight times as large at its peak in t as at the ends."""
    frame = regression.simulate_rows(rows, "normal", rng=seed)
    surface = true_surface(frame)[:, 0]
    return frame.assign(y1=surface + (frame.y1 - surface) * np.exp(np.cos(1.5 * frame.t - 0.5)))


# Our work and its data; the peer's family and model, which is told where the noise changes; and for each
# number of rows, the data sets that it takes to compare accuracy and the target.
CONTESTS = [
    (
        "t regression with one smooth",
        heavy_tails,
        "scat()",
        "y1 ~ x1 + x2 + s(t)",
        {200: (100, 5), 20_000: (4, 5)},
    ),
    (
        "regression with changing noise",
        changing_noise,
        "gaulss()",
        "list(y1 ~ x1 + x2 + s(t), ~ s(t))",
        {200: (100, 5), 20_000: (4, 15)},
    ),
]


def complete_fit(frame, errors="t"):
    """Everything that the summary shows, although mgcv is timed without its own summary."""
    with warnings.catch_warnings(action="ignore", category=CalibrationWarning):
        fit = regression.fit(frame, ["y1"], LINEAR, ["t"], errors)
    return fit, fit.interval(), fit.log_bayes_factor


def has_mgcv():
    command = ["Rscript", "-e", "library(mgcv)"]
    return shutil.which("Rscript") and subprocess.run(command, capture_output=True).returncode == 0


def against_mgcv(work, peer_name, frames, model, target):
    count = len(frames)
    stacked = pd.concat(frames, keys=range(count), names=["set"]).reset_index("set")
    done = subprocess.run(
        ["Rscript", "-e", MGCV % model],
        input=stacked.to_csv(index=False),
        capture_output=True,
        text=True,
        check=True,
    )
    peer = pd.read_csv(io.StringIO(done.stdout))
    spent = seconds(lambda: [complete_fit(frame) for frame in frames], repeats=2)
    fitted = np.concatenate([complete_fit(frame)[0].fitted.y1 for frame in frames])
    truth = true_surface(stacked)[:, 0]
    ours, theirs = (math.sqrt(np.mean((values - truth) ** 2)) for values in (fitted, peer.fitted))
    accuracy = f"RMS error of the fitted surface {ours:.3g}, against {theirs:.3g}, over {count} data sets"
    return faster(
        work,
        peer_name,
        spent / count,
        float(peer.seconds[0]) / count,
        target,
        accuracy,
        ours <= 1.05 * theirs,
    )


def measurements():
    for name, draw, family, model, sizes in CONTESTS:
        for rows, (count, target) in sizes.items():
            work, peer = f"{name}, {rows:,} rows", f"mgcv gam with {family}"
            if has_mgcv():
                frames = [draw(rows, seed) for seed in range(count)]
                yield against_mgcv(work, peer, frames, f"{model}, family = {family}", target)
            else:
                yield skipped(work, peer, "R with mgcv is not installed")

    for errors, rows in (("t", 20_000), ("nig", 2_000)):
        small, large = (regression.simulate_rows(size, "t3", rng=1) for size in (rows, 10 * rows))
        times = [seconds(partial(complete_fit, frame, errors), repeats=2) for frame in (large, small)]
        miss = abs(complete_fit(large, errors)[0].coefficients.y1["x1"] - 1)
        work = f"{errors} regression with one smooth, {10 * rows:,} rows"
        accurate = bool(miss < 6 / math.sqrt(10 * rows))
        yield within(work, f"the same with {rows:,} rows", *times, 15, f"slope within {miss:.2g}", accurate)
