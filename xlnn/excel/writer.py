"""Printing a described sheet, with its charts, into live Excel."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

import xlwings

from xlnn.excel import native
from xlnn.excel.link import log_failure
from xlnn.excel.ranges import cells_at, write_cells
from xlnn.sheets import Area, Chart, Plot, Sheet, Style

_KINDS = {"scatter": "xy_scatter", "bar": "bar_clustered", "column": "column_clustered"}
_LOOKS = {
    "line": "xy_scatter_lines_no_markers",
    "dashed": "xy_scatter_lines_no_markers",
    "points": "xy_scatter",
    "line and points": "xy_scatter_lines",
}
_LONGEST_TITLE = 255  # Excel's limit, in characters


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
            _draw_chart(page, chart)
        except native.refusals():
            log_failure("Excel refused a chart")
            refused.append(f'the chart "{chart.title}"')
    if sheet.print_area:
        try:
            page.show_gridlines = sheet.gridlines
            page.page_setup.print_area = sheet.print_area.a1(absolute=True)
            breaks = [cells_at(page, Area(row, 0)) for row in sheet.page_breaks]
            native.fit_to_pages(page, sheet.pages_wide, breaks)
            if sheet.landscape:
                native.print_in_landscape(page)
            if sheet.pages_wide > 1:
                native.repeat_first_column(page)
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


def _draw_chart(page: xlwings.Sheet, chart: Chart) -> None:
    cells = cells_at(page, chart.area)
    drawing = page.charts.add(cells.left, cells.top, cells.width, cells.height, _KINDS[chart.kind])
    for number, plot in enumerate(chart.plots, 1):
        native.add_series(drawing, cells_at(page, plot.x), cells_at(page, plot.y))
        _dress(drawing.series(number), chart, plot)
    drawing.title = _literal(chart.title)
    if len(chart.plots) > 1:
        drawing.legend.position = "bottom"
    else:
        drawing.legend.visible = False
    if chart.log_y:
        native.make_logarithmic(drawing.value_axis)
    _label(drawing.category_axis, chart.x_title, chart.x_range, chart.x_step, chart.x_format)
    _label(drawing.value_axis, chart.y_title, chart.y_range, chart.y_step, chart.y_format)
    if chart.kind == "bar":  # the first bar on top, with the scale still underneath
        drawing.category_axis.set(reverse_order=True, crosses="maximum")
    elif chart.kind == "scatter":  # rather than at zero, which may be in the middle of the plot
        drawing.category_axis.crosses = drawing.value_axis.crosses = "minimum"
    if chart.kind != "scatter":  # or they would lie over any negative bars
        native.put_labels_low(drawing.category_axis)
    native.set_font_sizes(drawing, text=9, title=11)


def _dress(series: xlwings.ChartSeries, chart: Chart, plot: Plot) -> None:
    series.name = _literal(plot.name)
    if chart.kind != "scatter":
        series.fill_color = plot.colour
        return
    series.chart_type = _LOOKS[plot.look]
    if plot.look != "points":
        series.line_color = plot.colour
    if plot.look == "dashed":
        native.make_dashed(series)
    if "points" in plot.look:
        series.set(
            marker_style="circle",
            marker_size=3 if plot.look == "points" else 5,
            marker_foreground_color=plot.colour,
            marker_background_color=plot.colour,
        )


def _label(
    axis: Any, title: str, limits: tuple[float, float] | None, step: float | None, number_format: str | None
) -> None:
    axis.title = _literal(title)
    if limits:
        axis.set(minimum_scale=limits[0], maximum_scale=limits[1])
    if step:
        axis.major_unit = step
    if number_format:
        native.set_axis_format(axis, number_format)


def _literal(text: str) -> str:
    """Excel takes a title that starts with = for a formula; a zero-width space keeps it text."""
    return (f"\u200b{text}" if text.startswith("=") else text)[:_LONGEST_TITLE]
