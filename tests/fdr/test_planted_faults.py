"""The chapter's checks fail when the method is broken."""

import numpy as np
import pytest

from calibayes import fdr
from calibayes.book import ClaimFailure
from calibayes.fdr import model


@pytest.fixture
def failed_claim(run_chapter, monkeypatch):
    def run(**parameters):
        # The slow rival plays no part in the claims.
        monkeypatch.setattr("statsmodels.stats.multitest.local_fdr", lambda z, *null: np.ones(z.size))
        with pytest.raises(ClaimFailure) as failure:
            run_chapter("mutations/safe_fdr", **parameters)
        return failure.value.claim_id

    return run


def test_leaving_out_the_account_with_no_signal(failed_claim, monkeypatch):
    monkeypatch.setattr(model, "_SIGNAL_CHARGE", -50)
    monkeypatch.setattr(model, "_OWN_SHARE", 1e-9)
    assert failed_claim(noise_replications=800, replications=1) == "mutations-fdr-no-signal"


def test_taking_the_theoretical_null_for_granted(failed_claim, monkeypatch):
    fit = fdr.fit
    monkeypatch.setattr(fdr, "fit", lambda z: fit(z, null="theoretical"))
    assert failed_claim(noise_replications=1, replications=100) == "mutations-fdr-controlled"


def test_a_null_that_is_too_wide(failed_claim, monkeypatch):
    monkeypatch.setattr(model, "_WIDTH_MARGIN", 6)
    assert failed_claim(noise_replications=1, replications=100) == "mutations-fdr-power"
