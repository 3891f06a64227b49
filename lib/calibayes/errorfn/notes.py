"""What the checks of the model and of the prior mean for one sample, in sentences."""

from __future__ import annotations

import numpy as np

from calibayes.errorfn.diagnostics import ModelCheck, p_text
from calibayes.results import Caution
from calibayes.shapes import CLEAR_VALLEY

# Beyond this, the third moment says more about a rejected shape than the fourth.
_CLEAR_SKEWNESS = 0.5
_CLEAR_LOG_KURTOSIS = 0.15
_CLEAR_SCORE = 3


def on_the_model(check: ModelCheck, *, centre_known: bool, censored: bool) -> list[str]:
    """A caution for each rejected assumption, the gravest first; then what passed or was not tested."""
    if np.ndim(check.fits):
        return [check.message] if check.message else []
    notes = [
        Caution(_on_order(check)) if check.drifting or check.autocorrelated else "",
        Caution(_on_bias(check, censored)) if check.biased else "",
        Caution(f"The errors are not normal in shape ({p_text(check.shape_pvalue)}). {_on_shape(check)}")
        if check.misshapen
        else "",
        _passed(check),
        _untested(check, centre_known, censored),
        ""
        if centre_known
        else "The centre is the data's own mean, which costs one observation. The estimates describe "
        "scatter only, and any bias that the measurements share goes unseen.",
    ]
    return [note for note in notes if note]


def on_the_prior(name: str, suggested: float, covered: float, level: float) -> str:
    """How often the posterior's interval covers ω, if ω is what the data alone suggest."""
    note = (
        f"The data alone suggest ω = {suggested:.4g}. If that is the truth and the errors are normal, the "
        f"posterior's {100 * level:g}% interval under the {name} prior covers it in {covered:.1%} of samples."
    )
    if 1 - covered > 2 * (1 - level):
        return Caution(f"{note} That is too few: check the prior and its unit, or use Jeffreys' prior.")
    return note


def _on_bias(check: ModelCheck, censored: bool) -> str:
    advice = (
        f"The mean error, {check.mean:.3g}, is far from zero ({p_text(check.mean_pvalue)}). "
        "Give the true value as the centre"
    )
    if censored or not check.standard_deviation > 0:
        return f"{advice}."
    return (
        f"{advice}, or treat the centre as unknown: about their own mean the values have "
        f"σ = {check.standard_deviation:.4g}."
    )


def _on_shape(check: ModelCheck) -> str:
    kurtosis = f"(kurtosis {check.kurtosis:.3g}, against 3)"
    if check.valley > CLEAR_VALLEY:
        return "They fall into separate humps. Look for two instruments, batches or other mixed sources."
    # Gamma laws have kurtosis 3 + 1.5 skewness². Well above that, both tails may be heavy.
    one_sided = check.kurtosis < 4 + 1.5 * check.skewness**2 or abs(check.lopsidedness) > _CLEAR_SCORE
    if abs(check.skewness) > _CLEAR_SKEWNESS and one_sided:
        return (
            f"They have a long tail or outliers on the {'high' if check.skewness > 0 else 'low'} side "
            f"(skewness {check.skewness:.2g}). Look for mistakes, and for errors that have lost their signs. "
            "Even the robust interval can be too narrow."
        )
    if abs(np.log(check.kurtosis / 3)) < _CLEAR_LOG_KURTOSIS:
        return "Their skewness and kurtosis are near a normal law's. Look for piles or gaps in the histogram."
    if check.kurtosis > 3:
        return (
            f"They have outliers or heavier tails than a normal law {kurtosis}. The normal-theory "
            "interval is too narrow; the robust one allows for the tails that the sample shows."
        )
    return (
        f"They have lighter tails than a normal law {kurtosis}, as if bounded. Look for clipping or coarse "
        "rounding. The intervals are wider than they need be."
    )


def _on_order(check: ModelCheck) -> str:
    found = (
        f"The errors drift: their trend {'rises' if check.drift > 0 else 'falls'} by {abs(check.drift):.3g} "
        f"from first to last ({p_text(check.drift_pvalue)}). "
    ) * bool(check.drifting) + (
        f"Each error has a correlation of {check.autocorrelation:.2f} with the next "
        f"({p_text(check.autocorrelation_pvalue)}). "
    ) * bool(check.autocorrelated)
    return f"{found}Do not rely on the intervals, unless the values were sorted after they were measured."


def _passed(check: ModelCheck) -> str:
    tests = [
        ("a mean error", check.biased, check.mean_pvalue),
        ("a shape that is not normal", check.misshapen, check.shape_pvalue),
        ("drift", check.drifting, check.drift_pvalue),
        ("autocorrelation", check.autocorrelated, check.autocorrelation_pvalue),
    ]
    passed = [
        f"{name} ({p_text(pvalue)})" for name, rejected, pvalue in tests if not (rejected or np.isnan(pvalue))
    ]
    return f"No test finds clear evidence of {_joined(passed)}." if passed else ""


def _untested(check: ModelCheck, centre_known: bool, censored: bool) -> str:
    tests = [
        ("the mean error", check.mean_pvalue if centre_known else 0.0),
        ("the normal shape", 0.0 if censored else check.shape_pvalue),
        ("independence", check.drift_pvalue),
    ]
    untested = [name for name, pvalue in tests if np.isnan(pvalue)]
    if not untested:
        return ""
    return f"There are too few distinct values to test {_joined(untested)}."


def _joined(phrases: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))
