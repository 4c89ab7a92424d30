import io
import re
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from pathlib import Path

import openpyxl
import pytest
from pyopenvba.formula._calc import registry
from xlwings import constants

from tests.excel.com import ComError, to_vba
from tests.excel.samples import model, sales
from tests.support.agreement import assert_cells_agree, assert_functions_agree, python_predictions
from tests.support.datasets import wide_network
from tests.support.engines import IronCalc
from tests.support.loans import cheapest, loans, row_of
from tests.support.networks import RICH_INPUTS, RICH_ROWS, ROWS, random_network
from tests.support.series import monthly
from tests.test_format_1 import ROWS as FORMAT_1_ROWS
from xlnn import api
from xlnn.errors import ExcelError
from xlnn.excel import Networks, native
from xlnn.excel.store import functions_format, store
from xlnn.files import network_bytes, write_sheets
from xlnn.sheets import FORMAT_VERSION, LAMBDAS, Area, report_sheet

pytestmark = pytest.mark.usefixtures("spills_on_demand")


@pytest.fixture(scope="module")
def tested():
    """A network with held-out rows, and so with every part of the Report."""
    return api.train(sales(150), hidden=3, epochs=10, holdout=0.3, history=True).trained


def saved(excel, folder):
    excel.memory.save(folder / "saved.xlsx")
    return folder / "saved.xlsx"


def looks(page):
    def look(cell):
        font, fill, place = cell.font, cell.fill.fgColor.rgb, cell.alignment
        colour = font.color.rgb[2:] if font.color and font.color.type == "rgb" else None
        code, is_explain = cell.number_format, page.title == "Explain"
        if is_explain:  # Excel escapes its minus signs as it saves
            code = code.replace("\\-", "-")
        style = font.b, font.i, font.sz, colour, cell.fill.fill_type and fill[2:], code
        value = getattr(cell.value, "text", cell.value)  # an array formula is an object
        if cell.data_type == "f":  # Excel spells small numbers its own way
            value = re.sub(r"\d[\d.]*(E[-+]?\d+)?", lambda number: repr(float(number[0])), value)
        elif is_explain and isinstance(value, float):  # the rest of an array formula, which each works out
            value = pytest.approx(value, rel=1e-12, abs=0)
        return value, *style, place.horizontal, place.vertical or "bottom", bool(place.wrap_text)

    return {cell.coordinate: look(cell) for row in page.iter_rows() for cell in row if cell.value is not None}


def names(book):
    return {name.name: name.refers_to for name in book.names if not name.name.startswith("NN")}


def test_cells_and_styles_equal_the_network_files(excel, explains, workbook, tested, tmp_path):
    stored = store(workbook(sales()), tested, None)
    live, file = map(openpyxl.load_workbook, (saved(excel, tmp_path), io.BytesIO(network_bytes(tested))))
    assert (stored.sheets, stored.refused, live.sheetnames) == (
        ["Report", "Network", "Explain"],
        [],
        ["Data", *stored.sheets],
    )
    with_rows = openpyxl.load_workbook(io.BytesIO(write_sheets([report_sheet(tested, holds_data=True)])))
    for page in (with_rows["Report"], file["Network"], file["Explain"]):
        assert looks(live[page.title]) == looks(page)
        assert set(live[page.title].merged_cells.ranges) == set(page.merged_cells.ranges)
    assert live.defined_names["net"].value == file.defined_names["net"].value
    assert not live["Report"].sheet_view.showGridLines
    for row, height in report_sheet(tested, holds_data=True).heights.items():
        assert live["Report"].row_dimensions[row + 1].height == pytest.approx(height, abs=0.75)


def test_the_report_has_native_charts_on_its_own_cells_and_prints_one_page_wide(excel, workbook, tested):
    store(workbook(sales()), tested, None)
    report, [drawings], [setup, _] = (
        report_sheet(tested, holds_data=True),
        excel.charts.values(),
        excel.setups.values(),
    )
    assert len(drawings.items) == len(report.charts) > 2
    for drawing, chart in zip(drawings.items, report.charts, strict=True):
        parts = drawing.Chart.members
        titles = [parts["ChartTitle"].Text, parts["axis 1"].AxisTitle.Text, parts["axis 2"].AxisTitle.Text]
        assert titles == [chart.title, chart.x_title, chart.y_title]
        if chart.kind != "scatter":
            assert parts["axis 1"].TickLabelPosition == constants.TickLabelOrientation.xlTickLabelPositionLow
        series = [(each.Name, each.XValues.Address, each.Values.Address) for each in parts["series"].items]
        assert series == [
            (plot.name, plot.x.a1(absolute=True), plot.y.a1(absolute=True)) for plot in chart.plots
        ]
    assert (setup.Zoom, setup.FitToPagesWide, setup.FitToPagesTall) == (False, 1, False)
    assert excel.page_breaks == [row + 1 for row in report.page_breaks]


@pytest.mark.parametrize(("targets", "is_german"), [("two amounts", False), ("many classes", True)])
def test_what_was_written_calculates_rightly_in_ironcalc(excel, workbook, tmp_path, targets, is_german):
    excel.is_german, trained = is_german, random_network(targets, hidden=(3, 2))
    book = workbook(sales(0))
    store(book, trained, None)
    assert [page.name for page in book.sheets] == ["Data", "Network"]
    assert not excel.calls["Comment"]  # setting one can garble a LAMBDA under other regional settings
    engine = IronCalc(saved(excel, tmp_path))
    engine.put("Network", 4, 2, ROWS[:1])
    assert_functions_agree(engine, trained.predictor, ROWS)
    [expected] = python_predictions(trained.predictor, ROWS[:1]).values
    assert_cells_agree(engine.get("Network", 7, 2, 1, len(expected)), [expected])


def test_number_formats_mean_the_same_with_a_decimal_comma(excel, workbook):
    excel.is_german, book = True, workbook(sales(0))
    store(book, random_network("two classes"), None)
    page = book.sheets["Network"]
    row = [label for [label] in excel.values("A1:A20", "Network")].index("Probability")
    assert page[row, 1].number_format == "0.0%"


def test_calls_do_not_grow_with_the_weights(excel, workbook):
    counts = []
    for hidden in ((32, 2), (50, 20)):
        book = workbook(sales(0), name=f"{hidden[0]}.xlsx")
        excel.calls.clear()
        store(book, random_network(hidden=hidden), None)
        counts.append(excel.calls.copy())
    assert counts[0] == counts[1]


def test_dates_are_the_same_days_in_a_1904_workbook(excel, workbook):
    rows = [
        ["Size", "Day", "Price"],
        *([size, day, (day - datetime(2026, 3, 1)).days] for size, day, *_ in sales(90)[1:]),
    ]
    trained = api.train(rows, hidden=3, epochs=30, holdout=0.3, time="none").trained
    seen = []
    for name, from_1904 in (("1900.xlsx", False), ("1904.xlsx", True)):
        store(workbook(rows, name=name, from_1904=from_1904), trained, None)
        charts = [drawing.Chart.members for drawing in list(excel.charts.values())[-1].items]
        [by_day] = [parts for parts in charts if parts["axis 1"].AxisTitle.Text == "Day"]
        days = [excel.values("C4", "Network")[0][0], by_day["axis 1"].MinimumScale]
        days.append(by_day["series"].items[0].XValues.Value2[0][0])
        seen.append([*(day + 1462 * from_1904 for day in days), excel.values("B7", "Network")[0][0]])
    assert seen[1] == pytest.approx(seen[0], rel=1e-12)


def test_the_users_sheets_names_and_tables_keep_their_names(excel, workbook):
    def finish(file, _):
        file.add_worksheet("report").write("A1", "mine")
        file.define_name("net", "=Data!$D$2:$D$21")

    book = workbook(sales(), table={"name": "net_2"}, finish=finish)
    stored = store(book, model().trained, None)
    assert (stored.name, stored.sheets) == ("net_3", ["Report 2", "Network 2"])
    assert (names(book)["net"], excel.values("A1", "report")) == ("=Data!$D$2:$D$21", [["mine"]])
    assert Networks.of(book).sound["net_3"].record.options.name == "net_3"


def test_a_name_whose_sheet_was_deleted_is_used_again(workbook):
    book = workbook(sales(0))
    book.names.add("net", "=#REF!$A$28:$O$95")
    assert store(book, random_network(), None).name == "net"


def test_a_new_network_joins_one_of_format_1_and_both_predict(excel, tmp_path):
    file = Path(__file__).parents[1] / "format_1" / "regression.xlsx"
    old, new = api.load(file).trained, random_network("two amounts", inputs=RICH_INPUTS)
    book = excel.open(file)
    assert functions_format(book) == 1
    assert store(book, new, None).name == "net_2"
    assert functions_format(book) == FORMAT_VERSION
    assert [book.names[name].refers_to_range[0, 1].value for name in Networks.of(book).sound] == [
        1,
        FORMAT_VERSION,
    ]
    old_rows = [[row[name] for name in old.predictor.coding.input_names] for row in FORMAT_1_ROWS]
    for name, trained, rows in (("net", old, old_rows), ("net_2", new, RICH_ROWS)):
        engine = IronCalc(saved(excel, tmp_path))
        engine.put("Data", 1, 1, rows)
        arguments = f"{name},Data!{Area(0, 0, len(rows), len(rows[0])).a1()}"
        assert assert_functions_agree(engine, trained.predictor, rows, arguments).values[0][0] is not None


def test_a_workbook_with_newer_functions_keeps_them(excel, workbook):
    book = workbook(sales())
    store(book, random_network(), None)
    book.names["NN_FORMAT"].refers_to = f"=LAMBDA({FORMAT_VERSION + 1})"
    book.names["NNCHECK"].refers_to = '=LAMBDA(p_net,p_range,"newer")'
    newer = [book.names[each.name].refers_to for each in LAMBDAS]
    assert store(book, model().trained, None).name == "net_2"
    excel.select("A1")
    excel.click("Predict")
    assert excel.values("E2") == [[pytest.approx(model().predict(sales(1))[0], rel=1e-9)]]
    assert [book.names[each.name].refers_to for each in LAMBDAS] == newer


def test_the_explain_sheet_follows_its_own_calculator_and_needs_lambda(excel, explains, workbook, tested):
    book = workbook(sales())
    excel.has_lambda = False
    assert store(book, tested, None).sheets == ["Report", "Network"]
    excel.has_lambda = True
    assert store(book, tested, None).sheets == ["Report 2", "Network 2", "Explain 2"]
    assert re.search(r"'Network 2'!", book.sheets["Explain 2"]["A9"].formula)


def test_the_users_last_sheet_is_not_moved(excel, workbook):
    book = workbook(sales(0), finish=lambda file, _: file.add_worksheet("Last"))
    store(book, random_network(), None)
    assert ([page.name for page in book.sheets], excel.calls["Move"]) == (["Data", "Last", "Network"], 0)


def test_a_lambda_that_excel_calculates_wrongly_is_found_out(excel, workbook, monkeypatch):
    wrong = [
        replace(each, formula="=LAMBDA(p_net,p_range,7)") if each.name == "NNPREDICT" else each
        for each in LAMBDAS
    ]
    monkeypatch.setattr("xlnn.excel.store.LAMBDAS", wrong)
    book = workbook(sales(0))
    with pytest.raises(ExcelError, match='NNPREDICT gives "7", where Python has'):
        store(book, random_network(), None)
    assert (len(book.names), len(book.sheets)) == (0, 1)


def test_a_calculator_that_excel_calculates_wrongly_is_found_out(excel, workbook, monkeypatch):
    monkeypatch.setitem(registry.FUNCTIONS, "TANH", registry.FUNCTIONS["SIN"])
    excel.has_lambda, book = False, workbook(sales())
    with pytest.raises(ExcelError, match="The calculator gives"):
        store(book, random_network(hidden=(3, 2)), None)
    assert (len(book.names), len(book.sheets)) == (0, 1)


def test_a_workbook_that_rounds_what_is_written_is_found_out(excel, workbook, monkeypatch):
    def round_as_displayed(target, name, value, language):
        if name == "Value":
            target.vba_set(
                name, to_vba([[round(c, 2) if type(c) is float else c for c in row] for row in value])
            )
        return name == "Value"

    book = workbook(sales(0))
    monkeypatch.setattr(excel, "intercept", round_as_displayed)
    with pytest.raises(ExcelError, match="precision as displayed"):
        store(book, random_network(), None)
    assert (names(book), len(book.sheets)) == ({}, 1)


def test_refused_charts_and_page_layout_cost_no_network(excel, workbook, tested):
    excel.refuses = lambda name, _: name in ("NewSeries", "Zoom")
    book = workbook(sales())
    message = store(book, tested, None).describe()
    assert "would not finish the chart" in message
    assert "the page layout" in message
    assert list(Networks.of(book).sound) == ["net"]


def test_a_busy_excel_is_not_taken_for_one_without_lambda(excel, workbook):
    app, excel.is_busy = workbook(sales(0)).app, True
    with pytest.raises(ComError):
        native.has_lambda(app)


def test_a_protected_workbook_is_refused(workbook):
    book = workbook(sales(0))
    book.api.Protect(Structure=True)
    with pytest.raises(ExcelError, match="Review > Protect Workbook"):
        store(book, random_network(), None)


def test_an_excel_without_lambda_gets_the_network_and_its_calculator(excel, workbook):
    excel.has_lambda, book = False, workbook(sales(0))
    assert "no LAMBDA" in store(book, random_network(), None).describe()
    assert [name.name for name in book.names] == ["net"]
    assert isinstance(excel.values("B7", "Network")[0][0], float)


@pytest.mark.parametrize("has_lambda", [True, False])
def test_a_forecast_gets_its_sheet_with_formulas_where_excel_has_lambda(
    excel, workbook, tmp_path, monkeypatch, has_lambda
):
    forecast = api.train(monthly(48)[0], horizon=2)
    monkeypatch.setattr("xlnn.excel.native.has_lambda", lambda app: has_lambda)
    book = workbook(sales())
    stored = store(book, forecast.trained, None)
    assert (stored.sheets, stored.refused) == (["Report", "Forecast", "Plan", "Network"], [])
    page, months = book.sheets["Forecast"], [datetime(2019, 1, 1), datetime(2019, 2, 1)]
    assert page["A2:A3"].value == months and len(page.charts) == 1
    assert page["B2:B3"].value == pytest.approx(forecast.predict({"Date": months}).tolist())
    assert ("NNPREDICT(net,A3)" in page["B3"].formula) == has_lambda
    assert page["R2:R41"].value == pytest.approx(list(monthly(48)[0]["Sales"][8:]))  # the chart's past
    store(book, api.train(monthly(50)[0], horizon=2).trained, "net")
    *_, forecast_page, plan_page, _ = book.sheets
    assert plan_page["B21:C21"].value == forecast_page["B2:B3"].value != page["B2:B3"].value


def test_the_best_threshold_follows_the_costs_in_the_live_report(excel, workbook):
    trained, book = loans(rows=600), workbook(sales(0))
    assert store(book, trained, None).refused == []
    rows = report_sheet(trained, holds_data=True).rows
    costs, best = row_of(rows, "Cost of a miss") + 1, row_of(rows, "Best threshold") + 1
    listed = takewhile(bool, rows[row_of(rows, "Every threshold tried") + 2 :])
    thresholds = [row[0] for row in listed]
    for miss, false_alarm in ((900, 100), (900, 5)):
        book.sheets["Report"].range(f"B{costs}").value = [[miss], [false_alarm]]
        [found] = excel.values(f"B{best}:G{best}", "Report")
        assert found == pytest.approx(cheapest(trained, thresholds, miss, false_alarm))


def test_a_wide_calculator_prints_on_landscape_pages_that_repeat_its_labels(excel, workbook):
    assert store(workbook(sales(0)), wide_network(13), None).refused == []
    *_, setup = excel.setups.values()
    assert (setup.FitToPagesWide, setup.PrintTitleColumns) == (2, "$A:$A")
    assert setup.Orientation == constants.PageOrientation.xlLandscape
