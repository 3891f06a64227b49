import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def external_data():
    """The folder of real sequencing data with known truth, which may not be part of this project."""
    if not os.environ.get("CALIBAYES_DATA"):
        pytest.skip("CALIBAYES_DATA is not set (see book/manual/caller_accuracy.md)")
    return Path(os.environ["CALIBAYES_DATA"])


@pytest.fixture
def run_chapter(monkeypatch):
    """Execute a notebook in this process, where a test can plant faults, and return its variables."""
    from calibayes.book import parameters, sources
    from calibayes.display import html

    # No verdict depends on a picture, and drawing is most of a chapter's time.
    monkeypatch.setattr(html, "image", lambda *arguments: "")

    def run(chapter, profile="paper", **overrides):
        notebook = sources.read(chapter)
        values = parameters.resolve({chapter: notebook}, profile, [overrides])[chapter]
        variables = {"__name__": "__main__"}
        for cell in notebook.cells:
            if cell.cell_type == "code":
                exec(compile(cell.source, chapter, "exec"), variables)
                if "parameters" in sources.tags(cell):
                    variables |= values
        return variables

    return run


@pytest.fixture
def calibayes(tmp_path):
    """Run the real command in a scratch folder."""

    def run(*arguments, fails=False):
        command = [sys.executable, "-m", "calibayes", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert (done.returncode != 0) == fails, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    programs = map(
        shutil.which, (os.environ.get("CHROMIUM", "chromium"), "google-chrome", "chromium-browser")
    )
    program = next(filter(None, programs), None)
    assert program, "Install Chromium, or give its path in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open an address on a phone. The test fails on any console error, or request that leaves the site."""
    context = browser.new_context(viewport={"width": 390, "height": 844})
    page, faults, allowed = context.new_page(), [], []

    def guard(route):
        if route.request.url.startswith(tuple(allowed)):
            route.continue_()
        else:
            faults.append(f"request to {route.request.url}")
            route.abort()

    page.route("http*://**", guard)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("requestfailed", lambda request: faults.append(f"failed to load {request.url}"))

    def open_page(address):
        allowed.append(address.rpartition("/")[0])
        page.goto(address)
        page.evaluate("async () => { await window.MathJax?.startup?.promise }")
        return page

    yield open_page
    context.close()
    assert faults == []
