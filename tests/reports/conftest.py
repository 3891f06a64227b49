from functools import cache

import numpy as np
import pandas as pd
import pytest

from calibayes import audit, mutations
from calibayes.analysis import call, errorfn, fdr, lomax, regress
from calibayes.analysis.audit import findings_of
from calibayes.analysis.findings import Findings, Plot
from calibayes.display import Span
from calibayes.plots.style import subplots
from calibayes.results import Caution

LONG = "Commercial property, north-eastern region "
TOOLS = {"lomax": lomax, "errorfn": errorfn, "regress": regress, "fdr": fdr, "call": call}


@pytest.fixture(scope="session")
def analyse(tmp_path_factory):
    """The findings of a command on these columns, or on this text of a file."""

    def run(tool, content, **options):
        file = tmp_path_factory.mktemp(tool) / "input.csv"
        text = content if isinstance(content, str) else pd.DataFrame(content).to_csv(index=False)
        file.write_text(text, encoding="utf-8")
        found = TOOLS[tool].run(TOOLS[tool].Request([str(file)] if tool == "call" else str(file), **options))
        return getattr(found, "findings", found)

    return run


@pytest.fixture(scope="session")
def awkward_findings(analyse):
    """Each command's findings with long labels, extreme units and hundreds of results."""

    @cache
    def run(tool):
        rng = np.random.default_rng(0)
        group, noise, x = rng.choice([LONG + "A", LONG + "B"], 700), rng.standard_normal(700), rng.random(700)
        if tool == "lomax":
            values = 1e6 * np.where(group == LONG + "A", rng.pareto(1.5, 700), x)
            return analyse(tool, {"group": group, "value": values}, exceed=[25e9])
        if tool == "errorfn":
            return analyse(tool, {LONG: 1000.025 + 4e-4 * (noise + np.linspace(0, 2, 700))}, centre=1000.025)
        if tool == "regress":
            responses = {
                LONG + "cost": 1e-9 * (np.sin(6 * x) + noise),
                LONG + "size": 1000 + noise[::-1] / 1e3,
            }
            columns = responses | {LONG: 1e9 * x, "g": group}
            return analyse(tool, columns, responses=list(responses), smooth=[LONG], linear=["g"])
        if tool == "fdr":
            scores = np.r_[rng.standard_normal(6000), 6 + noise]
            return analyse(tool, {"gene": [f"{LONG}{n}" for n in range(6700)], "z": scores})
        if tool == "call":
            counts = mutations.simulate_counts(3000, 700, 0.05, rng=1).counts
            return analyse(
                tool, counts.assign(chrom="chrUn_KI270302v1_decoy", pos=counts["pos"] + 200_000_000)
            )
        methods = {f"{LONG}{n}": lambda x, level, n=n: (x - n, x + n) for n in range(1, 6)}
        grid = {"unit": [1e-9, 1e9]}
        study = audit.coverage(lambda rng, unit: (rng.normal(), 0), methods, grid, replications=200, rng=1)
        return findings_of({"study": study}, "Audit")

    return run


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
