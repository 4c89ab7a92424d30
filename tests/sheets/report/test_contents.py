import calendar
import functools
import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from sklearn.metrics import mean_absolute_percentage_error

from tests.support.datasets import curved, dataset_of, train
from tests.support.engines import libreoffice
from xlnn.files import write_sheets
from xlnn.job import Trained, summarise
from xlnn.sheets import Formula, block_cells, read_block, report_sheet

X, Y = curved(300)
LONG = "a label that goes on " * 15
RANDOM = np.random.default_rng(0)
CASES = {
    "amount": (X, Y),
    "two classes": (X, np.where(Y > 1, "yes", "no")),
    "three classes": (X, np.array(["=1+1", "007", LONG])[np.digitize(X[:, 0], [-0.5, 0.5])]),
    "100 classes": (X, (X[:, 0].argsort().argsort() // 3).astype(str)),
    "800 inputs": (np.column_stack([X[:100], RANDOM.integers(2, size=(100, 797))]), Y[:100]),
    "ten rows": (X[:10], Y[:10]),
    "eight targets": (X[:40], {f"y{index}": Y[:40] + index * X[:40, 0] for index in range(8)}),
    "noise": (X, RANDOM.normal(size=300)),
    "awkward": (
        {"tiny": X[:, 0] * 1e-9, "town": np.where(X[:, 1] > 0, "=A1", LONG), "constant": np.ones(300)},
        {
            "tiny": Y * 1e-9,
            "huge": Y * -1e12,
            "offset": Y + 1e9,
            "due": np.datetime64("2025-01-01") + (Y * 30).astype(int).astype("m8[D]"),
        },
    ),
}


@functools.cache
def trained_on(case):
    return train(dataset_of(*CASES[case]))


def report(case, show_rows=False):
    trained = trained_on(case)
    options = replace(trained.record.options, show_rows=show_rows)
    return report_sheet(replace(trained, record=replace(trained.record, options=options)))


def text_of(rows):
    return "\n".join(cell for row in rows for cell in row if isinstance(cell, str))


def cells_in(area):
    return set(
        itertools.product(range(area.row, area.last_row + 1), range(area.column, area.last_column + 1))
    )


def line_of(sheet, label):
    return next(row[1:] for row in sheet.rows if row[:1] == [label])


def test_the_first_screen_answers_the_three_questions():
    sheet = report("amount")
    first_screen, holdout = text_of(sheet.rows[:15]), summarise(trained_on("amount"))["holdout"]
    for words in (
        "less error than a straight-line fit",
        "leans most on x0 and x1",
        "=NNPREDICT(net, A2:C2)",
        "trained on all 300 rows",
    ):
        assert words in first_screen
    assert f"misses by {holdout['mae']:.3f} on average" in first_screen
    assert f"RMSE has a 95% range of {holdout['rmse_range'][0]:.3f} to" in text_of(sheet.rows)
    for label, scores in (("This network", holdout), ("A straight-line fit", holdout["baselines"]["linear"])):
        assert line_of(sheet, label)[:3] == pytest.approx([scores["rmse"], scores["mae"], scores["r2"]])


@pytest.mark.parametrize(
    ("case", "titles"),
    [
        ("amount", ["Predicted against actual", "Misses", "Importance", "What if x0", "Cost"]),
        ("two classes", ["ROC", "Lift", "Calibration", "Importance", "Cost"]),
    ],
)
def test_the_charts(case, titles):
    charts = report(case).charts
    assert [title for title in titles if any(chart.title.startswith(title) for chart in charts)] == titles


def chart_of(sheet, title):
    """The chart, and the x and y of its first plot."""
    [chart] = [each for each in sheet.charts if each.title.startswith(title)]
    x, y = chart.plots[0].x, chart.plots[0].y
    return chart, *([row[area.column] for row in sheet.rows[area.row : area.last_row + 1]] for area in (x, y))


def by_label(labels, target=lambda turns: 100 + 10.0 * turns):
    turns = np.arange(240) % len(labels)
    inputs = {"When": np.array(labels)[turns], "x": X[:240, 0]}
    return report_sheet(train(dataset_of(inputs, target(turns)), holdout=0))


@pytest.mark.parametrize(
    "labels",
    [
        calendar.month_name[1:],
        [*calendar.month_abbr[1:], "All year"],
        ["Januar", "Februar", "März", "Mai", "Oktober", "Dezember"],
        ["Mon", "Tues", "Wed", "Thur", "Fri", "Sat", "Sun"],
        ["lun.", "mar.", "mer.", "jeu.", "ven."],
        ["Mo", "Di", "Mi", "Do", "Fr", "Sa", "So"],
        ["Week 1", "Week 2", "Week 10"],
        ["April", "Bob", "Carl", "Jan"],
    ],
)
def test_labels_are_charted_in_their_own_order(labels):
    _, shown, heights = chart_of(by_label(labels), "What if When")
    assert shown == labels
    assert np.corrcoef(heights, range(len(labels)))[0, 1] > 0.95


@pytest.mark.parametrize(
    ("level", "heights"),
    [
        (100.0, [100, 110, 120]),
        (-500.0, [-10, 0, 10]),
        (-120.0, [-120, -110, -100]),
        (1e9, [-10, 0, 10]),
        (np.datetime64("2025-01-01"), [-10, 0, 10]),
    ],
)
def test_bars_start_at_zero_and_still_show_the_differences(level, heights):
    chart, _, shown = chart_of(by_label(["a", "b", "c"], lambda turns: level + 10 * turns), "What if When")
    assert chart.y_range[0] <= 0 <= chart.y_range[1]
    assert shown == pytest.approx(heights, abs=1.5)
    assert ("above the bars' average" in chart.y_title) == (heights[1] == 0)


def test_a_flag_of_0_and_1_gets_two_bars():
    chart, shown, heights = chart_of(by_label([0, 1], lambda turns: 100 + 50.0 * turns), "What if When")
    assert (chart.kind, shown) == ("column", ["0", "1"])
    assert heights == pytest.approx([100, 150], abs=1.5)


def test_a_small_table_gets_a_point_for_every_five_rows():
    _, predicted, _ = chart_of(report_sheet(train(dataset_of(X[:62], Y[:62]))), "Predicted against actual")
    assert len(predicted) == 12


def test_only_a_positive_amount_gets_its_error_in_percent():
    trained = train(dataset_of(X, Y + 10))
    outcomes = trained.assessment.targets[0].tested.outcomes
    expected = mean_absolute_percentage_error(outcomes.actual, outcomes.predicted)
    sheet = report_sheet(trained)
    assert line_of(sheet, "On test rows")[3] == "MAPE"
    assert line_of(sheet, "This network")[3] == pytest.approx(expected)
    assert "MAPE" not in text_of(report("amount").rows)
    assert "of the average value" not in text_of(report("amount").rows)
    by_target = summarise(trained_on("awkward"))["holdout"]["mape"]
    assert [name for name, value in by_target.items() if value is not None] == ["offset"]


@pytest.mark.parametrize("case", CASES)
def test_the_answers_hold_no_jargon(case):
    answers = itertools.takewhile(bool, report(case).rows[3:])
    jargon = r"RMSE|MAE|MAPE|AUC|R²|Brier|held.out|regression|validation|baseline|95% range| 0%|\(\d"
    assert not re.findall(jargon, text_of(answers))


def test_each_target_has_a_verdict_in_its_own_colour_also_after_loading():
    trained = train(dataset_of(X[:, :2], {"line": X[:, 0] + X[:, 2], "noise": CASES["noise"][1]}))
    for sheet in map(report_sheet, (trained, read_block(block_cells(trained)))):
        first = next(index for index, row in enumerate(sheet.rows) if row[:1] == ["Is it any good?"])
        assert sheet.rows[first][1].startswith("line: The network beats")
        assert sheet.rows[first + 1][1].startswith("noise: Nothing was learned")
        colours = {area.row: style.colour for area, style in sheet.styles if area.column == 1}
        assert colours[first + 1] == "#B42318" != colours[first]


@pytest.mark.parametrize("rows", [30, 900])
def test_a_bad_row_is_seen_and_found_only_beside_its_table(rows):
    x = curved(rows)[0]
    y = x[:, 0] + x[:, 1] / 10
    y[16] += 9
    trained = train(dataset_of(x, y), epochs=10)
    sheet = report_sheet(trained, holds_data=True)
    first_listed = next(row for row in sheet.rows if row and re.fullmatch(r"Row \d+", str(row[0])))
    assert first_listed[:2] == ["Row 18", pytest.approx(y[16])]
    assert max(chart_of(sheet, "Predicted against actual")[2]) == pytest.approx(y[16])
    assert "This workbook holds your table" in text_of(sheet.rows)
    handed_on = report_sheet(trained).rows
    assert not re.search(r"Row \d", text_of(handed_on))
    assert not any(cell == pytest.approx(y[16]) for row in handed_on for cell in row)


def test_the_confusion_table_keeps_labels_as_they_are():
    sheet, confusion = report("three classes"), summarise(trained_on("three classes"))["holdout"]["confusion"]
    assert [line_of(sheet, label) for label in ("007", "=1+1", LONG)] == confusion


@pytest.mark.parametrize(
    ("case", "words"),
    [("ten rows", "too few rows to test"), ("noise", "no better than guessing the average")],
)
def test_it_does_not_flatter(case, words):
    sheet = report(case)
    assert words in text_of(sheet.rows[:8])
    assert not any(chart.title.startswith(("Importance", "What if")) for chart in sheet.charts)


def test_single_rows_are_shown_only_when_asked_for():
    def rows_shown(sheet):
        numbers = np.array([cell for row in sheet.rows for cell in row if isinstance(cell, float)])
        values = np.column_stack([X, Y])
        return np.isclose(values[..., None], numbers, rtol=1e-9, atol=0).any(axis=(1, 2)).sum()

    assert rows_shown(report("amount")) == 0
    shown, tested = report("amount", show_rows=True), trained_on("amount").assessment.targets[0].tested
    assert rows_shown(shown) == 300
    worst = tested.rows[tested.outcomes.losses.argmax()]
    assert line_of(shown, f"Row {worst + 2}")[0] == pytest.approx(Y[worst])


def test_a_loaded_network_gets_a_short_report():
    trained = trained_on("two classes")
    sheet = report_sheet(Trained(trained.predictor, trained.record, trained.history))
    for words in (trained.record.verdict, trained.record.testing, *trained.record.errors, "short report"):
        assert words in text_of(sheet.rows)
    assert [chart.title for chart in sheet.charts] == ["Cost while training"]


@pytest.mark.parametrize("show_rows", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_nothing_overlaps_or_leaves_the_page(case, show_rows):
    sheet = report(case, show_rows)
    filled = {
        (row, column): cell.result if isinstance(cell, Formula) else cell
        for row, cells in enumerate(sheet.rows)
        for column, cell in enumerate(cells)
        if cell is not None
    }
    assert all(
        isinstance(cell, str) or (isinstance(cell, float) and np.isfinite(cell)) for cell in filled.values()
    )
    taken, printed = set(filled), cells_in(sheet.print_area)
    assert {cell for cell in taken if cell[0] <= sheet.print_area.last_row} <= printed
    for chart in sheet.charts:
        covered = cells_in(chart.area)
        assert covered <= printed - taken
        assert not any(chart.area.row < row <= chart.area.last_row for row in sheet.page_breaks)
        assert chart.title and chart.x_title and chart.y_title
        assert all(cells_in(plot.x) <= set(filled) and cells_in(plot.y) & set(filled) for plot in chart.plots)
        taken |= covered
    assert len(sheet.styles) < 140 + 10 * len(trained_on(case).predictor.coding.targets)


@pytest.mark.needs("soffice")
def test_it_prints_one_page_wide_with_every_number_readable(tmp_path):
    sheets = [report(case, show_rows=True) for case in ("awkward", "two classes")]
    path = tmp_path / "reports.xlsx"
    path.write_bytes(
        write_sheets([replace(sheet, name=f"Report {place}") for place, sheet in enumerate(sheets)])
    )
    [pdf] = libreoffice([path], tmp_path, to="pdf")
    pages = [page.extract_text() for page in PdfReader(pdf).pages]
    assert len(pages) == sum(len(sheet.page_breaks) + 1 for sheet in sheets)
    assert "How wrong is it?" in pages[0]
    assert not any("###" in page or "None" in page for page in pages)
