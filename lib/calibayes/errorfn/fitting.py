"""From data to a posterior."""

from __future__ import annotations

from functools import partial
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from calibayes.arguments import as_floats
from calibayes.errorfn.censored import CensoredPosterior
from calibayes.errorfn.diagnostics import check_model
from calibayes.errorfn.magnitudes import errors_of
from calibayes.errorfn.posterior import OmegaPosterior, Posterior
from calibayes.errorfn.priors import Prior
from calibayes.errors import InputError
from calibayes.results import Floats, warn_of


@overload
def fit(
    x: ArrayLike, prior: Prior | None = None, *, centre: float | None = 0.0, censored: None = None
) -> Posterior: ...
@overload
def fit(
    x: ArrayLike, prior: Prior | None = None, *, centre: float | None = 0.0, censored: ArrayLike | None
) -> OmegaPosterior: ...
def fit(
    x: ArrayLike, prior: Prior | None = None, *, centre: float | None = 0.0, censored: ArrayLike | None = None
) -> OmegaPosterior:
    r"""The posterior of ω for errors with density :math:`\omega e^{-\omega^2 x^2}/\sqrt\pi`.

    Parameters
    ----------
    x
        One sample, or many of one size with the observations on the last axis.
    prior
        Jeffreys' prior by default.
    centre
        The true value, which is subtracted from ``x``. ``None`` means unknown: it is integrated out under
        a flat prior, which costs one observation.
    censored
        For one sample, True where the error is known only to be at least as large in magnitude as recorded.

    Returns
    -------
    Posterior or CensoredPosterior
        Its ``model_fits`` is False if the data reject the model, and its ``notes`` say why.

    Warns
    -----
    CalibrationWarning
        If one sample contradicts the model or the prior. Of many samples a few are rejected by chance, so
        they are checked only when ``model_fits`` or ``notes`` is read.

    Examples
    --------
    >>> post = fit([0.31, -0.74, 1.12, -0.05, 0.48])
    >>> print(f"{post.estimate('entropy'):.4f} with posterior risk {post.risk('entropy'):.4f}")
    0.9106 with posterior risk 0.0669
    >>> print("{:.3f} to {:.3f}".format(*post.interval(0.95)))
    0.442 to 1.735
    >>> print("{:.3f} to {:.3f}".format(*post.robust_interval(0.95)))
    0.357 to 1.831
    """
    errors = errors_of(x, 0.0 if centre is None else centre)
    post = _posterior(errors, prior, centre is not None, censored)
    if errors.ndim == 1:
        warn_of(post.notes)
    return post


def _posterior(
    errors: Floats, prior: Prior | None, centre_known: bool, censored: ArrayLike | None
) -> OmegaPosterior:
    size = errors.shape[-1]
    if censored is not None and (flags := _flags(censored, errors.shape)).any():
        if not centre_known or errors.ndim > 1:
            raise InputError("censoring needs one sample with a known centre")
        checker = partial(check_model, errors, censored=flags)
        return CensoredPosterior(errors[~flags], np.abs(errors[flags]), prior, checker)
    if not centre_known:
        # Subtracting the first value beforehand makes a constant sample exactly zero.
        errors = errors - errors[..., :1]
        errors -= errors.mean(axis=-1, keepdims=True)
        size -= 1
    checker = partial(check_model, errors, centre_known=centre_known)
    return Posterior(size, np.vecdot(errors, errors), prior, checker, centre_known=centre_known)


def _flags(censored: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    codes = np.atleast_1d(as_floats(censored, "the censoring flags"))
    if codes.shape != shape:
        raise InputError(f"censored needs one flag for each value: its shape is {codes.shape}, not {shape}")
    other = (codes != 0) & (codes != 1)
    if other.any():
        raise InputError(f"censoring flags must be True or False (1 or 0), not {codes[other][0]:g}")
    return codes == 1
