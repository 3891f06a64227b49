"""A Sphinx extension that lets the site render on every core."""

from typing import Any


def setup(app: Any) -> dict[str, bool]:
    # The table of contents loads this extension, which does not say that it is safe in parallel.
    # It only numbers chapters, and ours have no numbers.
    if numbering := app.extensions.get("sphinx_multitoc_numbering"):
        numbering.parallel_read_safe = True
    return {"parallel_read_safe": True, "parallel_write_safe": True}
