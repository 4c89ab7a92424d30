import pytest

import xlnn
from xlnn.job.trained import Trained
from xlnn.window.findings import side_by_side


def trained(sales, target, holdout=0.25, **options):
    return xlnn.train(sales, target, hidden=2, epochs=2, holdout=holdout, **options).trained


def test_only_scores_for_the_same_target_and_task_stand_side_by_side(sales):
    networks = {
        "New": trained(sales, "Floor"),
        "As classes": trained(sales, "Floor", task="classification"),
        "Other target": trained(sales, "Price"),
        "Untested": trained(sales, "Floor", holdout=0),
        "None": None,
        "Among two": trained(sales, ["Floor", "Price"]),
    }
    header, *rows = side_by_side(networks)
    assert header == ["", "New", "Among two"]
    assert [row[0] for row in rows] == ["RMSE", "MAE", "R²", "MAPE"]


@pytest.mark.parametrize(
    ("options", "is_beside", "is_beside_if_stored"),
    [
        ({"step": 0.1}, True, True),
        ({"seed": 5}, False, True),
        ({"holdout": 0.5}, False, False),
        ({"holdout": None}, False, False),
        ({"holdout_by": "Town"}, False, False),
    ],
)
def test_only_scores_from_the_same_test_stand_side_by_side(sales, options, is_beside, is_beside_if_stored):
    other = trained(sales, "Price", **options)
    networks = {"Last try": other, "Stored": Trained(other.predictor, other.record)}
    header, *_ = side_by_side({"New": trained(sales, "Price"), **networks})
    assert ("Last try" in header, "Stored" in header) == (is_beside, is_beside_if_stored)


def test_a_stored_network_is_still_compared_when_the_table_has_grown(sales):
    earlier = trained({name: cells[:100] for name, cells in sales.items()}, "Price")
    networks = {"New": trained(sales, "Price"), "Stored": Trained(earlier.predictor, earlier.record)}
    assert side_by_side(networks)[0] == ["", "New", "Stored"]


def test_several_targets_are_named(sales):
    rows = side_by_side({"New": trained(sales, ["Price", "Floor"])})
    assert [row for row in rows if len(row) == 1] == [["Price:"], ["Floor:"]]


def test_an_untested_network_has_no_table(sales):
    assert (
        side_by_side({"New": trained(sales, "Price", holdout=0), "Last try": trained(sales, "Price")}) == []
    )
