import xlnn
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
        "Among two": trained(sales, ["Price", "Floor"]),
    }
    header, *rows = side_by_side(networks)
    assert header == ["", "New", "Among two"]
    assert [row[0] for row in rows] == ["RMSE", "MAE", "R²"]


def test_several_targets_are_named(sales):
    rows = side_by_side({"New": trained(sales, ["Price", "Floor"])})
    assert rows[1::4] == [["Price:"], ["Floor:"]]


def test_an_untested_network_has_no_table(sales):
    assert (
        side_by_side({"New": trained(sales, "Price", holdout=0), "Last try": trained(sales, "Price")}) == []
    )
