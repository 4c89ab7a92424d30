import csv
import io
import sys

import openpyxl
import pytest

from tests.support.engines import libreoffice
from tests.support.experiments import central_composite, runs
from xlnn import load, train

AIMS = ["--max", "Output", "--min", "2*Temp+Time", "--where", "Temp>=5"]


@pytest.fixture
def experiment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs(central_composite(2)).to_csv("runs.csv", index=False)
    train("runs.csv").save("net.xlsx")


def test_best_has_the_headers_and_the_numbers_of_predict(xlnn, experiment):
    assert xlnn("best", "net.xlsx", "--max", "Output", "-o", "best.csv").code == 0
    header, *rows = csv.reader(io.StringIO(xlnn("predict", "net.xlsx", "best.csv", "--interval").out))
    assert [name.removesuffix(" (2)") for name in header[6:]] == header[2:6]
    assert [float(cell) for cell in rows[0][2:5]] == pytest.approx([float(cell) for cell in rows[0][6:9]])


def test_the_sheet_predicts_a_changed_setting_and_has_a_map_and_the_next_runs(xlnn, experiment, tmp_path):
    assert xlnn("best", "net.xlsx", *AIMS, "--data", "runs.csv", "--runs", 2, "-o", "best.xlsx").code == 0
    book = openpyxl.load_workbook("best.xlsx")
    page = book["Best settings"]
    rows = {row[0].value: row[0].row for row in page.iter_rows()}
    assert page.max_row == rows["Run"] + 2
    assert (
        len(
            {
                cell.fill.fgColor.rgb
                for row in page.iter_rows(rows["Setting"] + 8, rows["Next runs"])
                for cell in row
            }
        )
        > 6
    )
    for column, value in ((2, 6.25), (3, 4.75)):
        page.cell(rows["Setting"] + 1, column, value)
    book.save("changed.xlsx")
    (tmp_path / "out").mkdir()
    libreoffice([tmp_path / "changed.xlsx"], tmp_path / "out")
    found = openpyxl.load_workbook("out/changed.xlsx", data_only=True)["Best settings"][rows["Setting"] + 1]
    model, row = load("best.xlsx"), {"Temp": [6.25], "Time": [4.75]}
    expected = [17.25, *model.predict(row), *model.predict_interval(row)[0]]
    assert [cell.value for cell in found[3:7]] == pytest.approx(expected)


def test_next_says_what_it_took_as_measured_and_writes_the_same_sheet(xlnn, experiment):
    ran = xlnn("next", "runs.csv", *AIMS, "--runs", 2)
    assert len(ran.out.splitlines()) == 3
    assert "Took Output as measured, and Temp and Time as set" in ran.err
    assert xlnn("next", "runs.csv", "--max", "Output", "--runs", 1, "-o", "next.xlsx").code == 0
    assert {"Setting", "Run"} <= {cell.value for cell in openpyxl.load_workbook("next.xlsx").active["A"]}


def test_a_terminal_gets_rounded_columns_if_they_fit(xlnn, experiment, monkeypatch):
    arguments = ("best", "net.xlsx", "--max", "Output")
    piped = xlnn(*arguments).out
    first = next(csv.DictReader(io.StringIO(piped)))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    lines = xlnn(*arguments).out.splitlines()
    assert lines[2].split() == ["Temp", "Time", "Output", "low", "high"]
    numbers = [float(cell) for cell in first.values() if cell]
    assert list(map(float, lines[3].split())) == pytest.approx(numbers, abs=0.06)
    assert len(lines[3]) == len(lines[2]) < 50
    monkeypatch.setenv("COLUMNS", "30")
    assert xlnn(*arguments).out.startswith(piped)
    assert "is a network file" in xlnn("next", "net.xlsx", "--max", "Output").err
