import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from calibayes.analysis.findings import Findings
from calibayes.data import tables
from calibayes.data.output import write_table
from calibayes.errors import InputError
from calibayes.files import replacing

FRAME = pd.DataFrame(
    {"=name": ["=1+1", "@x", "-5", "plain", None], "value": [-1.5, 0.1, np.inf, np.nan, 2.0]}
)


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "T.CSV.GZ"])
def test_formulas_stay_text_in_delimited_files(tmp_path, name):
    write_table(FRAME, tmp_path / name)
    back = pd.read_csv(tmp_path / name, sep="\t" if "tsv" in name else ",")
    assert back["'=name"][:4].tolist() == ["'=1+1", "'@x", "-5", "plain"]
    np.testing.assert_array_equal(back["value"], FRAME["value"])


def test_formulas_stay_text_in_a_workbook(tmp_path):
    write_table(FRAME, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [(sheet[cell].value, sheet[cell].data_type) for cell in ("A1", "A2", "B2")] == [
        ("=name", "s"),
        ("=1+1", "s"),
        (-1.5, "n"),
    ]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx"])
@pytest.mark.parametrize(
    "label", ["a\r=1+1", "a\n=1+1", "<r>x</r>", "{=1+1}", "http://x", "a\x01b", "_x0041_"]
)
def test_a_label_stays_whole_in_one_cell(tmp_path, name, label):
    write_table(pd.DataFrame({"gene": [label, "b"], "z": [0.5, 2.0]}), tmp_path / name)
    table = tables.read(tmp_path / name, ["z"])
    assert (table.labels("gene").tolist(), table.numbers("z").tolist()) == ([label, "b"], [0.5, 2])


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "t.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("t.csv", "old")]


@pytest.mark.parametrize(("name", "message"), [("t.pdf", "format"), ("nowhere/t.csv", "does not exist")])
def test_bad_targets(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(FRAME, tmp_path / name)


def test_json_is_made_in_pieces_of_bounded_size():
    rows = pd.DataFrame({"n": np.arange(100_001), "day": pd.Timestamp("2024-03-01")})
    pieces = list(Findings("Title", {}, {"none": rows[:0]}, [], rows).json_pieces())
    assert max(map(len, pieces)) < sum(map(len, pieces)) / 4
    content = json.loads("".join(pieces))
    assert content["rows"] == [{"n": n, "day": "2024-03-01"} for n in range(100_001)]
    assert content["none"] == []


def test_findings_are_strict_json_and_harmless_text():
    findings = Findings(
        "Title", {"size": np.int64(3), "bound": np.inf, "label": "\x1b[2J"}, {"t": FRAME}, [], FRAME
    )
    content = json.loads("".join(findings.json_pieces()), parse_constant=pytest.fail)
    assert (content["size"], content["bound"]) == (3, None)
    assert [row["value"] for row in content["rows"]] == [-1.5, 0.1, None, None, 2.0]
    assert "\x1b" not in findings.to_text()


def test_a_table_written_in_pieces_is_what_pandas_writes_at_once(tmp_path):
    generator, rows = np.random.default_rng(1), 120_001
    values = generator.normal(size=rows) * 10.0 ** generator.integers(-30, 30, rows)
    frame = pd.DataFrame({"code": (-np.arange(rows)).astype(str), "value": values, "large": values > 1})
    frame.loc[::7, "value"] = np.nan
    expected = frame.to_csv(index=False, lineterminator="\n")
    frame.loc[rows - 1, "code"] = "-1+1"
    write_table(frame, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text("utf-8") == expected.replace(f"\n-{rows - 1},", "\n'-1+1,")
    assert frame["value"].dtype == float
