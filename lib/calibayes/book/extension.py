"""What the site needs of Sphinx: rendering on every core, and a search that knows a q-value from a value."""

import re
from typing import Any

from sphinx.search.en import SearchEnglish


class _Search(SearchEnglish):
    """Keeps a single letter with the word that it is hyphenated to."""

    js_splitter_code = r"""
var splitQuery = (query) => query.match(/\b[a-zA-Z]-[a-zA-Z]{2,}|[\p{Letter}\p{Number}_]+/gu) ?? [];
"""

    def split(self, input: str) -> list[str]:
        return re.findall(r"\b[a-zA-Z]-[a-zA-Z]{2,}|\w+", input)


def setup(app: Any) -> dict[str, bool]:
    app.add_search_language(_Search)
    # The table of contents loads this extension, which does not say that it is safe in parallel.
    # It only numbers chapters, and ours have no numbers.
    if numbering := app.extensions.get("sphinx_multitoc_numbering"):
        numbering.parallel_read_safe = True
    return {"parallel_read_safe": True, "parallel_write_safe": True}
