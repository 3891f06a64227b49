"""Ordinary files whose layout could be mistaken."""

import logging
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from calibayes.data import tables
from calibayes.errors import InputError


def sheet(path, *rows):
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet()
        for number, row in enumerate(rows):
            page.write_row(number, 0, row)
    return path


@pytest.mark.parametrize(
    "content",
    [
        'err,batch\n1.971,1\n-7.752,"1,2"\n',
        "err\tbatch\n1.971\t1\n-7.752\t1,2\n",
        "err batch\n1.971 1\n-7.752 1,2\n",
        "  batch     err  \n      1   1.971  \n    1,2  -7.752  \n",
        "batch\t\terr\nlong_name\t1.971\nb \t\t -7.752\n",
        "       err\nab   1.971\ncd  -7.752\n",
        'err\tnote\n1.971\t"\n-7.752\t"\n',
        'note,err\n",1.971\n",-7.752\n',
        "gene,err,24h\na,1.971,3\nb,-7.752,4\n",
        "err,note\n1.971,first\n-7.752,3\n",
        "err,5HT\n1.971,3\n-7.752,4\n",
        "err,2020\n1.971,3\n-7.752,4\n",
        "Instrument,5\nDate,2024-01-01\nrun,err\n1,1.971\n2,-7.752\n",
        "id\terr\tnote\nRat 1\t1.971\nRat 2\t-7.752\n",
        "id,err,note\nRat a,1.971\nRat b,-7.752\n",
        "# err,w\n1.971,1\n-7.752,2\n",
        "# w err\n    1.0000     1.9710\n    2.0000    -7.7520\n",
        "# run err\n1 1.971\n2 -7.752\n",
        "genes,err\nA;B,1.971\nC;D,-7.752\n",
        'note,err\n"12 High St,\nLondon",1.971\nb,-7.752\n',
    ],
)
def test_the_other_columns_do_not_matter(read, content):
    assert read(content, expect=["err"]).numbers("err").tolist() == [1.971, -7.752]


@pytest.mark.parametrize(
    "content", ['"x"\n"1" 295.6\n"2" 534\n', "x\n1 295.6\n2 534\n", '"x"\n"3" 295.6\n"7" 534\n']
)
def test_row_names_do_not_join_the_value(read, content, caplog):
    with caplog.at_level(logging.INFO):
        assert read(content).numbers("x").tolist() == [295.6, 534]
    assert "first cell is taken as its name" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x\n3 295.6\n17 534\n", "row 2: '3 295.6' could be one number"),
        ("x\n" + "".join(f"{n},5\n" for n in range(1, 11)), "row 2: '1,5' could be one number"),
        ("id,x\na,1\nb,2\n\nid,x,y,z\nc,3,1,1\nd,4,1,1\n", "row 5: it has more cells"),
        ("1 295.6\n2 534\n", "row 1: '1 295.6' could be one number"),
        ('id,x\n"a",1,234\n"b",2,345\n', "row 2: it has more cells"),
        ("id,x\n1,0,5\n2,0,25\n", "row 2: it has more cells"),
        ("g x\nNew York 5\nLos Angeles 7\n", "row 2: it has more cells"),
        ("g w x\na 1 5\nb 2 6\nc 7\n", "row 4: it has fewer cells"),
        ("   x  body mass\n0  5          1\n1  6          2\n", "row 1: the names do not line up"),
        ('x\tnote\n1\t"big\n2\tok\n3\t5"\n4\tok\n', "row 2: a cell in quotes holds further rows"),
        ("city    x    body mass\nSite 1  1.5  7\nSite 2  2.5  8\n", "row 1: the names do not line up"),
        (
            "  city   x body mass\nSite 1 1.5         7\nSite 2 2.5         8\n",
            "row 1: the names do not line up",
        ),
        ('"g" "x"\n"1" "a\\" 1\n"2" "5\\" pipe" 2\n', "backslash"),
        ("x;w\n1,5;1;7\n2,5;2;7\n", "row 2: it has more cells"),
        ("g,x\na,1\nb,2\n\ng,x,w\na,3,1\nb,4,1\nc,5,1\n", "row 5: it has more cells"),
        ("Claim x\n1 200\n3 450\n", "row 2: '1 200' could be one number"),
        ("id;x\na;1,5;0,1\nb;2,5;0,2\n", "row 2: it has more cells"),
        ("id,x\na,1.5\nb,2.5\n\nMean,2\nSD,0.7\n", "row 5: 'Mean' looks like a summary"),
        ("id,y\na,1\nb,2\nc,3\n\nstatistic,x\nsd,0.7\n", "more rows of numbers above row 6"),
        ("0\n1.5\n-3.0\n", "--header"),
        ("1,2020\n5,6.5\n7,8.5\n", "--header"),
    ],
)
def test_a_doubtful_layout_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, expect=["x"]).numbers("x")


def test_grouped_digits_under_a_name_of_two_words(read):
    assert read("my value\n1 234,5\n12,5\n3 000\n").numbers("my value").tolist() == [1234.5, 12.5, 3000]


def test_a_setting_in_the_title_is_no_row_of_data(read):
    assert read("Bath,21.5\na,b,c,d\n1,2,3,4\n5,6,7,8\n9,8,7,6\n").columns == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    "title", ["Table 1. Results of the trial\n", "# made by us\n", "My data, by cover\n\n"]
)
@pytest.mark.parametrize("table", ["g x\na 1.5\nb 2\n", '"x"\n"1" 1.5\n"2" 2\n', ",x\n0,1.5\n1,2\n"])
def test_a_title_may_have_more_words_than_the_header(read, title, table):
    assert read(title + table).numbers("x").tolist() == [1.5, 2]


@pytest.mark.parametrize("name", ["2020", "24h"])
@pytest.mark.parametrize("table", ['"{}"\n"1" 938.2\n"2" 904\n', ",{}\n0,938.2\n1,904\n", "{}\n938.2\n904\n"])
def test_a_requested_name_may_look_like_a_number(read, name, table):
    assert read(table.format(name), expect=[name]).numbers(name).tolist() == [938.2, 904]


def test_a_label_may_spell_its_columns_name(read):
    assert read("Trial\ntreatment,y\ncontrol,1\ntreatment,2\n").columns == ["treatment", "y"]


def test_a_few_decimals_may_count_up(read):
    assert read("x\n1,5\n2,25\n3,1\n").numbers("x").tolist() == [1.5, 2.25, 3.1]


def test_a_setting_may_have_a_requested_name(read):
    assert read("Group,Control\n\nid,value\na,1\nb,2\n", expect=["group", "value"]).columns == ["id", "value"]


def test_short_rows_are_not_decimal_commas(read):
    assert read("a,b,note\n1,2\n3,4\n5\n").numbers("a").tolist() == [1, 3, 5]
    assert read("w, kg\n1,2\n3\n", expect=["w, kg"]).numbers("w, kg").tolist() == [1.2, 3]


def test_options_settle_the_rest(read):
    assert read("x\n3 295.6\n17 534\n", sep="tab").numbers("x").tolist() == [3295.6, 17534]
    assert read("x\n3 295.6\n17 534\n", sep="space").numbers("x").tolist() == [295.6, 534]
    assert read("g:x\na:1\n", sep=":").numbers("x").tolist() == [1]
    assert read("T\n2019,2020\n5,6.5\n", header=2).numbers("2020").tolist() == [6.5]
    assert read("a,1.5\nb,2.5\n", header=0).numbers("column 2").tolist() == [1.5, 2.5]
    with pytest.raises(InputError, match="one character"):
        read("x\n1\n", sep="::")
    with pytest.raises(InputError, match="no rows"):
        read("x\n1\n", header=9)


@pytest.mark.parametrize("first", ["T,0.5", "T,", "p,NA"])
def test_a_label_that_spells_a_requested_name_is_no_header(read, first):
    assert len(read(f"gene,score\n{first}\nb,0.1\nz,0.2\nc,1\n", expect=["t", "p", "z"])) == 4


def test_a_bare_na_is_missing_where_the_file_shows_that(read, caplog):
    def labels(content):
        return read(content, expect=["y"]).labels("arm", allow_blank=True).tolist()

    assert labels('"y","arm"\n1,NA\n2,"NA"\n3,"EU"\n') == [None, "NA", "EU"]
    assert labels("y,arm\n1,NA\n2,7\n") == [None, "7"]
    assert not caplog.text
    with caplog.at_level(logging.INFO):
        assert labels("y,arm\n1,NA\n2,EU\n") == ["NA", "EU"]
    assert "NA in the column 'arm' is taken as a label" in caplog.text


def test_thousands_of_columns(read):
    frame = pd.DataFrame(np.random.default_rng(0).random((3, 7000))).add_prefix("c")
    np.testing.assert_array_equal(read(frame.to_csv(index=False)).numbers("c6999"), frame["c6999"])


def test_too_many_cells_are_refused_before_they_are_parsed(read):
    with pytest.raises(InputError, match="600,000 rows of 1,000 cells"):
        read(",".join(f"c{n}" for n in range(1000)) + "\n" + "1,2\n" * 600_000)


def test_dates(read, tmp_path):
    table = read("day,y\n2024-03-01,1\nNA,2\n2024-03-02T01:30+01:00,3\n")
    assert (table.is_date("day"), table.is_date("y"), table.is_numeric("day")) == (True, False, False)
    expected = np.array(["2024-03-01", "NaT", "2024-03-02T00:30"], dtype="datetime64[us]")
    np.testing.assert_array_equal(table.dates("day", allow_blank=True), expected)
    for wrong in ("2024-02-30", "01/02/2024"):
        with pytest.raises(InputError, match=r"row 3.*not a date"):
            read(f"day,y\n2024-03-01,1\n{wrong},2\n").dates("day")
    pd.DataFrame({"day": expected, "y": 1}).to_excel(tmp_path / "t.xlsx", index=False)
    np.testing.assert_array_equal(tables.read(tmp_path / "t.xlsx").dates("day", allow_blank=True), expected)


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_workbooks_numbers_have_no_locale(tmp_path, decimal):
    path = sheet(tmp_path / "t.xlsx", ["err", "mixed", "batch"], [1.971, 1.234, 1], [-7.752, "2,5", "1,2"])
    table = tables.read(path, decimal=decimal)
    assert table.numbers("err").tolist() == [1.971, -7.752]
    assert table.numbers("mixed").tolist() == [1.234, 2.5]
    assert table.labels("batch").tolist() == ["1", "1,2"]


@pytest.mark.parametrize(("formula", "result"), [("=20*2", 0), ("=SUM(A2:A3)", 3)])
def test_a_placeholder_or_a_total_is_no_datum(tmp_path, formula, result):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        page = book.add_worksheet()
        page.write_column(0, 0, ["x", 1, 2])
        page.write_column(0, 1, ["y", 0, 2])
        page.write_formula(3, 0, formula, None, result)
        page.write_formula(3, 1, "=SUM(A2:A3)", None, 3)
    table = tables.read(path)
    assert table.numbers("y").tolist() == [0, 2, 3]
    with pytest.raises(InputError, match=f"row 4.*{re.escape(formula)}"):
        table.numbers("x")


def test_faulty_workbooks(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet()
        page.write_column(0, 0, ["x", 1, 2])
        page.write_formula(3, 0, "=1/0", None, "#DIV/0!")
    with pytest.raises(InputError, match=r"row 4.*'#DIV/0!' is not a number"):
        tables.read(path).numbers("x", allow_blank=True)
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet()
        page.write_column(0, 0, ["x", 1, 2])
        page.write(20_000, 6000, "stray")
    with pytest.raises(InputError, match="stray cell"):
        tables.read(path)
    path.write_text("x\n1\n")
    with pytest.raises(InputError, match="not a readable xlsx"):
        tables.read(path)


@pytest.mark.parametrize("name", ["-", *["/dev/stdin"] * (sys.platform != "win32")])
def test_a_pipe_is_read(name, tmp_path):
    (out := tmp_path / "o.csv").write_text("earlier")
    command = [sys.executable, "-m", "calibayes", "fdr", name, "--sep", ":", "--header", "2", "--out", out]
    subprocess.run(command, input="Title\ng:p\na:0.01\nb:0.5\n", text=True, check=True, capture_output=True)
    assert pd.read_csv(out)["p"].tolist() == [0.01, 0.5]
