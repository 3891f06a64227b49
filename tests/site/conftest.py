"""Fixtures for the tests of the built site: `_build/html`, or the folder named by CALIBAYES_SITE."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def site():
    folder = Path(os.environ.get("CALIBAYES_SITE", "_build/html")).resolve()
    assert (folder / "index.html").exists(), "Build the book first: make test-site does."
    return folder
