"""Make the pictures of the workbook in docs/pictures/. Needs LibreOffice, poppler and ImageMagick.

Run it from the top of the repository: python -m scripts.workbook_pictures
"""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import xlnn
from tests.support.engines import render
from xlnn.files.xlsx_writer import write_sheets
from xlnn.sheets.forecast_sheet import forecast_sheet, function_calls
from xlnn.sheets.network_sheet import network_sheet
from xlnn.sheets.predict_sheet import predict_sheet
from xlnn.sheets.report.contents import report_sheet
from xlnn.sheets.sheet import Area, Formula, Sheet

ROOT = Path(__file__).parents[1]


def photograph(sheet: Sheet, area: Area, name: str, dpi: int) -> None:
    """Formulas are drawn by their stored results, as LibreOffice has no LAMBDA."""
    rows = [[cell.result if isinstance(cell, Formula) else cell for cell in row] for row in sheet.rows]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.xlsx"
        path.write_bytes(write_sheets([replace(sheet, rows=rows, choices=[], print_area=area)]))
        page = render(path, folder, dpi)[0]
        framed = ["-trim", "-bordercolor", "white", "-border", "12", "+dither", "-colors", "128", "-strip"]
        subprocess.run(
            ["convert", page, *framed, f"PNG8:{ROOT / 'docs' / 'pictures' / name}.png"], check=True
        )


def main() -> None:
    trained = xlnn.train(ROOT / "workbook_templates" / "concrete.xlsx").trained
    network, block = network_sheet(trained)
    report, predict = report_sheet(trained), predict_sheet(trained.predictor, "net", block)
    first_charts = report.charts[0].area
    photograph(report, replace(report.print_area, rows=first_charts.last_row + 1), "report", 125)
    photograph(predict, Area(0, 0, 6, len(predict.rows[0]) - 1), "predict", 170)
    photograph(network, Area(0, 0, 16, 9), "calculator", 150)
    photograph_forecast()


def photograph_forecast() -> None:
    trained = xlnn.train(ROOT / "workbook_templates" / "drinks.xlsx").trained
    sheet = forecast_sheet(trained.predictor, trained.outlook, function_calls(trained.predictor, "net"))
    photograph(sheet, sheet.print_area, "forecast", 190)


if __name__ == "__main__":
    main()
