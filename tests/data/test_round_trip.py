"""Any table, as common programs write it, is read back the same or refused. It never changes in silence."""

import csv
import io
import math
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from calibayes.data import tables
from calibayes.errors import InputError

PLAIN_NAMES = ["x", "y", "dose", "p", "value", "Gene", "höhe"]
AWKWARD_NAMES = ["24h", "5HT", "2020", "a b", "w, kg", "a;b", "n|m", 'size"']
PLAIN_LABELS = ["fire", "motor", "g1", "bât", "T", "p", "value", "007", "A-1"]
AWKWARD_LABELS = [
    "1,2",
    "1.234",
    "1 234",
    "b c",
    "a;b",
    "a|b",
    "a\tb",
    '"',
    '5" pipe',
    "it's",
    "a\nb",
    "a\\",
    None,
]
NUMBERS = st.sampled_from(
    [
        st.integers(-5, 2000).map(float),
        st.integers(100, 999).map(float),
        st.integers(1000, 999_999).map(lambda n: n / 1000),
        st.floats(-1e9, 1e9).map(lambda x: float(f"{x:.6g}")),
        st.integers(0, 99).map(lambda n: n / 10 or math.nan),
    ]
)


@st.composite
def frames(draw, awkward):
    names = draw(
        st.lists(st.sampled_from(PLAIN_NAMES + AWKWARD_NAMES * awkward), min_size=1, max_size=4, unique=True)
    )
    size = {"min_size": (rows := draw(st.integers(2, 8))), "max_size": rows}
    labels = st.sampled_from(PLAIN_LABELS + AWKWARD_LABELS * awkward)
    numeric = {draw(st.sampled_from(names))} | {name for name in names if draw(st.booleans())}
    # A row of nothing but blanks is skipped, so one column is complete.
    whole = draw(st.sampled_from(sorted(numeric)))
    frame = pd.DataFrame(
        {name: draw(st.lists(draw(NUMBERS) if name in numeric else labels, **size)) for name in names}
    )
    frame[whole] = frame[whole].fillna(1.5)
    return frame if awkward else frame.fillna(dict.fromkeys(numeric, 2.5))


def as_r(frame, sep, mark=".", escape='\\"', row_names=True, corner=False, quote=True):
    """The text of R's write.table, which the last test compares with R itself."""

    def cell(value):
        if pd.isna(value):
            return "NA"
        if isinstance(value, str):
            return '"' + value.replace('"', escape) + '"' if quote else value
        return f"{value:.15g}".replace(".", mark)

    rows = [[""] * corner + list(frame.columns)]
    rows += [[str(n)] * row_names + list(row) for n, row in enumerate(frame.itertuples(index=False), 1)]
    return "".join(sep.join(map(cell, row)) + "\n" for row in rows)


def as_spreadsheet(frame, sep, mark):
    text = io.StringIO()
    shown = frame.map(lambda x: f"{x:.15g}".replace(".", mark) if isinstance(x, float) else x, "ignore")
    csv.writer(text, delimiter=sep).writerows([frame.columns, *shown.astype(object).fillna("").to_numpy()])
    return "\ufeff" + text.getvalue()


def as_workbook(frame):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([frame.columns, *frame.to_numpy(dtype=object)]):
            sheet.write_row(number, 0, [None if pd.isna(cell) else cell for cell in row])
    return stream.getvalue()


def aligned(frame, **options):
    # Such a tool has no way to write a line break or a tab, and pandas would spell them out.
    return frame.fillna(np.nan).to_string(float_format="{:.15g}".format, **options)


R = {
    "write.csv(d, f)": lambda frame: as_r(frame, ",", escape='""', corner=True),
    "write.csv2(d, f)": lambda frame: as_r(frame, ";", ",", escape='""', corner=True),
    "write.csv(d, f, row.names=FALSE)": lambda frame: as_r(frame, ",", escape='""', row_names=False),
    "write.csv2(d, f, row.names=FALSE)": lambda frame: as_r(frame, ";", ",", escape='""', row_names=False),
    "write.table(d, f)": lambda frame: as_r(frame, " "),
    "write.table(d, f, sep='\\t')": lambda frame: as_r(frame, "\t"),
    "write.table(d, f, sep=',')": lambda frame: as_r(frame, ","),
    "write.table(d, f, row.names=FALSE)": lambda frame: as_r(frame, " ", row_names=False),
}
QUOTING = R | {
    "pandas": lambda frame: frame.to_csv(),
    "pandas, no index": lambda frame: frame.to_csv(index=False),
    "pandas, tabs": lambda frame: frame.to_csv(sep="\t", index=False),
    "pandas, bars": lambda frame: frame.to_csv(sep="|", index=False),
    "pandas, spaces": lambda frame: frame.to_csv(sep=" ", index=False),
    "spreadsheet": lambda frame: as_spreadsheet(frame, ",", "."),
    "spreadsheet, decimal commas": lambda frame: as_spreadsheet(frame, ";", ","),
    "spreadsheet, tabs": lambda frame: as_spreadsheet(frame, "\t", ".").encode("utf-16-le"),
    "workbook": as_workbook,
}
BARE = {
    "write.table(d, f, quote=FALSE)": lambda frame: as_r(frame, " ", quote=False),
    "write.table(d, f, quote=FALSE, sep='\\t')": lambda frame: as_r(frame, "\t", quote=False),
    "aligned": lambda frame: aligned(frame, index=False),
    "aligned, with an index": aligned,
}
WRITERS = QUOTING | BARE


def read_back(folder, frame, writer, named):
    """Compare each column with what was written. Returns the refusal, if there is one."""
    content = WRITERS[writer](frame)
    path = folder / ("t.xlsx" if writer == "workbook" else "t.txt")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    try:
        table = tables.read(path, list(frame.columns) if named else [])
        for name, column in frame.items():
            if column.dtype.kind == "f":
                np.testing.assert_array_equal(table.numbers(name, allow_blank=True), column)
            else:
                labels = table.labels(name, allow_blank=True, exact=True)
                # Without quotes a missing label is a word, which is kept with a notice.
                labels = [None if writer in BARE and label in ("NA", "NaN") else label for label in labels]
                assert labels == [None if pd.isna(label) else label for label in column]
    except InputError as refusal:
        return str(refusal)


@pytest.mark.parametrize("writer", WRITERS)
@given(frame=frames(awkward=True), named=st.booleans())
def test_an_awkward_table_comes_back_the_same_or_is_refused(tmp_path_factory, writer, frame, named):
    if writer in BARE:
        # Without quotes, these have no spelling.
        frame = frame.replace({"a\nb": "ab", "a\tb": "ab"})
    if writer == "write.table(d, f, quote=FALSE)":
        frame = frame.rename(columns=lambda name: name.replace(" ", "."))
    read_back(tmp_path_factory.getbasetemp(), frame, writer, named)


@pytest.mark.parametrize("writer", WRITERS)
@settings(max_examples=15)
@given(frame=frames(awkward=False), named=st.booleans())
def test_a_plain_table_is_refused_only_for_a_doubtful_mark(tmp_path_factory, writer, frame, named):
    refusal = read_back(tmp_path_factory.getbasetemp(), frame, writer, named)
    lone_column_of_decimal_commas = frame.shape[1] == 1 and ("decimal commas" in writer or "csv2" in writer)
    assert refusal is None or (lone_column_of_decimal_commas and "--" in refusal)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_our_imitation_of_r_is_faithful(tmp_path):
    frame = pd.DataFrame({"a b": ['5" pipe', None, "NA", "a\\"], "x": [1.5, math.nan, -2, 1234.25]})
    calls = [call for call in WRITERS if call.startswith("write.")]
    columns = r"""`a b`=c('5" pipe', NA, "NA", "a\\"), x=c(1.5, NA, -2, 1234.25)"""
    script = f"d <- data.frame({columns}, check.names=FALSE)\n"
    (tmp_path / "s.R").write_text(script + "".join(f"f <- '{n}'; {call}\n" for n, call in enumerate(calls)))
    subprocess.run(["Rscript", "s.R"], cwd=tmp_path, check=True)
    for number, call in enumerate(calls):
        assert (tmp_path / str(number)).read_text() == WRITERS[call](frame)
