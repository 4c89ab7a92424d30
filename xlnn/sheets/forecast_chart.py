"""The chart of a forecast: the past, the periods to come and their interval."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlnn.arrays import Floats
from xlnn.job import Outlook, PastLine, past_line, totals_of
from xlnn.model import Coding, Kind, Predictor
from xlnn.plan import Timeline
from xlnn.sheets import styles
from xlnn.sheets.axes import Axis, axis_for
from xlnn.sheets.report.page import number_cell, short
from xlnn.sheets.sheet import Area, Chart, Plot, Sheet, Style

_NAMES = ("Forecast", "90% low", "90% high")


@dataclass(frozen=True, eq=False)
class ForecastFigure:
    """The numbers of one target's chart, for a sheet or for the window."""

    title: str
    coding: Coding
    timeline: Timeline
    target: int
    past: PastLine | None
    times: Floats
    """Of the periods to come."""
    amounts: Floats
    """(periods, targets)"""
    intervals: Floats | None

    @property
    def past_points(self) -> tuple[Floats, Floats]:
        if self.past is None:
            return np.empty(0), np.empty(0)
        return self._positions(self.past.times), self.past.amounts[:, self.target]

    @property
    def past_name(self) -> str:
        return "Actual" if self.past and self.past.is_actual else "Fitted"

    @property
    def positions(self) -> Floats:
        return self._positions(self.times)

    @property
    def lines(self) -> list[Floats]:
        """The forecast, and then any interval's low and high end."""
        ends = () if self.intervals is None else self.intervals[:, 2 * self.target :].T[:2]
        return [self.amounts[:, self.target], *ends]

    @property
    def axes(self) -> tuple[Axis, Axis]:
        before, past = self.past_points
        amounts = np.concatenate([past, *self.lines])
        name = short(self.coding.inputs[self.timeline.index].name)
        kind = Kind.DATE if self.timeline.is_dated else Kind.NUMBER
        return (
            axis_for(name, np.append(before, self.positions), kind),
            axis_for(self.title, amounts[~np.isnan(amounts)]),
        )

    def _positions(self, times: Floats) -> Floats:
        """On the axis: a date or a period, or a year with a fraction."""
        return (times - 1) / self.timeline.per_year if self.timeline.per_year else times


def total_figures(predictor: Predictor, outlook: Outlook, shows_actual: bool) -> list[ForecastFigure]:
    """For each target, the total of all series."""
    future = outlook.future()
    totals = totals_of(predictor, outlook, future, predictor.predict(future.inputs))
    past = outlook.latest()
    line = past_line(predictor, past, shows_actual) if past else None
    times = future.times[totals.rows]
    return [
        ForecastFigure(
            f"Total of {short(name)}" if future.series_count > 1 else short(name),
            predictor.coding,
            outlook.timeline,
            target,
            line,
            times,
            totals.amounts,
            totals.intervals,
        )
        for target, name in enumerate(predictor.coding.target_names)
    ]


def add_chart(
    sheet: Sheet,
    figure: ForecastFigure,
    area: Area,
    lines: Sequence[Area],
    free: Area,
    times: Area | None = None,
) -> None:
    """`lines` are the live cells of `figure.lines`, and `times` any that hold its positions.

    The chart's other numbers go in three columns from `free` down.
    """
    time = figure.coding.inputs[figure.timeline.index]
    time_style = None
    if figure.timeline.is_dated:
        time_style = styles.DATE_AND_TIME if figure.timeline.step < 1 else styles.DATE

    def put(column: int, header: str, numbers: Floats, style: Style | None) -> Area:
        sheet.put(free.row, free.column + column, [[header]], Style(align="right"))
        cells = sheet.put(
            free.row + 1, free.column + column, ([number_cell(number)] for number in numbers.tolist()), style
        )
        sheet.styles.append((replace(cells, row=free.row, rows=cells.rows + 1), styles.REMARK))
        return cells

    plots = []
    if figure.past:
        before, amounts = figure.past_points
        x = put(0, short(time.name, 16), before, time_style)
        y = put(1, figure.past_name, amounts, styles.amounts(float(np.nanmax(np.abs(amounts), initial=1e-3))))
        plots.append(Plot(figure.past_name, x, y, styles.GREY))
    times = times or put(2, "To come", figure.positions, time_style)
    for words, cells in zip(_NAMES, lines, strict=False):
        colour = styles.BLUE if cells is lines[0] else styles.PALE_BLUE
        plots.append(Plot(words, times, cells, colour, "line" if len(figure.times) > 1 else "points"))
    sheet.charts.append(_chart(figure, tuple(plots), area))


def _chart(figure: ForecastFigure, plots: tuple[Plot, ...], area: Area) -> Chart:
    across, up = figure.axes
    is_plain = not across.origin and across.unit == 1  # live cells cannot be rescaled
    return Chart(
        "scatter",
        figure.title,
        short(figure.coding.inputs[figure.timeline.index].name),
        short(figure.coding.targets[figure.target].name),
        plots,
        area,
        x_range=across.limits if is_plain else None,
        y_range=None if up.origin or not up.limits else (up.limits[0] * up.unit, up.limits[1] * up.unit),
        x_format=across.number_format if is_plain else None,
        y_format="#,##0" if up.unit > 1 else up.number_format,
        x_step=across.step if is_plain else None,
    )
