"""The caller on real sequencing data. Run this file to print the tables of book/manual/caller_accuracy.md.

CALIBAYES_DATA names the folder with the data; that page says how to obtain them.
"""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibayes import mutations
from calibayes.mutations.counts import BASES, REVERSE_COLUMNS

RUNS = (("run1", "run2"), ("run2", "run1"))
NO_VARIANTS = pd.DataFrame(columns=["chrom", "pos", "alt"])
SPIKES = 108


class Case(NamedTuple):
    counts: pd.DataFrame
    test: str
    control: str
    truth: pd.DataFrame

    def score(self, without=()):
        calls = mutations.call(self.counts, self.test, self.control, without=without)
        return mutations.score_calls(calls, self.truth)


def spike(counts, test, control, fraction, seed):
    """Move a share of the test's reads to another base at random positions, on each strand."""
    generator = np.random.default_rng(seed)
    sample = counts[counts["sample"] == test]
    sites = sample.iloc[np.sort(generator.choice(len(sample), SPIKES, replace=False))]
    both, reverse = (sites[list(names)].to_numpy(copy=True) for names in (BASES, REVERSE_COLUMNS))
    rows, base = np.arange(SPIKES), both.argmax(axis=1)
    alt = (base + generator.integers(1, 4, SPIKES)) % 4
    if isinstance(fraction, tuple):
        fraction = np.exp(generator.uniform(*np.log(fraction), SPIKES))[:, None]
    moved = generator.binomial(np.column_stack([(both - reverse)[rows, base], reverse[rows, base]]), fraction)
    for reads, change in ((both, moved.sum(axis=1)), (reverse, moved[:, 1])):
        reads[rows, base] -= change
        reads[rows, alt] += change
    spiked = counts.copy()
    spiked.loc[sites.index, [*BASES, *REVERSE_COLUMNS]] = np.hstack([both, reverse])
    return Case(spiked, test, control, sites[["chrom", "pos"]].assign(alt=np.array(BASES)[alt]))


def thin(counts, share, seed):
    """Keep each read with the probability given."""
    generator = np.random.default_rng(seed)
    both, reverse = (counts[list(names)].to_numpy() for names in (BASES, REVERSE_COLUMNS))
    forward, reverse = generator.binomial([both - reverse, reverse], share)
    thinned = counts.copy()
    thinned[[*BASES, *REVERSE_COLUMNS]] = np.hstack([forward + reverse, reverse])
    return thinned


def nine_cases(folder):
    """The cases on which deepSNV was measured."""
    hiv, phix = (pd.read_csv(folder / f"{name}.csv.gz") for name in ("hivmix", "phix"))
    cases = {"HIV mixture": Case(hiv, "mix", "control", pd.read_csv(folder / "hivmix_truth.csv"))}
    cases |= {f"phiX {test}": Case(phix, test, control, NO_VARIANTS) for test, control in RUNS}
    for name, fraction in (("0.1%", 1e-3), ("0.03%", 3e-4), ("0.01% to 1%", (1e-4, 1e-2))):
        cases |= {f"{runs[0]}, spiked at {name}": spike(phix, *runs, fraction, seed=0) for runs in RUNS}
    return cases


def further_cases(folder):
    """Both phiX runs with other spikes and depths. These seeds played no part in the caller's design."""
    phix = pd.read_csv(folder / "phix.csv.gz")
    designs = {
        "full depth, 0.02% to 0.4%": (1, (2e-4, 4e-3)),
        "full depth, 0.05%": (1, 5e-4),
        "a tenth of the reads, 0.05% to 1%": (0.1, (5e-4, 1e-2)),
        "a hundredth, 0.5% to 5%": (0.01, (5e-3, 5e-2)),
        "a thousandth, 5% to 50%": (0.001, (0.05, 0.5)),
    }
    seeds = iter(range(1000, 2000))
    return {
        name: [spike(thin(phix, share, next(seeds)), *runs, fraction, next(seeds)) for runs in RUNS]
        for name, (share, fraction) in designs.items()
    }


def total(cases, without=()):
    return mutations.Score(*np.sum([case.score(without) for case in cases], axis=0).tolist())


def main():
    folder = Path(os.environ["CALIBAYES_DATA"])
    nine, further = nine_cases(folder), further_cases(folder)
    print("| case | true | false | missed |")
    for name, cases in ({name: [case] for name, case in nine.items()} | further).items():
        print("|", " | ".join(map(str, [name, *total(cases)])), "|")
    print("\n| left out | nine cases: missed, false | further cases: missed, false |")
    groups = nine.values(), [case for cases in further.values() for case in cases]
    for without in [[], *([part] for part in mutations.Part)]:
        scores = [total(cases, without) for cases in groups]
        print("|", *without, "|", " | ".join(f"{score.missed}, {score.false}" for score in scores), "|")


if __name__ == "__main__":
    main()
