import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urljoin, urlsplit

import nbclient
import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from calibayes.book import sources
from calibayes.book.record import recorded
from calibayes.plots import style

pytestmark = pytest.mark.site

PAGES = ["index", *sources.pages()]
PARTS = sorted({sources.part_of(chapter) for chapter in sources.chapters()})

# MathJax marks bad TeX as an error node, and draws an unknown command in red.
TEX_FAULTS = """[...document.querySelectorAll(
    'mjx-merror, [data-mml-node=merror], mjx-container [fill=red], .math:not(:has(mjx-container))'
)].map(node => node.closest('.math')?.textContent)"""
PROSE = """() => {
    const article = document.querySelector('article').cloneNode(true);
    article.querySelectorAll('pre, code, .sig, .math, .calibayes').forEach(node => node.remove());
    return article.textContent;
}"""


@cache
def soup(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@cache
def anchors(path):
    return {tag["id"] for tag in soup(path).select("[id]")}


@pytest.mark.parametrize("name", PAGES)
def test_page_on_a_phone(site, visit, name):
    page = visit((site / f"{name}.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
    assert page.evaluate(TEX_FAULTS) == []
    assert re.findall(r".{0,30}(?:\{\{|\$|\\[a-z]{3}|\*\*|np\.float).{0,30}", page.evaluate(PROSE)) == []
    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => i.src)") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert (
        page.evaluate("(a => a.scrollWidth - a.clientWidth)(document.querySelector('.bd-article-container'))")
        <= 1
    )


@pytest.mark.parametrize("name", PAGES)
def test_links(site, name):
    path = site / f"{name}.html"
    for link in soup(path).select("a[href]"):
        address = urlsplit(link["href"])
        if not address.scheme:
            assert not address.path.startswith("/")
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert target.is_file() and target.is_relative_to(site), link["href"]
            assert not address.fragment or unquote(address.fragment) in anchors(target), link["href"]


@pytest.mark.parametrize("chapter", sources.chapters())
def test_a_chapter_asks_answers_and_can_be_rerun(site, chapter):
    article = soup(site / "notebooks" / f"{chapter}.html").article
    for words in ("Question", "Answer", f"calibayes run {chapter}"):
        assert words in article.text
    assert article.select("a[download][href$='.ipynb']")
    assert all(figure.figcaption.text for figure in article.select("figure"))
    assert [th.text for th in article.select(".data-table th") if re.search(r"_|log10", th.text)] == []
    assert len(article.select(".data-table a[download]")) >= bool(article.select(".explorer"))
    assert all(image.find_parent("figure") for image in article.select("img"))


@pytest.mark.parametrize("part", PARTS)
def test_each_part_has_exercises_and_a_figure_that_responds(site, visit, part):
    pages = sorted((site / "notebooks" / part).glob("*.html"))
    assert sum(len(soup(path).find_all("summary", string="Solution")) for path in pages) >= 3
    interactive = [path for path in pages if soup(path).select(".explorer")]
    assert interactive
    for path in interactive:
        for explorer in visit(path.as_uri()).locator(".explorer").all():
            for slider in explorer.locator("input:not([max='0'])").all():
                before = (
                    explorer.locator("img:visible").screenshot(),
                    explorer.locator(".controls").inner_text(),
                )
                slider.press("End")
                assert explorer.locator("img:visible").screenshot() != before[0]
                assert explorer.locator(".controls").inner_text() != before[1]


def test_the_scoreboard_filters_and_leads_to_the_evidence(site, visit):
    claims = pd.read_csv(site / "claims.csv")
    page = visit((site / "book" / "scoreboard.html").as_uri())
    rows = page.locator("#claims tbody tr:visible")
    expect(rows).to_have_count(len(claims))
    claim = claims.set_index("id").loc["pareto-theorem-3-1"]
    page.check(f"[value={claim.verdict}]")
    expect(rows).to_have_count(int((claims.verdict == claim.verdict).sum()))
    page.select_option("[name=paper]", claim.paper)
    expect(rows).to_have_count(int(((claims.verdict == claim.verdict) & (claims.paper == claim.paper)).sum()))
    page.check("[value=confirmed]")
    page.select_option("[name=basis]", "printed")
    chosen = claims.verdict.isin([claim.verdict, "confirmed"]) & (claims.basis == "printed")
    expect(rows).to_have_count(int((chosen & (claims.paper == claim.paper)).sum()))
    page.fill("[name=words]", claim.claim)
    rows.locator("a").click()
    expect(page.locator(".claim:target")).to_contain_text(claim.evidence)
    page.wait_for_load_state("networkidle")
    page.go_back()
    page.reload()
    expect(rows).to_have_count(1)
    expect(page.locator("[value=confirmed]")).to_be_checked()


def test_each_count_on_the_front_page_opens_that_many_claims(site, visit):
    links = soup(site / "index.html").select("a[href*='scoreboard.html?']")
    assert len(links) > 10
    for link in links[::3]:
        page = visit(f"{site.as_uri()}/{link['href']}")
        expect(page.locator("#claims tbody tr:visible")).to_have_count(int(link.text.split()[0]))


def test_the_front_page_reaches_the_evidence_in_one_click(site, visit):
    page = visit((site / "index.html").as_uri())
    for part in PARTS:
        assert page.locator(f"article a[href*='notebooks/{part}/'][href*='#']").count()
    page.get_by_role("link", name="Theorem 3.1").first.click()
    expect(page.locator(".claim:target")).to_contain_text("Theorem 3.1")
    page.wait_for_load_state("networkidle")
    expect(page.locator(".claim:target")).to_be_in_viewport()
    assert pd.read_csv(site / "claims.csv")["where"].str.contains("Theorem 3.1").any()


def test_a_notebook_is_saved_from_a_site_opened_as_a_file(site, visit):
    page = visit((site / "notebooks" / "pareto" / "model.html").as_uri())
    with page.expect_download() as saving:
        page.get_by_text("Download the notebook").click()
    assert saving.value.suggested_filename == "pareto-model.ipynb"
    assert nbformat.read(saving.value.path(), 4) == nbformat.read(site / "downloads/pareto-model.ipynb", 4)
    assert page.url.endswith("model.html")


def test_the_contents_drawer_closes_on_the_section_chosen(site, visit):
    page = visit((site / "notebooks" / "pareto" / "model.html").as_uri())
    page.locator(".secondary-toggle:visible").click()
    entry = page.locator("dialog a.nav-link:visible").last
    address = entry.get_attribute("href")
    entry.click()
    expect(page.locator("dialog a.nav-link:visible")).to_have_count(0)
    expect(page.locator(f"{address} > h2")).to_be_in_viewport()


def test_figures_keep_their_hues_in_the_dark_and_their_size_on_a_phone(site, visit):
    page = visit((site / "notebooks" / "pareto" / "coverage.html").as_uri())
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    image = page.locator("figure.plot img").first
    assert "invert" not in image.evaluate("image => getComputedStyle(image).filter")
    pixels_in_ten_points = image.bounding_box()["width"] / style.WIDTH * 10 / 72
    assert pixels_in_ten_points >= 10


@pytest.mark.parametrize("term", ["q-value", "p-value"])
def test_search_finds_a_hyphenated_term(site, visit, term):
    page = visit(f"{site.as_uri()}/search.html?q={term}")
    expect(page.locator(".search-summary")).to_contain_text("found")
    for link in page.locator("#search-results li a").all()[:3]:
        assert term in soup(site / urlsplit(link.get_attribute("href")).path).article.text.lower()


@pytest.fixture
def served(site):
    """The site below a URL prefix, on loopback."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.mark.parametrize("from_file", [True, False])
def test_search(site, visit, served, from_file):
    page = visit(urljoin(site.as_uri() + "/" if from_file else served, "index.html"))
    page.keyboard.press("Control+k")
    page.locator("input[name=q]:visible").fill("Cavendish")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html*")
    expect(page.locator("#search-results a[href*='errorfn/in_practice']").first).to_be_visible()
    page.wait_for_load_state("networkidle")


def test_a_downloaded_notebook_runs_from_any_folder(site, tmp_path):
    def verdicts():
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        return [claim["verdict"] for output in outputs if (claim := recorded(output, "claim"))]

    notebook = nbformat.read(site / "downloads" / "pareto-in_practice.ipynb", 4)
    published = verdicts()
    # Playwright holds this thread's event loop.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(nbclient.execute, notebook, cwd=str(tmp_path)).result()
    assert published
    assert verdicts() == published


def test_no_page_names_the_machine_that_built_it(site):
    home = str(sources.root())
    texts = [path for pattern in ("*.html", "*.ipynb", "*.csv") for path in site.rglob(pattern)]
    assert [path.name for path in texts if home in path.read_text(encoding="utf-8")] == []
