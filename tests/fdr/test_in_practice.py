import pytest

from calibayes.book import ClaimFailure
from calibayes.fdr.model import Model


def test_local_rates_that_are_too_low_fail_the_tail_area_claim(run_chapter, monkeypatch):
    sound = Model.lfdr
    monkeypatch.setattr(Model, "lfdr", lambda model, scores: 0.8 * sound(model, scores))
    with pytest.raises(ClaimFailure) as failure:
        run_chapter("mutations/fdr_in_practice")
    assert failure.value.claim_id == "mutations-fdr-golub-tail-areas"
