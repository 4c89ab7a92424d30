"""Drawing a described chart on a live sheet."""

from typing import Any

import xlwings

from xlnn.excel import native
from xlnn.excel.ranges import cells_at
from xlnn.sheets.sheet import Chart, Plot

_KINDS = {"scatter": "xy_scatter", "bar": "bar_clustered", "column": "column_clustered"}
_LOOKS = {
    "line": "xy_scatter_lines_no_markers",
    "dashed": "xy_scatter_lines_no_markers",
    "points": "xy_scatter",
    "line and points": "xy_scatter_lines",
}
_LONGEST_TITLE = 255


def draw_chart(page: xlwings.Sheet, chart: Chart) -> None:
    place = cells_at(page, chart.area)
    drawing = page.charts.add(place.left, place.top, place.width, place.height, _KINDS[chart.kind])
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
