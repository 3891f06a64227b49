"""Summaries and reports lead with the answer, and hold everything."""

import base64
import io
import json
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from calibayes.analysis import report


def assert_in_order(text, *pieces):
    places = [text.index(piece) for piece in pieces]
    assert places == sorted(places)


def test_a_summary_leads_with_the_answer_and_the_cautions(awkward):
    text = awkward.to_text()
    assert_in_order(
        text, "The answer", "\n! Caution: Do not rely", "Calls", "An ordinary remark", "1000.025\n"
    )
    assert "1000.02513\n" in text
    content = json.loads("".join(awkward.json_pieces()))
    assert (content["answer"], content["cautions"]) == (awkward.answer, content["remarks"][1:])


@pytest.mark.filterwarnings("error")
def test_a_report_leads_with_the_answer_and_holds_every_row(awkward, tmp_path):
    (file := tmp_path / "losses.csv").touch()
    page = BeautifulSoup(report.page(awkward, {"file": str(file), "seed": 0, "sheet": None}), "html.parser")
    text = page.body.get_text(" ")
    order = ["The answer", "Do not rely", "The main figure", "Calls", "ordinary remark", "The second figure"]
    assert_in_order(text, *order, "Its meaning", "losses.csv", "seed", "numpy")
    assert [words in page.select_one(".cautions").text for words in ("Do not rely", "ordinary")] == [
        True,
        False,
    ]
    assert not page.select("script")
    assert not [word for word in (str(tmp_path), "sheet") if word in text]

    assert "the first 500 of 700 rows" in text
    saved = pd.read_csv(io.BytesIO(base64.b64decode(page.select_one("a[download]")["href"].split(",")[1])))
    pd.testing.assert_frame_equal(saved, awkward.export.replace("=1+1", "'=1+1"), check_dtype=False)


def test_a_report_has_no_empty_section(awkward):
    page = report.page(replace(awkward, remarks=[], plots=[], definitions={}), {})
    headings = [heading.text for heading in BeautifulSoup(page, "html.parser").select("h2, .cautions")]
    assert headings == ["Results", "Details", "How this page was made"]


@pytest.mark.parametrize(
    ("options", "unwanted"),
    [(["--report", "r.html"], {"calibayes.book", "IPython"}), ([], {"matplotlib"})],
)
def test_a_command_imports_only_what_it_uses(tmp_path, options, unwanted):
    code = "import sys, calibayes.cli as c; c.app(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", code, "fdr", "bundled:golub_scores", *options]
    modules = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8").splitlines()[-1].split()
    assert "calibayes.analysis.findings" in modules
    assert not unwanted & set(modules)
