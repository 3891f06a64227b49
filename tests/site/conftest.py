"""Fixtures for the tests of the built site: `_build/html`, or the folder named by CALIBAYES_SITE."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def site():
    folder = Path(os.environ.get("CALIBAYES_SITE", "_build/html")).resolve()
    assert (folder / "index.html").exists(), "Build the book first: make test-site does."
    return folder


@pytest.fixture(scope="session")
def browser():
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
