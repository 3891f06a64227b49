import json

import numpy as np
import pandas as pd
import pytest

from calibayes.book.compare import Run, compare
from calibayes.errors import InputError


def study(seed, shift=0.0, verdict="confirmed", exact=0.5):
    """Coverages near 95%, rare events, and means of only thirty skewed values."""
    generator = np.random.default_rng(seed)
    shares = {"covered": 0.95 + shift * (np.arange(60) == 7), "rare": np.full(60, 0.002)}
    table = pd.DataFrame({"n": np.arange(60), "exact": exact, "example": generator.random(60)})
    for name, chance in shares.items():
        share = generator.binomial(2000, chance) / 2000
        table[name], table[f"{name}_se"] = share, np.sqrt(share * (1 - share) / 2000)
    widths = generator.exponential(size=(60, 30))
    table["width"], table["width_se"] = widths.mean(axis=1), widths.std(axis=1, ddof=1) / np.sqrt(30)
    chapter = {"parameters": {"seed": seed}, "claims": ["a"], "tables": {"study": ["example"]}}
    return Run({"study": table}, {"a": verdict}, {"demo/study": chapter})


def test_another_seed_passes_99_times_in_100():
    alarms = sum(bool(compare(study(2 * i), study(2 * i + 1)).differences) for i in range(300))
    assert alarms <= 3


def test_a_real_shift_is_found_in_its_cell():
    ((table, (line,)),) = compare(study(1), study(2, shift=-0.06)).differences.items()
    assert table == "Table study" and line.startswith("covered at row 9, n 7")


def test_exact_figures_and_verdicts_may_not_move():
    assert len(compare(study(1), study(2, exact=0.50001)).differences["Table study"]) == 60
    assert compare(study(1), study(2, verdict="inconclusive")).differences == {
        "Verdicts": ["a: confirmed, now inconclusive"]
    }


def test_single_draws_are_compared_when_the_parameters_are_the_same():
    changed = study(1)
    changed.tables["study"].loc[0, "example"] += 1
    assert compare(study(1), changed).differences
    assert "Not compared" in str(compare(study(1), study(2)))


def test_a_lost_table_row_or_column_is_a_difference():
    for change in (lambda table: table.head(5), lambda table: table.drop(columns="exact")):
        other = study(1)
        other.tables["study"] = change(other.tables["study"])
        assert compare(study(1), other).differences
    other.tables.clear()
    assert compare(study(1), other).differences == {"Table study": ["only the old run has it"]}


def test_one_chapter_is_held_against_a_book_but_not_against_nothing():
    book = study(1)
    book.verdicts["b"] = "refuted"
    book.chapters["demo/other"] = {"parameters": {}, "claims": ["b"], "tables": {}}
    assert not compare(book, study(2)).differences
    with pytest.raises(InputError, match="in common"):
        compare(study(1), Run({}, {"b": "refuted"}, {}))


def test_the_command(calibayes, tmp_path):
    for name, run in {"old": study(1), "seed": study(2), "shift": study(3, shift=-0.1)}.items():
        (tmp_path / name / "tables").mkdir(parents=True)
        run.tables["study"].to_csv(tmp_path / name / "tables" / "study.csv", index=False)
        (tmp_path / name / "claims.csv").write_text("id,verdict\na,confirmed\n")
        (tmp_path / name / "run.json").write_text(json.dumps(run.chapters))
    assert calibayes("compare", "old", "seed").stdout.startswith("Reproduced")
    assert "standard errors)" in calibayes("compare", "old", "shift", fails=True).stdout
    assert "no claims.csv" in calibayes("compare", "old", "nowhere", fails=True).stderr
