import io

import openpyxl
import pytest

from tests.support.networks import INPUTS, random_network
from xlnn.columns.coding import InputColumn
from xlnn.columns.dataset import Kind
from xlnn.files.network_file import network_bytes


def opened(**options):
    return openpyxl.load_workbook(io.BytesIO(network_bytes(random_network(**options))))


def test_nothing_stands_in_the_way_of_pasted_rows_and_the_header_stays_in_view():
    page = opened()["Predict"]
    assert [cell.value for cell in page[1]][: len(INPUTS)] == [column.name for column in INPUTS]
    assert page.freeze_panes == "A2"
    assert all(row[len(INPUTS)].data_type == "f" for row in page.iter_rows(min_row=2))


@pytest.mark.parametrize(("sheet", "above"), [("Predict", 1), ("Network", 3)])
def test_each_category_offers_its_own_labels_and_refuses_nothing(sheet, above):
    book, offered = opened(), {}
    for rule in book[sheet].data_validations.dataValidation:
        [cells] = rule.sqref.ranges
        [labels] = book["Network"][rule.formula1.removeprefix("Network!")]
        offered[book[sheet].cell(above, cells.min_col).value] = tuple(cell.value for cell in labels)
        assert not rule.showErrorMessage
    assert offered == {column.name: column.labels for column in INPUTS if column.labels}


def test_labels_that_look_like_numbers_can_be_typed():
    labels = {"Code": ("007", "1-2"), "Town": ("Ayr", "Rye")}
    book = opened(
        inputs=[InputColumn(name, Kind.CATEGORY, 0, 0, 1, False, two) for name, two in labels.items()]
    )
    for cells in (book["Predict"][2][:2], book["Network"][4][1:3]):
        assert [cell.number_format for cell in cells] == ["@", "General"]
