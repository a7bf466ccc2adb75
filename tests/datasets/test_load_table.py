import ast
import csv
import datetime
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from lfd_aides.datasets import load_table
from lfd_aides.datasets._bundled import DATA
from lfd_aides.datasets.table import body
from lfd_aides.datasets.table.body import MOST_BYTES

NAN = np.nan
EXPECTED = pd.DataFrame(
    {"name": ["Zoë", "Bo", NAN], "rate": [1.5, NAN, -0.25], "income": [47000, 900, 1250000]}
)
CLEAN = "name,rate,income\nZoë,1.5,47000\nBo,,900\n,-0.25,1250000\n"
SEMICOLONS = "name;rate;income\nZoë;1,5;47000\nBo;;900\n;-0,25;1250000\n"
ROWS = [list(EXPECTED), ["Zoë", 1.5, 47000], ["Bo", None, 900], [None, -0.25, 1250000]]


def load(content, **keywords):
    content = content.encode() if isinstance(content, str) else content
    return load_table(io.BytesIO(content), **keywords)


def xlsx(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def column(*cells, sep="\t", **keywords):
    lines = (f"{cell}{sep}a\n" for cell in cells)
    return load(f"x{sep}y\n" + "".join(lines), **keywords)["x"].tolist()


def notes(table):
    return " ".join(table.attrs["notes"])


FORMS = {
    "clean": (CLEAN, ""),
    "tabs": (CLEAN.replace(",", "\t"), ""),
    "runs of spaces": (
        'name  rate income\n "Zoë"   1.5\t47000\nBo NA  900\n NA -0.25 1250000\n',
        "runs of spaces",
    ),
    "two dots": (CLEAN.replace(",,", ",..,"), "missing"),
    "pipes": (CLEAN.replace(",", "|"), ""),
    "byte-order mark": ("\ufeff" + CLEAN, ""),
    "Windows": (CLEAN.replace("\n", "\r\n"), ""),
    "old Mac": (CLEAN.replace("\n", "\r"), ""),
    "no last line end": (CLEAN.strip(), ""),
    "spaces": (CLEAN.replace(",", "  , ").replace("\n", " \n"), ""),
    "all quoted": ('"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"', ""),
    "semicolons": (SEMICOLONS, "comma as the decimal mark"),
    "tabs, decimal commas": (SEMICOLONS.replace(";", "\t"), "comma as the decimal mark"),
    "quoted decimal commas": (CLEAN.replace("1.5", '"1,5"').replace("-0.25", '"-0,25"'), "comma"),
    "points for thousands": (SEMICOLONS.replace("47000", "47.000"), "thousands"),
    "sep line": ("sep=;\n" + SEMICOLONS, "separator"),
    "title": ("Survey\n" + CLEAN, "“Survey”"),
    "padded title": ("Survey;;\nby me;2024;\n;;\n" + SEMICOLONS, "row 4"),
    "wide title": ("Rates, incomes, and names\n\n" + CLEAN, "row 3"),
    "empty rows": ("\n" + CLEAN.replace("Bo", "\n,,\n  \nBo") + "\n,,\n", "3 in all"),
    "empty columns": ("".join(f",{line},\n" for line in CLEAN.splitlines()), "no name"),
    "trailing commas": (CLEAN.replace("0\n", "0,\n"), ""),
    "NA": (CLEAN.replace(",,", ",NA,").replace("\n,", "\nNA,"), "“NA” as a missing"),
    "?": (CLEAN.replace(",,", ", ? ,").replace("\n,", "\n?,"), "“?” as a missing"),
    "money": (CLEAN.replace("47000", '"$47,000"'), "without $"),
    "money among decimal commas": (SEMICOLONS.replace("47000", "$47,000"), "thousands"),
    "xlsx": (xlsx(a=ROWS), ""),
    "xlsx, title": (xlsx(a=[["Survey"], [], *ROWS[:2], [], *ROWS[2:]]), "“Survey”"),
    "xlsx, offset": (xlsx(a=[[], *([None, *row] for row in ROWS)]), "no name"),
    "xlsx, second sheet": (xlsx(a=[], b=ROWS), "sheet “b”"),
    "xlsx, typed": (
        xlsx(a=[ROWS[0], [" Zoë ", "1,5", "$47,000"], ["Bo", "NA", 900], ["NA", -0.25, 1250000]]),
        "without $",
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_gives_the_clean_table_and_says_what_was_done(form):
    content, note = FORMS[form]
    table = load(content)
    assert_frame_equal(table, EXPECTED)
    assert note in notes(table)


@pytest.mark.parametrize("name", ["credit", "penguins", "wine"])
def test_a_clean_file_is_read_as_pandas_reads_it(name):
    path = DATA / f"{name}.csv"
    assert_frame_equal(load_table(path), pd.read_csv(path), check_dtype=False)


@pytest.mark.parametrize(
    "cells, values",
    [
        (["-$5", "$-6.50", "($1,200)", "$ (7)", "−$8", "$9-"], [-5, -6.5, -1200, -7, -8, -9]),
        (["1.234,50 €", "-3 €", "2.000 €"], [1234.5, -3, 2000]),
        (["7%", "12.5 %", "-100%"], [0.07, 0.125, -1]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567", "３５"], [1234.5, 1234567, 35]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1e3", "+.5", "2.E-1"], [1000, 0.5, 0.2]),
        (["02139", "10001"], ["02139", "10001"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["9007199254740993", "1"], ["9007199254740993", "1"]),
        (["01/02/2024", "2024-03-01", "1.2.2024"], ["01/02/2024", "2024-03-01", "1.2.2024"]),
        (["caf\u00e9", "cafe\u0301"], ["café", "café"]),
        (["TRUE", "false"], ["TRUE", "false"]),
        (["None", "-", "mild"], ["None", "-", "mild"]),
        (["4200 km", "15 km", "?", "7.5km"], [4200, 15, pytest.approx(NAN, nan_ok=True), 7.5]),
        (["21,5 °C", "-3°C"], [21.5, -3]),
        (["80 m2", "95 m2"], [80, 95]),
        (["5 mg/dL", "6 mg/dL"], [5, 6]),
        (["1st", "2nd", "3rd", "3rd"], ["1st", "2nd", "3rd", "3rd"]),
    ],
)
def test_cells_as_people_type_them(cells, values):
    assert column(*cells) == values


def test_what_lies_far_below_the_first_rows_is_noticed_too():
    plain = [str(10_000 + n) for n in range(3000)]
    assert column(*plain, "02139")[-2:] == ["12999", "02139"]
    assert column(*plain, "$1,500")[-1] == 1500
    assert column(*plain, "1,5", sep=";")[-1] == 1.5
    with pytest.warns(UserWarning, match="“inf” in row 3002"):
        assert np.isnan(column(*plain, "inf")[-1])


@pytest.mark.parametrize(
    "content, message, keywords, first_row",
    [
        ("a\tb\n1,234\tx\n", "“1,234” in row 2 .*decimal=", {"decimal": "."}, [1234, "x"]),
        ("a;b\n1,234;x\n", "decimal=", {"decimal": ","}, [1.234, "x"]),
        ("a;b\n1.234;x\n", "decimal=", {"decimal": ","}, [1234, "x"]),
        ("a;b\n1.000;x\n", "decimal=", {"decimal": "."}, [1, "x"]),
        ("a;b;c\n1,234;1,5;2.5\n", "decimal=", {"decimal": "."}, [1234, 1.5, 2.5]),
        ("a,b;c\nx,y;z\n", "sep=", {"sep": ";"}, ["x,y", "z"]),
        ("5.1,3,x\n4.9,2,y\n", "header=None", {"header": None}, [5.1, 3, "x"]),
        (" 0.31    0.3  0\n 0.52   33.6  1\n", "header=None", {"header": None}, [0.31, 0.3, 0]),
        (
            '15.0  4 3000.\t"a b"\n16.0  6 37.\t"c"\n',
            "None",
            {"header": None},
            [15, 4, 3000, "a b"],
        ),
        ("Batch 2\n31,clerk,40\n52,smith,45\n", "None", {"header": None}, [31, "clerk", 40]),
        ("Batch,,\n31,clerk,40\n52,smith,45\n", "None", {"header": None}, [31, "clerk", 40]),
        ("2019,2020\n5,6\n", "header=0", {"header": 0}, [5, 6]),
        ("size,\tmass\nL,W\n1,2\n3,4\n5,6\n", "header=1", {"header": 1}, [1, 2]),
        ("price\n1,5\n2,5\n", "sep=';'", {"sep": ";"}, [1.5]),
        ("a,b\né,1\n".encode("cp1252"), "encoding=", {"encoding": "cp1252"}, ["é", 1]),
        ("a\tb\né\t1\n".encode("utf-16"), "encoding=", {"encoding": "utf-16"}, ["é", 1]),
        ("a,b\nx,1\n".encode("utf-16-le"), "encoding=", {"encoding": "utf-16-le"}, ["x", 1]),
        (xlsx(a=[["x"], [1]], b=[["x"], [2]]), "“a”, “b”.*sheet=", {"sheet": "b"}, [2]),
        (xlsx(a=[["x"], [1]], b=[["x"], [2]]), "sheet=", {"sheet": 0}, [1]),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_an_ambiguous_file_names_the_keyword_that_settles_it(content, message, keywords, first_row):
    with pytest.raises(ValueError, match=message):
        load(content)
    assert load(content, **keywords).iloc[0].tolist() == first_row


@pytest.mark.parametrize("sheet", [False, True])
def test_a_stray_word_is_reported_with_the_row_that_a_spreadsheet_shows(sheet):
    rows = [["Title"], [], ["a", "b"], [1, "two\nlines"], [], ["oops", "y"], [3, "z"], [4, "z"]]
    csv.writer(file := io.StringIO()).writerows(rows)
    with pytest.warns(UserWarning, match="“a” holds numbers, but also “oops” in row 6"):
        table = load(xlsx(a=rows) if sheet else file.getvalue())
    np.testing.assert_array_equal(table["a"], [1, NAN, 3, 4])
    assert "row 6" in notes(table)


@pytest.mark.parametrize(
    "content, message, first_column",
    [
        ("a,b\n1,x\n2,x\n3,x\n5+,x\n5+,x\n", "stays text", ["1", "2", "3", "5+", "5+"]),
        ("a,b\n1 kg,x\n300 g,x\n", "mixes g, kg", ["1 kg", "300 g"]),
        ("a,b\n5k,x\n6k,x\n800,x\n", "mixes k, no unit", ["5k", "6k", "800"]),
        ("a,b\nAsia,1\nNA,2\n", "spell it out", ["Asia", pytest.approx(NAN, nan_ok=True)]),
        ("a,b\n1,x\n2,y\na,b\n3,z\n", "row 4, where the names are repeated", [1, 2, 3]),
        ("a,b,c\n,Say,Say\n1,y,n\n2,n,n\n3,y,y\n4,n,y\n", "row 2, which has words", [1, 2, 3, 4]),
        ("a,b,c\n1,x,5\n2,y,7\n,Total,12\n", "row 4, a total", [1, 2]),
        ("a,b\nx,5\ny,7\nTotal:,12\nMean,6\nSD,1\n", "rows 4, 5, 6, a total", ["x", "y"]),
        ("a,b\nx,$5\ny,$7\nAverage,$6\n", "row 4, a total", ["x", "y"]),
        ("a,b\nBP,5\nEni,7\nTotal,9\n", "Kept row 4", ["BP", "Eni", "Total"]),
        ("a,b\nx,5\ny,9\nMin,5\nMax,9\nMean,7\nSTDEV.S,3\n", "rows 4, 5, 6, 7, a", ["x", "y"]),
        ("a,b\nx,5\ny,7\nClass average,6\nBy me,\n", "row 4, a total", ["x", "y", "By me"]),
        ("a,b\nMean,6\nx,5\ny,7\n", "Kept row 2", ["Mean", "x", "y"]),
        ("a,b\n$1,x\n€2,x\n", "mixes", ["$1", "€2"]),
        ("a,b\n50%,x\n3,x\n", "only some", [0.5, 3]),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "fewer than 3 cells in row 3", [1, 4, 6]),
        ("a,b\n1,2\n3,4\n5,6\n\nSource: me,\n", "row 6, a remark", [1, 3, 5]),
        ("a,b\n1,2\n3,4\nTotal,6\n", "row 4, a total", [1, 3]),
        ("a,b,c\ncm,kg,\n1,2,3\n4,5,6\n7,8,9\n", "row 2, which has words", [1, 4, 7]),
        ("a,b\n-,-\n1,2\n3,4\n", "row 2, which has only strokes", [1, 3]),
        ("a;b\n=== ; ===\n1;2\n3;4\n", "row 2, which has only strokes", [1, 3]),
        ("a,b\n1,2\n3,4\n---,\n", "row 4, which has only strokes", [1, 3]),
        ("a\n1\n3\n```\n", "row 4, which has only strokes", [1, 3]),
    ],
)
def test_what_may_be_a_mistake_gives_a_warning(content, message, first_column):
    with pytest.warns(UserWarning, match=message):
        assert load(content)["a"].tolist() == first_column


@pytest.mark.parametrize(
    "content, keywords, message",
    [
        ("", {}, "empty"),
        (" \n,,\n", {}, "empty"),
        ("sep=;\n", {"header": None}, "empty"),
        ("a,b\n", {}, "no rows"),
        ("who,pay\nAl,$47,000\nBo,$52,000\n", {}, "Row 2 has 3 cells.*Put quotes"),
        ("a,b\n1,2\n3,4\n5,6,7\n8,9\n", {}, "Row 4 has 3 cells"),
        ('a,b\n1,2\n3,"x\n5,6\n', {}, "Row 3 opens a quote"),
        ("a,b\n1,2\n", {"header": 5}, "past the last row"),
        ("a,b\n1,2\n", {"header": True}, "header="),
        ("a,b\n1,2\n", {"sep": ";;"}, "one character"),
        ("a,b\n1,2\n", {"missing": {"c": 0}}, "names “c”. The columns are"),
        ("a,b\n1,2\n", {"missing": [[0]]}, "missing= must be"),
        ("a,b\n1,2\n", {"decimal": ";"}, "decimal="),
        ("a,b\n1,2\n", {"encoding": "klingon"}, "no encoding="),
        ("x," * 6000 + "\n" + "1," * 6000, {}, "limit is 5,000"),
        ("x" * 2_000_000, {}, "Is it a table"),
        (b"\xd0\xcf\x11\xe0", {}, "old .xls"),
        (xlsx(a=ROWS)[:900], {}, "damaged"),
        (xlsx(a=ROWS), {"sheet": "b"}, "The sheets are “a”"),
    ],
    ids=lambda value: "" if len(value) > 40 else None,
)
def test_a_file_that_cannot_be_read_gets_the_cause(content, keywords, message):
    with pytest.raises(ValueError, match=message):
        load(content, **keywords)


def offered(message):
    """Each keyword that a message offers with a value, ready to pass on."""
    found = re.findall(r"(\w+)=(None|\d+|'[^']*'|{.*?})", str(message))
    return [{keyword: ast.literal_eval(value)} for keyword, value in found]


SURVEY = 'Q1,Q2\nAge,Tea\n"{""q"":1}","{""q"":2}"\n20,0\n21,1\n22,2\n23,3\n24,4\n'


@pytest.mark.filterwarnings("ignore:Left out row")
@pytest.mark.parametrize(
    "content, last_columns",
    [
        ('heat,n\n"21,5",12.340\n"19,25",9.875\n', [[12.34, 9.875], [12340, 9875]]),
        ("heat,n\n" + "1,2.125\n" * 300 + '"2,5",3.125\n', [[3.125], [3125]]),
        (SURVEY, [[0, 1, 2, 3, 4]] * 2),
        ("1,2\n3,4\n", [[2, 4], [4]]),
        ("a,b;c\nx,y;z\n", [["z"], ["y;z"]]),
        (xlsx(a=[["x"], [1]], b=[["x"], [2]]), [[1]]),
    ],
    ids=["thousands", "proof far down", "three headers", "no header", "separator", "sheet"],
)
def test_each_cure_that_an_error_offers_works(content, last_columns):
    with pytest.raises(ValueError) as error:
        load(content)
    for cure, expected in zip(offered(error.value), last_columns, strict=True):
        assert load(content, **cure).iloc[-len(expected) :, -1].tolist() == expected


def test_an_encoding_that_failed_is_not_offered_again():
    with pytest.raises(ValueError) as error:
        load(content := b"name,n\ncaf\xe9,1\nx\x81y,2\n", encoding="cp1252")
    assert offered(error.value) == [{"encoding": "utf-16"}, {"encoding": "latin-1"}]
    assert load(content, encoding="latin-1")["name"][0] == "café"


@pytest.mark.parametrize(
    "cells", [["1", "5+", "3"], ["2.5", "<0.1", *"3" * 99], ["EU", "NA"], ["APAC", "NA", "EMEA"]]
)
def test_a_cell_that_may_mean_something_is_kept_until_the_user_calls_it_missing(cells):
    with pytest.warns(UserWarning) as warned:
        assert column(*cells) == cells
    (cure,) = offered(warned[0].message)
    first, second, *_ = column(*cells, **cure)
    assert np.isnan(second) and first == (cells[0] if cells[0].isalpha() else float(cells[0]))


def test_r_row_numbers_get_a_column_and_other_extra_cells_a_cure():
    assert load("x,kind\n1,2.5,a\n2,2.7,b\n").to_dict("list") == {
        "column 1": [1, 2], "x": [2.5, 2.7], "kind": ["a", "b"]
    }  # fmt: skip
    for rows in "1,47,000\n2,52,000\n", "Fiat,32.4,4\nVolvo,21.4,4\n":
        with pytest.raises(ValueError, match="quotes.*name that a column lacks"):
            load("a,b\n" + rows)
        assert load("new,a,b\n" + rows).shape == (2, 3)
    assert load('a,b\n1,"47,000"\n', decimal=".")["b"][0] == 47000


def test_arff_is_named_and_its_cure_works():
    rows = "5.0,flat\n5.1,round\n"
    with pytest.raises(ValueError, match="ARFF.*one line of column names"):
        load("% By A, B\n@relation p\n@ATTRIBUTE x real\n@ATTRIBUTE y {flat,round}\n@data\n" + rows)
    assert load("x,y\n" + rows).shape == (2, 2)


def test_examples_that_only_look_like_trimmings_are_kept_without_a_word():
    assert len(load("who,n\nAl,1\nBo,2\nMax,2\n")) == 3
    assert len(load("grade,n\nAverage,1\nGood,3\nAverage,2\n")) == 3
    assert len(load("a,b,n\nrare,odd,5\nx,y,1\nx,y,2\nx,y,3\n")) == 4


def sales(seed):
    """Four regions. One has a single shop, and one opens with two equal amounts."""
    rng, sizes = np.random.default_rng(seed), [6, 1, 9, 7]
    table = pd.DataFrame(
        {"region": np.repeat([*"ABCD"], sizes), "shop": [*"abcdefghijklmnopqrstuvw"]}
    )
    table = table.assign(year=2024, sold=rng.uniform(100, 900, sum(sizes)))
    table.loc[8, "sold"] = table.sold[7]
    return table


def summed(rows, label, statistic="sum", column="shop"):
    return pd.DataFrame({column: [label], "sold": [rows.sold.agg(statistic)]})


LAYOUTS = {
    "Excel's": lambda name, rows: [rows, summed(rows, f"{name} Total", column="region")],
    "German": lambda name, rows: [rows, summed(rows, f"{name} Ergebnis")],
    "no word": lambda name, rows: [rows, summed(rows, None)],
    "among years": lambda name, rows: [rows, summed(rows, "2024 Total", column="year")],
    "above": lambda name, rows: [summed(rows, name), rows],
    "means": lambda name, rows: [rows, summed(rows, "Mean", "mean"), summed(rows, "SD", "std")],
    "none": lambda name, rows: [rows],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("grand", [False, True])
@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_summaries_are_left_out_wherever_they_stand_and_whatever_they_are_called(
    layout, grand, seed, recwarn
):
    table = sales(seed)
    parts = [part for group in table.groupby("region") for part in LAYOUTS[layout](*group)]
    written = pd.concat(parts + [summed(table, "Gesamt")] * grand)[list(table)]
    loaded = load(written.round(2).to_csv(index=False))
    assert_frame_equal(loaded, table.round(2))
    assert bool(recwarn) == (len(written) > len(table))
    assert all("a total or other summary" in str(warning.message) for warning in recwarn)


@pytest.mark.parametrize("place", [0, 5, 7, 10, 22])
def test_a_company_named_total_stays_among_subtotals(place):
    table = sales(0).round(2)
    table.loc[place, "shop"] = "Total"
    parts = [p for _, rows in table.groupby("region") for p in (rows, summed(rows, "Total"))]
    with pytest.warns(UserWarning) as warned:
        assert_frame_equal(load(pd.concat(parts).to_csv(index=False)), table)
    assert [str(warning.message)[:4] for warning in warned] == ["Left", "Kept"]


def test_a_subtotal_that_does_not_add_up_is_questioned():
    with pytest.warns(UserWarning, match="Kept rows 4, 7, .* Delete"):
        assert len(load("a,b\nx,5\ny,7\nA total,20\nz,1\nw,3\nB total,9\nv,2\n")) == 7


def test_rows_that_add_up_by_chance_or_by_pattern_are_kept():
    rng, N = np.random.default_rng(0), 60
    table = {"year": 1950 + np.arange(N), "visit": [1, 2, 3] * 20, "twice": np.arange(N) // 2}
    for n in range(20):
        table[f"flag{n}"], table[f"count{n}"] = rng.random(N) // 0.8, rng.poisson(1.5, N)
        table[f"change{n}"], table[f"size{n}"] = rng.integers(-5, 6, N), rng.geometric(0.1, N)
    table["grade"] = rng.choice(["Good", "Average", "Poor"], N)
    assert len(load(pd.DataFrame(table).to_csv(index=False))) == N


@pytest.mark.parametrize("steps", [12, 20])
def test_a_series_of_dilutions_is_no_sum(steps):
    molar = np.tile(512 / 2 ** np.arange(steps), 3)
    table = pd.DataFrame({"molar": molar, "grams": 58.44 * molar})
    for order in table, table[::-1]:
        assert len(load(order.to_csv(index=False))) == len(table)


def test_a_sum_in_one_column_of_an_ordinary_row_is_only_questioned():
    amounts = np.random.default_rng(0).integers(100, 900, 30)
    table = pd.DataFrame({"day": range(31), "sold": [*amounts, amounts.sum()]})
    with pytest.warns(UserWarning, match="Kept row 32, where one column holds the sum"):
        assert len(load(table.to_csv(index=False))) == 31


def test_names_are_kept_as_typed_and_made_distinct():
    table = load('a,,a,a (2),"$x_1 <é> ""q""",\n1,2,3,4,5,6\n')
    assert list(table) == ["a", "column 2", "a (3)", "a (2)", '$x_1 <é> "q"', "column 6"]
    assert "“a (3)”" in notes(table)


def test_one_column():
    assert load("age\n1\n\n2\n")["age"].tolist() == [1, 2]
    assert load("who\nAl\nLee, Bo\nCy\nDi\n")["who"].tolist() == ["Al", "Lee, Bo", "Cy", "Di"]


@pytest.mark.parametrize(
    "content",
    [
        "address\n12 Main Street\n7 Elm Road\n",
        "full name\nAl Bo\nCy Di\n",
        "price\n1 234\n22 345\n",
        "name\tplace\nAl\t12.5 40.2\nBo\t13.5 41.0\n",
        "a, b\n1, 2\n3, 4\n",
    ],
)
def test_spaces_within_values_do_not_cut_them(content):
    assert load(content).shape == (2, 1 + ("\t" in content or "," in content))


def test_text_with_no_header_is_questioned():
    survey = "red,small,yes\nblue,large,no\nred,large,no\nblue,small,yes\n"
    with pytest.warns(UserWarning, match="header=None"):
        load(survey)
    assert len(load(survey, header=None)) == len(load(f"color,size,liked\n{survey}")) == 4


@pytest.mark.parametrize("sheet", [False, True])
def test_codes_for_missing_apply_to_all_columns_or_to_those_named(sheet):
    rows = [["a", "b", "c"], [-200.0, 0, "x"], [0, "refused", -200], [1.5, "refused", "y"]]
    content = xlsx(a=rows) if sheet else "\n".join(",".join(map(str, row)) for row in rows)
    table = load(content, missing=[-200, "refused"])
    expected = pd.DataFrame({"a": [NAN, 0, 1.5], "b": [0, NAN, NAN], "c": ["x", NAN, "y"]})
    assert_frame_equal(table, expected)
    assert "“-200” as a missing value" in notes(table)
    table = load(content, missing={"b": [0, "refused"]})
    assert table["a"].tolist() == [-200, 0, 1.5] and table["b"].isna().all()
    with pytest.warns(UserWarning, match="No cell holds '-999'"):
        load(content, missing=[-999, "refused"])


def test_a_workbook_gives_dates_as_text_and_errors_as_missing():
    day = datetime.datetime(2024, 2, 1)
    rows = [["on", "zip", "x", "ok"], [day, "007", "#DIV/0!", True], [day, 12, 1.234, False]]
    expected = load("on,zip,x,ok\n2024-02-01,007,,True\n2024-02-01,12,1.234,False\n")
    assert_frame_equal(load(xlsx(a=rows), decimal=","), expected)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "big.csv", "wb") as file:
        file.truncate(MOST_BYTES + 1_000_000)  # sparse: it takes no room
    with pytest.raises(ValueError, match="601 MB, and the limit is 600 MB"):
        load_table(tmp_path / "big.csv")
    with pytest.raises(FileNotFoundError, match="no file at .*absent.csv"):
        load_table(tmp_path / "absent.csv")


def rewritten(content, old, new):
    """A workbook with a pattern replaced in its sheet, as other programs write it."""
    with zipfile.ZipFile(io.BytesIO(content)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    sheet, count = re.subn(old, new, parts["xl/worksheets/sheet1.xml"])
    assert count
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, part in (parts | {"xl/worksheets/sheet1.xml": sheet}).items():
            archive.writestr(name, part)
    return file.getvalue()


@pytest.mark.parametrize("extent", [b"", b'<dimension ref="A1:C4"/>'])
def test_one_far_cell_is_refused_whatever_extent_is_stated(extent):
    far = b'<row r="20000"><c r="XFD20000"><v>1</v></c></row></sheetData>'
    content = rewritten(rewritten(xlsx(a=ROWS), b"</sheetData>", far), b"<dimension.*?>", extent)
    with pytest.raises(ValueError, match="spans 20,000 rows by 16,384 columns"):
        load(content)


def test_merged_cells_have_the_value_that_they_show_and_a_merged_title_stays_one():
    rows = [["Trial"], ["dose", "am", "pm"], [10, 1, 2], [None, 3], [50, 4, 5], [None, 6, 7]]
    book = openpyxl.load_workbook(io.BytesIO(xlsx(a=rows)))
    for cells in "A1:C1", "A3:A4", "A5:A6", "B4:C4":
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    table = load(file.getvalue())
    assert table.to_dict("list") == {
        "dose": [10, 10, 50, 50],
        "am": [1, 3, 4, 6],
        "pm": [2, 3, 5, 7],
    }
    assert "merged" in notes(table)


def test_formulas_need_saved_values():
    content, empty = xlsx(a=[["a", "b"], [1, "=A2*2"], [2, "=A3*2"]]), rb"</f><v ?(/>|></v>)"
    for unsaved in content, rewritten(content, empty, b"</f>"):
        with pytest.raises(ValueError, match="formulas in B2, B3 have no saved values"):
            load(unsaved)
    with pytest.warns(UserWarning, match="Every formula is saved as 0"):
        load(rewritten(content, empty, b"</f><v>0</v>"))
    assert load(rewritten(content, empty, b"</f><v>7</v>"))["b"].tolist() == [7, 7]


def test_a_small_workbook_that_unpacks_huge_is_refused(monkeypatch):
    monkeypatch.setattr(body, "MOST_BYTES", 2_000_000)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(3_000_000))
    with pytest.raises(ValueError, match="unpacks to 3 MB"):
        load(file.getvalue())


@given(
    st.lists(
        st.tuples(st.floats(-1e9, 1e9).map(lambda x: round(x, 2)), st.text("ab ,;\t\"'\né$")),
        min_size=1,
    ),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
)
def test_what_pandas_writes_comes_back(rows, form):
    table = pd.DataFrame([(x, f"<{text}>") for x, text in rows], columns=["x", "text"])
    loaded = load(table.to_csv(sep=form[0], decimal=form[1], index=False))
    assert_frame_equal(loaded, table, check_dtype=False)
