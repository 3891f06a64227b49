import gzip
import logging
import re
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibayes.data import tables, text
from calibayes.errors import InputError

CLEAN = "group,value\nbât,1.5\nbât,1234.25\nb c,0.125\n"


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": "group;value\nbât;1,5\nbât;1234,25\nb c;0,125\n",
    "grouped": "group;value\nbât;1,5\nbât;1.234,25\nb c;0,125\n",
    "spaced digits": "group;value\nbât;1,5 €\nbât;1\u00a0234,25 €\nb c;0,125 €\n",
    "quoted thousands": 'group,value\nbât,$1.5\nbât,"$1,234.25"\nb c,$0.125\n',
    "quoted commas": 'group,value\nbât,"1,5"\nbât,"1234,25"\nb c,"0,125"\n',
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and commas": CLEAN.replace(",", "\t").replace(".", ","),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "decomposed accents": CLEAN.replace("â", "a\u0302", 1),
    "old mac": CLEAN.replace("\n", "\r"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "title": "Losses, by cover\nSource: us; 2024\n\n" + CLEAN,
    "padded title": "Losses 2024,\n,\n" + CLEAN,
    "units": CLEAN.replace("value\n", "value\n,(m2)\n"),
    "no units": CLEAN.replace("value\n", "value\n-,-\n"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
    "header spelling": CLEAN.replace("group,value", " GROUP , Value "),
    "padding": CLEAN.replace(",", " , "),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "index": ",group,value\n0,bât,1.5\n1,bât,1234.25\n2,b c,0.125",
    "r row names": "group\tvalue\n1\tbât\t1.5\n2\tbât\t1234.25\n3\tb c\t0.125",
}


@pytest.mark.parametrize("expect", [(), ("group", "value", "censored")])
@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(read, form, expect):
    table = read(SAVED_AS[form], expect=expect)
    assert table.labels("group").tolist() == ["bât", "bât", "b c"]
    assert table.numbers("value").tolist() == [1.5, 1234.25, 0.125]


@pytest.mark.parametrize(
    "content",
    ["x\n5,5\n-0,25\n3\n", "A title, with a comma\nx\n5.5\n−0.25\n3\n", "5.5\n-0.25\n3\n", "5,5\n-0,25\n3\n"],
)
def test_one_column(read, content):
    table = read(content)
    assert table.numbers(table.columns[0]).tolist() == [5.5, -0.25, 3]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("group,value\n", "no rows"),
        ("a,1.5\nb,2.5\n", "no header"),
        ("group,value\na,1\n\na,x\n", "row 4, column 'value': 'x' is not a number"),
        ("value\n<0.01\n0.5\n", "row 2.*'<0.01' is not a number"),
        ("group,value\na,1\na,\na,NA\n", "row 3.*blank or missing.*2 rows"),
        ("group,value\na,1,5\na,2,5\n", "row 2: it has more cells"),
        ("group,value\n" + "a,1\n" * 400 + "a,2,5\n", "row 402: it has more cells"),
        ('group,value\na,"1,234"\na,"12,500"\n', "--decimal"),
        ("group;value\na;1.234\na;12.500\n", "--decimal"),
        ("group;value\na;1,5\na;2,5\na;2.5\n", "row 4.*decimal mark"),
        ("group,value\na,$1\na,€2\n", "mixes the currencies"),
        ("group,value,value\na,1,2\n", "2 columns called"),
        ("group,value\na,1\na,inf\n", "row 3.*not a finite number"),
        ("group,valeu\na,1\n", "Did you mean 'valeu'"),
        ("group,value\nname,kg\na,1\na,2\n", "row 2.*'kg'.*row of units"),
        ("group,value\n,(12)\na,1\n", "row 2.*is not a number"),
        ("value,group\n1,a\n2,a\n3,Total\n", "row 4: 'Total' looks like a summary"),
        ("group,value\na,1\na,2\nTotal,3\n", "row 4: 'Total' looks like a summary"),
        ('group,value\na,1\n"a,2\na,3\n', "quotation mark"),
        (b"PK\x03\x04\0\0", "not a text file"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, expect=["group", "value"]).numbers("value")


@pytest.mark.parametrize("first", ["a,#DIV/0!", "a,about 0.5", "b,failed", "a,ND", "a,<LOD"])
def test_a_spoilt_first_row_is_not_taken_for_the_header(read, first):
    with pytest.raises(InputError, match=r"row 2.*is not a number"):
        read(f"run,error\n{first}\nb,0.1\nc,0.2\n").numbers("error")


def test_a_row_of_units_is_reported_and_is_no_missing_value(read, caplog):
    with caplog.at_level(logging.INFO):
        assert read("gene,p\n,[-]\na,0.5\n").lines.tolist() == [3]
    assert "row 2 is taken for units" in caplog.text
    assert len(read("p\n-\n0.5\n", expect=["p"])) == len(read("gene,p\na,-\nb,0.5\n", expect=["p"])) == 2


def test_unnamed_row_numbers_are_not_a_column(read):
    assert read(",x\n1,0.5\n2,0.7\n").columns == ["x"]
    assert read(",x\n1,0.5\n7,0.7\n").columns == ["column 1", "x"]


def test_counts_settle_a_mark_that_would_leave_a_fraction(read):
    assert read('g,n\na,"12,488"\nb,7\n').numbers("n", counts=True).tolist() == [12_488, 7]


def test_formulas_give_their_results_and_are_never_blank(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [("g", "v", "w"), ("a", 1, 1), ("=b", "=1+1", "=2+2"), ("c", '=""', 3)]:
        book.active.append(row)
    book.save(tmp_path / "bare.xlsx")
    results = {'<c r="B3"><f>1+1</f><v>2</v></c>': "B3", '<c r="B4" t="str"><f>""</f><v></v></c>': "B4"}
    with ZipFile(tmp_path / "bare.xlsx") as bare, ZipFile(tmp_path / "t.xlsx", "w") as saved:
        for name in bare.namelist():
            content = bare.read(name).decode()
            for cell, place in results.items():
                content = re.sub(f'<c r="{place}".*?</c>', cell, content)
            saved.writestr(name, content)
    table = tables.read(tmp_path / "t.xlsx")
    assert table.labels("g").tolist() == ["a", "=b", "c"]
    np.testing.assert_equal(table.numbers("v", allow_blank=True), [1, 2, np.nan])
    with pytest.raises(InputError, match=r"row 3.*'=2\+2' is not a number"):
        table.numbers("w", allow_blank=True)


def test_an_open_decimal_mark_is_settled_by_an_option_and_never_by_another_column(read, caplog):
    assert read("g;v\na;1.234\n", decimal=",").numbers("v").tolist() == [1234]
    assert read("g;v\na;1.234\n", decimal=".").numbers("v").tolist() == [1.234]
    read("w\tv\n0.5\t1.234\n").numbers("v")
    read("w\tv\n0,5\t1.23\n").numbers("v")
    assert not caplog.text
    assert read("w\tv\n0,5\t1.234\n").numbers("v").tolist() == [1.234]
    assert "1.234 in the column 'v' is read as a decimal, though the file also has 0,5" in caplog.text


def test_labels_keep_their_spelling(read):
    assert read("g,v\n007,1\n7,2\n7.0,3\n").labels("g").tolist() == ["007", "7", "7.0"]
    assert read("g,v\nNA,1\nEU,2\n,3\n", expect=["g"]).labels("g", allow_blank=True).tolist() == [
        "NA",
        "EU",
        None,
    ]
    with pytest.raises(InputError, match=r"row 3.*only in case"):
        read("g,v\nfire,1\nFire,2\n").labels("g")


def test_many_columns_of_digits_keep_their_spelling(read):
    table = read(",".join("abcdefg") + "\n\n" + ",".join(f"0{n}" for n in range(7)) + "\n")
    assert [table.labels(name)[0] for name in "gabcdef"] == [f"0{n}" for n in (6, 0, 1, 2, 3, 4, 5)]


def test_flags(read):
    assert read("v,c\n1,TRUE\n2,no\n3,1\n").flags("c").tolist() == [True, False, True]
    for code in ("2", ""):
        with pytest.raises(InputError, match=r"row 3.*1 or 0"):
            read(f"v,c\n1,1\n2,{code}\n").flags("c")


def test_skipped_rows_are_reported(read, caplog):
    with caplog.at_level(logging.INFO, "calibayes"):
        read("Title\ng,v\na,1\n\na,2\n")
    assert "header is row 2" in caplog.text
    assert "blank rows skipped: 1" in caplog.text


def test_gzip_and_its_limit(read, monkeypatch):
    packed = gzip.compress((CLEAN + "a,1\n" * 1000).encode())
    assert len(read(packed, "t.CSV.GZ")) == 1003
    with pytest.raises(InputError, match="not a complete gzip"):
        read(packed[:-12], "t.csv.gz")
    monkeypatch.setattr(text, "MAX_TEXT_BYTES", 1000)
    with pytest.raises(InputError, match="limit"):
        read(packed, "t.csv.gz")


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.active.append(["Read me first"])
    for row in (["Losses"], [], ["Group", "Value"], ["a", 0.1], ["b", "1234.5"]):
        (book["data"] if "data" in book else book.create_sheet("data")).append(row)
    book.save(path)
    table = tables.read(path)
    assert table.numbers("value").tolist() == [0.1, 1234.5]
    assert table.lines.tolist() == [4, 5]

    book.copy_worksheet(book["data"])
    book.save(path)
    with pytest.raises(InputError, match="--sheet"):
        tables.read(path)
    assert len(tables.read(path, sheet="DATA")) == 2


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20),
    st.sampled_from(";\t"),
)
def test_any_floats_come_back_exactly_under_either_mark(tmp_path_factory, values, separator):
    values = [0.5, *values]
    for mark in ".,":
        path = tmp_path_factory.mktemp("floats") / "t.csv"
        path.write_text(
            f"g{separator}v\n" + "".join(f"a{separator}{x!r}\n".replace(".", mark) for x in values)
        )
        np.testing.assert_array_equal(tables.read(path).numbers("v"), values)
