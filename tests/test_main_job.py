"""The README's job, and the formulas on what recipe auto really produces."""

import re
import shutil
from importlib import resources

import openpyxl
import pytest

from tests.support.agreement import assert_cells_agree, assert_functions_agree, python_predictions
from tests.support.engines import R1C1, TAB_TEXT, IronCalc, libreoffice, stored_rows
from xlnn import load
from xlnn.cli import xlnn as command
from xlnn.tables.read import read_table
from xlnn.values import as_text


@pytest.fixture(scope="module", params=["concrete", "penguins"])
def job(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    data = shutil.copy(resources.files("xlnn.workbook_templates") / f"{request.param}.xlsx", folder)
    with pytest.raises(SystemExit, match="0"):
        command.main(["train", data])
    path = folder / f"{request.param}-network.xlsx"
    return path, load(path), [list(row[:-1]) for row in read_table(data).rows()]


def test_the_workbook_predicts_by_itself(job):
    path, model, rows = job
    expected = assert_functions_agree(IronCalc(path), model.trained.predictor, rows[:200])
    assert not any(expected.notes)


@pytest.mark.needs("soffice")
def test_the_calculator_calculates_in_the_workbook_and_as_text(job, tmp_path):
    path, model, rows = job
    book = openpyxl.load_workbook(path)
    for cell, value in zip(book["Network"][4][1:], rows[3], strict=False):
        cell.value = value
    book.save(tmp_path / "changed.xlsx")
    model.save(tmp_path / "net.txt")
    typed = "\t".join(["Input", *map(as_text, rows[3])])
    text = re.sub(r"(?m)^Input\t.*$", typed, (tmp_path / "net.txt").read_text("utf-8-sig"))
    (tmp_path / "pasted.csv").write_text("\n\n" + re.sub(r"(?m)^", "\t", text), "utf-8")
    [changed] = libreoffice([tmp_path / "changed.xlsx"], tmp_path / "out")
    [pasted] = libreoffice([tmp_path / "pasted.csv"], tmp_path / "out", settings=[R1C1], read_as=TAB_TEXT)
    expected = python_predictions(model.trained.predictor, rows[3:4]).values
    for lines in (stored_rows(changed, "Network"), [row[1:] for row in stored_rows(pasted)]):
        assert_cells_agree([line[1:2] for line in lines if line[0] == "Prediction"], expected)
