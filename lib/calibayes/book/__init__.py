"""The book's machinery. This module exports what a notebook needs."""

from typing import Annotated, Literal

from pydantic import Field

from calibayes.book.chapter import Chapter
from calibayes.book.kinds import Count, Options, Positive, Probability, Seed, Size
from calibayes.book.ledger import ClaimFailure

__all__ = [
    "Annotated",
    "Chapter",
    "ClaimFailure",
    "Count",
    "Field",
    "Literal",
    "Options",
    "Positive",
    "Probability",
    "Seed",
    "Size",
]
