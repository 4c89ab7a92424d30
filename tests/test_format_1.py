"""Files of format version 1 must open, whole, in every release. Never write tests/format_1 again."""

from pathlib import Path

import pytest

import xlnn
from tests.support.agreement import assert_functions_agree
from tests.support.engines import IronCalc

FOLDER = Path(__file__).parent / "format_1"
ROWS = [
    {"Area": 55.5, "District": "Hill", "Listed": 45800.0, "Balcony": True, "Band": "low", "Rent": 790.0},
    {
        "Area": None,
        "District": "old town",
        "Listed": 45700.0,
        "Balcony": False,
        "Band": "high",
        "Rent": 1500.0,
    },
    {"Area": 300.0, "District": "Harbour", "Listed": 45900.0, "Balcony": False, "Band": "high", "Rent": 1.0},
]


@pytest.mark.parametrize("suffix", [".xlsx", ".txt"])
@pytest.mark.parametrize(
    ("name", "options", "history"),
    [
        ("regression", {"target": ("Rent",), "ignore": ("Band",), "history": True}, 20),
        ("two-classes", {"target": ("Balcony",), "threshold": 0.4, "unknown": "typical"}, 0),
        ("many-classes", {"target": ("Band",), "recipe": "n42", "ignore": ("Listed", "Rent", "Area")}, 0),
    ],
)
def test_it_predicts_as_its_own_stored_functions_do_and_keeps_its_record(name, options, history, suffix):
    model = xlnn.load(FOLDER / f"{name}{suffix}")
    rows = [[row[column] for column in model.inputs] for row in ROWS]
    expected = assert_functions_agree(IronCalc(FOLDER / f"{name}.xlsx"), model.trained.predictor, rows)
    assert expected.values[0][0] is not None
    assert (expected.intervals is not None) == (name == "regression")
    record = model.trained.record
    assert record.options.given() == {"hidden": (3,), "epochs": 20, "holdout": 0.4, **options}
    assert (record.rows, record.epochs, len(model.trained.history)) == (120, 20, history)
    assert model.summary()["holdout"]["rmse"] > 0
    assert all((record.summary, record.testing, record.verdict, record.row_digest))
