from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import xlnn
from tests.support.tables import dataset_of
from xlnn.job.rounding import without_single_values
from xlnn.model import Coding

RANDOM = np.random.default_rng(0)
SALARY = np.append(RANDOM.lognormal(10.8, 0.3, 100).round(2), 250_000)
STAFF = pd.DataFrame({"Salary": SALARY, "Grade": np.resize([1, 2, 3, 7], 101)})
STAFF["Bonus"] = SALARY / 10 + RANDOM.normal(0, 500, 101)


@pytest.fixture(scope="module")
def model():
    return xlnn.train(STAFF)


def test_nobodys_salary_or_bonus_stands_in_the_workbook(model, tmp_path):
    model.save(tmp_path / "net.xlsx")
    book = openpyxl.load_workbook(tmp_path / "net.xlsx", data_only=True)
    cells = [cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, int | float)]
    assert not np.isclose(np.array(cells)[:, None], [*SALARY, *STAFF["Bonus"]], rtol=1e-9).any()


def test_ranges_are_rounded_outwards_but_levels_stay(model):
    salary, grade = model.trained.predictor.coding.inputs
    assert (salary.low, salary.high) == (SALARY.min() // 5_000 * 5_000, 255_000)
    assert salary.typical == pytest.approx(np.median(SALARY), rel=0.01)
    assert (grade.low, grade.high) == (1, 7)


def test_rounding_changes_no_prediction(model):
    dataset = dataset_of(STAFF, outliers="keep")
    network = model.trained.predictor.network
    network = replace(network, inputs=replace(network.inputs, centre=np.array([np.median(SALARY), 2])))
    exact = replace(model.trained.predictor, coding=Coding.fit(dataset), network=network)
    rounded = without_single_values(exact, dataset)
    assert rounded.network.inputs.centre[0] not in SALARY
    assert rounded.outputs_of(dataset, dataset.every_row) == pytest.approx(
        exact.outputs_of(dataset, dataset.every_row), rel=1e-9
    )


def test_the_oldest_persons_age_cannot_be_worked_out():
    def stored_with(oldest):
        ages = np.append(np.repeat(np.arange(20, 60), 5), oldest)
        trained = xlnn.train({"Age": ages, "Pay": ages * 900.5}, holdout=0, hidden=0).trained
        return trained.predictor.coding.inputs[0].high, trained.record.domain.margins

    assert stored_with(66) == stored_with(67)
    assert stored_with(67)[0] == 68
