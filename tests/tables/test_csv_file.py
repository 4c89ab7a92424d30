import os

import pytest

from tests.support.tables import contents, csv_file, dataset_of, plan_of, refusal, values_of
from xlnn.errors import DataError
from xlnn.tables import read_table, text_file

CLEAN = "Size m²,Town,Price\n1.5,Zürich,100\n2.25,Genève,250.5\n3,Zürich,300\n4.125,Bern,1400\n5,Bern,9\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)

SPELLINGS = {
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank line after each": CLEAN.replace("\n", "\r\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "semicolons and decimal commas": SEMICOLONS,
    "sep line": "sep=;\n" + SEMICOLONS,
    "all quoted": "".join('"' + line.replace(";", '","') + '"\n' for line in SEMICOLONS.splitlines()),
    "spaces": CLEAN.replace(",", ", ").replace("Bern", '"Bern"'),
    "title": "Sales, by town; 2026\n\n" + CLEAN,
    "titles with commas over semicolons": "Sales, by town\nDraft, not final\n" + SEMICOLONS,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "captions": "Exported,2026-01-05\nRows,5\n\n" + CLEAN,
    "group names": "Inputs,,Result\n" + CLEAN,
    "empty columns": "".join("," + line.replace(",", ",,") + ",\n" for line in CLEAN.splitlines()),
    "empty rows": CLEAN.replace("\n3,", "\n,,\n \n3,") + ",,\n,,\n",
    "delimiter ends the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "total": CLEAN + "Total,,2059.5\n",
    "total in the text column": CLEAN + ",Grand Total,2059.5\n",
    "total without a label": CLEAN + "15.875,,2059.5\n",
    "statistics and a source": CLEAN + "Total:,,2059.5\nMax,,1400\n\nSource: our own books\n",
    "header again": CLEAN.replace("\n3,", f"\n{HEADER}\n3,"),
    "all at once": "sep=;\r\nSales;;;\r\n\r\n" + SEMICOLONS.replace("\n", ";\r\n") + "Summe;;2.059,50;\r\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_as_the_clean_table(tmp_path, spelling, encoding):
    assert contents(dataset_of(csv_file(tmp_path, SPELLINGS[spelling], encoding))) == [
        ("Size m²", "number", [], [1.5, 2.25, 3, 4.125, 5]),
        (
            "Town",
            "category",
            ["'Bern'", "'Genève'", "'Zürich'"],
            ["Zürich", "Genève", "Zürich", "Bern", "Bern"],
        ),
        ("Price", "number", [], [100, 250.5, 300, 1400, 9]),
    ]


@pytest.mark.parametrize("name", ["data.txt", "data.tsv", "DATA.CSV", "data"])
def test_the_suffix_of_a_text_file_does_not_matter(tmp_path, name):
    assert read_table(csv_file(tmp_path, "a\tb\n1\t2\n", name=name)).names == ("a", "b")


@pytest.mark.parametrize(
    ("label", "encoding"), [("§ × °C", "cp1252"), ("%% à", "cp1252"), ("°C ß m²", "utf-8"), ("— É", "utf-8")]
)
def test_symbols_do_not_confuse_the_decoding(tmp_path, label, encoding):
    assert list(read_table(csv_file(tmp_path, f"a,b\n{label},1\n", encoding)).rows()) == [[label, "1"]]


def test_the_first_accent_may_come_late_in_a_large_file(tmp_path):
    table = read_table(csv_file(tmp_path, "a,b\n" + f"{'x' * 999},1\n" * 4300 + "é,2\n", "cp1252"))
    assert table.columns[0].cell(4300) == "é"


def test_quotes_follow_rfc_4180_and_text_after_one_joins_the_field(tmp_path):
    table = read_table(csv_file(tmp_path, 'a,b\n"ab"cd,1\n"x, ""y""\r\nz",2\n5" pipe,3\n"ab"cd,4'))
    assert [row[0] for row in table.rows()] == ["abcd", 'x, "y"\nz', '5" pipe', "abcd"]
    assert table.row_numbers.tolist() == [2, 3, 5, 6]


def test_semicolons_inside_a_comma_file_are_text(tmp_path):
    table = read_table(csv_file(tmp_path, "tags,b\nx;y,1\nx;z;w,2\nq;r,3\n"))
    assert [row[0] for row in table.rows()] == ["x;y", "x;z;w", "q;r"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x\n1,5\n2\n", [["1,5"], ["2"]]),
        ("Title\nx;y\n1,5;2\n", [["1,5", "2"]]),
        ("New\n\nx\n1\n2\n", [["1"], ["2"]]),
    ],
)
def test_very_small_tables(tmp_path, text, rows):
    assert list(read_table(csv_file(tmp_path, text)).rows()) == rows


def test_original_cells_keep_their_spelling(tmp_path):
    table = read_table(csv_file(tmp_path, "a,b,,c\n007,1.50,x,'=1+1\n\n012,2,,\n"))
    assert table.names == ("a", "b", "", "c")
    assert list(table.rows()) == [["007", "1.50", "x", "=1+1"], ["012", "2", None, None]]
    assert list(table.typed_rows()) == [("007", 1.5, "x", "=1+1"), ("012", 2.0, None, None)]


def test_a_stray_word_leaves_the_numbers_around_it_numbers(tmp_path):
    table = read_table(csv_file(tmp_path, "a;b\n1,50;1,10\n?;x\n2;y\n"))
    assert list(table.typed_rows()) == [(1.5, "1,10"), ("?", "x"), (2.0, "y")]


def test_a_file_that_changes_between_readings_is_refused(tmp_path):
    path = csv_file(tmp_path, CLEAN)
    table = read_table(path)
    os.utime(path, (0, 0))
    with pytest.raises(DataError, match="changed while"):
        list(table.rows())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,b\n1,2\n"3,4\n5,6\n', 'data.csv line 3 opens a quote (") that is never closed'),
        ('a,b\n1,2\n3,"4', "line 3 opens a quote"),
        ('a,b\n"x,2\ny,3\n"z",4\n', "line 2 opens a quote"),
        ('a,b\n"x,2\n' + "1,2\n" * 40_000, "line 2 opens a quote"),
        ("a,b\n1,2\n1,234,5\n", "line 3 has 3 fields, but the header on line 1 has 2"),
        ("a,b,c\n1,2,3\n1,234,5,\n", "line 3 has 4 fields"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "line 2 has 4 fields"),
        ("a,b\n", "no rows under them"),
        (" \n,,\n", "data.csv is empty"),
        ("a:b\nx:2\ny:4\n", "separated by commas, semicolons or tabs"),
        ("<html><table>", "neither a workbook nor a table"),
        ("a,b\n\0\0\1", "neither a workbook nor a table"),
    ],
    ids=lambda text: repr(text[:24]),
)
def test_refusals_name_the_line(tmp_path, text, message):
    assert message in refusal(csv_file(tmp_path, text))


def test_a_text_file_has_no_sheets(tmp_path):
    assert "has no sheets or ranges" in refusal(csv_file(tmp_path, CLEAN), sheet="Data")


def test_short_lines_end_in_blanks_and_are_counted(tmp_path):
    plan = plan_of(csv_file(tmp_path, "y,a,b\n1,2,3\n2,5\n4,1,1\n"), target="y")
    assert values_of(plan.dataset.inputs[1]) == [3, None, 1]
    assert "Filled out 1 line shorter than the header with blanks." in plan.notes


class TestPastTheFirstBatch:
    """There, lines of plain numbers take a quicker way."""

    @pytest.fixture(autouse=True)
    def small_batches(self, monkeypatch):
        monkeypatch.setattr(text_file, "_CHARACTERS_AT_ONCE", 100)
        monkeypatch.setattr(text_file, "_LINES_AT_ONCE", 1)

    def file(self, folder, odd_line, delimiter=",", mark="."):
        lines = [f"{row}{mark}5{delimiter}{-row}" for row in range(200)]
        lines[150] = odd_line
        return csv_file(folder, f"a{delimiter}b\n" + "\n".join(lines))

    @pytest.mark.parametrize(
        ("line", "first"), [("1e3,1", 1000), (",1", None), ("NA,1", None), ('"$1,200",1', 1200), ("\n7,1", 7)]
    )
    def test_values(self, tmp_path, line, first):
        expected = [row + 0.5 for row in range(200)]
        expected[150] = first
        assert values_of(dataset_of(self.file(tmp_path, line), outliers="keep").inputs[0]) == expected

    def test_decimal_commas(self, tmp_path):
        numbers = values_of(dataset_of(self.file(tmp_path, "1.234;1", ";", ","), outliers="keep").inputs[0])
        assert numbers[149:152] + numbers[-1:] == [149.5, 1234, 151.5, 199.5]

    @pytest.mark.parametrize("line", ["inf,1", "1_000,1", "1-2,1", "1e39,1", "1e999,1", "1,2,3", '"1,2'])
    def test_refusals_know_their_line(self, tmp_path, line):
        assert refusal(self.file(tmp_path, line)).startswith("data.csv line 152")

    def test_a_padded_code_stays_text(self, tmp_path):
        assert read_table(self.file(tmp_path, "007,1")).columns[0].cell(150) == "007"

    def test_a_quoted_field_may_cross_batches(self, tmp_path):
        table = read_table(self.file(tmp_path, '"' + "x\n" * 200 + '",1'))
        assert table.columns[0].cell(150) == "x\n" * 200
        assert table.address(199, table.columns[1]) == "data.csv line 401, column 2"
