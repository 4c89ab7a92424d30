"""Printing a described sheet into live Excel."""

from collections.abc import Iterator, Mapping
from itertools import groupby

import xlwings

from xlnn.excel import native
from xlnn.excel.charts import draw_chart
from xlnn.excel.link import log_failure
from xlnn.excel.ranges import cells_at, write_cells
from xlnn.sheets.sheet import Area, Sheet, Style


def write_sheet(page: xlwings.Sheet, sheet: Sheet) -> None:
    """Fill an empty page with the sheet's cells and their styles."""
    write_cells(page, Area(0, 0), sheet.rows)
    for area, style in sheet.styles:
        if area.rows and area.columns:
            apply_style(cells_at(page, area), style)
    for area in sheet.merged:
        cells_at(page, area).merge()
    widths = {area.column + across: width for area, width in sheet.widths for across in range(area.columns)}
    for column, count, width in _runs(widths):
        cells_at(page, Area(0, column, columns=count)).column_width = width
    for row, count, height in _runs(sheet.heights):
        cells_at(page, Area(row, 0, rows=count)).row_height = height
    native.calculate(page)  # the workbook may be set to calculate only on demand


def finish_sheet(page: xlwings.Sheet, sheet: Sheet) -> list[str]:
    """Add the charts and the page layout, and name what Excel refused. No network is lost over these."""
    refused = []
    for chart in sheet.charts:
        try:
            draw_chart(page, chart)
        except native.refusals():
            log_failure("Excel refused a chart")
            refused.append(f'the chart "{chart.title}"')
    if sheet.print_area:
        try:
            page.show_gridlines = sheet.gridlines
            page.page_setup.print_area = sheet.print_area.a1(absolute=True)
            native.fit_one_page_wide(page, [cells_at(page, Area(row, 0)) for row in sheet.page_breaks])
        except native.refusals():  # as on a computer without a printer
            log_failure("Excel refused the page layout")
            refused.append("the page layout")
    return refused


def apply_style(cells: xlwings.Range, style: Style) -> None:
    font = {"bold": style.bold, "italic": style.italic, "size": style.size, "color": style.colour}
    cell = {
        "color": style.fill,
        "horizontal_alignment": style.align,
        "vertical_alignment": style.vertical,
        "wrap_text": style.wrap,
    }
    for name, value in font.items():
        if value is not None:
            setattr(cells.font, name, value)
    for name, value in cell.items():
        if value is not None:
            setattr(cells, name, value)
    if style.number_format:
        native.set_number_format(cells, style.number_format)


def _runs(sizes: Mapping[int, float]) -> Iterator[tuple[int, int, float]]:
    """Neighbouring rows or columns of one size, which one call can set: the first, how many, and the size."""
    for size, run in groupby(range(max(sizes, default=-1) + 1), sizes.get):
        if size is not None:
            lines = list(run)
            yield lines[0], len(lines), size
