"""The chapters notice a broken caller, and the figures survive the smallest inputs."""

import io

import pandas as pd
import pytest

from calibayes import mutations
from calibayes.book import Chapter, ClaimFailure
from calibayes.mutations import likelihood
from calibayes.plots import mutations as plots

SMALL = {"repeats": 1, "depths": [50], "fractions": [0.5]}


def test_the_wording_follows_the_power(run_chapter, monkeypatch):
    written = []
    monkeypatch.setattr(Chapter, "write", lambda _, text: written.append(text))
    for fraction in (0.5, 1e-5):
        run_chapter("mutations/in_practice", **SMALL | {"fractions": [fraction]})
    assert [text.split()[:2] for text in written] == [["At", "least"], ["Where", "fewer"]]


def test_a_wrong_likelihood_fails_the_callers_chapter(run_chapter, monkeypatch):
    exact = likelihood.refined_log_kernel
    monkeypatch.setattr(likelihood, "refined_log_kernel", lambda x, n, mean, v: exact(x, n, mean, 1.1 * v))
    with pytest.raises(ClaimFailure) as failure:
        run_chapter("mutations/caller")
    assert failure.value.claim_id == "mutations-caller-likelihood"


def test_swapped_samples_fail_the_chapter(run_chapter, monkeypatch):
    paired = mutations.call_paired
    monkeypatch.setattr(mutations, "call_paired", lambda counts, a, b, **more: paired(counts, b, *a, **more))
    with pytest.raises(ClaimFailure) as failure:
        run_chapter("mutations/in_practice", **SMALL)
    assert failure.value.claim_id == "mutations-practice-somatic"


@pytest.mark.parametrize("plot", [plots.against_control, plots.along_genome, plots.by_strand])
def test_one_clean_position_is_drawn_with_labelled_axes(plot):
    reads = {"A": 50, "C": 0, "G": 0, "T": 0, "A_rev": 0, "C_rev": 0, "G_rev": 0, "T_rev": 0}
    counts = pd.DataFrame({"sample": ["test", "control"], "chrom": "1", "pos": 5, **reads})
    figure = plot(mutations.call(counts, "test", "control"))
    figure.savefig(io.BytesIO(), dpi=20)
    assert figure.axes[-1].get_xlabel()
    assert all(ax.get_ylabel() for ax in figure.axes)


def test_thinning_a_long_genome_keeps_every_call(monkeypatch):
    monkeypatch.setattr(plots, "_MOST_BACKGROUND_POINTS", 50)
    alleles = mutations.call(mutations.simulate_counts(300, 7, 0.05, rng=1).counts, "test", "control")
    points = {
        line.get_label(): len(line.get_xdata()) for line in plots.against_control(alleles).axes[0].lines
    }
    assert points["called"] == 7
    assert points["not called"] <= 50
