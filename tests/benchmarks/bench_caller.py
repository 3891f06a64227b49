"""The mutation caller: growth with the number of positions, memory, and errors on real data."""

import os
import time
import tracemalloc
from pathlib import Path

import pandas as pd
from caller_accuracy import nine_cases, total
from harness import Row, skipped, within

from calibayes import mutations

CHROMOSOME = 100_000
# Measured with deepSNV's own R functions, and not rerun here: see book/manual/caller_accuracy.md.
DEEPSNV_ERRORS = 198


def genome(chromosomes):
    experiments = [
        mutations.simulate_counts(CHROMOSOME, variants=100, rng=seed) for seed in range(chromosomes)
    ]
    return [
        pd.concat(
            [getattr(e, table).assign(chrom=f"chr{i}") for i, e in enumerate(experiments)], ignore_index=True
        )
        for table in ("counts", "truth")
    ]


def timed(counts, truth):
    started = time.process_time()
    calls = mutations.call(counts, "test", "control")
    return time.process_time() - started, mutations.score_calls(calls, truth)


def measurements():
    small, _ = timed(*genome(3))
    counts, truth = genome(30)
    large, score = timed(counts, truth)
    accuracy = f"{score.true:,} of {len(truth):,} variants found, {score.false} false"
    work = "calling 3,000,000 stranded positions"
    yield within(work, "300,000 positions", large, small, 12, accuracy, score.errors <= len(truth) / 100)

    # Tracing slows the call, so memory has a run of its own.
    tracemalloc.start()
    mutations.call(counts, "test", "control")
    gigabytes = (tracemalloc.get_traced_memory()[1] + counts.memory_usage().sum()) / 1e9
    tracemalloc.stop()
    yield Row(work, "peak allocation, with the input", f"{gigabytes:.2f} GB", "≤ 4 GB", bool(gigabytes <= 4))

    work, peer = "errors in nine real cases", f"deepSNV's recorded {DEEPSNV_ERRORS}"
    if not os.environ.get("CALIBAYES_DATA"):
        yield skipped(work, peer, "CALIBAYES_DATA is not set")
        return
    score = total(nine_cases(Path(os.environ["CALIBAYES_DATA"])).values())
    yield Row(
        work,
        peer,
        str(score.errors),
        "≤ 89",
        score.errors <= 89,
        f"{score.missed} missed, {score.false} false",
    )
