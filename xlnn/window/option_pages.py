"""The pages of options, with a line for each of `TrainOptions.specs()`."""

import secrets
import tkinter as tk
from collections.abc import Callable, Collection, Mapping, Sequence
from tkinter import ttk
from typing import Any

from xlnn.messages import Option
from xlnn.window.fields import AUTOMATIC, Field, field_for
from xlnn.window.form import DEFAULTS, Form, help_of, text_of
from xlnn.window.theme import Tone
from xlnn.window.toolkit import WrappingLabel, em, raise_page

_SEEDS = 1_000_000


class OptionPages:
    def __init__(self, notebook: ttk.Notebook, form: Form, columns: Sequence[str]) -> None:
        self._form = form
        self.fields: dict[str, Field] = {}
        self._labels: dict[str, ttk.Label] = {}
        self._helps: dict[str, ttk.Label] = {}
        self._pages: dict[str, ttk.Frame] = {}
        for title, names in form.pages.items():
            page = ttk.Frame(notebook, padding=em(0.6))
            page.columnconfigure(2, weight=1)
            notebook.add(page, text=title)
            for row, name in enumerate(names):
                self._add_line(page, row, name, columns)
        self.new_seed = self._add_seed_button()

    def _add_line(self, page: ttk.Frame, row: int, name: str, columns: Sequence[str]) -> None:
        self._pages[name] = page
        self._labels[name] = ttk.Label(page, text=Option(name).label)
        self.fields[name] = field_for(name, page, columns)
        self._helps[name] = WrappingLabel(page, text=help_of(name), style=Tone.MUTED)
        self._labels[name].grid(row=row, column=0, sticky="w")
        self.fields[name].widget.grid(row=row, column=1, sticky="ew", padx=em(0.6))
        self._helps[name].grid(row=row, column=2, columnspan=2, sticky="ew")
        page.rowconfigure(row, minsize=em(2.2), pad=em(0.1))

    def _add_seed_button(self) -> ttk.Button:
        button = ttk.Button(self._pages["seed"], text="New seed", command=self._draw_seed)
        button.grid(row=self._helps["seed"].grid_info()["row"], column=3, padx=(em(0.4), 0))
        self._helps["seed"].grid(columnspan=1)
        return button

    def _draw_seed(self) -> None:
        self.fields["seed"].show(str(secrets.randbelow(_SEEDS)))

    @property
    def texts(self) -> dict[str, str]:
        return {name: field.text for name, field in self.fields.items()}

    def show(self, texts: Mapping[str, str]) -> None:
        for name, text in texts.items():
            self.fields[name].show(text)

    def watch(self, on_edit: Callable[[], None]) -> None:
        for field in self.fields.values():
            field.variable.trace_add("write", lambda *_: on_edit())

    def enable(self, names: Collection[str], defaults: Mapping[str, Any]) -> None:
        """Open these fields, if the recipe has a use for them, and show the defaults in the empty ones."""
        usable = self._form.usable(self.fields["recipe"].text)
        for name, field in self.fields.items():
            default = defaults.get(name, DEFAULTS[name])
            hint = AUTOMATIC if default is None else text_of(default)
            enabled = name in names and name in usable
            field.enable(enabled, hint if name in usable else "not used")
            self._labels[name].configure(style=Tone.PLAIN if enabled else Tone.MUTED)
            self._helps[name].configure(style=Tone.MUTED)
        self.new_seed.state(["!disabled" if "seed" in names else "disabled"])

    def turn_to(self, name: str) -> tk.Misc:
        """Bring an option's page to the front, and give its widget."""
        raise_page(self._pages[name])
        return self.fields[name].widget

    def blame(self, name: str) -> None:
        """Mark the option that a message is about, ready for typing over."""
        self._helps[name].configure(style=Tone.BAD)
        self._labels[name].configure(style=Tone.BAD)
        widget = self.turn_to(name)
        widget.focus_set()
        widget.event_generate("<<TraverseIn>>")
