"""Starting Tk, and opening windows that are sharp, centred and in front on each platform."""

import ctypes
import functools
import sys
import tkinter as tk
from tkinter import font

from xlnn.errors import XlnnError
from xlnn.window.theme import apply_theme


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
    return root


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


def present(window: tk.Toplevel, focus: tk.Misc) -> None:
    """Show the window mid-screen and in front of Excel, which would otherwise cover another process's."""
    window.update_idletasks()
    room_across, room_down = window.winfo_screenwidth(), window.winfo_screenheight() - em(5)  # for the bars
    width, height = min(window.winfo_reqwidth(), room_across), min(window.winfo_reqheight(), room_down)
    window.geometry(f"{width}x{height}+{(room_across - width) // 2}+{(room_down - height) // 2}")
    window.attributes("-topmost", True)
    window.deiconify()
    window.update_idletasks()
    window.attributes("-topmost", False)
    focus.focus_force()
