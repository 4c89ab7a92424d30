"""Where the parts of the window lie."""

from collections.abc import Callable, Mapping
from tkinter import ttk

from xlnn.messages import counted
from xlnn.window.buttons import Buttons
from xlnn.window.findings import Findings
from xlnn.window.plot import CostPlot
from xlnn.window.settings import Settings
from xlnn.window.theme import Tone
from xlnn.window.toolkit import WrappingLabel, em

_SHORT_MESSAGE = 110


class Layout:
    """Settings on the left, training on the right, the message and buttons below. Tab goes the same way."""

    def __init__(
        self, body: ttk.Frame, settings: Settings, actions: Mapping[str, Callable[[], None]], rows: int
    ) -> None:
        self.heading = ttk.Label(body, style=Tone.HEADING, width=1)
        self.heading.grid(row=0, column=0, columnspan=2, sticky="ew", pady=(0, em(0.5)))
        ttk.Label(body, text=counted(rows, "row"), style=Tone.MUTED).grid(row=0, column=1, sticky="ne")
        settings.grid(row=1, column=0, sticky="nsew", padx=(0, em(0.8)))
        self._build_right(body, settings).grid(row=1, column=1, sticky="nsew")
        self._build_bottom(body, actions).grid(row=2, column=0, columnspan=2, sticky="ew", pady=(em(0.5), 0))
        body.columnconfigure(0, weight=9, uniform="halves")
        body.columnconfigure(1, weight=8, uniform="halves")
        body.rowconfigure(1, weight=1)

    def _build_right(self, body: ttk.Frame, settings: Settings) -> ttk.Frame:
        right = ttk.Frame(body)
        self.status = ttk.Label(right, width=1)
        self.progress = ttk.Progressbar(right, maximum=1.0)
        self.plot = CostPlot(right)
        self.findings = Findings(right)
        self.status.grid(sticky="ew")
        self.progress.grid(sticky="ew", pady=(em(0.1), em(0.3)))
        self.plot.grid(sticky="nsew")
        self.findings.grid(sticky="nsew", pady=(em(0.5), 0))
        right.columnconfigure(0, weight=1)
        right.rowconfigure([2, 3], weight=1, uniform="halves")
        return right

    def _build_bottom(self, body: ttk.Frame, actions: Mapping[str, Callable[[], None]]) -> ttk.Frame:
        bottom = ttk.Frame(body)
        self.message = WrappingLabel(bottom)
        self.buttons = Buttons(bottom, actions)
        self.buttons.grid(row=1, column=1)
        bottom.columnconfigure(0, weight=1)
        bottom.rowconfigure(1, minsize=em(2.4))
        return bottom

    def say(self, message: str, tone: Tone) -> None:
        """Beside the buttons, or right across the window above them if it is long."""
        is_long = len(message) > _SHORT_MESSAGE
        self.message.configure(text=message, style=tone)
        self.message.grid(row=0 if is_long else 1, column=0, columnspan=2 if is_long else 1, sticky="ew")
