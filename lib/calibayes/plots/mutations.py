"""Pictures of the caller's result: each takes the frame from ``mutations.call`` or ``call_paired``."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from calibayes.plots import style
from calibayes.results import Floats

_MOST_BACKGROUND_POINTS = 20_000
_MOST_LABELS = 9
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:g}%")


def against_control(alleles: pd.DataFrame, test: str = "test", control: str = "control") -> Figure:
    """Each allele's share of the test's reads against its share of the control's."""
    shown = _thinned(alleles, (alleles["count"] > 0) & (alleles["control_depth"] > 0))
    figure, ax = style.subplots(height=4.2)
    _compare(
        ax,
        shown,
        _share(shown["control_count"], shown["control_depth"]),
        _share(shown["count"], shown["depth"]),
    )
    ax.set(xlabel=f"share of the {control}'s reads", ylabel=f"share of the {test}'s reads")
    return figure


def by_strand(alleles: pd.DataFrame) -> Figure:
    """Each allele's share of the test's reads on one strand against the other, where both are covered."""
    both = (alleles["depth_rev"] > 0) & (alleles["depth_rev"] < alleles["depth"])
    shown = _thinned(alleles, both & (alleles["count"] > 0))
    forward = _share(shown["count"] - shown["count_rev"], shown["depth"] - shown["depth_rev"])
    figure, ax = style.subplots(height=4.2)
    _compare(ax, shown, forward, _share(shown["count_rev"], shown["depth_rev"]))
    ax.set(xlabel="share of the forward reads", ylabel="share of the reverse reads")
    return figure


def along_genome(alleles: pd.DataFrame) -> Figure:
    """The calls' fractions with their intervals."""
    figure, ax = style.subplots(height=3.2)
    calls = _place(ax, alleles[alleles["called"]])
    ax.vlines(calls["place"], calls["fraction_lower"], calls["fraction_upper"], color=style.RED, linewidth=1)
    ax.plot(calls["place"], calls["fraction"], "D", color=style.RED, markersize=4)
    ax.set(ylabel="fraction of each call", ylim=(0, None))
    ax.yaxis.set_major_formatter(_PERCENT)
    return figure


def allelic_balance(alleles: pd.DataFrame) -> Figure:
    """The share of each heterozygous allele along the genome, in the normal and in the tumour."""
    figure, axes = style.subplots(2, sharex=True, sharey=True, height=4.8)
    inherited = _place(axes[1], alleles[alleles["imbalance_q"].notna()])
    inherited = inherited.iloc[:: _stride(len(inherited))]
    shifted = inherited["label"] == "imbalance"
    for ax, name, side in zip(axes, ("normal", "tumour"), ("control_", ""), strict=True):
        share = inherited[f"{side}count"] / inherited[f"{side}depth"]
        for rows, label, colour in (
            (~shifted, "no clear shift", style.SKY),
            (shifted, "imbalanced", style.PURPLE),
        ):
            ax.plot(inherited["place"][rows], share[rows], ".", color=colour, markersize=3, label=label)
        ax.set(ylabel=f"share in the {name}", ylim=(0, 1))
        ax.yaxis.set_major_formatter(_PERCENT)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, markerscale=4)
    return figure


def _share(count: pd.Series, depth: pd.Series) -> Floats:
    """No reads count as half a read, to have a place on a logarithmic axis."""
    return (np.maximum(count, 0.5) / depth).to_numpy()


def _stride(points: int) -> int:
    return 1 + points // _MOST_BACKGROUND_POINTS


def _thinned(alleles: pd.DataFrame, wanted: pd.Series) -> pd.DataFrame:
    """The wanted calls, and some of the other wanted alleles."""
    rows = np.flatnonzero(wanted)
    return alleles.iloc[np.union1d(rows[:: _stride(len(rows))], np.flatnonzero(wanted & alleles["called"]))]


def _compare(ax: Axes, alleles: pd.DataFrame, across: Floats, up: Floats) -> None:
    called = alleles["called"].to_numpy()
    germline = np.isin(alleles.get("label", ""), ["germline", "imbalance"])
    for rows, label, colour, marker, size in (
        (~called & ~germline, "not called", style.GREY, ".", 3),
        (germline & ~called, "germline", style.SKY, ".", 3),
        (called, "called", style.RED, "D", 4),
    ):
        if rows.any():
            ax.plot(across[rows], up[rows], marker, color=colour, markersize=size, label=label)
    shares = np.concatenate([across, up]) if len(alleles) else np.array([0.01, 1])
    limits = (shares.min() / 1.5, shares.max() * 1.5)
    ax.plot(limits, limits, color=style.INK, linewidth=0.8, label="equal shares")
    ax.set(xscale="log", yscale="log", xlim=limits, ylim=limits)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(_PERCENT)
        axis.set_major_locator(LogLocator(numticks=6))
        axis.set_minor_locator(NullLocator())
    ax.figure.legend(loc="outside upper center", ncols=4, markerscale=2, columnspacing=1, handlelength=1)


def _place(ax: Axes, alleles: pd.DataFrame) -> pd.DataFrame:
    """Add a horizontal coordinate, and label the axis. Several chromosomes are laid end to end."""
    chromosome, names = pd.factorize(alleles["chrom"])
    if len(names) <= 1:
        ax.set_xlabel(f"position in {style.literal(next(iter(names), 'the genome'))}")
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        ax.xaxis.set_major_formatter("{x:,.0f}")
        return alleles.assign(place=alleles["pos"])
    place = np.cumsum((np.diff(alleles["pos"], prepend=0) != 0) | (np.diff(chromosome, prepend=-1) != 0))
    spans = pd.Series(place).groupby(chromosome).agg(["min", "max"])
    middles = spans.mean(axis=1)
    labelled = middles.groupby(middles * _MOST_LABELS // place[-1]).head(1)
    ax.set_xticks(labelled, [style.literal(names[number])[:14] for number in labelled.index], rotation=45)
    ax.set_xlabel("sites in genome order")
    if len(names) <= 10 * _MOST_LABELS:
        for panel in ax.figure.axes:
            for first, last in spans.to_numpy()[1::2]:
                panel.axvspan(first - 0.5, last + 0.5, color=style.GREY, alpha=0.12, linewidth=0)
    return alleles.assign(place=place)
