"""Draws the cost curve."""

import tkinter as tk

from xlnn.sheets import Axis, cost_axis, epoch_axis, tick_text
from xlnn.window.plot_canvas import PlotCanvas
from xlnn.window.session import Curve, Point
from xlnn.window.toolkit import em


class CostPlot(PlotCanvas):
    """Each call into Tk waits its turn with the training thread, so only what has moved is drawn again."""

    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self._curve = Curve()
        self._drawn: object = None

    def show(self, curve: Curve) -> None:
        self._curve = curve
        training, validation = curve.lines()
        across = epoch_axis(curve.last)
        up = cost_axis(cost for _, cost in training + validation)
        backdrop = (across, up, self.pixels, bool(training), bool(validation), tuple(curve.changes))
        if backdrop != self._drawn:
            self._drawn = backdrop
            self.delete("all")
            if training:
                self.draw_axes(across, up, list(map(tick_text, across.ticks)))
                self._mark_changes(across)
                self._add_lines(bool(validation))
            else:
                self.write(self.pixels[0] / 2, self.pixels[1] / 2, "The cost curve appears here.", "center")
        self._move_line("training", training, across, up)
        self._move_line("validation", validation, across, up)

    def redraw(self) -> None:
        self.show(self._curve)

    def _mark_changes(self, across: Axis) -> None:
        for epoch in self._curve.changes:
            ends = [*self.pixel(across.share(epoch), 1), *self.pixel(across.share(epoch), 0)]
            self.create_line(ends, fill=self.colours.muted, dash=(3, 3), tags="change")

    def _add_lines(self, with_validation: bool) -> None:
        """Create an empty line and a legend entry for each cost."""
        colours = {"validation": self.colours.second} if with_validation else {}
        colours["training"] = self.colours.accent
        self.add_legend({rows.capitalize(): colour for rows, colour in colours.items()})
        for rows, colour in colours.items():
            self.create_line(-9, -9, -9, -9, fill=colour, width=em(0.12), capstyle="round", tags=rows)

    def _move_line(self, rows: str, points: list[Point], across: Axis, up: Axis) -> None:
        if points:
            self.coords(rows, self.path(points, across, up))
