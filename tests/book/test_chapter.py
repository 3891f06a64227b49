import numpy as np
import pandas as pd
import pytest

from calibayes import files
from calibayes.book import Chapter, ClaimFailure, ledger, links
from calibayes.book.sources import BuildError
from calibayes.display.html import table


@pytest.mark.parametrize(
    ("method", "claim", "shown", "message"),
    [
        ("refute", "demo-fair", True, "confirmed in the ledger"),
        ("confirm", "demo-square", True, "not in the ledger"),
        ("confirm", "demo-fair", np.float64("nan") < 1, "disagrees"),
        ("confirm", "demo-fair", [False], "True or False"),
        ("confirm", "demo-fair", 0.3, "True or False"),
    ],
)
def test_only_true_evidence_for_the_listed_verdict_passes(book, method, claim, shown, message):
    with pytest.raises(ClaimFailure, match=message):
        getattr(Chapter("demo/coin"), method)(claim, shown, "evidence")


def test_a_claim_is_listed_once(book):
    book.edit("notebooks/demo/claims.yml", "demo-square", "demo-fair")
    with pytest.raises(BuildError, match="demo-fair more than once"):
        ledger.load()


def test_text_stays_text_and_long_tables_fold():
    html = table(pd.DataFrame({"<i>": ["<script>"] * 20}), "<b>")
    assert not any(tag in html for tag in ("<i>", "<script>", "<b>"))
    assert "<details>" in html


@pytest.mark.parametrize("name", ["lomax/fit.py", "data/bundle/mpg.csv"])
def test_the_cache_key_follows_library_code_and_data(tmp_path, monkeypatch, name):
    monkeypatch.setattr(files, "PACKAGE", tmp_path)
    (tmp_path / name).parent.mkdir(parents=True)
    digests = set()
    for text in ("one", "two", "one"):
        (tmp_path / name).write_text(text)
        digests.add(files.library_digest.__wrapped__())
    assert len(digests) == 2


def test_links_name_source_files_and_are_rewritten_for_each_viewer():
    prose = "[Li (1999)](../../book/references/demo.bib#li), [here](other.py#top), [web](https://a.org/b.py)"
    assert links.relink(prose, links.alone) == "Li (1999), here, [web](https://a.org/b.py)"
    assert links.relink(prose, links.on_site) == (
        '<a class="citation" href="../../book/bibliography.html#li">Li (1999)</a>, '
        "[here](other.ipynb#top), [web](https://a.org/b.py)"
    )
