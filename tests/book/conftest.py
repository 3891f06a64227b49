import shutil

import pytest

from calibayes.book import sources

TOC = """
format: jb-book
root: index
chapters:
  - file: book/scoreboard
  - file: notebooks/demo/coin
  - file: notebooks/demo/algebra
  - file: notebooks/demo/differences
"""

LEDGER = """
paper: Somebody (2000)
chapters:
  coin:
    - {id: demo-fair, where: Table 1, claim: The coin is fair., verdict: confirmed}
  algebra:
    - {id: demo-square, where: Equation 2, claim: "2 < 1 & so on.", verdict: refuted}
"""

COIN = """# ---
# jupyter:
#   profiles:
#     quick: {replications: 500}
# ---

# %% [markdown]
# # A coin
#
# Heads came up {{ share }} of the time, near $1/2$.

# %% tags=["remove-cell"]
import pandas as pd

from calibayes import simulate
from calibayes.book import Chapter, Count, Probability, Seed
from calibayes.plots import style

chapter = Chapter("demo/coin")

# %% tags=["parameters"]
replications: Count = 2_000  # tosses
seed: Seed = 1
chances: list[Probability] = [0.5]

# %%
def toss(chance, count, generator):
    return {"heads": generator.random(count) < chance}

heads = simulate.summarize(toss, chances, replications, seed)[0]["heads"]
chapter.quote(share=f"{heads.mean:.2%}")
chapter.table(pd.DataFrame({"share": [heads.mean], "se": [heads.se]}), "Heads.", name="demo-coin")
fair = abs(heads.mean - 0.5) < simulate.tolerance() * heads.se
chapter.confirm("demo-fair", fair, f"{heads.mean} are heads.", decidable=replications >= 500)
figure, axes = style.subplots()
chapter.figure(figure, "Nothing yet.", "Empty axes.")
"""

ALGEBRA = """# %% [markdown]
# # Algebra
#
# The first paragraph.

# %%
from calibayes.book import Chapter

Chapter("demo/algebra").refute("demo-square", 2 > 1, "Two exceeds one.")
"""


class TinyBook:
    """A two-chapter book with the real book's settings, written as the first release's manual said."""

    def __init__(self, root):
        self.root = root
        real = sources.root()
        shutil.copytree(real / "book" / "_static", root / "book" / "_static")
        for name in ("_config.yml", "book/scoreboard.md"):
            shutil.copy(real / name, root / name)
        (root / "notebooks" / "demo").mkdir(parents=True)
        for name, text in {
            "_toc.yml": TOC,
            "book/index.md": "# Front\n\nHeads: {{ demo/coin.share }}.\n\n{{ scoreboard.summary }}\n",
            "notebooks/demo/claims.yml": LEDGER,
            "notebooks/demo/coin.py": COIN,
            "notebooks/demo/algebra.py": ALGEBRA,
        }.items():
            (root / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def book(tmp_path, monkeypatch):
    tiny = TinyBook(tmp_path / "sources")
    monkeypatch.setenv("CALIBAYES_SOURCES", str(tiny.root))
    return tiny
