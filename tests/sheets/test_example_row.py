import numpy as np
import openpyxl

import xlnn


def test_where_columns_of_0_and_1_stand_for_labels_the_example_has_one_label(tmp_path):
    rng = np.random.default_rng(0)
    makes = rng.integers(4, size=200)
    table = {f"Make {make}": (makes == make).astype(float) for make in range(4)}
    table["Price"] = 10 + 5 * makes + rng.normal(size=200)
    xlnn.train(table, hidden=0, holdout=0).save(tmp_path / "net.xlsx")
    rows = openpyxl.load_workbook(tmp_path / "net.xlsx")["Network"].values
    example = next(row for row in rows if row[0] == "Input")
    assert sorted(example[1:5]) == [0, 0, 0, 1]
