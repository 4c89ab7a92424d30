"""The Best settings form: a line for each column, with its goal and its limits."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from xlnn.errors import XlnnError
from xlnn.messages import in_plain_words, worded
from xlnn.model import Coding
from xlnn.optimisation import Aims, Sense
from xlnn.window.aims_fields import ANY_LABEL, NO_GOAL, Line, aims_of, lines_for
from xlnn.window.toolkit import BOLD, Tone, WrappingLabel, bind_shortcut, em, new_window, present, set_enabled

_HEADINGS = ("Goal", "Value", "Lowest", "Highest", "In total", "Trained on")
_MOST_LINES = 24
"""Of text. A taller list scrolls."""
_LONGEST_NAME = 40
_FIELD_WIDTH = 9


class BestForm:
    """It stays open until `solve` has taken the aims without an error, whose message it shows."""

    def __init__(
        self, coding: Coding, solve: Callable[[Aims], object], parent: tk.Misc | None = None
    ) -> None:
        self._coding = coding
        self._solve = solve
        self._lines = lines_for(coding)
        self.fields: dict[tuple[str, str], ttk.Entry | ttk.Checkbutton] = {}
        """By the name of the line, and of the field."""
        self._readers: list[Callable[[], None]] = []
        self.window = new_window("xlnn: Best settings", parent)
        body = ttk.Frame(self.window, padding=em(0.8))
        body.pack(fill="both", expand=True)
        advice = (
            "Choose one goal or several, and any limits. To hold an input, make its lowest and highest equal."
        )
        WrappingLabel(body, text=advice).pack(fill="x")
        buttons = ttk.Frame(body)
        buttons.pack(side="bottom", fill="x")
        self.message = WrappingLabel(body, style=Tone.BAD, text="\n")
        self.message.pack(side="bottom", fill="x", pady=em(0.3))
        ttk.Button(buttons, text="Cancel", command=self.window.destroy).pack(side="right", padx=(em(0.4), 0))
        self.find = ttk.Button(buttons, text="Find", default="active", command=self._find)
        self.find.pack(side="right")
        self._add_grid(body)
        bind_shortcut(self.window, "<Return>", self._find)
        bind_shortcut(self.window, "<Escape>", self.window.destroy)
        present(self.window, self.fields[self._lines[0].name, "goal"])

    def _add_grid(self, body: ttk.Frame) -> None:
        canvas = tk.Canvas(
            body, highlightthickness=0, background=ttk.Style(body).lookup("TFrame", "background")
        )
        grid = self._grid = ttk.Frame(canvas)
        targets = [line for line in self._lines if line.term.is_target]
        for title, lines in (("Result", targets), ("Input", self._lines[len(targets) :])):
            headings = _HEADINGS if title == "Input" else _HEADINGS[:4]
            self._add_row(*(ttk.Label(grid, text=text, font=BOLD) for text in (title, *headings)), gap=0.7)
            for line in lines:
                self._add_line(line)
        self.total_low = ttk.Entry(grid, width=_FIELD_WIDTH)
        self.total_high = ttk.Entry(grid, width=_FIELD_WIDTH)
        label = ttk.Label(grid, text="Total of the ticked inputs")
        self._add_row(label, None, None, self.total_low, self.total_high, gap=0.7)
        grid.update_idletasks()
        width = grid.winfo_reqwidth()
        height = grid.winfo_reqheight()
        canvas.create_window(0, 0, window=grid, anchor="nw")
        canvas.configure(width=width, height=min(height, em(_MOST_LINES)), scrollregion=(0, 0, width, height))
        if height > em(_MOST_LINES):
            bar = ttk.Scrollbar(body, command=canvas.yview)
            bar.pack(side="right", fill="y")
            canvas.configure(yscrollcommand=bar.set)
            self.window.bind(
                "<MouseWheel>", lambda event: canvas.yview_scroll(-1 if event.delta > 0 else 1, "units")
            )
        canvas.pack(fill="both", expand=True)

    def _add_row(self, *widgets: tk.Widget | None, gap: float = 0.1) -> None:
        row = self._grid.grid_size()[1]
        for column, widget in enumerate(widgets):
            if widget:
                widget.grid(row=row, column=column, sticky="w", padx=(0, em(0.5)), pady=(em(gap), 0))

    def _add_line(self, line: Line) -> None:
        grid = self._grid
        name = ttk.Label(grid, text=line.name[:_LONGEST_NAME])
        if line.labels:
            box = ttk.Combobox(grid, state="readonly", values=[ANY_LABEL, *line.labels], width=18)
            box.current(0)
            self.fields[line.name, "label"] = box
            self._readers.append(lambda: setattr(line, "label", box.current() - 1 if box.current() else None))
            self._add_row(name, box)
            return
        goal = ttk.Combobox(grid, state="readonly", values=[NO_GOAL, *Sense], width=18)
        goal.set(line.goal)
        entries = {"goal": goal} | {
            key: ttk.Entry(grid, width=_FIELD_WIDTH) for key in ("value", "low", "high")
        }
        for key, entry in entries.items():
            self.fields[line.name, key] = entry
            self._readers.append(partial(_copy, entry, line, key))

        def offer_value(_event: object = None) -> None:
            set_enabled(entries["value"], goal.get() == Sense.NEAR)

        goal.bind("<<ComboboxSelected>>", offer_value)
        offer_value()
        tick = None
        if not line.term.is_target:
            is_ticked = tk.BooleanVar(grid)
            tick = self.fields[line.name, "is_in_total"] = ttk.Checkbutton(grid, variable=is_ticked)
            self._readers.append(partial(_copy, is_ticked, line, "is_in_total"))
        self._add_row(name, *entries.values(), tick, ttk.Label(grid, text=line.hint, style=Tone.MUTED))

    def _find(self) -> None:
        for read in self._readers:
            read()
        self.message.configure(text="Searching…\n", style=Tone.MUTED)
        self.window.update_idletasks()
        try:
            self._solve(aims_of(self._coding, self._lines, self.total_low.get(), self.total_high.get()))
        except XlnnError as error:
            self.message.configure(text=worded(error.message, in_plain_words), style=Tone.BAD)
        else:
            self.window.destroy()


def _copy(source: ttk.Entry | tk.BooleanVar, line: Line, key: str) -> None:
    setattr(line, key, source.get())
