"""Files of format version 3 must open, whole, in every release. Never write tests/format_3 again."""

from pathlib import Path

import pytest

import xlnn
from tests.support.agreement import assert_functions_agree
from tests.support.engines import IronCalc, stored_rows

FOLDER = Path(__file__).parent / "format_3"
CASES = {
    "business": [
        (["Men’s", 4.5, 45700.0], ""),
        (["Toys", 4.5, 45700.0], "Aisle is an unknown category"),
    ],
    "classes": [(["Café", 2.0], ""), (["Tools", 8.5], "")],
    "experiment": [([35.0, 35.0, 30.0, 2.0], "")],
    "forecast": [([45689.0, "South"], ""), ([47484.0, "North"], "Month is beyond the tested horizon")],
}


@pytest.fixture(params=[".xlsx", ".txt"])
def load(request):
    return lambda name: xlnn.load(FOLDER / f"{name}{request.param}")


@pytest.mark.parametrize("name", CASES)
def test_it_predicts_as_its_own_stored_functions_do_and_keeps_its_record(load, name):
    trained = load(name).trained
    rows, notes = map(list, zip(*CASES[name], strict=True))
    assert assert_functions_agree(IronCalc(FOLDER / f"{name}.xlsx"), trained.predictor, rows).notes == notes
    record = trained.record
    assert record.provenance.version == "0.3.0"
    assert record.scoring.rows == {"experiment": 30, "forecast": 48}.get(name, 300)
    assert all((record.summary, record.testing, record.errors, record.scores))


def test_directions_units_date_order_and_each_targets_verdict_are_kept(load):
    trained = load("business").trained
    _, weight, packed = trained.predictor.coding.inputs
    assert (trained.record.options.rising, weight.unit, packed.date_order) == (("Weight",), "kg", "dmy")
    assert [verdict.grade for verdict in trained.record.verdicts] == ["poor", "fair"]


def test_a_mixture_and_whole_numbers_still_bind_the_best_settings(load):
    domain = load("experiment").trained.record.domain
    assert domain.whole == (0, 1, 2, 3)
    assert [(mixture.indices, mixture.total) for mixture in domain.mixtures] == [((0, 1, 2), 100)]


def test_a_forecast_gives_what_its_own_sheet_holds(load):
    forecast = load("forecast").forecast()
    rows = stored_rows(FOLDER / "forecast.xlsx", "Forecast")
    header = next(row for row in rows if "predicted Sales" in row)
    stored = [row[header.index("predicted Sales")] for row in rows[rows.index(header) + 1 :]]
    assert forecast["Region"] == ["North"] * 12 + ["South"] * 12
    assert forecast["predicted Sales"] == pytest.approx(stored[:24], rel=1e-9)
