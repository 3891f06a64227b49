"""Tests of a sample's shape that several methods share."""

import numpy as np

from calibayes.results import Floats

_BINS = 7
#: A valley deeper than this parts two humps. Chance passes it in one normal score in a thousand.
CLEAR_VALLEY = 3.09


def valley(values: Floats) -> float:
    """How many standard errors the histogram of the middle nine tenths dips below a peak on each side."""
    low, high = np.quantile(values, [0.05, 0.95])
    counts = np.histogram(values, _BINS, (low, high))[0]
    peaks = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    return float(np.max((peaks - counts) / np.sqrt(np.maximum(peaks + counts, 1))))
