"""A scrolling panel of paragraphs, in which the options that a message mentions can be links."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk

from xlnn.messages import Message, Option, in_plain_words, worded
from xlnn.window.toolkit import BOLD, bind_shortcut, em, palette

Action = Callable[[], None]


class TextPanel(ttk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        colours = palette(self)
        self._actions: dict[str, Action] = {}
        """By the index at which each link starts."""
        self.text = text = tk.Text(
            self, width=1, height=4, wrap="word", font="TkDefaultFont", state="disabled"
        )
        text.configure(background=colours.paper, foreground=colours.ink, padx=em(0.6), pady=em(0.2))
        text.configure(borderwidth=0, highlightthickness=1, highlightbackground=colours.rule)
        text.configure(takefocus=True, highlightcolor=colours.accent, cursor="arrow")
        scrollbar = ttk.Scrollbar(self, command=text.yview)
        text.configure(yscrollcommand=scrollbar.set, spacing1=em(0.4))
        scrollbar.pack(side="right", fill="y")
        text.pack(fill="both", expand=True)
        text.tag_configure("lead", font=BOLD)
        text.tag_configure("warning", foreground=colours.bad)
        text.tag_configure("aside", foreground=colours.muted)
        text.tag_configure("link", foreground=colours.accent, underline=True)
        text.tag_bind("link", "<Enter>", lambda _: text.configure(cursor="hand2"))
        text.tag_bind("link", "<Leave>", lambda _: text.configure(cursor="arrow"))
        text.tag_bind("link", "<ButtonRelease-1>", self._follow_link)
        bind_shortcut(text, "<Up>", lambda: text.yview_scroll(-1, "units"))
        bind_shortcut(text, "<Down>", lambda: text.yview_scroll(1, "units"))

    def clear(self) -> None:
        self._actions.clear()
        self.text.configure(state="normal")
        self.text.delete("1.0", "end")
        self.text.configure(state="disabled")

    def write(
        self,
        paragraph: str,
        *tags: str,
        link: Callable[[Option], Action | None] = lambda option: None,
        last_link: tuple[str, Action] | None = None,
    ) -> None:
        """`link` gives what a click on an option does, if anything. `last_link` follows the paragraph."""
        parts = Message(paragraph).parts
        written = ""
        for count, part in enumerate(parts, 1):
            so_far = worded(Message(*parts[:count]), in_plain_words)  # an option can start a sentence
            self._append(so_far[len(written) :], tags, link(part) if isinstance(part, Option) else None)
            written = so_far
        if last_link:
            self._append(last_link[0], tags, last_link[1])
        self._append("\n", tags)

    def _append(self, words: str, tags: tuple[str, ...], action: Action | None = None) -> None:
        if action:
            self._actions[self.text.index("end-1c")] = action
            tags += ("link",)
        self.text.configure(state="normal")
        self.text.insert("end", words, tags)
        self.text.configure(state="disabled")

    def _follow_link(self, event: "tk.Event[tk.Text]") -> None:
        if link := self.text.tag_prevrange("link", f"@{event.x},{event.y}+1c"):
            self._actions[str(link[0])]()
