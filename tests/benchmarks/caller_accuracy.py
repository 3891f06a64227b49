"""The caller on real sequencing data. Run this file to print the tables of book/manual/caller_accuracy.md.

CALIBAYES_DATA names the folder with the data; that page says how to obtain them.
"""

import os
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibayes import mutations
from calibayes.mutations.counts import BASES, REVERSE_COLUMNS

RUNS = (("run1", "run2"), ("run2", "run1"))
NO_VARIANTS = pd.DataFrame(columns=["chrom", "pos", "alt"])
SPIKES = 108
# The planted fractions, and the share of reads from which an allele is a person's own, and no false call.
PANELS = {"ion_normals": ([0.01, 0.02, 0.05, 0.2], 0.2), "zika_mix10": ([0.005, 0.01, 0.03, 0.1], np.inf)}
# Seeds up to 25 were seen during the design.
FRESH_SEEDS = range(31, 36)


class Case(NamedTuple):
    counts: pd.DataFrame
    test: str
    control: str
    truth: pd.DataFrame

    def score(self):
        calls = mutations.call(self.counts, self.test, self.control)
        return mutations.score_calls(calls, self.truth)


def spike(counts, test, control, fraction, seed):
    """Move a share of the test's reads to another base at random positions, on each strand."""
    generator = np.random.default_rng(seed)
    sample = counts[counts["sample"] == test]
    sites = sample.iloc[np.sort(generator.choice(len(sample), SPIKES, replace=False))]
    steps = generator.integers(1, 4, SPIKES)
    if isinstance(fraction, tuple):
        fraction = np.exp(generator.uniform(*np.log(fraction), SPIKES))[:, None]
    spiked, truth = moved(counts, sites, steps, fraction, generator)
    return Case(spiked, test, control, truth)


def moved(counts, sites, steps, fraction, generator):
    """The counts with a share of some rows' commonest base moved so many bases on, and those alleles."""
    both, reverse = (sites[list(names)].to_numpy(copy=True) for names in (BASES, REVERSE_COLUMNS))
    rows, base = np.arange(len(sites)), both.argmax(axis=1)
    alt = (base + steps) % 4
    taken = generator.binomial(np.column_stack([(both - reverse)[rows, base], reverse[rows, base]]), fraction)
    for reads, change in ((both, taken.sum(axis=1)), (reverse, taken[:, 1])):
        reads[rows, base] -= change
        reads[rows, alt] += change
    spiked = counts.copy()
    spiked.loc[sites.index, [*BASES, *REVERSE_COLUMNS]] = np.hstack([both, reverse])
    return spiked, sites[["chrom", "pos"]].assign(alt=np.array(BASES)[alt])


def read(folder, name):
    return pd.read_csv(folder / f"{name}.csv.gz", keep_default_na=False, dtype={"chrom": str})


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
    """Both phiX runs with other spikes and depths."""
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


def total(cases):
    return mutations.Score(*np.sum([case.score() for case in cases], axis=0).tolist())


def planted_in_panel(counts, test, fractions, generator):
    """Move reads to another base, on each strand, at deep sites where all samples agree."""
    bases = list(BASES)
    own = counts[counts["sample"] == test]
    others = counts[counts["sample"] != test].groupby(["chrom", "pos"])[bases].sum()
    sides = (
        own[bases].to_numpy(),
        others.reindex(pd.MultiIndex.from_frame(own[["chrom", "pos"]])).fillna(0).to_numpy(),
    )
    clean = sides[0].argmax(axis=1) == sides[1].argmax(axis=1)
    for reads in sides:
        clean &= (reads.sum(axis=1) >= 500) & (reads.max(axis=1) > 0.95 * reads.sum(axis=1))
    sites = own.iloc[generator.choice(np.flatnonzero(clean), len(fractions), replace=False)]
    spiked, truth = moved(counts, sites, generator.integers(1, 4, len(sites)), fractions[:, None], generator)
    return spiked, truth.assign(planted=fractions)


def panel_score(folder, name, seed):
    """Each sample in turn gets 60 variants, and is called against the others."""
    fractions, private = PANELS[name]
    counts, generator = read(folder, name), np.random.default_rng(seed)
    samples, rows = list(counts["sample"].unique()), []
    for test in samples:
        spiked, truth = planted_in_panel(counts, test, np.repeat(fractions, 15), generator)
        result = mutations.call(spiked, test, [other for other in samples if other != test], seen_only=True)
        both = result[result.called].merge(truth, on=["chrom", "pos", "alt"], how="outer")
        missed = both.planted[both.fdr.isna()]
        false = both.planted.isna() & (both["count"] < private * both.depth)
        rows.append([len(truth), len(missed), (missed == max(fractions)).sum(), false.sum(), both.fdr.sum()])
    return pd.Series(np.sum(rows, axis=0), ["planted", "missed", "largest missed", "false", "expected"])


def with_tumour_in_normal(counts, share, seed):
    """Swap a share of the normal's reads for reads drawn like the tumour's."""
    generator = np.random.default_rng(seed)
    tumour, normal = (
        counts.loc[counts["sample"] == name, ["A", "C"]].to_numpy() for name in ("tumour", "normal")
    )
    kept = generator.binomial(normal, 1 - share)
    stray = (normal - kept).sum(axis=1)
    other = generator.binomial(stray, tumour[:, 1] / np.maximum(tumour.sum(axis=1), 1))
    mixed = counts.copy()
    mixed.loc[mixed["sample"] == "normal", ["A", "C"]] = kept + np.column_stack([stray - other, other])
    return mixed


def surviving_calls(folder):
    """For each share added: the estimated share, the calls, and those that the pair itself gives too."""
    counts, rows = read(folder, "stomach_pair"), {}
    for share in (0, 0.1, 0.2):
        result = mutations.call_paired(
            with_tumour_in_normal(counts, share, 1), "tumour", "normal", seen_only=True
        )
        called = set(zip(result.chrom[result.called], result.pos[result.called], strict=True))
        rows[share] = result.run.tumor_in_normal.estimate, called
    table = {
        share: (estimate, len(called), len(called & rows[0][1])) for share, (estimate, called) in rows.items()
    }
    return pd.DataFrame(table, ["estimate", "calls", "surviving"]).T


def influenza(folder):
    """Each dilution against its plasmid."""
    counts, rows = read(folder, "lauring_flu_candidates"), {}
    truth = pd.read_csv(folder / "lauring_flu_truth.csv", keep_default_na=False)
    for name in counts["sample"][~counts["sample"].str.endswith(".plasmid")].unique():
        with warnings.catch_warnings(record=True, action="always") as warned:
            result = mutations.call(counts, name, f"{name}.plasmid")
        score = mutations.score_calls(result, truth[:0] if name.startswith("WT") else truth)
        rows[name] = *score, result.fdr[result.called].sum(), len(warned)
    return pd.DataFrame(rows, ["true", "false", "missed", "expected", "warned"]).T


def main():
    folder = Path(os.environ["CALIBAYES_DATA"])
    cases = {name: [case] for name, case in nine_cases(folder).items()} | further_cases(folder)
    panels = {(name, seed): panel_score(folder, name, seed) for name in PANELS for seed in FRESH_SEEDS}
    flu = influenza(folder)
    for table in (
        pd.DataFrame(map(total, cases.values()), cases),
        pd.DataFrame(panels).T,
        surviving_calls(folder),
        pd.concat([flu, flu.sum().to_frame("all").T]),
    ):
        print(table.round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
