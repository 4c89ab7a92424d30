"""The row of buttons, and which of them suit each phase."""

import tkinter as tk
from collections.abc import Callable, Mapping
from functools import partial
from tkinter import ttk

from xlnn.window.session import Phase
from xlnn.window.toolkit import bind_shortcut, command_key, em

_ENABLED = {
    Phase.READY: ("train", "cancel"),
    Phase.TRAINING: ("pause", "finish", "cancel"),
    Phase.PAUSED: ("pause", "finish", "cancel"),
    Phase.FINISHING: ("cancel",),
    Phase.TRAINED: ("finish", "train", "save", "cancel"),
    Phase.DELIVERED: ("cancel",),
}
"""The first is the one that Enter presses."""

_RENAMED = {
    Phase.PAUSED: {"pause": "Continue"},
    Phase.TRAINED: {"train": "Train again"},
    Phase.DELIVERED: {"cancel": "Close"},
}
_LABELS = {"save": "Save as…", "train": "Train", "pause": "Pause", "finish": "Finish", "cancel": "Cancel"}
_ALT_KEYS = {"Save as…": "s", "Train": "t", "Train again": "t", "Pause": "p", "Continue": "n", "Finish": "f"}


class Buttons(ttk.Frame):
    def __init__(self, parent: tk.Misc, actions: Mapping[str, Callable[[], None]]) -> None:
        super().__init__(parent)
        self.named = {name: ttk.Button(self, command=actions[name], width=-11) for name in _LABELS}
        self.main = self.named["train"]
        for place, button in enumerate(self.named.values()):
            button.grid(row=0, column=place, padx=(em(0.4), 0))
        self.named["save"].grid_remove()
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
            button.state(["!disabled" if name in enabled else "disabled"])

    def offer_saving(self) -> None:
        self.named["save"].grid()

    def _press(self, key: str) -> None:
        for button in self.named.values():
            if _ALT_KEYS.get(button["text"]) == key and button.winfo_ismapped():
                button.invoke()

    def _press_enter(self) -> None:
        focused = self.focus_lastfor()
        (focused if isinstance(focused, ttk.Button) else self.main).invoke()
