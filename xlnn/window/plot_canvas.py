"""What the window's plots share: a canvas with two axes and a legend."""

import tkinter as tk
from collections.abc import Mapping, Sequence
from tkinter import font
from typing import Literal

from xlnn.sheets import Axis, tick_text
from xlnn.window.toolkit import em, palette

_FONT = "TkDefaultFont"


class PlotCanvas(tk.Canvas):
    def __init__(self, parent: tk.Misc) -> None:
        self.colours = colours = palette(parent)
        super().__init__(parent, width=em(27), height=em(12), background=colours.paper)
        self.configure(highlightthickness=1, highlightbackground=colours.rule)
        self.pixels = (em(27), em(12))
        self.bind("<Configure>", self._resize)

    def redraw(self) -> None:
        raise NotImplementedError

    def _resize(self, event: "tk.Event[tk.Canvas]") -> None:
        self.pixels = (event.width, event.height)
        self.redraw()

    def pixel(self, across: float, up: float) -> tuple[float, float]:
        """The pixel at these shares of the two axes."""
        width, height = self.pixels
        left = em(4.4)
        right = width - em(2.2)
        top = em(2.2)
        bottom = height - em(2.6)
        return left + across * (right - left), bottom - up * (bottom - top)

    def path(self, points: Sequence[tuple[float, float]], across: Axis, up: Axis) -> list[float]:
        """The pixels of a line. Its last point is repeated, as Tk needs two."""
        return [xy for x, y in (*points, *points[-1:]) for xy in self.pixel(across.share(x), up.share(y))]

    def draw_axes(self, across: Axis, up: Axis, across_texts: Sequence[str]) -> None:
        left, bottom = self.pixel(0, 0)
        right, _ = self.pixel(1, 1)
        for tick in up.ticks:
            _, y = self.pixel(0, up.share(tick))
            self.create_line(left, y, right, y, fill=self.colours.rule)
            self.write(left - em(0.4), y, tick_text(tick), "e")
        for tick, text in zip(across.ticks, across_texts, strict=True):
            self.write(self.pixel(across.share(tick), 0)[0], bottom + em(0.8), text, "center")
        self.write((left + right) / 2, bottom + em(1.8), across.title, "center")
        self.write(em(0.6), em(1), up.title, "w")

    def add_legend(self, colours: Mapping[str, str]) -> None:
        """From right to left."""
        x, _ = self.pixel(1, 1)
        y = em(1)
        for name, colour in colours.items():
            self.write(x, y, name, "e")
            x -= font.nametofont(_FONT, self).measure(name) + em(0.3)
            self.create_line(x - em(1), y, x, y, fill=colour, width=em(0.18))
            x -= em(1.8)

    def write(self, x: float, y: float, text: str, anchor: Literal["w", "center", "e"]) -> None:
        self.create_text(x, y, anchor=anchor, text=text, fill=self.colours.muted, font=_FONT)
