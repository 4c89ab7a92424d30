"""Starting Tk, and opening windows that are sharp, centred and in front on each platform."""

import ctypes
import functools
import sys
import tkinter as tk
from collections.abc import Callable
from tkinter import font, ttk
from typing import Any

from xlnn.errors import XlnnError
from xlnn.window.theme import apply_theme, is_mac, palette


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
    icon, colours = tk.PhotoImage(master=root, width=32, height=32), palette(root)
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


def new_window(title: str) -> tk.Toplevel:
    """A window that stays out of sight until `present`."""
    window = tk.Toplevel(hidden_root())
    window.withdraw()
    window.title(title)
    return window


def present(window: tk.Toplevel, focus: tk.Misc, size: tuple[int, int] | None = None) -> None:
    """Show the window mid-screen and in front of Excel, which would otherwise cover another process's."""
    window.update_idletasks()
    room_across, room_down = window.winfo_screenwidth(), window.winfo_screenheight() - em(4.5)  # for its bars
    width, height = size or (window.winfo_reqwidth(), window.winfo_reqheight())
    width, height = min(width, room_across), min(height, room_down)
    window.minsize(width, height)
    window.geometry(f"{width}x{height}+{(room_across - width) // 2}+{(room_down - height) // 2}")
    window.attributes("-topmost", True)
    window.deiconify()
    window.update_idletasks()
    window.attributes("-topmost", False)
    focus.focus_force()


class WrappingLabel(ttk.Label):
    """Takes the width that it is given, and breaks its lines to fit."""

    def __init__(self, parent: tk.Misc, **options: Any) -> None:
        super().__init__(parent, width=1, wraplength=em(16), **options)
        self.bind("<Configure>", lambda event: self.configure(wraplength=max(event.width - em(0.3), em(6))))


def command_key(widget: tk.Misc) -> str:
    """The key to hold down with a button's underlined letter."""
    return "Command" if is_mac(widget) else "Alt"


def raise_page(page: tk.Widget) -> None:
    """Bring a notebook's page to the front."""
    page.tk.call(page.master, "select", page)


def bind_shortcut(widget: tk.Misc, keys: str, action: Callable[[], object]) -> None:
    """The keys then do this and nothing else."""

    def handle(_event: object) -> str:
        action()
        return "break"

    widget.bind(keys, handle)
