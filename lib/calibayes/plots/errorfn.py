"""Figures for the error function law."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter
from numpy.typing import NDArray
from scipy import special

from calibayes import errorfn
from calibayes.plots import style
from calibayes.results import Floats

_DASHES = ("--", "-", "-.", ":", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
_MOST_POINTS = 1000


def log_axis(ax: Axes, which: str, ticks: Sequence[float] = (1, 2, 5)) -> None:
    """Make the ``"x"`` or ``"y"`` axis logarithmic, with plain numbers at ``ticks`` in each decade."""
    ax.set(**{f"{which}scale": "log"})
    axis = ax.xaxis if which == "x" else ax.yaxis
    axis.set_major_locator(LogLocator(subs=ticks))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())


def _curve(omegas: pd.Series) -> Floats:
    return np.linspace(0.8 * omegas.min(), 1.05 * omegas.max(), 80)


def risks_by_prior(table: pd.DataFrame, priors: Sequence[errorfn.Prior], size: int, loss: str) -> Figure:
    """A panel for each of six priors: exact risks as lines, the simulated ones in ``table`` as points."""
    fig, axes = style.subplots(3, 2, height=6.6, sharex=True, sharey=True)
    rows, omega = table[(table.n == size) & (table.loss == loss)], _curve(table.omega)
    for ax, prior in zip(axes.flat, priors, strict=True):
        incurred = errorfn.sampling_risk(size, omega, prior, loss)
        reported = errorfn.average(lambda post: post.risk(loss), size, omega, prior)
        for quantity, exact, colour, dash, marker in (
            ("sampling_risk", incurred, style.RED, "-", "o"),
            ("posterior_risk", reported, style.BLUE, "--", "x"),
        ):
            points = rows[(rows.prior == prior.name) & (rows.quantity == quantity)]
            ax.plot(omega, exact, dash, color=colour, label=quantity.replace("_", " "))
            ax.plot(points.omega, points.simulated, marker, color=colour)
        ax.set_title(prior.name)
    log_axis(axes[0, 0], "y")
    axes[0, 0].legend(loc="upper left")
    fig.supxlabel("true ω", fontsize="medium")
    fig.supylabel(f"risk under {loss.replace('_', ' ')} loss", fontsize="medium")
    return fig


def coverage_by_prior(
    table: pd.DataFrame, priors: Sequence[errorfn.Prior], size: int, level: float
) -> Figure:
    """Exact coverage as lines, and the simulated coverage in ``table`` as points."""
    fig, ax = style.subplots()
    rows, omega = table[(table.n == size) & (table.quantity == "coverage")], _curve(table.omega)
    for prior, colour, dash in zip(priors, style.PALETTE, _DASHES, strict=False):
        points = rows[rows.prior == prior.name]
        ax.plot(omega, errorfn.coverage(size, omega, prior, level), color=colour, ls=dash, label=prior.name)
        ax.plot(points.omega, points.simulated, "o", color=colour)
    ax.set(xlabel="true ω", ylabel=f"coverage of the {100 * level:g}% interval", ylim=(-0.03, 1.03))
    ax.legend(loc="lower left")
    return fig


def risks_by_size(curves: pd.DataFrame, prior: str, omega: float) -> Figure:
    """One prior's two risks against the sample size, beside Jeffreys', on axes that fit all ``curves``."""
    fig, ax = style.subplots()
    at_omega = curves[curves.omega == omega]
    jeffreys, chosen = (at_omega[at_omega.prior == name] for name in ("Jeffreys", prior))
    label = "either risk, Jeffreys' prior"
    ax.plot(jeffreys.n, jeffreys.sampling_risk, color=style.GREY, lw=5, alpha=0.4, label=label)
    ax.plot(chosen.n, chosen.sampling_risk, color=style.RED, label="sampling risk")
    ax.plot(chosen.n, chosen.posterior_risk, "--", color=style.BLUE, label="posterior risk")
    log_axis(ax, "x", ticks=(1, 3))
    log_axis(ax, "y", ticks=(1,))
    limits = curves.posterior_risk.min() / 2.5, 1.5 * curves.sampling_risk.max()
    ax.set(xlabel="sample size n", ylabel="risk under entropy loss", ylim=limits)
    ax.set_title(f"{prior} prior, true ω = {omega:g}")
    ax.legend(loc="lower left")
    return fig


def calibration(shares: Mapping[str, Floats], replications: int, mistake: str) -> Figure:
    """Histograms of posterior probabilities, with the band that holds 99% of uniform bars."""
    rows = -(-len(shares) // 2)
    fig, axes = style.subplots(rows, 2, height=0.8 + 1.7 * rows)
    for ax, (name, share) in zip(axes.flat, shares.items(), strict=False):
        bins = share.size
        margin = special.ndtri(0.995) * np.sqrt((bins - 1) / replications) / bins
        colour = style.RED if name == mistake else style.BLUE
        ax.bar((np.arange(bins) + 0.5) / bins, share, 0.85 / bins, color=colour)
        ax.axhspan(1 / bins - margin, 1 / bins + margin, color=style.GREY, alpha=0.4, lw=0)
        ax.set(title=name, ylim=(0, max(0.2, 1.05 * share.max())))
    for ax in axes.flat[len(shares) :]:
        ax.remove()
    fig.supxlabel("posterior probability below the truth", fontsize="medium")
    fig.supylabel("share of data sets", fontsize="medium")
    return fig


def posterior(post: errorfn.OmegaPosterior, level: float, loss: str) -> Figure:
    """The posterior density of ω, with its credible interval shaded and the robust one as a bar."""
    fig, ax = style.subplots(height=3)
    omega, inside = (np.linspace(*post.interval(share), num=200) for share in (max(level, 0.9995), level))
    density = post.pdf(omega)
    ax.plot(omega, density, color=style.BLUE)
    ax.fill_between(inside, post.pdf(inside), color=style.SKY, alpha=0.4, label="normal theory")
    ax.hlines(density.max() / 10, *post.robust_interval(level), color=style.RED, lw=3, label="robust")
    ax.axvline(post.estimate(loss), color=style.INK, ls="--", label="estimate")
    ax.set(xlabel="ω", ylabel="posterior density", ylim=(0, None))
    ax.legend(loc="upper right")
    return fig


def in_order(errors: Floats, censored: NDArray[np.bool_], omega: float, check: errorfn.ModelCheck) -> Figure:
    """The errors as they came, in the band ±2σ. A trend or local means are drawn if the check found them."""
    fig, ax = style.subplots(height=3.2)
    position, sigma = np.arange(1, errors.size + 1), float(errorfn.sigma(omega))
    # Thinning must not hide the outliers.
    shown = np.abs(errors) >= np.quantile(np.abs(errors), max(0, 1 - 50 / errors.size), method="higher")
    shown[:: -(-errors.size // _MOST_POINTS)] = True
    ax.axhspan(-2 * sigma, 2 * sigma, color=style.SKY, alpha=0.2, lw=0, label="±2σ")
    ax.axhline(0, color=style.GREY, lw=1)
    ax.plot(position[shown & ~censored], errors[shown & ~censored], "o", color=style.BLUE, ms=3.5)
    if censored.any():
        ax.plot(position[shown & censored], errors[shown & censored], "x", color=style.INK, label="censored")
    if check.drifting:
        ends = errors.mean() + check.drift * np.array([-0.5, 0.5])
        ax.plot(position[[0, -1]], ends, color=style.RED, label="trend")
    if check.autocorrelated:
        runs = np.array_split(position, min(errors.size // 4, 50))
        means = [errors[run - 1].mean() for run in runs]
        ax.plot([run.mean() for run in runs], means, color=style.ORANGE, label="local mean")
    ax.set(xlabel="position in the data", ylabel="error")
    ax.locator_params(axis="x", integer=True, nbins=6)
    fig.legend(loc="outside upper right", ncols=4, columnspacing=1)
    return fig


def diagnostics(errors: Floats, censored: NDArray[np.bool_], omega: float) -> Figure:
    """The errors against the fitted law: a histogram, and a quantile plot of those known exactly."""
    fig, (left, right) = style.subplots(1, 2)
    sigma = float(errorfn.sigma(omega))
    reach = max(3.5 * sigma, np.abs(errors).max())
    x = np.linspace(-reach, reach, 300)
    edges = np.linspace(-reach, reach, int(np.clip(2 * np.sqrt(errors.size), 12, 60)))
    heights = np.histogram(errors[~censored], edges)[0] / (errors.size * (edges[1] - edges[0]))
    left.stairs(heights, edges, fill=True, color=style.SKY)
    left.plot(x, errorfn.density(x, omega), color=style.INK)
    left.set(xlabel="error", ylabel="density", title="Histogram")
    if censored.any():
        observed, share = _kaplan_meier(np.abs(errors), censored)
        expected, noun = sigma * special.ndtri((1 + share) / 2), "magnitude"
    else:
        observed, noun = np.sort(errors), "error"
        expected = sigma * special.ndtri((np.arange(errors.size) + 0.5) / errors.size)
    shown = np.linspace(0, observed.size - 1, min(observed.size, _MOST_POINTS)).round().astype(int)
    right.plot(expected[shown], observed[shown], "o", color=style.BLUE, ms=4)
    right.axline((0, 0), (sigma, sigma), color=style.GREY, lw=1)
    right.set(xlabel=f"expected {noun}", ylabel=f"observed {noun}", title="Quantile plot")
    for ax in (left, right):
        ax.locator_params(nbins=4)
    return fig


def _kaplan_meier(values: Floats, censored: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The exact values in order, and the midpoint of the estimated distribution function's step at each."""
    order = np.lexsort((censored, values))
    exact = ~censored[order]
    survival = np.append(1.0, np.cumprod(1 - exact / np.arange(values.size, 0, -1)))
    return values[order][exact], (1 - (survival[:-1] + survival[1:]) / 2)[exact]
