import pytest

from xlnn.tables.read import read_table

HEADER = ["Shop", "Staff", "Sales"]
SHOPS = [["a", 3, 10], ["b", 4, 20], ["c", 5, 25], ["d", 3, 15], ["e", 4, 20], ["f", 5, 30]]


def shops_in(rows):
    return "".join(str(row[0]) for row in read_table([HEADER, *rows]).rows())


@pytest.mark.parametrize(
    "footer",
    [
        [["Total", 24, 120]],
        [["TOTAL:", None, 119]],
        [["合計", 24, 120]],
        [[None, None, 120]],
        [["Average", 4, 20]],
        [["All shops", 4, 120]],
        [[None, 4, 120]],
        [[6, 24, 120]],
        [["Min", 3, 10], ["Max", 5, 30], ["Average", 4, 20]],
        [["Count", 6, 6]],
        [["Std dev", 0.894, 7.07]],
        [["All shops", 24, 120], ["Figures are provisional"]],
        [["Total", 24, 120], ["Max", 5, 30], ["Min", 3, 10]],
        [["Total", 24, 120], [], ["Figures are provisional"]],
    ],
)
def test_totals_are_left_out_and_said(footer):
    assert shops_in(SHOPS + footer) == "abcdef"
    assert "with totals" in read_table([HEADER, *SHOPS, *footer]).notes[0]


def test_subtotals_and_a_total_on_top():
    east, west = ["East Total", 12, 55], ["West Total", 12, 65]
    assert shops_in([*SHOPS[:3], east, *SHOPS[3:], west, ["Grand Total", 24, 120]]) == "abcdef"
    assert shops_in([["Total", 24, 120], *SHOPS]) == "abcdef"


@pytest.mark.parametrize(
    "row",
    [
        ["Average", 5, 12],
        ["Max", 3, 11],
        ["Total Wine", 4, 18],
        ["g", None, None],
        ["g", 4, 20],
        ["g", 7, 120],
    ],
)
def test_a_last_row_that_is_data_stays(row):
    assert shops_in([*SHOPS, row]) == "abcdef" + row[0]


def test_a_label_that_recurs_is_data():
    assert shops_in([["Total", 1, 2], *SHOPS, ["Total", 3, 4]]) == "TotalabcdefTotal"


def test_a_sweep_is_data():
    assert len(read_table({"x": [1, 2, 3, 4, 5, 15]})) == 6
    assert (
        len(read_table({"x": [2**power for power in range(14)], "y": [3 * 2**power for power in range(14)]}))
        == 14
    )


def test_results_can_line_up_with_the_callers_rows():
    assert len(read_table([HEADER, *SHOPS, ["Total", 24, 120]], line_up=True)) == 7


def test_a_row_of_ones_under_single_ones_is_data():
    rows = [[int(row == column) for column in range(6)] for row in range(6)]
    assert len(read_table([list("abcdef"), *rows, [1] * 6])) == 7


def test_a_constant_column_hides_no_average():
    rows = [[*row, 0.1] for row in [*SHOPS, ["Average", 4, 20]]]
    assert len(read_table([[*HEADER, "Rate"], *rows])) == len(SHOPS)
