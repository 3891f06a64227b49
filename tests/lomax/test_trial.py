import numpy as np
import pytest
from scipy import stats

from calibayes.trial import lomax as trial


@pytest.mark.parametrize(("xi", "limit"), [(-0.3, np.inf), (0.5, np.inf), (0.5, 3)])
def test_the_peer_is_scipys_estimate(xi, limit):
    values = stats.genpareto.rvs(xi, size=100, random_state=np.random.default_rng(1))
    x, censored, counts = np.minimum(values, limit), values > limit, np.arange(100) % 3
    sample = stats.CensoredData.right_censored(x.repeat(counts), censored.repeat(counts))
    expected = stats.genpareto.ppf(0.99, *stats.genpareto.fit(sample, floc=0))
    assert trial.likeliest_quantiles(x, censored, 1.0 * counts[None]) == pytest.approx([expected], rel=0.03)


def test_each_departure_has_a_row_for_both_routines():
    rows = trial.rows(8, 1)
    assert rows.groupby("departure")["ours"].agg(list).tolist() == [[True, False]] * len(trial.DEPARTURES)
    assert rows["achieved"][rows["ours"]].mean() > 0.8
