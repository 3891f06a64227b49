"""Cross-validation of the fit against simpler models."""

from collections.abc import Hashable
from contextlib import suppress

import numpy as np
import pandas as pd

from calibayes.errors import InputError
from calibayes.progress import Progress
from calibayes.regression.columns import column, numbers_or_categories
from calibayes.regression.fitting import fit_specified, usable_columns
from calibayes.regression.model import Names, Specification, specify
from calibayes.regression.tails import family
from calibayes.results import Floats


def _deal(groups: np.ndarray, folds: int) -> np.ndarray:
    """Each row's fold. Groups are dealt in turn, the largest first, so that folds are of a size."""
    order = np.argsort(-np.bincount(groups), kind="stable")
    return (np.argsort(order) % folds)[groups]


def _cost(errors: str) -> int:
    """Roughly, how many fits by least squares take as long as one with these errors."""
    return 8 if family(errors) else 1


def _held_out(
    frame: pd.DataFrame,
    fold: np.ndarray,
    wanted: Specification,
    errors: str,
    group: Hashable | None,
    curved: bool,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """Each row's log score and errors under a fit to the other folds; NaN where they cannot support one."""
    model = wanted.learn(frame)
    observed = model.left(frame)[model.responses]
    labelled = [
        name for name in model.inputs if isinstance(numbers_or_categories(frame[name]), pd.Categorical)
    ]
    scores, misses = np.full(len(frame), np.nan), np.full(observed.shape, np.nan)
    for number in np.unique(fold):
        training, testing = frame[fold != number], fold == number
        for name in labelled:
            testing &= frame[name].isin(training[name]).to_numpy()
        with suppress(InputError):
            trained = fit_specified(training, wanted, errors, group, curved=curved)
            scores[testing] = trained.log_score(frame[testing])
            misses[testing] = observed[testing] - trained.predict(frame[testing])
        progress.advance(_cost(errors))
    return scores, misses


def cross_validate(
    frame: pd.DataFrame,
    responses: Names = None,
    linear: Names = (),
    smooth: Names = (),
    errors: str = "t",
    *,
    formula: str | None = None,
    group: Hashable | None = None,
    folds: int = 10,
) -> pd.DataFrame:
    """Ask whether curves, heavy tails and changing noise predict rows that the fit has not seen.

    Parameters
    ----------
    frame, responses, linear, smooth, errors, formula
        As for :func:`fit`.
    group : str, optional
        A column whose rows are held out together, because they are not independent. A model with heavy
        tails also gives each group an intercept.
    folds : int
        The number of folds. They are dealt without randomness.

    Returns
    -------
    pandas.DataFrame
        One row for each model, from straight least squares up to the one asked for. ``gain`` is the mean
        held-out log predictive density less that of the first model, and ``se`` its standard error with
        groups as the units. ``rows`` counts the rows scored: one is left out if a model cannot be fitted
        without its fold, or has never seen its level. Each response has a root mean squared error.

    Examples
    --------
    >>> from calibayes.regression import simulate_rows
    >>> table = cross_validate(simulate_rows(rng=1), ["y1", "y2"], ["x1", "x2"], ["t"])
    >>> table.loc[table.gain.idxmax(), "model"]
    'curved, t errors'
    """
    wanted = specify(usable_columns(frame, group), responses, linear, smooth, formula)
    frame = frame.reset_index(drop=True)
    simplest = fit_specified(frame, wanted, "normal", None)
    frame, responses = frame.loc[simplest.used], simplest.responses
    groups = pd.factorize(frame.index if group is None else column(frame, group))[0]
    if (groups < 0).any():
        raise InputError(f"Column {group!r} has blanks, so not every row has a group.")
    if folds < 2 or groups.max() < 2:
        raise InputError("Validation needs at least two folds and three groups.")

    shape = "curved" if len(simplest.knots) else "straight"
    models: dict[str, tuple[str, Hashable | None, bool]] = {
        "straight, normal errors": ("normal", None, False)
    }
    models[f"{shape}, normal errors"] = ("normal", None, True)
    if family(errors):
        # Holding out one of three groups leaves too few for their intercepts.
        models[f"{shape}, {errors} errors"] = (errors, group if groups.max() > 2 else None, True)
    fold = _deal(groups, folds)
    with Progress(
        "validating", (fold.max() + 1) * sum(_cost(law) for law, *_ in models.values())
    ) as progress:
        results = [_held_out(frame, fold, wanted, *model, progress) for model in models.values()]
    scores, misses = (np.array(part) for part in zip(*results, strict=True))
    scored = np.isfinite(scores).all(axis=0)
    units = len(np.unique(groups[scored]))
    if units < 2:
        raise InputError(
            "Validation failed: the model is exact, or cannot be fitted once a fold is held out."
        )

    gains = (scores - scores[0])[:, scored]
    totals = np.array([np.bincount(groups[scored], gain - gain.mean()) for gain in gains])
    se = np.sqrt((totals**2).sum(axis=1) * units / (units - 1)) / scored.sum()
    table = {"model": list(models), "rows": scored.sum(), "gain": gains.mean(axis=1), "se": se}
    rmse = np.sqrt((misses[:, scored] ** 2).mean(axis=1))
    return pd.DataFrame(table | {f"rmse {name}": rmse[:, place] for place, name in enumerate(responses)})
