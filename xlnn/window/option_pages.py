"""The pages behind More options, with a field for each option."""

import secrets
import tkinter as tk
from collections.abc import Callable, Collection, Mapping, Sequence
from tkinter import ttk
from typing import Any

from xlnn import option_types
from xlnn.messages import Option
from xlnn.option_types import NONE
from xlnn.options import PERIODS
from xlnn.window.form import DEFAULTS, SPECS, Form, text_of
from xlnn.window.toolkit import Tone, WrappingLabel, em, grow_to_show, raise_page, set_enabled

AUTOMATIC = "automatic"
_WIDTH = 12
_SEEDS = 1_000_000


class Field:
    """The widget for one option. It holds the value as text, which is empty when not given."""

    widget: ttk.Widget

    def __init__(self, parent: tk.Misc, variable: tk.StringVar | None = None) -> None:
        """Fields that share a `variable` hold the same text."""
        self.variable = variable or tk.StringVar(parent)

    @property
    def text(self) -> str:
        return self.variable.get()

    def show(self, text: str) -> None:
        self.variable.set(text)

    def enable(self, enabled: bool, hint: str) -> None:
        """`hint` says what an empty field stands for."""
        set_enabled(self.widget, enabled)


class TickField(Field):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self.widget = ttk.Checkbutton(
            parent, variable=self.variable, onvalue=text_of(True), offvalue=text_of(False)
        )


class ListField(Field):
    def __init__(self, parent: tk.Misc, choices: Sequence[str], empty: str | None) -> None:
        """`empty` is the list's first line, which stands for no choice."""
        super().__init__(parent)
        self._lines = [empty, *choices] if empty else list(choices)
        self._texts = ["", *choices] if empty else list(choices)
        self.widget = self._list = ttk.Combobox(
            parent, textvariable=self.variable, values=self._lines, state="readonly", width=_WIDTH
        )

    @property
    def text(self) -> str:
        return self._texts[self._list.current()]

    def show(self, text: str) -> None:
        self._list.current(self._texts.index(text) if text in self._texts else 0)


class TextField(Field):
    """Tk 8.6 has no placeholder text, so a label lies over the entry while it is empty."""

    def __init__(self, parent: tk.Misc, variable: tk.StringVar | None = None) -> None:
        super().__init__(parent, variable)
        self.widget = ttk.Entry(parent, textvariable=self.variable, width=_WIDTH)
        self.hint = ttk.Label(self.widget, cursor="xterm", padding=0, borderwidth=0)
        self.hint.bind("<Button-1>", self._pass_click)
        self.variable.trace_add("write", lambda *_: self._place_hint())

    def enable(self, enabled: bool, hint: str) -> None:
        super().enable(enabled, hint)
        self.hint.configure(text=hint, style=Tone.HINT if enabled else Tone.MUTED)
        self._place_hint()

    def _place_hint(self) -> None:
        if self.text or not self.hint.cget("text"):
            self.hint.place_forget()
        else:
            self.hint.place(x=em(0.4), rely=0.5, anchor="w", bordermode="outside")

    def _pass_click(self, _event: object) -> None:
        if self.widget.instate(["!disabled"]):
            self.widget.focus_set()


def field_for(name: str, parent: tk.Misc, columns: Sequence[str]) -> Field:
    spec = SPECS[name]
    if spec.parse is option_types.flag:
        return TickField(parent)
    if name == "total":  # xlnn never adds rows up unasked
        return ListField(parent, PERIODS, "no totals")
    if isinstance(spec.parse, option_types.Choice):
        return ListField(parent, spec.parse.choices, None if DEFAULTS[name] else AUTOMATIC)
    if spec.metavar == "COLUMN" and spec.parse is not option_types.names:
        return ListField(parent, [NONE, *columns], AUTOMATIC)
    return TextField(parent)


class OptionPages:
    """The pages of options, with a line for each of `TrainOptions.specs()`."""

    def __init__(self, notebook: ttk.Notebook, form: Form, columns: Sequence[str]) -> None:
        self._notebook = notebook
        self._form = form
        self.fields: dict[str, Field] = {}
        self._labels: dict[str, ttk.Label] = {}
        self._helps: dict[str, ttk.Label] = {}
        self._pages: dict[str, ttk.Frame] = {}
        for title, names in form.pages.items():
            page = ttk.Frame(notebook, padding=em(0.6))
            page.columnconfigure(2, weight=1)
            page.bind("<Map>", lambda event: grow_to_show(event.widget))
            notebook.add(page, text=title)
            for row, name in enumerate(names):
                self._add_line(page, row, name, columns)
        self.new_seed = self._add_seed_button()

    def _add_line(self, page: ttk.Frame, row: int, name: str, columns: Sequence[str]) -> None:
        self._pages[name] = page
        self._labels[name] = ttk.Label(page, text=Option(name).label)
        self.fields[name] = field_for(name, page, columns)
        self._helps[name] = WrappingLabel(page, text=SPECS[name].help, style=Tone.MUTED)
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
            if name not in usable:
                hint = "not used"
            elif default is None:
                hint = AUTOMATIC
            else:
                hint = "" if default == () else text_of(default)
            enabled = name in names and name in usable
            field.enable(enabled, hint)
            self._labels[name].configure(style=Tone.PLAIN if enabled else Tone.MUTED)
            self._helps[name].configure(style=Tone.MUTED)
        set_enabled(self.new_seed, "seed" in names)

    def hide(self) -> None:
        for page in self._pages.values():
            self._notebook.tk.call(self._notebook, "hide", page)

    def reveal(self) -> None:
        self.turn_to(self._form.fields[0]).focus_set()

    def turn_to(self, name: str) -> tk.Misc:
        """Show the pages, with an option's at the front, and give its widget."""
        for page in dict.fromkeys(self._pages.values()):
            self._notebook.add(page)
        raise_page(self._pages[name])
        return self.fields[name].widget

    def focus_on(self, name: str, is_error: bool) -> None:
        """Go to the option that a message is about, ready for typing over."""
        if is_error:
            self._helps[name].configure(style=Tone.BAD)
            self._labels[name].configure(style=Tone.BAD)
        widget = self.turn_to(name)
        widget.focus_set()
        widget.event_generate("<<TraverseIn>>")
