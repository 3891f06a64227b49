"""What the checks of the model and of the prior mean for one sample, in sentences."""

from __future__ import annotations

import numpy as np

from calibayes.errorfn.diagnostics import ModelCheck, p_text
from calibayes.results import Caution

# Beyond this, the third moment says more about a rejected shape than the fourth.
_CLEAR_SKEWNESS = 0.5


def on_the_model(check: ModelCheck, *, centre_known: bool, censored: bool) -> list[str]:
    """One caution that gives every cause for rejecting the model, then what passed or was not tested."""
    if np.ndim(check.fits):
        return [check.message] if check.message else []
    advice = [
        _on_bias(check, censored) if check.biased else "",
        _on_shape(check) if check.misshapen else "",
        _on_order(check) if check.drifting or check.autocorrelated else "",
    ]
    notes = [
        "" if check.fits else Caution(" ".join(filter(None, [check.message, *advice]))),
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
    advice = "The estimates mix bias with scatter. Give the true value as the centre"
    if censored or not check.standard_deviation > 0:
        return f"{advice}."
    return (
        f"{advice}, or treat the centre as unknown: about their own mean the values have "
        f"σ = {check.standard_deviation:.4g}."
    )


def _on_shape(check: ModelCheck) -> str:
    kurtosis = f"(kurtosis {check.kurtosis:.3g}, against 3)"
    # Gamma laws have kurtosis 3 + 1.5 skewness². Well above that, both tails are heavy.
    if abs(check.skewness) > _CLEAR_SKEWNESS and check.kurtosis < 4 + 1.5 * check.skewness**2:
        return (
            f"They have a long tail or outliers on the {'high' if check.skewness > 0 else 'low'} side "
            f"(skewness {check.skewness:.2g}). Look for mistakes, and for errors that have lost their signs. "
            "Even the robust interval can be too narrow."
        )
    if check.kurtosis > 3:
        return (
            f"They have outliers or heavier tails than a normal law {kurtosis}. The normal-theory "
            "interval is too narrow; the robust one allows for the tails that the sample shows."
        )
    return (
        f"They are flatter than a normal law, or fall in separate humps {kurtosis}. Look for coarse "
        "rounding, clipping or mixed sources."
    )


def _on_order(check: ModelCheck) -> str:
    found = (
        f"Their trend {'rises' if check.drift > 0 else 'falls'} by {abs(check.drift):.3g} along the sample"
        if check.drifting
        else f"Each has a correlation of {check.autocorrelation:.2f} with the next"
    )
    return (
        f"{found}, so σ is not the scatter of independent repeats and no interval here can be relied on. "
        "This does not apply if the values were sorted after they were measured."
    )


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
