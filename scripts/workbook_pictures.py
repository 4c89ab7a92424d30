"""Make the pictures of the workbook in docs/pictures/. Needs LibreOffice, poppler and ImageMagick.

Run it from the top of the repository: python -m scripts.workbook_pictures
"""

import csv
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import xlnn
from tests.support.chain import chain
from tests.support.engines import render
from xlnn.files import write_sheets
from xlnn.optimisation import best_settings, next_runs, parse_aims
from xlnn.options import ReadOptions
from xlnn.plan import read_dataset
from xlnn.sheets import (
    Area,
    Sheet,
    Style,
    best_sheet,
    calculator_area,
    classic_formulas,
    explain_sheet,
    forecast_sheet,
    network_sheet,
    plan_sheet,
    predict_sheet,
    report_sheet,
)
from xlnn.tables import read_table

ROOT = Path(__file__).parents[1]


def photograph(sheet: Sheet, area: Area, name: str, dpi: int, *others: Sheet) -> None:
    """The sheet as LibreOffice calculates it, beside the others that its formulas need."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.xlsx"
        path.write_bytes(write_sheets([replace(sheet, choices=[], print_area=area), *others]))
        page = render(path, folder, dpi, recalculate=True)[0]
        framed = ["-trim", "-bordercolor", "white", "-border", "12", "+dither", "-colors", "128", "-strip"]
        subprocess.run(
            ["convert", page, *framed, f"PNG8:{ROOT / 'docs' / 'pictures' / name}.png"], check=True
        )


def main() -> None:
    trained = xlnn.train(ROOT / "workbook_templates" / "concrete.xlsx").trained
    network, block = network_sheet(trained)
    report = report_sheet(trained)
    predict = predict_sheet(trained.predictor, "net", block)
    first_charts = report.charts[0].area
    photograph(report, replace(report.print_area, rows=first_charts.last_row + 1), "report", 125)
    with (ROOT / "docs" / "jobs" / "mixes.csv").open(encoding="utf-8") as file:
        _, *mixes = csv.reader(file)
    predict.put(1, 0, [list(map(float, amounts)) for _name, *amounts in mixes])
    # Narrower columns, and none for notes, so that the picture can be read on a page.
    count = len(trained.predictor.coding.inputs)
    predict.widths += [(Area(0, index), len(name) + 1) for index, name in enumerate(predict.rows[0][:count])]
    predict.widths.append((Area(0, count, 1, 3), 22))
    predict.styles.append((Area(0, count, 1, 3), Style(wrap=True)))
    predict.heights[0] = 45
    photograph(predict, Area(0, 0, 1 + len(mixes), count + 3), "predict", 150, network)
    photograph(network, Area(0, 0, 17, 9), "calculator", 110)
    inputs = calculator_area(trained.predictor, "Input")
    network.put(inputs.row, inputs.column, [[425.0, 106.0, 0.0, 153.0, 16.5, 852.0, 887.0, 7.0]])
    explained = explain_sheet(trained.predictor, network.name, block)
    photograph(explained, explained.print_area, "explain", 100, network)
    photograph_forecast()
    photograph_plan()
    photograph_best()
    photograph_accounts()
    photograph_orders()


def photograph_accounts() -> None:
    trained = xlnn.train(ROOT / "workbook_templates" / "accounts.xlsx").trained
    report = report_sheet(trained)
    costs = next(index for index, row in enumerate(report.rows) if row[:1] == ["Cost of a miss"])
    report.put(costs, 1, [[200.0], [50.0]])
    top = costs - 2  # the section's heading
    chart = next(chart.area for chart in report.charts if chart.area.row > costs)
    section = replace(report.print_area, row=top, rows=chart.last_row + 1 - top)
    photograph(report, section, "threshold", 125)
    network, block = network_sheet(trained)
    predict = predict_sheet(trained.predictor, "net", block)
    photograph(predict, Area(0, 0, 6, len(predict.rows[0]) - 2), "handed-over", 120, network)


def photograph_orders() -> None:
    trained = xlnn.train(ROOT / "workbook_templates" / "orders.xlsx", total="month", by="Product").trained
    sheet = plan_sheet(trained.predictor, trained.outlook, shows_actual=False)
    photograph(
        sheet, sheet.print_area, "orders", 130, forecast_sheet(trained.predictor, trained.outlook, None)
    )


def photograph_forecast() -> None:
    trained = xlnn.train(ROOT / "workbook_templates" / "drinks.xlsx").trained
    network, block = network_sheet(trained)
    sheet = forecast_sheet(trained.predictor, trained.outlook, classic_formulas(trained.predictor, block))
    photograph(sheet, sheet.print_area, "forecast", 190, network)


def photograph_best() -> None:
    path = ROOT / "workbook_templates" / "glue.xlsx"
    trained = xlnn.train(path, ["Strength", "Shrinkage"]).trained
    coding = trained.predictor.coding
    aims = parse_aims(coding, {"max": "Strength", "where": "Shrinkage<=2"})
    runs = next_runs(coding, read_dataset(read_table(path, ReadOptions(), coding.target_names), coding), aims)
    network, block = network_sheet(trained)
    sheet = best_sheet(aims, best_settings(trained, aims), runs, (network.name, block))
    photograph(sheet, sheet.print_area, "best", 120, network)


def photograph_plan() -> None:
    trained = xlnn.train(chain().replace("=Hull", "Hull"), horizon=6).trained
    sheet = plan_sheet(trained.predictor, trained.outlook, shows_actual=False)
    photograph(sheet, sheet.print_area, "plan", 110, forecast_sheet(trained.predictor, trained.outlook, None))


if __name__ == "__main__":
    main()
