"""What the checks of a fit mean, in sentences."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from calibayes.display import exact
from calibayes.errors import listing
from calibayes.lomax import checks, rounding
from calibayes.lomax.groups import Group
from calibayes.lomax.limits import HANDOVER, hidden_share
from calibayes.lomax.priors import MATCHING
from calibayes.results import Caution

if TYPE_CHECKING:
    from calibayes.lomax.posterior import Posterior

#: How often each check of a tail may be a false alarm, over all groups together.
FALSE_ALARM = 0.01
#: How many groups a sentence names, or a figure shows.
MOST_NAMED = 6

_SIGNIFICANCE = 0.05
_BIAS_LIMIT = 0.3


def cautions(posterior: Posterior) -> Iterator[Caution]:
    """What undermines the risk figures. Every fit runs these checks, so they must be cheap."""
    limit = FALSE_ALARM / len(posterior.groups)
    misfits, outliers = [], []
    for index, group in enumerate(posterior.groups):
        if not group.has_tail:
            continue
        joint = posterior.joint(index)
        if checks.band_test(group, joint).p_value < limit:
            misfits.append(group)
        if checks.chance_of_largest(group, joint) < limit:
            outliers.append(group)
    if posterior.threshold is None and (start := rounding.start_of(posterior.groups)) > 0:
        yield Caution(
            f"The values are rounded, so they stand for amounts above {start:.6g}, and a fit from 0 makes "
            "the tail too light. Give a threshold of 0, and the fit allows for the rounding."
        )
    if misfits:
        yield Caution(
            f"The fitted law does not describe {_names(misfits, posterior)}: some ranges hold too many "
            "values and others too few. Do not rely on the intervals; a higher threshold may help."
        )
    if outliers:
        yield Caution(
            f"The largest value of {_names(outliers, posterior)} is too large for the fitted tail. Check it; "
            "if it is real, high quantiles are probably understated."
        )
    drifts = drifting(posterior)
    for direction, rising in (("grow", True), ("shrink", False)):
        if groups := [group for group, z in drifts if (z > 0) == rising]:
            yield Caution(
                f"There is a drift in {_names(groups, posterior)}: the values {direction} from the first to "
                "the last. If that is the order of time, the figures describe an average of the past and "
                "not the next value. Remove the trend, or fit the latest values alone."
            )
    if posterior.risk == "shared":
        for doubt in (doubt for doubt, strong in _against_the_shared_model(posterior) if strong):
            yield Caution(
                f"{doubt} The risk figures rest on that model: take them from each group's own tail."
            )


def drifting(posterior: Posterior) -> list[tuple[Group, float]]:
    """The groups whose values clearly drift, each with its normal score."""
    limit = FALSE_ALARM / len(posterior.groups)
    return [
        (group, check.statistic) for group, check in checks.drift_tests(posterior) if check.p_value < limit
    ]


def remarks(posterior: Posterior) -> Iterator[str]:
    """What else a reader of the figures should know."""
    groups = posterior.groups
    values = sum(len(group.values) for group in groups)
    if posterior.threshold is not None:
        yield (
            f"The fit uses the {values:,} values above {exact(posterior.threshold)} and leaves out the other "
            f"{sum(group.left_out for group in groups):,}. The parameters are those of the excesses. "
            "Quantiles, chances and costs are in the original units, for one value that exceeds the "
            "threshold."
        )
    if posterior.moved_from is not None:
        yield (
            f"The values are rounded, so those above {exact(posterior.moved_from)} stand for amounts above "
            f"{exact(posterior.origin)}. The threshold was moved there, or the tail's shape would be biased."
        )
    if hidden := [group for group in groups if group.least_deductible]:
        least = posterior.origin + max(group.least_deductible for group in hidden)
        yield (
            f"The deductibles hide every small value of {_names(hidden, posterior)}, so figures for one "
            f"value extend the fitted law down to {exact(posterior.origin)}, where nothing can check it. "
            f"A threshold of {exact(least)} avoids that."
        )
    if (share := hidden_share(groups)) > HANDOVER[1]:
        said = (
            f"Censoring hides the top {share:.0%} of the values, so the data say little about the tail. "
            "Figures beyond the limits rest largely on the prior."
        )
        if posterior.prior == MATCHING:
            said += (
                " For the rate and the shapes, the matching prior gives way to one that allows light tails."
            )
        yield said
    if no_mean := [group for group in groups if _xi_below(posterior, group, 1) < 0.1]:
        yield f"The tail of {_names(no_mean, posterior)} probably has an infinite mean (ξ ≥ 1)."
    if few := [group for group in groups if group.events < checks.LEAST_FOR_BANDS]:
        yield f"There are too few values in {_names(few, posterior)} to check the form of the tail."
    yield from _on_the_papers_parameters(posterior)


def _on_the_papers_parameters(posterior: Posterior) -> Iterator[str]:
    own = posterior.risk == "own"
    if doubts := " ".join(
        doubt for doubt, strong in _against_the_shared_model(posterior) if own or not strong
    ):
        yield f"{doubts} " + (
            "So its rate, scale and shapes may mislead. The risk figures do not use them."
            if own
            else "Compare the risk figures with those from each group's own tail."
        )
    if (p_value := checks.heavy_tail(posterior).p_value) >= _SIGNIFICANCE:
        yield (
            f"The data show no heavy tail: exponential laws fit about as well as Lomax laws ({_p(p_value)}). "
            "So in the paper's model the upper bounds of the scale and the shapes rest mostly on the prior."
        )
    # Each shape adds a bias of order 1/n, while the rate's standard error falls only as 1/√N.
    events = [group.events for group in posterior.groups]
    if len(events) >= 3 and sum(1 / n for n in events) / math.sqrt(sum(events)) >= _BIAS_LIMIT:
        yield (
            "The groups are small for their number, which tends to put the shared scale's interval too low. "
            "Simulate its coverage, or merge similar groups."
        )


def _against_the_shared_model(posterior: Posterior) -> Iterator[tuple[str, bool]]:
    """Each doubt, and whether the evidence for it is strong."""
    groups = posterior.groups
    if bounded := [g for g in groups if _xi_below(posterior, g, 0) > 1 - FALSE_ALARM / len(groups)]:
        yield f"The tail of {_names(bounded, posterior)} is bounded, unlike any in the paper's model.", True
    if len(groups) > 1 and (p_value := checks.shared_scale(posterior).p_value) < _SIGNIFICANCE:
        strong = p_value < FALSE_ALARM
        evidence = f"There is {'strong' if strong else 'some'} evidence that the groups do not share a scale"
        yield f"{evidence} ({_p(p_value)}), but the paper's model gives them one.", strong


def _xi_below(posterior: Posterior, group: Group, value: float) -> float:
    """From the posterior's nodes, which is quick and exact enough. NaN without a tail of its own."""
    if not group.has_tail:
        return math.nan
    rates, log_shape, weight = posterior.tail[group.name].joint.nodes
    return float(weight[rates.sign * np.exp(-log_shape) < value].sum())


def _names(groups: Sequence[Group], posterior: Posterior) -> str:
    return "the data" if len(posterior.groups) == 1 else listing([group.name for group in groups], MOST_NAMED)


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"
