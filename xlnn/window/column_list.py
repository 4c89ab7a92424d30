"""The list of columns, with its filter and a button for each role."""

import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from tkinter import font, ttk

from xlnn.values import match_key
from xlnn.window.column_roles import ListedColumn, ListedRole
from xlnn.window.toolkit import BOLD, Tone, bind_shortcut, command_key, em, palette, set_enabled

_WIDTHS = {"Column": 10, "Role": 4.4, "Kind": 5.6, "Note": 8}
_KEYS = {
    "i": ListedRole.INPUT,
    "c": ListedRole.CATEGORY,
    "t": ListedRole.TARGET,
    "g": ListedRole.IGNORE,
    "r": ListedRole.RISING,
    "f": ListedRole.FALLING,
}
_BUTTONS_A_LINE = 4


class ColumnList(ttk.Frame):
    """Each item's id is its index in `lines`, so no column's name is ever taken for Tcl or an id."""

    def __init__(self, parent: tk.Misc, on_assign: Callable[[list[str], ListedRole], None]) -> None:
        super().__init__(parent, padding=em(0.6))
        self._on_assign = on_assign
        self._lines: Sequence[ListedColumn] = ()
        self._enabled = True
        self._anchor = ""
        self._build_filter().pack(fill="x")
        self._build_list().pack(fill="both", expand=True, pady=em(0.5))
        self._build_buttons().pack(side="bottom", fill="x", before=self.tree.master)
        self._bind_keys()

    def _build_filter(self) -> ttk.Frame:
        row = ttk.Frame(self)
        self._wanted = tk.StringVar(self)
        self._wanted.trace_add("write", lambda *_: self._apply_filter())
        self.filter = ttk.Entry(row, textvariable=self._wanted, width=18)
        self.count = ttk.Label(row, style=Tone.MUTED)
        ttk.Label(row, text="Filter").pack(side="left")
        self.filter.pack(side="left", padx=em(0.5))
        self.count.pack(side="right")
        return row

    def _build_list(self) -> ttk.Frame:
        frame = ttk.Frame(self)
        colours = palette(self)
        self.tree = tree = ttk.Treeview(frame, columns=list(_WIDTHS), show="headings", height=8)
        for title, width in _WIDTHS.items():
            tree.heading(title, text=title, anchor="w")
            tree.column(title, width=em(width), stretch=title in ("Column", "Note"))
        tree.tag_configure(ListedRole.TARGET, font=BOLD, foreground=colours.accent)
        tree.tag_configure(ListedRole.IGNORE, foreground=colours.muted)
        tree.tag_configure("problem", foreground=colours.bad)
        scrollbar = ttk.Scrollbar(frame, command=tree.yview)
        tree.configure(yscrollcommand=scrollbar.set)
        scrollbar.pack(side="right", fill="y")
        tree.pack(fill="both", expand=True)
        return frame

    def _build_buttons(self) -> ttk.Frame:
        row = ttk.Frame(self)
        ttk.Label(row, text="Set role").grid(padx=(0, em(0.2)))
        self.menu = tk.Menu(self, tearoff=False)
        self.buttons: dict[ListedRole, ttk.Button] = {}
        for index, (key, use) in enumerate(_KEYS.items()):
            command = partial(self._assign, use)
            self.menu.add_command(label=use, command=command)
            self.buttons[use] = ttk.Button(row, text=use, underline=use.lower().index(key), command=command)
            line, position = divmod(index, _BUTTONS_A_LINE)
            self.buttons[use].grid(
                row=line, column=1 + position, sticky="ew", padx=(em(0.3), 0), pady=(line * em(0.2), 0)
            )
            row.columnconfigure(1 + position, weight=1)
        return row

    def _bind_keys(self) -> None:
        self.tree.bind("<Key>", self._take_letter)
        self.tree.bind(f"<{command_key(self)}-Key>", lambda _: None)  # those letters are the window's
        for key in ("<<SelectAll>>", "<Control-a>"):
            bind_shortcut(self.tree, key, self._select_matches)
        far = 10**6
        for key, steps in (
            ("Up", -1),
            ("Down", 1),
            ("Prior", -10),
            ("Next", 10),
            ("Home", -far),
            ("End", far),
        ):
            bind_shortcut(self.tree, f"<{key}>", partial(self._move, steps, extend=False))
            bind_shortcut(self.tree, f"<Shift-{key}>", partial(self._move, steps, extend=True))
        for key in ("<Return>", "<Down>"):
            bind_shortcut(self.filter, key, self._select_matches)
        bind_shortcut(self.filter, "<Escape>", lambda: self._wanted.set(""))
        for click in ("<<ContextMenu>>", "<Double-ButtonRelease-1>"):
            self.tree.bind(click, self._offer_roles)
        self.tree.bind("<<TreeviewSelect>>", lambda _: self._show_selection())

    def show(self, lines: Sequence[ListedColumn]) -> None:
        if [line.name for line in lines] != [line.name for line in self._lines]:  # the table was reshaped
            self._wanted.set("")
            self.tree.delete(*self.tree.get_children())
            self._lines = []
        for index, line in enumerate(lines):
            if index >= len(self._lines):
                self.tree.insert("", "end", str(index))
            elif line == self._lines[index]:
                continue
            cells = [" ".join(cell.split()) for cell in (line.name, line.use, line.kind, line.note)]
            self.tree.item(str(index), values=cells, tags="problem" if line.problem else line.use)
        if not self._lines:
            self._fit_names(lines)
        self._lines = lines
        self._show_selection()

    def _fit_names(self, lines: Sequence[ListedColumn]) -> None:
        longest = font.nametofont(BOLD, self).measure(max((line.name for line in lines), key=len))
        self.tree.column("Column", width=min(max(longest + em(1), em(6)), em(11.5)))

    def enable(self, enabled: bool) -> None:
        self._enabled = enabled
        self._show_selection()

    def reveal(self, name: str) -> None:
        self._wanted.set("")
        self._select([str([line.name for line in self._lines].index(name))])

    def _take_letter(self, event: "tk.Event[ttk.Treeview]") -> None:
        if use := _KEYS.get(event.char.lower()):
            self._assign(use)

    def _assign(self, use: ListedRole) -> None:
        if self._enabled and (selected := self.tree.selection()):
            self._on_assign([self._lines[int(item)].name for item in selected], use)
            self.tree.focus_set()

    def _offer_roles(self, event: "tk.Event[ttk.Treeview]") -> None:
        if self._enabled and (item := self.tree.identify_row(event.y)):
            if item not in self.tree.selection():
                self._select([item])
            self.menu.tk_popup(event.x_root, event.y_root)

    def _apply_filter(self) -> None:
        """Columns that go out of sight lose their selection, or a role would reach them unseen."""
        wanted = match_key(self._wanted.get())
        shown = [str(index) for index, line in enumerate(self._lines) if wanted in match_key(line.name)]
        selected = set(self.tree.selection())
        self.tree.set_children("", *shown)
        self.tree.selection_set([item for item in shown if item in selected])
        self.tree.yview_moveto(0)
        self._show_selection()

    def _select_matches(self) -> None:
        if shown := self.tree.get_children():
            self._select(shown[::-1])
            self.tree.focus_set()

    def _move(self, steps: int, extend: bool) -> None:
        """Tk's own list has no keys for selecting a range."""
        shown = self.tree.get_children()
        if not shown:
            return
        here = self.tree.focus()
        index = min(max((shown.index(here) if here in shown else -1) + steps, 0), len(shown) - 1)
        if not extend or self._anchor not in shown:
            self._anchor = shown[index]
        start = shown.index(self._anchor)
        self._select(shown[start : index + 1] if start <= index else shown[index : start + 1][::-1])

    def _select(self, items: Sequence[str]) -> None:
        """The keyboard goes on from the last item."""
        self._anchor = items[0]
        self.tree.selection_set(list(items))
        self.tree.focus(items[-1])
        self.tree.see(items[-1])

    def _show_selection(self) -> None:
        selected = self.tree.selection()
        shown = len(self.tree.get_children())
        if len(selected) == 1:
            self._anchor = selected[0]
        among = f"{shown:,} of {len(self._lines):,}" if shown < len(self._lines) else f"{shown:,}"
        count = f"{among} columns"
        if len(selected) > 1:
            count += f", {len(selected):,} selected"
        self.count.configure(text=count)
        for button in self.buttons.values():
            set_enabled(button, self._enabled and bool(selected))
