import numpy as np
import pandas as pd
import pytest

from calibayes.analysis.findings import Findings, Plot
from calibayes.display import Span
from calibayes.plots.style import subplots
from calibayes.results import Caution


@pytest.fixture
def awkward():
    """Findings with long and hostile labels, huge and tiny units, many columns and hundreds of rows."""
    rng = np.random.default_rng(0)
    labels = ["Commercial property, north-east region", "x" * 70, "=1+1", "<script>alert(1)</script>", "火災"]
    size = rng.lognormal(size=700) * 10.0 ** rng.choice([-9, 0, 9], 700)
    rows = pd.DataFrame({"group": labels * 140, "estimate": size, "lower": size * 0.8, "upper": size * 1.3})
    rows = rows.assign(**{f"control_depth_{n}": rng.integers(10**5, size=700) for n in range(7)}, fdr=size)

    def plot(name):
        def draw():
            figure, axes = subplots()
            axes.set_title("火災 𓀀")
            return figure

        return Plot(draw, f"The {name} figure.", "Empty axes.")

    return Findings(
        f"A title about {labels[1]}",
        {"centre": 1000.025, "mean": 1000.0251312345678, "mean_interval": Span(1000.02498, 1000.02528)},
        {"calls": rows, "few": rows.iloc[:3, :4], "outliers": rows[:0]},
        ["An ordinary remark.", Caution(f"Do not rely on {labels[3]} or {labels[1]}.")],
        rows,
        answer=f"The answer for {labels[1]}.",
        plots=[plot("main"), plot("second")],
        definitions={"Local fdr": "Its meaning."},
        labels={"fdr": "local fdr"},
    )
