import numpy as np
import pandas as pd
import pytest

import xlnn
from xlnn.job import describe


def shops(first, count, rows_each=20):
    """Each shop has a level of its own, with a deviation of 10. The noise is 1."""
    random = np.random.default_rng(first)
    shop = np.repeat(np.arange(count), rows_each)
    price = random.normal(size=len(shop))
    sales = random.normal(0, 10, count)[shop] + 3 * price + random.normal(size=len(shop))
    return pd.DataFrame({"Shop": [f"S{first + number}" for number in shop], "Price": price, "Sales": sales})


def share_inside(model, table):
    return table["Sales"].between(*model.predict_interval(table).T).mean()


@pytest.mark.parametrize("count", [30, 80], ids=["flags", "target codes"])
def test_a_new_label_gets_its_own_error_and_a_wider_interval(count, tmp_path):
    known = shops(0, count)
    new = shops(1000, 300)
    model = xlnn.train(known, hidden=0)
    holdout = model.summary()["holdout"]
    assert holdout["rmse"] == pytest.approx(1, rel=0.2)
    assert holdout["new_labels"]["Shop"]["rmse"] == pytest.approx(model.evaluate(new)["rmse"], rel=0.25)
    assert "That is for a known Shop: for a new one it misses by about" in " ".join(describe(model.trained))
    model.save(tmp_path / "net.txt")
    saved = xlnn.load(tmp_path / "net.txt")
    assert 0.8 < share_inside(saved, new) < 0.99
    assert 0.85 < share_inside(saved, known) < 0.96


def test_labels_that_do_not_matter_get_no_second_error():
    table = shops(0, 30)
    table["Shop"] = table["Shop"].sample(frac=1, random_state=0).to_numpy()
    assert xlnn.train(table, hidden=0).summary()["holdout"]["new_labels"] == {}
