"""A posterior of ω as the answer, facts and figures of ``calibayes errorfn``."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from calibayes import errorfn
from calibayes.analysis.findings import Findings, Plot, drawing
from calibayes.display import Span, exact, in_words, with_interval
from calibayes.results import Floats

_LABELS = {
    "sigma": "σ",
    "sigma_interval": "Interval for σ",
    "normal_sigma_interval": "The same under normal theory",
    "omega": "ω",
    "omega_interval": "Interval for ω",
    "estimates": "Estimates of ω",
    "model_fits": "Passes the tests that were made",
}
_DEFINITIONS = {
    "Error": "A measurement less the centre.",
    "σ and ω": "σ (sigma) is the standard deviation of the errors. ω (omega) is 1/(σ√2), "
    "and grows with precision.",
    "Intervals": "The normal-theory interval is the posterior's own, and is too narrow if the tails are "
    "heavy. The others are robust: they widen with the kurtosis of the errors.",
    "Loss and posterior risk": "A loss prices a wrong estimate, and each has its own best estimate. The "
    "posterior risk is that estimate's expected loss. Risks under different losses cannot be compared.",
}
_CENSORED = {"Censored": "Known only to be at least as far from the centre as recorded."}


def describe(
    post: errorfn.OmegaPosterior,
    column: str,
    values: Floats,
    censored: NDArray[np.bool_],
    centre: float | None,
    loss: str,
    level: float,
) -> Findings:
    """What ``post`` says of the ``values`` that it was fitted to. A ``centre`` of None is unknown."""
    check, omega = post.check, float(post.estimate(loss))
    robust, normal = Span(*map(float, post.robust_interval(level))), Span(*map(float, post.interval(level)))
    sigma, origin = float(errorfn.sigma(omega)), float(values.mean()) if centre is None else centre
    facts = {
        "values": values.size,
        "censored": int(censored.sum()),
        # A short number is shown in full. Four digits would turn a mean of 1000.025 into 1000.
        "centre": round(origin, 4 - math.floor(math.log10(sigma))) if centre is None else centre,
        "prior": post.prior.name,
        "loss": loss,
        "level": level,
        "sigma": sigma,
        "sigma_interval": _for_sigma(robust),
        "normal_sigma_interval": _for_sigma(normal),
        "omega": omega,
        "omega_interval": robust,
        "mean_error": np.nan if centre is None else check.mean,
        "p_zero_mean": check.mean_pvalue,
        "p_normal_shape": check.shape_pvalue,
        "p_no_drift": check.drift_pvalue,
        "p_no_autocorrelation": check.autocorrelation_pvalue,
        "model_fits": post.model_fits,
    }
    summary = post.summary(level).assign(
        lower=robust.lower, upper=robust.upper, normal_lower=normal.lower, normal_upper=normal.upper
    )
    about = "their own mean" if centre is None else exact(centre)
    answer = (
        f"The {values.size:,} values of {column!r} scatter around {about} with a standard deviation of "
        f"σ = {with_interval(sigma, *_for_sigma(robust), level)}. "
        f"Their precision constant is ω = {with_interval(omega, *robust)}. {_on_the_fit(check)}"
    )
    estimates = summary[["loss", "estimate", "posterior_risk"]]
    shown = {"estimates": estimates.assign(loss=estimates["loss"].map(in_words)), "loss": in_words(loss)}
    return Findings(
        "Precision of measurements under the error function law",
        facts,
        {"estimates": estimates},
        post.notes_at(level),
        summary,
        answer=answer,
        plots=_plots(values - origin, censored, omega, check),
        definitions=_DEFINITIONS | (_CENSORED if censored.any() else {}),
        labels=_LABELS,
        shown=shown | {"censored": facts["censored"] or None},
    )


def _for_sigma(omega: Span) -> Span:
    return Span(float(errorfn.sigma(omega.upper)), float(errorfn.sigma(omega.lower)))


def _on_the_fit(check: errorfn.ModelCheck) -> str:
    if check.drifting or check.autocorrelated:
        return "But the errors are not independent, so these figures do not describe repeated measurement."
    if check.biased:
        return "But their mean is off the centre, so σ measures bias as well as scatter."
    if check.misshapen:
        return "But the errors do not have the normal shape that the law assumes."
    if np.isnan(check.drift_pvalue):
        return "There are too few distinct values to check the model."
    return "The errors pass the tests of the model."


def _plots(
    errors: Floats, censored: NDArray[np.bool_], omega: float, check: errorfn.ModelCheck
) -> list[Plot]:
    """The figure that shows a fault comes first."""
    plots = [
        Plot(
            drawing("errorfn", "in_order", errors, censored, omega, check),
            "The errors in the order given. If the model holds they show no pattern, "
            "and about 95% lie in the band.",
            "Each error against its position in the data, over a band of two standard deviations about zero.",
        ),
        Plot(
            drawing("errorfn", "diagnostics", errors, censored, omega),
            "The errors against the fitted normal law. In the quantile plot they should follow the line: "
            "heavy tails bend its ends.",
            "A histogram of the errors under the fitted density, and observed against expected quantiles.",
        ),
    ]
    return plots[::-1] if check.misshapen and not (check.drifting or check.autocorrelated) else plots
