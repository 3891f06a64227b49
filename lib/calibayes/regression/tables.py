"""The tidy frames in which estimates are handed out."""

from collections.abc import Hashable
from typing import TypeAlias

import pandas as pd

from calibayes.errors import InputError
from calibayes.results import Floats

Labels: TypeAlias = pd.Index | list[Hashable] | Floats


def upper_probability(level: float) -> float:
    """The probability below the upper end of an equal-tailed interval."""
    if not 0 < level < 1:
        raise InputError(f"The level must lie between 0 and 1, such as 0.95, not {level}.")
    return (1 + level) / 2


def tidy(key: str, labels: Labels, responses: list[Hashable], **matrices: Floats) -> pd.DataFrame:
    """One row for each label and response, from matrices of labels by responses."""
    repeated = [label for label in labels for _ in responses]
    columns = {key: repeated, "response": responses * len(labels)}
    return pd.DataFrame(columns | {name: matrix.ravel() for name, matrix in matrices.items()})
