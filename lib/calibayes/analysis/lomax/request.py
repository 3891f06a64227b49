"""The options of ``calibayes lomax``."""

from __future__ import annotations

from dataclasses import dataclass, field

from calibayes.analysis.source import TableOptions


@dataclass(frozen=True)
class Request(TableOptions):
    """What to read, what to fit and which figures to give."""

    file: str
    values: list[str] = field(default_factory=list)
    wide: bool = False
    group: str | None = None
    censored: str | None = None
    observed: str | None = None
    deductible: str | None = None
    only: list[str] = field(default_factory=list)
    threshold: float | None = None
    prior: str = "matching"
    level: float = 0.95
    quantiles: list[float] = field(default_factory=lambda: [0.99])
    exceed: list[float] = field(default_factory=list)
    layers: list[list[float]] = field(default_factory=list)
    years: float | None = None
    per_year: float | None = None
    return_periods: list[float] = field(default_factory=list)
    risk: str = "own"
    stability: bool = False
    coverage: bool = False
    replications: int = 500
    seed: int = 0

    @property
    def yearly(self) -> bool:
        """Whether the length of the record is known."""
        return self.years is not None or self.per_year is not None
