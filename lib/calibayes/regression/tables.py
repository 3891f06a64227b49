"""The tidy frames in which estimates are handed out."""

from collections.abc import Hashable
from typing import TypeAlias

import pandas as pd

from calibayes.results import Floats

Labels: TypeAlias = pd.Index | list[Hashable] | Floats


def tidy(key: str, labels: Labels, responses: list[Hashable], **matrices: Floats) -> pd.DataFrame:
    """One row for each label and response, from matrices of labels by responses."""
    repeated = [label for label in labels for _ in responses]
    columns = {key: repeated, "response": responses * len(labels)}
    return pd.DataFrame(columns | {name: matrix.flatten() for name, matrix in matrices.items()}, copy=False)
