"""How often the intervals of a fit's risk figures are right, in samples like its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from calibayes import arguments, simulate
from calibayes.errors import InputError
from calibayes.lomax.distribution import Distribution
from calibayes.lomax.groups import Group
from calibayes.lomax.joint import Rates
from calibayes.lomax.limits import Limits
from calibayes.lomax.posterior import ByGroup, Posterior
from calibayes.lomax.risk import Figure
from calibayes.lomax.tail import OwnJoint
from calibayes.lomax.yearly import Yearly
from calibayes.results import Floats

if TYPE_CHECKING:
    import pandas as pd

#: The truths that are tried, by where they lie in a posterior.
TRUTHS = {"lighter": 0.1, "fitted": 0.5, "heavier": 0.9}

_BATCH = 20  # samples that are fitted together

Figures = Mapping[str, Callable[[Posterior], ByGroup[Distribution]]]


def risk_coverage(
    posterior: Posterior,
    figures: Figures,
    level: float = 0.95,
    replications: int = 500,
    rng: simulate.Rng = None,
) -> pd.DataFrame:
    """Simulate data like those of a fit, fit them in the same way, and count the intervals that miss.

    The samples have the fit's sizes, limits and deductibles. A fit can be wrong, so they are drawn from three
    tails for each group: a lighter one, the fitted one and a heavier one, at the 10%, 50% and 90% points of
    its own posterior. A sample with too few uncensored values is set aside.

    Parameters
    ----------
    figures
        By name, functions from a posterior to one of its risk figures.
    replications
        The number of samples from each of the three tails.

    Returns
    -------
    DataFrame
        With ``quantity``, ``group``, ``truth`` (which of the three), its ``xi``, ``replications``,
        ``coverage``, ``coverage_se``, and the shares of samples in which the truth lay ``below`` and
        ``above`` the interval.

    Examples
    --------
    >>> from calibayes.lomax import fit
    >>> posterior = fit([np.random.default_rng(1).pareto(2, 100)])
    >>> study = risk_coverage(posterior, {"99%": lambda p: p.quantile(0.99)}, replications=50, rng=1)
    >>> bool(study["coverage"].min() > 0.8)
    True
    """
    import pandas as pd

    low, high = arguments.tails(level)
    cells = [
        [_Truth.of(posterior, i, place) for i in range(len(posterior.groups))] for place in TRUTHS.values()
    ]
    trial = _Trial(posterior, figures)
    studies = simulate.collect(trial, cells, replications, rng, chunk=100)
    rows = []
    for column, quantity in enumerate(figures):
        for index, group in enumerate(posterior.groups):
            for tail, truths, study in zip(TRUTHS, cells, studies, strict=True):
                at_most, at_least = study["places"][:, column, index].T
                count = int((~np.isnan(at_most)).sum())
                usable = count or math.nan
                rows.append(
                    {"quantity": quantity, "group": group.name, "truth": tail, "xi": truths[index].xi}
                    | shares_missed(
                        (at_most < low).sum() / usable, (at_least < 1 - high).sum() / usable, count
                    )
                )
    return pd.DataFrame(rows)


def shares_missed(below: float, above: float, count: int) -> dict[str, float]:
    """The last columns of a table of coverage."""
    coverage = max(1 - below - above, 0.0) if count else math.nan
    se = math.sqrt(coverage * (1 - coverage) / max(count, 1))
    return {"replications": count, "coverage": coverage, "coverage_se": se, "below": below, "above": above}


class _Truth(NamedTuple):
    rate: Rates
    log_shape: Floats

    @classmethod
    def of(cls, posterior: Posterior, index: int, place: float) -> _Truth:
        rates, log_shape, weight = posterior.own_joint(index).nodes
        at = np.searchsorted(np.cumsum(weight.sum(axis=0)), [place])
        mean = (log_shape[:, at] * weight[:, at]).sum(axis=0) / weight[:, at].sum()
        return cls(Rates(rates.log_size[at], rates.sign[at]), mean)

    @property
    def xi(self) -> float:
        return float(self.rate.sign[0] * np.exp(-self.log_shape[0]))

    def value(self, law: Distribution, group: Group) -> float:
        """The true value of the figure whose posterior is `law`."""
        if isinstance(law.log_law, Yearly) and group.years:
            reach = self.rate.reach(np.log(group.deductibles))
            complete = np.exp(np.exp(self.log_shape) * (reach - reach.max())).sum()
            log_value = law.log_law.value(*self, np.log(complete / group.years))
        elif isinstance(law.log_law, Figure):
            log_value = law.log_law.value(*self)
        else:
            raise InputError(
                "Coverage can be simulated only for risk figures, such as posterior.quantile(0.99)."
            )
        return law.lowest + float(np.exp(log_value[0]))

    def draw(self, group: Group, limits: Limits, generator: np.random.Generator) -> Group:
        size = len(group.values)
        rows = generator.integers(size, size=generator.poisson(size)) if group.years else np.arange(size)
        deductibles = group.deductibles[rows]
        hazards = generator.standard_exponential(len(rows))
        reach = self.rate.reach(np.log(deductibles)) + hazards * np.exp(-self.log_shape)
        values = np.exp(np.minimum(self.rate.log_amount(reach), 700))
        # A censored row keeps its limit. Another's limit is unknown, but lay above its value.
        below = np.append(0, np.cumsum(limits.probabilities))
        passed = below[np.searchsorted(limits.log_limits, np.log(group.values[rows]))]
        drawn = np.searchsorted(
            below[1:-1], passed + (1 - passed) * generator.random(len(rows)), side="right"
        )
        caps = np.where(group.censored[rows], group.values[rows], np.exp(limits.log_limits[drawn]))
        return Group(group.name, np.minimum(values, caps), values > caps, deductibles, group.years)


@dataclass(frozen=True)
class _Trial:
    posterior: Posterior
    figures: Figures

    def __call__(self, truths: list[_Truth], count: int, generator: np.random.Generator) -> dict[str, Floats]:
        """By sample, figure and group: the posterior probabilities at most, and at least, the true value."""
        fitted = self.posterior
        designs = list(zip(truths, fitted.groups, map(Limits.estimate, fitted.groups), strict=True))
        at_most = np.full((count, len(self.figures), len(designs)), np.nan)
        with np.errstate(all="ignore"):
            laws = [list(figure(fitted).values()) for figure in self.figures.values()]
            values = np.array([list(map(_Truth.value, truths, row, fitted.groups)) for row in laws])
            # A yearly figure depends on a sample's count too, and the shared model on all its groups.
            batched = (
                all(isinstance(law.log_law, Figure) for row in laws for law in row) and fitted.risk == "own"
            )
            for start in range(0, count, _BATCH):
                found = at_most[start : start + _BATCH]
                samples = [
                    [truth.draw(group, limits, generator) for truth, group, limits in designs] for _ in found
                ]
                if batched:
                    for i, groups in enumerate(zip(*samples, strict=True)):
                        found[..., i] = _together(groups, [row[i] for row in laws], values[:, i])
                else:
                    found[:] = [self._alone(groups, values) for groups in samples]
        above_lowest = values > [[law.lowest for law in row] for row in laws]
        return {"places": np.stack([at_most, 1 - at_most * above_lowest], axis=-1)}

    def _alone(self, groups: list[Group], values: Floats) -> Floats:
        """By figure and group, one sample's probabilities of at most these values."""
        fitted, at_most = self.posterior, np.full(values.shape, np.nan)
        # Under the shared model one group without a posterior spoils the sample for all.
        sets = [[i] for i in range(len(groups))] if fitted.risk == "own" else [list(range(len(groups)))]
        for members in sets:
            if not all(groups[i].has_tail for i in members):
                continue
            chosen = [groups[i] for i in members]
            refit = Posterior(chosen, fitted.prior, fitted.threshold, fitted.risk, fitted.moved_from)
            for row, figure in enumerate(self.figures.values()):
                try:
                    laws = figure(refit)
                except InputError:  # a return period may be shorter than this sample's spacing
                    continue
                at_most[row, members] = list(map(Distribution.cdf, laws.values(), values[row, members]))
        return at_most


def _together(samples: Sequence[Group], laws: list[Distribution], values: Floats) -> Floats:
    """By sample of one group and figure, the probabilities of at most these values."""
    at_most = np.full((len(samples), len(laws)), np.nan)
    if usable := [index for index, sample in enumerate(samples) if sample.has_tail]:
        joint = OwnJoint(*(samples[index] for index in usable))
        for column, (law, value) in enumerate(zip(laws, values, strict=True)):
            refit = Distribution(replace(cast("Figure", law.log_law), joint=joint), shift=law.lowest)
            at_most[usable, column] = refit.mass_and_pdf(np.array([value]), np.array([False]))[0]
    return at_most
