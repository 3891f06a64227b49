import numpy as np
import pytest
from scipy import stats

from calibayes import audit
from calibayes.errors import InputError


def inside(u, level):
    return (-1, 1) if u < 0 else (1, 2)


def test_it_finds_the_narrow_dip_of_wilsons_interval(binomial):
    worst = audit.worst_case(
        binomial.simulate, binomial.methods["wilson"], {"p": (0.01, 0.5)}, {"n": 40}, rng=1
    )
    exact = binomial.exact("wilson", **worst.setting).coverage
    assert exact < min(binomial.exact("wilson", 40, p).coverage for p in np.linspace(0.01, 0.5, 1000)) + 0.015
    assert stats.binomtest(round(worst.coverage * 10_000), 10_000, exact).pvalue > 1e-3
    assert worst.search["replications"].sum() <= 40_000
    assert "too narrow" in worst.answer


def test_the_search_does_not_bias_the_figure():
    def flat(rng, x):
        return rng.random() - 0.9, 0

    found = [
        audit.worst_case(flat, inside, {"x": (0, 1.0)}, budget=400, replications=100, rng=s)
        for s in range(40)
    ]
    fresh, searched = [one.coverage for one in found], [one.search["coverage"].min() for one in found]
    assert np.mean(fresh) == pytest.approx(0.9, abs=3.5 * stats.sem(fresh))
    assert np.mean(searched) < 0.85


def test_it_finds_a_hollow_in_two_ranges_of_which_one_is_whole():
    def hollow(rng, x, n):
        assert isinstance(n, int)
        return rng.random() - 0.95 + 0.3 * np.exp(-(((x + 1) / 0.8) ** 2) - ((n - 30) / 10) ** 2), 0

    worst = audit.worst_case(hollow, inside, {"x": (-3.0, 3.0), "n": (5, 50)}, replications=2000, rng=1)
    assert worst.coverage < 0.7


def test_fits_that_fail_away_from_the_worst_setting_are_still_shown():
    def method(data, level):
        u, x = data
        return (np.nan, np.nan) if x > 0.8 and u < 0.1 else inside(u - x, level)

    worst = audit.worst_case(
        lambda rng, x: ((rng.random(), x), 0), method, {"x": (0.2, 1.0)}, budget=4000, replications=100, rng=1
    )
    assert worst.summary()["failures"].tolist() == [0]
    assert worst.search.query("failures > 0")["x"].min() > 0.8
    assert "fits failed" in worst.notes[0]


def test_of_several_quantities_it_reports_the_worst():
    def pair(rng, x):
        return rng.random() - np.array([0.95, x]), {"a": 0, "b": 0}

    def method(u, level):
        return {"a": inside(u[0], level), "b": inside(u[1], level)}

    worst = audit.worst_case(pair, method, {"x": (0.5, 0.9)}, budget=2000, replications=500, rng=1)
    assert worst.summary()["quantity"].tolist() == ["b"]
    assert worst.setting["x"] < 0.6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ranges": {}}, "lowest and highest"),
        ({"ranges": {"x": (2, 1)}}, "lowest and highest"),
        ({"ranges": {"x": (0, np.inf)}}, "finite"),
        ({"fixed": {"x": 1}}, "both searched and fixed"),
        ({"method": {"a": inside, "b": inside}}, "one method"),
        ({"replications": 0}, "replications"),
    ],
)
def test_bad_arguments_are_refused_before_the_search(arguments, message):
    with pytest.raises(InputError, match=message):
        audit.worst_case(**{"simulate": None, "method": inside, "ranges": {"x": (0, 1)}} | arguments)
