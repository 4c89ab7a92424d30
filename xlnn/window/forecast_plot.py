"""Draws the forecast, which takes the cost curve's place when training ends."""

import tkinter as tk

import numpy as np

from xlnn.arrays import Floats
from xlnn.job import Trained
from xlnn.model import as_days
from xlnn.sheets import Axis, ForecastFigure, tick_text, total_figures
from xlnn.window.plot_canvas import PlotCanvas
from xlnn.window.toolkit import em

_DATE_PATTERNS = {"yyyy": "%Y", "mmm yyyy": "%b %Y", "d mmm yy": "%d %b %y", "d mmm hh:mm": "%d %b %H:%M"}


class ForecastPlot(PlotCanvas):
    """The first target's total over all series, after its actual past."""

    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self._trained: Trained | None = None
        self._figure: ForecastFigure | None = None

    def show(self, trained: Trained) -> None:
        if trained.outlook and trained is not self._trained:
            self._trained = trained
            self._figure = total_figures(trained.predictor, trained.outlook, shows_actual=True)[0]
            self.redraw()

    def redraw(self) -> None:
        self.delete("all")
        figure = self._figure
        if figure is None:
            return
        across, up = figure.axes
        self.draw_axes(across, up, _tick_texts(across))
        colours = self.colours
        self.add_legend({"Forecast": colours.accent, figure.past_name: colours.muted})

        def pixels(times: Floats, amounts: Floats) -> list[float]:
            points = zip(across.drawn(times).tolist(), up.drawn(amounts).tolist(), strict=True)
            return self.path([(x, y) for x, y in points if not np.isnan(y)], across, up)

        forecast, *ends = figure.lines
        if ends:
            outline = pixels(figure.positions, ends[0]) + pixels(figure.positions[::-1], ends[1][::-1])
            self.create_polygon(outline, fill=colours.rule, outline=colours.rule, tags="interval")
        if past := pixels(*figure.past_points):
            self.create_line(past, fill=colours.muted, width=em(0.1), tags="past")
        line = pixels(figure.positions, forecast)
        self.create_line(line, fill=colours.accent, width=em(0.15), capstyle="round", tags="forecast")


def _tick_texts(axis: Axis) -> list[str]:
    if pattern := _DATE_PATTERNS.get(axis.number_format or ""):
        moments = as_days(np.array(axis.ticks)) + (np.mod(axis.ticks, 1) * 1440).round().astype("m8[m]")
        return [moment.strftime(pattern) for moment in moments.tolist()]
    return [tick_text(tick).replace(",", "") for tick in axis.ticks]  # a year has no separator
