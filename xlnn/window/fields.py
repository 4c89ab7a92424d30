"""One kind of widget for each kind of option. Each holds its value as text, empty when not given."""

import tkinter as tk
from collections.abc import Sequence
from tkinter import ttk

from xlnn import option_types
from xlnn.window.form import DEFAULTS, SPECS, text_of
from xlnn.window.theme import Tone
from xlnn.window.toolkit import em

AUTOMATIC = "automatic"
_WIDTH = 12


class Field:
    widget: ttk.Widget

    def __init__(self, parent: tk.Misc) -> None:
        self.variable = tk.StringVar(parent)

    @property
    def text(self) -> str:
        return self.variable.get()

    def show(self, text: str) -> None:
        self.variable.set(text)

    def enable(self, enabled: bool, hint: str) -> None:
        """`hint` says what an empty field stands for."""
        self.widget.state(["!disabled" if enabled else "disabled"])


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

    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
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
    if isinstance(spec.parse, option_types.Choice):
        return ListField(parent, spec.parse.choices, None if DEFAULTS[name] else AUTOMATIC)
    if spec.metavar == "COLUMN":
        return ListField(parent, columns, "(none)")
    return TextField(parent)
