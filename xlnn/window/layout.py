"""Where the parts of the window lie, and which buttons suit each phase."""

import tkinter as tk
from collections.abc import Callable, Mapping
from functools import partial
from tkinter import ttk

from xlnn.job import Trained
from xlnn.messages import counted
from xlnn.window.cost_plot import CostPlot
from xlnn.window.findings import Findings
from xlnn.window.forecast_plot import ForecastPlot
from xlnn.window.form import is_tuned_by
from xlnn.window.job_page import JobPage
from xlnn.window.session import Phase
from xlnn.window.settings import Settings
from xlnn.window.toolkit import (
    Tone,
    WrappingLabel,
    bind_shortcut,
    command_key,
    em,
    raise_page,
    set_enabled,
    set_shown,
)

_SHORT_MESSAGE = 110
_PLOT_ROW = 3
_ENABLED = {
    Phase.READY: ("train", "cancel"),
    Phase.TRAINING: ("pause", "finish", "cancel"),
    Phase.PAUSED: ("pause", "finish", "cancel"),
    Phase.FINISHING: ("cancel",),
    Phase.TRAINED: ("finish", "train", "save", "cancel"),
    Phase.DELIVERED: ("cancel", "best"),
}
"""The first is the one that Enter presses."""

_RENAMED = {
    Phase.PAUSED: {"pause": "Continue"},
    Phase.TRAINED: {"train": "Train again"},
    Phase.DELIVERED: {"cancel": "Close"},
}
_LABELS = {
    "best": "Best settings…",
    "save": "Save as…",
    "train": "Train",
    "pause": "Pause",
    "finish": "Finish",
    "cancel": "Cancel",
}
_PAGE_KEYS = {"<Control-Tab>": 1, "<Control-Shift-Tab>": -1}
_OPTIONAL = ("best", "save")
"""The buttons that are out of sight until they are offered."""
_ALT_KEYS = {
    "Best settings…": "b",
    "Save as…": "s",
    "Train": "t",
    "Train again": "t",
    "Pause": "p",
    "Continue": "n",
    "Finish": "f",
}


class Tabs:
    """The window's two sets of pages, which Ctrl+Tab goes through as one."""

    def __init__(self, body: ttk.Frame) -> None:
        self.left = ttk.Notebook(body, name="left")
        self.right = ttk.Notebook(body, name="right")
        for widget in (body.winfo_toplevel(), self.left, self.right):  # a notebook has keys of its own
            for keys, steps in _PAGE_KEYS.items():
                bind_shortcut(widget, keys, partial(self._turn_page, steps))

    def _turn_page(self, steps: int) -> None:
        tcl = self.left.tk
        pages = [
            str(page) for tabs in (self.left, self.right) for page in tcl.splitlist(tcl.call(tabs, "tabs"))
        ]
        focused = self.right if str(self.left.focus_lastfor()).startswith(str(self.right)) else self.left
        index = pages.index(str(tcl.call(focused, "select")))
        page = focused.nametowidget(pages[(index + steps) % len(pages)])
        raise_page(page)
        page.master.focus_set()


class Layout:
    """The job on the left, columns and results on the right, the buttons below. Tab goes the same way."""

    def __init__(
        self,
        body: ttk.Frame,
        tabs: Tabs,
        settings: Settings,
        actions: Mapping[str, Callable[[], None]],
        rows: int,
    ) -> None:
        self.heading = ttk.Label(body, style=Tone.HEADING, width=1)
        self.heading.grid(row=0, column=0, columnspan=2, sticky="ew", pady=(0, em(0.5)))
        ttk.Label(body, text=counted(rows, "row"), style=Tone.MUTED).grid(row=0, column=1, sticky="ne")
        self.job = JobPage(tabs.left, settings)
        tabs.left.tk.call(tabs.left, "insert", 0, self.job, "-text", "Job")
        raise_page(self.job)
        settings.pages.hide()
        self.results = self._build_results(tabs.right)
        tabs.right.add(self.results, text="Results")
        tabs.left.grid(row=1, column=0, sticky="nsew", padx=(0, em(0.8)))
        tabs.right.grid(row=1, column=1, sticky="nsew")
        self._build_bottom(body, actions).grid(row=2, column=0, columnspan=2, sticky="ew", pady=(em(0.5), 0))
        body.columnconfigure([0, 1], weight=1, uniform="halves")
        body.rowconfigure(1, weight=1)

    def _build_results(self, parent: tk.Misc) -> ttk.Frame:
        page = ttk.Frame(parent, padding=em(0.6))
        self.status = ttk.Label(page, width=1)
        self.progress = ttk.Progressbar(page, maximum=1.0)
        self.findings = Findings(page)
        self.plot = CostPlot(page)
        self.forecast_plot = ForecastPlot(page)
        self.status.grid(sticky="ew")
        self.progress.grid(sticky="ew", pady=(em(0.1), em(0.3)))
        self.findings.grid(sticky="nsew")
        for plot in (self.plot, self.forecast_plot):
            plot.grid(row=_PLOT_ROW, column=0, sticky="nsew", pady=(em(0.5), 0))
        page.columnconfigure(0, weight=1)
        page.rowconfigure(2, weight=1)
        return page

    def _build_bottom(self, body: ttk.Frame, actions: Mapping[str, Callable[[], None]]) -> ttk.Frame:
        bottom = ttk.Frame(body)
        self.message = WrappingLabel(bottom)
        self.buttons = Buttons(bottom, actions)
        self.buttons.grid(row=1, column=1)
        bottom.columnconfigure(0, weight=1)
        bottom.rowconfigure(1, minsize=em(2.4))
        return bottom

    def show_plot(self, is_training: bool, trained: Trained | None) -> None:
        """Once training ends the results need the room, so only someone who tunes keeps the cost curve."""
        finished = None if is_training else trained
        has_forecast = bool(finished and finished.outlook)
        is_tuned = bool(finished and finished.history and is_tuned_by(finished.record.options))
        if finished:
            self.forecast_plot.show(finished)
        set_shown(self.forecast_plot, has_forecast)
        set_shown(self.plot, is_training or (is_tuned and not has_forecast))
        self.results.rowconfigure(_PLOT_ROW, weight=int(is_training))

    def say(self, message: str, tone: Tone) -> None:
        """Beside the buttons, or right across the window above them if it is long."""
        is_long = len(message) > _SHORT_MESSAGE
        self.message.configure(text=message, style=tone)
        self.message.grid(row=0 if is_long else 1, column=0, columnspan=2 if is_long else 1, sticky="ew")


class Buttons(ttk.Frame):
    """The row of buttons, and the keys that press them."""

    def __init__(self, parent: tk.Misc, actions: Mapping[str, Callable[[], None]]) -> None:
        super().__init__(parent)
        self.named = {name: ttk.Button(self, command=actions[name], width=-11) for name in _LABELS}
        self.main = self.named["train"]
        for column, button in enumerate(self.named.values()):
            button.grid(row=0, column=column, padx=(em(0.4), 0))
        for name in _OPTIONAL:
            self.named[name].grid_remove()
        window = self.winfo_toplevel()
        for key in ("<Return>", "<KP_Enter>"):
            bind_shortcut(window, key, self._press_enter)
        for key in set(_ALT_KEYS.values()):
            bind_shortcut(window, f"<{command_key(self)}-{key}>", partial(self._press, key))

    def show(self, phase: Phase, is_edited: bool) -> None:
        enabled = _ENABLED[phase]
        main = "train" if phase is Phase.TRAINED and is_edited else enabled[0]
        self.main = self.named[main]
        for name, button in self.named.items():
            label = _RENAMED.get(phase, {}).get(name, _LABELS[name])
            button.configure(
                text=label,
                underline=label.lower().index(_ALT_KEYS[label]) if label in _ALT_KEYS else -1,
                default="active" if name == main else "normal",
            )
            set_enabled(button, name in enabled)

    def offer(self, name: str) -> None:
        self.named[name].grid()

    def _press(self, key: str) -> None:
        for button in self.named.values():
            if _ALT_KEYS.get(button["text"]) == key and button.winfo_ismapped():
                button.invoke()

    def _press_enter(self) -> None:
        focused = self.focus_lastfor()
        (focused if isinstance(focused, ttk.Button) else self.main).invoke()
