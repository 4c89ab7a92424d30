"""Drawing a described chart as a native Excel chart."""

from typing import Any

from xlnn.sheets.cells import Area, Chart, Plot, Sheet

_DEFAULT_COLUMN_PIXELS, _DEFAULT_ROW_POINTS = 64, 15
_INSET_PIXELS = 3  # or a chart's border prints at the foot of the page before
_AXIS_LINE = {"color": "#9CA3AF"}
_GRID = {"visible": True, "line": {"color": "#E5E7EB"}}


def draw_chart(book: Any, page: Any, sheet: Sheet, chart: Chart) -> None:
    drawing = book.add_chart({"type": chart.kind})
    for plot in chart.plots:
        cells = {"categories": _cells(sheet, plot.x), "values": _cells(sheet, plot.y)}
        drawing.add_series({"name": _literal(plot.name), **cells, **_look(chart, plot)})
    across = _axis(chart.x_title, chart.x_range, chart.x_step, chart.x_format)
    up = _axis(chart.y_title, chart.y_range, chart.y_step, chart.y_format) | {"major_gridlines": _GRID}
    if chart.log_y:
        up["log_base"] = 10
    if chart.kind == "bar":  # XlsxWriter names a bar chart's axes by where they lie
        across, up = up | {"label_position": "next_to"}, across | {"reverse": True, "crossing": "max"}
    drawing.set_x_axis(across)
    drawing.set_y_axis(up)
    drawing.set_title({"name": _literal(chart.title), "name_font": {"size": 11, "bold": True}})
    drawing.set_legend(
        {"position": "bottom", "font": {"size": 9}} if len(chart.plots) > 1 else {"none": True}
    )
    drawing.set_chartarea({"border": {"color": "#D1D5DB"}})
    drawing.set_size(_size(sheet, chart.area))
    placing = {"description": chart.title, "x_offset": _INSET_PIXELS, "y_offset": _INSET_PIXELS}
    page.insert_chart(chart.area.row, chart.area.column, drawing, placing)


def _cells(sheet: Sheet, area: Area) -> list[str | int]:
    return [sheet.name, area.row, area.column, area.last_row, area.last_column]


def _literal(text: str) -> str:
    """XlsxWriter takes a name such as `Price!A1` for a reference; a zero-width space keeps it text."""
    return text.replace("!", "!\u200b")


def _look(chart: Chart, plot: Plot) -> dict[str, Any]:
    if chart.kind != "scatter":
        return {"fill": {"color": plot.colour}, "gap": 50}
    line = {"color": plot.colour, "width": 1.75, "dash_type": "dash" if plot.look == "dashed" else "solid"}
    size = 3 if plot.look == "points" else 5
    dot = {"type": "circle", "size": size, "fill": {"color": plot.colour}, "border": {"color": plot.colour}}
    return {
        "line": {"none": True} if plot.look == "points" else line,
        "marker": dot if "points" in plot.look else {"type": "none"},
    }


def _axis(
    title: str, limits: tuple[float, float] | None, step: float | None, number_format: str | None
) -> dict[str, Any]:
    low, high = limits or (None, None)
    return {
        "name": _literal(title),
        "name_font": {"size": 9, "bold": False},
        "num_font": {"size": 9},
        "num_format": number_format or "General",
        "label_position": "low",
        "line": _AXIS_LINE,
        "min": low,
        "max": high,
        "major_unit": step,
        "crossing": "min",
    }


def _size(sheet: Sheet, area: Area) -> dict[str, float]:
    pixels = {
        column: int(width * 7 + 0.5) + 5
        for columns, width in sheet.widths
        for column in range(columns.column, columns.last_column + 1)
    }
    width = sum(
        pixels.get(column, _DEFAULT_COLUMN_PIXELS) for column in range(area.column, area.last_column + 1)
    )
    points = sum(sheet.heights.get(row, _DEFAULT_ROW_POINTS) for row in range(area.row, area.last_row + 1))
    return {"width": width - 2 * _INSET_PIXELS, "height": points * 4 / 3 - 2 * _INSET_PIXELS}
