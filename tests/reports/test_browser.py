"""Reports in Chromium, on awkward data: on a phone, on a desk and on paper."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from calibayes import mutations
from calibayes.analysis import report
from calibayes.cli import app

pytestmark = pytest.mark.site

PHONE, DESK, A4_TEXT = 390, 1280, 680
LONG = "Commercial property, north-eastern region "
OVERFLOW = "element => element.scrollWidth - element.clientWidth"


def awkward_input(tool):
    """A frame with long labels, extreme units and hundreds of results, and the command's options."""
    rng = np.random.default_rng(0)
    group, noise = rng.choice([LONG + "A", LONG + "B"], 700), rng.standard_normal(700)
    if tool == "lomax":
        return pd.DataFrame({"group": group, "value": 1e9 * rng.pareto(1.5, 700)}), [
            "--exceed",
            "25000000000",
        ]
    if tool == "errorfn":
        return pd.DataFrame({LONG: 1000.025 + 4e-4 * (noise + np.linspace(0, 2, 700))}), [
            "--centre",
            "1000.025",
        ]
    if tool == "regress":
        x = rng.random(700)
        frame = pd.DataFrame(
            {"y": 1e-9 * (np.sin(6 * x) + noise), LONG.replace(",", ""): 1e9 * x, "g": group}
        )
        return frame, ["--response", "y", "--smooth", frame.columns[1], "--linear", "g"]
    if tool == "fdr":
        scores = np.r_[rng.standard_normal(6000), 6 + noise]
        return pd.DataFrame({"gene": [f"{LONG}{n}" for n in range(6700)], "z": scores}), []
    counts = mutations.simulate_counts(3000, 700, 0.05, rng=1).counts
    return counts.assign(chrom="chrUn_KI270302v1_decoy", pos=counts["pos"] + 200_000_000), []


@pytest.fixture(params=["every awkwardness", "lomax", "errorfn", "regress", "fdr", "call"])
def page(request, awkward, tmp_path, visit):
    file = tmp_path / "report.html"
    if request.param == "every awkwardness":
        file.write_text(report.page(awkward, {}), encoding="utf-8")
    else:
        frame, options = awkward_input(request.param)
        frame.to_csv(tmp_path / "input.csv", index=False)
        words = [request.param, str(tmp_path / "input.csv"), *options, "--report", str(file)]
        CliRunner().invoke(app, words, catch_exceptions=False)
    return visit(file.as_uri())


def test_a_report_fits_a_phone_a_desk_and_paper(page):
    assert page.viewport_size["width"] == PHONE
    assert page.locator("html").evaluate(OVERFLOW) == 0
    assert page.locator(".answer").bounding_box()["y"] < 300
    pictures = page.locator("figure img").evaluate_all("all => all.map(img => img.naturalWidth && img.width)")
    assert pictures
    assert min(pictures) > 0.85 * PHONE

    for width, media, smallest_type in ((DESK, "screen", 12), (A4_TEXT, "print", 8)):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(media=media)
        assert page.locator("html").evaluate(OVERFLOW) == 0
        edges = page.locator("h1, h2, .answer, figure").evaluate_all(
            "all => all.map(part => part.offsetLeft)"
        )
        assert len(set(edges)) == 1
        for table in page.locator(".scroll").all():
            assert table.evaluate(OVERFLOW) <= 1
            size = table.locator("td").first.evaluate("cell => parseFloat(getComputedStyle(cell).fontSize)")
            assert size >= smallest_type
    hidden = page.locator(".scroll").evaluate_all(
        "all => all.map(box => box.scrollHeight - box.clientHeight)"
    )
    assert max(hidden) <= 1


def test_a_long_table_is_saved_whole(awkward, tmp_path, visit):
    rows = pd.concat([awkward.export] * 50)
    (file := tmp_path / "report.html").write_text(
        report.page(replace(awkward, tables={"calls": rows}), {}), encoding="utf-8"
    )
    page = visit(file.as_uri())
    with page.expect_download() as download:
        page.get_by_text("Download CSV").click()
    assert download.value.suggested_filename == "calls.csv"
    assert len(pd.read_csv(download.value.path())) == 35_000
