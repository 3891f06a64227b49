"""From a column of measurements to their precision, with a check of the model."""

from __future__ import annotations

import logging
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from calibayes import errorfn
from calibayes.analysis.findings import Findings, Span
from calibayes.data import tables
from calibayes.errorfn.diagnostics import LEAST_FOR_SHAPE, p_text
from calibayes.errors import InputError, listing
from calibayes.results import Floats

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """The options of ``calibayes errorfn``."""

    file: str
    column: str | None = None
    centre: float | None = None
    unknown_centre: bool = False
    censored: str | None = None
    prior: str | None = None
    hyper: float | None = None
    elicit: list[float] | None = None
    loss: str = "entropy"
    level: float = 0.95
    sheet: str | None = None
    decimal: str | None = None
    sep: str | None = None
    header: int | None = None


@dataclass(frozen=True, eq=False)
class Analysis:
    """The column read, its errors about the centre, their censoring, the posterior and what it shows."""

    column: str
    errors: Floats
    censored: NDArray[np.bool_]
    posterior: errorfn.OmegaPosterior
    loss: str
    level: float
    findings: Findings


def run(request: Request) -> Analysis:
    """Read the file, fit the error function law and say how far to trust the result."""
    if request.unknown_centre and request.centre is not None:
        raise InputError("Give either --centre or --unknown-centre, not both.")
    prior, loss = _prior(request), request.loss.strip().lower().replace("-", "_")
    column, values, censored = _read(request)
    known = None if request.unknown_centre else request.centre or 0.0
    post = errorfn.fit(values, prior, centre=known, censored=censored)
    centre = float(values.mean()) if known is None else known
    omega, (lower, upper) = post.estimate(loss), post.interval(request.level)
    facts = {
        "values": values.size,
        "censored": int(censored.sum()),
        "centre": centre,
        "prior": prior.name,
        "loss": loss,
        "level": request.level,
        "omega": omega,
        "omega_interval": Span(float(lower), float(upper)),
        "sigma": errorfn.sigma(omega),
        "sigma_interval": Span(*errorfn.sigma([upper, lower])),
        "mean_error": np.nan if known is None else post.check.mean,
        "p_zero_mean": post.check.mean_pvalue,
        "p_normal_shape": post.check.shape_pvalue,
        "model_fits": post.model_fits,
    }
    remarks = [
        post.check.message,
        _on_the_mean(post, values, request),
        _on_the_shape(post, bool(censored.any())),
        _on_the_prior(post, request.level) if post.model_fits else "",
        *(
            f"The {name.replace('_', ' ')} estimator does not exist for so few values."
            for name in errorfn.LOSSES
            if not post.exists(name)
        ),
    ]
    summary = post.summary(request.level)
    findings = Findings(
        "Precision of measurements under the error function law",
        facts,
        {"estimates": summary[["loss", "estimate", "posterior_risk"]]},
        [remark for remark in remarks if remark],
        summary,
    )
    return Analysis(column, values - centre, censored, post, loss, request.level, findings)


def _prior(request: Request) -> errorfn.Prior:
    if request.elicit is None:
        return errorfn.named_prior(request.prior or "jeffreys", request.hyper)
    if request.prior is not None or request.hyper is not None:
        raise InputError("--elicit chooses the prior, so it cannot go with --prior or --hyper.")
    low, high = request.elicit
    return errorfn.elicit(low, high)


def _read(request: Request) -> tuple[str, Floats, NDArray[np.bool_]]:
    expect = [request.column or "value", request.censored or "censored"]
    table = tables.read(request.file, expect, request.sheet, request.decimal, request.sep, request.header)
    flags = request.censored or table.find("censored")
    column = request.column or table.find("value") or _only_numeric(table, besides=flags)
    values = table.numbers(column)
    _log.info("%s: reading the column %r", table.name, column)
    return column, values, table.flags(flags) if flags else np.zeros(values.size, dtype=bool)


def _only_numeric(table: tables.Table, besides: str | None) -> str:
    others = [name for name in table.columns if not besides or name != table.find(besides)]
    # A lone column is taken as it is, so that a bad cell in it is reported by line.
    candidates = others if len(others) == 1 else [name for name in others if table.is_numeric(name)]
    if not candidates:
        raise InputError(f"{table.name} has no column of numbers. It has {listing(table.columns, 20)}.")
    if len(candidates) > 1:
        raise InputError(
            f"{table.name} has several columns of numbers: {listing(candidates, 20)}. Name one with --column."
        )
    return candidates[0]


def _on_the_mean(post: errorfn.OmegaPosterior, values: Floats, request: Request) -> str:
    check = post.check
    if request.unknown_centre:
        return (
            "The centre is the data's own mean, which costs one observation. The estimates describe "
            "scatter only, and any bias that the measurements share goes unseen."
        )
    if np.isnan(check.mean_pvalue):
        return "These values cannot test whether the mean error is zero."
    if not check.biased:
        return (
            f"The mean error, {check.mean:.4g}, is not far enough from zero to reject the model "
            f"(t test, {p_text(check.mean_pvalue)})."
        )
    advice = "The estimates above mix bias with scatter. Give the true value with --centre"
    if isinstance(post, errorfn.Posterior) and np.ptp(values) > 0:
        advice += (
            f", or use --unknown-centre: about their own mean the values have σ = {values.std(ddof=1):.4g}"
        )
    return f"{advice}."


def _on_the_shape(post: errorfn.OmegaPosterior, censored: bool) -> str:
    check = post.check
    if np.isnan(check.shape_pvalue):
        needs = "uncensored data" if censored else f"at least {LEAST_FOR_SHAPE} values that are not all equal"
        return f"The normal shape was not tested: that needs {needs}."
    if not check.misshapen:
        return f"The normal shape is not rejected (Anderson–Darling test, {p_text(check.shape_pvalue)})."
    # The variance of a sum of squares is proportional to the kurtosis less one.
    factor = np.sqrt(np.maximum(check.kurtosis - 1, 0) / 2)
    return (
        f"The kurtosis is {check.kurtosis:.3g}, against 3 for a normal law, so an interval for σ should be "
        f"about {factor:.2g} times as wide as this one. Look for outliers, coarse rounding or mixed sources."
    )


def _on_the_prior(post: errorfn.OmegaPosterior, level: float) -> str:
    prior = post.prior
    if not isinstance(post, errorfn.Posterior):
        return "With censoring the interval's coverage is no longer known exactly."
    if prior == errorfn.jeffreys():
        return f"If the model holds, Jeffreys' interval covers ω in exactly {100 * level:g}% of samples."
    if post.size == 0 or post.sum_of_squares == 0:
        return "The data show no scatter, so the answer's scale comes from the prior alone."
    likeliest = errorfn.Posterior(post.size, post.sum_of_squares).estimate("precautionary")
    covered = errorfn.coverage(post.size, likeliest, prior, level)
    remark = (
        f"The data alone suggest ω = {likeliest:.4g}. If that is the truth, the {100 * level:g}% interval "
        f"under the {prior.name} prior covers it in {covered:.1%} of samples."
    )
    if 1 - covered > 2 * (1 - level):
        remark += " That is far too few: check the prior and its unit, or use Jeffreys' prior."
    return remark
