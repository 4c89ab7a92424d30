"""Starting Tk, its fonts and colours, and opening windows that are sharp, centred and in front."""

import ctypes
import functools
import sys
import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from tkinter import font, ttk
from typing import Any

from xlnn.errors import XlnnError

BOLD = "XlnnBoldFont"
HEADING = "XlnnHeadingFont"

# The room left for these, in lines of text.
_TITLE_BAR_LINES = 2
_TASK_BAR_LINES = 2.5


@functools.cache
def hidden_root() -> tk.Tk:
    """The one Tk of this process. It is kept, since Tcl aborts if the training thread happens to free it."""
    if sys.platform == "win32":
        ctypes.windll.user32.SetProcessDPIAware()  # or Windows stretches the window as a blurred bitmap
    try:
        root = tk.Tk(className="xlnn")
    except tk.TclError as error:
        raise XlnnError(
            f"No window can be opened here ({error}). Run xlnn on a desktop, or use xlnn train."
        ) from None
    root.withdraw()
    apply_theme(root)
    if not is_mac(root):  # there it would replace the icon in the Dock
        root.iconphoto(True, _icon(root))
    return root


def _icon(root: tk.Tk) -> tk.PhotoImage:
    """Three layers of neurons, as cells."""
    icon = tk.PhotoImage(master=root, width=32, height=32)
    colours = palette(root)
    icon.put(colours.accent, to=(0, 0, 32, 32))
    for x, y in ((4, 8), (4, 18), (13, 4), (13, 13), (13, 22), (22, 13)):
        icon.put(colours.paper, to=(x, y, x + 6, y + 6))
    return icon


def em(count: float) -> int:
    """Pixels in `count` lines of text, so that every size follows the user's font and screen."""
    return round(count * _line_height(hidden_root()))


@functools.cache
def _line_height(root: tk.Tk) -> int:
    return font.nametofont("TkDefaultFont", root).metrics("linespace")


def new_window(title: str, parent: tk.Misc | None = None) -> tk.Toplevel:
    """A window that stays out of sight until `present`. It closes with its parent."""
    window = tk.Toplevel(parent or hidden_root())
    window.withdraw()
    window.title(title)
    return window


def present(window: tk.Toplevel, focus: tk.Misc, size: tuple[int, int] | None = None) -> None:
    """Show the window mid-screen and in front of Excel, which would otherwise cover another process's."""
    window.update_idletasks()
    room_across, room_down = _room(window)
    width, height = size or (window.winfo_reqwidth(), window.winfo_reqheight())
    width = min(width, room_across)
    height = min(height, room_down)
    window.minsize(width, height)
    window.geometry(f"{width}x{height}+{(room_across - width) // 2}+{(room_down - height) // 2}")
    window.attributes("-topmost", True)
    window.deiconify()
    window.update_idletasks()
    window.attributes("-topmost", False)
    focus.focus_force()


def grow_to_show(page: tk.Widget) -> None:
    """Make the window taller, as far as the screen allows, if the page's foot is cut off.

    How many lines its text breaks into depends on the font, and is known only once the page is shown.
    """
    page.update_idletasks()
    window = page.winfo_toplevel()
    _, room_down = _room(window)
    lacking = page.winfo_reqheight() - page.winfo_height()
    height = min(window.winfo_height() + lacking, room_down)
    if height <= window.winfo_height():
        return
    window.geometry(f"{window.winfo_width()}x{height}")
    if window.winfo_y() + height > window.winfo_screenheight() - em(_TASK_BAR_LINES):
        window.geometry(f"+{window.winfo_x()}+{(room_down - height) // 2}")


def _room(widget: tk.Misc) -> tuple[int, int]:
    """The screen's width, and its height less the title bar and the task bar."""
    return widget.winfo_screenwidth(), widget.winfo_screenheight() - em(_TITLE_BAR_LINES + _TASK_BAR_LINES)


class WrappingLabel(ttk.Label):
    """Takes the width that it is given, and breaks its lines to fit."""

    def __init__(self, parent: tk.Misc, **options: Any) -> None:
        super().__init__(parent, width=1, wraplength=em(16), **options)
        self.bind("<Configure>", lambda event: self.configure(wraplength=max(event.width - em(0.3), em(6))))


def set_enabled(widget: ttk.Widget, is_enabled: bool) -> None:
    widget.state(["!disabled" if is_enabled else "disabled"])


def set_shown(widget: tk.Widget, is_shown: bool) -> None:
    """For a widget in a grid, which keeps its cell meanwhile."""
    if is_shown:
        widget.grid()
    else:
        widget.grid_remove()


def command_key(widget: tk.Misc) -> str:
    """The key to hold down with a button's underlined letter."""
    return "Command" if is_mac(widget) else "Alt"


def raise_page(page: tk.Widget) -> None:
    """Bring a notebook's page to the front."""
    page.tk.call(page.master, "select", page)


def bind_shortcut(widget: tk.Misc, keys: str, action: Callable[[], object]) -> None:
    """Bind the keys to the action, in place of whatever Tk would do with them."""

    def handle(_event: object) -> str:
        action()
        return "break"

    widget.bind(keys, handle)


class Tone(StrEnum):
    """The styles of labels."""

    PLAIN = "TLabel"
    HEADING = "Heading.TLabel"
    MUTED = "Muted.TLabel"
    GOOD = "Good.TLabel"
    BAD = "Bad.TLabel"
    HINT = "Hint.TLabel"


@dataclass(frozen=True)
class Palette:
    paper: str
    ink: str
    muted: str
    rule: str
    accent: str
    second: str
    good: str
    bad: str


_LIGHT = Palette(
    paper="#ffffff",
    ink="#1f2328",
    muted="#656d76",
    rule="#d8dce0",
    accent="#1f66b3",
    second="#d9730d",
    good="#1a7338",
    bad="#b42318",
)
_DARK = Palette(
    paper="#1e1e1e",
    ink="#e8e8e8",
    muted="#a0a4a8",
    rule="#444444",
    accent="#6cb0ff",
    second="#ffab57",
    good="#6fd18c",
    bad="#ff8a80",
)


def is_mac(widget: tk.Misc) -> bool:
    return bool(widget.tk.call("tk", "windowingsystem") == "aqua")


def palette(widget: tk.Misc) -> Palette:
    """Only on a Mac do Tk's own widgets follow dark mode."""
    is_dark = is_mac(widget) and max(widget.winfo_rgb("systemTextBackgroundColor")) < 0x8000
    return _DARK if is_dark else _LIGHT


def apply_theme(root: tk.Tk) -> None:
    style = ttk.Style(root)
    colours = palette(root)
    plain = font.nametofont("TkDefaultFont", root)
    line = plain.metrics("linespace")
    for name, scale in ((BOLD, 1), (HEADING, 1.2)):
        look = plain.actual() | {"weight": "bold", "size": round(plain.cget("size") * scale)}
        font.Font(root, name=name, **look).delete_font = False
    if style.theme_use() == "default":  # Tk found no native theme
        _flatten(style, colours, line)
        _flatten_classic_widgets(root, colours)
    style.configure("Treeview", rowheight=round(line * 1.35))  # Tk's is in pixels, whatever the screen
    style.configure(Tone.HEADING, font=HEADING)
    style.configure(Tone.MUTED, foreground=colours.muted)
    style.configure(Tone.GOOD, foreground=colours.good)
    style.configure(Tone.BAD, foreground=colours.bad)
    style.configure(Tone.HINT, foreground=colours.muted, background=colours.paper)


def _flatten_classic_widgets(root: tk.Tk, colours: Palette) -> None:
    """Menus and message boxes, which Tk draws itself on Linux."""
    root.option_add("*Dialog.msg.font", "TkDefaultFont")
    root.option_add("*Dialog.msg.wrapLength", "4.5i")
    root.option_add("*Menu.background", colours.paper)
    root.option_add("*Menu.relief", "solid")
    root.option_add("*Menu.activeBorderWidth", 0)


def _flatten(style: ttk.Style, colours: Palette, line: int) -> None:
    face = "#f4f5f6"
    edge = "#bcc2c9"
    faint = "#9aa0a6"
    chosen = "#d3e4f7"
    style.theme_use("clam")
    style.configure(
        ".",
        background=face,
        foreground=colours.ink,
        bordercolor=edge,
        lightcolor=face,
        darkcolor=face,
        troughcolor=face,
        selectbackground=chosen,
        selectforeground=colours.ink,
    )
    style.map(".", background=[], foreground=[("disabled", faint)], selectbackground=[], selectforeground=[])

    fill = [("disabled", face), ("alternate", colours.accent), ("active", chosen)]
    style.configure("TButton", background=colours.paper, padding=(line // 3, line // 5), width=-9)
    style.map(
        "TButton",
        background=fill,
        lightcolor=fill,
        darkcolor=fill,
        bordercolor=[("disabled", colours.rule), ("alternate", colours.accent)],
        foreground=[("disabled", faint), ("alternate", colours.paper)],
        focuscolor=[("alternate", colours.paper)],
    )
    for field in ("TEntry", "TCombobox"):
        style.configure(field, padding=line // 8, arrowsize=round(line * 0.8), background=face)
        style.map(
            field,
            fieldbackground=[("disabled", face), ("readonly", colours.paper)],
            foreground=[("disabled", faint)],
            background=[],
            bordercolor=[("focus", colours.accent), ("disabled", colours.rule)],
        )
    style.configure("TCheckbutton", indicatorsize=round(line * 0.75))
    style.map("TCheckbutton", background=[], indicatorbackground=[("disabled", face)])
    style.configure("TNotebook.Tab", background=colours.rule, padding=(line * 2 // 3, line // 5))
    style.map("TNotebook.Tab", background=[("selected", face)], lightcolor=[], padding=[])
    style.configure("Heading", background=face, font="TkDefaultFont", relief="flat")
    style.map("Treeview", background=[("selected", chosen)], foreground=[])
    bar = dict.fromkeys(("background", "lightcolor", "darkcolor"), colours.accent)
    style.configure("TProgressbar", troughcolor=colours.rule, bordercolor=face, arrowsize=line // 2, **bar)
    style.configure("TScrollbar", background=colours.rule, gripcount=0, arrowsize=round(line * 0.8))
    style.map("TScrollbar", background=[("disabled", face)])
