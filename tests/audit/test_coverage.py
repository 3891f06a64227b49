import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from calibayes import audit, simulate
from calibayes.audit.bounds import Rule
from calibayes.errors import InputError
from calibayes.results import Caution

GRID = {"n": [20, 200], "p": [0.02, 0.5]}


def uniform(rng, **setting):
    return rng.random(), 0.0


def covering(share):
    return lambda u, level: (-1, 1) if u < share else (1, 2)


def test_every_figure_agrees_with_the_exact_binomial_answer(binomial):
    table = audit.coverage(binomial.simulate, binomial.methods, GRID, replications=3000, rng=1).summary()
    assert len(table) == 12
    for row in table.itertuples():
        exact = binomial.exact(row.method, row.n, row.p)
        assert row.lower <= exact.coverage <= row.upper
        for name in ("coverage", "below", "above"):
            hits = round(getattr(row, name) * 3000)
            assert stats.binomtest(hits, 3000, getattr(exact, name)).pvalue > 1e-4
        assert row.width == pytest.approx(exact.width, abs=4 * row.width_se)
        assert row.width_se == pytest.approx(exact.width_sd / 3000**0.5, rel=0.2)
        assert row.coverage_se == pytest.approx(
            stats.sem(np.arange(3000) < row.coverage * 3000 - 0.5, ddof=0)
        )
        assert (row.replications, row.failures) == (3000, 0)


def test_each_method_stops_when_its_own_verdict_is_decided():
    calls = []

    def poor(u, level):
        calls.append(u)
        return covering(0.8)(u, level)

    methods = {"poor": poor, "exact": covering(0.95), "wide": covering(0.995), "edge": covering(0.935)}
    result = audit.coverage(uniform, methods, rng=1)
    table = result.summary()
    assert table["verdict"].tolist() == ["too narrow", "calibrated", "too wide", "undecided"]
    assert len(calls) == table["replications"][0] <= 300
    assert not result.passed
    assert "93.5% to 96.5%" in result.notes[0]


def chances_of_verdicts(rule, share):
    """For each verdict, the exact chance of having stopped with it by each look."""
    going, done, chances = np.ones(1), 0, {"too narrow": [], "too wide": [], "calibrated": []}
    for look in rule.looks:
        going = signal.fftconvolve(going, stats.binom.pmf(np.arange(look - done + 1), look - done, share))
        likely = np.flatnonzero(going > 1e-13)
        verdicts, done = rule.verdicts(likely, look), look
        for verdict, by_look in chances.items():
            by_look.append(going[likely[verdicts == verdict]].sum())
        going[likely[verdicts != "undecided"]] = 0
    return {verdict: dict(zip(rule.looks, np.cumsum(c), strict=True)) for verdict, c in chances.items()}


@pytest.mark.parametrize("rows", [1, 12, 100])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.99])
def test_the_exact_chance_of_a_wrong_verdict_is_below_one_in_a_hundred_audits(level, rows):
    rule = Rule.plan(level, 0.015, rows, None, None)
    for edge in (level - 0.015, min(level + 0.015, 1)):
        # At the edge of the tolerance, every verdict is as good as wrong.
        assert (
            rows * sum(c[rule.looks[-1]] for c in chances_of_verdicts(rule, edge).values()) < 0.01
            or edge == 1
        )
    assert chances_of_verdicts(rule, level)["calibrated"][rule.looks[-1]] > 1 - 1e-3 / rows


@pytest.mark.parametrize("rows", [1, 12, 100])
def test_a_method_that_covers_80_percent_is_convicted_within_300_fits(rows):
    assert chances_of_verdicts(Rule.plan(0.95, 0.015, rows, None, None), 0.8)["too narrow"][300] > 0.98


@given(st.integers(1, 5000), st.floats(0, 1), st.integers(1, 50))
def test_the_bounds_are_clopper_and_pearsons(count, share, rows):
    hits = round(count * share)
    expected = stats.binomtest(hits, count).proportion_ci(1 - 0.01 / rows)
    assert Rule.plan(0.95, 0.015, rows, count, None).bounds(hits, count) == pytest.approx(expected, abs=1e-8)


def test_failed_fits_are_counted_as_misses_and_shown():
    def fragile(u, level):
        if u < 0.1:
            raise RuntimeError("did not converge\nat all")
        return (np.nan, 1) if u < 0.2 else (1, -1) if u < 0.3 else None if u < 0.4 else (-1, 1)

    methods = {"fragile": fragile, "same": covering(0.4), "three": lambda u, level: (-1, 0, 1)}
    result = audit.coverage(uniform, methods, replications=500, rng=1)
    fragile, same, three = result.summary().itertuples()
    assert fragile.failures == round(500 * same.coverage) == round(500 * (1 - fragile.coverage))
    assert (fragile.below, fragile.above, fragile.width, three.failures) == (0, 0, 2, 500)
    assert [type(note) for note in result.notes] == [Caution, Caution]
    assert "three gives no interval: every fit failed" in result.answer
    assert f"{fragile.failures} of 500 fits of fragile failed" in result.notes[0]
    assert "two ends, not 3" in result.notes[1]


def test_an_interval_may_be_one_sided_or_a_point():
    methods = {"bound": lambda u, level: (-np.inf, u - 0.05), "point": lambda u, level: (0, 0)}
    bound, point = audit.coverage(uniform, methods, rng=1).summary().itertuples()
    assert (bound.verdict, bound.below, bound.width) == ("calibrated", 0, np.inf)
    assert (point.coverage, point.width) == (1, 0)


def test_a_tolerance_that_is_lax_for_its_level_is_noted():
    strict, lax = (
        audit.coverage(uniform, covering(1), level=0.99, tolerance=t, rng=1) for t in (0.005, 0.015)
    )
    assert (strict.passed, strict.notes, lax.passed) == (False, (), True)
    assert "97.5% to 100%" in lax.notes[0]


def test_several_quantities_come_from_one_fit():
    def several(rng, size):
        return rng.random(), {"mean": 0, "slopes": np.arange(size)}

    def method(u, level):
        return {"slopes": ([-1, 5], [1, 6]), "mean": covering(0.95)(u, level), "unasked": None}

    table = audit.coverage(several, method, {"size": 2}, rng=1).summary()
    assert table["quantity"].tolist() == ["mean", "slopes[0]", "slopes[1]"]
    assert table["verdict"].tolist() == ["calibrated", "too wide", "too narrow"]


def test_methods_cannot_disturb_each_other():
    def sample(rng):
        return rng.normal(size=5), 0

    def plain(x, level):
        return x.min(), x.max()

    def vandal(x, level, rng):
        x += rng.normal()
        return x.min(), x.max()

    def row(methods, name):
        table = audit.coverage(sample, methods, replications=300, rng=1).summary().set_index("method")
        return table.loc[name, ["coverage", "width"]].tolist()

    both = {"vandal": vandal, "plain": plain}
    assert [row(both, name) for name in both] == [row(both[name], name) for name in both]


def test_workers_and_interruptions_change_no_figure(binomial, tmp_path, monkeypatch):
    def run():
        return audit.coverage(
            binomial.simulate, binomial.methods, GRID, max_replications=1500, rng=2
        ).summary()

    alone = run()
    assert alone["replications"].agg(["min", "max"]).tolist() == [100, 1500]
    with simulate.configure(jobs=2):
        pd.testing.assert_frame_equal(run(), alone, check_exact=True)

    monkeypatch.setattr(simulate.runner.Progress, "advance", interrupter := Interrupter(every=37))
    monkeypatch.setattr("calibayes.simulate.checkpoints._LEAST_GAP_SECONDS", 0)
    monkeypatch.setattr("calibayes.simulate.checkpoints._WORK_PER_SAVE", 0)
    with simulate.configure(checkpoints=tmp_path):
        for _ in range(20):
            try:
                resumed = run()
            except KeyboardInterrupt:
                continue
    assert interrupter.calls > 2 * 37
    pd.testing.assert_frame_equal(resumed, alone, check_exact=True)


class Interrupter:
    def __init__(self, every):
        self.every, self.calls = every, 0

    def __call__(self, amount):
        self.calls += 1
        if self.calls % self.every == 0:
            raise KeyboardInterrupt


def test_a_grid_may_list_its_settings_and_hold_functions():
    grid = [{"law": np.sin}, {"law": np.cos, "n": 3, "x": np.eye(2)}]
    result = audit.coverage(uniform, covering(0.5), grid, replications=100, rng=1)
    assert result.cases == ["law = sin", "law = cos, n = 3, x = [[1. 0.] [0. 1.]]"]
    assert "too narrow in both cases" in str(result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"level": 95}, "level"),
        ({"tolerance": 1.5}, "tolerance"),
        ({"replications": 0}, "replications"),
        ({"replications": 10, "max_replications": 10}, "not both"),
        ({"rng": -1}, "seed"),
        ({"methods": {}}, "methods"),
        ({"grid": {"n": []}}, "at least one value"),
        ({"grid": {"width": [1]}}, "'width'"),
        ({"grid": dict.fromkeys("abc", range(100))}, "limit"),
        ({"simulate": lambda rng: 1 / 0}, "simulate failed: ZeroDivisionError"),
        ({"simulate": lambda rng: rng.random(2)}, "a pair"),
        ({"simulate": lambda rng: (0, np.nan)}, "finite"),
        ({"simulate": lambda rng: (0, np.zeros(rng.integers(1, 3)))}, "same quantities"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        audit.coverage(**{"simulate": uniform, "methods": covering(0.95)} | arguments)
