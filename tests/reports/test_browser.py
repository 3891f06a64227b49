"""Reports in Chromium, on awkward data: on a phone, on a desk and on paper."""

from dataclasses import replace

import pandas as pd
import pytest

from calibayes.analysis import call, report

pytestmark = pytest.mark.site

PHONE, DESK, A4_TEXT = 390, 1280, 680
OVERFLOW = "element => element.scrollWidth - element.clientWidth"


@pytest.fixture(params=["every awkwardness", "lomax", "errorfn", "regress", "fdr", "call", "audit"])
def page(request, awkward, awkward_findings, tmp_path, visit):
    findings = awkward if request.param == "every awkwardness" else awkward_findings(request.param)
    (file := tmp_path / "report.html").write_text(report.page(findings, {}), encoding="utf-8")
    return visit(file.as_uri())


def test_a_report_fits_a_phone_a_desk_and_paper(page):
    assert page.viewport_size["width"] == PHONE
    assert page.locator("html").evaluate(OVERFLOW) == 0
    assert page.locator(".answer").bounding_box()["y"] < 300
    pictures = page.locator("figure img").evaluate_all("all => all.map(img => img.naturalWidth && img.width)")
    assert pictures
    assert min(pictures) == PHONE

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


def test_a_phone_shows_the_main_columns_of_the_calls(tmp_path, visit):
    findings = call.run(call.Request(["bundled:tumor_normal"], tumors=["LIB-02240e4"])).findings
    (file := tmp_path / "report.html").write_text(report.page(findings, {}), encoding="utf-8")
    table = visit(file.as_uri()).locator(".scroll").first
    box, depth = table.bounding_box(), table.get_by_text("depth", exact=True).bounding_box()
    assert depth["x"] + depth["width"] <= box["x"] + box["width"]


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
